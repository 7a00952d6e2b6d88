use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use fred_agents::RAG_EXPERT;
use fred_sdk::{EventKind, ExecuteRequest, FinishReason, VectorSearchHit, cited_numbers};
use futures_util::TryStreamExt;
use reqwest::Method;
use serde_json::Value;

use super::output::{notice, print, print_json};
use crate::{
    cli::AskOptions,
    client::{Client, json_lines, with_client},
};

pub async fn ask(options: AskOptions) -> Result<ExitCode> {
    let request = ExecuteRequest {
        agent_id: Some(RAG_EXPERT.into()),
        input: options.question.join(" "),
        ..Default::default()
    };
    let as_json = options.client.json;
    with_client(&options.client, async |client| {
        client.finish_reading().await?;
        if let Some(model) = &options.client.settings.model {
            ensure_model_is(client, model).await?;
        }
        let response =
            client.send(Method::POST, "/agents/execute/stream", |to| to.json(&request)).await?;
        let mut events = json_lines::<EventKind>(response, "data: ");
        while let Some(event) = events.try_next().await? {
            if as_json
                && matches!(event, EventKind::Final { .. } | EventKind::ExecutionError { .. })
            {
                print_json(&event)?;
            }
            match event {
                EventKind::Status { detail: Some(text), .. } => notice(&text),
                EventKind::AssistantDelta { delta } if !as_json => print(&delta)?,
                EventKind::ExecutionError { message } => bail!(message),
                EventKind::Final { content, sources, finish_reason, .. } => {
                    if !as_json {
                        print(&format!("\n{}", source_list(&content, &sources)))?;
                    }
                    if finish_reason == Some(FinishReason::Length) {
                        notice("The model reached its length limit, so the answer is cut short.");
                    }
                    return Ok(ExitCode::SUCCESS);
                }
                _ => {}
            }
        }
        bail!("Fred stopped before it had answered; ask again")
    })
    .await
}

/// A server that was already running keeps its own model, which may be somewhere less private.
async fn ensure_model_is(client: &Client, wanted: &str) -> Result<()> {
    let catalog: Value =
        client.send(Method::GET, "/agents/models-catalog", |to| to).await?.json().await?;
    ensure!(
        catalog["models"][0]["name"] == wanted,
        "the running server does not use the model {wanted}; restart it with that model, or leave out --model"
    );
    Ok(())
}

fn source_list(answer: &str, sources: &[VectorSearchHit]) -> String {
    let cited = cited_numbers(answer, sources.len());
    let numbered: Vec<_> = (1..).zip(sources).collect();
    let (used, unused): (Vec<_>, Vec<_>) =
        numbered.into_iter().partition(|(number, _)| cited.contains(number));
    let (heading, shown) = match (used.is_empty(), unused.is_empty()) {
        (true, true) => return String::new(),
        (true, false) => ("Passages read, none cited:", unused),
        (false, _) => ("Sources:", used),
    };
    let lines: String = shown
        .iter()
        .map(|(number, source)| format!("  [{number}] {}\n", source.location()))
        .collect();
    format!("\n{heading}\n{lines}")
}
