//! The JSON of OpenAI-compatible servers. They differ, so every field is optional.

use fred_sdk::{FinishReason, TokenUsage};
use serde::Deserialize;
use serde_json::Value;

use crate::ModelError;

const MAX_MESSAGE_CHARS: usize = 400;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Chunk {
    pub text: String,
    pub finish_reason: Option<FinishReason>,
    pub usage: Option<TokenUsage>,
}

#[derive(Deserialize)]
struct RawChunk {
    choices: Option<Vec<Choice>>,
    usage: Option<Usage>,
    error: Option<Value>,
}

#[derive(Default, Deserialize)]
struct Choice {
    delta: Option<Delta>,
    finish_reason: Option<FinishReason>,
}

#[derive(Deserialize)]
struct Delta {
    content: Option<Value>,
}

#[derive(Deserialize)]
struct Usage {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
}

impl Chunk {
    pub fn parse(data: &str) -> Result<Self, ModelError> {
        if data.is_empty() {
            return Ok(Self::default());
        }
        let raw: RawChunk =
            serde_json::from_str(data).map_err(|error| ModelError::Malformed(error.to_string()))?;
        if raw.error.is_some() {
            return Err(ModelError::Reported(error_message(data)));
        }
        let choice = raw.choices.into_iter().flatten().next().unwrap_or_default();
        let text = match choice.delta.and_then(|delta| delta.content) {
            Some(Value::String(text)) => text,
            Some(Value::Array(parts)) => {
                parts.iter().filter_map(|part| part["text"].as_str()).collect()
            }
            _ => String::new(),
        };
        let usage = raw.usage.and_then(|usage| {
            let (input_tokens, output_tokens) = (usage.prompt_tokens?, usage.completion_tokens?);
            let total_tokens = input_tokens.saturating_add(output_tokens);
            Some(TokenUsage { input_tokens, output_tokens, total_tokens })
        });
        Ok(Self { text, finish_reason: choice.finish_reason, usage })
    }
}

/// The sentence in an error body, wherever this server put it.
pub(crate) fn error_message(body: &str) -> String {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let message = ["/error/message", "/error", "/message", "/detail"]
        .iter()
        .find_map(|place| json.pointer(place)?.as_str())
        .unwrap_or(body);
    message.trim().chars().take(MAX_MESSAGE_CHARS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chunks_without_text_are_harmless() {
        for data in [
            r#"{"choices":[]}"#,
            r#"{"choices":null,"error":null}"#,
            r#"{"choices":[{"index":0}]}"#,
            r#"{"choices":[{"delta":{"role":"assistant","content":null}}]}"#,
        ] {
            assert_eq!(Chunk::parse(data).unwrap(), Chunk::default(), "{data}");
        }
    }

    #[test]
    fn content_in_parts_keeps_the_text_and_not_the_thinking() {
        let data = r#"{"choices":[{"delta":{"content":[
            {"type":"thinking","thinking":[{"type":"text","text":"hmm"}]},
            {"type":"text","text":"yes"}]},"finish_reason":"eos"}]}"#;
        let chunk = Chunk::parse(data).unwrap();
        assert_eq!((&*chunk.text, chunk.finish_reason), ("yes", Some(FinishReason::Other)));
    }

    #[test]
    fn an_error_inside_the_stream_is_reported() {
        let error = Chunk::parse(r#"{"error":{"message":"out of memory"}}"#).unwrap_err();
        assert_eq!(error.to_string(), "the model reported an error: out of memory");
    }
}
