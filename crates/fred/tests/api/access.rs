//! Walks every route of the OpenAPI description as each kind of caller.

mod control;
mod people;

use std::collections::BTreeSet;

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::support::{Databases, HARNESS, MockModel, RAG_EXPERT, Scripted, Server, Site, each};

const TEAM: &str = "lab";
const SECRET: &str = "classified";

#[derive(Clone, Copy, PartialEq)]
enum Needs {
    Nothing,
    Account,
    Membership,
    Editor,
    TeamAdmin,
    AnyAdmin,
    PlatformObserver,
    PlatformAdmin,
    Operator,
}

/// A new route needs a line here. Those that delete come last, so that the others find their data.
const ROUTES: &[(&str, Needs)] = &[
    ("GET /health", Needs::Nothing),
    ("GET /agents", Needs::Account),
    ("GET /agents/templates", Needs::Account),
    ("GET /agents/models-catalog", Needs::Account),
    ("GET /v1/models", Needs::Account),
    ("GET /v1/health", Needs::Nothing),
    ("POST /v1/probe", Needs::PlatformAdmin),
    ("GET /metrics", Needs::PlatformObserver),
    ("GET /agents/kpi-turns", Needs::PlatformObserver),
    ("GET /agents/audit-events", Needs::PlatformObserver),
    ("GET /agents/model-profiles", Needs::PlatformAdmin),
    ("PUT /agents/model-profiles/{profile_id}", Needs::PlatformAdmin),
    ("DELETE /agents/model-profiles/{profile_id}", Needs::PlatformAdmin),
    ("POST /v1/chat/completions", Needs::Membership),
    ("POST /agents/evaluate", Needs::Membership),
    ("GET /agents/sessions/{session_id}/events", Needs::Membership),
    ("POST /agents/sessions/{session_id}/cancel", Needs::Membership),
    ("GET /agents/checkpoints", Needs::Membership),
    ("GET /agents/checkpoints/_stats", Needs::Membership),
    ("GET /agents/checkpoints/{session_id}", Needs::Membership),
    ("POST /agents/execute", Needs::Membership),
    ("POST /agents/execute/stream", Needs::Membership),
    ("GET /agents/sessions", Needs::Membership),
    ("GET /agents/sessions/{session_id}/messages", Needs::Membership),
    ("GET /agents/sessions/{session_id}/filesystem", Needs::Membership),
    ("GET /agents/sessions/{session_id}/filesystem/{path}", Needs::Membership),
    ("POST /v1/runs", Needs::Membership),
    ("GET /v1/runs/{run_id}", Needs::Membership),
    ("GET /v1/runs/{run_id}/tool_calls", Needs::Membership),
    ("GET /v1/runs/{run_id}/tool_calls/{sequence}/body", Needs::Membership),
    ("GET /v1/runs/{run_id}/tool_calls/{sequence}/requests", Needs::Membership),
    ("GET /v1/runs/{run_id}/files", Needs::Membership),
    ("GET /v1/runs/{run_id}/files/{path}", Needs::Membership),
    ("GET ~/status", Needs::Membership),
    ("POST ~/vector/search", Needs::Membership),
    ("POST ~/documents/metadata/browse", Needs::Membership),
    ("GET ~/documents/metadata/{document_uid}", Needs::Membership),
    ("GET ~/markdown/{document_uid}", Needs::Membership),
    ("GET ~/raw_content/{document_uid}", Needs::Membership),
    ("GET ~/tags", Needs::Membership),
    ("GET ~/tags/{tag_id}", Needs::Membership),
    ("POST ~/tags", Needs::Editor),
    ("POST ~/upload-process-documents", Needs::Editor),
    ("GET ^/marketplace/prompts", Needs::Account),
    ("GET ^/marketplace/prompts/{prompt_id}", Needs::Account),
    ("POST ^/marketplace/prompts/{prompt_id}/use", Needs::Account),
    ("POST ^/marketplace/prompts/{prompt_id}/import", Needs::Account),
    ("GET ^/teams/{team_id}/prompts", Needs::Membership),
    ("GET ^/teams/{team_id}/prompts/{prompt_id}", Needs::Membership),
    ("POST ^/teams/{team_id}/prompts/{prompt_id}/use", Needs::Membership),
    ("POST ^/teams/{team_id}/prompts", Needs::Editor),
    ("PUT ^/teams/{team_id}/prompts/{prompt_id}", Needs::Editor),
    ("PATCH ^/teams/{team_id}/prompts/{prompt_id}", Needs::Editor),
    ("POST ^/teams/{team_id}/prompts/{prompt_id}/promote", Needs::Editor),
    ("POST ^/teams/{team_id}/prompts/{prompt_id}/publish", Needs::Editor),
    ("POST ^/teams/{team_id}/prompts/{prompt_id}/unpublish", Needs::Editor),
    ("GET ^/teams/{team_id}/wiki/pages", Needs::Membership),
    ("GET ^/teams/{team_id}/wiki/pages/{page}", Needs::Membership),
    ("GET ^/teams/{team_id}/wiki/pages/{page}/revisions", Needs::Membership),
    ("GET ^/teams/{team_id}/wiki/rules", Needs::Membership),
    ("GET ^/teams/{team_id}/wiki/proposals", Needs::Membership),
    ("GET ^/teams/{team_id}/wiki/proposals/{proposal_id}", Needs::Membership),
    ("POST ^/teams/{team_id}/wiki/proposals/page", Needs::Membership),
    ("POST ^/teams/{team_id}/wiki/proposals/edit", Needs::Membership),
    ("POST ^/teams/{team_id}/wiki/pages", Needs::Editor),
    ("PATCH ^/teams/{team_id}/wiki/pages/{page}", Needs::Editor),
    ("PUT ^/teams/{team_id}/wiki/pages/{page}/content", Needs::Editor),
    ("POST ^/teams/{team_id}/wiki/pages/{page}/review", Needs::Editor),
    ("POST ^/teams/{team_id}/wiki/pages/{page}/revisions/{revision_id}/restore", Needs::Editor),
    ("PUT ^/teams/{team_id}/wiki/rules", Needs::Editor),
    ("POST ^/teams/{team_id}/wiki/proposals/{proposal_id}/publish", Needs::Editor),
    ("POST ^/teams/{team_id}/wiki/proposals/{proposal_id}/decline", Needs::Editor),
    ("DELETE ^/teams/{team_id}/wiki/pages/{page}", Needs::Editor),
    ("DELETE ^/teams/{team_id}/prompts/{prompt_id}", Needs::Editor),
    ("DELETE ~/documents/metadata/{document_uid}", Needs::Editor),
    ("DELETE ~/tags/{tag_id}", Needs::Editor),
    ("DELETE /v1/runs/{run_id}", Needs::Membership),
    ("DELETE /agents/sessions/{session_id}/filesystem", Needs::Membership),
    ("DELETE /agents/checkpoints/{session_id}", Needs::Membership),
    ("DELETE /agents/sessions/{session_id}", Needs::Membership),
];

