//! The events of a Messages stream. Unknown kinds are skipped, as the API asks.

use std::mem;

use fred_sdk::TokenUsage;
use serde::Deserialize;
use serde_json::Value;

use super::memo::{self, PlacedThinking, Thinking};
use crate::{
    ModelError,
    dialect::incoming::{Text, parse, sse_data},
    reply::{Decoder, Draft, Fragment, without_nul},
};

const MAX_THINKING_BYTES: usize = 4 << 20;

/// One struct for every kind, because serde copies a tagged enum's fields before it reads them.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Event<'a> {
    r#type: Text<'a>,
    index: Option<u64>,
    #[serde(alias = "content_block")]
    delta: Delta<'a>,
    /// An object in the first event, and a sentence in an error.
    message: Value,
    usage: Option<Usage>,
}

/// The start of a block, more of it, or the end of the message.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Delta<'a> {
    r#type: Text<'a>,
    text: Text<'a>,
    thinking: Text<'a>,
    signature: Text<'a>,
    data: Text<'a>,
    id: Text<'a>,
    name: Text<'a>,
    partial_json: Text<'a>,
    stop_reason: Text<'a>,
}

#[derive(Clone, Copy, Default, Deserialize)]
struct Usage {
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
}

#[derive(Default)]
pub(super) struct EventDecoder {
    usage: Usage,
    thinking: Vec<PlacedThinking>,
    thinking_bytes: usize,
}

impl Decoder for EventDecoder {
    fn read(&mut self, line: &[u8], draft: &mut Draft) -> Result<(), ModelError> {
        let Some(data) = sse_data(line)?.filter(|&data| data != b"[DONE]") else { return Ok(()) };
        let event: Event<'_> = parse(data)?;
        let first_usage = || Usage::deserialize(event.message.get("usage")?).ok();
        if let Some(usage) = event.usage.or_else(first_usage) {
            self.usage = usage.or(self.usage);
            draft.usage = self.usage.tokens();
        }
        match &*event.r#type {
            "message_start" => draft.has_begun = true,
            "content_block_start" | "content_block_delta" => {
                self.add(event.index, &event.delta, draft)?
            }
            "message_delta" => draft.stop_for(&event.delta.stop_reason)?,
            "message_stop" => draft.is_closed = true,
            // llama.cpp sends an error bare, under the error's own type.
            kind if kind.ends_with("error") => return Err(ModelError::reported(data)),
            _ => {}
        }
        Ok(())
    }

    fn take_memo(&mut self) -> Option<Value> {
        memo::write(mem::take(&mut self.thinking))
    }
}

impl EventDecoder {
    fn add(
        &mut self,
        index: Option<u64>,
        delta: &Delta<'_>,
        draft: &mut Draft,
    ) -> Result<(), ModelError> {
        let opened = match &*delta.r#type {
            "text" | "text_delta" => {
                draft.add_text(&delta.text);
                return Ok(());
            }
            "tool_use" | "input_json_delta" => {
                let Delta { id, name, partial_json: arguments, .. } = delta;
                return draft.calls.add(&Fragment { index, id, name, arguments });
            }
            "thinking" => {
                Some(Thinking::Signed { thinking: String::new(), signature: String::new() })
            }
            "redacted_thinking" => {
                Some(Thinking::Redacted { data: without_nul(&delta.data).into() })
            }
            "thinking_delta" | "signature_delta" => None,
            _ => return Ok(()),
        };
        draft.add_thought(&delta.thinking);
        if let Some(block) = opened {
            self.thinking.push(PlacedThinking { calls_before: draft.calls.count(), block });
            self.thinking_bytes += size_of::<PlacedThinking>();
        }
        if let Some(Thinking::Signed { thinking, signature }) =
            self.thinking.last_mut().map(|placed| &mut placed.block)
        {
            thinking.push_str(&without_nul(&delta.thinking));
            signature.push_str(&without_nul(&delta.signature));
        }
        self.thinking_bytes += delta.thinking.len() + delta.signature.len() + delta.data.len();
        if self.thinking_bytes > MAX_THINKING_BYTES {
            let mebibytes = MAX_THINKING_BYTES >> 20;
            return Err(ModelError::Oversized(format!("over {mebibytes} MiB of reasoning")));
        }
        Ok(())
    }
}

impl Usage {
    /// Counts are running totals, and an event may give only some.
    fn or(self, earlier: Self) -> Self {
        let latest = |count: fn(Self) -> Option<u64>| count(self).or(count(earlier));
        Self {
            input_tokens: latest(|usage| usage.input_tokens),
            output_tokens: latest(|usage| usage.output_tokens),
            cache_read_input_tokens: latest(|usage| usage.cache_read_input_tokens),
            cache_creation_input_tokens: latest(|usage| usage.cache_creation_input_tokens),
        }
    }

    /// Anthropic's input count leaves out the cached tokens; ours includes them.
    fn tokens(self) -> Option<TokenUsage> {
        let cache_read_tokens = self.cache_read_input_tokens.unwrap_or(0);
        let cache_creation_tokens = self.cache_creation_input_tokens.unwrap_or(0);
        let cached = cache_read_tokens.saturating_add(cache_creation_tokens);
        let usage = TokenUsage::new(self.input_tokens?.saturating_add(cached), self.output_tokens?);
        Some(TokenUsage { cache_read_tokens, cache_creation_tokens, ..usage })
    }
}
