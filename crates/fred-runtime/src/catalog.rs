//! What this runtime offers. It is the same for every team.

use std::sync::Arc;

use axum::extract::State;
use fred_http::Json;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{Runtime, engine::MAX_INPUT_CHARS};

#[derive(Serialize, ToSchema)]
pub(crate) struct TemplateSummary {
    template_agent_id: &'static str,
    title: &'static str,
    description: &'static str,
    kind: &'static str,
    default_tuning: Tuning,
    max_chat_input_chars: usize,
}

#[derive(Serialize, ToSchema)]
struct Tuning {
    role: &'static str,
    description: &'static str,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct ModelsCatalog {
    /// Empty when no chat model is connected.
    models: Vec<ModelSummary>,
}

#[derive(Serialize, ToSchema)]
struct ModelSummary {
    id: String,
    provider: &'static str,
    name: String,
}

/// List the agents' ids
#[utoipa::path(get, path = "/agents", responses((status = 200, body = Vec<String>)))]
pub(crate) async fn list_agents(State(runtime): State<Arc<Runtime>>) -> Json<Vec<&'static str>> {
    Json(runtime.agents.iter().map(|agent| agent.template().id).collect())
}

/// Describe the agents
#[utoipa::path(get, path = "/agents/templates", responses((status = 200, body = Vec<TemplateSummary>)))]
pub(crate) async fn list_templates(
    State(runtime): State<Arc<Runtime>>,
) -> Json<Vec<TemplateSummary>> {
    let summaries =
        runtime.agents.iter().map(|agent| agent.template()).map(|template| TemplateSummary {
            template_agent_id: template.id,
            title: template.title,
            description: template.description,
            kind: "react",
            default_tuning: Tuning { role: template.title, description: template.description },
            max_chat_input_chars: MAX_INPUT_CHARS,
        });
    Json(summaries.collect())
}

/// List the connected chat models
#[utoipa::path(get, path = "/agents/models-catalog", responses((status = 200, body = ModelsCatalog)))]
pub(crate) async fn list_models(State(runtime): State<Arc<Runtime>>) -> Json<ModelsCatalog> {
    let names = runtime.model.iter().map(|model| model.name().to_owned());
    let models = names.map(|name| ModelSummary { id: name.clone(), provider: "openai", name });
    Json(ModelsCatalog { models: models.collect() })
}