fn all_routes() -> impl Iterator<Item = &'static (&'static str, Needs)> {
    people::ROUTES.iter().chain(ROUTES)
}

/// A team with a folder, a document, a conversation, a file and a run that all hold the secret.
struct Lab {
    site: Site,
    server: Server,
    document: String,
    tag: String,
    run: String,
    holdings: control::Holdings,
}

impl Lab {
    async fn new() -> Self {
        let research = json!({ "chat": true, "runs": { "slots": 8 } });
        let site = Databases::start().await.serving(Site::without_embedder().await, research);
        let token = site.add_user("root").await;
        let server = site.serve().await;
        server.act_as(Some(&token));
        site.sql(&format!("INSERT INTO teams VALUES ('{TEAM}', 'Lab', 'lab', NULL, 'invite_only', 0), ('open', 'Open', 'open', NULL, 'open', 0)")).await;
        site.set_role(TEAM, Some("team_editor")).await;
        let file = (&*format!("{SECRET}/{SECRET}.md"), &*format!("The formula is {SECRET}."));
        let document =
            server.upload_to(TEAM, &[file]).await[0]["document_uid"].as_str().unwrap().into();
        let tag =
            server.get(&format!("~/tags?team_id={TEAM}")).await[0]["id"].as_str().unwrap().into();
        let run = write_files(&server).await;
        let holdings = control::Holdings::new(&server).await;
        let lab = Self { site, server, document, tag, run, holdings };
        let (_, answer) = send(lab.request("POST /agents/execute", TEAM)).await;
        assert!(answer.contains(SECRET), "{answer}");
        lab
    }

