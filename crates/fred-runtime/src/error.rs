use axum::http::StatusCode;
use fred_access::AccessError;
use fred_http::ApiError;
use fred_sdk::TurnError;
use fred_store::NoRoom;
use serde_json::json;

use crate::engine::MAX_INPUT_CHARS;

#[derive(Debug, thiserror::Error)]
pub(crate) enum RuntimeError {
    #[error("{message}")]
    Invalid { field: &'static str, message: &'static str },
    #[error(
        "the question has {0} characters and the limit is {MAX_INPUT_CHARS}; add long text as a document"
    )]
    InputTooLong(usize),
    #[error("there is no such agent; GET /agents lists them")]
    UnknownAgent,
    #[error("this session belongs to another user or team; choose a new session_id")]
    ForeignSession,
    #[error("this session is still answering; wait for that answer, or start another session")]
    SessionBusy,
    #[error("this session was deleted; start another")]
    SessionDeleted,
    #[error("this turn was closed while it ran, or its session was deleted; ask again")]
    LeaseLost,
    #[error(transparent)]
    NoRoom(#[from] NoRoom),
    #[error(transparent)]
    Access(#[from] AccessError),
    #[error(transparent)]
    Database(#[from] sqlx::Error),
}

impl From<RuntimeError> for ApiError {
    fn from(error: RuntimeError) -> Self {
        let status = match error {
            RuntimeError::Invalid { field, message } => {
                return Self::invalid(&["body", field], message);
            }
            RuntimeError::InputTooLong(actual) => {
                let detail = json!({
                    "code": "chat_input_too_long",
                    "message": error.to_string(),
                    "limit_chars": MAX_INPUT_CHARS,
                    "actual_chars": actual,
                });
                return Self::detailed(StatusCode::UNPROCESSABLE_ENTITY, detail);
            }
            RuntimeError::Access(error) => return error.into(),
            RuntimeError::Database(cause) => return Self::internal(cause),
            RuntimeError::UnknownAgent => StatusCode::NOT_FOUND,
            RuntimeError::ForeignSession => StatusCode::FORBIDDEN,
            RuntimeError::SessionBusy | RuntimeError::SessionDeleted | RuntimeError::LeaseLost => {
                StatusCode::CONFLICT
            }
            RuntimeError::NoRoom(_) => StatusCode::INSUFFICIENT_STORAGE,
        };
        Self::new(status, error)
    }
}

impl From<RuntimeError> for TurnError {
    fn from(error: RuntimeError) -> Self {
        match error {
            RuntimeError::Database(cause) => {
                tracing::error!(%cause, "a turn could not use the database");
                Self("the conversation could not be saved; the server's log has the cause".into())
            }
            other => Self(other.to_string()),
        }
    }
}
