//! Reads a server's own account of a failure. No two providers word or place it alike.

use std::fmt;

use serde_json::Value;

const OVERFLOW_PHRASES: [&str; 12] = [
    "context_length_exceeded",        // OpenAI, Azure
    "exceeds the context window",     // OpenAI
    "maximum context length",         // OpenAI, Mistral, vLLM
    "maximum model length",           // vLLM
    "context length is only",         // vLLM
    "available context size",         // llama.cpp
    "context size has been exceeded", // llama.cpp
    "exceeds the context length",     // Ollama
    "prompt is too long",             // Anthropic
    "exceed context limit",           // Anthropic
    "input is too long",              // Bedrock, behind a gateway
    "input token count",              // Gemini
];

/// Inside a stream there is no status, so these stand for 408, 429 and 5xx.
const OUTAGE_TYPES: [&str; 6] = [
    "api_error",
    "overloaded_error",
    "rate_limit_error",
    "rate_limit_exceeded",
    "server_error",
    "timeout_error",
];

/// Displays as the server's sentence, then a remedy if one is known.
#[derive(Debug)]
pub struct Complaint {
    pub(crate) message: String,
    pub(crate) cause: Cause,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    ContextOverflow,
    Outage,
    Key,
    Address,
    Redirect,
    /// Signed reasoning is valid only for its own model, and while nothing before it has changed.
    StaleMemo,
    ReasoningSwitch,
    Unknown,
}

impl Complaint {
    pub(crate) fn read(status: Option<u16>, body: &[u8]) -> Self {
        let json: Value = serde_json::from_slice(body).unwrap_or_default();
        let body = String::from_utf8_lossy(body);
        let error = json.get("error").filter(|error| !error.is_null()).unwrap_or(&json);
        let sentence =
            [&error["message"], error, &error["detail"]].into_iter().find_map(Value::as_str);
        let message = match sentence.unwrap_or(&body).trim() {
            "" => "no reason given",
            message => message,
        };

        let labels =
            [&error["type"], &error["code"]].map(|label| label.as_str().unwrap_or_default());
        let words = format!("{message} {}", labels.join(" ")).to_lowercase();
        let says = |phrase: &str| words.contains(phrase);
        let cause = match status.map(u64::from).or(error["code"].as_u64()) {
            // A limit on tokens per minute may be worded like one on a prompt.
            Some(408 | 429) => Cause::Outage,
            _ if OVERFLOW_PHRASES.into_iter().any(says) => Cause::ContextOverflow,
            Some(500..=599) => Cause::Outage,
            Some(401 | 403) => Cause::Key,
            Some(404 | 405) => Cause::Address,
            Some(300..=399) => Cause::Redirect,
            None if labels.iter().any(|label| OUTAGE_TYPES.contains(label)) => Cause::Outage,
            _ if says("signature") && says("thinking") => Cause::StaleMemo,
            _ if says("thinking") || says("reasoning_effort") => Cause::ReasoningSwitch,
            _ => Cause::Unknown,
        };
        Self { message: message.into(), cause }
    }
}

impl fmt::Display for Complaint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let remedy = match self.cause {
            Cause::ContextOverflow => {
                "set its context_tokens (--model-context-tokens) to the model's context size"
            }
            Cause::Outage => "try again shortly",
            Cause::Key => "check its API key (by default FRED_MODEL_API_KEY)",
            Cause::Address => {
                "check its name (--model) and its url (--model-url), which usually ends in /v1"
            }
            Cause::Redirect => "redirects are not followed, so give the final url (--model-url)",
            Cause::ReasoningSwitch => {
                "check that the model takes its reasoning_effort, or remove it"
            }
            Cause::StaleMemo | Cause::Unknown => return formatter.write_str(&self.message),
        };
        write!(formatter, "{}; {remedy}", self.message.trim_end_matches('.'))
    }
}
