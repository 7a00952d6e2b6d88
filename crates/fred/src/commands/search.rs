use std::process::ExitCode;

use anyhow::Result;
use fred_knowledge::{BASE_PATH, KEYWORDS_ONLY_HEADER, SearchRequest};
use fred_sdk::VectorSearchHit;
use reqwest::Method;

use super::output::{notice, print, print_json};
use crate::{cli::SearchOptions, client::with_client};

pub async fn search(options: SearchOptions) -> Result<ExitCode> {
    let request = SearchRequest {
        question: options.query.join(" "),
        top_k: Some(options.top_k),
        search_policy: Some(options.policy),
        ..SearchRequest::default()
    };
    with_client(&options.client, async |client| {
        client.finish_reading().await?;
        let response = client
            .send(Method::POST, &format!("{BASE_PATH}/vector/search"), |to| to.json(&request))
            .await?;
        let used_keywords_only = response.headers().contains_key(KEYWORDS_ONLY_HEADER);
        let hits: Vec<VectorSearchHit> = response.json().await?;

        let status = client.library_status().await?;
        if used_keywords_only {
            notice(&format!(
                "This search used keywords alone: {}.",
                status.embedder.reason.as_deref().unwrap_or("the embedding model was not ready")
            ));
        }
        match status.documents {
            counts if counts.total == 0 => {
                notice("There are no documents yet; add some with `fred add PATH`.")
            }
            counts if counts.queued > 0 => notice(&format!(
                "Documents that are still being read were not searched ({}).",
                counts.queued
            )),
            _ if hits.is_empty() => notice("No passage matches."),
            _ => {}
        }

        if options.client.json {
            print_json(&hits)?;
        } else {
            for (number, hit) in (1..).zip(&hits) {
                let excerpt = hit.excerpt().split_whitespace().collect::<Vec<_>>().join(" ");
                print(&format!(
                    "{number}. {} ({:.2})\n   {excerpt}\n\n",
                    hit.location(),
                    hit.score
                ))?;
            }
        }
        Ok(ExitCode::SUCCESS)
    })
    .await
}
