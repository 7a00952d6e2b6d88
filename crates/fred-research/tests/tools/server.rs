//! A scripted stand-in for every outside service, and Fred's lookups pointed at it.

use std::{
    future::pending,
    sync::{Arc, Mutex},
    time::Instant,
};

use axum::{
    Router,
    http::{HeaderMap, HeaderName, StatusCode, Uri},
};
use fred_research::{ApiKeys, Lookups};
use fred_sdk::{Caller, RuntimeContext, Tool, ToolContext, TurnContext, UpstreamRequest};
use serde_json::{Value, json};
use tokio::{net::TcpListener, task::JoinHandle};
use url::form_urlencoded;

pub const KEY: &str = "s3cr3t-0123456789";

#[derive(Clone)]
pub struct Asked {
    pub path: String,
    pub query: String,
    pub headers: HeaderMap,
    pub body: String,
    pub at: Instant,
}

impl Asked {
    /// From the query or a form.
    pub fn parameter(&self, name: &str) -> Option<String> {
        let mut pairs = [&self.query, &self.body]
            .into_iter()
            .flat_map(|it| form_urlencoded::parse(it.as_bytes()));
        pairs.find(|(key, _)| key == name).map(|(_, value)| value.into())
    }
}

#[derive(Clone)]
pub struct Answer {
    /// None for a server that never answers.
    status: Option<StatusCode>,
    headers: HeaderMap,
    body: String,
}

impl Answer {
    pub fn new(status: u16, media_type: &str, body: impl ToString) -> Self {
        let status = Some(status.try_into().expect("a status"));
        Self { status, headers: HeaderMap::new(), body: body.to_string() }
            .header("content-type", media_type)
    }

    pub fn json(status: u16, body: impl ToString) -> Self {
        Self::new(status, "application/json", body)
    }

    pub fn xml(body: impl ToString) -> Self {
        Self::new(200, "text/xml", body)
    }

    pub fn silence() -> Self {
        Self { status: None, ..Self::json(200, "") }
    }

    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.insert(HeaderName::from_static(name), value.parse().expect("a header value"));
        self
    }
}

pub struct Server {
    pub url: String,
    asked: Arc<Mutex<Vec<Asked>>>,
    task: JoinHandle<()>,
}

impl Server {
    /// `script` is given each request, and the number of those before it.
    pub async fn start(script: impl Fn(&Asked, usize) -> Answer + Send + Sync + 'static) -> Self {
        let (asked, script) = (Arc::<Mutex<Vec<Asked>>>::default(), Arc::new(script));
        let log = asked.clone();
        let handler = move |uri: Uri, headers: HeaderMap, body: String| {
            let (path, query) = (uri.path().into(), uri.query().unwrap_or_default().into());
            let request = Asked { path, query, headers, body, at: Instant::now() };
            let mut log = log.lock().expect("no script panicked");
            let answer = script(&request, log.len());
            log.push(request);
            async move {
                match answer.status {
                    Some(status) => (status, answer.headers, answer.body),
                    None => pending().await,
                }
            }
        };
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
        let url = format!("http://{}", listener.local_addr().expect("an address"));
        let serve = async {
            axum::serve(listener, Router::new().fallback(handler)).await.expect("it serves")
        };
        Self { url, asked, task: tokio::spawn(serve) }
    }

    pub async fn always(answer: Answer) -> Self {
        Self::start(move |_, _| answer.clone()).await
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.asked.lock().expect("no script panicked").clone()
    }

    pub fn settings(&self) -> Value {
        let at = |path| format!("{}/{path}", self.url);
        json!({
            "endpoints": {
                "uniprot": at("uniprot"),
                "pubchem": at("pubchem"),
                "pubmed": at("pubmed/"),
                "opentargets": at("opentargets"),
                "reactome": at("reactome"),
            },
            "web_search": {"provider": "searxng", "url": at("web")},
        })
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> Called {
        call(&lookups(self.settings()).tools(), None, tool, arguments).await
    }

    pub async fn ask(&self, tool: &str, query: &str) -> Called {
        self.call(tool, json!({"query": query})).await
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// Offline, so that an endpoint that a test leaves unset is never reached.
pub fn lookups(settings: Value) -> Lookups {
    let keys = ApiKeys { ncbi: Some(KEY.into()), web_search: Some(KEY.into()) };
    Lookups::new(&serde_json::from_value(settings).expect("valid settings"), &keys, true)
}

pub struct Called {
    pub text: String,
    pub body: Value,
    pub requests: Vec<UpstreamRequest>,
}

impl Called {
    /// `OK`, `EMPTY` or the class of the error.
    pub fn ending(&self) -> &str {
        self.body["error_class"].as_str().or(self.body["outcome"].as_str()).expect("an outcome")
    }

    pub fn first(&self) -> &Value {
        assert_eq!(self.ending(), "OK", "{}", self.text);
        &self.body["results"][0]
    }
}

/// Also checks what must hold for every call.
pub async fn call(tools: &[Tool], session: Option<&str>, name: &str, arguments: Value) -> Called {
    let (caller, session_id) = (Caller::new(()), session.map(Into::into));
    let context = ToolContext::new(Arc::new(TurnContext {
        caller,
        session_id,
        request: RuntimeContext::default(),
    }));
    let tool = tools.iter().find(|tool| tool.spec().name == name).expect("a tool of that name");
    let (outcome, text) = match tool.call(context.clone(), arguments).await {
        Ok(output) => (if output.is_empty { "EMPTY" } else { "OK" }, output.content),
        Err(error) => ("ERROR", error.body()),
    };
    let requests = context.take_requests();
    assert!(text.starts_with(&format!(r#"{{"outcome":"{outcome}""#)), "{text}");
    assert!(!format!("{text}{requests:?}").contains(KEY), "the key leaked: {text} {requests:?}");
    Called { body: serde_json::from_str(&text).expect("a body is JSON"), text, requests }
}

/// Asserts that `actual` has what `expected` has. A list may go on after those expected.
#[track_caller]
pub fn assert_holds(actual: &Value, expected: Value) {
    fn holds(actual: &Value, expected: &Value) -> bool {
        match expected {
            Value::Object(fields) => fields.iter().all(|(key, field)| holds(&actual[key], field)),
            Value::Array(items) => {
                items.iter().enumerate().all(|(index, item)| holds(&actual[index], item))
            }
            _ => actual == expected,
        }
    }
    assert!(holds(actual, &expected), "expected {expected}\nin {actual}");
}
