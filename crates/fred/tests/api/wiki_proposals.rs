//! Proposals, from a member's or an agent's suggestion to an editor's decision or the deadline.

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};

use crate::{
    support::{Server, each, eventually, refused, started},
    wiki::{WIKI, path_of, tally},
};

impl Server {
    async fn propose_page(&self, title: &str, parent: &Value) -> (u16, Value) {
        let page =
            json!({ "title": title, "content_md": "New.", "parent_slug": parent["page"]["slug"] });
        self.post(&format!("{WIKI}/proposals/page"), page).await
    }

    async fn propose_as_agent(&self, base: &Value, content: &str) -> (u16, Value) {
        let edit = json!({
            "slug": base["page"]["slug"], "base_revision_id": base["revision_id"], "content_md": content,
            "agent_instance_id": "scribe", "session_id": "talk",
        });
        self.post(&format!("{WIKI}/proposals/edit"), edit).await
    }

    async fn decide(&self, proposal: &Value, decision: &str) -> (u16, Value) {
        let id = proposal["proposal_id"].as_str().unwrap();
        self.post(&format!("{WIKI}/proposals/{id}/{decision}"), Value::Null).await
    }

    async fn open_proposals(&self) -> Vec<Value> {
        self.get(&format!("{WIKI}/proposals")).await["proposals"].as_array().unwrap().clone()
    }
}

#[tokio::test]
async fn an_agents_text_waits_for_an_editor_and_then_for_review() {
    let (_site, server) = started().await;
    let page = server.add_page("Leave", &Value::Null).await;
    refused(server.propose_as_agent(&page, "First.").await, 409, "already has this text");
    let (status, proposal) = server.propose_as_agent(&page, "Better.").await;
    assert_eq!((status, &proposal["current_content_md"]), (201, &json!("First.")));
    assert_eq!(server.get(&path_of(&page)).await, page);
    assert_eq!(each(&server.open_proposals().await, "/title"), ["Leave"]);

    let (_, published) = server.decide(&proposal, "publish").await;
    assert_eq!([&published["content_md"], &published["author_kind"]], ["Better.", "agent"]);
    assert_eq!(server.open_proposals().await, [] as [Value; 0]);
    let revision = &server.get(&format!("{}/revisions", path_of(&page))).await["revisions"][0];
    assert_eq!([&revision["agent_instance_id"], &revision["session_id"]], ["scribe", "talk"]);

    let (_, edited) = server.edit_page(&published, "Best.").await;
    assert_eq!(edited["page"]["needs_review"], true);
    server.post(&format!("{}/review", path_of(&page)), json!({ "needs_review": false })).await;
    assert_eq!(server.get(&path_of(&page)).await["page"]["needs_review"], false);

    let rules = json!({ "content_md": "Cite." });
    let (_, rules) = server.call(Method::PUT, &format!("{WIKI}/rules"), rules).await;
    refused(server.propose_as_agent(&rules, "Guess.").await, 409, "rules that it follows");
}

#[tokio::test]
async fn a_proposal_is_decided_exactly_once() {
    let (site, server) = started().await;
    let parent = server.add_page("Guides", &Value::Null).await;
    let (_, proposal) = server.propose_page("Leave", &parent).await;
    let replies = join_all((0..8).map(|_| server.decide(&proposal, "publish"))).await;
    assert_eq!(tally(&replies, [200, 409]), [1, 7]);
    refused(server.decide(&proposal, "decline").await, 409, "already published");
    let published = &replies.iter().find(|(status, _)| *status == 200).unwrap().1;
    assert_eq!(published["page"]["parent_page_id"], parent["page"]["page_id"]);
    assert_eq!(published["page"]["needs_review"], false, "a person proposed it");

    assert_eq!(server.delete(&path_of(published)).await, 204);
    assert_eq!(site.sql("SELECT content_md FROM wiki_proposals").await, [""; 0]);

    let (_, proposal) = server.propose_page("Leave", &parent).await;
    assert_eq!(server.decide(&proposal, "decline").await.0, 204);
    refused(server.decide(&proposal, "publish").await, 409, "declined");
}

#[tokio::test]
async fn a_proposal_that_the_wiki_has_outrun_is_refused() {
    let (_site, server) = started().await;
    let page = server.add_page("Leave", &Value::Null).await;
    let (_, edit) = server.propose_as_agent(&page, "Mine.").await;
    let (_, child) = server.propose_page("Child", &page).await;
    let (_, twin) = server.propose_page("Twin", &Value::Null).await;
    server.edit_page(&page, "Theirs.").await;
    server.add_page("Twin", &Value::Null).await;

    for (status, conflict) in
        [server.decide(&edit, "publish").await, server.propose_as_agent(&page, "Late.").await]
    {
        assert_eq!((status, &conflict["current_content_md"]), (409, &json!("Theirs.")));
    }
    refused(server.decide(&twin, "publish").await, 409, "title");
    assert_eq!(each(&server.open_proposals().await, "/kind"), ["edit", "page", "page"]);
    server.delete(&path_of(&page)).await;
    refused(server.decide(&child, "publish").await, 404, "deleted");
}

#[tokio::test]
async fn a_proposal_expires_after_the_configured_days() {
    let days =
        "SELECT CAST((expires_at - created_at) / 86400000 AS TEXT) FROM wiki_proposals ORDER BY id";
    let (site, server) = started().await;
    let (_, old) = server.propose_page("Old", &Value::Null).await;
    assert_eq!(site.sql(days).await, ["30"]);
    site.sql("UPDATE wiki_proposals SET expires_at = created_at").await;
    refused(server.decide(&old, "publish").await, 404, "expired");
    assert_eq!(server.open_proposals().await, [] as [Value; 0]);
    server.kill().await;

    site.write("fred.yaml", "wiki: { proposal_days: 2 }");
    let site = site.with("FRED_CONFIG", "fred.yaml");
    let server = site.serve().await;
    server.propose_page("New", &Value::Null).await;
    eventually("the old one is swept", async || (site.sql(days).await == ["2"]).then_some(()))
        .await;
    let expired = "SELECT subject_id FROM audit_log WHERE action = 'wiki_proposal.expired'";
    assert_eq!(site.sql(expired).await, [old["proposal_id"].as_str().unwrap()]);
}

#[tokio::test]
async fn open_proposals_have_a_limit() {
    let (site, server) = started().await;
    let (_, first) = server.propose_page("First", &Value::Null).await;
    site.sql(
        "INSERT INTO wiki_proposals
             (id, team_id, user_id, author_kind, kind, status, title, created_at, expires_at, content_md)
         WITH RECURSIVE n (i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < 1000)
         SELECT id || i, team_id, user_id, author_kind, kind, status, title, 0, expires_at, ''
         FROM n, wiki_proposals",
    )
    .await;
    refused(server.propose_page("More", &Value::Null).await, 409, "1000 proposals are open");
    server.decide(&first, "decline").await;
    assert_eq!(server.propose_page("More", &Value::Null).await.0, 201);
}
