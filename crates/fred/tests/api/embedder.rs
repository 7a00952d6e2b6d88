//! Life without the embedding model, and its arrival.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicUsize, Ordering},
};

use axum::{Router, extract::Path, http::StatusCode, routing::get};
use reqwest::Method;
use serde_json::json;

use crate::support::{Site, each, eventually, serve};

#[derive(Clone, Copy)]
enum Hub {
    Down,
    Tampered,
    Up,
}

#[tokio::test]
async fn keywords_work_and_say_so_until_the_model_arrives() {
    let (hub, requests) = (Arc::new(Mutex::new(Hub::Down)), Arc::new(AtomicUsize::new(0)));
    let (state, counter) = (hub.clone(), requests.clone());
    let file = move |Path((owner, name, _revision, file)): Path<(
        String,
        String,
        String,
        String,
    )>| async move {
        counter.fetch_add(1, Ordering::Relaxed);
        match *state.lock().unwrap() {
            Hub::Down => Err(StatusCode::BAD_GATEWAY),
            Hub::Tampered => Ok(b"other bytes".to_vec()),
            Hub::Up => {
                Ok(std::fs::read(Site::pulled_models().join(owner).join(name).join(file)).unwrap())
            }
        }
    };
    let hub_url =
        serve(Router::new().route("/{owner}/{name}/resolve/{revision}/{*file}", get(file))).await;

    // Offline forbids the hub, and so does having nothing to embed.
    let site = Site::without_embedder().await.with("FRED_HUB_URL", &hub_url);
    assert!(site.run(&["models", "pull"]).await.stderr.contains("offline"));
    let site = site.with("FRED_OFFLINE", false);
    let server = site.serve().await;
    assert!(server.holders_of("anything").await.is_empty());
    assert_eq!(requests.load(Ordering::Relaxed), 0);

    let line = server.upload(&[("trains.md", "Trains leave every hour.")]).await.remove(0);
    assert!(
        line["outcome"] == "added" && line["warnings"][0].as_str().unwrap().contains("keywords"),
        "{line}"
    );
    let search = async |policy| {
        let request = json!({ "question": "trains", "search_policy": policy });
        let response =
            server.request(Method::POST, "~/vector/search").json(&request).send().await.unwrap();
        (response.status().as_u16(), response.headers().contains_key("x-fred-keywords-only"))
    };
    assert_eq!((search("hybrid").await, search("semantic").await), ((200, true), (503, false)));
    let output = site.run(&["search", "trains"]).await;
    assert!(
        output.stdout.contains("trains.md") && output.stderr.contains("keywords alone"),
        "{output:?}"
    );

    *hub.lock().unwrap() = Hub::Tampered;
    let reason = async || server.get("~/status").await["embedder"]["reason"].to_string();
    eventually("the checksum is refused", async || {
        reason().await.contains("checksum").then_some(())
    })
    .await;
    assert!(site.files_under("models").is_empty());

    *hub.lock().unwrap() = Hub::Up;
    eventually("vectors catch up", async || {
        (server.get("~/status").await["documents"]["ready"] == 1).then_some(())
    })
    .await;
    assert_eq!(search("hybrid").await, (200, false));
    assert_eq!(
        each(&server.search(json!({ "question": "railway" })).await, "/file_name"),
        ["trains.md"]
    );
    assert_eq!(site.files_under("models").len(), 2);
}
