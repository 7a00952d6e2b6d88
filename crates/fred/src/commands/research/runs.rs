//! A client of `/v1/runs`.

use std::{cell::RefCell, process::ExitCode, time::Duration};

use anyhow::{Context, Result};
use fred_research::{
    RunAccepted, RunHealth, RunRequest, RunState, RunStatus, TOKEN_VARIABLE, ToolCallRecord,
    WireVersion,
};
use fred_runtime::secret_variable;
use reqwest::{Method, RequestBuilder, Response};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::{signal::ctrl_c, time::sleep};

use crate::{
    cli::ClientOptions,
    client::{Client, INTERRUPTED, with_interactive_client},
    commands::notice,
};

const POLL: Duration = Duration::from_millis(200);

pub struct Runs<'a> {
    pub client: &'a Client,
    chat_profile_id: Option<String>,
    /// The run to cancel if the user leaves.
    latest: RefCell<Option<String>>,
}

/// Ctrl-C ends `command`, and cancels its run so that the slot is free.
pub async fn with_runs(
    options: &ClientOptions,
    command: impl AsyncFnOnce(&Runs) -> Result<ExitCode>,
) -> Result<ExitCode> {
    with_interactive_client(options, async |client| {
        let chat_profile_id = client.profile_of(options.settings.chat.model.as_deref()).await?;
        let runs = Runs { client, chat_profile_id, latest: RefCell::default() };
        tokio::select! {
            outcome = command(&runs) => return outcome,
            _ = ctrl_c() => {}
        }
        if let Some(run_id) = runs.latest.take() {
            tokio::select! {
                cancelled = runs.send(Method::DELETE, &run_id) => drop(cancelled?),
                _ = ctrl_c() => {}
            }
        }
        Ok(INTERRUPTED.into())
    })
    .await
}

pub fn with_token(request: RequestBuilder) -> RequestBuilder {
    match secret_variable(TOKEN_VARIABLE) {
        Some(token) => request.bearer_auth(token),
        None => request,
    }
}

/// An enum's value as the protocol spells it.
pub fn wire_name(value: impl serde::Serialize) -> String {
    match json!(value) {
        Value::String(name) => name,
        other => other.to_string(),
    }
}

impl Runs<'_> {
    pub async fn health(&self) -> Result<RunHealth> {
        self.client.get("/v1/health").await
    }

    /// Waits for a slot, and then for the run's end. Each lookup goes to `on_call` once it is done.
    pub async fn ask(
        &self,
        prompt: &str,
        max_iterations: Option<u32>,
        mut on_call: impl FnMut(&ToolCallRecord),
    ) -> Result<RunStatus> {
        let request = RunRequest {
            wire_version: WireVersion::CURRENT,
            prompt: prompt.into(),
            tenant_id: None,
            max_iterations,
            chat_profile_id: self.chat_profile_id.clone(),
        };
        let run_id = self.start(&request).await?.run_id;
        self.latest.replace(Some(run_id.clone()));

        let mut seen = Vec::new();
        loop {
            let status: RunStatus = self.get(&run_id).await?;
            if seen.len() < status.tool_call_count {
                let calls: Vec<ToolCallRecord> = self.get(&format!("{run_id}/tool_calls")).await?;
                calls.iter().filter(|call| !seen.contains(&call.sequence)).for_each(&mut on_call);
                seen = calls.iter().map(|call| call.sequence).collect();
            }
            match status.state {
                RunState::Pending | RunState::Running => sleep(POLL).await,
                RunState::Completed { .. } | RunState::Failed { .. } => return Ok(status),
            }
        }
    }

    pub async fn body(&self, run_id: &str, sequence: usize) -> Result<String> {
        let path = format!("{run_id}/tool_calls/{sequence}/body");
        Ok(self.send(Method::GET, &path).await?.text().await?)
    }

    /// `path` is below `/v1/runs/`.
    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        read(self.send(Method::GET, path).await?).await
    }

    async fn start(&self, request: &RunRequest) -> Result<RunAccepted> {
        loop {
            self.wait_for_a_slot().await?;
            let post = |to| with_token(to).json(request);
            match self.client.send(Method::POST, "/v1/runs", post).await {
                Ok(response) => return read(response).await,
                // Someone else was quicker.
                Err(_) if self.health().await?.current_run_id.is_some() => {}
                Err(error) => return Err(error),
            }
        }
    }

    async fn wait_for_a_slot(&self) -> Result<()> {
        if let Some(run_id) = self.health().await?.current_run_id {
            notice(&format!("Waiting for run {run_id} to end."));
            while self.health().await?.current_run_id.is_some() {
                sleep(POLL).await;
            }
        }
        Ok(())
    }

    async fn send(&self, method: Method, path: &str) -> Result<Response> {
        self.client.send(method, &format!("/v1/runs/{path}"), with_token).await
    }
}

async fn read<T: DeserializeOwned>(response: Response) -> Result<T> {
    response.json().await.context("the reply is not of the research protocol, version 1.2")
}
