//! The runtime's side of [`Turn`].

use async_trait::async_trait;
use fred_llm::{ChatModel, ModelError, ReplyEnd};
use fred_sdk::{
    Event, EventKind, FinishReason, Prompt, Tool, ToolContext, Turn, TurnError, VectorSearchHit,
};
use serde_json::Value;
use tokio::sync::mpsc;

use crate::{
    context::{self, MAX_TURNS},
    error::RuntimeError,
    gate::{self, ToolResult},
    journal::{Entry, Exchange, Step},
};

/// Stops a model that never does.
const MAX_ANSWER_BYTES: usize = 1 << 20;
const NO_MODEL: &str =
    "no chat model is connected; start Fred with `fred serve --model-url URL --model NAME`";
const CONTEXT_CUT: &str =
    "The start of this conversation no longer fits the model's context, and was left out.";

/// An event with its rank in the session, if it is stored there.
pub(crate) type Frame = (Option<i64>, Event);

/// Tells the client. The channel is unbounded, so a slow or absent reader holds up nothing.
pub(crate) struct Recorder {
    pub exchange: Exchange,
    pub client: mpsc::UnboundedSender<Frame>,
    pub sequence: u64,
}

impl Recorder {
    /// Stores the entries, and only then sends their events.
    pub async fn record(&mut self, mut entries: Vec<Entry>) -> Result<(), RuntimeError> {
        let first_rank = self.exchange.append(&mut entries).await?;
        for (offset, entry) in (0..).zip(entries) {
            if let Some(kind) = entry.into_event() {
                self.send(first_rank.map(|rank| rank + offset), kind);
            }
        }
        Ok(())
    }

    pub fn send(&mut self, rank: Option<i64>, kind: EventKind) {
        let _ = self.client.send((rank, Event { kind, sequence: self.sequence }));
        self.sequence += 1;
    }
}

pub(crate) struct LiveTurn<'a> {
    recorder: &'a mut Recorder,
    model: Option<&'a ChatModel>,
    tool_context: ToolContext,
    question: String,
    answer: String,
    model_end: Option<ReplyEnd>,
}

impl<'a> LiveTurn<'a> {
    pub fn new(
        recorder: &'a mut Recorder,
        model: Option<&'a ChatModel>,
        tool_context: ToolContext,
        question: String,
    ) -> Self {
        Self { recorder, model, tool_context, question, answer: String::new(), model_end: None }
    }

    pub fn into_answer(self, sources: Vec<VectorSearchHit>) -> Entry {
        let step = Step::Answer {
            text: self.answer,
            model: self.model_end.and(self.model).map(|model| model.name().to_owned()),
            usage: self.model_end.and_then(|end| end.usage),
            finish_reason: self
                .model_end
                .and_then(|end| end.finish_reason)
                .unwrap_or(FinishReason::Stop),
        };
        Entry { step, sources }
    }
}

#[async_trait]
impl Turn for LiveTurn<'_> {
    fn question(&self) -> &str {
        &self.question
    }

    fn context_tokens(&self) -> Option<usize> {
        self.model.map(ChatModel::context_tokens)
    }

    async fn call_tool(
        &mut self,
        tool: &dyn Tool,
        arguments: Value,
    ) -> Result<ToolResult, TurnError> {
        Ok(gate::call_tool(self.recorder, &self.tool_context, tool, arguments).await?)
    }

    async fn generate(&mut self, prompt: Prompt) -> Result<String, TurnError> {
        let model = self.model.ok_or_else(|| TurnError(NO_MODEL.into()))?;
        // One turn more than can be shown, to learn whether any is left out.
        let dialogue = self.recorder.exchange.earlier_dialogue(2 * (MAX_TURNS + 1)).await;
        let context =
            context::fit(prompt, dialogue.map_err(RuntimeError::from)?, model.context_tokens());
        if context.is_cut {
            self.recorder.record(vec![Step::Notice { text: CONTEXT_CUT.into() }.into()]).await?;
        }

        let failed = |error: ModelError| TurnError(error.to_string());
        let start = self.answer.len();
        let mut reply = model.reply(&context.messages).await.map_err(failed)?;
        while let Some(text) = reply.next_text().await.map_err(failed)? {
            self.say(&text);
            if self.answer.len() > MAX_ANSWER_BYTES {
                return Err(TurnError("the model's answer passed 1 MiB and was stopped".into()));
            }
        }
        let text = self.answer[start..].to_owned();
        if text.trim().is_empty() {
            return Err(TurnError(
                "the model's reply held no text; ask again, or try another model".into(),
            ));
        }
        self.model_end = Some(reply.end());
        Ok(text)
    }

    fn say(&mut self, text: &str) {
        if !text.is_empty() {
            self.answer.push_str(text);
            self.recorder.send(None, EventKind::AssistantDelta { delta: text.to_owned() });
        }
    }
}
