//! The events of a turn. Existing clients reject unknown keys, so these shapes are closed.

use std::ops::Add;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::{HumanInputRequest, ThoughtKind, ThoughtSource, UiPart, VectorSearchHit};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Event {
    #[serde(flatten)]
    pub kind: EventKind,
    /// From 0 in each stream.
    pub sequence: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum EventKind {
    Status {
        status: String,
        detail: Option<String>,
    },
    AssistantDelta {
        delta: String,
    },
    ThoughtStart {
        thought_id: String,
        phase: ThoughtKind,
        title: Option<String>,
        source: ThoughtSource,
    },
    ThoughtDelta {
        thought_id: String,
        delta: String,
    },
    ThoughtEnd {
        thought_id: String,
        conclusion: Option<String>,
        duration_ms: Option<u64>,
    },
    ToolCall {
        tool_name: String,
        call_id: String,
        arguments: Value,
    },
    ToolResult {
        call_id: String,
        tool_name: Option<String>,
        content: String,
        is_error: bool,
        sources: Vec<VectorSearchHit>,
        ui_parts: Vec<UiPart>,
        latency_ms: Option<u64>,
    },
    NodeError {
        node_id: String,
        error_message: String,
        routed_to: String,
    },
    AwaitingHuman {
        request: Box<HumanInputRequest>,
        sources: Vec<VectorSearchHit>,
        ui_parts: Vec<UiPart>,
    },
    Final {
        /// The whole answer; `[N]` cites the Nth source.
        content: String,
        sources: Vec<VectorSearchHit>,
        ui_parts: Vec<UiPart>,
        model_name: Option<String>,
        /// Of all the turn's model calls.
        token_usage: Option<TokenUsage>,
        finish_reason: Option<FinishReason>,
    },
    ExecutionError {
        message: String,
        reason: Option<StopReason>,
    },
}

impl EventKind {
    /// The `status` whose `detail` is for the user to read, and stays in the history.
    pub const NOTICE: &str = "notice";

    pub fn ends_stream(&self) -> bool {
        matches!(
            self,
            Self::Final { .. } | Self::AwaitingHuman { .. } | Self::ExecutionError { .. }
        )
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum StopReason {
    AuthorityLost,
    Cancelled,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct TokenUsage {
    /// Cached ones included.
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub total_tokens: u64,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub cache_read_tokens: u64,
    #[serde(default, skip_serializing_if = "is_zero")]
    pub cache_creation_tokens: u64,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl TokenUsage {
    pub fn new(input_tokens: u64, output_tokens: u64) -> Self {
        let total_tokens = input_tokens.saturating_add(output_tokens);
        Self { input_tokens, output_tokens, total_tokens, ..Self::default() }
    }
}

impl Add for TokenUsage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let sum = |count: fn(Self) -> u64| count(self).saturating_add(count(other));
        Self {
            cache_read_tokens: sum(|usage| usage.cache_read_tokens),
            cache_creation_tokens: sum(|usage| usage.cache_creation_tokens),
            ..Self::new(sum(|usage| usage.input_tokens), sum(|usage| usage.output_tokens))
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FinishReason {
    #[default]
    Stop,
    Length,
    ContentFilter,
    ToolCalls,
    Error,
    #[serde(other)]
    Other,
}