    /// A valid request for the lab's data, made in the name of `team`.
    fn request(&self, route: &str, team: &str) -> RequestBuilder {
        let (method, path) = route.split_once(' ').unwrap();
        if people::is_listed(route) {
            return people::request(&self.server, method, path, team);
        }
        if path.starts_with('^') {
            return self.holdings.request(&self.server, method, path, team);
        }
        let path = path
            .replace("{document_uid}", &self.document)
            .replace("{tag_id}", &self.tag)
            .replace("{profile_id}", "spare")
            .replace("{run_id}", &self.run)
            .replace("{sequence}", "1")
            .replace("{session_id}/filesystem/{path}", "notes/filesystem/{path}")
            .replace("{path}", "outputs/sample.txt")
            .replace("{session_id}", "talk");
        let request =
            self.server.request(method.parse().unwrap(), &format!("{path}?team_id={team}"));
        if path.contains("upload") {
            return request.multipart(Server::form(&[("new.md", "New.")]));
        }
        if method == "PUT" {
            return request
                .json(&json!({ "settings": { "url": "http://127.0.0.1:9", "name": "spare" } }));
        }
        let request = request.header("x-fred-team-id", team);
        let body = json!({
            "model": RAG_EXPERT, "messages": [{ "role": "user", "content": "formula" }],
            "team_id": team, "name": "new", "question": "formula", "wire_version": "1.2", "prompt": "formula",
            "agent_id": RAG_EXPERT, "input": "formula", "session_id": "talk", "runtime_context": { "team_id": team },
        });
        if method == "POST" { request.json(&body) } else { request }
    }
}

/// One in the session `notes`, and one in a run, whose id this returns.
async fn write_files(server: &Server) -> String {
    let (input, context) = (format!("files {SECRET}"), json!({ "team_id": TEAM }));
    let turn = json!({ "agent_id": HARNESS, "session_id": "notes", "input": input, "runtime_context": context });
    server.post("/agents/execute", turn).await;

    let model = MockModel::start().await;
    model.queue([Scripted::writes("outputs/sample.txt", SECRET), Scripted::says(SECRET)]);
    let profile = json!({ "settings": { "url": model.url, "name": "mock" } });
    server.call(Method::PUT, "/agents/model-profiles/mock", profile).await;
    let request = json!({ "wire_version": "1.2", "prompt": "Write.", "chat_profile_id": "mock" });
    let (_, run) = server.post(&format!("/v1/runs?team_id={TEAM}"), request).await;
    let id = run["run_id"].as_str().unwrap();
    assert_eq!(server.end_of(&format!("/v1/runs/{id}?team_id={TEAM}")).await["state"], "completed");
    server.delete("/agents/model-profiles/mock").await;
    id.into()
}

async fn send(request: RequestBuilder) -> (u16, String) {
    let response = request.send().await.unwrap();
    (response.status().as_u16(), response.text().await.unwrap())
}

