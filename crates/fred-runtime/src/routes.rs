//! `/agents`: turns and sessions.

use std::sync::Arc;

use axum::{extract::State, response::Response};
use fred_access::{Caller, Scope, TeamQuery};
use fred_http::{ApiError, Json, Path};
use fred_sdk::{ChatMessage, Event, ExecuteRequest};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{Runtime, catalog};

pub fn routes() -> OpenApiRouter<Arc<Runtime>> {
    OpenApiRouter::new()
        .routes(routes!(catalog::list_agents))
        .routes(routes!(catalog::list_templates))
        .routes(routes!(catalog::list_models))
        .routes(routes!(execute))
        .routes(routes!(execute_stream))
        .routes(routes!(list_sessions))
        .routes(routes!(list_messages))
        .routes(routes!(delete_session))
}

/// Ask, and stream the turn's events
#[utoipa::path(post, path = "/agents/execute/stream", request_body = ExecuteRequest,
    responses((status = 200, body = Event, content_type = "text/event-stream")))]
async fn execute_stream(
    State(runtime): State<Arc<Runtime>>,
    caller: Caller,
    Json(request): Json<ExecuteRequest>,
) -> Result<Response, ApiError> {
    Ok(fred_http::sse(runtime.start_turn(caller, request).await?))
}

/// Ask, and wait for the turn's last event
#[utoipa::path(post, path = "/agents/execute", request_body = ExecuteRequest,
    responses((status = 200, body = Event)))]
async fn execute(
    State(runtime): State<Arc<Runtime>>,
    caller: Caller,
    Json(request): Json<ExecuteRequest>,
) -> Result<Json<Event>, ApiError> {
    let mut events = runtime.start_turn(caller, request).await?;
    let mut last = None;
    while let Some((_, event)) = events.recv().await {
        last = Some(event);
    }
    last.map(Json).ok_or_else(|| ApiError::internal("a turn ended without an event"))
}

/// List your sessions' ids, the most recent first
#[utoipa::path(get, path = "/agents/sessions", params(TeamQuery), responses((status = 200, body = Vec<String>)))]
async fn list_sessions(
    State(runtime): State<Arc<Runtime>>,
    scope: Scope,
) -> Result<Json<Vec<String>>, ApiError> {
    runtime.journal.session_ids(&scope).await.map(Json).map_err(ApiError::internal)
}

/// Read a session; an unknown one is empty
#[utoipa::path(get, path = "/agents/sessions/{session_id}/messages",
    params(("session_id" = String, Path), TeamQuery), responses((status = 200, body = Vec<ChatMessage>)))]
async fn list_messages(
    State(runtime): State<Arc<Runtime>>,
    Path(session_id): Path<String>,
    scope: Scope,
) -> Result<Json<Vec<ChatMessage>>, ApiError> {
    runtime.journal.history(&scope, &session_id).await.map(Json).map_err(ApiError::internal)
}

#[derive(Serialize, ToSchema)]
struct DeletedMessages {
    deleted: i64,
}

/// Erase a session
#[utoipa::path(delete, path = "/agents/sessions/{session_id}",
    params(("session_id" = String, Path), TeamQuery), responses((status = 200, body = DeletedMessages)))]
async fn delete_session(
    State(runtime): State<Arc<Runtime>>,
    Path(session_id): Path<String>,
    scope: Scope,
) -> Result<Json<DeletedMessages>, ApiError> {
    let deleted =
        runtime.journal.delete_session(&scope, &session_id).await.map_err(ApiError::internal)?;
    Ok(Json(DeletedMessages { deleted }))
}
