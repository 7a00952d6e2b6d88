mod model;
mod science;
mod server;
mod site;

use std::time::{Duration, Instant};

pub use model::{MockModel, Scripted};
pub use science::{Bench, Databases};
use serde_json::Value;
pub use server::{ASSISTANT, HARNESS, RAG_EXPERT, Server};
pub use site::{Output, Site};

/// Polls until `probe` gives a value. The deadline only turns a hang into a failure.
pub async fn eventually<T>(what: &str, probe: impl AsyncFn() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        if let Some(value) = probe().await {
            return value;
        }
        assert!(Instant::now() < deadline, "never happened: {what}");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

/// The text at `pointer` in each item of a list.
pub fn each<'a>(items: impl IntoIterator<Item = &'a Value>, pointer: &str) -> Vec<&'a str> {
    items
        .into_iter()
        .map(|item| item.pointer(pointer).and_then(Value::as_str).unwrap_or(""))
        .collect()
}

/// Deltas that were ready together come as one, so tests compare them joined.
pub fn joined_deltas(events: &[Value]) -> String {
    each(events.iter().filter(|event| event["kind"] == "assistant_delta"), "/delta").concat()
}

/// The events' kinds, with each run of one kind as one.
pub fn kinds(events: &[Value]) -> Vec<&str> {
    let mut kinds = each(events, "/kind");
    kinds.dedup();
    kinds
}

/// A server with no embedder and no chat model.
pub async fn started() -> (Site, Server) {
    let site = Site::without_embedder().await;
    let server = site.serve().await;
    (site, server)
}

/// Asserts the status, and that the reason holds `words`.
#[track_caller]
pub fn refused((status, reply): (u16, Value), expected: u16, words: &str) {
    assert!(status == expected && reply["detail"].to_string().contains(words), "{status} {reply}");
}

/// A server with no embedder, whose chat model is a mock.
pub async fn with_model() -> (Site, Server, MockModel) {
    let model = MockModel::start().await;
    let site = Site::without_embedder()
        .await
        .with_model(&model.url)
        .with("FRED_MODEL_API_KEY", "sk-hidden");
    let server = site.serve().await;
    (site, server, model)
}

/// Serves `router` on loopback for the rest of the test.
pub async fn serve(router: axum::Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router).into_future());
    url
}
