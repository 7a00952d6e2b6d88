//! The files of a chat session.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{HARNESS, Server, Site};

const FILES: &str = "/agents/sessions/s/filesystem";

async fn purge(server: &Server, path: &str) -> Value {
    server.call(Method::DELETE, path, Value::Null).await.1["purged"].take()
}

#[tokio::test]
async fn the_link_of_the_files_scenario_downloads_its_file() {
    let site = Site::without_embedder().await;
    let server = site.serve().await;
    site.set_role("a&b", Some("team_member")).await;
    let context = json!({ "team_id": "a&b" });
    let request = json!({ "agent_id": HARNESS, "session_id": "é/?", "input": "files Hello", "runtime_context": context });
    let link = server.post("/agents/execute", request).await.1["ui_parts"][0].take();
    assert_eq!(link["kind"], "download");
    assert_eq!(server.text(link["href"].as_str().unwrap()).await, (200, "Hello".into()));
}

#[tokio::test]
async fn only_its_author_reads_or_purges_a_sessions_files() {
    let site = Site::without_embedder().await;
    let server = site.serve().await;
    server.turn(HARNESS, "s", "files Hello").await;

    site.sql("UPDATE sessions SET user_id = 'colleague'").await;
    assert_eq!(server.get(FILES).await, json!([]));
    assert_eq!(server.text(&format!("{FILES}/outputs/sample.txt")).await.0, 404);
    assert_eq!(purge(&server, FILES).await, false);

    site.sql("UPDATE sessions SET user_id = 'admin'").await;
    assert_eq!(server.get(FILES).await, json!([{ "path": "outputs/sample.txt", "bytes": 5 }]));
    assert_eq!([purge(&server, FILES).await, purge(&server, FILES).await], [true, false]);
    assert_eq!(server.get(FILES).await, json!([]));
    assert!(!server.history("s").await.is_empty());
    assert_eq!(server.get("/agents/audit-events").await[0]["audit_event"], "workspace.purged");
}

#[tokio::test]
async fn deleting_a_session_erases_its_files_and_no_others() {
    let site = Site::without_embedder().await;
    let server = site.serve().await;
    server.turn(HARNESS, "s", "files first").await;
    server.turn(HARNESS, "other", "files").await;
    server.delete("/agents/sessions/s").await;
    assert_eq!(server.get(FILES).await, json!([]));
    site.await_tasks_of("erasure").await;
    assert_eq!(site.files_under("data/fred.workspaces").len(), 1);

    // As if Fred had died before it noted that the erasure was done.
    server.turn(HARNESS, "s", "files second").await;
    server.kill().await;
    site.sql("UPDATE tasks SET state = 'pending' WHERE kind = 'erasure'").await;
    let server = site.serve().await;
    site.await_tasks_of("erasure").await;
    assert_eq!(server.text(&format!("{FILES}/outputs/sample.txt")).await.1, "second");
}
