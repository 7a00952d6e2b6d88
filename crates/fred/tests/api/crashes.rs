//! What `kill -9` leaves, and what a restart makes of it.

use std::fs;

use futures_util::StreamExt;
use serde_json::{Value, json};

use crate::support::{Server, Site, each, eventually};

async fn await_ready(server: &Server, documents: usize) {
    let all_ready = json!({ "total": documents, "ready": documents, "queued": 0, "searchable": 0, "failed": 0 });
    eventually("all documents are ready", async || {
        (server.get("~/status").await["documents"] == all_ready).then_some(())
    })
    .await;
}

#[tokio::test]
async fn a_restart_finishes_the_ingestion() {
    let site = Site::new().await;
    let text = |n| {
        format!("Report item{n}. {}", "The committee met and discussed the budget. ".repeat(20))
    };
    let files: Vec<_> = (0..80).map(|n| (format!("{n}.txt"), text(n))).collect();
    let files: Vec<_> = files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();

    let server = site.serve().await;
    let lines = Server::json_lines(server.start_upload("personal", Server::form(&files)).await, "");
    let acknowledged: Vec<Value> = lines.take(files.len()).collect().await;
    assert_eq!(each(&acknowledged, "/step"), ["queued for processing"; 80]);
    server.kill().await;
    assert!(!site.sql("SELECT id FROM documents WHERE state <> 'ready'").await.is_empty());

    // Again, this time while it embeds.
    let server = site.serve().await;
    eventually("embedding starts", async || {
        site.sql("SELECT passage_id FROM embeddings").await.pop()
    })
    .await;
    server.kill().await;

    let server = site.serve().await;
    await_ready(&server, 80).await;
    for n in 0..80 {
        assert_eq!(server.holders_of(&format!("item{n}")).await, [format!("{n}.txt")]);
    }
}

#[tokio::test]
async fn a_lost_damaged_or_stale_index_is_rebuilt_from_the_database() {
    let site = Site::new().await;
    let server = site.serve().await;
    server.add("cats.md", "Cats sleep for most of the day.").await;
    server.kill().await;
    let stale: Vec<_> = site
        .files_under("data/fred.index")
        .into_iter()
        .map(|file| (fs::read(&file).unwrap(), file))
        .collect();
    let server = site.serve().await;
    server.add("trains.md", "Trains leave the station every hour.").await;
    server.kill().await;

    let mishaps: [&dyn Fn(); 4] = [
        &|| stale.iter().for_each(|(bytes, file)| fs::write(file, bytes).unwrap()),
        &|| fs::remove_dir_all(site.path("data/fred.index")).unwrap(),
        &|| site.write("data/index/meta.json", "{"),
        &|| site.write("data/index/vectors.i8", ""),
    ];
    for mishap in mishaps {
        mishap();
        let server = site.serve().await;
        await_ready(&server, 2).await;
        let hits = server
            .search(json!({ "question": "railway timetable", "search_policy": "semantic" }))
            .await;
        assert_eq!(each(&hits, "/file_name"), ["trains.md", "cats.md"]);
        server.kill().await;
    }
}

#[tokio::test]
async fn a_restart_removes_the_files_of_an_upload_that_was_cut_short() {
    let site = Site::without_embedder().await;
    let server = site.serve().await;
    server.add("kept.md", "Kept.").await;
    let endless =
        reqwest::Body::wrap_stream(futures_util::stream::pending::<std::io::Result<Vec<u8>>>());
    let form = Server::form(&[("cut.md", "Cut.")])
        .part("files", reqwest::multipart::Part::stream(endless).file_name("slow.md"));
    tokio::spawn(
        server.request(reqwest::Method::POST, "~/upload-process-documents").multipart(form).send(),
    );
    let blobs = || site.files_under("data/fred.blobs").len();
    eventually("the first file is written", async || (blobs() == 2).then_some(())).await;
    server.kill().await;

    let server = site.serve().await;
    site.await_tasks_of("sweep").await;
    assert_eq!((blobs(), server.holders_of("kept").await.len()), (1, 1));
}
