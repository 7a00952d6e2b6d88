use fred_llm::{ChatRequest, Effort, ModelSettings, Piece, Provider::Anthropic, ReplyEnd};
use fred_sdk::{FinishReason, Message, TokenUsage};
use serde_json::{Value, json};

use crate::{
    fixtures::*,
    server::{Script, Server},
};

fn start(index: u8, block: Value) -> Value {
    json!({ "type": "content_block_start", "index": index, "content_block": block })
}

fn more(index: u8, delta: Value) -> Value {
    json!({ "type": "content_block_delta", "index": index, "delta": delta })
}

fn signed() -> Value {
    json!({ "type": "thinking", "thinking": "Hmm", "signature": "c2ln" })
}

fn redacted() -> Value {
    json!({ "type": "redacted_thinking", "data": "c2VjcmV0" })
}

fn memo() -> Option<Value> {
    Some(json!({ "anthropic_thinking": [
        { "calls_before": 0, "block": signed() },
        { "calls_before": 1, "block": redacted() },
    ] }))
}

fn reply_kinds(body: &Value) -> Vec<&str> {
    let blocks = body["messages"][1]["content"].as_array().unwrap();
    blocks.iter().map(|block| block["type"].as_str().unwrap()).collect()
}

fn with_effort(settings: &mut ModelSettings) {
    tuned(settings);
    settings.reasoning_effort = Some(Effort::Medium);
}

#[tokio::test]
async fn a_stream_gives_thoughts_text_calls_a_memo_and_cache_counts() {
    let events = [
        json!({ "type": "message_start", "message": { "usage": { "input_tokens": 5, "output_tokens": 1,
            "cache_read_input_tokens": 100, "cache_creation_input_tokens": 20 } } }),
        start(0, json!({ "type": "thinking", "thinking": "", "signature": "" })),
        more(0, json!({ "type": "thinking_delta", "thinking": "Hm" })),
        more(0, json!({ "type": "thinking_delta", "thinking": "m" })),
        more(0, json!({ "type": "signature_delta", "signature": "c2ln" })),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "ping" }),
        start(1, json!({ "type": "text", "text": "" })),
        more(1, json!({ "type": "text_delta", "text": "Looking." })),
        start(2, json!({ "type": "tool_use", "id": "toolu_1", "name": "f", "input": {} })),
        more(2, json!({ "type": "input_json_delta", "partial_json": "{\"n\"" })),
        more(2, json!({ "type": "input_json_delta", "partial_json": ":1}" })),
        start(3, redacted()),
        start(4, json!({ "type": "tool_use", "id": "toolu_2", "name": "g", "input": {} })),
        json!({ "type": "a_future_event" }),
        json!({ "type": "message_delta", "delta": { "stop_reason": "tool_use" },
            "usage": { "input_tokens": null, "output_tokens": 40 } }),
        json!({ "type": "message_stop" }),
    ];
    let body = events
        .map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap()));
    let usage = TokenUsage {
        cache_read_tokens: 100,
        cache_creation_tokens: 20,
        ..TokenUsage::new(125, 40)
    };
    let calls = calling([("f", json!({ "n": 1 })), ("g", json!({}))]);
    let end = Piece::End(ReplyEnd { memo: memo(), usage: Some(usage), ..calls });
    assert_eq!(
        pieces_of(Anthropic, Script::body(body.concat())).await,
        [thought("Hmm"), text("Looking."), end]
    );
}

#[tokio::test]
async fn unsigned_thinking_is_shown_but_not_kept() {
    let body = sse([
        json!({ "type": "message_start", "message": {} }),
        start(0, json!({ "type": "thinking", "thinking": "Hmm" })),
        json!({ "type": "message_delta", "delta": { "stop_reason": "max_tokens" } }),
        json!({ "type": "message_stop" }),
    ]);
    let end = ReplyEnd { finish_reason: FinishReason::Length, ..ReplyEnd::default() };
    assert_eq!(pieces_of(Anthropic, Script::body(body)).await, [thought("Hmm"), Piece::End(end)]);
}

