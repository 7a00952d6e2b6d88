//! The lab's wiki and prompts, and a valid request for each of their routes.

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use super::{SECRET, TEAM};
use crate::support::Server;

pub struct Holdings {
    page: Value,
    rules: Value,
    to_publish: Value,
    to_decline: Value,
    prompt: Value,
    /// The one thing here that does not hold the secret.
    published: Value,
}

impl Holdings {
    pub async fn new(server: &Server) -> Self {
        let send = async |method, path: &str, body| {
            let (status, reply) = server.call(method, &format!("^/teams/{TEAM}{path}"), body).await;
            assert!(status < 300, "{path}: {reply}");
            reply
        };
        let secret =
            json!({ "title": SECRET, "name": SECRET, "content_md": SECRET, "text": SECRET });
        let holdings = Self {
            to_decline: send(Method::POST, "/wiki/proposals/page", secret.clone()).await,
            page: send(Method::POST, "/wiki/pages", secret.clone()).await,
            to_publish: {
                let proposal = json!({ "title": "Draft", "content_md": SECRET });
                send(Method::POST, "/wiki/proposals/page", proposal).await
            },
            rules: send(Method::PUT, "/wiki/rules", secret.clone()).await,
            prompt: send(Method::POST, "/prompts", secret).await,
            published: send(Method::POST, "/prompts", json!({ "name": "Open", "text": "Hi." }))
                .await,
        };
        let publish = format!("/prompts/{}/publish", text(&holdings.published["id"]));
        send(Method::POST, &publish, Value::Null).await;
        holdings
    }

    pub fn request(&self, server: &Server, method: &str, path: &str, team: &str) -> RequestBuilder {
        let proposal = if path.ends_with("decline") { &self.to_decline } else { &self.to_publish };
        let prompt = if path.starts_with("^/marketplace") { &self.published } else { &self.prompt };
        let edited = if path.ends_with("rules") { &self.rules } else { &self.page };
        let path = path
            .replace("{team_id}", team)
            .replace("{page}", text(&self.page["page"]["page_id"]))
            .replace("{revision_id}", text(&self.page["revision_id"]))
            .replace("{proposal_id}", text(&proposal["proposal_id"]))
            .replace("{prompt_id}", text(&prompt["id"]));
        let request = server.request(method.parse().unwrap(), &path);
        let body = json!({
            "title": method, "content_md": "New.", "needs_review": true,
            "slug": self.page["page"]["slug"], "base_revision_id": edited["revision_id"],
            "name": method, "text": "New.", "score": 5,
            "target_team_id": "personal", "target_team_ids": ["no-such-team"],
        });
        if matches!(method, "GET" | "DELETE") { request } else { request.json(&body) }
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
