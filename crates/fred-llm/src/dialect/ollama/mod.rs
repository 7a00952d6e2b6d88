//! Ollama's own API. Unlike its OpenAI route, it can size the context and refuse to cut a prompt.

mod request;
mod stream;

use url::Url;

use super::{Dialect, Outgoing, base_path, outgoing::to_json, with_path};
use crate::{ModelSettings, SettingsError, reply::Decoder};

pub(super) struct Ollama;

impl Dialect for Ollama {
    fn endpoint(&self, settings: &ModelSettings) -> Result<Url, SettingsError> {
        let base = base_path(&settings.url, &["/chat/completions", "/v1", "/api/chat", "/api"]);
        Ok(with_path(&settings.url, &format!("{base}/api/chat")))
    }

    fn encode(&self, outgoing: Outgoing<'_>) -> Vec<u8> {
        to_json(&request::Body::new(outgoing))
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::new(stream::LineDecoder)
    }
}