#[tokio::test]
async fn every_route_has_its_cases() {
    let site = Site::without_embedder().await;
    let description = site.serve().await.get("/openapi.json").await;
    let described: BTreeSet<_> = description["paths"]
        .as_object()
        .unwrap()
        .iter()
        .flat_map(|(path, item)| {
            item.as_object()
                .unwrap()
                .keys()
                .map(move |method| format!("{} {path}", method.to_uppercase()))
        })
        .map(|route| route.replace("/knowledge-flow/v1", "~").replace("/control-plane/v1", "^"))
        .collect();
    assert_eq!(described, all_routes().map(|(route, _)| route.to_string()).collect());

    let committed: Value =
        serde_json::from_str(include_str!("../../../../web/openapi.json")).unwrap();
    assert!(description == committed, "web/openapi.json is out of date; see docs/development.md");
}

#[tokio::test]
async fn a_page_elsewhere_is_refused_on_every_route() {
    let mut lab = Lab::new().await;
    lab.server.kill().await;
    // The mode with nothing but these checks to guard it.
    lab.server =
        Server::start(lab.site.command(&["serve", "--port", "0", "--auth", "local"])).await;
    for (route, _) in
        all_routes().chain(&[("GET /", Needs::Nothing), ("GET /openapi.json", Needs::Nothing)])
    {
        for (header, value) in [
            ("origin", "https://site.example"),
            ("host", "site.example"),
            ("sec-fetch-site", "cross-site"),
        ] {
            assert_eq!(
                send(lab.request(route, TEAM).header(header, value)).await.0,
                403,
                "{route} with {header}"
            );
        }
    }
}

#[tokio::test]
async fn each_role_gets_what_it_is_due_and_an_outsider_nothing() {
    let lab = Lab::new().await;
    for (role, platform_role) in [
        (None, None),
        (None, Some("platform_observer")),
        (None, Some("platform_admin")),
        (Some("team_member"), None),
        (Some("team_analyst"), None),
        (Some("team_admin"), None),
        (Some("team_editor"), None),
    ] {
        lab.site.set_role(TEAM, role).await;
        lab.site.sql("DELETE FROM platform_roles").await;
        if let Some(role) = platform_role {
            lab.site.sql(&format!("INSERT INTO platform_roles VALUES ('admin', '{role}')")).await;
        }
        let (is_team_admin, is_admin) =
            (role == Some("team_admin"), platform_role == Some("platform_admin"));
        for &(route, needs) in all_routes() {
            let is_allowed = match needs {
                Needs::Nothing | Needs::Account => true,
                Needs::Membership => role.is_some(),
                Needs::Editor => role == Some("team_editor"),
                Needs::TeamAdmin => is_team_admin,
                Needs::AnyAdmin => is_team_admin || is_admin,
                Needs::PlatformObserver => platform_role.is_some(),
                Needs::PlatformAdmin => is_admin,
                Needs::Operator => false,
            };
            let (status, body) = send(lab.request(route, TEAM)).await;
            let got_past =
                status < 300 || people::is_listed(route) && [404, 409, 422].contains(&status);
            assert!(
                if is_allowed { got_past } else { status == 403 },
                "{role:?} {platform_role:?} {route}: {status} {body}"
            );
            if role.is_none() && !is_allowed {
                assert_eq!(
                    (status, body),
                    send(lab.request(route, "no-such-team")).await,
                    "{route}"
                );
            }
        }
        lab.site.await_tasks_of("erasure").await;
    }
}

#[tokio::test]
async fn nobody_gets_anything_without_a_valid_token() {
    let lab = Lab::new().await;
    for token in [None, Some("fred_0"), Some("made-up")] {
        lab.server.act_as(token);
        for &(route, needs) in all_routes() {
            let (status, _) = send(lab.request(route, TEAM)).await;
            assert_eq!(status == 401, needs != Needs::Nothing, "{route}: {status}");
        }
    }
}

