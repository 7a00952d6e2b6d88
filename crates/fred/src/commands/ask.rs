use std::process::ExitCode;

use anyhow::{Result, bail};
use fred_agents::RAG_EXPERT;
use fred_sdk::{EventKind, ExecuteRequest, RuntimeContext};

use super::{
    answer::{source_list, warn_if_cut_short},
    output::{notice, print, print_json},
};
use crate::{
    cli::AskOptions,
    client::{Turn, with_client},
};

pub async fn ask(options: AskOptions) -> Result<ExitCode> {
    let as_json = options.client.json;
    with_client(&options.client, async |client| {
        client.finish_reading().await?;
        let chat_profile_id =
            client.profile_of(options.client.settings.chat.model.as_deref()).await?;
        let request = ExecuteRequest {
            agent_id: Some(RAG_EXPERT.into()),
            input: options.question.join(" "),
            runtime_context: Some(RuntimeContext { chat_profile_id, ..Default::default() }),
            ..Default::default()
        };
        let mut turn = Turn::start(client, None, request).await?;
        while let Some(event) = turn.next().await? {
            if as_json && event.ends_stream() {
                print_json(&event)?;
            }
            match event {
                EventKind::Status { status, detail: Some(text) } if status == EventKind::NOTICE => {
                    notice(&text)
                }
                EventKind::AssistantDelta { delta } if !as_json => print(&delta)?,
                EventKind::Final { content, sources, finish_reason, .. } => {
                    if !as_json {
                        print(&format!("\n{}", source_list(&content, &sources)))?;
                    }
                    warn_if_cut_short(finish_reason);
                }
                EventKind::AwaitingHuman { request, .. } => {
                    bail!("the agent needs a reply, so use `fred chat`: {}", request.question)
                }
                EventKind::ExecutionError { message, .. } => bail!(message),
                _ => {}
            }
        }
        Ok(ExitCode::SUCCESS)
    })
    .await
}
