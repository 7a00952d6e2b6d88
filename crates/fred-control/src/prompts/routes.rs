use std::sync::Arc;

use axum::{extract::State, http::StatusCode};
use fred_access::{Caller, Granted, Scope, TeamPath, UpdateResources};
use fred_http::{ApiError, Json, Path, Query};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    Prompts,
    marketplace::PromptImport,
    wire::{Prompt, PromptDraft, PromptSummary},
};

const MAX_LISTED: u16 = 10_000;

pub(crate) fn routes() -> OpenApiRouter<Arc<Prompts>> {
    let library = OpenApiRouter::new()
        .routes(routes!(list_prompts, create_prompt))
        .routes(routes!(get_prompt, replace_prompt, score_prompt, delete_prompt))
        .routes(routes!(use_prompt))
        .routes(routes!(promote_prompt))
        .routes(routes!(publish_prompt))
        .routes(routes!(unpublish_prompt));
    let marketplace = OpenApiRouter::new()
        .routes(routes!(list_marketplace_prompts))
        .routes(routes!(get_marketplace_prompt))
        .routes(routes!(use_marketplace_prompt))
        .routes(routes!(import_marketplace_prompt));
    OpenApiRouter::new().nest("/teams/{team_id}", library).nest("/marketplace", marketplace)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct PromptPath {
    prompt_id: String,
}

/// List the team's prompts
#[utoipa::path(get, path = "/prompts", params(TeamPath),
    responses((status = 200, body = Vec<PromptSummary>)))]
async fn list_prompts(
    State(prompts): State<Arc<Prompts>>,
    scope: Scope,
) -> Result<Json<Vec<PromptSummary>>, ApiError> {
    Ok(Json(prompts.list(&scope).await?))
}

/// Create a prompt
#[utoipa::path(post, path = "/prompts", params(TeamPath), request_body = PromptDraft,
    responses((status = 201, body = Prompt)))]
async fn create_prompt(
    State(prompts): State<Arc<Prompts>>,
    scope: Granted<UpdateResources>,
    Json(draft): Json<PromptDraft>,
) -> Result<(StatusCode, Json<Prompt>), ApiError> {
    Ok((StatusCode::CREATED, Json(prompts.create(&scope, &draft).await?)))
}

/// Read a prompt
#[utoipa::path(get, path = "/prompts/{prompt_id}", params(TeamPath, PromptPath),
    responses((status = 200, body = Prompt)))]
async fn get_prompt(
    State(prompts): State<Arc<Prompts>>,
    scope: Scope,
    Path(path): Path<PromptPath>,
) -> Result<Json<Prompt>, ApiError> {
    Ok(Json(prompts.get(&scope, &path.prompt_id).await?))
}

/// Replace a prompt
#[utoipa::path(put, path = "/prompts/{prompt_id}", params(TeamPath, PromptPath),
    request_body = PromptDraft, responses((status = 200, body = Prompt)))]
async fn replace_prompt(
    State(prompts): State<Arc<Prompts>>,
    scope: Granted<UpdateResources>,
    Path(path): Path<PromptPath>,
    Json(draft): Json<PromptDraft>,
) -> Result<Json<Prompt>, ApiError> {
    Ok(Json(prompts.replace(&scope, &path.prompt_id, &draft).await?))
}

#[derive(Deserialize, ToSchema)]
struct PromptScore {
    /// From 0 to 5.
    score: f64,
}

/// Score a prompt
#[utoipa::path(patch, path = "/prompts/{prompt_id}", params(TeamPath, PromptPath),
    request_body = PromptScore, responses((status = 200, body = PromptSummary)))]
async fn score_prompt(
    State(prompts): State<Arc<Prompts>>,
    scope: Granted<UpdateResources>,
    Path(path): Path<PromptPath>,
    Json(PromptScore { score }): Json<PromptScore>,
) -> Result<Json<PromptSummary>, ApiError> {
    Ok(Json(prompts.set_score(&scope, &path.prompt_id, score).await?))
}

/// Delete a prompt
#[utoipa::path(delete, path = "/prompts/{prompt_id}", params(TeamPath, PromptPath),
    responses((status = 204)))]
async fn delete_prompt(
    State(prompts): State<Arc<Prompts>>,
    scope: Granted<UpdateResources>,
    Path(path): Path<PromptPath>,
) -> Result<StatusCode, ApiError> {
    prompts.delete(&scope, &path.prompt_id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Count a use of a prompt
#[utoipa::path(post, path = "/prompts/{prompt_id}/use", params(TeamPath, PromptPath),
    responses((status = 204)))]
