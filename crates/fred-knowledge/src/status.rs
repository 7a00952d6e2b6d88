//! How far a team's library is indexed, and what search can do meanwhile.

use std::sync::Arc;

use axum::extract::State;
use fred_access::{Scope, TeamQuery};
use fred_convert::{Format, MAX_FILE_BYTES};
use fred_http::{ApiError, Json};
use fred_inference::{EMBEDDING_MODEL, EmbedderState};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{Knowledge, KnowledgeError};

pub(crate) fn routes() -> OpenApiRouter<Arc<Knowledge>> {
    OpenApiRouter::new().routes(routes!(get_status))
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct LibraryStatus {
    pub embedder: EmbedderStatus,
    pub documents: DocumentCounts,
    /// The suffixes that can be uploaded.
    pub formats: Vec<String>,
    pub max_file_bytes: u64,
}

#[derive(Debug, Serialize, Deserialize, ToSchema, sqlx::FromRow)]
pub struct DocumentCounts {
    pub total: i64,
    pub queued: i64,
    pub searchable: i64,
    pub ready: i64,
    pub failed: i64,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct EmbedderStatus {
    pub state: EmbedderPhase,
    pub model: String,
    pub received_bytes: Option<u64>,
    pub total_bytes: u64,
    /// Why search uses keywords alone, when it does.
    pub reason: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum EmbedderPhase {
    Idle,
    Downloading,
    Loading,
    Ready,
    Unavailable,
}

impl From<&EmbedderState> for EmbedderStatus {
    fn from(state: &EmbedderState) -> Self {
        let (state, received_bytes, reason) = match state {
            EmbedderState::Idle => (EmbedderPhase::Idle, None, None),
            EmbedderState::Loading => (EmbedderPhase::Loading, None, None),
            EmbedderState::Ready(_) => (EmbedderPhase::Ready, None, None),
            EmbedderState::Downloading { received_bytes } => {
                let reason = "the embedding model is still downloading".to_owned();
                (EmbedderPhase::Downloading, Some(*received_bytes), Some(reason))
            }
            EmbedderState::Unavailable(cause) => {
                (EmbedderPhase::Unavailable, None, Some(cause.to_string()))
            }
        };
        let (model, total_bytes) =
            (EMBEDDING_MODEL.id.to_owned(), EMBEDDING_MODEL.download_bytes());
        Self { state, model, received_bytes, total_bytes, reason }
    }
}

impl Knowledge {
    /// How many documents a search cannot see yet.
    pub async fn queued_documents(&self, scope: &Scope) -> Result<i64, KnowledgeError> {
        let count = sqlx::query_scalar(
            "SELECT count(*) FROM documents WHERE team_id = $1 AND deleted_at IS NULL AND state = 'queued'",
        );
        Ok(count.bind(scope.team_id()).fetch_one(self.db.read()).await?)
    }

    async fn status(&self, scope: &Scope) -> Result<LibraryStatus, KnowledgeError> {
        let documents = sqlx::query_as(
            "SELECT count(*) AS total,
                    count(*) FILTER (WHERE state = 'queued') AS queued,
                    count(*) FILTER (WHERE state = 'searchable') AS searchable,
                    count(*) FILTER (WHERE state = 'ready') AS ready,
                    count(*) FILTER (WHERE state = 'failed') AS failed
             FROM documents WHERE team_id = $1 AND deleted_at IS NULL",
        );
        Ok(LibraryStatus {
            documents: documents.bind(scope.team_id()).fetch_one(self.db.read()).await?,
            embedder: (&self.embedder.state()).into(),
            formats: Format::suffixes().map(str::to_owned).collect(),
            max_file_bytes: MAX_FILE_BYTES,
        })
    }
}

/// Report on indexing and the embedding model
#[utoipa::path(get, path = "/status", params(TeamQuery), responses((status = 200, body = LibraryStatus)))]
async fn get_status(
    State(knowledge): State<Arc<Knowledge>>,
    scope: Scope,
) -> Result<Json<LibraryStatus>, ApiError> {
    Ok(Json(knowledge.status(&scope).await?))
}
