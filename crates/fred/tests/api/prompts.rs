//! The prompt library and the marketplace.

use futures_util::future::join_all;
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{Server, each, refused, started};

const MARKETPLACE: &str = "^/marketplace/prompts";

impl Server {
    /// Returns the prompt's path in its team, and the one that it has once published.
    async fn add_prompt(&self, team: &str, name: &str) -> (String, String) {
        let library = format!("^/teams/{team}/prompts");
        let draft =
            json!({ "name": name, "text": "Sum up.", "category": "doc-assist", "tags": ["hr"] });
        let (status, prompt) = self.post(&library, draft).await;
        assert_eq!(status, 201, "{prompt}");
        let id = prompt["id"].as_str().unwrap();
        (format!("{library}/{id}"), format!("{MARKETPLACE}/{id}"))
    }

    async fn act_on(&self, prompt: &str, action: &str) -> (u16, Value) {
        self.post(&format!("{prompt}/{action}"), Value::Null).await
    }

    async fn import(&self, published: &str, teams: &[&str]) -> (u16, Value) {
        self.post(&format!("{published}/import"), json!({ "target_team_ids": teams })).await
    }
}

#[tokio::test]
async fn a_prompt_is_edited_scored_used_promoted_and_deleted() {
    let (site, server) = started().await;
    let (prompt, _) = server.add_prompt("personal", "Summary").await;
    let draft = json!({ "name": "Digest", "text": "é".repeat(300), "emoji": "📝" });
    assert_eq!(server.call(Method::PUT, &prompt, draft).await.1["text"], "é".repeat(300));
    server.call(Method::PATCH, &prompt, json!({ "score": 4.5 })).await;
    assert_eq!(server.act_on(&prompt, "use").await.0, 204);
    let listed = &server.get("^/teams/personal/prompts").await[0];
    let fields = ["name", "category", "tags", "version", "score", "session_count", "text"];
    assert_eq!(
        json!(fields.map(|key| &listed[key])),
        json!(["Digest", "other", [], 2, 4.5, 1, null])
    );
    assert_eq!(listed["text_preview"], "é".repeat(200));

    refused(server.act_on(&prompt, "publish").await, 400, "promote it");
    assert_eq!(server.get(MARKETPLACE).await, json!([]));
    let path = format!("{prompt}/promote");
    let promote = || server.post(&path, json!({ "target_team_id": "lab" }));
    site.set_role("lab", Some("team_member")).await;
    refused(promote().await, 403, "editor role");
    site.set_role("lab", Some("team_editor")).await;
    let (status, copy) = promote().await;
    assert_eq!(json!([status, copy["team_id"], copy["emoji"]]), json!([201, "lab", "📝"]));
    refused(promote().await, 409, "this name");

    assert_eq!([server.delete(&prompt).await, server.delete(&prompt).await], [204, 404]);
    let actions = ["created", "edited", "scored", "used", "created", "promoted", "deleted"];
    assert_eq!(
        site.sql("SELECT action FROM audit_log ORDER BY id").await,
        actions.map(|action| format!("prompt.{action}"))
    );
}

