//! The body of a Chat Completions request.

use fred_sdk::{Image, Message, ToolCall};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::{
    Provider,
    dialect::outgoing::{
        FunctionTool, Outgoing, Reasoning, call_arguments, call_id, call_name, is_blank,
    },
};

#[derive(Serialize)]
pub(super) struct Body<'a> {
    model: &'a str,
    messages: Vec<Entry<'a>>,
    stream: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<FunctionTool<'a>>,
    #[serde(flatten)]
    options: Map<String, Value>,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
enum Entry<'a> {
    System {
        content: &'a str,
    },
    User {
        content: Content<'a>,
    },
    Assistant {
        content: &'a str,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<Call<'a>>,
    },
    Tool {
        tool_call_id: String,
        content: &'a str,
    },
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Text(&'a str),
    Parts(Vec<Part<'a>>),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part<'a> {
    Text { text: &'a str },
    ImageUrl { image_url: ImageUrl<'a> },
}

#[derive(Serialize)]
struct ImageUrl<'a> {
    url: &'a str,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Call<'a> {
    id: String,
    function: Function<'a>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    arguments: String,
}

impl<'a> Body<'a> {
    pub fn new(outgoing: Outgoing<'a>) -> Self {
        Self {
            model: &outgoing.settings.name,
            messages: entries(outgoing),
            stream: true,
            tools: outgoing.function_tools(),
            options: options(outgoing),
        }
    }
}

/// The fields on which providers differ. None is sent as null: some refuse that.
fn options(outgoing: Outgoing<'_>) -> Map<String, Value> {
    let provider = outgoing.settings.provider;
    let output_limit = match provider {
        Provider::Openai | Provider::Azure => "max_completion_tokens",
        _ => "max_tokens",
    };
    // Mistral reports usage unasked, and refuses a field that it does not know.
    let usage = (provider != Provider::Mistral).then(|| json!({ "include_usage": true }));
    // Open models switch in their chat template, under one of two names.
    let has_template = matches!(provider, Provider::Vllm | Provider::LlamaCpp);
    let (effort, template) = match (outgoing.reasoning(), has_template) {
        (None, _) => (None, None),
        (Some(Reasoning::On(effort)), false) => (Some(json!(effort)), None),
        (Some(Reasoning::Off), false) => (Some(json!("none")), None),
        (Some(Reasoning::On(effort)), true) => (
            Some(json!(effort)),
            Some(json!({ "enable_thinking": true, "thinking": true, "reasoning_effort": effort })),
        ),
        (Some(Reasoning::Off), true) => {
            (None, Some(json!({ "enable_thinking": false, "thinking": false })))
        }
    };
    let options = [
        ("stream_options", usage),
        ("tool_choice", outgoing.forbids_calls().then(|| json!("none"))),
        ("temperature", outgoing.temperature().map(Value::from)),
        (output_limit, outgoing.settings.max_output_tokens.map(Value::from)),
        ("reasoning_effort", effort),
        ("chat_template_kwargs", template),
    ];
    options.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect()
}

fn entries(outgoing: Outgoing<'_>) -> Vec<Entry<'_>> {
    // Mistral's models refuse a question right after a result, which a stopped turn leaves.
    let needs_reply = matches!(outgoing.settings.provider, Provider::Mistral | Provider::Vllm);
    let mut entries = Vec::from_iter(outgoing.system().map(|content| Entry::System { content }));
    for message in outgoing.messages() {
        if needs_reply
            && let (Some(Entry::Tool { .. }), Message::User { .. }) = (entries.last(), message)
        {
            entries.push(Entry::Assistant { content: "(interrupted)", tool_calls: Vec::new() });
        }
        entries.push(match message {
            Message::User { text, images } => Entry::User { content: Content::new(text, images) },
            Message::Assistant(reply) => Entry::Assistant {
                content: &reply.text,
                tool_calls: reply.calls.iter().map(Call::new).collect(),
            },
            Message::ToolResult { call_id: id, content, .. } => {
                Entry::Tool { tool_call_id: call_id(id), content }
            }
        });
    }
    entries
}

impl<'a> Content<'a> {
    fn new(text: &'a str, images: &'a [Image]) -> Self {
        if images.is_empty() {
            return Self::Text(text);
        }
        let images = images
            .iter()
            .map(|image| Part::ImageUrl { image_url: ImageUrl { url: image.data_url() } });
        Self::Parts(images.chain((!is_blank(text)).then_some(Part::Text { text })).collect())
    }
}

impl<'a> Call<'a> {
    fn new(call: &'a ToolCall) -> Self {
        let (name, arguments) = (call_name(&call.name), call_arguments(call).to_string());
        Self { id: call_id(&call.id), function: Function { name, arguments } }
    }
}
