//! Scenarios that call tools.

use std::time::Duration;

use fred_sdk::{HumanInputRequest, Prompt, Round, Tool, ToolContext, ToolError, Turn, TurnError};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tokio::time::sleep;

use crate::document_tools::Library;

pub(super) struct TestTools {
    search: Tool,
    wait: Tool,
    rehearse: Tool,
}

#[derive(Deserialize, JsonSchema)]
struct Delay {
    /// How long to take
    milliseconds: u16,
}

async fn take_time(_: ToolContext, Delay { milliseconds }: Delay) -> Result<String, ToolError> {
    sleep(Duration::from_millis(milliseconds.into())).await;
    Ok(format!("Done after {milliseconds} ms."))
}

impl TestTools {
    pub fn new(library: &Library) -> Self {
        Self {
            search: library.search_tool(),
            wait: Tool::lookup("wait", "Wait a while", take_time),
            rehearse: Tool::action(
                "rehearse",
                "Rehearse an action, which changes nothing",
                take_time,
            ),
        }
    }

    pub async fn document(&self, question: &str, turn: &mut dyn Turn) -> Result<(), TurnError> {
        let question = if question.is_empty() { "overview" } else { question };
        let found =
            turn.call_tool(&self.search, json!({ "question": question, "top_k": 3 })).await?;
        let count = found.sources.len();
        turn.cite(found.sources);
        let choices = [("confirm", "Keep them"), ("discard", "Discard them")];
        let request = HumanInputRequest::choice(
            format!("Keep the passages that were found ({count})?"),
            &choices,
        );
        if turn
            .ask(request.with_title("Sources").at_stage("test_document_confirm"))
            .await
            .is("confirm")
        {
            let markers: String = (1..=count).map(|number| format!(" [{number}]")).collect();
            turn.say(&format!("The passages are kept.{markers}"));
        } else {
            turn.cite(Vec::new());
            turn.say("The passages are discarded.");
        }
        Ok(())
    }

    pub async fn approve(&self, turn: &mut dyn Turn) {
        let result = turn.call_tool(&self.rehearse, json!({ "milliseconds": 0 })).await;
        turn.say(if result.is_ok() {
            "The action was approved, and ran."
        } else {
            "The action did not run."
        });
    }

    pub async fn slow(&self, turn: &mut dyn Turn) -> Result<(), TurnError> {
        let output = turn.call_tool(&self.wait, json!({ "milliseconds": 60_000 })).await?;
        turn.say(&output.content);
        Ok(())
    }

    pub async fn react(&self, turn: &mut dyn Turn) -> Result<(), TurnError> {
        let tools = [self.wait.clone(), self.rehearse.clone()];
        let mut prompt = Prompt::tuned(turn, turn.question()).with_tools(&tools);
        while let Round::Called(_) = Round::play(turn, &mut prompt).await? {}
        Ok(())
    }
}
