//! What goes out with each request, and must not come back in a record.

use reqwest::RequestBuilder;
use url::{Url, form_urlencoded};

const REDACTED: &str = "[key]";
/// A shorter value, such as the `1` of `v=1`, occurs by chance.
const SHORTEST_SECRET: usize = 8;

#[derive(Default)]
pub(crate) struct Credentials {
    parameters: Vec<(String, String)>,
    header: Option<(&'static str, String)>,
    key: Option<String>,
}

impl Credentials {
    pub fn key_in_query(name: &str, key: Option<&str>) -> Self {
        Self { key: key.map(Into::into), ..Self::default() }.with_parameter(name, key)
    }

    pub fn key_in_header(name: &'static str, prefix: &str, key: Option<&str>) -> Self {
        let header = key.map(|key| (name, format!("{prefix}{key}")));
        Self { header, key: key.map(Into::into), ..Self::default() }
    }

    pub fn with_parameter(mut self, name: &str, value: Option<&str>) -> Self {
        self.parameters.extend(value.map(|value| (name.into(), value.into())));
        self
    }

    /// Takes over an endpoint's own query, which may be a gateway's token.
    pub(super) fn adopt_query(&mut self, endpoint: &mut Url) {
        self.parameters.extend(endpoint.query_pairs().into_owned());
        endpoint.set_query(None);
    }

    pub(super) fn sign(&self, request: RequestBuilder) -> RequestBuilder {
        let request = request.query(&self.parameters);
        match &self.header {
            Some((name, value)) => request.header(*name, value),
            None => request,
        }
    }

    /// A redirect repeats the parameters that it was sent.
    pub(super) fn unsign(&self, url: Url) -> Url {
        without_parameters(url, |name| self.parameters.iter().any(|(private, _)| private == name))
    }

    pub(super) fn printable(&self, url: &Url) -> String {
        self.redact(without_login(url.clone()).as_str())
    }

    /// A refusal may quote any parameter. In an answer, the same text could be data.
    pub(super) fn redact_refusal(&self, text: &str) -> String {
        let values = self.parameters.iter().map(|(_, value)| value);
        let secrets = values.filter(|value| value.len() >= SHORTEST_SECRET);
        secrets.fold(self.redact(text), |text, secret| text.replace(secret, REDACTED))
    }

    pub(super) fn redact(&self, text: &str) -> String {
        match self.key.as_deref() {
            None | Some("") => text.into(),
            Some(key) => text.replace(key, REDACTED),
        }
    }
}

pub(crate) fn without_login(mut url: Url) -> Url {
    // Both fail only for a URL with no host, which has no user either.
    let _ = (url.set_username(""), url.set_password(None));
    url
}

/// The other parameters keep their spelling.
pub(crate) fn without_parameters(mut url: Url, is_private: impl Fn(&str) -> bool) -> Url {
    let is_public =
        |pair: &&str| !form_urlencoded::parse(pair.as_bytes()).any(|(name, _)| is_private(&name));
    let pairs = url.query().unwrap_or_default().split('&');
    let kept = Vec::from_iter(pairs.filter(is_public)).join("&");
    url.set_query(Some(kept.as_str()).filter(|kept| !kept.is_empty()));
    url
}