#[tokio::test]
async fn a_tool_round_goes_back_with_its_thinking_in_place_and_its_results_together() {
    let (messages, tool) = (&tool_round(memo()), weather_tool());
    let tools = vec![&tool];
    let request = ChatRequest {
        system: "Be brief.",
        messages,
        tools,
        must_answer: true,
        reasoning: Some(true),
    };
    let received = sent(Anthropic, with_effort, request).await;

    assert_eq!(received.headers["x-api-key"], KEY);
    assert_eq!(received.headers["anthropic-version"], "2023-06-01");
    let ids = [2, 4].map(|block| &received.body["messages"][1]["content"][block]["id"]);
    let expected = json!({
        "model": "m", "stream": true, "max_tokens": 300, "system": "Be brief.",
        "thinking": { "type": "adaptive", "display": "summarized" },
        "output_config": { "effort": "medium" },
        "tools": [{ "name": "weather", "description": tool.description, "input_schema": tool.parameters }],
        "tool_choice": { "type": "none" },
        "messages": [
            { "role": "user", "content": [
                { "type": "image", "source": { "type": "base64", "media_type": "image/png", "data": "AAAA" } },
                { "type": "text", "text": "Here?" },
            ] },
            { "role": "assistant", "content": [
                signed(),
                { "type": "text", "text": "Looking." },
                { "type": "tool_use", "id": ids[0], "name": "weather", "input": { "city": "Oslo" } },
                redacted(),
                { "type": "tool_use", "id": ids[1], "name": "weather", "input": {} },
            ] },
            { "role": "user", "content": [
                { "type": "tool_result", "tool_use_id": ids[0], "content": "Snow", "is_error": false },
                { "type": "tool_result", "tool_use_id": ids[1], "content": "Bad JSON", "is_error": true },
            ] },
        ],
    });
    assert_eq!(received.body, expected);
}

#[tokio::test]
async fn a_plain_request_has_a_default_limit_and_can_turn_thinking_off() {
    let request = ChatRequest {
        messages: &[Message::user("Hello")],
        reasoning: Some(false),
        ..Default::default()
    };
    let mut expected = json!({
        "model": "m", "stream": true, "max_tokens": 8192,
        "messages": [{ "role": "user", "content": [{ "type": "text", "text": "Hello" }] }],
    });
    assert_eq!(sent(Anthropic, |_| {}, request.clone()).await.body, expected);

    expected["thinking"] = json!({ "type": "disabled" });
    expected["temperature"] = json!(0.5);
    expected["max_tokens"] = json!(300);
    assert_eq!(sent(Anthropic, with_effort, request).await.body, expected);
}

#[tokio::test]
async fn foreign_memos_and_those_of_earlier_turns_stay_home() {
    for messages in [
        &tool_round(Some(json!(["foreign"]))),
        &tool_round(Some(json!({ "anthropic_thinking": 7 }))),
        &[tool_round(memo()), vec![Message::user("And tomorrow?")]].concat(),
    ] {
        let received =
            sent(Anthropic, |_| {}, ChatRequest { messages, ..Default::default() }).await;
        assert_eq!(reply_kinds(&received.body), ["text", "tool_use", "tool_use"]);
    }
}

#[tokio::test]
async fn a_refused_signature_is_asked_again_without_the_thinking() {
    let message = "messages.1.content.0: Invalid `signature` in `thinking` block";
    let refusal = Script::refusal(400, json!({ "error": { "message": message } }));
    let server = Server::playing([refusal, greeting(Anthropic)]).await;
    let request = ChatRequest { messages: &tool_round(memo()), ..Default::default() };
    assert_eq!(ask(&server.settings(Anthropic), &request).await.unwrap(), [text("Hi"), stop()]);

    let received = server.received();
    assert_eq!(reply_kinds(&received[0].body)[0], "thinking");
    assert_eq!(reply_kinds(&received[1].body), ["text", "tool_use", "tool_use"]);
}

#[tokio::test]
async fn endless_thinking_is_an_error() {
    let event =
        sse([start(0, json!({ "type": "redacted_thinking", "data": "x".repeat(1 << 20) }))]);
    let (_, error) = failure_of(Anthropic, Script::chunks(vec![event; 4])).await;
    assert!(error.to_string().contains("over 4 MiB of reasoning"), "{error}");
}
