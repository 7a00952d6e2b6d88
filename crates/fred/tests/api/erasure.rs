use futures_util::StreamExt;
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{ASSISTANT, HARNESS, MockModel, RAG_EXPERT, Server, Site, each};

const MARKER: &str = "xq7marker";

/// Every file of the data folder and row of the journal that holds the marker.
async fn traces(site: &Site) -> Vec<String> {
    let holds_marker = |file: &_| {
        String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).contains(MARKER)
    };
    let files: Vec<_> = site.files_under("data").into_iter().filter(holds_marker).collect();
    let rows = site
        .sql(&format!("SELECT kind FROM journal WHERE step || sources LIKE '%{MARKER}%'"))
        .await;
    files.iter().map(|file| file.display().to_string()).chain(rows).collect()
}

#[tokio::test]
async fn a_deleted_document_is_hidden_at_once_and_then_leaves_no_trace() {
    let site = Site::new().await;
    let server = site.serve().await;
    server.add("kept.md", "The lobby door code is 1234.").await;
    let id = server
        .add(&format!("{MARKER}.md"), &format!("# {MARKER}\nThe vault door code is {MARKER}."))
        .await;
    server.turn(RAG_EXPERT, "s", "What is the door code?").await;
    assert!(traces(&site).await.len() >= 3);

    assert_eq!(server.delete(&format!("~/documents/metadata/{id}")).await, 204);
    assert_eq!(server.holders_of("door code").await, ["kept.md"]);
    for route in ["documents/metadata", "markdown", "raw_content"] {
        assert_eq!(server.call(Method::GET, &format!("~/{route}/{id}"), Value::Null).await.0, 404);
    }

    site.await_tasks_of("erasure").await;
    assert_eq!(traces(&site).await, [] as [&str; 0]);
    let answer = server.history("s").await.pop().unwrap();
    let mut titles = each(answer["metadata"]["sources"].as_array().unwrap(), "/title");
    titles.sort_unstable();
    assert_eq!(titles, ["Deleted document", "kept.md"]);
    let audited = site
        .sql(&format!("SELECT action FROM audit_log WHERE subject_id = '{id}' ORDER BY id"))
        .await;
    assert_eq!(audited, ["document.added", "document.deleted", "erasure.completed"]);
}

#[tokio::test]
async fn an_answer_under_way_does_not_bring_an_erased_passage_back() {
    let model = MockModel::start().await;
    let site = Site::without_embedder().await.with_model(&model.url);
    let server = site.serve().await;
    let id = server.add("vault.md", &format!("The code is {MARKER}.")).await;
    let mut events = server.start_turn(RAG_EXPERT, "s", "code !pause").await;
    while events.next().await.unwrap()["kind"] != "assistant_delta" {}

    server.delete(&format!("~/documents/metadata/{id}")).await;
    site.await_tasks_of("erasure").await;
    model.go_on();
    assert_eq!(events.collect::<Vec<_>>().await.last().unwrap()["content"], "It is so [1].");
    assert_eq!(traces(&site).await, [] as [&str; 0]);
}

#[tokio::test]
async fn a_paused_turn_keeps_no_erased_passage_and_does_not_go_on_with_one() {
    let site = Site::without_embedder().await;
    let server = site.serve().await;
    let id = server.add("vault.md", &format!("The code is {MARKER}.")).await;
    let pause = server.turn(HARNESS, "s", "document code").await.pop().unwrap();
    assert!(pause.to_string().contains(MARKER));

    server.delete(&format!("~/documents/metadata/{id}")).await;
    site.await_tasks_of("erasure").await;
    let last =
        server.events(Server::resumption("s", &pause, json!("confirm"))).await.pop().unwrap();
    assert!(last["message"].as_str().unwrap().contains("documents have changed"), "{last}");
    assert_eq!(traces(&site).await, [] as [&str; 0]);
}

#[tokio::test]
async fn documents_deleted_while_they_are_ingested_stay_deleted() {
    let site = Site::new().await;
    let server = site.serve().await;
    let names: Vec<_> = (0..30).map(|n| format!("drop/{n}.md")).collect();
    let files: Vec<_> = names.iter().map(|name| (name.as_str(), MARKER)).collect();
    let lines = Server::json_lines(server.start_upload("personal", Server::form(&files)).await, "");
    let folder = server.get("~/tags").await[0]["id"].as_str().unwrap().to_owned();
    assert_eq!(server.delete(&format!("~/tags/{folder}")).await, 204);
    assert_eq!(lines.collect::<Vec<_>>().await.last().unwrap()["step"], "done");

    for kind in ["convert", "embed", "erasure"] {
        site.await_tasks_of(kind).await;
    }
    assert!(server.holders_of(MARKER).await.is_empty());
    assert_eq!(traces(&site).await, [] as [&str; 0]);
}

#[tokio::test]
async fn a_deleted_session_ends_its_turn_and_leaves_no_trace() {
    let model = MockModel::start().await;
    let site = Site::without_embedder().await.with_model(&model.url);
    let server = site.serve().await;
    let mut events = server.start_turn(ASSISTANT, "s", &format!("{MARKER} !pause")).await;
    events.next().await;

    assert_eq!(
        server.call(Method::DELETE, "/agents/sessions/s", Value::Null).await,
        (200, json!({ "deleted": 3 }))
    );
    assert!(server.history("s").await.is_empty());
    assert_eq!(events.collect::<Vec<_>>().await.last().unwrap()["kind"], "execution_error");
    site.await_tasks_of("erasure").await;
    assert_eq!(traces(&site).await, [] as [&str; 0]);
}
