//! The body of a request to `/v1/messages`.

use std::borrow::Cow;

use fred_sdk::{Image, Message, Reply, ToolSpec};
use serde::Serialize;
use serde_json::{Value, json};

use super::memo::{self, PlacedThinking, Thinking};
use crate::dialect::outgoing::{Outgoing, Reasoning, call_arguments, call_id, call_name, is_blank};

/// The API requires a limit.
const DEFAULT_MAX_TOKENS: u32 = 8192;

#[derive(Serialize)]
pub(super) struct Body<'a> {
    model: &'a str,
    max_tokens: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    system: Option<&'a str>,
    messages: Vec<Entry<'a>>,
    stream: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_choice: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_config: Option<Value>,
}

#[derive(Serialize)]
struct Tool<'a> {
    name: &'a str,
    description: &'a str,
    input_schema: &'a Value,
}

#[derive(Serialize)]
struct Entry<'a> {
    role: &'static str,
    content: Vec<Block<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block<'a> {
    Text {
        text: &'a str,
    },
    Image {
        source: Source<'a>,
    },
    ToolUse {
        id: String,
        name: &'a str,
        input: Cow<'a, Value>,
    },
    ToolResult {
        tool_use_id: String,
        content: &'a str,
        is_error: bool,
    },
    #[serde(untagged)]
    Thinking(Thinking),
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "base64")]
struct Source<'a> {
    media_type: &'a str,
    data: &'a str,
}

impl<'a> Body<'a> {
    pub fn new(outgoing: Outgoing<'a>) -> Self {
        Self {
            model: &outgoing.settings.name,
            max_tokens: outgoing.settings.max_output_tokens.unwrap_or(DEFAULT_MAX_TOKENS),
            system: outgoing.system(),
            messages: entries(outgoing),
            stream: true,
            tools: outgoing.request.tools.iter().copied().map(Tool::new).collect(),
            tool_choice: outgoing.forbids_calls().then(|| json!({ "type": "none" })),
            temperature: outgoing.temperature(),
            thinking: outgoing.reasoning().map(|reasoning| match reasoning {
                Reasoning::On(_) => json!({ "type": "adaptive", "display": "summarized" }),
                Reasoning::Off => json!({ "type": "disabled" }),
            }),
            output_config: outgoing.effort().map(|effort| json!({ "effort": effort })),
        }
    }
}

impl<'a> Tool<'a> {
    fn new(ToolSpec { name, description, parameters }: &'a ToolSpec) -> Self {
        Self { name, description, input_schema: parameters }
    }
}

fn entries(outgoing: Outgoing<'_>) -> Vec<Entry<'_>> {
    // A signature covers all that came before it, and that changes between turns as the history is
    // trimmed. Only the reasoning since the last question is required.
    let is_question = |message: &Message| matches!(message, Message::User { .. });
    let mut questions_left = outgoing.messages().filter(|message| is_question(message)).count();
    let wants_memos = outgoing.with_memos && outgoing.reasoning() != Some(Reasoning::Off);

    let mut entries: Vec<Entry<'_>> = Vec::new();
    for message in outgoing.messages() {
        questions_left -= usize::from(is_question(message));
        let (role, content) = match message {
            Message::User { text, images } => {
                ("user", images.iter().map(image_block).chain(text_block(text)).collect())
            }
            Message::Assistant(reply) => {
                let memo = reply.memo.as_ref().filter(|_| wants_memos && questions_left == 0);
                ("assistant", reply_blocks(reply, memo.map(memo::read).unwrap_or_default()))
            }
            Message::ToolResult { call_id: id, content, is_error, .. } => {
                let (tool_use_id, is_error) = (call_id(id), *is_error);
                ("user", vec![Block::ToolResult { tool_use_id, content, is_error }])
            }
        };
        // The results of one reply's calls must share a message.
        match entries.last_mut() {
            Some(last) if last.role == role => last.content.extend(content),
            _ if content.is_empty() => {}
            _ => entries.push(Entry { role, content }),
        }
    }
    entries
}

fn reply_blocks(reply: &Reply, thinking: Vec<PlacedThinking>) -> Vec<Block<'_>> {
    let thinking =
        thinking.into_iter().map(|placed| (placed.calls_before, Block::Thinking(placed.block)));
    let text = text_block(&reply.text).map(|text| (0, text));
    let calls = reply.calls.iter().map(|call| Block::ToolUse {
        id: call_id(&call.id),
        name: call_name(&call.name),
        input: call_arguments(call),
    });
    let mut blocks: Vec<_> = thinking.chain(text).chain(calls.enumerate()).collect();
    blocks.sort_by_key(|&(calls_before, _)| calls_before);
    blocks.into_iter().map(|(_, block)| block).collect()
}

/// A blank one is refused.
fn text_block(text: &str) -> Option<Block<'_>> {
    (!is_blank(text)).then_some(Block::Text { text })
}

fn image_block(image: &Image) -> Block<'_> {
    Block::Image { source: Source { media_type: image.media_type(), data: image.base64() } }
}