async fn use_prompt(
    State(prompts): State<Arc<Prompts>>,
    scope: Scope,
    Path(path): Path<PromptPath>,
) -> Result<StatusCode, ApiError> {
    prompts.count_use(&scope, &path.prompt_id).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, ToSchema)]
struct PromptPromotion {
    target_team_id: String,
}

/// Copy a prompt to another team
#[utoipa::path(post, path = "/prompts/{prompt_id}/promote", params(TeamPath, PromptPath),
    request_body = PromptPromotion, responses((status = 201, body = Prompt)))]
async fn promote_prompt(
    State(prompts): State<Arc<Prompts>>,
    caller: Caller,
    source: Granted<UpdateResources>,
    Path(path): Path<PromptPath>,
    Json(promotion): Json<PromptPromotion>,
) -> Result<(StatusCode, Json<Prompt>), ApiError> {
    let target = prompts.access.grant(&caller, Some(&promotion.target_team_id)).await?;
    Ok((StatusCode::CREATED, Json(prompts.promote(&source, &path.prompt_id, &target).await?)))
}

/// Show a prompt in the marketplace
#[utoipa::path(post, path = "/prompts/{prompt_id}/publish", params(TeamPath, PromptPath),
    responses((status = 200, body = PromptSummary)))]
async fn publish_prompt(
    State(prompts): State<Arc<Prompts>>,
    scope: Granted<UpdateResources>,
    Path(path): Path<PromptPath>,
) -> Result<Json<PromptSummary>, ApiError> {
    Ok(Json(prompts.set_published(&scope, &path.prompt_id, true).await?))
}

/// Withdraw a prompt from the marketplace
#[utoipa::path(post, path = "/prompts/{prompt_id}/unpublish", params(TeamPath, PromptPath),
    responses((status = 200, body = PromptSummary)))]
async fn unpublish_prompt(
    State(prompts): State<Arc<Prompts>>,
    scope: Granted<UpdateResources>,
    Path(path): Path<PromptPath>,
) -> Result<Json<PromptSummary>, ApiError> {
    Ok(Json(prompts.set_published(&scope, &path.prompt_id, false).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct MarketplaceQuery {
    offset: Option<u32>,
    /// At most 10,000, which is the default.
    limit: Option<u16>,
}

/// List published prompts, the most used first
#[utoipa::path(get, path = "/prompts", params(MarketplaceQuery),
    responses((status = 200, body = Vec<PromptSummary>)))]
async fn list_marketplace_prompts(
    State(prompts): State<Arc<Prompts>>,
    caller: Caller,
    Query(query): Query<MarketplaceQuery>,
) -> Result<Json<Vec<PromptSummary>>, ApiError> {
    let limit = query.limit.unwrap_or(MAX_LISTED).min(MAX_LISTED);
    Ok(Json(prompts.list_published(&caller, query.offset.unwrap_or(0), limit).await?))
}

/// Read a published prompt
#[utoipa::path(get, path = "/prompts/{prompt_id}", params(PromptPath),
    responses((status = 200, body = Prompt)))]
async fn get_marketplace_prompt(
    State(prompts): State<Arc<Prompts>>,
    caller: Caller,
    Path(path): Path<PromptPath>,
) -> Result<Json<Prompt>, ApiError> {
    Ok(Json(prompts.get_published(&caller, &path.prompt_id).await?))
}

/// Count a use of a published prompt
#[utoipa::path(post, path = "/prompts/{prompt_id}/use", params(PromptPath),
    responses((status = 204)))]
async fn use_marketplace_prompt(
    State(prompts): State<Arc<Prompts>>,
    caller: Caller,
    Path(path): Path<PromptPath>,
) -> Result<StatusCode, ApiError> {
    prompts.count_published_use(&caller, &path.prompt_id).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, ToSchema)]
struct PromptImportRequest {
    target_team_ids: Vec<String>,
}

#[derive(Serialize, ToSchema)]
struct PromptImports {
    results: Vec<PromptImport>,
}

/// Copy a published prompt into the caller's teams
#[utoipa::path(post, path = "/prompts/{prompt_id}/import", params(PromptPath),
    request_body = PromptImportRequest, responses((status = 200, body = PromptImports)))]
async fn import_marketplace_prompt(
    State(prompts): State<Arc<Prompts>>,
    caller: Caller,
    Path(path): Path<PromptPath>,
    Json(request): Json<PromptImportRequest>,
) -> Result<Json<PromptImports>, ApiError> {
    let results = prompts.import(&caller, &path.prompt_id, request.target_team_ids).await?;
    Ok(Json(PromptImports { results }))
}
