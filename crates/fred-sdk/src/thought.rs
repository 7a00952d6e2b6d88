//! A block of reasoning, shown beside the answer.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Thought {
    pub phase: ThoughtKind,
    pub title: Option<String>,
    pub text: String,
    pub conclusion: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ThoughtKind {
    Planning,
    ToolUse,
    Observation,
    Reflection,
    Synthesis,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ThoughtSource {
    Authored,
    ModelNative,
}

impl Thought {
    pub fn new(phase: ThoughtKind, text: impl Into<String>) -> Self {
        Self { phase, title: None, text: text.into(), conclusion: None }
    }
}
