//! Tells what is new in a turn's events. Deltas have no ids, so a new connection repeats them, and
//! a `final` may hold words that no delta brought.

use std::collections::{HashMap, VecDeque, hash_map::Entry};

use fred_sdk::EventKind;

#[derive(Default)]
pub struct Heard {
    /// Since the last tool call.
    answer: Words,
    thoughts: HashMap<String, Words>,
    news: VecDeque<EventKind>,
    has_ended: bool,
}

#[derive(Default)]
struct Words {
    text: String,
    /// How many of its bytes this connection has brought.
    received: usize,
}

impl Heard {
    pub fn hear(&mut self, mut event: EventKind) {
        let is_new = match &mut event {
            EventKind::AssistantDelta { delta } => self.answer.keep_new(delta),
            EventKind::ThoughtDelta { thought_id, delta } => {
                self.thoughts.entry(thought_id.clone()).or_default().keep_new(delta)
            }
            EventKind::ThoughtStart { thought_id, .. } => {
                let thought = self.thoughts.entry(thought_id.clone());
                let is_new = matches!(thought, Entry::Vacant(_));
                thought.or_default();
                is_new
            }
            EventKind::ToolCall { .. } => {
                self.answer = Words::default();
                true
            }
            EventKind::Final { content, .. } if !self.answer.text.ends_with(&**content) => {
                self.answer.received = 0;
                self.hear(EventKind::AssistantDelta { delta: content.clone() });
                true
            }
            _ => true,
        };
        self.has_ended = event.ends_stream();
        self.news.extend(is_new.then_some(event));
    }

    pub fn expect_repeats(&mut self) {
        self.thoughts.values_mut().chain([&mut self.answer]).for_each(|words| words.received = 0);
    }

    pub fn take_news(&mut self) -> Option<EventKind> {
        self.news.pop_front()
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }
}

impl Words {
    /// Drops the start of `delta` if it was heard before, and says whether anything is left.
    fn keep_new(&mut self, delta: &mut String) -> bool {
        let known = &self.text[self.received..];
        if known.starts_with(&**delta) {
            self.received += delta.len();
            return false;
        }
        *delta = match delta.strip_prefix(known) {
            Some(rest) => {
                self.text += rest;
                rest.into()
            }
            // Not a repeat but another text, which takes the old one's place.
            None => {
                self.text.replace_range(self.received.., delta);
                format!("\n\n{delta}")
            }
        };
        self.received = self.text.len();
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `|` is a dropped connection, and `=TEXT` the `final`.
    fn deltas_passed(script: &[&str]) -> Vec<String> {
        let mut heard = Heard::default();
        for &step in script {
            match (step, step.strip_prefix('=')) {
                ("|", _) => heard.expect_repeats(),
                (_, Some(content)) => heard.hear(EventKind::Final {
                    content: content.into(),
                    sources: vec![],
                    ui_parts: vec![],
                    model_name: None,
                    token_usage: None,
                    finish_reason: None,
                }),
                (_, None) => heard.hear(EventKind::AssistantDelta { delta: step.into() }),
            }
        }
        let deltas = heard.news.into_iter().filter_map(|event| match event {
            EventKind::AssistantDelta { delta } => Some(delta),
            _ => None,
        });
        deltas.collect()
    }

    #[test]
    fn each_word_passes_once() {
        assert_eq!(deltas_passed(&["é", "é", "|", "ééa", "b", "=ééab"]), ["é", "é", "a", "b"]);
        assert_eq!(deltas_passed(&["ab", "|", "a", "|", "ab", "c"]), ["ab", "c"]);
        assert_eq!(deltas_passed(&["a", "|", "=ab"]), ["a", "b"]);
        assert_eq!(deltas_passed(&["plan", "end", "=end"]), ["plan", "end"]);
        assert_eq!(deltas_passed(&["=whole"]), ["whole"]);
        assert_eq!(deltas_passed(&["draft", "=other"]), ["draft", "\n\nother"]);
    }
}
