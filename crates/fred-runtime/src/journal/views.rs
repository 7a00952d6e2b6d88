//! An entry as a live event and as a line of history.

use fred_sdk::{Channel, ChatMessage, EventKind, MessageMetadata, Part, Role};
use serde_json::json;

use super::{Entry, Outcome, Step, entry::StoredEntry};

impl Entry {
    /// A question has no event: the client has just sent it.
    pub fn into_event(self) -> Option<EventKind> {
        let Self { step, sources } = self;
        Some(match step {
            Step::Question { .. } => return None,
            Step::Notice { text } => {
                EventKind::Status { status: "notice".into(), detail: Some(text) }
            }
            Step::ToolCall { call_id, tool_name, arguments } => {
                EventKind::ToolCall { tool_name, call_id, arguments }
            }
            Step::ToolResult { call_id, tool_name, content, record } => EventKind::ToolResult {
                call_id,
                tool_name: Some(tool_name),
                content,
                is_error: record.outcome == Outcome::Error,
                sources,
                latency_ms: Some(record.duration_ms),
            },
            Step::Answer { text, model, usage, finish_reason } => EventKind::Final {
                content: text,
                sources,
                model_name: model,
                token_usage: usage,
                finish_reason: Some(finish_reason),
            },
            Step::Failure { message, .. } => EventKind::ExecutionError { message },
        })
    }
}

impl StoredEntry {
    pub fn into_message(self, session_id: &str) -> ChatMessage {
        let mut metadata = MessageMetadata { sources: self.entry.sources, ..Default::default() };
        let (role, channel, part) = match self.entry.step {
            Step::Question { text, agent_id } => {
                metadata.agent_id = Some(agent_id);
                (Role::User, Channel::Final, Part::Text { text })
            }
            Step::Notice { text } => (Role::System, Channel::SystemNote, Part::Text { text }),
            Step::ToolCall { call_id, tool_name: name, arguments: args } => {
                (Role::Assistant, Channel::ToolCall, Part::ToolCall { call_id, name, args })
            }
            Step::ToolResult { call_id, content, record, .. } => {
                metadata.extras = json!(record);
                let (ok, latency_ms) =
                    (Some(record.outcome != Outcome::Error), Some(record.duration_ms));
                (
                    Role::Tool,
                    Channel::ToolResult,
                    Part::ToolResult { call_id, content, ok, latency_ms },
                )
            }
            Step::Answer { text, model, usage, finish_reason } => {
                metadata.model = model;
                metadata.token_usage = usage;
                metadata.finish_reason = Some(finish_reason);
                (Role::Assistant, Channel::Final, Part::Text { text })
            }
            Step::Failure { message: text, reason } => {
                metadata.extras = json!({ "reason": reason });
                (Role::System, Channel::Error, Part::Text { text })
            }
        };
        ChatMessage {
            session_id: session_id.to_owned(),
            exchange_id: self.exchange_id,
            rank: self.rank,
            timestamp: self.created_at.to_iso(),
            role,
            channel,
            parts: vec![part],
            metadata,
        }
    }
}
