//! The events of a turn. Existing clients reject unknown keys, so these shapes are closed.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::VectorSearchHit;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Event {
    #[serde(flatten)]
    pub kind: EventKind,
    /// From 0 in each turn.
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
        latency_ms: Option<u64>,
    },
    Final {
        /// The whole answer; `[N]` cites the Nth source.
        content: String,
        sources: Vec<VectorSearchHit>,
        model_name: Option<String>,
        token_usage: Option<TokenUsage>,
        finish_reason: Option<FinishReason>,
    },
    ExecutionError {
        message: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct TokenUsage {
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub total_tokens: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum FinishReason {
    Stop,
    Length,
    ContentFilter,
    ToolCalls,
    Error,
    #[serde(other)]
    Other,
}
