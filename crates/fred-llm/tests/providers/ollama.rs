use fred_llm::{ChatRequest, Effort, ModelSettings, Piece, Provider::Ollama, ReplyEnd};
use fred_sdk::TokenUsage;
use serde_json::json;

use crate::{fixtures::*, server::Script};

#[tokio::test]
async fn a_request_sizes_the_context_and_forbids_truncation() {
    let (messages, tool) = (&tool_round(Some(json!({ "foreign": 1 }))), weather_tool());
    let request =
        ChatRequest { system: "Be brief.", messages, tools: vec![&tool], ..Default::default() };
    let mut expected = json!({
        "model": "m", "stream": true, "truncate": false, "shift": false,
        "options": { "num_ctx": 8192, "num_predict": 300, "temperature": 0.5 },
        "tools": [{ "type": "function", "function": tool }],
        "messages": [
            { "role": "system", "content": "Be brief." },
            { "role": "user", "content": "Here?", "images": ["AAAA"] },
            { "role": "assistant", "content": "Looking.", "tool_calls": [
                { "function": { "name": "weather", "arguments": { "city": "Oslo" } } },
                { "function": { "name": "weather", "arguments": {} } },
            ] },
            { "role": "tool", "tool_name": "weather", "content": "Snow" },
            { "role": "tool", "tool_name": "weather", "content": "Bad JSON" },
        ],
    });
    assert_eq!(sent(Ollama, tuned, request.clone()).await.body, expected);

    expected.as_object_mut().unwrap().remove("tools");
    assert_eq!(
        sent(Ollama, tuned, ChatRequest { must_answer: true, ..request }).await.body,
        expected
    );
}

#[tokio::test]
async fn the_switch_is_sent_only_when_declared_and_asked_for() {
    for (effort, reasoning, think) in [
        (Some(Effort::Low), Some(true), Some(json!("low"))),
        (Some(Effort::Low), Some(false), Some(json!(false))),
        (Some(Effort::Low), None, None),
        (None, Some(true), None),
    ] {
        let declare = |settings: &mut ModelSettings| settings.reasoning_effort = effort;
        let received = sent(Ollama, declare, ChatRequest { reasoning, ..Default::default() }).await;
        assert_eq!(received.body.get("think"), think.as_ref());
    }
}

#[tokio::test]
async fn thinking_text_and_calls_that_share_an_index_are_read() {
    let call = |n| json!({ "function": { "index": 0, "name": "f", "arguments": { "n": n } } });
    let body = ndjson([
        json!({ "message": { "role": "assistant", "content": "", "thinking": "Hm" }, "done": false }),
        json!({ "message": { "content": "Looking", "tool_calls": [call(1)] }, "done": false }),
        json!({ "message": { "content": ".", "tool_calls": [call(2)] }, "done": false }),
        json!({ "done": true, "done_reason": "stop", "prompt_eval_count": 21, "eval_count": 3 }),
    ]);
    let calls = calling([("f", json!({ "n": 1 })), ("f", json!({ "n": 2 }))]);
    let end = Piece::End(ReplyEnd { usage: Some(TokenUsage::new(21, 3)), ..calls });
    assert_eq!(pieces_of(Ollama, Script::body(body)).await, [thought("Hm"), text("Looking."), end]);
}
