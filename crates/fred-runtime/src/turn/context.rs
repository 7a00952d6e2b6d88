//! Fits a conversation into a model's context: this turn first, then earlier ones, the newest first.

use std::collections::BTreeSet;

use fred_sdk::{Image, Message, Prompt, TurnError, estimate_tokens};

use super::{
    roles::alternate,
    trim::{TOKENS_PER_MESSAGE, least_size, older_rounds, shorten_results, total_size},
};
use crate::request::MAX_IMAGES;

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
        let tools = prompt.tools.iter().flat_map(|tool| serde_json::to_string(tool.spec()));
        let frame_tokens = estimate_tokens(&system)
            + TOKENS_PER_MESSAGE
            + estimate_tokens(&tools.collect::<String>());
        let older = older_rounds(&messages);
        let older_tokens: usize =
            older.iter().map(|round| least_size(&messages[round.clone()])).sum();
        let fixed_tokens = frame_tokens + least_size(&messages) - older_tokens;
        if fixed_tokens > context_tokens {
            return Err(TurnError(format!(
                "this turn needs about {fixed_tokens} tokens and the model's context has {context_tokens}; \
                 send less, or raise the profile's context_tokens if the model allows"
            )));
        }

        // The last quarter is for the answer, and for the estimate's error.
        let room = context_tokens / 4 * 3;
        let mut notices = BTreeSet::new();
        if frame_tokens + total_size(&messages) > room {
            // Older calls get half of what is spare at most, so that results keep some length.
            let mut share = Some(room.saturating_sub(fixed_tokens) / 2);
            for round in older {
                share =
                    share.and_then(|share| share.checked_sub(least_size(&messages[round.clone()])));
                if share.is_none() {
                    messages.drain(round);
                    notices.insert(LOOKUPS_CUT);
                }
            }
            let spare = room.saturating_sub(frame_tokens + least_size(&messages));
            notices.extend(shorten_results(&mut messages, spare).then_some(RESULTS_CUT));
        }
        let tokens = frame_tokens + total_size(&messages);
        messages.reverse();
        Ok(Self {
            system,
            messages,
            tokens,
            has_earlier_images: false,
            notices,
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

#[cfg(test)]
mod tests {
    use fred_sdk::{Reply, ToolCall};
    use serde_json::json;

    use super::{super::trim::SHORTENED, *};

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
    fn a_turn_of_very_many_rounds_keeps_its_question_and_its_latest_ones() {
        let mut prompt = Prompt::new("be", "now");
        prompt
            .messages
            .extend((0..200).flat_map(|round| lookup(&format!("{round} {}", "x".repeat(2000)))));
        let context = Context::new(&prompt, None, &[], Budget::new(2000)).unwrap().finish();
        let starts = context
            .messages
            .iter()
            .step_by(2)
            .filter_map(|message| message.text().split(' ').next());
        assert_eq!(Vec::from_iter(starts).join(" "), "now 190 191 192 193 194 195 196 197 198 199");
        assert!(context.tokens <= 1500 && context.notices.contains(LOOKUPS_CUT));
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
