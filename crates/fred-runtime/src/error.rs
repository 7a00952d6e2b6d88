use axum::http::StatusCode;
use fred_access::AccessError;
use fred_http::ApiError;
use fred_llm::SettingsError;
use fred_store::{NoRoom, VaultError};
use serde_json::json;

use crate::journal::{Failure, FailureReason};

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("two agents have the id {0}")]
    AgentIdTaken(&'static str),
    #[error("model profile {0}: {1}")]
    Profile(String, SettingsError),
    #[error("the chat model (--model-url and --model, or `model` in the configuration file): {0}")]
    DefaultModel(String),
    #[error(transparent)]
    Vault(#[from] VaultError),
    #[error(transparent)]
    Database(#[from] sqlx::Error),
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum RuntimeError {
    #[error("{message}")]
    Invalid { field: &'static str, message: String },
    #[error(
        "the question has {actual} characters and the limit is {limit}; add long text as a document"
    )]
    InputTooLong { actual: usize, limit: usize },
    #[error("there is no such agent; GET /agents lists them")]
    UnknownAgent,
    #[error("this session belongs to another user or team; choose a new session_id")]
    ForeignSession,
    #[error(
        "this session is still answering; wait for that answer, cancel it, or start another session"
    )]
    SessionBusy,
    #[error("this session was deleted; start another")]
    SessionDeleted,
    #[error("this turn was closed while it ran, or its session was deleted; ask again")]
    LeaseLost,
    #[error("a turn without a session_id cannot be resumed; ask again with one")]
    ResumeWithoutSession,
    #[error("nothing in this session waits for an answer: it was already answered, or has expired")]
    NotPaused,
    #[error(
        "this session waits for another answer; repeat its awaiting_human event's interrupt_id, and its agent_id"
    )]
    OtherPause,
    #[error("there is no such saved model profile")]
    UnknownProfile,
    #[error("{0}")]
    ProfileConflict(String),
    #[error(transparent)]
    NoRoom(#[from] NoRoom),
    #[error(transparent)]
    Access(#[from] AccessError),
    #[error(transparent)]
    Database(#[from] sqlx::Error),
}

impl RuntimeError {
    pub fn invalid(field: &'static str, message: impl ToString) -> Self {
        Self::Invalid { field, message: message.to_string() }
    }
}

impl From<RuntimeError> for ApiError {
    fn from(error: RuntimeError) -> Self {
        let status = match error {
            RuntimeError::Invalid { field, message } => {
                return Self::invalid(&["body", field], message);
            }
            RuntimeError::InputTooLong { actual, limit } => {
                let detail = json!({
                    "code": "chat_input_too_long",
                    "message": error.to_string(),
                    "limit_chars": limit,
                    "actual_chars": actual,
                });
                return Self::detailed(StatusCode::UNPROCESSABLE_ENTITY, detail);
            }
            RuntimeError::Access(error) => return error.into(),
            RuntimeError::Database(cause) => return Self::internal(cause),
            RuntimeError::ResumeWithoutSession => StatusCode::BAD_REQUEST,
            RuntimeError::UnknownAgent | RuntimeError::UnknownProfile => StatusCode::NOT_FOUND,
            RuntimeError::ForeignSession => StatusCode::FORBIDDEN,
            RuntimeError::SessionBusy
            | RuntimeError::SessionDeleted
            | RuntimeError::LeaseLost
            | RuntimeError::NotPaused
            | RuntimeError::OtherPause
            | RuntimeError::ProfileConflict(_) => StatusCode::CONFLICT,
            RuntimeError::NoRoom(_) => StatusCode::INSUFFICIENT_STORAGE,
        };
        Self::new(status, error)
    }
}

/// How an error ends a turn that is under way.
impl From<RuntimeError> for Failure {
    fn from(error: RuntimeError) -> Self {
        match error {
            RuntimeError::Database(cause) | RuntimeError::Access(AccessError::Database(cause)) => {
                tracing::error!(%cause, "a turn could not use the database");
                let message = "the conversation could not be saved; the server's log has the cause";
                FailureReason::Failed.saying(message)
            }
            RuntimeError::Access(error) => FailureReason::AuthorityLost.saying(error.to_string()),
            other => FailureReason::Failed.saying(other.to_string()),
        }
    }
}
