//! A scripted chat model. Its queue, or else a word in the question, picks how it behaves.

use std::{
    collections::VecDeque,
    convert::Infallible,
    sync::{Arc, Mutex},
};

use axum::{
    Json, Router,
    body::Body,
    extract::{DefaultBodyLimit, State},
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
    routing::post,
};
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::sync::Notify;

pub struct MockModel {
    pub url: String,
    state: Arc<Script>,
}

pub enum Scripted {
    /// The `delta` of each chunk.
    Deltas(Vec<Value>),
    /// Sends those, and then nothing.
    Hangs(Vec<Value>),
    Fails(u16, &'static str),
}

impl Scripted {
    /// Calls one of the test assistant's tools.
    pub fn call(tool: &str, milliseconds: u16) -> Self {
        let function = json!({ "name": tool, "arguments": json!({ "milliseconds": milliseconds }).to_string() });
        Self::Deltas(vec![
            json!({ "tool_calls": [{ "index": 0, "id": "same", "function": function }] }),
        ])
    }
}

#[derive(Default)]
struct Script {
    requests: Mutex<Vec<Value>>,
    go_on: Notify,
    queue: Mutex<VecDeque<Scripted>>,
    keys: Mutex<Vec<Option<String>>>,
    open_streams: Arc<()>,
}

impl MockModel {
    pub async fn start() -> Self {
        let state = Arc::new(Script::default());
        let router = Router::new()
            .route("/v1/chat/completions", post(reply))
            .layer(DefaultBodyLimit::disable())
            .with_state(state.clone());
        Self { url: format!("{}/v1", super::serve(router).await), state }
    }

    /// Lets a reply to `!wait` begin, or one to `!pause` finish.
    pub fn go_on(&self) {
        self.state.go_on.notify_one();
    }

    pub fn queue(&self, replies: impl IntoIterator<Item = Scripted>) {
        *self.state.queue.lock().unwrap() = replies.into_iter().collect();
    }

    pub fn requests(&self) -> Vec<Value> {
        self.state.requests.lock().unwrap().clone()
    }

    pub fn last_request(&self) -> Value {
        self.requests().pop().unwrap_or_default()
    }

    pub fn last_key(&self) -> Option<String> {
        self.state.keys.lock().unwrap().last().cloned().unwrap()
    }

    /// The hanging replies that Fred still listens to.
    pub fn open_streams(&self) -> usize {
        Arc::strong_count(&self.state.open_streams) - 1
    }

    /// The text of each message of the last request.
    pub fn last_messages(&self) -> Vec<String> {
        let request = self.last_request();
        let messages = request["messages"].as_array().into_iter().flatten();
        super::each(messages, "/content").into_iter().map(str::to_owned).collect()
    }
}

async fn reply(
    State(script): State<Arc<Script>>,
    headers: HeaderMap,
    Json(request): Json<Value>,
) -> Response {
    let question = request["messages"].as_array().unwrap().last().unwrap()["content"].to_string();
    script.requests.lock().unwrap().push(request);
    script
        .keys
        .lock()
        .unwrap()
        .push(headers.get("authorization").map(|key| key.to_str().unwrap().into()));
    let event = |data: Value| format!("data: {data}\n\n");
    let text = |text| event(json!({ "choices": [{ "delta": { "content": text } }] }));
    let ending = event(json!({ "choices": [{ "finish_reason": "stop" }] }))
        + &event(json!({ "choices": [], "usage": { "prompt_tokens": 7, "completion_tokens": 2 } }))
        + "data: [DONE]\n\n";

    if question.contains("!wait") {
        script.go_on.notified().await;
    }
    let chunks = |deltas: Vec<Value>| -> String {
        deltas.into_iter().map(|delta| event(json!({ "choices": [{ "delta": delta }] }))).collect()
    };
    match script.queue.lock().unwrap().pop_front() {
        Some(Scripted::Deltas(deltas)) => return (chunks(deltas) + &ending).into_response(),
        Some(Scripted::Hangs(deltas)) => {
            let open = script.open_streams.clone();
            let body = stream::iter([chunks(deltas) + ":\n\n"])
                .chain(stream::pending())
                .inspect(move |_| drop(open.clone()));
            return Body::from_stream(body.map(Ok::<_, Infallible>)).into_response();
        }
        Some(Scripted::Fails(status, message)) => {
            let body = Json(json!({ "error": { "message": message } }));
            return (StatusCode::from_u16(status).unwrap(), [("retry-after", "0")], body)
                .into_response();
        }
        None => {}
    }
    if question.contains("!refuse") {
        let message = format!("bad key: {:?}", headers.get("authorization"));
        return (StatusCode::UNAUTHORIZED, Json(json!({ "error": { "message": message } })))
            .into_response();
    } else if question.contains("!cut") {
        return text("It is").into_response();
    } else if question.contains("!mute") {
        return ending.into_response();
    } else if question.contains("!page") {
        return "<html>".into_response();
    }
    let (first, rest) = (text("It is"), text(" so [1].") + &ending);
    let rest = async move {
        if question.contains("!pause") {
            script.go_on.notified().await;
        }
        rest
    };
    Body::from_stream(stream::iter([first]).chain(stream::once(rest)).map(Ok::<_, Infallible>))
        .into_response()
}
