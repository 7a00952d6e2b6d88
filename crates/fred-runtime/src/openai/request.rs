//! A chat completion request, as a turn.

use axum::http::HeaderMap;
use fred_sdk::{ExecuteRequest, Image, Message, RuntimeContext};
use serde::Deserialize;
use utoipa::ToSchema;

use crate::{Runtime, error::RuntimeError, request::Request};

/// Other keys, such as `temperature` and `tools`, are ignored: the agent decides those.
#[derive(Deserialize, ToSchema)]
pub(super) struct CompletionRequest {
    /// An agent's id.
    pub model: String,
    messages: Vec<CompletionMessage>,
    stream: Option<bool>,
    stream_options: Option<StreamOptions>,
    /// `none` switches reasoning off, and any other value on.
    reasoning_effort: Option<String>,
}

#[derive(Deserialize, ToSchema)]
struct StreamOptions {
    include_usage: Option<bool>,
}

#[derive(Deserialize, ToSchema)]
struct CompletionMessage {
    role: Speaker,
    content: Option<CompletionContent>,
}

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Speaker {
    System,
    Developer,
    User,
    Assistant,
    Tool,
}

#[derive(Deserialize, ToSchema)]
#[serde(untagged, expecting = "text, or a list of `text` and `image_url` parts")]
enum CompletionContent {
    Text(String),
    Parts(Vec<CompletionPart>),
}

#[derive(Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
enum CompletionPart {
    Text { text: String },
    ImageUrl { image_url: ImageUrl },
}

#[derive(Deserialize, ToSchema)]
struct ImageUrl {
    /// A `data:` URL.
    url: String,
}

impl CompletionRequest {
    pub fn streams(&self) -> bool {
        self.stream == Some(true)
    }

    pub fn wants_usage_chunk(&self) -> bool {
        self.stream_options.as_ref().is_some_and(|options| options.include_usage == Some(true))
    }

    pub fn check(self, runtime: &Runtime, headers: &HeaderMap) -> Result<Request, RuntimeError> {
        let (mut instructions, mut messages) = (Vec::new(), Vec::new());
        for CompletionMessage { role, content } in self.messages {
            let (text, images) =
                content.map(CompletionContent::split).transpose()?.unwrap_or_default();
            match role {
                Speaker::System | Speaker::Developer => instructions.push(text),
                Speaker::User => messages.push(Message::User { text, images }),
                Speaker::Assistant => messages.push(Message::assistant(without_thoughts(&text))),
                // The agent runs its own tools. This only keeps an earlier question from seeming the last.
                Speaker::Tool => messages.push(Message::assistant("")),
            }
        }
        let Some(Message::User { text: input, images }) = messages.pop() else {
            return Err(RuntimeError::invalid("messages", "the last message must be the user's"));
        };

        let header = |name| {
            headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
        };
        let context = RuntimeContext {
            team_id: header("x-fred-team-id"),
            session_id: header("x-fred-session-id"),
            context_prompt_text: Some(instructions.join("\n\n")).filter(|text| !text.is_empty()),
            reasoning: self.reasoning_effort.map(|effort| effort != "none"),
            ..RuntimeContext::default()
        };
        let request = runtime.check(ExecuteRequest {
            agent_id: Some(self.model),
            input,
            images: Some(images),
            runtime_context: Some(context),
            ..ExecuteRequest::default()
        })?;
        Ok(Request { earlier: Some(messages).filter(|earlier| !earlier.is_empty()), ..request })
    }
}

impl CompletionContent {
    fn split(self) -> Result<(String, Vec<Image>), RuntimeError> {
        let parts = match self {
            Self::Text(text) => return Ok((text, Vec::new())),
            Self::Parts(parts) => parts,
        };
        let (mut texts, mut images) = (Vec::new(), Vec::new());
        for part in parts {
            match part {
                CompletionPart::Text { text } => texts.push(text),
                CompletionPart::ImageUrl { image_url } => {
                    let image = Image::try_from(image_url.url);
                    images.push(image.map_err(|error| RuntimeError::invalid("messages", error))?);
                }
            }
        }
        Ok((texts.join("\n"), images))
    }
}

/// Clients send back the reasoning that was streamed to them ahead of an answer.
fn without_thoughts(mut text: &str) -> &str {
    while let Some((_, rest)) =
        text.strip_prefix("<think>").and_then(|rest| rest.split_once("</think>"))
    {
        text = rest.trim_start();
    }
    text
}