#[tokio::test]
async fn a_limited_token_does_no_more_than_it_says() {
    let lab = Lab::new().await;
    lab.site.sql(&format!("INSERT INTO team_roles VALUES ('admin', '{TEAM}', 'team_admin')")).await;
    let read_only = lab.site.token(&["root", "--read-only"]).await;
    let elsewhere = lab.site.token(&["root", "--team", "personal"]).await;
    for &(route, needs) in all_routes().filter(|(_, needs)| *needs != Needs::Nothing) {
        lab.server.act_as(Some(&read_only));
        let reads =
            route.starts_with("GET") || route.ends_with("/search") || route.ends_with("/browse");
        assert_eq!(send(lab.request(route, TEAM)).await.0 != 403, reads, "{route}");

        lab.server.act_as(Some(&elsewhere));
        let is_open = needs == Needs::Account && !people::is_listed(route);
        assert_eq!(send(lab.request(route, TEAM)).await.0 != 403, is_open, "{route}");
    }
}

#[tokio::test]
async fn another_teams_ids_answer_like_unknown_ones() {
    let lab = Lab::new().await;
    let knowledge_and_runs = ["{document_uid}", "{tag_id}", "{run_id}", "{path}"];
    let control = ["{page}", "{proposal_id}", "proposals/edit", "{team_id}/prompts/{prompt_id}"];
    for (route, _) in ROUTES {
        let (status, body) = send(lab.request(route, "personal")).await;
        assert!(!body.contains(SECRET), "{route}: {body}");
        if knowledge_and_runs.iter().chain(&control).any(|id| route.contains(id)) {
            assert_eq!(status, 404, "{route}");
        }
    }
    for filter in [
        json!({ "document_uids": [lab.document] }),
        json!({ "document_library_tags_ids": [lab.tag] }),
    ] {
        let mut request = filter;
        request["question"] = "formula new".into();
        assert_eq!(lab.server.search(request).await, [] as [Value; 0]);
    }
    let metadata = json!({ "tags": [lab.tag] }).to_string();
    let upload = lab
        .server
        .start_upload("personal", Server::form(&[("a.md", "A.")]).text("metadata_json", metadata));
    assert_eq!(upload.await.status(), 404);

    let hits = lab.server.search(json!({ "question": "formula", "team_id": TEAM })).await;
    assert_eq!(each(&hits, "/uid"), [lab.document.as_str()]);
    let (_, history) = send(
        lab.server.request(Method::GET, &format!("/agents/sessions/talk/messages?team_id={TEAM}")),
    )
    .await;
    assert!(history.contains(SECRET));
}

#[tokio::test]
async fn a_session_is_its_authors_alone() {
    let lab = Lab::new().await;
    lab.site.sql("UPDATE sessions SET user_id = 'colleague'").await;
    assert_eq!(send(lab.request("GET /agents/sessions", TEAM)).await.1, "[]");
    assert_eq!(send(lab.request("GET /agents/sessions/{session_id}/messages", TEAM)).await.1, "[]");
    assert_eq!(
        send(lab.request("DELETE /agents/sessions/{session_id}", TEAM)).await.1,
        r#"{"deleted":0}"#
    );
    assert_eq!(send(lab.request("POST /agents/execute", TEAM)).await.0, 403);
    assert_eq!(send(lab.request("GET /v1/runs/{run_id}", TEAM)).await.0, 404);
    assert_eq!(send(lab.request("GET /agents/sessions/{session_id}/events", TEAM)).await.0, 204);
    assert_eq!(send(lab.request("GET /agents/checkpoints", TEAM)).await.1, "[]");
    assert!(
        send(lab.request("GET /agents/checkpoints/{session_id}", TEAM)).await.1.ends_with("[]}")
    );
    assert_eq!(
        send(lab.request("DELETE /agents/checkpoints/{session_id}", TEAM)).await.1,
        r#"{"deleted":0}"#
    );
}
