mod model;
mod server;
mod site;

use std::time::{Duration, Instant};

pub use model::MockModel;
use serde_json::Value;
pub use server::{ASSISTANT, RAG_EXPERT, Server};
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

/// Serves `router` on loopback for the rest of the test.
pub async fn serve(router: axum::Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router).into_future());
    url
}
