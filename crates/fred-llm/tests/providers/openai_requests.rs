//! What the servers that follow OpenAI are sent.

use fred_llm::{ChatRequest, Effort, ModelSettings, Provider::*};
use fred_sdk::{Message, Reply, ToolCall};
use serde_json::{Value, json};

use crate::fixtures::*;

#[tokio::test]
async fn a_plain_request_holds_nothing_that_was_not_asked_for() {
    let messages = &[Message::user("Hello"), Message::assistant(""), Message::user("Well?")];
    let request =
        ChatRequest { messages, must_answer: true, reasoning: Some(true), ..Default::default() };
    let received = sent(Openai, |_| {}, request).await;
    assert_eq!(received.headers["authorization"], format!("Bearer {KEY}"));
    assert_eq!(
        received.body,
        json!({
            "model": "m", "stream": true, "stream_options": { "include_usage": true },
            "messages": [{ "role": "user", "content": "Hello" }, { "role": "user", "content": "Well?" }],
        })
    );
}

#[tokio::test]
async fn a_tool_round_goes_back_with_portable_ids_and_valid_arguments_and_no_memo() {
    let memo = json!({ "anthropic_thinking": [] });
    let (messages, tool) = (&tool_round(Some(memo)), weather_tool());
    let request = ChatRequest {
        system: "Be brief.",
        messages,
        tools: vec![&tool],
        must_answer: true,
        reasoning: None,
    };
    let body = sent(Mistral, tuned, request.clone()).await.body;

    let ids = [0, 1].map(|call| body["messages"][2]["tool_calls"][call]["id"].as_str().unwrap());
    assert_ne!(ids[0], ids[1]);
    assert!(
        ids.iter().all(|id| id.len() == 9 && id.bytes().all(|byte| byte.is_ascii_alphanumeric()))
    );
    let call = |id, arguments| {
        let function = json!({ "name": "weather", "arguments": arguments });
        json!({ "type": "function", "id": id, "function": function })
    };
    let expected = json!({
        "model": "m", "stream": true, "temperature": 0.5, "max_tokens": 300,
        "tools": [{ "type": "function", "function": tool }], "tool_choice": "none",
        "messages": [
            { "role": "system", "content": "Be brief." },
            { "role": "user", "content": [
                { "type": "image_url", "image_url": { "url": IMAGE } },
                { "type": "text", "text": "Here?" },
            ] },
            { "role": "assistant", "content": "Looking.",
              "tool_calls": [call(ids[0], r#"{"city":"Oslo"}"#), call(ids[1], "{}")] },
            { "role": "tool", "tool_call_id": ids[0], "content": "Snow" },
            { "role": "tool", "tool_call_id": ids[1], "content": "Bad JSON" },
        ],
    });
    assert_eq!(body, expected);
    assert_eq!(sent(Mistral, tuned, request).await.body, expected, "ids are the same each time");
}

#[tokio::test]
async fn mistral_gets_a_reply_between_a_stopped_round_and_the_next_question() {
    let messages = &[tool_round(None), vec![Message::user("Never mind")]].concat();
    let body = sent(Mistral, |_| {}, ChatRequest { messages, ..Default::default() }).await.body;
    assert_eq!(
        body["messages"].as_array().unwrap()[4..],
        [
            json!({ "role": "assistant", "content": "(interrupted)" }),
            json!({ "role": "user", "content": "Never mind" }),
        ]
    );
}

#[tokio::test]
async fn an_invented_tool_name_does_not_poison_the_history() {
    let calls = vec![ToolCall::new("look it up", json!({}))];
    let messages = &[Message::Assistant(Reply { calls, ..Reply::default() })];
    let body = sent(Openai, |_| {}, ChatRequest { messages, ..Default::default() }).await.body;
    assert_eq!(body["messages"][0]["tool_calls"][0]["function"]["name"], "unknown_tool");
}

#[tokio::test]
async fn each_provider_gets_its_own_spelling_of_limits_and_the_reasoning_switch() {
    let hosted = [
        json!({ "max_completion_tokens": 300, "reasoning_effort": "high" }),
        json!({ "max_completion_tokens": 300, "temperature": 0.5, "reasoning_effort": "none" }),
        json!({ "max_completion_tokens": 300, "temperature": 0.5 }),
    ];
    let mistral = [
        json!({ "max_tokens": 300, "temperature": 0.5, "reasoning_effort": "high" }),
        json!({ "max_tokens": 300, "temperature": 0.5, "reasoning_effort": "none" }),
        json!({ "max_tokens": 300, "temperature": 0.5 }),
    ];
    let templated = [
        json!({ "max_tokens": 300, "temperature": 0.5, "reasoning_effort": "high", "chat_template_kwargs":
            { "enable_thinking": true, "thinking": true, "reasoning_effort": "high" } }),
        json!({ "max_tokens": 300, "temperature": 0.5, "chat_template_kwargs":
            { "enable_thinking": false, "thinking": false } }),
        json!({ "max_tokens": 300, "temperature": 0.5 }),
    ];
    let declared = |settings: &mut ModelSettings| {
        tuned(settings);
        settings.reasoning_effort = Some(Effort::High);
    };
    for (provider, options) in [
        (Openai, &hosted),
        (Azure, &hosted),
        (Mistral, &mistral),
        (Vllm, &templated),
        (LlamaCpp, &templated),
    ] {
        for (reasoning, mut expected) in
            [Some(true), Some(false), None].into_iter().zip(options.clone())
        {
            expected["model"] = "m".into();
            expected["messages"] = json!([]);
            expected["stream"] = Value::Bool(true);
            if provider != Mistral {
                expected["stream_options"] = json!({ "include_usage": true });
            }
            let received =
                sent(provider, declared, ChatRequest { reasoning, ..Default::default() }).await;
            assert_eq!(received.body, expected, "{provider:?} {reasoning:?}");
        }
    }
}

#[tokio::test]
async fn azure_gets_its_key_in_its_own_header() {
    let headers = sent(Azure, |_| {}, ChatRequest::default()).await.headers;
    assert_eq!(headers["api-key"], KEY);
    assert_eq!(headers.get("authorization"), None);
}
