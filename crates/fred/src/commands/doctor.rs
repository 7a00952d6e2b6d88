use std::process::ExitCode;

use anyhow::Result;
use fred_research::{ProbeOutcome, ProbeReport, RunHealth};
use reqwest::Method;
use serde::Serialize;
use serde_json::Value;

use super::{
    output::{notice, print, print_json},
    research::{wire_name, with_token},
};
use crate::{
    cli::DoctorOptions,
    client::{Client, with_client},
};

#[derive(Serialize)]
struct Findings {
    fred_version: String,
    chat_models: Vec<String>,
    /// Empty unless they were probed.
    databases: Vec<ProbeReport>,
}

pub async fn doctor(options: DoctorOptions) -> Result<ExitCode> {
    with_client(&options.client, async |client| {
        let findings = examine(client, options.probe).await?;
        match options.client.json {
            true => print_json(&findings)?,
            false => print(&findings.to_text())?,
        }
        if !options.probe {
            notice("The science databases were not tried; --probe sends one fixed lookup to each.");
        }
        let is_well = |probe: &ProbeReport| matches!(probe.outcome, ProbeOutcome::Ok { .. });
        Ok(if findings.databases.iter().all(is_well) {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        })
    })
    .await
}

async fn examine(client: &Client, probes: bool) -> Result<Findings> {
    let RunHealth { fred_version, .. } = client.get("/v1/health").await?;
    let catalog: Value = client.get("/agents/models-catalog").await?;
    let models = catalog["models"].as_array().into_iter().flatten();
    let chat_models = models.filter_map(|model| Some(model["name"].as_str()?.into())).collect();
    let databases = match probes {
        true => client.send(Method::POST, "/v1/probe", with_token).await?.json().await?,
        false => Vec::new(),
    };
    Ok(Findings { fred_version, chat_models, databases })
}

impl Findings {
    fn to_text(&self) -> String {
        let line = |subject: &str, finding: &str| format!("{subject:<14}{finding}\n");
        let models = match &self.chat_models[..] {
            [] => "none; connect one with --model-url URL --model NAME".into(),
            names => names.join(", "),
        };
        let databases = self.databases.iter().map(|probe| line(&probe.database, &describe(probe)));
        [line("Fred", &self.fred_version), line("Chat models", &models)]
            .into_iter()
            .chain(databases)
            .collect()
    }
}

fn describe(ProbeReport { query, duration_ms, outcome, .. }: &ProbeReport) -> String {
    match outcome {
        ProbeOutcome::Ok { release } => {
            let release = release.as_ref().map(|release| format!(", release {release}"));
            format!("ok: found {query} in {duration_ms} ms{}", release.unwrap_or_default())
        }
        ProbeOutcome::Error { error_class, message } => {
            format!("FAILED ({}): {message}", wire_name(error_class))
        }
    }
}
