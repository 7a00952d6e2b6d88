//! The protocol's shapes. Keys are written in the order in which they stand here.

use fred_http::ApiError;
use fred_sdk::{ErrorClass, FinishReason, Outcome, TokenUsage};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::{Grounding, ResearchAssistant};

const MAX_PROMPT_CHARS: usize = 100_000;
const MAX_TENANT_CHARS: usize = 128;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub enum WireVersion {
    #[serde(rename = "1.0")]
    V1_0,
    #[serde(rename = "1.1")]
    V1_1,
    #[serde(rename = "1.2")]
    V1_2,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct RunHealth {
    pub wire_version: WireVersion,
    pub status: String,
    pub fred_version: String,
    /// Null while a slot is free; otherwise the oldest run.
    pub current_run_id: Option<String>,
}

/// Other keys, such as `tools`, are ignored: every run is offered all ten.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct RunRequest {
    pub wire_version: WireVersion,
    /// Up to 100,000 characters.
    pub prompt: String,
    /// A label of 1 to 128 characters. It gives and denies no access.
    pub tenant_id: Option<String>,
    /// Model turns: 1 to 200, and 30 if absent.
    pub max_iterations: Option<u32>,
    /// The model profile; the default one if absent.
    pub chat_profile_id: Option<String>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct RunAccepted {
    pub wire_version: WireVersion,
    pub run_id: String,
    pub tenant_id: Option<String>,
    #[serde(flatten)]
    pub state: RunState,
}

#[derive(Serialize, ToSchema)]
pub(super) struct RunRefused {
    pub wire_version: WireVersion,
    pub detail: &'static str,
    pub current_run_id: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct RunStatus {
    pub wire_version: WireVersion,
    pub run_id: String,
    pub tenant_id: Option<String>,
    pub created_at: String,
    pub updated_at: String,
    pub max_iterations: u32,
    /// Model turns so far.
    pub iterations: usize,
    /// Calls that are under way included.
    pub tool_call_count: usize,
    #[serde(flatten)]
    pub state: RunState,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum RunState {
    Pending,
    Running,
    Completed { result: RunResult },
    Failed { error: RunError },
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct RunResult {
    pub final_response: String,
    pub tool_calls: Vec<ToolCallRecord>,
    /// In the answer, but returned by no lookup.
    pub unverified_identifiers: Vec<String>,
    pub grounding: Grounding,
    /// What a reader should know, such as that results were cut to fit the model's context.
    pub notices: Vec<String>,
    pub model: Option<String>,
    pub token_usage: Option<TokenUsage>,
    pub finish_reason: FinishReason,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct RunError {
    pub kind: RunErrorKind,
    pub message: String,
    pub tool_calls: Vec<ToolCallRecord>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunErrorKind {
    MaxIterationsReached,
    ModelNotConfigured,
    TimedOut,
    Cancelled,
    /// Fred stopped.
    Interrupted,
    /// The caller left the run's team.
    AuthorityLost,
    /// The model failed, or Fred did.
    ExecutionError,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ToolCallRecord {
    /// From 1, in call order.
    pub sequence: usize,
    pub tool_name: String,
    #[schema(value_type = std::collections::HashMap<String, Value>)]
    pub arguments: Value,
    pub started_at: String,
    pub duration_ms: u64,
    pub outcome: Outcome,
    pub is_error: bool,
    /// Never `FORBIDDEN`, `REFUSED`, `INTERRUPTED` or `INTERNAL`.
    pub error_class: Option<ErrorClass>,
    /// Valid JSON of at most 500 characters: the body, or its start with `"truncated":true`.
    pub result_excerpt: String,
    pub result_bytes: usize,
    pub result_sha256: String,
}

impl WireVersion {
    /// What every reply says, whichever was sent.
    pub const CURRENT: Self = Self::V1_2;
}

impl RunRequest {
    pub(super) fn budget(&self) -> u32 {
        self.max_iterations.unwrap_or(ResearchAssistant::DEFAULT_BUDGET)
    }

    pub(super) fn check(&self) -> Result<(), ApiError> {
        let invalid = |field, message: String| ApiError::invalid(&["body", field], message);
        if self.prompt.trim().is_empty() {
            return Err(invalid("prompt", "the prompt is empty".into()));
        }
        let length = self.prompt.chars().count();
        if length > MAX_PROMPT_CHARS {
            let message =
                format!("the prompt has {length} characters, and the limit is {MAX_PROMPT_CHARS}");
            return Err(invalid("prompt", message));
        }
        let fits = |tenant: &str| (1..=MAX_TENANT_CHARS).contains(&tenant.chars().count());
        if !self.tenant_id.as_deref().is_none_or(fits) {
            let message = format!("tenant_id has 1 to {MAX_TENANT_CHARS} characters");
            return Err(invalid("tenant_id", message));
        }
        let budget = ResearchAssistant::budget_field().check(&self.budget().into());
        budget.map_err(|bound| invalid("max_iterations", format!("max_iterations takes {bound}")))
    }
}
