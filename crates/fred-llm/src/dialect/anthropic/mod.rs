//! Anthropic's Messages API.

mod memo;
mod request;
mod stream;

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use url::Url;

use super::{Dialect, Outgoing, base_path, outgoing::to_json, with_path};
use crate::{ModelSettings, SettingsError, reply::Decoder};

/// The next version refuses any temperature.
const VERSION: &str = "2023-06-01";

pub(super) struct Anthropic;

impl Dialect for Anthropic {
    fn endpoint(&self, settings: &ModelSettings) -> Result<Url, SettingsError> {
        let base = base_path(&settings.url, &["/messages", "/v1"]);
        Ok(with_path(&settings.url, &format!("{base}/v1/messages")))
    }

    fn headers(&self) -> HeaderMap {
        let name = HeaderName::from_static("anthropic-version");
        HeaderMap::from_iter([(name, HeaderValue::from_static(VERSION))])
    }

    fn encode(&self, outgoing: Outgoing<'_>) -> Vec<u8> {
        to_json(&request::Body::new(outgoing))
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::<stream::EventDecoder>::default()
    }
}
