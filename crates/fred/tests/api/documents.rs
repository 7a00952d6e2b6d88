use futures_util::StreamExt;
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{Server, Site, each};

async fn paths(server: &Server, request: Value) -> (i64, Vec<String>) {
    let (_, page) = server.post("~/documents/metadata/browse", request).await;
    let paths = each(page["documents"].as_array().unwrap(), "/path");
    (page["total"].as_i64().unwrap(), paths.into_iter().map(Into::into).collect())
}

#[tokio::test]
async fn each_file_of_an_upload_has_its_own_outcome() {
    let site = Site::new().await;
    let server = site.serve().await;
    let too_deep = format!("{}a.md", "d/".repeat(16));
    let lines = server
        .upload(&[
            ("good.md", "Fine."),
            ("blank.txt", " \n"),
            ("broken.pdf", "%PDF-1.7"),
            ("tool.exe", "MZ"),
            ("../up.md", "Up."),
            (&too_deep, "Deep."),
            ("./good.md", "Twin."),
        ])
        .await;
    assert_eq!(each(&lines, "/outcome"), [&["added"][..], &["failed"; 6]].concat());
    for (line, reason) in
        lines[1..].iter().zip(["text", "damaged", "not supported", "`..`", "15 deep", "same path"])
    {
        assert!(line["error"].as_str().unwrap().contains(reason), "{line}");
    }

    assert_eq!(
        paths(&server, json!({})).await,
        (3, vec!["broken.pdf".into(), "blank.txt".into(), "good.md".into()])
    );
    assert_eq!(
        paths(&server, json!({ "offset": 1, "limit": 1 })).await,
        (3, vec!["blank.txt".into()])
    );
    assert_eq!(site.files_under("data/fred.blobs").len(), 3);
    let broken = server
        .get(&format!("~/documents/metadata/{}", lines[2]["document_uid"].as_str().unwrap()))
        .await;
    assert_eq!(
        broken["processing"]["stages"],
        json!({ "raw": "done", "preview": "failed", "vector": "not_started" })
    );
    assert_eq!(broken["processing"]["errors"]["preview"], lines[2]["error"]);
}

#[tokio::test]
async fn a_replacement_takes_over_only_if_it_converts() {
    let site = Site::new().await;
    let server = site.serve().await;
    let id = server.add("rules.md", "Apples are allowed.").await;
    let again = async |content| server.upload(&[("rules.md", content)]).await.remove(0);

    assert_eq!(again("Apples are allowed.").await["outcome"], "unchanged");
    assert_eq!(again("").await["outcome"], "failed");
    assert_eq!(server.holders_of("apples").await, ["rules.md"]);

    let replaced = again("Pears are allowed.").await;
    assert_eq!((&replaced["outcome"], &replaced["document_uid"]), (&json!("replaced"), &json!(id)));
    assert_eq!(
        (server.holders_of("apples").await.len(), server.holders_of("pears").await.len()),
        (0, 1)
    );

    site.await_tasks_of("prune").await;
    assert_eq!(
        (
            site.files_under("data/fred.blobs").len(),
            site.sql("SELECT id FROM passages").await.len()
        ),
        (1, 1)
    );
    let audited = site
        .sql(&format!("SELECT action FROM audit_log WHERE subject_id = '{id}' ORDER BY id"))
        .await;
    assert_eq!(audited, ["document.added", "document.replaced", "document.replaced"]);
}

#[tokio::test]
async fn folders_nest_and_are_deleted_with_what_they_hold() {
    let site = Site::without_embedder().await;
    let server = site.serve().await;
    let (status, tag) =
        server.post("~/tags", json!({ "name": "r_d", "path": "lab", "type": "document" })).await;
    assert_eq!((status, server.post("~/tags", json!({ "name": "lab" })).await.0), (201, 409));
    assert_eq!(server.post("~/tags", json!({ "name": " ", "path": "lab" })).await.0, 422);

    // Browsers send the metadata after the files.
    let form = Server::form(&[("a.md", "Note."), ("old/b.md", "Note.")])
        .text("metadata_json", json!({ "tags": [tag["id"]] }).to_string());
    Server::json_lines(server.start_upload("personal", form).await, "").count().await;
    server.upload(&[("lab/r_d2/c.md", "Note."), ("lab/rxd/d.md", "Note.")]).await;
    assert_eq!(paths(&server, json!({ "tag_id": tag["id"] })).await.1, ["lab/r_d/a.md"]);
    assert_eq!(
        each(server.get("~/tags?path_prefix=lab/r_d").await.as_array().unwrap(), "/name"),
        ["r_d", "old"]
    );
    let inside = server
        .search(json!({ "question": "note", "document_library_tags_ids": [tag["id"]] }))
        .await;
    assert_eq!(inside.len(), 2);

    assert_eq!(server.delete(&format!("~/tags/{}", tag["id"].as_str().unwrap())).await, 204);
    assert_eq!(paths(&server, json!({})).await.1, ["lab/rxd/d.md", "lab/r_d2/c.md"]);
    assert_eq!(server.holders_of("note").await.len(), 2);
    assert_eq!(server.get("~/tags").await.as_array().unwrap().len(), 3);
}

#[tokio::test]
async fn an_original_comes_back_whole_and_never_as_a_page() {
    let site = Site::without_embedder().await;
    let server = site.serve().await;
    let page = "<p>Hello</p><script>run()</script>";
    let id = server.add("é; x=\"y\".html", page).await;
    let response =
        server.request(Method::GET, &format!("~/raw_content/{id}")).send().await.unwrap();
    assert_eq!(response.headers()["content-type"], "application/octet-stream");
    assert_eq!(
        response.headers()["content-disposition"],
        "attachment; filename*=UTF-8''%C3%A9%3B%20x%3D%22y%22%2Ehtml"
    );
    assert_eq!(response.text().await.unwrap(), page);
}

#[tokio::test]
async fn a_refused_upload_stores_nothing() {
    let site = Site::without_embedder().await;
    let server = site.serve().await;
    let one_file = || Server::form(&[("a.md", "A.")]);
    for form in [
        one_file().text("metadata_json", "{"),
        one_file().text("metadata_json", r#"{"folder": ".."}"#),
        Server::form(&[]).text("file", "misnamed"),
        Server::form(&[("a.md", "A."); 1001]),
    ] {
        assert_eq!(server.start_upload("personal", form).await.status(), 422);
    }
    assert_eq!(server.post("~/upload-process-documents", json!({})).await.0, 422);
    assert_eq!(
        (paths(&server, json!({})).await.0, site.files_under("data/fred.blobs").len()),
        (0, 0)
    );
}
