//! The agents that this runtime offers. They are the same for every team.

use std::sync::Arc;

use axum::extract::State;
use fred_access::Caller;
use fred_http::Json;
use fred_sdk::{AgentKind, FieldSpec};
use serde::Serialize;
use utoipa::ToSchema;

use crate::Runtime;

#[derive(Serialize, ToSchema)]
pub(super) struct TemplateSummary {
    template_agent_id: &'static str,
    title: &'static str,
    description: &'static str,
    kind: AgentKind,
    default_tuning: Tuning,
    max_chat_input_chars: usize,
}

#[derive(Serialize, ToSchema)]
struct Tuning {
    role: &'static str,
    description: &'static str,
    /// What `inline_tuning` may set.
    fields: Vec<FieldSpec>,
}

/// List the agents' ids
#[utoipa::path(get, path = "/agents", responses((status = 200, body = Vec<String>)))]
pub(super) async fn list_agents(
    State(runtime): State<Arc<Runtime>>,
    _: Caller,
) -> Json<Vec<&'static str>> {
    Json(runtime.agents.iter().map(|agent| agent.template.id).collect())
}

/// Describe the agents
#[utoipa::path(get, path = "/agents/templates", responses((status = 200, body = Vec<TemplateSummary>)))]
pub(super) async fn list_templates(
    State(runtime): State<Arc<Runtime>>,
    _: Caller,
) -> Json<Vec<TemplateSummary>> {
    let summaries =
        runtime.agents.iter().map(|agent| agent.template.clone()).map(|template| TemplateSummary {
            template_agent_id: template.id,
            title: template.title,
            description: template.description,
            kind: template.kind,
            default_tuning: Tuning {
                role: template.title,
                description: template.description,
                fields: template.fields,
            },
            max_chat_input_chars: runtime.limits.max_input_chars,
        });
    Json(summaries.collect())
}
