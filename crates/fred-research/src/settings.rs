//! The `research` section of the configuration.

use std::{
    num::{NonZeroU16, NonZeroU32},
    time::Duration,
};

use serde::Deserialize;
use url::Url;

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ResearchSettings {
    /// Offers the assistant in chat. Off unless asked for, because its questions leave the site.
    pub chat: bool,
    pub runs: RunSettings,
    pub endpoints: Endpoints,
    pub web_search: Option<WebSearchSettings>,
    /// NCBI asks for an address to write to before it blocks a client.
    pub contact_email: Option<String>,
    /// For one request, from connecting to the last byte of the reply.
    pub request_timeout_ms: NonZeroU32,
}

impl Default for ResearchSettings {
    fn default() -> Self {
        Self {
            chat: false,
            runs: RunSettings::default(),
            endpoints: Endpoints::default(),
            web_search: None,
            contact_email: None,
            request_timeout_ms: const { NonZeroU32::new(30_000).expect("it is not zero") },
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RunSettings {
    /// How many runs may go on at once.
    pub slots: NonZeroU16,
    pub time_limit_s: NonZeroU32,
    /// How long a run is kept after its end.
    pub retention_s: NonZeroU32,
}

impl Default for RunSettings {
    fn default() -> Self {
        Self {
            slots: NonZeroU16::MIN,
            time_limit_s: const { NonZeroU32::new(900).expect("it is not zero") },
            retention_s: const { NonZeroU32::new(3600).expect("it is not zero") },
        }
    }
}

impl RunSettings {
    pub(crate) fn time_limit(&self) -> Duration {
        Duration::from_secs(self.time_limit_s.get().into())
    }

    pub(crate) fn retention(&self) -> Duration {
        Duration::from_secs(self.retention_s.get().into())
    }
}

/// Each is the public service unless it is set.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Endpoints {
    pub uniprot: Option<Endpoint>,
    pub pubchem: Option<Endpoint>,
    pub pubmed: Option<Endpoint>,
    pub opentargets: Option<Endpoint>,
    pub reactome: Option<Endpoint>,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WebSearchSettings {
    pub provider: SearchProvider,
    /// Required for SearXNG, which has no public service.
    pub url: Option<Endpoint>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SearchProvider {
    Searxng,
    Brave,
    Ollama,
}

/// An HTTP or HTTPS address.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(try_from = "Url")]
pub struct Endpoint(Url);

impl TryFrom<Url> for Endpoint {
    type Error = &'static str;

    fn try_from(url: Url) -> Result<Self, Self::Error> {
        match url.scheme() {
            "http" | "https" => Ok(Self(url)),
            _ => Err("an endpoint must start with http:// or https://"),
        }
    }
}

impl From<Endpoint> for Url {
    fn from(endpoint: Endpoint) -> Self {
        endpoint.0
    }
}

/// From the environment, never from the file. Not `Debug`, so that it cannot be logged.
#[derive(Clone, Default)]
pub struct ApiKeys {
    /// Optional: it raises PubMed's limit from 3 requests a second to 10.
    pub ncbi: Option<String>,
    /// Brave's or Ollama's.
    pub web_search: Option<String>,
}
