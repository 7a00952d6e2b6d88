//! Sends a request to `/chat/completions`.

use std::time::Duration;

use fred_sdk::Message;
use serde_json::json;
use url::Url;

use crate::{ModelError, Reply, client_for, error::root_cause, wire};

/// A model on a CPU may read a long prompt for minutes before its first token.
const SILENCE_LIMIT: Duration = Duration::from_secs(300);

pub struct ModelSettings {
    /// The address before `/chat/completions`.
    pub url: Url,
    pub name: String,
    pub api_key: Option<String>,
    pub context_tokens: usize,
}

pub struct ChatModel {
    http: reqwest::Client,
    settings: ModelSettings,
    endpoint: Url,
}

impl ChatModel {
    pub fn new(settings: ModelSettings) -> reqwest::Result<Self> {
        let http = client_for(&settings.url).read_timeout(SILENCE_LIMIT).build()?;
        let mut endpoint = settings.url.clone();
        let base = settings.url.path().trim_end_matches('/').trim_end_matches("/chat/completions");
        endpoint.set_path(&format!("{base}/chat/completions"));
        Ok(Self { http, settings, endpoint })
    }

    pub fn name(&self) -> &str {
        &self.settings.name
    }

    pub fn context_tokens(&self) -> usize {
        self.settings.context_tokens
    }

    pub async fn reply(&self, messages: &[Message]) -> Result<Reply, ModelError> {
        let mut request = self.http.post(self.endpoint.clone()).json(&json!({
            "model": self.settings.name,
            "messages": messages,
            "stream": true,
            "stream_options": { "include_usage": true },
        }));
        if let Some(key) = &self.settings.api_key {
            request = request.bearer_auth(key);
        }
        let response = request.send().await.map_err(|error| ModelError::Unreachable {
            // The rest of the address may hold a password or a key.
            url: self.endpoint.origin().ascii_serialization(),
            cause: root_cause(&error),
        })?;

        let status = response.status();
        if !status.is_success() {
            let mut message = wire::error_message(&response.text().await.unwrap_or_default());
            if let Some(key) = &self.settings.api_key {
                message = message.replace(key, "(the key)");
            }
            return Err(ModelError::Refused { status: status.as_u16(), message });
        }
        Ok(Reply::new(response))
    }
}
