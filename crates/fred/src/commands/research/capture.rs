//! Asks a database directly, and prints the `source` of a case that is written from its reply.

use std::{fs::File, io::Write, process::ExitCode, time::Duration};

use anyhow::{Context, Result, ensure};
use fred_research::golden::{Source, holds_value};
use reqwest::header;
use serde_json::json;

use crate::{cli::CaptureOptions, commands::output::print};

const TIME_LIMIT: Duration = Duration::from_secs(60);
const MAX_REPLY_BYTES: usize = 16 << 20;

pub async fn capture(options: CaptureOptions) -> Result<ExitCode> {
    let reply = fetch(&options).await.context("the database's reply was not captured")?;
    let text = String::from_utf8_lossy(&reply);
    for value in &options.expect {
        ensure!(holds_value(&text, value), "the reply does not hold {value}, so it was not saved");
    }
    let CaptureOptions { endpoint, graphql, save, .. } = options;
    File::create_new(&save)
        .and_then(|mut file| file.write_all(&reply))
        .with_context(|| format!("cannot write {}; give --save a new file", save.display()))?;
    print(&Source::of(endpoint, graphql, &reply).to_string())?;
    Ok(ExitCode::SUCCESS)
}

async fn fetch(CaptureOptions { endpoint, graphql, .. }: &CaptureOptions) -> Result<Vec<u8>> {
    let http = fred_llm::client_for(endpoint).timeout(TIME_LIMIT).build()?;
    let request = match graphql {
        Some(query) => http.post(endpoint.clone()).json(&json!({ "query": query })),
        None => http.get(endpoint.clone()),
    };
    let agent = concat!("fred/", env!("CARGO_PKG_VERSION"));
    let mut response = request.header(header::USER_AGENT, agent).send().await?;
    let status = response.status();
    ensure!(
        status.is_success(),
        "it answered {status}; check the address, which must not redirect"
    );

    let mut reply = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        reply.extend_from_slice(&chunk);
        ensure!(reply.len() <= MAX_REPLY_BYTES, "it is over {} MiB", MAX_REPLY_BYTES >> 20);
    }
    Ok(reply)
}
