//! Fits a conversation into a model's context: this turn first, then earlier ones, the newest first.

use std::collections::BTreeSet;

use fred_sdk::{Image, Message, Prompt, TurnError, estimate_tokens};

use super::roles::alternate;
use crate::request::MAX_IMAGES;

const TOKENS_PER_MESSAGE: usize = 4;
/// Providers scale a picture down to about this.
const TOKENS_PER_IMAGE: usize = 1000;
const MIN_RESULT_TOKENS: usize = 64;
const SHORTENED: &str = "\n[The rest of this result does not fit the context, and is left out.]";

const RESULTS_CUT: &str =
    "Tool results were too long for the model's context, which saw only their start.";
const LOOKUPS_CUT: &str =
    "Earlier tool results no longer fit the model's context, and were left out.";
const START_CUT: &str =
    "The start of this conversation no longer fits the model's context, and was left out.";
const IMAGES_CUT: &str = "Earlier images were left out of what the model sees.";

#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub tokens: usize,
    pub earlier_images: usize,
}

pub(super) struct Context {
    pub system: String,
    /// Backwards until `finish`.
    pub messages: Vec<Message>,
    /// An estimate.
    pub tokens: usize,
    pub has_earlier_images: bool,
    /// What the user is told of what was left out.
    pub notices: BTreeSet<&'static str>,
    /// Of what can be neither left out nor shortened.
    fixed_tokens: usize,
    room: usize,
    images_left: usize,
}

impl Budget {
    pub fn new(tokens: usize) -> Self {
        Self { tokens, earlier_images: MAX_IMAGES }
    }
}

impl Context {
    pub fn new(
        prompt: &Prompt,
        added_instructions: Option<&str>,
        images: &[Image],
        budget: Budget,
    ) -> Result<Self, TurnError> {
        let context_tokens = budget.tokens;
        let system = [Some(&*prompt.system), added_instructions].into_iter().flatten();
        let system = Vec::from_iter(system.filter(|text| !text.is_empty())).join("\n\n");
        let mut messages = prompt.messages.clone();
        if let Some(Message::User { images: own, .. }) = messages.first_mut() {
            own.extend_from_slice(images);
        }
        let tools = prompt
            .tools
            .iter()
            .map(|tool| estimate_tokens(&serde_json::json!(tool.spec()).to_string()));
        let frame_tokens = estimate_tokens(&system) + TOKENS_PER_MESSAGE + tools.sum::<usize>();
        let fixed_tokens = frame_tokens + messages.iter().map(least_size).sum::<usize>();
        if fixed_tokens > context_tokens {
            return Err(TurnError(format!(
                "this turn needs about {fixed_tokens} tokens and the model's context has {context_tokens}; \
                 send less, or raise the profile's context_tokens if the model allows"
            )));
        }

        // The last quarter is for the answer, and for the estimate's error.
        let room = context_tokens / 4 * 3;
        let results_cut = shorten_results(&mut messages, room.saturating_sub(fixed_tokens));
        let tokens = frame_tokens + total_size(&messages);
        messages.reverse();
        Ok(Self {
            system,
            messages,
            tokens,
            has_earlier_images: false,
            notices: results_cut.then_some(RESULTS_CUT).into_iter().collect(),
            fixed_tokens,
            room,
            images_left: budget.earlier_images.saturating_sub(images.len()),
        })
    }

    /// Takes the turn whole, or without its tool calls. `false` means that no more will fit.
    pub fn prepend(&mut self, mut turn: Vec<Message>) -> bool {
        turn.iter_mut().for_each(|message| self.ration_images(message));
        let fits = |turn: &[Message]| self.tokens + total_size(turn) <= self.room;
        if !fits(&turn) {
            turn = without_tools(turn);
            if !fits(&turn) {
                self.leave_out_the_rest();
                return false;
            }
            self.notices.insert(LOOKUPS_CUT);
        }
        self.tokens += total_size(&turn);
        self.messages.extend(turn.into_iter().rev());
        true
    }

    pub fn leave_out_the_rest(&mut self) {
        self.notices.insert(START_CUT);
    }

    pub fn finish(self) -> Self {
        Self { messages: alternate(self.messages.into_iter().rev()), ..self }
    }

    /// What to try if the server has less room than its profile says; `None` if nothing can go.
    pub fn smaller_size(&self) -> Option<usize> {
        (self.tokens > self.fixed_tokens).then_some(self.fixed_tokens.max(self.tokens / 2))
    }

    /// Images are small in tokens and large in bytes, so they are counted too.
    fn ration_images(&mut self, message: &mut Message) {
        let Message::User { images, .. } = message else { return };
        if images.len() > self.images_left {
            images.truncate(self.images_left);
            self.notices.insert(IMAGES_CUT);
        }
        self.images_left -= images.len();
        self.has_earlier_images |= !images.is_empty();
    }
}

