//! The wiki's tree and revisions.

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{Server, each, refused, started};

pub const WIKI: &str = "^/teams/personal/wiki";

/// Of replies to requests that raced, how many have each of the two statuses.
pub fn tally(replies: &[(u16, Value)], statuses: [u16; 2]) -> [usize; 2] {
    statuses.map(|wanted| replies.iter().filter(|(status, _)| *status == wanted).count())
}

pub fn path_of(detail: &Value) -> String {
    format!("{WIKI}/pages/{}", detail["page"]["page_id"].as_str().unwrap())
}

impl Server {
    async fn post_page(&self, title: &str, parent: &Value) -> (u16, Value) {
        let parent = &parent["page"]["page_id"];
        let page = json!({ "title": title, "content_md": "First.", "parent_page_id": parent });
        self.post(&format!("{WIKI}/pages"), page).await
    }

    /// Under `parent`, or at the top if that is null.
    pub async fn add_page(&self, title: &str, parent: &Value) -> Value {
        let (status, detail) = self.post_page(title, parent).await;
        assert_eq!(status, 201, "{detail}");
        detail
    }

    /// Edits the page as someone who read `base`.
    pub async fn edit_page(&self, base: &Value, content: &str) -> (u16, Value) {
        let edit = json!({ "content_md": content, "base_revision_id": base["revision_id"] });
        self.call(Method::PUT, &format!("{}/content", path_of(base)), edit).await
    }

    pub async fn change_page(&self, page: &Value, change: Value) -> (u16, Value) {
        self.call(Method::PATCH, &path_of(page), change).await
    }

    async fn move_page(&self, page: &Value, parent: &Value) -> (u16, Value) {
        self.change_page(page, json!({ "parent_page_id": parent["page"]["page_id"] })).await
    }
}

#[tokio::test]
async fn a_slug_outlasts_renames_and_moves() {
    let (_site, server) = started().await;
    let guides = server.add_page("Guides", &Value::Null).await;
    let leave = server.add_page(" Congés ", &guides).await;
    assert_eq!(leave["page"]["title"], "Congés");
    refused(server.post_page("CONGÉS", &guides).await, 409, "another title");
    refused(server.call(Method::DELETE, &path_of(&guides), Value::Null).await, 409, "below it");

    let (_, renamed) = server.change_page(&leave, json!({ "title": "guides" })).await;
    assert_eq!(renamed["parent_page_id"], guides["page"]["page_id"]);
    refused(server.change_page(&leave, json!({ "move_to_root": true })).await, 409, "title");
    let both = json!({ "move_to_root": true, "parent_page_id": guides["page"]["page_id"] });
    refused(server.change_page(&leave, both).await, 422, "not both");
    let change = json!({ "title": "Leave", "move_to_root": true, "position": -1 });
    let (_, moved) = server.change_page(&leave, change).await;
    assert_eq!(moved["parent_page_id"], Value::Null);

    let slug = leave["page"]["slug"].as_str().unwrap();
    let read = server.get(&format!("^/teams/personal-admin/wiki/pages/{slug}")).await;
    assert_eq!((&read["page"], &read["content_md"]), (&moved, &json!("First.")));
    let listed = server.get(&format!("{WIKI}/pages")).await;
    assert_eq!(each(listed["pages"].as_array().unwrap(), "/title"), ["Leave", "Guides"]);
}

#[tokio::test]
async fn the_tree_has_a_depth_limit_and_no_cycle() {
    let (_site, server) = started().await;
    let mut chain = vec![Value::Null];
    for depth in 0..10 {
        chain.push(server.add_page("Level", &chain[depth]).await);
    }
    refused(server.post_page("Level", &chain[10]).await, 409, "at most 10 deep");
    refused(server.move_page(&chain[2], &chain[2]).await, 409, "under itself");
    refused(server.move_page(&chain[2], &chain[7]).await, 409, "under itself");

    let branch = server.add_page("Branch", &Value::Null).await;
    server.add_page("Leaf", &branch).await;
    refused(server.move_page(&branch, &chain[9]).await, 409, "at most 10 deep");
    assert_eq!(server.move_page(&branch, &chain[8]).await.0, 200);
}

#[tokio::test]
async fn of_writers_who_race_one_wins() {
    let (_site, server) = started().await;
    for round in 0..5 {
        let title = format!("Page {round}");
        let created = join_all((0..8).map(|_| server.post_page(&title, &Value::Null))).await;
        assert_eq!(tally(&created, [201, 409]), [1, 7]);
        let page = &created.iter().find(|(status, _)| *status == 201).unwrap().1;

        let texts: Vec<_> = (0..8).map(|writer| format!("Text {writer}")).collect();
        let edits = join_all(texts.iter().map(|text| server.edit_page(page, text))).await;
        assert_eq!(tally(&edits, [200, 409]), [1, 7]);
        let now = server.get(&path_of(page)).await;
        for (_, conflict) in edits.iter().filter(|(status, _)| *status == 409) {
            assert_eq!(conflict["current_revision_id"], now["revision_id"]);
            assert_eq!(conflict["current_content_md"], now["content_md"]);
        }

        let other = server.add_page(&format!("Other {round}"), &Value::Null).await;
        let moves =
            join_all([server.move_page(page, &other), server.move_page(&other, page)]).await;
        assert_eq!(tally(&moves, [200, 409]), [1, 1]);
    }
}

