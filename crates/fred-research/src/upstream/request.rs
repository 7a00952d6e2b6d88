//! A request below a service's endpoint. Every part of it is encoded, so text stays text.

use reqwest::Method;
use serde_json::Value;
use url::{Url, form_urlencoded};

const JSON: &str = "application/json";
const ATTEMPTS: u32 = 3;

pub(crate) struct Request {
    path: Vec<String>,
    query: Vec<(&'static str, String)>,
    pub(super) body: Option<Body>,
    pub(super) accept: &'static str,
    pub(super) attempts: u32,
    pub(super) reads_see_other: bool,
}

pub(super) struct Body {
    pub media_type: &'static str,
    pub text: String,
}

impl Request {
    pub fn to(path: &[&str]) -> Self {
        Self {
            path: path.iter().map(ToString::to_string).collect(),
            query: Vec::new(),
            body: None,
            accept: JSON,
            attempts: ATTEMPTS,
            reads_see_other: false,
        }
    }

    pub fn query(mut self, name: &'static str, value: impl ToString) -> Self {
        self.query.push((name, value.to_string()));
        self
    }

    pub fn post_json(self, body: &Value) -> Self {
        Self { body: Some(Body { media_type: JSON, text: body.to_string() }), ..self }
    }

    pub fn post_form(self, name: &str, value: &str) -> Self {
        let text =
            form_urlencoded::Serializer::new(String::new()).append_pair(name, value).finish();
        Self { body: Some(Body { media_type: "application/x-www-form-urlencoded", text }), ..self }
    }

    pub fn accept(self, accept: &'static str) -> Self {
        Self { accept, ..self }
    }

    pub fn without_retries(self) -> Self {
        Self { attempts: 1, ..self }
    }

    /// A 303 that has a body is the answer, and is not followed.
    pub fn reading_see_other(self) -> Self {
        Self { reads_see_other: true, ..self }
    }

    pub(super) fn method(&self) -> Method {
        if self.body.is_some() { Method::POST } else { Method::GET }
    }

    pub(super) fn url(&self, endpoint: &Url) -> Url {
        let mut url = endpoint.clone();
        if !self.path.is_empty() {
            url.path_segments_mut()
                .expect("an HTTP URL has a path")
                .pop_if_empty()
                .extend(&self.path);
        }
        if !self.query.is_empty() {
            url.query_pairs_mut().extend_pairs(&self.query);
        }
        url
    }
}
