//! A plain conversation with the model.

use async_trait::async_trait;
use fred_sdk::{Agent, Prompt, Template, Turn, TurnError, VectorSearchHit};

const INSTRUCTIONS: &str = "You are a helpful assistant. Answer clearly, in the user's language, \
    and say so when you do not know.";

pub(crate) struct Assistant;

#[async_trait]
impl Agent for Assistant {
    fn template(&self) -> Template {
        Template {
            id: "fred.github.assistant",
            title: "Assistant",
            description: "Talks with the chat model. It does not read your documents.",
        }
    }

    async fn answer(&self, turn: &mut dyn Turn) -> Result<Vec<VectorSearchHit>, TurnError> {
        turn.generate(Prompt { system: INSTRUCTIONS.into(), user: turn.question().into() }).await?;
        Ok(Vec::new())
    }
}
