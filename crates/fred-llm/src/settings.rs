//! Where a model is, and how to ask it.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::ToSchema;

use crate::http::CONNECT_LIMIT;

const MIN_CONTEXT_TOKENS: usize = 1024;
const MAX_RETRIES: u8 = 10;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ModelSettings {
    #[serde(default)]
    pub provider: Provider,
    #[schema(value_type = String)]
    pub url: Url,
    /// The model's name on that server.
    pub name: String,
    #[serde(default = "default_context_tokens")]
    pub context_tokens: usize,
    pub max_output_tokens: Option<u32>,
    pub temperature: Option<f64>,
    /// Declares that reasoning can be switched, and how much of it the model does when it is on.
    pub reasoning_effort: Option<Effort>,
    /// The profile that answers when this one cannot be reached.
    pub fallback: Option<String>,
    /// 2 if absent.
    pub retries: Option<u8>,
    /// 10 if absent.
    pub connect_timeout_s: Option<u16>,
    /// The longest silence; 300 if absent.
    pub idle_timeout_s: Option<u16>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Provider {
    /// OpenAI, and any server that follows it and is not named below.
    #[default]
    Openai,
    Azure,
    Mistral,
    Vllm,
    LlamaCpp,
    Ollama,
    Anthropic,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Effort {
    Low,
    Medium,
    High,
}

#[derive(Debug, thiserror::Error)]
#[error("{field} {problem}")]
pub struct SettingsError {
    pub field: &'static str,
    pub problem: String,
}

fn default_context_tokens() -> usize {
    8192
}

impl ModelSettings {
    pub fn new(url: Url, name: String) -> Self {
        Self {
            provider: Provider::default(),
            url,
            name,
            context_tokens: default_context_tokens(),
            max_output_tokens: None,
            temperature: None,
            reasoning_effort: None,
            fallback: None,
            retries: None,
            connect_timeout_s: None,
            idle_timeout_s: None,
        }
    }

    pub(crate) fn retries(&self) -> u8 {
        self.retries.unwrap_or(2)
    }

    pub(crate) fn connect_limit(&self) -> Duration {
        self.connect_timeout_s.map_or(CONNECT_LIMIT, |seconds| Duration::from_secs(seconds.into()))
    }

    /// A model on a CPU may read a long prompt for minutes before its first token.
    pub(crate) fn idle_limit(&self) -> Duration {
        Duration::from_secs(self.idle_timeout_s.unwrap_or(300).into())
    }

    pub(crate) fn check(&self) -> Result<(), SettingsError> {
        let invalid = |field, problem: &str| Err(SettingsError::new(field, problem));
        if !matches!(self.url.scheme(), "http" | "https") {
            return invalid("url", "must start with http:// or https://");
        }
        if self.name.trim().is_empty() {
            return invalid("name", "must not be empty");
        }
        if self.context_tokens < MIN_CONTEXT_TOKENS {
            return invalid("context_tokens", &format!("must be {MIN_CONTEXT_TOKENS} or more"));
        }
        let room = 1..self.context_tokens;
        if self.max_output_tokens.is_some_and(|tokens| !room.contains(&(tokens as usize))) {
            return invalid("max_output_tokens", "must be 1 or more, and less than context_tokens");
        }
        let hottest = if self.provider == Provider::Anthropic { 1.0 } else { 2.0 };
        if self.temperature.is_some_and(|temperature| !(0.0..=hottest).contains(&temperature)) {
            return invalid("temperature", &format!("must be from 0 to {hottest}"));
        }
        if self.retries() > MAX_RETRIES {
            return invalid("retries", &format!("must be {MAX_RETRIES} or fewer"));
        }
        if self.connect_limit().is_zero() {
            return invalid("connect_timeout_s", "must be 1 or more");
        }
        if self.idle_limit().is_zero() {
            return invalid("idle_timeout_s", "must be 1 or more");
        }
        Ok(())
    }
}

impl SettingsError {
    pub(crate) fn new(field: &'static str, problem: &str) -> Self {
        Self { field, problem: problem.into() }
    }
}