#[tokio::test]
async fn the_marketplace_shows_the_teams_own_rows_while_they_are_published() {
    let (site, server) = started().await;
    site.set_role("lab", Some("team_editor")).await;
    let (rare, _) = server.add_prompt("lab", "Rare").await;
    let (own, public) = server.add_prompt("lab", "Popular").await;
    server.add_prompt("lab", "Private").await;
    server.act_on(&rare, "publish").await;
    assert_eq!(server.act_on(&own, "publish").await.1["published"], true);
    server.call(Method::PUT, &own, json!({ "name": "Popular", "text": "Edited." })).await;

    site.set_role("lab", None).await;
    join_all((0..8).map(|_| server.act_on(&public, "use"))).await;
    let listed = server.get(MARKETPLACE).await;
    assert_eq!(each(listed.as_array().unwrap(), "/name"), ["Popular", "Rare"]);
    assert_eq!(server.get(&format!("{MARKETPLACE}?offset=1&limit=1")).await, json!([listed[1]]));
    for (shown, text) in [(&listed[0], Value::Null), (&server.get(&public).await, "Edited.".into())]
    {
        let fields = ["team_id", "session_count", "created_by", "text"].map(|key| &shown[key]);
        assert_eq!(json!(fields), json!(["lab", 8, null, text]));
    }

    site.set_role("lab", Some("team_editor")).await;
    server.act_on(&own, "unpublish").await;
    refused(server.call(Method::GET, &public, Value::Null).await, 404, "withdrawn");
    refused(server.act_on(&public, "use").await, 404, "withdrawn");
    refused(server.import(&public, &["personal"]).await, 404, "withdrawn");
    assert_eq!(server.get(&own).await["text"], "Edited.");
}

#[tokio::test]
async fn imports_are_fresh_copies_that_succeed_team_by_team() {
    let (site, server) = started().await;
    site.set_role("lab", Some("team_editor")).await;
    site.set_role("guests", Some("team_member")).await;
    let name = "é".repeat(255);
    let (own, public) = server.add_prompt("lab", &name).await;
    server.act_on(&own, "publish").await;
    server.act_on(&own, "use").await;

    let (_, reply) = server.import(&public, &["guests", "personal", "nobody", "personal"]).await;
    let results = reply["results"].as_array().unwrap();
    assert_eq!(each(results, "/prompt/name"), ["", &name, ""]);
    let errors = each(results, "/error");
    assert!(errors[0].contains("editor role") && errors[2].contains("not a member"), "{errors:?}");
    let fields = ["version", "session_count", "import_count", "published", "category", "tags"];
    let copy = fields.map(|key| &results[1]["prompt"][key]);
    assert_eq!(json!(copy), json!([1, 0, 0, false, "doc-assist", ["hr"]]));

    let replies = join_all((0..4).map(|_| server.import(&public, &["personal"]))).await;
    let mut names = each(replies.iter().map(|(_, reply)| reply), "/results/0/prompt/name");
    names.sort();
    assert_eq!(names, [1, 2, 3, 4].map(|n| format!("{}_imported-{n}", "é".repeat(244))));
    assert_eq!(server.get(&own).await["import_count"], 5);
    refused(server.import(&public, &[]).await, 422, "from 1 to 100");
}

#[tokio::test]
async fn a_bad_prompt_is_refused_with_the_reason() {
    let (site, server) = started().await;
    server.add_prompt("personal", "Taken").await;
    let (prompt, _) = server.add_prompt("personal", "Mine").await;
    for (field, value, status, words) in [
        ("name", json!("Taken"), 409, "choose another"),
        ("name", json!("a".repeat(256)), 422, "limit is 255"),
        ("text", json!(" \n"), 422, "blank"),
        ("text", json!("a".repeat(100_001)), 422, "limit is 100000"),
        ("category", json!("poetry"), 422, "doc-assist"),
        ("tags", json!(vec!["tag"; 33]), 422, "at most 32"),
    ] {
        let mut draft = json!({ "name": "Mine", "text": "Text." });
        draft[field] = value;
        refused(server.call(Method::PUT, &prompt, draft).await, status, words);
    }
    refused(server.call(Method::PATCH, &prompt, json!({ "score": 5.5 })).await, 422, "0 to 5");

    site.sql(
        "INSERT INTO prompts (id, team_id, name, category, tags, text, created_by, created_at, updated_at)
         WITH RECURSIVE n (i) AS (SELECT 3 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)
         SELECT 'p' || i, 'personal-admin', 'n' || i, 'other', '[]', 'Text.', 'admin', 0, 0 FROM n",
    )
    .await;
    let draft = json!({ "name": "One more", "text": "Text." });
    refused(server.post("^/teams/personal/prompts", draft).await, 409, "at most 5000");
}
