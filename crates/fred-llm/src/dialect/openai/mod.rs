//! OpenAI's Chat Completions, which most servers follow with a few differences each.

mod request;
mod stream;

use url::Url;

use super::{Dialect, Outgoing, base_path, outgoing::to_json, with_path};
use crate::{ModelSettings, Provider, SettingsError, reply::Decoder};

const ROUTE: &str = "/chat/completions";

pub(super) struct Openai;

impl Dialect for Openai {
    fn endpoint(&self, settings: &ModelSettings) -> Result<Url, SettingsError> {
        let base = base_path(&settings.url, &[ROUTE]);
        let base = match settings.provider {
            Provider::Azure => &azure_base(settings, base)?,
            _ => base,
        };
        Ok(with_path(&settings.url, &format!("{base}{ROUTE}")))
    }

    fn encode(&self, outgoing: Outgoing<'_>) -> Vec<u8> {
        to_json(&request::Body::new(outgoing))
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::new(stream::ChunkDecoder)
    }
}

/// Azure has a versioned route for each deployment, and one `/openai/v1` for them all.
fn azure_base(settings: &ModelSettings, base: &str) -> Result<String, SettingsError> {
    let is_versioned = settings.url.query_pairs().any(|(name, _)| name == "api-version");
    match base {
        "" | "/openai" if is_versioned => Ok(format!("/openai/deployments/{}", settings.name)),
        "" | "/openai" => Ok("/openai/v1".into()),
        _ if base.contains("/openai/deployments/") && !is_versioned => Err(SettingsError::new(
            "url",
            "must end in ?api-version=... when it names a deployment",
        )),
        _ => Ok(base.into()),
    }
}
