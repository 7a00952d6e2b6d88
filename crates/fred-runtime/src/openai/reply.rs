//! A turn's events as a chat completion, or as its chunks. What OpenAI has no word for goes in `fred`.

use fred_http::SseFrame;
use fred_sdk::{EventKind, FinishReason, TokenUsage, UiPart, VectorSearchHit};
use fred_store::{Millis, new_id};
use futures_util::{Stream, StreamExt, stream};
use serde::Serialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::{
    error::{OpenAiError, OpenAiErrorBody},
    request::CompletionRequest,
};

#[derive(Clone, Serialize, ToSchema)]
pub(super) struct Completion {
    id: String,
    /// `chat.completion`, or in a stream `chat.completion.chunk`.
    object: &'static str,
    created: i64,
    model: String,
    choices: Vec<CompletionChoice>,
    #[serde(skip_serializing_if = "Option::is_none")]
    usage: Option<CompletionUsage>,
    /// Any of `sources`, `ui_parts`, `token_usage`, `notices`, `thought`, `awaiting_human` and `node_error`.
    #[serde(skip_serializing_if = "Value::is_null")]
    #[schema(required = false)]
    fred: Value,
}

#[derive(Clone, Default, Serialize, ToSchema)]
struct CompletionChoice {
    index: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    delta: Option<Value>,
    finish_reason: Option<FinishReason>,
}

#[derive(Clone, Serialize, ToSchema)]
struct CompletionUsage {
    prompt_tokens: u64,
    completion_tokens: u64,
    total_tokens: u64,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Chunk {
    Completion(Completion),
    Error(OpenAiErrorBody),
}

/// How a turn that did not fail has ended.
struct Ending {
    /// The answer; or the question that it paused on.
    text: String,
    finish_reason: FinishReason,
    usage: TokenUsage,
    fred: Value,
}

pub(super) struct Translator {
    blank: Completion,
    wants_usage_chunk: bool,
    tool_calls: usize,
    /// Whether a text delta came last, so that more text would run on from it.
    is_mid_text: bool,
    /// Whether a tool call has come between two texts.
    needs_gap: bool,
}

impl Translator {
    pub fn new(request: &CompletionRequest) -> Self {
        let blank = Completion {
            id: format!("chatcmpl-{}", new_id().replace('-', "")),
            object: if request.streams() { "chat.completion.chunk" } else { "chat.completion" },
            created: Millis::now().0 / 1000,
            model: request.model.clone(),
            choices: Vec::new(),
            usage: None,
            fred: Value::Null,
        };
        let wants_usage_chunk = request.wants_usage_chunk();
        Self { blank, wants_usage_chunk, tool_calls: 0, is_mid_text: false, needs_gap: false }
    }

    pub fn whole(self, mut events: Vec<EventKind>) -> Result<Completion, OpenAiError> {
        let last =
            events.pop().ok_or_else(|| OpenAiError::of_turn("the turn ended without an event"))?;
        let Ending { text, finish_reason, usage, mut fred } = Ending::of(last)?;
        fred["notices"] = events.iter().filter_map(notice).collect();
        let message = Some(json!({ "role": "assistant", "content": text }));
        let choice =
            CompletionChoice { message, finish_reason: Some(finish_reason), ..Default::default() };
        Ok(Completion { choices: vec![choice], usage: Some(usage.into()), fred, ..self.blank })
    }

    pub fn chunks(
        mut self,
        events: impl Stream<Item = EventKind>,
    ) -> impl Stream<Item = SseFrame<Chunk>> {
        let first = Chunk::Completion(
            self.chunk(json!({ "role": "assistant", "content": "" }), Value::Null),
        );
        let chunks = stream::iter([first])
            .chain(events.flat_map(move |event| stream::iter(self.translate(event))));
        chunks
            .map(|data| SseFrame::Event { id: None, data })
            .chain(stream::iter([SseFrame::Word("[DONE]")]))
    }

