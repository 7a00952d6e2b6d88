//! The body of a request to `/api/chat`.

use std::borrow::Cow;

use fred_sdk::{Image, Message, ToolCall};
use serde::Serialize;
use serde_json::{Value, json};

use crate::dialect::outgoing::{FunctionTool, Outgoing, Reasoning, call_arguments};

#[derive(Serialize)]
pub(super) struct Body<'a> {
    model: &'a str,
    messages: Vec<Entry<'a>>,
    stream: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<FunctionTool<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    think: Option<Value>,
    /// Whether to drop the start of a prompt that does not fit.
    truncate: bool,
    /// Whether to forget the start of the prompt when the answer fills the context.
    shift: bool,
    options: Options,
}

#[derive(Serialize)]
struct Options {
    num_ctx: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    num_predict: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f64>,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
enum Entry<'a> {
    System {
        content: &'a str,
    },
    User {
        content: &'a str,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        images: Vec<&'a str>,
    },
    Assistant {
        content: &'a str,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<Call<'a>>,
    },
    Tool {
        tool_name: &'a str,
        content: &'a str,
    },
}

#[derive(Serialize)]
struct Call<'a> {
    function: Function<'a>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    arguments: Cow<'a, Value>,
}

impl<'a> Body<'a> {
    pub fn new(outgoing: Outgoing<'a>) -> Self {
        let settings = outgoing.settings;
        let system = outgoing.system().map(|content| Entry::System { content });
        Self {
            model: &settings.name,
            messages: system.into_iter().chain(outgoing.messages().map(Entry::new)).collect(),
            stream: true,
            // There is no tool choice, but past calls need no listed tool.
            tools: if outgoing.forbids_calls() { Vec::new() } else { outgoing.function_tools() },
            think: outgoing.reasoning().map(|reasoning| match reasoning {
                Reasoning::On(effort) => json!(effort),
                Reasoning::Off => json!(false),
            }),
            truncate: false,
            shift: false,
            options: Options {
                num_ctx: settings.context_tokens,
                num_predict: settings.max_output_tokens,
                temperature: outgoing.temperature(),
            },
        }
    }
}

impl<'a> Entry<'a> {
    fn new(message: &'a Message) -> Self {
        match message {
            Message::User { text, images } => {
                Self::User { content: text, images: images.iter().map(Image::base64).collect() }
            }
            Message::Assistant(reply) => Self::Assistant {
                content: &reply.text,
                tool_calls: reply.calls.iter().map(Call::new).collect(),
            },
            Message::ToolResult { tool_name, content, .. } => Self::Tool { tool_name, content },
        }
    }
}

impl<'a> Call<'a> {
    fn new(call: &'a ToolCall) -> Self {
        Self { function: Function { name: &call.name, arguments: call_arguments(call) } }
    }
}
