//! The loop in which the model calls tools until it can answer.

use async_trait::async_trait;

use crate::{Agent, FieldSpec, Message, Prompt, Template, Tool, ToolResult, Turn, TurnError};

/// An agent that is nothing but instructions and tools.
pub struct ReAct {
    template: Template,
    tools: Vec<Tool>,
}

/// One model call, and the tool calls that it asked for.
pub enum Round {
    Answered(String),
    Called(Vec<ToolResult>),
}

impl ReAct {
    pub fn new(template: Template, instructions: &str) -> Self {
        let template = template.with_field(FieldSpec::system_prompt(instructions));
        Self { template, tools: Vec::new() }
    }

    pub fn with_tool(mut self, tool: Tool) -> Self {
        self.tools.push(tool);
        self
    }
}

#[async_trait]
impl Agent for ReAct {
    fn template(&self) -> Template {
        self.template.clone()
    }

    async fn answer(&self, turn: &mut dyn Turn) -> Result<(), TurnError> {
        let mut prompt = Prompt::tuned(turn, turn.question()).with_tools(&self.tools);
        let mut sources = Vec::new();
        while let Round::Called(results) = Round::play(turn, &mut prompt).await? {
            for output in results.into_iter().flatten() {
                sources.extend(output.sources);
                output.ui_parts.into_iter().for_each(|part| turn.show(part));
            }
        }
        turn.cite(sources);
        Ok(())
    }
}

impl Round {
    /// Adds the reply and its results to `prompt`, ready for the next round.
    pub async fn play(turn: &mut dyn Turn, prompt: &mut Prompt) -> Result<Self, TurnError> {
        let reply = turn.generate(prompt).await?;
        prompt.messages.push(Message::Assistant(reply.clone()));
        if reply.calls.is_empty() {
            return Ok(Self::Answered(reply.text));
        }
        let results = turn.call_tools(&prompt.tools, &reply.calls).await;
        for (call, result) in reply.calls.into_iter().zip(&results) {
            prompt.messages.push(Message::ToolResult {
                call_id: call.id,
                tool_name: call.name,
                content: result
                    .as_ref()
                    .map_or_else(|error| error.body(), |out| out.content.clone()),
                is_error: result.is_err(),
            });
        }
        Ok(Self::Called(results))
    }
}
