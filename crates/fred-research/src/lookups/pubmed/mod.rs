//! `pubmed_search`: papers by search term or by PMID.

mod article;
mod efetch;
mod esearch;
mod esummary;
mod xml;

use std::time::Duration;

use fred_sdk::{ErrorClass, ToolError, ToolResult};
use schemars::JsonSchema;
use serde::Deserialize;

use self::article::Article;
use super::{Database, Service, Site, distinct, invalid_argument};
use crate::{
    arguments,
    record::{PARTIAL_FAILURE, Record},
    upstream::{Call, Credentials, Request},
};

const SERVICE: Service = Service {
    name: "PubMed",
    setting: "endpoints.pubmed",
    public_url: Some("https://eutils.ncbi.nlm.nih.gov/entrez/eutils"),
    interval: Duration::from_millis(370),
};
const INTERVAL_WITH_KEY: Duration = Duration::from_millis(110);
const DEFAULT_ARTICLES: usize = 5;
const MAX_ARTICLES: usize = 20;

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    /// A few keywords, all of which must match. PubMed syntax works: OR, "a phrase", smith j[au],
    /// review[pt], 2020:2024[dp]. Or PMIDs separated by commas, to read those papers.
    #[serde(deserialize_with = "arguments::text")]
    query: String,
    /// How many papers, from 1 to 20; 5 if omitted. The more papers, the shorter their abstracts.
    #[serde(default, deserialize_with = "arguments::count")]
    max_results: Option<usize>,
}

pub(super) fn database(site: &Site) -> Database {
    let key = site.keys.ncbi.as_deref();
    let service =
        Service { interval: key.map_or(SERVICE.interval, |_| INTERVAL_WITH_KEY), ..SERVICE };
    let credentials = Credentials::key_in_query("api_key", key)
        .with_parameter("email", site.settings.contact_email.as_deref());
    let tool = site.access(&service, site.settings.endpoints.pubmed.as_ref(), credentials).tool(
        "pubmed_search",
        "Search the biomedical literature in PubMed, most relevant first: PMID, title, authors, \
         journal, date, DOI and abstract. Read `warnings`, and never rest a claim on a paper that is \
         `retracted`. Cite the PMID.",
        search,
    );
    Database { name: SERVICE.name, tool, known_query: "insulin" }
}

async fn search(call: Call, Arguments { query, max_results }: Arguments) -> ToolResult {
    let mut body = Record::lookup(SERVICE.name, &query);
    let mut warnings = Vec::new();
    let listed = arguments::listed_numbers(&query, &["pmids", "pmid"]).map(distinct);
    let is_search = listed.is_none();
    let pmids = match listed {
        Some(pmids) if pmids.len() > MAX_ARTICLES => {
            return Err(invalid_argument(format!("ask for {MAX_ARTICLES} PMIDs at most")));
        }
        Some(pmids) => pmids,
        None => {
            let limit = max_results.unwrap_or(DEFAULT_ARTICLES).clamp(1, MAX_ARTICLES);
            let hits = esearch::search(&call, &query, limit).await?;
            if !hits.dropped_terms.is_empty() && !hits.pmids.is_empty() {
                warnings.push(
                    "PubMed ignored the dropped_terms: these papers may not be about them.".into(),
                );
            }
            body = body
                .with("dropped_terms", hits.dropped_terms)
                .with("total", hits.total)
                .with("query_translation", hits.translation);
            hits.pmids
        }
    };
    if pmids.is_empty() {
        return Ok(body.nothing("No paper matches the query."));
    }

    let (articles, failure) = read(&call, &pmids).await?;
    if is_search && articles.is_empty() {
        let message = "PubMed found papers, then sent the record of none";
        return Err(ToolError::new(ErrorClass::UnexpectedShape, message));
    }
    warnings
        .extend(failure.iter().map(|error| format!("The abstracts are missing, because {error}")));
    warnings.extend(articles.iter().filter_map(Article::warning));
    Ok(body
        .with("warnings", warnings)
        .with(PARTIAL_FAILURE, failure.map(|error| error.class))
        .with("not_found", missing(&pmids, &articles))
        .results(articles.iter().map(|article| article.record(articles.len()))))
}

/// The papers in the order of `pmids`. Summaries, which have no abstract, stand in for the full
/// records that could not be had, and come with the reason.
async fn read(call: &Call, pmids: &[u64]) -> Result<(Vec<Article>, Option<ToolError>), ToolError> {
    let (mut articles, failure) = match efetch::articles(call, pmids).await {
        Ok(articles) => (articles, None),
        Err(error) => (Vec::new(), Some(error)),
    };
    let missing = missing(pmids, &articles);
    if !missing.is_empty() {
        let summaries = esummary::articles(call, &missing).await;
        articles.extend(summaries.map_err(|error| failure.clone().unwrap_or(error))?);
    }
    let take = |pmid: &u64| {
        let position = articles.iter().position(|article| article.pmid == *pmid)?;
        Some(articles.swap_remove(position))
    };
    Ok((pmids.iter().filter_map(take).collect(), failure))
}

fn missing(pmids: &[u64], articles: &[Article]) -> Vec<u64> {
    let is_missing = |pmid: &u64| articles.iter().all(|article| article.pmid != *pmid);
    pmids.iter().copied().filter(is_missing).collect()
}

fn utility(name: &str, format: &str) -> Request {
    Request::to(&[name]).query("db", "pubmed").query("retmode", format).query("tool", "fred")
}
