//! A user's conversations.

use std::sync::Arc;

use axum::extract::State;
use fred_access::{Scope, TeamQuery};
use fred_http::{ApiError, Json, Path};
use fred_sdk::ChatMessage;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{ChatId, Runtime};

#[derive(Serialize, ToSchema)]
pub(super) struct Deleted {
    pub deleted: i64,
}

/// List your sessions' ids, the most recent first
#[utoipa::path(get, path = "/agents/sessions", params(TeamQuery), responses((status = 200, body = Vec<String>)))]
pub(super) async fn list_sessions(
    State(runtime): State<Arc<Runtime>>,
    scope: Scope,
) -> Result<Json<Vec<String>>, ApiError> {
    runtime.journal.session_ids(&scope).await.map(Json).map_err(ApiError::internal)
}

/// Read a session; an unknown one is empty
#[utoipa::path(get, path = "/agents/sessions/{session_id}/messages",
    params(("session_id" = String, Path), TeamQuery), responses((status = 200, body = Vec<ChatMessage>)))]
pub(super) async fn list_messages(
    State(runtime): State<Arc<Runtime>>,
    Path(session_id): Path<ChatId>,
    scope: Scope,
) -> Result<Json<Vec<ChatMessage>>, ApiError> {
    runtime.journal.history(&scope, &session_id).await.map(Json).map_err(ApiError::internal)
}

/// Erase a session, and stop its turn
#[utoipa::path(delete, path = "/agents/sessions/{session_id}",
    params(("session_id" = String, Path), TeamQuery), responses((status = 200, body = Deleted)))]
pub(super) async fn delete_session(
    State(runtime): State<Arc<Runtime>>,
    Path(session_id): Path<ChatId>,
    scope: Scope,
) -> Result<Json<Deleted>, ApiError> {
    let deleted = runtime.delete_session(&scope, &session_id).await.map_err(ApiError::internal)?;
    Ok(Json(Deleted { deleted }))
}
