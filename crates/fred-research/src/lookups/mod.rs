//! The six tools that ask outside services.

mod html;
mod opentargets;
mod organism;
mod pubchem;
mod pubmed;
mod reactome;
mod uniprot;
mod web;

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use fred_sdk::{ErrorClass, Tool, ToolError, ToolResult};
use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use url::Url;

use crate::{
    ApiKeys, Endpoint, Probe, ResearchSettings,
    upstream::{Call, Credentials, Upstream},
};

/// Build it once for the process: its clones and its tools share each service's rate limit.
#[derive(Clone)]
pub struct Lookups {
    databases: [Database; 5],
    web_search: Tool,
}

#[derive(Clone)]
struct Database {
    name: &'static str,
    tool: Tool,
    /// A query that cannot come back empty from the real database.
    known_query: &'static str,
}

impl Lookups {
    /// Touches neither the network nor the disk. If `offline`, only endpoints that are set work.
    pub fn new(settings: &ResearchSettings, keys: &ApiKeys, offline: bool) -> Self {
        let site = Site { settings, keys, offline };
        let databases = [
            uniprot::database(&site),
            pubchem::database(&site),
            pubmed::database(&site),
            opentargets::database(&site),
            reactome::database(&site),
        ];
        Self { databases, web_search: web::tool(&site) }
    }

    pub fn tools(&self) -> Vec<Tool> {
        let databases = self.databases.iter().map(|database| &database.tool);
        databases.chain([&self.web_search]).cloned().collect()
    }

    /// Tries each of the five databases with one known lookup, all at once.
    pub async fn probe(&self) -> Vec<Probe> {
        let databases = self.databases.iter();
        join_all(databases.map(|it| Probe::run(it.name, &it.tool, it.known_query))).await
    }
}

/// What this installation says about reaching the outside.
struct Site<'a> {
    settings: &'a ResearchSettings,
    keys: &'a ApiKeys,
    offline: bool,
}

/// What is true of a service wherever Fred runs.
struct Service {
    name: &'static str,
    /// The key, below `research`, of its address.
    setting: &'static str,
    public_url: Option<&'static str>,
    interval: Duration,
}

/// A service, or the reason that its tool gives for not asking it.
struct Access(Result<Arc<Upstream>, ToolError>);

impl Site<'_> {
    fn access(
        &self,
        service: &Service,
        endpoint: Option<&Endpoint>,
        credentials: Credentials,
    ) -> Access {
        let Service { name, setting, public_url, interval } = *service;
        let url = match (endpoint, public_url) {
            (Some(endpoint), _) => endpoint.clone().into(),
            (None, None) => return Access::denied(format!("{name} needs research.{setting}")),
            (None, Some(_)) if self.offline => {
                return Access::denied(format!(
                    "Fred is offline, and research.{setting} is not set"
                ));
            }
            (None, Some(url)) => Url::parse(url).expect("a public address is a URL"),
        };
        let time_limit = Duration::from_millis(self.settings.request_timeout_ms.get().into());
        Access(Ok(Arc::new(Upstream::new(name, url, credentials, interval, time_limit))))
    }
}

impl Access {
    fn denied(reason: impl ToString) -> Self {
        Self(Err(ToolError::new(ErrorClass::NotConfigured, reason)))
    }

    fn tool<A, F>(
        self,
        name: &str,
        description: &str,
        run: impl Fn(Call, A) -> F + Send + Sync + 'static,
    ) -> Tool
    where
        A: DeserializeOwned + JsonSchema,
        F: Future<Output = ToolResult> + Send + 'static,
    {
        Tool::lookup(name, description, move |context, arguments| {
            let running = self.0.clone().map(|upstream| run(Call { upstream, context }, arguments));
            async { running?.await }
        })
    }
}

fn invalid_argument(message: impl ToString) -> ToolError {
    ToolError::new(ErrorClass::InvalidArgument, message)
}

fn comma_separated(ids: &[u64]) -> String {
    ids.iter().map(u64::to_string).collect::<Vec<_>>().join(",")
}

/// The items in their order, each once.
fn distinct<T: Ord + Clone>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = BTreeSet::new();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}
