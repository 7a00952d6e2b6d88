//! A session's history, as clients read it.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::{FinishReason, HumanAnswer, HumanInputRequest, TokenUsage, UiPart, VectorSearchHit};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ChatMessage {
    pub session_id: String,
    /// Shared by a question and all that followed from it.
    pub exchange_id: String,
    /// The order in the session. Some numbers are skipped.
    pub rank: i64,
    pub timestamp: String,
    pub role: Role,
    pub channel: Channel,
    pub parts: Vec<Part>,
    pub metadata: MessageMetadata,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    System,
    User,
    Assistant,
    Tool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    Final,
    /// What the assistant said before a tool call, a pause or a failure.
    Plan,
    Thought,
    ToolCall,
    ToolResult,
    Error,
    SystemNote,
    HitlRequest,
    HitlResponse,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Part {
    Text {
        text: String,
    },
    ImageUrl {
        url: String,
    },
    ToolCall {
        call_id: String,
        name: String,
        args: Value,
    },
    ToolResult {
        call_id: String,
        content: String,
        ok: Option<bool>,
        latency_ms: Option<u64>,
    },
    HitlRequest(HumanInputRequest),
    HitlResponse {
        #[serde(flatten)]
        answer: HumanAnswer,
        /// Of the choice.
        label: Option<String>,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct MessageMetadata {
    pub agent_id: Option<String>,
    pub model: Option<String>,
    pub token_usage: Option<TokenUsage>,
    pub finish_reason: Option<FinishReason>,
    pub sources: Vec<VectorSearchHit>,
    pub ui_parts: Vec<UiPart>,
    /// The record of a tool call, the details of a thought, or the `reason` of an error.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    #[schema(value_type = std::collections::HashMap<String, Value>)]
    pub extras: Value,
}
