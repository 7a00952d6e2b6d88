//! The file tools: confinement, caps, and what a client can fetch.

use std::{fs, os::unix::fs::symlink, path::PathBuf};

use fred_research::{WorkspaceFile, Workspaces};
use futures_util::future::join_all;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::server::{Called, assert_holds, call};

/// A session's id is any text.
const SESSION: &str = "../run one";

struct Disk {
    folder: TempDir,
    workspaces: Workspaces,
}

impl Disk {
    fn new() -> Self {
        let folder = TempDir::new().expect("a temporary folder");
        Self { workspaces: Workspaces::new(folder.path().join("workspaces")), folder }
    }

    async fn call(&self, tool: &str, arguments: Value) -> Called {
        call(&self.workspaces.tools(), Some(SESSION), tool, arguments).await
    }

    async fn write(&self, path: &str, content: &str) -> Called {
        self.call("write_file", json!({"path": path, "content": content})).await
    }

    async fn read(&self, path: &str) -> Called {
        self.call("read_file", json!({"path": path})).await
    }

    fn in_root(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.folder.path().join("workspaces")).expect("a root");
        entries.map(|entry| entry.expect("an entry").path()).collect()
    }
}

#[tokio::test]
async fn files_are_written_edited_listed_fetched_and_erased() {
    let disk = Disk::new();
    assert_eq!(
        disk.write("./notes//a.md", "one two").await.body,
        json!({"outcome": "OK", "path": "notes/a.md", "bytes": 7})
    );
    disk.call("edit_file", json!({"path": "notes/a.md", "old_text": "two", "new_text": "2"})).await;
    assert_eq!(disk.read("notes/a.md").await.body["content"], "one 2");
    assert_eq!(
        disk.call("list_files", json!({})).await.body["files"],
        json!([{"path": "notes/a.md", "bytes": 5}])
    );

    let workspaces = &disk.workspaces;
    assert_eq!(
        workspaces.list(SESSION).await.unwrap(),
        [WorkspaceFile { path: "notes/a.md".into(), bytes: 5 }]
    );
    assert_eq!(workspaces.read(SESSION, "notes/a.md").await.unwrap().unwrap(), b"one 2");
    assert_eq!(workspaces.read("another", "notes/a.md").await.unwrap(), None);
    assert!(!workspaces.erase("another").await.unwrap());
    assert!(workspaces.erase(SESSION).await.unwrap());
    assert!(disk.in_root().is_empty());
}

#[tokio::test]
async fn a_path_is_read_as_models_write_it() {
    let disk = Disk::new();
    for path in ["/workspace/notes/a.md", "~/notes/a.md", " notes/a.md\n"] {
        assert_eq!(disk.write(path, "one").await.body["path"], "notes/a.md", "{path}");
    }
    let edit = json!({"file_path": "notes/a.md", "old_str": "one", "new_str": "1"});
    assert_eq!(disk.call("edit_file", edit).await.body["bytes"], 1);
    for path in ["/workspace/../a", "/workspace//etc/a", "/workspaces/a", "~/~/a", "a/ .. / .. /b"]
    {
        assert_eq!(disk.write(path, "").await.ending(), "WORKSPACE_REFUSED", "{path}");
    }
    assert_eq!(disk.write("drafts/", "").await.ending(), "PATH_UNRESOLVABLE");
}

#[tokio::test]
async fn nothing_is_created_before_a_write() {
    let disk = Disk::new();
    assert_eq!(disk.call("list_files", json!({})).await.ending(), "EMPTY");
    assert_eq!(disk.read("a").await.ending(), "TARGET_NOT_FOUND");
    assert!(!disk.workspaces.erase(SESSION).await.unwrap());
    let sessionless =
        call(&disk.workspaces.tools(), None, "write_file", json!({"path": "a", "content": ""}))
            .await;
    assert_eq!(sessionless.ending(), "WORKSPACE_REFUSED");
    assert_eq!(fs::read_dir(disk.folder.path()).unwrap().count(), 0);
}

