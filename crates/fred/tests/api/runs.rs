//! The research protocol.

use reqwest::Method;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{Bench, Databases, HARNESS, Scripted, Server, Site, each, eventually};

const MARKER: &str = "xq7marker";

fn path_of(run: &Value) -> String {
    format!("/v1/runs/{}", run["run_id"].as_str().unwrap())
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

async fn occupant(server: &Server) -> Value {
    server.get("/v1/health").await["current_run_id"].take()
}

/// Checks each record against its body, and returns the bodies.
async fn bodies(server: &Server, run: &Value, records: &Value) -> Vec<String> {
    assert_eq!(run["tool_call_count"], list(records).len());
    let mut bodies = Vec::new();
    for (sequence, record) in (1..).zip(list(records)) {
        let (_, body) = server.text(&format!("{}/tool_calls/{sequence}/body", path_of(run))).await;
        let hash = base16ct::lower::encode_string(&Sha256::digest(&body));
        assert_eq!(
            [&record["sequence"], &record["result_bytes"], &record["result_sha256"]],
            [&json!(sequence), &json!(body.len()), &json!(hash)]
        );
        assert_eq!(record["is_error"], record["outcome"] == "ERROR");
        let excerpt = record["result_excerpt"].as_str().unwrap();
        assert!(excerpt.chars().count() <= 500);
        for text in [excerpt, &body] {
            assert!(text.starts_with(&format!(r#"{{"outcome":{}"#, record["outcome"])), "{text}");
            let parsed: Value = serde_json::from_str(text).unwrap();
            assert_eq!(parsed["error_class"], record["error_class"]);
        }
        bodies.push(body);
    }
    bodies
}

#[tokio::test]
async fn the_specifications_exchange_works_as_printed() {
    let Bench { server, model, site: _site, .. } = Bench::start().await;
    let version = env!("CARGO_PKG_VERSION");
    assert_eq!(
        server.text("/v1/health").await.1,
        format!(
            r#"{{"wire_version":"1.2","status":"ok","fred_version":"{version}","current_run_id":null}}"#
        )
    );

    model.queue([Scripted::looks_up("uniprot_lookup", "HSD17B8"), Scripted::says("It is Q92506.")]);
    let body = r#"{"wire_version":"1.2","prompt":"<your prompt>","tenant_id":"compound2","max_iterations":30}"#;
    let post = server.request(Method::POST, "/v1/runs").header("content-type", "application/json");
    let response = post.body(body).send().await.unwrap();
    let location = response.headers()["location"].to_str().unwrap().to_owned();
    let id = location.strip_prefix("/v1/runs/").unwrap();
    assert_eq!((response.status().as_u16(), id.len()), (202, 36));
    assert_eq!(
        response.text().await.unwrap(),
        format!(
            r#"{{"wire_version":"1.2","run_id":"{id}","tenant_id":"compound2","state":"pending"}}"#
        )
    );

    let run = server.end_of(&location).await;
    let result = &run["result"];
    assert_eq!(
        json!([run["state"], run["tenant_id"], run["iterations"], run.get("error").is_some()]),
        json!(["completed", "compound2", 2, false])
    );
    assert_eq!(
        json!([result["final_response"], result["grounding"], result["unverified_identifiers"]]),
        json!(["It is Q92506.", "grounded", []])
    );
    let record = result["tool_calls"][0].as_object().unwrap();
    let fields = "arguments duration_ms error_class is_error outcome result_bytes result_excerpt \
        result_sha256 sequence started_at tool_name";
    let mut keys = Vec::from_iter(record.keys().map(String::as_str));
    keys.sort_unstable();
    assert_eq!(keys.join(" "), fields);
    assert_eq!(record["arguments"], json!({ "query": "HSD17B8" }));
    let body = bodies(&server, &run, &result["tool_calls"]).await.remove(0);
    assert!(body.len() > 500);
    assert_eq!(model.last_messages().last(), Some(&body), "the hash is of what the model read");
    assert_eq!(occupant(&server).await, Value::Null);
}

#[tokio::test]
async fn a_request_is_checked_and_always_answered_as_1_2() {
    let bench = Bench::with(
        Site::without_embedder().await.with("FRED_MODEL_CONTEXT_TOKENS", 99_000),
        json!({}),
    )
    .await;
    for (field, value) in [
        ("wire_version", json!("1.3")),
        ("wire_version", Value::Null),
        ("prompt", json!(" ")),
        ("prompt", json!("é".repeat(100_001))),
        ("tenant_id", json!("")),
        ("tenant_id", json!("t".repeat(129))),
        ("max_iterations", json!(0)),
        ("max_iterations", json!(201)),
        ("max_iterations", json!(-1)),
    ] {
        let (status, body) = bench.server.post_run(json!({ field: value })).await;
        assert_eq!((status, &body["detail"][0]["loc"][1]), (422, &json!(field)), "{body}");
    }
    assert_eq!(bench.server.post_run(json!({ "chat_profile_id": "none" })).await.0, 422);
    assert!(bench.site.sql("SELECT id FROM runs").await.is_empty());

    for (request, budget) in [
        (
            json!({ "wire_version": "1.0", "tools": ["read_file"], "tenant_id": "é".repeat(128) }),
            30,
        ),
        (
            json!({ "wire_version": "1.1", "prompt": "é".repeat(100_000), "max_iterations": 200 }),
            200,
        ),
    ] {
        let run = bench.server.run(request).await;
        assert_eq!(
            json!([run["wire_version"], run["state"], run["max_iterations"]]),
            json!(["1.2", "completed", budget])
        );
        assert_eq!(list(&bench.model.last_request()["tools"]).len(), 10);
    }
    assert_eq!(bench.server.text("/v1/runs/unknown").await.0, 404);
    assert_eq!(bench.server.delete("/v1/runs/unknown").await, 404);
}

#[tokio::test]
async fn records_are_in_call_order_and_each_failure_has_its_class() {
    let site = Site::without_embedder().await.with("FRED_NCBI_API_KEY", MARKER);
    let bench = Bench::with(site, json!({})).await;
    let query = |text| json!({ "query": text });
    let calls = Scripted::calls([
        ("uniprot_lookup", query("NOTHING")),
        ("pubmed_search", query("widgets")),
        ("pubchem_lookup", query("REFUSE")),
        ("web_search", query("widgets")),
        ("no_such_tool", json!({})),
        ("uniprot_lookup", json!("not an object")),
        ("read_file", json!({ "path": "../fred.db" })),
    ]);
    let run = bench.run([calls, Scripted::says("See PMID: 7.")]).await;
    let records = &run["result"]["tool_calls"];
    assert_eq!(each(list(records), "/outcome")[..3], ["EMPTY", "OK", "ERROR"]);
    assert_eq!(
        each(list(records), "/error_class").join(","),
        ",,UPSTREAM_STATUS,NOT_CONFIGURED,INVALID_ARGUMENT,INVALID_ARGUMENT,WORKSPACE_REFUSED"
    );
    assert!(list(records).iter().all(|record| record["arguments"].is_object()));

    let calls = format!("{}/tool_calls", path_of(&run));
    assert_eq!(bench.server.get(&calls).await, *records);
    let requests = bench.server.get(&format!("{calls}/2/requests")).await["requests"].take();
    assert_eq!((list(&requests).len(), &requests[0]["status"]), (2, &json!(200)));
    assert!(bench.databases.asked().concat().contains(MARKER));
    let shown = format!("{run}{requests}{:?}", bodies(&bench.server, &run, records).await);
    assert!(!shown.contains(MARKER));
    for sequence in [0, 8] {
        assert_eq!(bench.server.text(&format!("{calls}/{sequence}/body")).await.0, 404);
    }
}

#[tokio::test]
async fn the_budget_counts_model_turns_and_not_calls() {
    let Bench { server, model, site: _site, .. } = Bench::start().await;
    let many = || Scripted::calls(vec![("list_files", json!({})); 8]);
    model.queue([many(), many(), Scripted::says("There are none.")]);
    let run = server.run(json!({ "max_iterations": 3 })).await;
    assert_eq!(each(list(&run["result"]["tool_calls"]), "/outcome"), ["EMPTY"; 16]);

    model.queue([many(), many(), Scripted::says("Never asked for.")]);
    let run = server.run(json!({ "max_iterations": 2 })).await;
    assert_eq!(
        json!([run["state"], run["error"]["kind"], run["iterations"], run.get("result").is_some()]),
        json!(["failed", "max_iterations_reached", 2, false])
    );
    assert_eq!(bodies(&server, &run, &run["error"]["tool_calls"]).await.len(), 16);

    model.queue([many(), Scripted::Fails(400, "no good")]);
    let run = server.run(json!({ "max_iterations": 2 })).await;
    assert_eq!(json!([run["error"]["kind"], run["iterations"]]), json!(["execution_error", 1]));
    assert!(run["error"]["message"].as_str().unwrap().contains("no good"));
}

fn one_stalls() -> Scripted {
    let query = |text| json!({ "query": text });
    Scripted::calls([("uniprot_lookup", query("STALL")), ("pubchem_lookup", query("aspirin"))])
}

/// Starts a run whose second lookup has finished while its first never will.
async fn stalled_run(bench: &Bench) -> String {
    bench.model.queue([one_stalls()]);
    let run = bench.server.start_run(json!({})).await;
    let second = async || bench.server.get(&format!("{run}/tool_calls")).await.get(0).cloned();
    assert_eq!(eventually("the second lookup ends", second).await["sequence"], 2);
    run
}

async fn assert_cut_off(server: &Server, run: &Value, kind: &str) {
    let records = &run["error"]["tool_calls"];
    assert_eq!(json!([run["state"], run["error"]["kind"]]), json!(["failed", kind]));
    assert_eq!(each(list(records), "/error_class"), ["NO_RESPONSE", ""]);
    assert!(bodies(server, run, records).await[0].contains("ended before this call did"));
    let requests = server.get(&format!("{}/tool_calls/1/requests", path_of(run))).await;
    assert_eq!(requests, json!({ "requests": null }));
    assert_eq!(server.run(json!({})).await["state"], "completed", "the slot is free");
}

#[tokio::test]
async fn a_run_holds_the_slot_and_shows_its_progress_until_it_is_cancelled() {
    let bench = Bench::start().await;
    let (server, path) = (&bench.server, stalled_run(&bench).await);
    let run = server.get(&path).await;
    assert_eq!(
        json!([run["state"], run["iterations"], run["tool_call_count"]]),
        json!(["running", 1, 2])
    );
    assert!(run.get("result").is_none() && run.get("error").is_none());
    assert_eq!(occupant(server).await, run["run_id"]);

    let second = json!({ "wire_version": "1.0", "prompt": "And?" });
    let refusal = server.request(Method::POST, "/v1/runs").json(&second).send().await.unwrap();
    assert_eq!(refusal.status(), 503);
    assert_eq!(refusal.headers()["retry-after"], "60");
    let refusal: Value = refusal.json().await.unwrap();
    assert_eq!(
        json!([refusal["wire_version"], refusal["current_run_id"]]),
        json!(["1.2", run["run_id"]])
    );

    let (status, cancelled) = server.call(Method::DELETE, &path, Value::Null).await;
    assert_eq!(status, 200);
    assert_cut_off(server, &cancelled, "cancelled").await;
    assert_eq!(server.call(Method::DELETE, &path, Value::Null).await, (200, cancelled));
}

#[tokio::test]
async fn of_many_requests_at_once_only_as_many_as_there_are_slots_start() {
    let bench =
        Bench::with(Site::without_embedder().await, json!({ "runs": { "slots": 2 } })).await;
    bench.model.queue((0..8).map(|_| Scripted::Hangs(Vec::new())));
    let posts =
        futures_util::future::join_all((0..8).map(|_| bench.server.post_run(json!({})))).await;
    let (accepted, refused): (Vec<_>, Vec<_>) =
        posts.iter().partition(|(status, _)| *status == 202);
    assert_eq!(accepted.len(), 2);
    let oldest = occupant(&bench.server).await;
    assert!(
        refused.iter().all(|(status, body)| *status == 503 && body["current_run_id"] == oldest)
    );

    bench.server.delete(&path_of(&accepted[0].1)).await;
    assert_eq!(occupant(&bench.server).await, Value::Null);
}

#[tokio::test]
async fn a_run_ends_at_its_time_limit() {
    let bench =
        Bench::with(Site::without_embedder().await, json!({ "runs": { "time_limit_s": 1 } })).await;
    let run = bench.run([Scripted::Hangs(Vec::new())]).await;
    assert_eq!(run["error"]["kind"], "timed_out");
    assert!(run["error"]["message"].as_str().unwrap().contains("research.runs.time_limit_s"));
    assert_eq!(occupant(&bench.server).await, Value::Null);
}

#[tokio::test]
async fn the_slot_is_freed_even_if_the_runs_end_cannot_be_recorded() {
    let bench = Bench::start().await;
    let run = bench.server.start_run(json!({ "prompt": "!pause" })).await;
    bench.site.sql("UPDATE sessions SET next_rank = 99").await;
    bench.model.go_on();
    eventually("the slot is free", async || occupant(&bench.server).await.as_null()).await;
    assert_eq!(bench.server.get(&run).await["state"], "running");
    assert_eq!(bench.run([]).await["state"], "completed");
}

#[tokio::test]
async fn after_a_kill_a_finished_run_is_unchanged_and_a_cut_one_has_failed() {
    let bench = Bench::start().await;
    let finished =
        bench.run([Scripted::looks_up("pubchem_lookup", "x"), Scripted::says("CID 2244")]).await;
    let cut = stalled_run(&bench).await;
    bench.server.kill().await;

    let server = bench.site.serve().await;
    assert_eq!(server.get(&path_of(&finished)).await, finished);
    assert_cut_off(&server, &server.get(&cut).await, "interrupted").await;
}

#[tokio::test]
async fn without_a_model_a_run_fails_and_says_how_to_set_one() {
    let site = Databases::start().await.serving(Site::without_embedder().await, json!({}));
    let error = site.serve().await.run(json!({})).await["error"].take();
    assert_eq!(json!([error["kind"], error["tool_calls"]]), json!(["model_not_configured", []]));
    assert!(error["message"].as_str().unwrap().contains("--model-url"));
}

#[tokio::test]
async fn a_token_guards_every_route_but_health() {
    let site = Site::without_embedder().await.with("FRED_RESEARCH_TOKEN", "sesame");
    let Bench { server, databases, site, .. } = Bench::with(site, json!({})).await;
    assert_eq!(server.text("/v1/health").await.0, 200);

    let description = server.get("/openapi.json").await;
    let paths = description["paths"].as_object().unwrap().iter();
    let guarded = Vec::from_iter(
        paths.filter(|(path, _)| path.starts_with("/v1/runs") || *path == "/v1/probe"),
    );
    assert_eq!(guarded.len(), 8);
    for (path, item) in guarded {
        for method in item.as_object().unwrap().keys() {
            for header in ["", "Bearer ", "Bearer sesam", "Basic sesame"] {
                let request = server.request(method.to_uppercase().parse().unwrap(), path);
                let response = request.header("authorization", header).send().await.unwrap();
                assert_eq!(response.status(), 401, "{method} {path} with {header}");
                assert_eq!(response.headers()["www-authenticate"], "Bearer");
            }
        }
    }
    assert!(databases.asked().is_empty());
    assert_eq!(site.run(&["research", "Why?"]).await.code, 0);
}

#[tokio::test]
async fn a_run_is_out_of_reach_of_the_chat_routes() {
    let bench = Bench::start().await;
    let (server, run) = (&bench.server, stalled_run(&bench).await);
    let session = bench.site.sql("SELECT session_id FROM runs").await.remove(0);
    for listing in ["/agents/sessions", "/agents/checkpoints"] {
        assert_eq!(server.get(listing).await, json!([]));
    }

    let description = server.get("/openapi.json").await;
    let paths = description["paths"].as_object().unwrap().iter();
    for (path, item) in paths.filter(|(path, _)| path.contains("{session_id}")) {
        for method in item.as_object().unwrap().keys() {
            let path = path.replace("{session_id}", &session);
            let (status, _) =
                server.call(method.to_uppercase().parse().unwrap(), &path, Value::Null).await;
            assert_eq!(status, 422, "{method} {path}");
        }
    }
    let turn = json!({ "agent_id": HARNESS, "session_id": session, "input": "echo" });
    assert_eq!(server.post("/agents/execute", turn).await.0, 422);
    assert_eq!(server.get(&run).await["state"], "running");
}

#[tokio::test]
async fn a_runs_files_are_listed_and_served_as_attachments() {
    let bench = Bench::start().await;
    let run =
        bench.run([Scripted::writes("out/é page.html", "<p>"), Scripted::says("Done.")]).await;
    let files = format!("{}/files", path_of(&run));
    assert_eq!(bench.server.get(&files).await, json!([{ "path": "out/é page.html", "bytes": 3 }]));

    let file = bench.server.request(Method::GET, &format!("{files}/out/é page.html"));
    let file = file.send().await.unwrap();
    assert_eq!(file.headers()["content-type"], "application/octet-stream");
    assert!(file.headers()["content-disposition"].to_str().unwrap().starts_with("attachment;"));
    assert_eq!(file.text().await.unwrap(), "<p>");
    for missing in ["out", "other", "..%2F..%2Ffred.db"] {
        assert_eq!(bench.server.text(&format!("{files}/{missing}")).await.0, 404, "{missing}");
    }
}

#[tokio::test]
async fn an_expired_run_leaves_no_trace_and_a_running_one_does_not_expire() {
    let bench = Bench::start().await;
    bench.model.queue([
        Scripted::looks_up("uniprot_lookup", MARKER),
        Scripted::writes(&format!("{MARKER}.md"), MARKER),
        Scripted::says(&format!("{MARKER} is Q92506.")),
    ]);
    let run = path_of(&bench.server.run(json!({ "prompt": MARKER, "tenant_id": MARKER })).await);
    let traces = |site: &Site| {
        let holds_marker = |file: &_| {
            String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).contains(MARKER)
        };
        Vec::from_iter(site.files_under("data").into_iter().filter(holds_marker))
    };
    assert!(!traces(&bench.site).is_empty());
    bench.server.kill().await;

    let site =
        bench.databases.serving(bench.site, json!({ "runs": { "retention_s": 1, "slots": 2 } }));
    let server = site.serve().await;
    bench.model.queue([Scripted::Hangs(Vec::new())]);
    let running = server.start_run(json!({})).await;
    eventually("the model hangs", async || (bench.model.open_streams() == 1).then_some(())).await;
    // Once this later run has expired, the running one is old enough to.
    server.start_run(json!({})).await;
    let one_is_left = async || (site.sql("SELECT id FROM runs").await.len() == 1).then_some(());
    eventually("the ended runs are erased", one_is_left).await;
    site.await_tasks_of("erasure").await;

    assert_eq!(server.get(&running).await["state"], "running");
    for below in ["", "/tool_calls", "/tool_calls/1/body", "/files"] {
        assert_eq!(server.text(&format!("{run}{below}")).await.0, 404);
    }
    assert_eq!(site.sql("SELECT kind FROM journal").await, ["question"]);
    assert_eq!(
        [traces(&site), site.files_under("data/fred.workspaces")].concat(),
        [] as [&std::path::Path; 0]
    );
}
