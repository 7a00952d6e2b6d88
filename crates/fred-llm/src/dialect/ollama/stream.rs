//! Ollama's stream: one JSON object a line.

use fred_sdk::TokenUsage;
use serde::{Deserialize, de::IgnoredAny};

use crate::{
    ModelError,
    dialect::incoming::{Function, Text, parse},
    reply::{Decoder, Draft, Fragment},
};

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Event<'a> {
    message: Delta<'a>,
    done: bool,
    done_reason: Text<'a>,
    prompt_eval_count: Option<u64>,
    eval_count: Option<u64>,
    error: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Delta<'a> {
    content: Text<'a>,
    thinking: Text<'a>,
    tool_calls: Option<Vec<Call<'a>>>,
}

#[derive(Deserialize)]
struct Call<'a> {
    #[serde(borrow)]
    function: Function<'a>,
}

pub(super) struct LineDecoder;

impl Decoder for LineDecoder {
    fn read(&mut self, line: &[u8], draft: &mut Draft) -> Result<(), ModelError> {
        let event: Event<'_> = parse(line)?;
        if event.error.is_some() {
            return Err(ModelError::reported(line));
        }
        draft.has_begun = true;
        draft.add_thought(&event.message.thinking);
        draft.add_text(&event.message.content);
        for Call { function } in event.message.tool_calls.iter().flatten() {
            // Each call comes whole, whatever index it claims.
            let index = Some(draft.calls.count() as u64);
            let arguments = &function.arguments();
            draft.calls.add(&Fragment { index, id: "", name: &function.name, arguments })?;
        }
        if event.done {
            // A count of zero is left out.
            draft.usage = (event.prompt_eval_count.or(event.eval_count)).map(|_| {
                TokenUsage::new(event.prompt_eval_count.unwrap_or(0), event.eval_count.unwrap_or(0))
            });
            draft.stop_for(&event.done_reason)?;
            draft.is_closed = true;
        }
        Ok(())
    }
}
