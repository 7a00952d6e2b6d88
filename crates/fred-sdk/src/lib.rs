//! What agents, tools and clients of Fred share: the wire types and the [`Agent`] and [`Tool`] traits.

mod agent;
mod citations;
mod event;
mod history;
mod prompt;
mod request;
mod source;
mod tool;

pub use agent::{Agent, Template, Turn, TurnError};
pub use citations::{cited_numbers, without_markers};
pub use event::{Event, EventKind, FinishReason, TokenUsage};
pub use history::{Channel, ChatMessage, MessageMetadata, Part};
pub use prompt::{Message, Prompt, Role, estimate_tokens};
pub use request::{ExecuteRequest, RuntimeContext, SearchPolicy};
pub use source::{Highlight, VectorSearchHit};
pub use tool::{Caller, ErrorClass, Tool, ToolContext, ToolError, ToolOutput};
