//! An agent decides what a turn does; the runtime behind [`Turn`] streams, records and audits it.

use async_trait::async_trait;
use serde_json::Value;

use crate::{Prompt, Tool, ToolError, ToolOutput, VectorSearchHit};

/// How an agent appears in the catalog.
#[derive(Debug, Clone, Copy)]
pub struct Template {
    pub id: &'static str,
    pub title: &'static str,
    pub description: &'static str,
}

#[async_trait]
pub trait Agent: Send + Sync + 'static {
    fn template(&self) -> Template;

    /// Writes the answer through `turn`, and returns the sources that its `[N]` markers count from 1.
    async fn answer(&self, turn: &mut dyn Turn) -> Result<Vec<VectorSearchHit>, TurnError>;
}

/// One question and what an agent may do about it.
#[async_trait]
pub trait Turn: Send {
    fn question(&self) -> &str;

    /// The chat model's context size in tokens, or `None` when no model is connected.
    fn context_tokens(&self) -> Option<usize>;

    /// Runs a tool through the gate. The inner error is the tool's own, and is already on record.
    async fn call_tool(
        &mut self,
        tool: &dyn Tool,
        arguments: Value,
    ) -> Result<Result<ToolOutput, ToolError>, TurnError>;

    /// Streams the model's reply into the answer, and returns it. The model also sees the conversation.
    async fn generate(&mut self, prompt: Prompt) -> Result<String, TurnError>;

    /// Streams the agent's own words into the answer.
    fn say(&mut self, text: &str);
}

/// Why a turn ended without an answer, in words for the person who asked.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct TurnError(pub String);

impl From<ToolError> for TurnError {
    fn from(error: ToolError) -> Self {
        Self(error.message)
    }
}
