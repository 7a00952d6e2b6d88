use axum::http::StatusCode;
use fred_access::AccessError;
use fred_http::ApiError;

use super::{MAX_IMPORT_TARGETS, MAX_PROMPTS, MAX_SCORE, MAX_TAGS};

#[derive(Debug, thiserror::Error)]
pub(super) enum PromptError {
    /// Also the answer for another team's prompt.
    #[error("there is no such prompt; it may have been deleted")]
    Unknown,
    #[error("the marketplace has no such prompt; it may have been withdrawn")]
    NotPublished,
    #[error("the team already has a prompt with this name; choose another")]
    NameTaken,
    #[error("a team has at most {MAX_PROMPTS} prompts; delete some")]
    TooMany,
    #[error("a personal prompt cannot be published; promote it to a team, and publish it there")]
    Personal,
    #[error("the prompt is blank; write its text")]
    Blank,
    #[error("a prompt has at most {MAX_TAGS} tags; remove some")]
    TooManyTags,
    #[error("a score is from 0 to {MAX_SCORE}")]
    BadScore,
    #[error("name from 1 to {MAX_IMPORT_TARGETS} teams")]
    BadTargets,
    #[error(transparent)]
    Access(#[from] AccessError),
    #[error(transparent)]
    Database(#[from] sqlx::Error),
}

impl From<PromptError> for ApiError {
    fn from(error: PromptError) -> Self {
        use PromptError::*;
        match error {
            Unknown | NotPublished => Self::new(StatusCode::NOT_FOUND, error),
            NameTaken | TooMany => Self::new(StatusCode::CONFLICT, error),
            Personal => Self::new(StatusCode::BAD_REQUEST, error),
            Blank => Self::invalid(&["body", "text"], error),
            TooManyTags => Self::invalid(&["body", "tags"], error),
            BadScore => Self::invalid(&["body", "score"], error),
            BadTargets => Self::invalid(&["body", "target_team_ids"], error),
            Access(error) => error.into(),
            Database(cause) => Self::internal(cause),
        }
    }
}
