//! The agent: repair and flags, its place in chat, and its commands.

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::support::{Bench, Scripted, Site, each, joined_deltas};

const RESEARCHER: &str = "fred.github.research_assistant";

fn lookup() -> Scripted {
    Scripted::looks_up("uniprot_lookup", "HSD17B8")
}

fn verdict(run: &Value) -> Value {
    let result = &run["result"];
    json!([
        result["final_response"],
        result["grounding"],
        result["unverified_identifiers"],
        run["iterations"]
    ])
}

#[tokio::test]
async fn a_faulty_answer_gets_one_chance_at_repair() {
    let bench = Bench::start().await;
    let says = Scripted::says;
    let told = || bench.model.last_messages().pop().unwrap();

    let run = bench.run([lookup(), says("P04637"), says("Q92506")]).await;
    assert_eq!(verdict(&run), json!(["Q92506", "grounded", [], 3]));
    assert_eq!(run["result"]["notices"], json!([]));
    assert!(told().contains("P04637"));

    let run =
        bench.run([lookup(), says("A protein."), says("Still a protein."), says("Q92506")]).await;
    assert_eq!(verdict(&run), json!(["Still a protein.", "partial", [], 3]));
    assert!(told().contains("cites none"));

    let compound = Scripted::looks_up("pubchem_lookup", "aspirin");
    let run = bench.run([says("CID 2244"), compound, says("CID 2244, PMID 9")]).await;
    assert_eq!(verdict(&run), json!(["CID 2244, PMID 9", "partial", ["PMID:9"], 3]));
}

#[tokio::test]
async fn a_repair_that_cannot_finish_leaves_the_draft_flagged() {
    let bench = Bench::start().await;
    for (budget, iterations, last) in
        [(2, 2, Scripted::says("Q92506")), (3, 3, lookup()), (9, 2, Scripted::Fails(400, "no"))]
    {
        bench.model.queue([lookup(), Scripted::says("Q92506, P04637"), last]);
        let run = bench.server.run(json!({ "max_iterations": budget })).await;
        assert_eq!(verdict(&run), json!(["Q92506, P04637", "partial", ["P04637"], iterations]));
    }
}

#[tokio::test]
async fn an_answer_recalled_after_every_lookup_failed_cannot_pass_as_looked_up() {
    let bench = Bench::start().await;
    let failed = Scripted::looks_up("uniprot_lookup", "REFUSE");
    let run = bench.run([failed, Scripted::says("Q92506"), Scripted::says("Q92506")]).await;
    assert_eq!(verdict(&run), json!(["Q92506", "none", ["Q92506"], 3]));
}

#[tokio::test]
async fn it_is_in_no_chat_interface_until_the_operator_says_so() {
    let Bench { server, model, site: _site, .. } = Bench::start().await;
    for catalog in ["/agents", "/agents/templates", "/v1/models"] {
        assert!(!server.text(catalog).await.1.contains(RESEARCHER));
    }
    let messages = json!([{ "role": "user", "content": "Why?" }]);
    let request = json!({ "agent_id": RESEARCHER, "input": "Why?", "model": RESEARCHER, "messages": messages });
    for route in
        ["/agents/execute", "/agents/execute/stream", "/agents/evaluate", "/v1/chat/completions"]
    {
        assert_eq!(server.post(route, request.clone()).await.0, 404, "{route}");
    }
    assert!(model.requests().is_empty());
}

#[tokio::test]
async fn in_chat_the_draft_stays_unseen_and_a_flag_is_a_notice() {
    let bench = Bench::with(Site::without_embedder().await, json!({ "chat": true })).await;
    assert!(bench.server.text("/v1/models").await.1.contains(RESEARCHER));
    let write = || Scripted::writes("a.md", "A.");
    bench.model.queue([
        lookup(),
        write(),
        write(),
        Scripted::says("Draft P04637"),
        Scripted::says("Q92506, P04637"),
    ]);
    let events = bench.server.turn(RESEARCHER, "s", "Which?").await;
    assert_eq!(joined_deltas(&events), "Q92506, P04637");
    let links = events.last().unwrap()["ui_parts"].as_array().unwrap();
    assert_eq!(each(links, "/href"), ["/agents/sessions/s/filesystem/a.md"]);

    let history = bench.server.history("s").await;
    let notes =
        each(history.iter().filter(|line| line["channel"] == "system_note"), "/parts/0/text");
    assert!(
        matches!(notes[..], [note] if note.ends_with("no lookup returned: P04637.")),
        "{notes:?}"
    );
}