#[tokio::test]
async fn no_path_leads_out() {
    let disk = Disk::new();
    let outside = disk.folder.path().join("outside");
    fs::write(&outside, "private").unwrap();
    disk.write("a", "").await;
    symlink(disk.folder.path(), disk.in_root()[0].join("link")).unwrap();

    for path in ["../../outside", "x/../../../outside", outside.to_str().unwrap(), "link/outside"] {
        assert_eq!(disk.read(path).await.ending(), "WORKSPACE_REFUSED", "{path}");
        assert_ne!(disk.write(path, "changed").await.ending(), "OK", "{path}");
        assert_eq!(disk.workspaces.read(SESSION, path).await.unwrap(), None);
    }
    assert_eq!(disk.workspaces.list(SESSION).await.unwrap().len(), 1);
    disk.workspaces.erase(SESSION).await.unwrap();
    assert_eq!(fs::read_to_string(outside).unwrap(), "private");
}

#[tokio::test]
async fn each_failure_has_its_class_and_changes_nothing() {
    let disk = Disk::new();
    disk.write("folder/file", "aaa").await;
    for path in ["", ".", "a\0b", "a\\b", &"x".repeat(256), &"x/".repeat(9), "folder/file/below"] {
        assert_eq!(disk.write(path, "").await.ending(), "PATH_UNRESOLVABLE", "{path:?}");
    }
    assert_eq!(disk.write("folder", "").await.ending(), "TARGET_UNUSABLE");
    assert_eq!(disk.read("folder").await.ending(), "TARGET_UNUSABLE");
    for old_text in ["", "aa", "b"] {
        let edit = json!({"path": "folder/file", "old_text": old_text, "new_text": "x"});
        assert_eq!(disk.call("edit_file", edit).await.ending(), "INVALID_ARGUMENT", "{old_text}");
    }
    assert_eq!(disk.read("folder/file").await.body["content"], "aaa");
    assert_eq!(disk.in_root().len(), 1, "a draft was left");
}

#[tokio::test]
async fn the_size_cap_counts_a_replaced_file_once() {
    let disk = Disk::new();
    let almost_all = "x".repeat(Workspaces::MAX_BYTES as usize - 1);
    assert_eq!(disk.write("big", &almost_all).await.ending(), "OK");
    assert_eq!(disk.write("small", "ab").await.ending(), "WORKSPACE_REFUSED");
    assert_eq!(disk.write("small", "a").await.ending(), "OK");
    assert_eq!(disk.write("small", "b").await.ending(), "OK");
    let growing = json!({"path": "small", "old_text": "b", "new_text": "bb"});
    assert_eq!(disk.call("edit_file", growing).await.ending(), "WORKSPACE_REFUSED");
}

#[tokio::test]
async fn the_file_cap_holds_under_parallel_writes() {
    let disk = Disk::new();
    let names: Vec<_> = (0..Workspaces::MAX_FILES + 5).map(|number| number.to_string()).collect();
    let writes = join_all(names.iter().map(|name| disk.write(name, ""))).await;
    assert_eq!(writes.iter().filter(|write| write.ending() == "WORKSPACE_REFUSED").count(), 5);
    assert_eq!(disk.workspaces.list(SESSION).await.unwrap().len(), Workspaces::MAX_FILES);
}

#[tokio::test]
async fn a_long_file_is_read_in_pages() {
    let disk = Disk::new();
    disk.write("long", &("é".repeat(20_000) + "end")).await;
    let next = disk.read("long").await.body["next_offset"].clone();
    let rest = disk.call("read_file", json!({"path": "long", "offset": next})).await;
    assert_holds(&rest.body, json!({"content": "end", "next_offset": null}));
    let beyond = disk.call("read_file", json!({"path": "long", "offset": 40_000})).await;
    assert_eq!(beyond.ending(), "INVALID_ARGUMENT");
}

#[test]
fn writing_runs_alone_and_unasked() {
    for tool in Disk::new().workspaces.tools() {
        let writes = ["write_file", "edit_file"].contains(&tool.spec().name.as_str());
        assert_eq!((tool.has_effects(), tool.needs_approval()), (writes, false));
    }
}
