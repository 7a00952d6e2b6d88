//! What a message must never repeat: the key, and any credentials in the model's address.

use std::cmp::Reverse;

use percent_encoding::percent_decode_str;
use reqwest::header::HeaderMap;
use url::Url;

/// A shorter user name or query value is no token, and hiding it would blank ordinary words.
const MIN_TOKEN_BYTES: usize = 8;

pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    pub fn new(url: &Url, headers: &HeaderMap) -> Self {
        let in_headers = headers
            .values()
            .filter(|value| value.is_sensitive())
            .filter_map(|value| str::from_utf8(value.as_bytes()).ok())
            .map(|value| value.trim_start_matches("Bearer ").trim_start_matches("Basic "));
        let in_query = (url.query().unwrap_or_default().split('&'))
            .filter_map(|pair| pair.split_once('='))
            .filter_map(|(name, value)| (name != "api-version").then_some(value));
        let tokens = in_query.chain([url.username()]).filter(|text| text.len() >= MIN_TOKEN_BYTES);

        let mut secrets: Vec<String> = (in_headers.chain(url.password()).chain(tokens))
            .filter(|secret| !secret.is_empty())
            .flat_map(|secret| {
                [secret.into(), percent_decode_str(secret).decode_utf8_lossy().into()]
            })
            .collect();
        // One may hold another.
        secrets.sort_by_key(|secret| Reverse(secret.len()));
        Self(secrets)
    }

    pub fn hide(&self, text: String) -> String {
        self.0.iter().fold(text, |text, secret| text.replace(secret, "***"))
    }
}
