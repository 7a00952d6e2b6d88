//! How a tool call ends. A lookup that failed never looks like one that found nothing.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{UiPart, VectorSearchHit};

pub type ToolResult = Result<ToolOutput, ToolError>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Outcome {
    Ok,
    Empty,
    Error,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ToolOutput {
    /// The text that a model reads.
    pub content: String,
    /// The lookup worked and found nothing; `content` says so.
    pub is_empty: bool,
    pub sources: Vec<VectorSearchHit>,
    pub ui_parts: Vec<UiPart>,
    /// What the user should know about how complete the lookup was.
    pub notices: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "outcome", rename = "ERROR")]
#[error("{message}")]
pub struct ToolError {
    #[serde(rename = "error_class")]
    pub class: ErrorClass,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ErrorClass {
    /// No connection, or no result within the time limit.
    NoResponse,
    UpstreamStatus,
    UnexpectedContentType,
    UnparseableBody,
    UnexpectedShape,
    UpstreamReportedError,
    InvalidArgument,
    NotConfigured,
    PathUnresolvable,
    WorkspaceRefused,
    TargetNotFound,
    TargetUnusable,
    /// The caller lacks the right.
    Forbidden,
    /// It was not run: the user did not approve, or the turn had used up its calls.
    Refused,
    /// It was cancelled, or Fred stopped. An action may or may not have taken effect.
    Interrupted,
    Internal,
}

impl Outcome {
    pub fn of(result: &ToolResult) -> Self {
        match result {
            Ok(output) if output.is_empty => Self::Empty,
            Ok(_) => Self::Ok,
            Err(_) => Self::Error,
        }
    }
}

impl ToolOutput {
    pub fn nothing(content: impl Into<String>) -> Self {
        Self { content: content.into(), is_empty: true, ..Self::default() }
    }
}

impl From<String> for ToolOutput {
    fn from(content: String) -> Self {
        match content.is_empty() {
            true => Self::nothing("Nothing was found."),
            false => Self { content, ..Self::default() },
        }
    }
}

impl ToolError {
    pub fn new(class: ErrorClass, message: impl ToString) -> Self {
        Self { class, message: message.to_string() }
    }

    /// What the model reads, and the record keeps: `{"outcome":"ERROR","error_class":…,"message":…}`.
    pub fn body(&self) -> String {
        serde_json::to_string(self).expect("an error is JSON")
    }
}
