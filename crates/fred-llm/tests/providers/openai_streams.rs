//! What the servers that follow OpenAI have been seen to stream.

use fred_llm::{Piece, Provider, ReplyEnd};
use fred_sdk::{FinishReason, TokenUsage};
use serde_json::{Value, json};

use crate::{fixtures::*, server::Script};

async fn read(chunks: impl IntoIterator<Item = Value>) -> Vec<Piece> {
    pieces_of(Provider::Openai, Script::body(sse(chunks) + DONE)).await
}

fn fragment(index: Option<u8>, id: Option<&str>, name: Option<&str>, arguments: Value) -> Value {
    let function = json!({ "name": name, "arguments": arguments });
    delta(json!({ "tool_calls": [{ "index": index, "id": id, "function": function }] }))
}

fn two_calls() -> [Piece; 1] {
    [Piece::End(calling([("f", json!({ "n": 1 })), ("f", json!({ "n": 2 }))]))]
}

#[tokio::test]
async fn chunks_without_choices_or_delta_are_skipped_and_usage_is_kept() {
    let pieces = read([
        json!({ "choices": [], "prompt_filter_results": [{ "prompt_index": 0 }] }),
        delta(json!({ "role": "assistant", "content": null, "tool_calls": null })),
        content("Yes"),
        json!({ "choices": [{ "content_filter_results": {}, "finish_reason": "" }] }),
        json!({ "choices": null, "error": null, "usage": null }),
        delta(json!({ "tool_calls": [{}] })),
        finish("stop"),
        json!({ "usage": { "prompt_tokens": 9, "completion_tokens": 2,
            "prompt_tokens_details": { "cached_tokens": 4 } } }),
    ]);
    let usage = Some(TokenUsage { cache_read_tokens: 4, ..TokenUsage::new(9, 2) });
    assert_eq!(pieces.await, [text("Yes"), Piece::End(ReplyEnd { usage, ..ReplyEnd::default() })]);
}

#[tokio::test]
async fn interleaved_fragments_follow_their_index() {
    let pieces = read([
        fragment(Some(0), Some("a"), Some("f"), json!("")),
        fragment(Some(1), Some("b"), Some("f"), json!("{\"n\"")),
        fragment(Some(0), None, None, json!("{\"n\":1}")),
        fragment(Some(1), Some(""), None, json!(":2}")),
        finish("tool_calls"),
    ]);
    assert_eq!(pieces.await, two_calls());
}

#[tokio::test]
async fn a_new_id_starts_a_new_call_when_the_index_is_missing_or_always_zero() {
    for index in [None, Some(0)] {
        let pieces = read([
            fragment(index, Some("a"), Some("f"), json!("{\"n\"")),
            fragment(index, Some("a"), Some("f"), json!(":1}")),
            fragment(index, Some("b"), Some("f"), json!("{\"n\"")),
            fragment(index, None, None, json!(":2}")),
            finish("stop"),
        ]);
        assert_eq!(pieces.await, two_calls(), "{index:?}");
    }
}

#[tokio::test]
async fn whole_calls_stay_apart_with_no_id_and_arguments_as_objects() {
    let calls = [1, 2].map(|n| fragment(None, None, Some("f"), json!({ "n": n })));
    assert_eq!(read(calls).await, two_calls());
}

#[tokio::test]
async fn arguments_that_are_no_object_come_out_as_raw_text_and_none_as_an_empty_object() {
    for (given, expected) in [
        (json!("{\"city\": \"Os"), json!("{\"city\": \"Os")),
        (json!("[1]"), json!("[1]")),
        (json!(" "), json!({})),
        (Value::Null, json!({})),
    ] {
        let pieces = read([fragment(Some(0), Some("a"), Some("f"), given)]).await;
        assert_eq!(pieces, [Piece::End(calling([("f", expected)]))]);
    }
}

#[tokio::test]
async fn reasoning_is_read_under_either_name_and_only_once_under_both() {
    let pieces = read([
        delta(json!({ "reasoning": "a" })),
        delta(json!({ "reasoning_content": "b" })),
        delta(json!({ "reasoning": "c", "reasoning_content": "c" })),
        content("Yes"),
    ]);
    assert_eq!(pieces.await, [thought("abc"), text("Yes"), stop()]);
}

#[tokio::test]
async fn thinking_in_content_parts_is_not_part_of_the_answer() {
    let thinking =
        |text| json!({ "type": "thinking", "thinking": [{ "type": "text", "text": text }] });
    let pieces = read([
        delta(json!({ "content": [thinking("Hm")] })),
        delta(
            json!({ "content": [thinking("m\n"), { "type": "reference" }, { "type": "text", "text": "Y" }] }),
        ),
        content("es"),
    ]);
    assert_eq!(pieces.await, [thought("Hmm\n"), text("Yes"), stop()]);
}

#[tokio::test]
async fn nul_characters_are_dropped_everywhere() {
    let pieces = read([
        delta(json!({ "reasoning": "\0" })),
        content("a\0b"),
        fragment(Some(0), Some("a"), Some("f\0"), json!(r#"{"k\u0000":["v\u0000"]}"#)),
        fragment(Some(1), Some("b"), Some("f"), json!("{\0broken")),
    ]);
    let end = calling([("f", json!({ "k": ["v"] })), ("f", json!("{broken"))]);
    assert_eq!(pieces.await, [text("ab"), Piece::End(end)]);
}

#[tokio::test]
async fn finish_reasons_are_translated() {
    for (word, finish_reason) in [
        ("length", FinishReason::Length),
        ("model_length", FinishReason::Length),
        ("content_filter", FinishReason::ContentFilter),
        ("tool_calls", FinishReason::Stop),
        ("eos", FinishReason::Other),
    ] {
        let end = ReplyEnd { finish_reason, ..ReplyEnd::default() };
        assert_eq!(read([finish(word)]).await, [Piece::End(end)], "{word}");
    }
}

#[tokio::test]
async fn too_many_calls_or_too_large_ones_are_an_error() {
    let many = sse((0..=128).map(|index| fragment(Some(index), None, Some("f"), json!("{}"))));
    let large = sse(vec![fragment(Some(0), Some("a"), Some("f"), json!("x".repeat(600_000))); 2]);
    for (body, what) in [(many, "128 tool calls"), (large, "1 MiB of tool calls")] {
        let (_, error) = failure_of(Provider::Openai, Script::body(body + DONE)).await;
        assert!(
            error.to_string().starts_with(&format!("the model's reply holds over {what};")),
            "{error}"
        );
    }
}
