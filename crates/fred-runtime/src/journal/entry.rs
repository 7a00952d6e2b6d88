//! What the journal stores. These shapes are a stored format: change them only with a migration.

use fred_access::Action;
use fred_sdk::{ErrorClass, FinishReason, TokenUsage, VectorSearchHit};
use fred_store::{JsonText, Millis};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::{FromRow, Row, any::AnyRow};

#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub step: Step,
    /// Stored apart from the step: they are most of an entry, and a model's context needs none.
    pub sources: Vec<VectorSearchHit>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Step {
    Question {
        text: String,
        agent_id: String,
    },
    Notice {
        text: String,
    },
    ToolCall {
        call_id: String,
        tool_name: String,
        arguments: Value,
    },
    ToolResult {
        call_id: String,
        tool_name: String,
        content: String,
        record: ToolRecord,
    },
    Answer {
        text: String,
        /// `None` when the agent wrote the text itself.
        model: Option<String>,
        usage: Option<TokenUsage>,
        finish_reason: FinishReason,
    },
    Failure {
        message: String,
        reason: FailureReason,
    },
}

/// The receipt of one tool call. It outlives the erasure of the body that it describes.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ToolRecord {
    pub started_at: String,
    pub duration_ms: u64,
    pub outcome: Outcome,
    pub error_class: Option<ErrorClass>,
    pub result_bytes: usize,
    pub result_sha256: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum Outcome {
    Ok,
    Empty,
    Error,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum FailureReason {
    Failed,
    Interrupted,
}

pub(super) struct StoredEntry {
    pub rank: i64,
    pub exchange_id: String,
    pub created_at: Millis,
    pub entry: Entry,
}

impl From<Step> for Entry {
    fn from(step: Step) -> Self {
        Self { step, sources: Vec::new() }
    }
}

impl Step {
    pub(super) fn kind(&self) -> &'static str {
        match self {
            Self::Question { .. } => "question",
            Self::Notice { .. } => "notice",
            Self::ToolCall { .. } => "tool_call",
            Self::ToolResult { .. } => "tool_result",
            Self::Answer { .. } => "answer",
            Self::Failure { .. } => "failure",
        }
    }

    pub(super) fn ends_turn(&self) -> bool {
        matches!(self, Self::Answer { .. } | Self::Failure { .. })
    }

    /// The audit row that goes with this step of the turn `exchange_id`, and its subject.
    pub(super) fn audited_as<'a>(&'a self, exchange_id: &'a str) -> Option<(Action, &'a str)> {
        match self {
            Self::Question { .. } => Some((Action::TurnStarted, exchange_id)),
            Self::ToolCall { call_id, .. } => Some((Action::ToolCalled, call_id)),
            Self::Answer { .. } => Some((Action::TurnAnswered, exchange_id)),
            Self::Failure { .. } => Some((Action::TurnFailed, exchange_id)),
            Self::Notice { .. } | Self::ToolResult { .. } => None,
        }
    }
}

impl FromRow<'_, AnyRow> for StoredEntry {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        Ok(Self {
            rank: row.try_get("rank")?,
            exchange_id: row.try_get("exchange_id")?,
            created_at: row.try_get("created_at")?,
            entry: Entry {
                step: row.try_get::<JsonText<_>, _>("step")?.0,
                sources: row.try_get::<JsonText<_>, _>("sources")?.0,
            },
        })
    }
}