#[tokio::test]
async fn the_command_prints_the_answer_with_its_provenance() {
    let Bench { server, site, model, .. } = Bench::start().await;
    server.kill().await;
    let refused = || Scripted::looks_up("pubchem_lookup", "REFUSE");
    model.queue([
        lookup(),
        refused(),
        Scripted::writes("a.md", "A."),
        Scripted::says("It is Q92506."),
    ]);
    let output = site.run(&["research", "Which", "protein?"]).await;
    let lines = Vec::from_iter(output.stdout.lines());
    assert_eq!(
        (output.code, lines[0], lines[7]),
        (0, "It is Q92506.", "Grounding: grounded"),
        "{output:?}"
    );
    assert!(lines[3].starts_with(r#"1  uniprot_lookup  {"query":"HSD17B8"}"#), "{output:?}");
    assert!(lines[4].contains("ERROR UPSTREAM_STATUS"));
    assert_eq!(output.stderr.matches("1. uniprot_lookup").count(), 1);
    assert!(output.stderr.contains("/files/a.md"));
    assert_eq!(model.last_messages()[1], "Which protein?");

    model.queue([Scripted::calls([("no\ntool", json!({}))]), Scripted::says("None.")]);
    let output = site.run(&["research", "Which?"]).await;
    assert!(output.stdout.contains(r"1  no\ntool  {}"), "{output:?}");

    model.queue([refused()]);
    let output = site.run(&["research", "--json", "--max-iterations", "1", "Which?"]).await;
    let run: Value = serde_json::from_str(&output.stdout).unwrap();
    assert_eq!((output.code, &run["error"]["kind"]), (1, &json!("max_iterations_reached")));
}

#[tokio::test]
async fn interrupting_the_command_cancels_its_run() {
    let bench = Bench::start().await;
    bench.model.queue([lookup(), Scripted::looks_up("pubchem_lookup", "STALL")]);
    let mut command =
        bench.site.command(&["research", "Which?"]).stderr(Stdio::piped()).spawn().unwrap();
    let mut progress = BufReader::new(command.stderr.take().unwrap()).lines();
    assert!(progress.next_line().await.unwrap().unwrap().starts_with("1. uniprot_lookup"));
    bench.databases.stalled().await;

    kill_process(Pid::from_raw(command.id().unwrap() as i32).unwrap(), Signal::INT).unwrap();
    assert_eq!(command.wait().await.unwrap().code(), Some(130));
    assert_eq!(bench.server.get("/v1/health").await["current_run_id"], Value::Null);
}

#[tokio::test]
async fn the_doctor_tries_the_databases_only_when_asked() {
    let Bench { server, site, databases, .. } = Bench::start().await;
    assert_eq!((site.run(&["doctor"]).await.code, databases.asked().len()), (0, 0));
    let output = site.run(&["doctor", "--probe"]).await;
    assert_eq!((output.code, output.stdout.matches("ok: found").count()), (0, 5), "{output:?}");

    server.kill().await;
    let settings = std::fs::read_to_string(site.path("fred.yaml")).unwrap();
    site.write("fred.yaml", settings.replace("/pubchem", "/REFUSE"));
    let output = site.run(&["doctor", "--probe"]).await;
    assert_eq!(output.code, 1);
    assert!(output.stdout.contains("PubChem       FAILED (UPSTREAM_STATUS)"), "{output:?}");
}

#[tokio::test]
async fn the_example_configuration_loads() {
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/research/kimi-ollama.yaml");
    let output = Site::without_embedder().await.run(&["doctor", "--config", example]).await;
    assert!(output.stdout.contains("kimi-k2.6:cloud"), "{output:?}");
}
