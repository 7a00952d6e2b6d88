//! A scripted chat model. A word in the question picks how it behaves.

use std::{
    convert::Infallible,
    sync::{Arc, Mutex},
};

use axum::{
    Json, Router,
    body::Body,
    extract::State,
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

#[derive(Default)]
struct Script {
    requests: Mutex<Vec<Value>>,
    go_on: Notify,
}

impl MockModel {
    pub async fn start() -> Self {
        let state = Arc::new(Script::default());
        let router =
            Router::new().route("/v1/chat/completions", post(reply)).with_state(state.clone());
        Self { url: format!("{}/v1", super::serve(router).await), state }
    }

    /// Lets a reply to `!pause` finish.
    pub fn go_on(&self) {
        self.state.go_on.notify_one();
    }

    /// The text of each message of the last request.
    pub fn last_messages(&self) -> Vec<String> {
        let request = self.state.requests.lock().unwrap().last().cloned().unwrap_or_default();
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
    let event = |data: Value| format!("data: {data}\n\n");
    let text = |text| event(json!({ "choices": [{ "delta": { "content": text } }] }));
    let ending = event(json!({ "choices": [{ "finish_reason": "stop" }] }))
        + &event(json!({ "choices": [], "usage": { "prompt_tokens": 7, "completion_tokens": 2 } }))
        + "data: [DONE]\n\n";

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
