//! What the journal stores. These shapes are a stored format: change them only with a migration.

use fred_access::Action;
use fred_sdk::{
    FinishReason, HumanAnswer, HumanInputRequest, Image, Message, Reply, RuntimeContext, Thought,
    ThoughtSource, TokenUsage, ToolCall, UiPart, VectorSearchHit,
};
use fred_store::{JsonText, Millis};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sqlx::{FromRow, Row, any::AnyRow};

use super::CallResult;

#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub step: Step,
    /// Stored apart from the step: they are most of an entry, and a model's context needs none.
    pub sources: Vec<VectorSearchHit>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Step {
    Question(Box<Question>),
    Notice {
        text: String,
    },
    Thought {
        id: String,
        thought: Thought,
        source: ThoughtSource,
        duration_ms: Option<u64>,
    },
    /// Words that were streamed and did not become the answer.
    Remark {
        text: String,
    },
    /// Kept only when a tool call or a pause follows; otherwise the answer says all of it.
    ModelCall(ModelCall),
    /// The conversation that a client brought with its question. Kept only if the turn pauses.
    Given {
        messages: Vec<Message>,
    },
    ToolCall(ToolCall),
    ToolResult(CallResult),
    NodeError {
        node_id: String,
        message: String,
        routed_to: String,
    },
    Pause {
        request: Box<HumanInputRequest>,
        ui_parts: Vec<UiPart>,
    },
    Response {
        answer: HumanAnswer,
        /// Of the choice.
        label: Option<String>,
    },
    Answer {
        text: String,
        ui_parts: Vec<UiPart>,
        #[serde(flatten)]
        work: ModelWork,
    },
    Failure(Failure),
}

/// All that a resumed turn needs to start as it first did.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Question {
    pub text: String,
    /// Stored apart: they are large, and seldom needed again.
    #[serde(skip)]
    pub images: Vec<Image>,
    pub agent_id: String,
    pub context: RuntimeContext,
    /// Without its secrets.
    pub tuning: Map<String, Value>,
    /// The secret fields that were given, which a resuming request must give again.
    pub secret_keys: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ModelCall {
    pub reply: Result<Reply, String>,
    /// Of the turn so far.
    pub work: ModelWork,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct ModelWork {
    /// `None` when none was asked.
    pub model: Option<String>,
    pub usage: Option<TokenUsage>,
    pub finish_reason: FinishReason,
    pub replies: usize,
    /// Whether any reply went into the answer, and was not an aside.
    pub has_spoken: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Failure {
    pub message: String,
    pub reason: FailureReason,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureReason {
    Failed,
    /// Fred stopped.
    Interrupted,
    Cancelled,
    TimedOut,
    /// An errand had none to ask.
    NoModel,
    AuthorityLost,
    /// A pause passed its deadline, or the user asked something else.
    Unanswered,
}

pub(crate) struct StoredEntry {
    pub rank: i64,
    pub exchange_id: String,
    pub created_at: Millis,
    pub entry: Entry,
}

impl FailureReason {
    pub(crate) fn saying(self, message: impl Into<String>) -> Failure {
        Failure { message: message.into(), reason: self }
    }
}

impl Failure {
    pub(crate) fn cancelled() -> Self {
        FailureReason::Cancelled.saying("This answer was cancelled.")
    }

    pub(crate) fn interrupted() -> Self {
        FailureReason::Interrupted
            .saying("This answer was interrupted because Fred stopped. Ask again.")
    }

    pub(super) fn unanswered() -> Self {
        FailureReason::Unanswered
            .saying("The agent's question got no answer, which counts as a refusal.")
    }
}

impl From<Step> for Entry {
    fn from(step: Step) -> Self {
        Self { step, sources: Vec::new() }
    }
}

impl Step {
    pub(super) fn kind(&self) -> &'static str {
        match self {
            Self::Question(_) => "question",
            Self::Notice { .. } => "notice",
            Self::Thought { .. } => "thought",
            Self::Remark { .. } => "remark",
            Self::ModelCall(_) => "model_call",
            Self::Given { .. } => "given",
            Self::ToolCall(_) => "tool_call",
            Self::ToolResult(_) => "tool_result",
            Self::NodeError { .. } => "node_error",
            Self::Pause { .. } => "pause",
            Self::Response { .. } => "response",
            Self::Answer { .. } => "answer",
            Self::Failure(_) => "failure",
        }
    }

    pub fn ends_turn(&self) -> bool {
        matches!(self, Self::Answer { .. } | Self::Failure(_))
    }

    pub(super) fn images(&self) -> Option<&[Image]> {
        match self {
            Self::Question(question) if !question.images.is_empty() => Some(&question.images),
            _ => None,
        }
    }

    pub fn is_pause(&self) -> bool {
        matches!(self, Self::Pause { .. })
    }

    /// The audit row that goes with this step of the turn `exchange_id`, and its subject.
    pub(super) fn audited_as<'a>(&'a self, exchange_id: &'a str) -> Option<(Action, &'a str)> {
        match self {
            Self::Question(_) => Some((Action::TurnStarted, exchange_id)),
            Self::ToolCall(call) => Some((Action::ToolCalled, &call.id)),
            Self::Pause { .. } => Some((Action::TurnPaused, exchange_id)),
            Self::Response { .. } => Some((Action::TurnResumed, exchange_id)),
            Self::Answer { .. } => Some((Action::TurnAnswered, exchange_id)),
            Self::Failure(_) => Some((Action::TurnFailed, exchange_id)),
            _ => None,
        }
    }
}

/// Each entry is a checkpoint, and a pause is known by the id of its own.
pub(super) fn checkpoint_id(exchange_id: &str, rank: i64) -> String {
    format!("{exchange_id}.{rank}")
}

impl FromRow<'_, AnyRow> for Step {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        let JsonText(mut step) = row.try_get("step")?;
        if let (Self::Question(question), Some(JsonText(images))) =
            (&mut step, row.try_get("images")?)
        {
            question.images = images;
        }
        Ok(step)
    }
}

impl FromRow<'_, AnyRow> for StoredEntry {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        Ok(Self {
            rank: row.try_get("rank")?,
            exchange_id: row.try_get("exchange_id")?,
            created_at: row.try_get("created_at")?,
            entry: Entry {
                step: Step::from_row(row)?,
                sources: row.try_get::<JsonText<_>, _>("sources")?.0,
            },
        })
    }
}