#[tokio::test]
async fn history_pages_steadily_and_restoring_appends() {
    let (_site, server) = started().await;
    let first = server.add_page("Log", &Value::Null).await;
    let mut page = first.clone();
    for number in 2..=25 {
        page = server.edit_page(&page, &format!("Text {number}")).await.1;
    }
    assert_eq!(server.edit_page(&page, "Text 25").await, (200, page.clone()));
    let no_base = json!({ "page": page["page"] });
    refused(server.edit_page(&no_base, "Blind").await, 409, "base_revision_id");

    let history = format!("{}/revisions", path_of(&page));
    let newest = server.get(&history).await;
    let first_id = first["revision_id"].as_str().unwrap();
    let restore = format!("{history}/{first_id}/restore");
    let stale = format!("{restore}?base_revision_id={first_id}");
    refused(server.post(&stale, Value::Null).await, 409, "current revision");
    let (_, restored) = server.post(&restore, Value::Null).await;
    assert_eq!(restored["content_md"], "First.");
    assert_ne!(restored["revision_id"], first_id);

    let cursor = newest["next_cursor"].as_str().unwrap();
    let oldest = server.get(&format!("{history}?cursor={cursor}")).await;
    let revisions = |part: &Value| part["revisions"].as_array().unwrap().clone();
    let texts: Vec<_> = each(&revisions(&oldest), "/revision_id")
        .into_iter()
        .map(|id| oldest["contents"][id].as_str().unwrap())
        .collect();
    assert_eq!(texts, ["Text 5", "Text 4", "Text 3", "Text 2", "First."]);
    assert_eq!(oldest["next_cursor"], Value::Null);
    assert_eq!(each(&revisions(&newest), "/status")[..2], ["published", "superseded"]);

    let other = server.add_page("Other", &Value::Null).await;
    let foreign = format!("{}/revisions/{first_id}/restore", path_of(&other));
    refused(server.post(&foreign, Value::Null).await, 404, "no such revision");
}

#[tokio::test]
async fn the_rules_page_is_made_once_and_stays_where_it_is() {
    let (_site, server) = started().await;
    let path = format!("{WIKI}/rules");
    assert_eq!(server.call(Method::GET, &path, Value::Null).await.0, 404);
    let write = || server.call(Method::PUT, &path, json!({ "content_md": "Be brief." }));
    assert_eq!(tally(&join_all([write(), write(), write()]).await, [200, 409]), [1, 2]);

    let rules = server.get(&path).await;
    assert_eq!(rules["page"]["kind"], "rules");
    assert_eq!(server.edit_page(&rules, "Cite.").await.1, server.get(&path).await);
    let page = server.add_page("Rules", &Value::Null).await;
    refused(server.post_page("Child", &rules).await, 409, "no children");
    refused(server.move_page(&page, &rules).await, 409, "no children");
    refused(server.move_page(&rules, &page).await, 409, "keeps its title and place");
}

#[tokio::test]
async fn the_team_in_the_path_is_the_only_one_in_reach() {
    let (site, server) = started().await;
    site.set_role("lab", Some("team_editor")).await;
    let (_, foreign) = server.post("^/teams/lab/wiki/pages", json!({ "title": "Lab" })).await;
    let own = server.add_page("Own", &Value::Null).await;
    refused(server.post_page("Child", &foreign).await, 404, "no such parent");
    refused(server.move_page(&own, &foreign).await, 404, "no such parent");
    let listed = server.get(&format!("{WIKI}/pages?team_id=lab")).await;
    assert_eq!(listed["pages"], json!([own["page"]]));
}

#[tokio::test]
async fn sizes_and_counts_have_limits() {
    let (site, server) = started().await;
    refused(server.post_page(" ", &Value::Null).await, 422, "blank");
    refused(server.post_page(&"é".repeat(301), &Value::Null).await, 422, "limit is 300");
    let page = server.add_page(&"𝄞".repeat(300), &Value::Null).await;
    refused(server.edit_page(&page, &"é".repeat(250_001)).await, 422, "limit is 250000");
    assert_eq!(server.edit_page(&page, &"𝄞".repeat(250_000)).await.0, 200);

    site.sql(
        "INSERT INTO wiki_pages
             (id, team_id, slug, kind, title, title_key, position, updated_at, updated_by)
         WITH RECURSIVE n (i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
         SELECT 'p' || i, 'personal-admin', 's' || i, 'page', 't' || i, 't' || i, 0, 0, 'admin' FROM n",
    )
    .await;
    refused(server.post_page("One more", &Value::Null).await, 409, "at most 20000 pages");
}

#[tokio::test]
async fn changes_are_audited_and_refusals_leave_nothing() {
    let (site, server) = started().await;
    let page = server.add_page("Page", &Value::Null).await;
    assert_eq!(server.edit_page(&page, "Second.").await.0, 200);
    assert_eq!(server.edit_page(&page, "Stale.").await.0, 409);
    server.change_page(&page, json!({ "title": "Renamed" })).await;
    assert_eq!(server.delete(&path_of(&page)).await, 204);
    assert_eq!(
        site.sql("SELECT action FROM audit_log ORDER BY id").await,
        [
            "wiki_page.created",
            "wiki_revision.added",
            "wiki_revision.added",
            "wiki_page.changed",
            "wiki_page.deleted"
        ]
    );
    assert_eq!(site.sql("SELECT id FROM wiki_revisions").await, [""; 0]);
}
