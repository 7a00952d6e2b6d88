use std::sync::Arc;

use axum::{
    extract::State,
    response::{IntoResponse, Response},
};
use fred_access::Reader;
use fred_http::{ApiError, Json};
use fred_sdk::VectorSearchHit;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::SearchRequest;
use crate::Knowledge;

/// The body is a bare array, so this is where a search says that it went without vectors.
pub const KEYWORDS_ONLY_HEADER: &str = "x-fred-keywords-only";

pub(crate) fn routes() -> OpenApiRouter<Arc<Knowledge>> {
    OpenApiRouter::new().routes(routes!(search_documents))
}

/// Search the documents
#[utoipa::path(post, path = "/vector/search", request_body = SearchRequest,
    responses((status = 200, body = Vec<VectorSearchHit>, headers(
        ("x-fred-keywords-only" = bool, description = "The embedding model was not available; `/status` says why")
    ))))]
async fn search_documents(
    State(knowledge): State<Arc<Knowledge>>,
    Reader(caller): Reader,
    Json(request): Json<SearchRequest>,
) -> Result<Response, ApiError> {
    let scope = knowledge.access.scope(&caller, request.team_id.as_deref()).await?;
    let found = knowledge.search(&scope, &request).await?;
    let header = found.keywords_only.then_some([(KEYWORDS_ONLY_HEADER, "true")]);
    Ok((header, Json(found.hits)).into_response())
}
