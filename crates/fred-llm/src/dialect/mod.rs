//! The three APIs that providers speak.

mod anthropic;
mod incoming;
mod ollama;
mod openai;
mod outgoing;

pub(crate) use outgoing::Outgoing;
use reqwest::header::HeaderMap;
use url::Url;

use crate::{ModelSettings, Provider, SettingsError, reply::Decoder};

pub(crate) trait Dialect: Sync {
    fn endpoint(&self, settings: &ModelSettings) -> Result<Url, SettingsError>;

    fn headers(&self) -> HeaderMap {
        HeaderMap::new()
    }

    fn encode(&self, outgoing: Outgoing<'_>) -> Vec<u8>;

    fn decoder(&self) -> Box<dyn Decoder>;
}

pub(crate) fn of(provider: Provider) -> &'static dyn Dialect {
    use Provider::*;
    match provider {
        Openai | Azure | Mistral | Vllm | LlamaCpp => &openai::Openai,
        Ollama => &ollama::Ollama,
        Anthropic => &anthropic::Anthropic,
    }
}

/// The header that carries the key, and what comes before the key in it.
pub(crate) fn key_header(provider: Provider) -> (&'static str, &'static str) {
    match provider {
        Provider::Azure => ("api-key", ""),
        Provider::Anthropic => ("x-api-key", ""),
        _ => ("authorization", "Bearer "),
    }
}

/// People paste an address with any part of the route on it. Each of `endings` is removed in turn.
fn base_path<'a>(url: &'a Url, endings: &[&str]) -> &'a str {
    let path = url.path().trim_end_matches('/');
    endings.iter().fold(path, |path, ending| path.strip_suffix(ending).unwrap_or(path))
}

fn with_path(url: &Url, path: &str) -> Url {
    let mut url = url.clone();
    url.set_path(path);
    url
}
