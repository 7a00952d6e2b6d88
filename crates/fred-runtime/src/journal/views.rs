//! An entry as live events and as a line of history.

use fred_sdk::{
    Channel, ChatMessage, EventKind, MessageMetadata, Part, Role, StopReason, ThoughtKind,
};
use serde_json::{Value, json};

use super::{Entry, Failure, FailureReason, Step, StoredEntry};

impl Entry {
    /// What the client sent itself has no event.
    pub fn into_events(self) -> Vec<EventKind> {
        let Self { step, sources } = self;
        vec![match step {
            Step::Question(_) | Step::Response { .. } | Step::ModelCall(_) | Step::Given { .. } => {
                return Vec::new();
            }
            Step::Notice { text } => {
                EventKind::Status { status: EventKind::NOTICE.into(), detail: Some(text) }
            }
            Step::Thought { id, thought, source, duration_ms } => {
                let (phase, title, conclusion) = (thought.phase, thought.title, thought.conclusion);
                let start =
                    EventKind::ThoughtStart { thought_id: id.clone(), phase, title, source };
                let delta = (!thought.text.is_empty()).then(|| EventKind::ThoughtDelta {
                    thought_id: id.clone(),
                    delta: thought.text,
                });
                let end = EventKind::ThoughtEnd { thought_id: id, conclusion, duration_ms };
                return [start].into_iter().chain(delta).chain([end]).collect();
            }
            Step::Remark { text } => EventKind::AssistantDelta { delta: text },
            Step::ToolCall(call) => EventKind::ToolCall {
                tool_name: call.name,
                call_id: call.id,
                arguments: as_object(call.arguments),
            },
            Step::ToolResult(result) => EventKind::ToolResult {
                is_error: result.is_error(),
                call_id: result.call_id,
                tool_name: Some(result.tool_name),
                content: result.content,
                sources,
                ui_parts: result.ui_parts,
                latency_ms: Some(result.record.duration_ms),
            },
            Step::NodeError { node_id, message, routed_to } => {
                EventKind::NodeError { node_id, error_message: message, routed_to }
            }
            Step::Pause { request, ui_parts } => {
                EventKind::AwaitingHuman { request, sources, ui_parts }
            }
            Step::Answer { text, ui_parts, work } => EventKind::Final {
                content: text,
                sources,
                ui_parts,
                model_name: work.model,
                token_usage: work.usage,
                finish_reason: Some(work.finish_reason),
            },
            Step::Failure(Failure { message, reason }) => {
                let reason = match reason {
                    FailureReason::Cancelled => Some(StopReason::Cancelled),
                    FailureReason::AuthorityLost => Some(StopReason::AuthorityLost),
                    _ => None,
                };
                EventKind::ExecutionError { message, reason }
            }
        }]
    }
}

impl StoredEntry {
    pub fn into_message(self, session_id: &str) -> Option<ChatMessage> {
        let mut metadata = MessageMetadata { sources: self.entry.sources, ..Default::default() };
        let mut images = Vec::new();
        let (role, channel, part) = match self.entry.step {
            Step::ModelCall(_) | Step::Given { .. } => return None,
            Step::Remark { text } if text.trim().is_empty() => return None,
            // The tool call that follows says as much.
            Step::Thought { thought, .. } if thought.phase == ThoughtKind::ToolUse => return None,
            Step::Question(question) => {
                metadata.agent_id = Some(question.agent_id);
                images = question.images;
                (Role::User, Channel::Final, Part::Text { text: question.text })
            }
            Step::Notice { text } => (Role::System, Channel::SystemNote, Part::Text { text }),
            Step::Thought { id, thought, source, duration_ms } => {
                metadata.extras = json!({
                    "thought_id": id, "phase": thought.phase, "title": thought.title, "source": source,
                    "conclusion": thought.conclusion, "duration_ms": duration_ms,
                });
                (Role::Assistant, Channel::Thought, Part::Text { text: thought.text })
            }
            Step::Remark { text } => (Role::Assistant, Channel::Plan, Part::Text { text }),
            Step::ToolCall(call) => {
                let (call_id, name, args) = (call.id, call.name, as_object(call.arguments));
                (Role::Assistant, Channel::ToolCall, Part::ToolCall { call_id, name, args })
            }
            Step::ToolResult(result) => {
                metadata.extras = json!(result.record);
                let (ok, latency_ms) = (Some(!result.is_error()), Some(result.record.duration_ms));
                metadata.ui_parts = result.ui_parts;
                let (call_id, content) = (result.call_id, result.content);
                (
                    Role::Tool,
                    Channel::ToolResult,
                    Part::ToolResult { call_id, content, ok, latency_ms },
                )
            }
            Step::NodeError { node_id, message, routed_to } => {
                metadata.extras = json!({ "node_id": node_id, "routed_to": routed_to });
                (Role::System, Channel::Error, Part::Text { text: message })
            }
            Step::Pause { request, ui_parts } => {
                metadata.ui_parts = ui_parts;
                (Role::System, Channel::HitlRequest, Part::HitlRequest(*request))
            }
            Step::Response { answer, label } => {
                (Role::User, Channel::HitlResponse, Part::HitlResponse { answer, label })
            }
            Step::Answer { text, ui_parts, work } => {
                metadata.ui_parts = ui_parts;
                metadata.model = work.model;
                metadata.token_usage = work.usage;
                metadata.finish_reason = Some(work.finish_reason);
                (Role::Assistant, Channel::Final, Part::Text { text })
            }
            Step::Failure(Failure { message, reason }) => {
                metadata.extras = json!({ "reason": reason });
                (Role::System, Channel::Error, Part::Text { text: message })
            }
        };
        let images = images.iter().map(|image| Part::ImageUrl { url: image.data_url().into() });
        Some(ChatMessage {
            session_id: session_id.to_owned(),
            exchange_id: self.exchange_id,
            rank: self.rank,
            timestamp: self.created_at.to_iso(),
            role,
            channel,
            parts: [part].into_iter().chain(images).collect(),
            metadata,
        })
    }
}

/// Clients expect an object, whatever a model wrote.
pub(super) fn as_object(arguments: Value) -> Value {
    if arguments.is_object() { arguments } else { json!({ "unparsed": arguments }) }
}