fn without_tools(turn: Vec<Message>) -> Vec<Message> {
    let said = turn.into_iter().filter_map(|message| match message {
        Message::Assistant(reply) if !reply.text.is_empty() => Some(Message::assistant(reply.text)),
        Message::Assistant(_) | Message::ToolResult { .. } => None,
        user => Some(user),
    });
    said.collect()
}

/// Shares `spare` tokens evenly between the results; what a short one leaves goes to the longer.
fn shorten_results(messages: &mut [Message], mut spare: usize) -> bool {
    let mut results: Vec<&mut String> = messages
        .iter_mut()
        .filter_map(|message| match message {
            Message::ToolResult { content, .. } => Some(content),
            _ => None,
        })
        .collect();
    results.sort_by_key(|content| content.len());

    let mut is_cut = false;
    for (left, content) in (1..=results.len()).rev().zip(results) {
        let wanted = estimate_tokens(content).saturating_sub(MIN_RESULT_TOKENS);
        let granted = wanted.min(spare / left);
        spare -= granted;
        if granted < wanted {
            let kept = content.len() * (granted + MIN_RESULT_TOKENS) / (wanted + MIN_RESULT_TOKENS);
            content.truncate(content.floor_char_boundary(kept.saturating_sub(SHORTENED.len())));
            content.push_str(SHORTENED);
            is_cut = true;
        }
    }
    is_cut
}

fn total_size(messages: &[Message]) -> usize {
    messages.iter().map(size).sum()
}

fn size(message: &Message) -> usize {
    let extras = match message {
        Message::User { images, .. } => images.len() * TOKENS_PER_IMAGE,
        Message::Assistant(reply) => {
            let calls = reply.calls.iter().map(|call| format!("{}{}", call.name, call.arguments));
            calls.map(|call| TOKENS_PER_MESSAGE + estimate_tokens(&call)).sum()
        }
        Message::ToolResult { .. } => 0,
    };
    TOKENS_PER_MESSAGE + estimate_tokens(message.text()) + extras
}

fn least_size(message: &Message) -> usize {
    match message {
        Message::ToolResult { .. } => size(message).min(TOKENS_PER_MESSAGE + MIN_RESULT_TOKENS),
        _ => size(message),
    }
}

#[cfg(test)]
mod tests {
    use fred_sdk::{Reply, ToolCall};
    use serde_json::json;

    use super::*;

    fn lookup(result: &str) -> [Message; 2] {
        let calls = vec![ToolCall::new("find", json!({}))];
        let (call_id, tool_name) = (String::new(), "find".into());
        [
            Message::Assistant(Reply { calls, ..Reply::default() }),
            Message::ToolResult { call_id, tool_name, content: result.into(), is_error: false },
        ]
    }

    #[test]
    fn earlier_results_go_first_and_then_the_oldest_turns() {
        let turn = |name: &str| {
            [&[Message::user(name)][..], &lookup(&"x".repeat(400)), &[Message::assistant("ok")]]
                .concat()
        };
        let fitted = |context_tokens| {
            let mut context =
                Context::new(&Prompt::new("be", "now"), None, &[], Budget::new(context_tokens))
                    .unwrap();
            ["two", "one"].into_iter().all(|name| context.prepend(turn(name)));
            let context = context.finish();
            let starts =
                context.messages.iter().map(|message| message.text().chars().take(3).collect());
            (Vec::<String>::from_iter(starts).join("|"), Vec::from_iter(context.notices.clone()))
        };
        assert_eq!(fitted(1000), ("one||xxx|ok|two||xxx|ok|now".into(), vec![]));
        assert_eq!(fitted(200), ("one|ok|two||xxx|ok|now".into(), vec![LOOKUPS_CUT]));
        assert_eq!(fitted(32), ("two|ok|now".into(), vec![LOOKUPS_CUT, START_CUT]));
    }

    #[test]
    fn long_results_share_the_room_that_short_ones_leave() {
        let mut prompt = Prompt::new("be", "now");
        prompt.messages.extend(
            [lookup(&"é".repeat(9000)), lookup("short"), lookup(&"y".repeat(5000))].concat(),
        );
        let context = Context::new(&prompt, None, &[], Budget::new(2000)).unwrap().finish();
        let [first, short, last] = [2, 4, 6].map(|index| context.messages[index].text());
        assert_eq!((short, Vec::from_iter(context.notices.clone())), ("short", vec![RESULTS_CUT]));
        assert!(first.ends_with(SHORTENED) && first.len().abs_diff(last.len()) < 10);
        assert!((1490..=1500).contains(&context.tokens), "{}", context.tokens);

        let refusal =
            Context::new(&Prompt::new("be", "z".repeat(9000)), None, &[], Budget::new(2000))
                .err()
                .unwrap();
        assert!(refusal.0.contains("context_tokens"));
    }
}
