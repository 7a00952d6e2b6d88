//! The one interface behind which every provider sits.

use async_trait::async_trait;
use fred_sdk::{FinishReason, Message, TokenUsage, ToolCall, ToolSpec};
use futures_util::stream::BoxStream;
use serde_json::Value;

use crate::ModelError;

#[async_trait]
pub trait ChatModel: Send + Sync + 'static {
    /// Resolves at the first piece, so an error from it means that nothing was delivered.
    /// Dropping this future, or its stream, ends the request.
    async fn reply(&self, request: &ChatRequest<'_>) -> Result<ReplyStream, ModelError>;
}

#[derive(Debug, Clone, Default)]
pub struct ChatRequest<'a> {
    pub system: &'a str,
    pub messages: &'a [Message],
    pub tools: Vec<&'a ToolSpec>,
    /// The tools are listed, since earlier messages name them, but the reply must be text.
    pub must_answer: bool,
    /// `None` leaves it to the model.
    pub reasoning: Option<bool>,
}

/// Ends with [`Piece::End`] or with an error.
pub type ReplyStream = BoxStream<'static, Result<Piece, ModelError>>;

#[derive(Debug, Clone, PartialEq)]
pub enum Piece {
    Text(String),
    Thought(String),
    End(ReplyEnd),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ReplyEnd {
    /// Their ids are empty: the runtime gives each its own.
    pub calls: Vec<ToolCall>,
    /// Comes back in [`fred_sdk::Reply::memo`], possibly to another provider.
    pub memo: Option<Value>,
    pub finish_reason: FinishReason,
    pub usage: Option<TokenUsage>,
}
