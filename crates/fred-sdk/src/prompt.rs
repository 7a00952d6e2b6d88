//! An agent's request to the model.

use crate::{FieldSpec, Message, Tool, Turn};

/// The two ends of a model request; the runtime fits the earlier conversation between them.
#[derive(Clone)]
pub struct Prompt {
    pub system: String,
    /// This turn's messages. The runtime adds the question's images to the first.
    pub messages: Vec<Message>,
    pub tools: Vec<Tool>,
    /// The reply is for the agent alone, and stays out of the answer.
    pub is_aside: bool,
}

impl Prompt {
    pub fn new(system: impl Into<String>, user: impl Into<String>) -> Self {
        let messages = vec![Message::user(user)];
        Self { system: system.into(), messages, tools: Vec::new(), is_aside: false }
    }

    /// Under the instructions in the template's [`FieldSpec::system_prompt`].
    pub fn tuned(turn: &dyn Turn, user: impl Into<String>) -> Self {
        Self::new(turn.setting(FieldSpec::SYSTEM_PROMPT).as_str().unwrap_or_default(), user)
    }

    pub fn with_tools(self, tools: &[Tool]) -> Self {
        Self { tools: tools.to_vec(), ..self }
    }

    pub fn aside(self) -> Self {
        Self { is_aside: true, ..self }
    }
}
