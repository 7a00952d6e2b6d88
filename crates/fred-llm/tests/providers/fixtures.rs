//! Conversations, streams and shorthands that the tests share.

use fred_llm::{ChatRequest, ModelError, ModelSettings, Piece, Provider, ReplyEnd, connect};
use fred_sdk::{FinishReason, Image, Message, Reply, ToolCall, ToolSpec};
use futures_util::{StreamExt, TryStreamExt};
use serde_json::{Value, json};

use crate::server::{Received, Script, Server};

pub const KEY: &str = "sk-hidden";
pub const DONE: &str = "data: [DONE]\n\n";
pub const IMAGE: &str = "data:image/png;base64,AAAA";
/// They differ only at the end, as UUIDs made in one millisecond do.
const CALL_IDS: [&str; 2] =
    ["019b7f3a-0000-7000-8000-000000000001", "019b7f3a-0000-7000-8000-000000000002"];

pub fn sse(events: impl IntoIterator<Item = Value>) -> String {
    events.into_iter().map(|event| format!("data: {event}\n\n")).collect()
}

pub fn ndjson(events: impl IntoIterator<Item = Value>) -> String {
    events.into_iter().map(|event| format!("{event}\n")).collect()
}

pub fn delta(delta: Value) -> Value {
    json!({ "choices": [{ "index": 0, "delta": delta, "finish_reason": null }] })
}

pub fn content(text: &str) -> Value {
    delta(json!({ "content": text }))
}

pub fn finish(reason: &str) -> Value {
    json!({ "choices": [{ "delta": {}, "finish_reason": reason }] })
}

/// The start of a reply that says "Hi", and its end.
pub fn greeting_halves(provider: Provider) -> [String; 2] {
    match provider {
        Provider::Ollama => [
            ndjson([json!({ "message": { "content": "Hi" }, "done": false })]),
            ndjson([json!({ "done": true, "done_reason": "stop" })]),
        ],
        Provider::Anthropic => [
            sse([
                json!({ "type": "message_start", "message": {} }),
                json!({ "type": "content_block_delta", "delta": { "type": "text_delta", "text": "Hi" } }),
            ]),
            sse([json!({ "type": "message_stop" })]),
        ],
        _ => [sse([content("Hi")]), sse([finish("stop")]) + DONE],
    }
}

pub fn greeting(provider: Provider) -> Script {
    Script::body(greeting_halves(provider).concat())
}

pub fn text(text: &str) -> Piece {
    Piece::Text(text.into())
}

pub fn thought(text: &str) -> Piece {
    Piece::Thought(text.into())
}

pub fn stop() -> Piece {
    Piece::End(ReplyEnd::default())
}

pub fn calling<const N: usize>(calls: [(&str, Value); N]) -> ReplyEnd {
    let calls = calls.map(|(name, arguments)| ToolCall::new(name, arguments)).into();
    ReplyEnd { calls, finish_reason: FinishReason::ToolCalls, ..ReplyEnd::default() }
}

pub fn weather_tool() -> ToolSpec {
    let parameters = json!({ "type": "object", "properties": { "city": { "type": "string" } } });
    ToolSpec { name: "weather".into(), description: "Today's weather".into(), parameters }
}

/// A question with a picture, a good call and a broken one, and their results.
pub fn tool_round(memo: Option<Value>) -> Vec<Message> {
    let call =
        |id: &str, arguments| ToolCall { id: id.into(), ..ToolCall::new("weather", arguments) };
    let result = |id: &str, content: &str, is_error| Message::ToolResult {
        call_id: id.into(),
        tool_name: "weather".into(),
        content: content.into(),
        is_error,
    };
    let calls =
        vec![call(CALL_IDS[0], json!({ "city": "Oslo" })), call(CALL_IDS[1], json!("{\"ci"))];
    vec![
        Message::User {
            text: "Here?".into(),
            images: vec![Image::try_from(IMAGE.to_owned()).unwrap()],
        },
        Message::Assistant(Reply { text: "Looking.".into(), calls, memo }),
        result(CALL_IDS[0], "Snow", false),
        result(CALL_IDS[1], "Bad JSON", true),
    ]
}

pub async fn ask(
    settings: &ModelSettings,
    request: &ChatRequest<'_>,
) -> Result<Vec<Piece>, ModelError> {
    connect(settings, Some(KEY)).unwrap().reply(request).await?.try_collect().await
}

pub async fn pieces_of(provider: Provider, script: Script) -> Vec<Piece> {
    let server = Server::playing([script]).await;
    ask(&server.settings(provider), &ChatRequest::default()).await.unwrap()
}

/// The pieces that came before the failure, and the failure. Nothing is retried.
pub async fn failure_of(provider: Provider, script: Script) -> (Vec<Piece>, ModelError) {
    let server = Server::playing([script]).await;
    let settings = ModelSettings { retries: Some(0), ..server.settings(provider) };
    match connect(&settings, Some(KEY)).unwrap().reply(&ChatRequest::default()).await {
        Err(error) => (Vec::new(), error),
        Ok(stream) => {
            let mut items: Vec<_> = stream.collect().await;
            let error = items.pop().unwrap().unwrap_err();
            (items.into_iter().map(Result::unwrap).collect(), error)
        }
    }
}

/// What the server receives for this request.
pub async fn sent(
    provider: Provider,
    adjust: impl FnOnce(&mut ModelSettings),
    request: ChatRequest<'_>,
) -> Received {
    let server = Server::playing([greeting(provider)]).await;
    let mut settings = server.settings(provider);
    adjust(&mut settings);
    assert_eq!(ask(&settings, &request).await.unwrap(), [text("Hi"), stop()]);
    server.received().remove(0)
}

pub fn tuned(settings: &mut ModelSettings) {
    (settings.temperature, settings.max_output_tokens) = (Some(0.5), Some(300));
}