    fn translate(&mut self, event: EventKind) -> Vec<Chunk> {
        let content = |text: &str| json!({ "content": text });
        let (delta, fred) = match event {
            _ if event.ends_stream() => return self.last_chunks(event),
            EventKind::AssistantDelta { delta } => (content(&self.after_gap(delta)), Value::Null),
            EventKind::ThoughtStart { thought_id, phase, title, source } => (
                content("<think>"),
                json!({ "thought": { "event": "start", "thought_id": thought_id, "phase": phase, "title": title, "source": source } }),
            ),
            EventKind::ThoughtDelta { thought_id, delta } => (
                content(&delta),
                json!({ "thought": { "event": "delta", "thought_id": thought_id } }),
            ),
            EventKind::ThoughtEnd { thought_id, conclusion, duration_ms } => (
                content("</think>"),
                json!({ "thought": { "event": "end", "thought_id": thought_id, "conclusion": conclusion, "duration_ms": duration_ms } }),
            ),
            EventKind::ToolCall { tool_name, call_id, arguments } => {
                let function = json!({ "name": tool_name, "arguments": arguments.to_string() });
                let call = json!({ "index": self.tool_calls, "id": call_id, "type": "function", "function": function });
                (self.tool_calls, self.needs_gap) = (self.tool_calls + 1, self.is_mid_text);
                (json!({ "tool_calls": [call] }), Value::Null)
            }
            EventKind::ToolResult { sources, ui_parts, .. } => {
                (json!({}), extras(&sources, &ui_parts))
            }
            EventKind::NodeError { node_id, error_message, routed_to } => (
                json!({}),
                json!({ "node_error": { "node_id": node_id, "error_message": error_message, "routed_to": routed_to } }),
            ),
            other => match notice(&other) {
                Some(text) => (json!({}), json!({ "notices": [text] })),
                None => return Vec::new(),
            },
        };
        vec![Chunk::Completion(self.chunk(delta, fred))]
    }

    fn last_chunks(&mut self, event: EventKind) -> Vec<Chunk> {
        // An answer's text has been streamed, and a pause's question has not.
        let is_pause = matches!(event, EventKind::AwaitingHuman { .. });
        let Ending { text, finish_reason, usage, fred } = match Ending::of(event) {
            Ok(ending) => ending,
            Err(error) => return vec![Chunk::Error(error.into_body())],
        };
        self.needs_gap = self.is_mid_text;
        let delta = if is_pause { json!({ "content": self.after_gap(text) }) } else { json!({}) };
        let mut last = self.chunk(delta, fred);
        last.choices[0].finish_reason = Some(finish_reason);
        let usage = self
            .wants_usage_chunk
            .then(|| Completion { usage: Some(usage.into()), ..self.blank.clone() });
        [last].into_iter().chain(usage).map(Chunk::Completion).collect()
    }

    fn after_gap(&mut self, text: String) -> String {
        self.is_mid_text = true;
        if std::mem::take(&mut self.needs_gap) { format!("\n\n{text}") } else { text }
    }

    fn chunk(&self, delta: Value, fred: Value) -> Completion {
        let choice = CompletionChoice { delta: Some(delta), ..Default::default() };
        Completion { choices: vec![choice], fred, ..self.blank.clone() }
    }
}

impl Ending {
    fn of(event: EventKind) -> Result<Self, OpenAiError> {
        match event {
            EventKind::Final { content, sources, ui_parts, token_usage, finish_reason, .. } => {
                let mut fred = extras(&sources, &ui_parts);
                fred["token_usage"] = json!(token_usage);
                // Clients know no others; and on `tool_calls` they would run the tools themselves.
                let cut = finish_reason.filter(|reason| {
                    matches!(reason, FinishReason::Length | FinishReason::ContentFilter)
                });
                let usage = token_usage.unwrap_or_default();
                Ok(Self { text: content, finish_reason: cut.unwrap_or_default(), usage, fred })
            }
            EventKind::AwaitingHuman { request, .. } => Ok(Self {
                fred: json!({ "awaiting_human": request }),
                text: request.question,
                finish_reason: FinishReason::Stop,
                usage: TokenUsage::default(),
            }),
            EventKind::ExecutionError { message, .. } => Err(OpenAiError::of_turn(&message)),
            _ => Err(OpenAiError::of_turn("Fred stopped before it had answered; ask again")),
        }
    }
}

impl From<TokenUsage> for CompletionUsage {
    fn from(usage: TokenUsage) -> Self {
        let TokenUsage { input_tokens, output_tokens, total_tokens, .. } = usage;
        Self { prompt_tokens: input_tokens, completion_tokens: output_tokens, total_tokens }
    }
}

fn notice(event: &EventKind) -> Option<&str> {
    match event {
        EventKind::Status { status, detail } if status == EventKind::NOTICE => detail.as_deref(),
        _ => None,
    }
}

fn extras(sources: &[VectorSearchHit], ui_parts: &[UiPart]) -> Value {
    let sources = sources.iter().map(|source| {
        json!({ "title": source.title, "uid": source.uid, "page": source.page, "score": source.score })
    });
    json!({ "sources": Value::from_iter(sources), "ui_parts": ui_parts })
}
