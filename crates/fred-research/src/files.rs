//! How a client gets at the workspace of a run or a chat, and how a workspace is erased.

use std::sync::Arc;

use axum::{
    extract::State,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use fred_access::{Action, Scope, TeamQuery, audit};
use fred_http::{ApiError, Json, Path};
use fred_runtime::{ChatId, ErrandId, SessionState};
use fred_sdk::async_trait;
use fred_tasks::{Erasure, ErasureHook, TaskError};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{Research, WorkspaceFile};

/// Goes before the journal's hook, which forgets that the session was deleted and frees its id.
pub struct WorkspaceEraser(pub Arc<Research>);

#[async_trait]
impl ErasureHook for WorkspaceEraser {
    async fn erase(&self, scope: &Scope, subject: &Erasure) -> Result<(), TaskError> {
        // When the task is repeated, the id may already be a new session's.
        if let Erasure::Session(id) = subject
            && self.0.runtime.journal().session_state(scope, id).await? == SessionState::Deleted
        {
            self.0.workspaces.erase(id).await?;
        }
        Ok(())
    }
}

impl Research {
    async fn owns(&self, scope: &Scope, session_id: &str) -> Result<bool, ApiError> {
        let state = self.runtime.journal().session_state(scope, session_id).await;
        Ok(state.map_err(ApiError::internal)? == SessionState::Live)
    }

    async fn files(&self, scope: &Scope, session_id: &str) -> Result<Vec<WorkspaceFile>, ApiError> {
        match self.owns(scope, session_id).await? {
            true => self.workspaces.list(session_id).await.map_err(ApiError::internal),
            false => Ok(Vec::new()),
        }
    }

    async fn file(&self, scope: &Scope, session_id: &str, path: &str) -> Result<Vec<u8>, ApiError> {
        let content = match self.owns(scope, session_id).await? {
            true => self.workspaces.read(session_id, path).await.map_err(ApiError::internal)?,
            false => None,
        };
        content.ok_or_else(|| ApiError::new(StatusCode::NOT_FOUND, "there is no such file"))
    }

    async fn purge_files(&self, scope: &Scope, session_id: &ChatId) -> Result<bool, ApiError> {
        if self.files(scope, session_id).await?.is_empty() {
            return Ok(false);
        }
        // On record first: a folder cannot join a transaction.
        let record = async {
            let mut tx = self.db.write().await?;
            audit(&mut tx, scope, Action::WorkspacePurged, session_id).await?;
            tx.commit().await
        };
        record.await.map_err(ApiError::internal)?;
        self.workspaces.erase(session_id).await.map_err(ApiError::internal)
    }
}

pub(crate) fn run_routes() -> OpenApiRouter<Arc<Research>> {
    OpenApiRouter::new().routes(routes!(list_run_files)).routes(routes!(download_run_file))
}

pub(crate) fn chat_routes() -> OpenApiRouter<Arc<Research>> {
    OpenApiRouter::new()
        .routes(routes!(list_session_files, purge_session_files))
        .routes(routes!(download_session_file))
}

#[derive(Deserialize)]
struct RunFile {
    run_id: String,
    path: String,
}

#[derive(Deserialize)]
struct SessionFile {
    session_id: ChatId,
    path: String,
}

#[derive(Serialize, ToSchema)]
struct Purged {
    /// False if the session had no files.
    purged: bool,
}

/// List the files that a run wrote
#[utoipa::path(get, path = "/v1/runs/{run_id}/files", params(("run_id" = String, Path), TeamQuery),
    responses((status = 200, body = Vec<WorkspaceFile>)))]
async fn list_run_files(
    State(research): State<Arc<Research>>,
    Path(run_id): Path<String>,
    scope: Scope,
) -> Result<Json<Vec<WorkspaceFile>>, ApiError> {
    research.run(&scope, &run_id).await?;
    research.files(&scope, &ErrandId::of(&run_id)).await.map(Json)
}

/// Download a file that a run wrote
#[utoipa::path(get, path = "/v1/runs/{run_id}/files/{*path}",
    params(("run_id" = String, Path), ("path" = String, Path), TeamQuery),
    responses((status = 200, content_type = "application/octet-stream")))]
async fn download_run_file(
    State(research): State<Arc<Research>>,
    Path(file): Path<RunFile>,
    scope: Scope,
) -> Result<Response, ApiError> {
    research.run(&scope, &file.run_id).await?;
    let content = research.file(&scope, &ErrandId::of(&file.run_id), &file.path).await?;
    Ok(attachment(&file.path, content))
}

/// List a session's files; an unknown session has none
#[utoipa::path(get, path = "/agents/sessions/{session_id}/filesystem",
    params(("session_id" = String, Path), TeamQuery),
    responses((status = 200, body = Vec<WorkspaceFile>)))]
async fn list_session_files(
    State(research): State<Arc<Research>>,
    Path(session_id): Path<ChatId>,
    scope: Scope,
) -> Result<Json<Vec<WorkspaceFile>>, ApiError> {
    research.files(&scope, &session_id).await.map(Json)
}

/// Download one of a session's files
#[utoipa::path(get, path = "/agents/sessions/{session_id}/filesystem/{*path}",
    params(("session_id" = String, Path), ("path" = String, Path), TeamQuery),
    responses((status = 200, content_type = "application/octet-stream")))]
async fn download_session_file(
    State(research): State<Arc<Research>>,
    Path(file): Path<SessionFile>,
    scope: Scope,
) -> Result<Response, ApiError> {
    Ok(attachment(&file.path, research.file(&scope, &file.session_id, &file.path).await?))
}

/// Erase a session's files; its history stays
#[utoipa::path(delete, path = "/agents/sessions/{session_id}/filesystem",
    params(("session_id" = String, Path), TeamQuery), responses((status = 200, body = Purged)))]
async fn purge_session_files(
    State(research): State<Arc<Research>>,
    Path(session_id): Path<ChatId>,
    scope: Scope,
) -> Result<Json<Purged>, ApiError> {
    Ok(Json(Purged { purged: research.purge_files(&scope, &session_id).await? }))
}

/// A model wrote it, so a browser must never take it for one of Fred's own pages.
fn attachment(path: &str, content: Vec<u8>) -> Response {
    let name = path.rsplit('/').next().unwrap_or(path);
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream".to_owned()),
        (header::CONTENT_DISPOSITION, fred_http::content_disposition("attachment", name)),
    ];
    (headers, content).into_response()
}
