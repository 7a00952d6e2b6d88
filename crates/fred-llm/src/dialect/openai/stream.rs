//! The chunks of a Chat Completions stream. Servers differ, so every field is optional.

use fred_sdk::TokenUsage;
use serde::{Deserialize, de::IgnoredAny};

use crate::{
    ModelError,
    dialect::incoming::{Function, Text, parse, sse_data},
    reply::{Decoder, Draft, Fragment},
};

#[derive(Deserialize)]
struct Chunk<'a> {
    #[serde(borrow)]
    choices: Option<Vec<Choice<'a>>>,
    usage: Option<Usage>,
    error: Option<IgnoredAny>,
    /// Where Mistral and vLLM may put an error instead.
    message: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Choice<'a> {
    delta: Option<Delta<'a>>,
    finish_reason: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Delta<'a> {
    content: Option<Content<'a>>,
    refusal: Text<'a>,
    reasoning: Text<'a>,
    reasoning_content: Text<'a>,
    tool_calls: Option<Vec<Call<'a>>>,
}

#[derive(Deserialize)]
#[serde(untagged, bound = "'de: 'a")]
enum Content<'a> {
    Text(Text<'a>),
    Parts(Vec<Part<'a>>),
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Part<'a> {
    text: Text<'a>,
    thinking: Option<Content<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Call<'a> {
    index: Option<u64>,
    id: Text<'a>,
    function: Option<Function<'a>>,
}

#[derive(Deserialize)]
struct Usage {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
    prompt_tokens_details: Option<CacheUsage>,
}

#[derive(Default, Deserialize)]
struct CacheUsage {
    cached_tokens: Option<u64>,
    cache_write_tokens: Option<u64>,
}

pub(super) struct ChunkDecoder;

impl Decoder for ChunkDecoder {
    fn read(&mut self, line: &[u8], draft: &mut Draft) -> Result<(), ModelError> {
        let Some(data) = sse_data(line)? else { return Ok(()) };
        if data == b"[DONE]" {
            draft.is_closed = true;
            return Ok(());
        }
        let chunk: Chunk<'_> = parse(data)?;
        if chunk.error.is_some() || (chunk.message.is_some() && chunk.choices.is_none()) {
            return Err(ModelError::reported(data));
        }
        draft.has_begun = true;
        draft.usage = chunk.usage.and_then(Usage::tokens).or(draft.usage);
        let Some(choice) = chunk.choices.iter().flatten().next() else { return Ok(()) };
        if let Some(delta) = &choice.delta {
            delta.add_to(draft)?;
        }
        draft.stop_for(&choice.finish_reason)
    }
}

impl Delta<'_> {
    fn add_to(&self, draft: &mut Draft) -> Result<(), ModelError> {
        // A server that is between the two names sends the same text under both.
        draft.add_thought(match &*self.reasoning {
            "" => &self.reasoning_content,
            reasoning => reasoning,
        });
        if let Some(content) = &self.content {
            content.add_to(draft, Draft::add_text);
        }
        draft.add_text(&self.refusal);
        for Call { index, id, function } in self.tool_calls.iter().flatten() {
            let name = function.as_ref().map_or("", |function| &function.name);
            let arguments = &function.as_ref().map(Function::arguments).unwrap_or_default();
            draft.calls.add(&Fragment { index: *index, id, name, arguments })?;
        }
        Ok(())
    }
}

impl Content<'_> {
    fn add_to(&self, draft: &mut Draft, add: fn(&mut Draft, &str)) {
        match self {
            Self::Text(text) => add(draft, text),
            Self::Parts(parts) => {
                for part in parts {
                    if let Some(thinking) = &part.thinking {
                        thinking.add_to(draft, Draft::add_thought);
                    }
                    add(draft, &part.text);
                }
            }
        }
    }
}

impl Usage {
    fn tokens(self) -> Option<TokenUsage> {
        let cache = self.prompt_tokens_details.unwrap_or_default();
        Some(TokenUsage {
            cache_read_tokens: cache.cached_tokens.unwrap_or(0),
            cache_creation_tokens: cache.cache_write_tokens.unwrap_or(0),
            ..TokenUsage::new(self.prompt_tokens?, self.completion_tokens?)
        })
    }
}
