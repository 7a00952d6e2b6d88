//! The models that anyone may pick, and the profiles that a platform admin manages.

use std::{collections::BTreeMap, sync::Arc};

use axum::{extract::State, http::StatusCode};
use fred_access::{Caller, PlatformAdmin};
use fred_http::{ApiError, Json, Path};
use fred_llm::{Effort, ModelSettings, Provider};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{Catalog, Profile, store::ProfileChange, without_secrets};
use crate::{Runtime, error::RuntimeError};

pub(crate) fn routes() -> OpenApiRouter<Arc<Runtime>> {
    OpenApiRouter::new()
        .routes(routes!(list_models))
        .routes(routes!(list_profiles))
        .routes(routes!(save_profile, delete_profile))
}

#[derive(Serialize, ToSchema)]
struct ModelsCatalog {
    default_chat_profile_id: Option<String>,
    /// One for each profile, the default first. Empty when no chat model is connected.
    models: Vec<ModelSummary>,
}

#[derive(Serialize, ToSchema)]
struct ModelSummary {
    id: String,
    provider: Provider,
    name: String,
    profile_ids: Vec<String>,
    chat_profile_ids: Vec<String>,
    /// Empty unless the `reasoning` switch can turn it on.
    thinking_profile_ids: Vec<String>,
    reasoning_efforts: BTreeMap<String, Effort>,
}

#[derive(Serialize, ToSchema)]
struct ModelProfile {
    id: String,
    settings: ModelSettings,
    has_api_key: bool,
    is_default: bool,
    /// False for a profile of the configuration, which cannot be changed here.
    is_saved: bool,
}

/// List the connected chat models
#[utoipa::path(get, path = "/agents/models-catalog", responses((status = 200, body = ModelsCatalog)))]
async fn list_models(State(runtime): State<Arc<Runtime>>, _: Caller) -> Json<ModelsCatalog> {
    let catalog = runtime.models.catalog();
    let models = catalog.all().map(|profile| {
        let (id, settings) = (&profile.id, &profile.settings);
        let effort = settings.reasoning_effort.filter(|_| runtime.limits.allow_reasoning);
        let reasoning_efforts = BTreeMap::from_iter(effort.map(|effort| (id.clone(), effort)));
        ModelSummary {
            id: id.clone(),
            provider: settings.provider,
            name: settings.name.clone(),
            profile_ids: vec![id.clone()],
            chat_profile_ids: vec![id.clone()],
            thinking_profile_ids: reasoning_efforts.keys().cloned().collect(),
            reasoning_efforts,
        }
    });
    let default_chat_profile_id = catalog.default_profile().map(|profile| profile.id.clone());
    Json(ModelsCatalog { default_chat_profile_id, models: models.collect() })
}

/// List the model profiles, without their keys
#[utoipa::path(get, path = "/agents/model-profiles", responses((status = 200, body = Vec<ModelProfile>)))]
async fn list_profiles(
    State(runtime): State<Arc<Runtime>>,
    _: PlatformAdmin,
) -> Json<Vec<ModelProfile>> {
    let catalog = runtime.models.catalog();
    Json(catalog.all().map(|profile| catalog.describe(profile)).collect())
}

/// Create or replace a model profile; the next turn uses it
#[utoipa::path(put, path = "/agents/model-profiles/{profile_id}", params(("profile_id" = String, Path)),
    request_body = ProfileChange, responses((status = 200, body = ModelProfile)))]
async fn save_profile(
    State(runtime): State<Arc<Runtime>>,
    Path(id): Path<String>,
    admin: PlatformAdmin,
    Json(change): Json<ProfileChange>,
) -> Result<Json<ModelProfile>, ApiError> {
    let saving = async move {
        runtime.models.save(&admin, &id, change).await?;
        let catalog = runtime.models.catalog();
        catalog
            .profiles
            .get(&id)
            .map(|profile| catalog.describe(profile))
            .ok_or(RuntimeError::UnknownProfile)
    };
    Ok(Json(fred_http::to_the_end(saving).await?))
}

/// Delete a saved model profile
#[utoipa::path(delete, path = "/agents/model-profiles/{profile_id}", params(("profile_id" = String, Path)),
    responses((status = 204)))]
async fn delete_profile(
    State(runtime): State<Arc<Runtime>>,
    Path(id): Path<String>,
    admin: PlatformAdmin,
) -> Result<StatusCode, ApiError> {
    fred_http::to_the_end(async move { runtime.models.delete(&admin, &id).await }).await?;
    Ok(StatusCode::NO_CONTENT)
}

impl Catalog {
    fn describe(&self, profile: &Profile) -> ModelProfile {
        let url = without_secrets(&profile.settings.url);
        let settings = ModelSettings { url, ..profile.settings.clone() };
        ModelProfile {
            id: profile.id.clone(),
            settings,
            has_api_key: profile.api_key.is_some(),
            is_default: self.is_default(profile),
            is_saved: profile.is_saved,
        }
    }
}
