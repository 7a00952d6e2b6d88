//! A whole reply, and the class of error for each way in which it can be unreadable.

use std::time::{Duration, SystemTime};

use fred_sdk::{ErrorClass, ToolError};
use reqwest::{StatusCode, header::HeaderMap};
use roxmltree::{Document, ParsingOptions};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::record::label;

/// Where the services put the reason for a failure. Nothing else of such a body is repeated,
/// because NCBI's also holds the caller's key or IP address.
const REASONS: [&str; 7] = [
    "/messages/0",
    "/Fault/Details/0",
    "/Fault/Message",
    "/errors/0/message",
    "/syntaxError",
    "/error/detail",
    "/error",
];

pub(crate) struct Reply {
    pub(super) service: &'static str,
    pub(super) headers: HeaderMap,
    /// The status is one that the request can be answered with.
    pub(super) is_answer: bool,
    pub status: StatusCode,
    pub text: String,
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T, ToolError> {
        self.require_answer()?;
        let value: Value =
            serde_json::from_str(&self.text).map_err(|error| self.unreadable("json", error))?;
        match reason_in(&value) {
            Some(reason) => Err(self.reported(reason)),
            None => self.shaped(value),
        }
    }

    pub fn shaped<T: DeserializeOwned>(&self, value: Value) -> Result<T, ToolError> {
        serde_json::from_value(value).map_err(|error| self.wrong_shape(error))
    }

    /// The DTD that the document names is not fetched.
    pub fn xml(&self) -> Result<Document<'_>, ToolError> {
        self.require_answer()?;
        let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
        match Document::parse_with_options(self.text.trim_start(), options) {
            Ok(page) if page.root_element().has_tag_name("html") => Err(self.wrong_type("xml")),
            Ok(document) => Ok(document),
            Err(error) => Err(self.unreadable("xml", error)),
        }
    }

    /// The text at `pointer`, if this is a JSON reply with that status. It tells a service's own
    /// "not found" from that of a proxy.
    pub fn failure_text(&self, status: StatusCode, pointer: &str) -> Option<String> {
        let body = (self.status == status).then(|| self.untyped())?;
        body.pointer(pointer)?.as_str().map(Into::into)
    }

    pub fn is_of_type(&self, format: &str) -> bool {
        self.media_type().to_lowercase().contains(format)
    }

    pub fn reported(&self, reason: &str) -> ToolError {
        self.error(ErrorClass::UpstreamReportedError, &format!("reported an error: {reason}"))
    }

    pub fn wrong_shape(&self, detail: impl ToString) -> ToolError {
        let problem = format!("sent a reply of an unexpected shape: {}", detail.to_string());
        self.error(ErrorClass::UnexpectedShape, &problem)
    }

    /// The status and the service's reason for it, as an error of `class`.
    pub fn refusal(&self, class: ErrorClass) -> ToolError {
        let mut problem = format!("answered HTTP {}", self.status);
        if let Some(pause) = self.retry_after() {
            problem += &format!(" and asked for a pause of {} s", pause.as_secs());
        }
        if let Some(reason) = reason_in(&self.untyped()) {
            problem += &format!(": {reason}");
        }
        self.error(class, &problem)
    }

    pub(super) fn error(&self, class: ErrorClass, problem: &str) -> ToolError {
        ToolError::new(class, label(&format!("{} {problem}", self.service)))
    }

    pub(super) fn is_passing_failure(&self) -> bool {
        matches!(self.status.as_u16(), 429 | 500 | 502 | 503 | 504)
    }

    pub(super) fn retry_after(&self) -> Option<Duration> {
        let value = self.header("retry-after")?.trim();
        let until_date =
            || httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).ok();
        value.parse().ok().map(Duration::from_secs).or_else(until_date)
    }

    /// PubChem grades its load by colour, before it starts to refuse.
    pub(super) fn advised_pause(&self) -> Option<Duration> {
        let grades = self.header("x-throttling-control")?;
        [("Black", 10), ("Red", 5), ("Yellow", 1)].into_iter().find_map(|(colour, seconds)| {
            grades.contains(colour).then(|| Duration::from_secs(seconds))
        })
    }

    fn require_answer(&self) -> Result<(), ToolError> {
        if self.is_answer { Ok(()) } else { Err(self.refusal(ErrorClass::UpstreamStatus)) }
    }

    fn untyped(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_default()
    }

    fn media_type(&self) -> &str {
        self.header("content-type").unwrap_or("no content type")
    }

    fn unreadable(&self, format: &str, error: impl ToString) -> ToolError {
        if !self.is_of_type(format) {
            return self.wrong_type(format);
        }
        let problem =
            format!("sent {} that cannot be read: {}", format.to_uppercase(), error.to_string());
        self.error(ErrorClass::UnparseableBody, &problem)
    }

    fn wrong_type(&self, format: &str) -> ToolError {
        let problem = format!(
            "sent something other than {} ({}); the endpoint may be wrong, or a proxy answered",
            format.to_uppercase(),
            self.media_type()
        );
        self.error(ErrorClass::UnexpectedContentType, &problem)
    }
}

fn reason_in(body: &Value) -> Option<&str> {
    REASONS.iter().find_map(|pointer| body.pointer(pointer)?.as_str())
}
