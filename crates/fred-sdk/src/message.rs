//! A conversation as a chat model sees it, whatever its provider.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Image;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "role", rename_all = "snake_case")]
pub enum Message {
    User { text: String, images: Vec<Image> },
    Assistant(Reply),
    ToolResult { call_id: String, tool_name: String, content: String, is_error: bool },
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// What the provider wants back with the calls' results, such as its signed reasoning.
    pub memo: Option<Value>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    /// Fred's own, never a provider's. Empty until the runtime gives one.
    pub id: String,
    pub name: String,
    /// An object; or, if a model wrote anything else, its raw text as a string.
    pub arguments: Value,
}

impl Message {
    pub fn user(text: impl Into<String>) -> Self {
        Self::User { text: text.into(), images: Vec::new() }
    }

    pub fn assistant(text: impl Into<String>) -> Self {
        Self::Assistant(Reply { text: text.into(), ..Reply::default() })
    }

    pub fn text(&self) -> &str {
        match self {
            Self::User { text, .. } | Self::Assistant(Reply { text, .. }) => text,
            Self::ToolResult { content, .. } => content,
        }
    }
}

impl ToolCall {
    /// Stands in for a name that a client or a provider would refuse.
    pub const UNKNOWN_NAME: &str = "unknown_tool";

    pub fn new(name: &str, arguments: Value) -> Self {
        Self { id: String::new(), name: name.into(), arguments }
    }
}

/// A token count that needs no model. Bytes track tokens across scripts better than characters do.
pub fn estimate_tokens(text: &str) -> usize {
    text.len().div_ceil(4)
}
