//! A user's checkpoints.

use std::sync::Arc;

use axum::extract::State;
use fred_access::{Scope, TeamQuery};
use fred_http::{ApiError, Json, Path, Query};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Limit, sessions::Deleted};
use crate::{
    ChatId, Runtime,
    journal::{Checkpoint, CheckpointStats, CheckpointThread},
};

#[derive(Serialize, ToSchema)]
pub(super) struct SessionCheckpoints {
    session_id: String,
    /// The newest first.
    checkpoints: Vec<Checkpoint>,
}

/// Sum up your sessions' checkpoints, the most recent session first
#[utoipa::path(get, path = "/agents/checkpoints", params(Limit, TeamQuery),
    responses((status = 200, body = Vec<CheckpointThread>)))]
pub(super) async fn list_threads(
    State(runtime): State<Arc<Runtime>>,
    Query(limit): Query<Limit>,
    scope: Scope,
) -> Result<Json<Vec<CheckpointThread>>, ApiError> {
    let threads = runtime.journal.checkpoint_threads(&scope, limit.get().into()).await;
    threads.map(Json).map_err(ApiError::internal)
}

/// Count your checkpoints and their bytes
#[utoipa::path(get, path = "/agents/checkpoints/_stats", params(TeamQuery),
    responses((status = 200, body = CheckpointStats)))]
pub(super) async fn checkpoint_stats(
    State(runtime): State<Arc<Runtime>>,
    scope: Scope,
) -> Result<Json<CheckpointStats>, ApiError> {
    runtime.journal.checkpoint_stats(&scope).await.map(Json).map_err(ApiError::internal)
}

/// List a session's checkpoints; an unknown session has none
#[utoipa::path(get, path = "/agents/checkpoints/{session_id}", params(("session_id" = String, Path), TeamQuery),
    responses((status = 200, body = SessionCheckpoints)))]
pub(super) async fn list_checkpoints(
    State(runtime): State<Arc<Runtime>>,
    Path(session_id): Path<ChatId>,
    scope: Scope,
) -> Result<Json<SessionCheckpoints>, ApiError> {
    let checkpoints =
        runtime.journal.checkpoints(&scope, &session_id).await.map_err(ApiError::internal)?;
    Ok(Json(SessionCheckpoints { session_id: session_id.into(), checkpoints }))
}

/// Make agents forget a session so far; its history stays
#[utoipa::path(delete, path = "/agents/checkpoints/{session_id}", params(("session_id" = String, Path), TeamQuery),
    responses((status = 200, body = Deleted)))]
pub(super) async fn delete_checkpoints(
    State(runtime): State<Arc<Runtime>>,
    Path(session_id): Path<ChatId>,
    scope: Scope,
) -> Result<Json<Deleted>, ApiError> {
    Ok(Json(Deleted { deleted: runtime.journal.delete_checkpoints(&scope, &session_id).await? }))
}
