//! A pod with one agent. Run it with `cargo run --example pod -- --model-url URL --model NAME`.

use std::{process::ExitCode, sync::Arc};

use fred_sdk::{ReAct, Template, Tool, ToolContext, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
struct Place {
    /// The name of a city
    city: String,
}

#[derive(Deserialize, JsonSchema)]
struct Alert {
    city: String,
    message: String,
}

/// A real one would ask a weather service here.
async fn get_weather(_: ToolContext, Place { city }: Place) -> Result<String, ToolError> {
    Ok(format!("It is 18 degrees and sunny in {city}."))
}

async fn send_alert(_: ToolContext, Alert { city, message }: Alert) -> Result<String, ToolError> {
    println!("Alert for {city:?}: {message:?}");
    Ok("The alert is sent.".into())
}

fn weather_agent() -> ReAct {
    let template =
        Template::new("example.weather", "Weather", "Reports the weather, and warns of it.");
    ReAct::new(template, "You answer questions about the weather. Use the tools.")
        .with_tool(Tool::lookup("get_weather", "Get the current weather in a city", get_weather))
        .with_tool(Tool::action("send_alert", "Send a warning to a city", send_alert))
}

fn main() -> ExitCode {
    fred_runtime::run_pod(vec![Arc::new(weather_agent())])
}

#[cfg(test)]
mod tests {
    use fred_runtime::testing::{ScriptedModel, TestChat};
    use serde_json::json;

    #[tokio::test]
    async fn it_looks_the_weather_up_and_asks_before_it_warns() {
        let model = ScriptedModel::default()
            .calls([("get_weather", json!({ "city": "Lyon" }))])
            .calls([("send_alert", json!({ "city": "Lyon", "message": "Wear a hat" }))])
            .says("Lyon is warned.");
        let chat = TestChat::start(super::weather_agent(), &model).await;

        let turn = chat.ask("Warn Lyon if it is sunny.").await;
        assert_eq!(turn.tool_results(), ["It is 18 degrees and sunny in Lyon."]);
        assert_eq!(turn.pause().pending_calls[0].tool_name, "send_alert");

        let turn = chat.reply(&turn, "proceed").await;
        assert_eq!(turn.tool_results(), ["The alert is sent."]);
        assert_eq!(turn.answer(), "Lyon is warned.");
    }
}
