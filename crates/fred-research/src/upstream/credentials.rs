//! What goes out with each request, and must not come back in a record.

use reqwest::RequestBuilder;
use url::Url;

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
    pub(super) fn unsign(&self, mut url: Url) -> Url {
        let is_public = |name: &str| self.parameters.iter().all(|(private, _)| private != name);
        let kept: Vec<_> =
            url.query_pairs().into_owned().filter(|(name, _)| is_public(name)).collect();
        url.set_query(None);
        if !kept.is_empty() {
            url.query_pairs_mut().extend_pairs(kept);
        }
        url
    }

    pub(super) fn printable(&self, url: &Url) -> String {
        let mut url = url.clone();
        // Both fail only for a URL with no host, which has no user either.
        let _ = (url.set_username(""), url.set_password(None));
        self.redact(url.as_str())
    }

    pub(super) fn redact(&self, text: &str) -> String {
        match self.key.as_deref() {
            None | Some("") => text.into(),
            Some(key) => text.replace(key, "[key]"),
        }
    }
}
