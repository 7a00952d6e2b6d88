//! What the dialects share in writing a request: a history that any provider accepts.

use std::{
    borrow::Cow,
    hash::{DefaultHasher, Hash, Hasher},
};

use fred_sdk::{Message, ToolCall, ToolSpec};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{ChatRequest, Effort, ModelSettings, Provider};

#[derive(Clone, Copy)]
pub(crate) struct Outgoing<'a> {
    pub settings: &'a ModelSettings,
    pub request: &'a ChatRequest<'a>,
    pub with_memos: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reasoning {
    On(Effort),
    Off,
}

/// A tool as OpenAI and Ollama list it.
#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
pub(super) struct FunctionTool<'a> {
    function: &'a ToolSpec,
}

impl<'a> Outgoing<'a> {
    pub(super) fn system(self) -> Option<&'a str> {
        Some(self.request.system).filter(|system| !is_blank(system))
    }

    /// Without the replies that hold nothing, which Mistral and Anthropic refuse.
    pub(super) fn messages(self) -> impl Iterator<Item = &'a Message> {
        self.request.messages.iter().filter(|message| {
            !matches!(message, Message::Assistant(reply) if is_blank(&reply.text) && reply.calls.is_empty())
        })
    }

    pub(super) fn function_tools(self) -> Vec<FunctionTool<'a>> {
        self.request.tools.iter().map(|&function| FunctionTool { function }).collect()
    }

    /// A choice of tools is refused where none is listed.
    pub(super) fn forbids_calls(self) -> bool {
        self.request.must_answer && !self.request.tools.is_empty()
    }

    /// `None` unless the model is declared to have a switch: the others refuse one.
    pub(super) fn reasoning(self) -> Option<Reasoning> {
        let effort = self.settings.reasoning_effort?;
        Some(if self.request.reasoning? { Reasoning::On(effort) } else { Reasoning::Off })
    }

    pub(super) fn effort(self) -> Option<Effort> {
        self.settings.reasoning_effort.filter(|_| self.request.reasoning == Some(true))
    }

    pub(super) fn temperature(self) -> Option<f64> {
        let is_refused = self.effort().is_some()
            && matches!(
                self.settings.provider,
                Provider::Openai | Provider::Azure | Provider::Anthropic
            );
        self.settings.temperature.filter(|_| !is_refused)
    }
}

pub(super) fn is_blank(text: &str) -> bool {
    text.trim_start().is_empty()
}

/// Nine letters or digits, which is all that Mistral accepts. A hash keeps an id the same from one
/// request to the next, as prompt caches need.
pub(super) fn call_id(id: &str) -> String {
    let mut hasher = DefaultHasher::new();
    id.hash(&mut hasher);
    let hash = hasher.finish();
    (0..9)
        .filter_map(|place| char::from_digit((hash / 36_u64.pow(place) % 36) as u32, 36))
        .collect()
}

/// A model may invent a name that providers refuse, which would fail every later request.
pub(super) fn call_name(name: &str) -> &str {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
    if (1..=64).contains(&name.len()) && name.bytes().all(is_allowed) {
        name
    } else {
        ToolCall::UNKNOWN_NAME
    }
}

/// Servers parse past calls, and fail on the broken JSON that their own model wrote.
pub(super) fn call_arguments(call: &ToolCall) -> Cow<'_, Value> {
    if call.arguments.is_object() { Cow::Borrowed(&call.arguments) } else { Cow::Owned(json!({})) }
}

pub(super) fn to_json(body: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(body).expect("a request has only string keys")
}
