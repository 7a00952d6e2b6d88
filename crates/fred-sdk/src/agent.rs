//! An agent decides what a turn does; the runtime behind [`Turn`] streams, records and audits it.

use async_trait::async_trait;
use serde_json::Value;

use crate::{
    HumanAnswer, HumanInputRequest, Prompt, Reply, Template, Thought, Tool, ToolCall, ToolError,
    ToolResult, UiPart, VectorSearchHit,
};

#[async_trait]
pub trait Agent: Send + Sync + 'static {
    fn template(&self) -> Template;

    /// Writes the answer through `turn`.
    ///
    /// After a pause this runs again from the top, and the journal answers for each step that was
    /// already taken. So reach the outside world, the clock included, only through `turn`.
    async fn answer(&self, turn: &mut dyn Turn) -> Result<(), TurnError>;
}

/// One question and what an agent may do about it.
///
/// A turn that pauses, is cancelled or cannot be recorded drops the agent's future where it waits,
/// so no agent has to handle that, and none can ignore it.
#[async_trait]
pub trait Turn: Send {
    fn question(&self) -> &str;

    /// The value of one of the template's fields, else its default, else null.
    fn setting(&self, key: &str) -> &Value;

    /// The chat model's context size in tokens, or `None` when no model is connected.
    fn context_tokens(&self) -> Option<usize>;

    /// Further calls are refused.
    fn tool_calls_left(&self) -> usize;

    /// Streams the agent's own words into the answer.
    fn say(&mut self, text: &str);

    /// Sets the sources that the answer's `[N]` markers count from 1.
    fn cite(&mut self, sources: Vec<VectorSearchHit>);

    /// Adds a link, a map or a page to the answer.
    fn show(&mut self, part: UiPart);

    /// Reports progress, which is not stored.
    fn status(&mut self, status: &str, detail: Option<&str>);

    /// Tells the user something that stays in the history, beside the answer.
    async fn notify(&mut self, notice: &str);

    async fn think(&mut self, thought: Thought);

    /// Records that a step failed and that the turn goes on at another.
    async fn reroute(&mut self, from: &str, to: &str, error: &TurnError);

    /// Asks the model, which also sees the conversation so far, and streams its text into the answer.
    async fn generate(&mut self, prompt: &Prompt) -> Result<Reply, TurnError>;

    /// Runs calls to `tools` through the gate, and returns their results in the same order.
    /// Lookups run side by side and actions one by one. The turn pauses if any needs approval.
    /// What was said so far is kept in the history, and the answer starts anew.
    async fn call_tools(&mut self, tools: &[Tool], calls: &[ToolCall]) -> Vec<ToolResult>;

    async fn call_tool(&mut self, tool: &Tool, arguments: Value) -> ToolResult {
        let call = ToolCall::new(&tool.spec().name, arguments);
        self.call_tools(std::slice::from_ref(tool), &[call]).await.remove(0)
    }

    /// Pauses the turn until the user answers, which may be days and restarts later.
    /// What was said so far is kept in the history, and the answer starts anew.
    async fn ask(&mut self, request: HumanInputRequest) -> HumanAnswer;
}

/// Why a step or a turn failed, in words for the person who asked.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct TurnError(pub String);

impl From<ToolError> for TurnError {
    fn from(error: ToolError) -> Self {
        Self(error.message)
    }
}
