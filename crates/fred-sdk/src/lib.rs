//! What authors write agents and tools with, and the wire types that clients share with them.
//!
//! A [`Tool`] is a typed async function. An [`Agent`] acts through its [`Turn`]: [`ReAct`] lets the
//! model choose the tools, and a [`Graph`] follows its own edges.

mod agent;
mod citations;
mod event;
mod graph;
mod history;
mod human;
mod image;
mod message;
mod prompt;
mod react;
mod request;
mod source;
mod template;
mod thought;
mod tool;
mod tool_result;
mod ui_part;

pub use agent::{Agent, Turn, TurnError};
pub use async_trait::async_trait;
pub use citations::{cited_numbers, without_markers};
pub use event::{Event, EventKind, FinishReason, StopReason, TokenUsage};
pub use graph::Graph;
pub use history::{Channel, ChatMessage, MessageMetadata, Part, Role};
pub use human::{Choice, HumanAnswer, HumanInputRequest, PendingCall};
pub use image::{Image, ImageError};
pub use message::{Message, Reply, ToolCall, estimate_tokens};
pub use prompt::Prompt;
pub use react::{ReAct, Round};
pub use request::{ExecuteRequest, InvocationTurn, RuntimeContext, SearchPolicy};
pub use source::{Highlight, VectorSearchHit};
pub use template::{AgentKind, FieldSpec, FieldType, Template};
pub use thought::{Thought, ThoughtKind, ThoughtSource};
pub use tool::{Caller, Tool, ToolContext, ToolSpec, TurnContext, UpstreamRequest};
pub use tool_result::{ErrorClass, Outcome, ToolError, ToolOutput, ToolResult};
pub use ui_part::{LinkKind, UiPart};
