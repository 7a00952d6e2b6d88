//! Each event kind and UI part, through the test assistant.

use serde_json::{Value, json};

use crate::support::{HARNESS, Server, Site, each, joined_deltas, kinds};

async fn serve() -> (Site, Server) {
    let site = Site::without_embedder().await;
    let server = site.serve().await;
    (site, server)
}

#[tokio::test]
async fn each_scenario_gives_its_events_and_its_history() {
    let (_site, server) = serve().await;
    let thought = ["thought_start", "thought_delta", "thought_end"];
    let answer = ["assistant_delta", "final"];
    for (input, events, channels) in [
        ("  ECHO me", answer.to_vec(), vec!["final"]),
        ("model", answer.to_vec(), vec!["final"]),
        ("trace", answer.to_vec(), vec!["final"]),
        ("markdown", answer.to_vec(), vec!["final"]),
        ("geo", answer.to_vec(), vec!["final"]),
        ("é, anything else", answer.to_vec(), vec!["final"]),
        (
            "think",
            [&thought.repeat(5)[..], &answer].concat(),
            [&["thought"; 4][..], &["final"]].concat(),
        ),
        (
            "files",
            [&["tool_call", "tool_result"][..], &answer].concat(),
            [&["tool_call"; 3][..], &["tool_result"; 3], &["final"]].concat(),
        ),
        ("error", vec!["node_error", "assistant_delta", "final"], vec!["error", "final"]),
        ("fail", vec!["execution_error"], vec!["error"]),
        ("hitl choice", vec!["awaiting_human"], vec!["hitl_request"]),
        ("approve", vec!["tool_call", "awaiting_human"], vec!["tool_call", "hitl_request"]),
        (
            "document",
            vec!["tool_call", "tool_result", "awaiting_human"],
            vec!["tool_call", "tool_result", "hitl_request"],
        ),
    ] {
        let session = input.trim().split(' ').next().unwrap();
        let stream = server.turn(HARNESS, session, input).await;
        assert_eq!(
            (&stream[0]["status"], &kinds(&stream)[1..]),
            (&json!("dispatch"), &events[..]),
            "{input}"
        );
        assert!((0..).zip(&stream).all(|(sequence, event)| event["sequence"] == sequence));

        let (last, history) = (stream.last().unwrap(), server.history(session).await);
        assert_eq!(each(&history, "/channel")[1..], channels, "{input}");
        if last["kind"] == "final" {
            let stored = history.last().unwrap();
            assert_eq!(last["content"], joined_deltas(&stream));
            assert_eq!(
                [&last["content"], &last["sources"], &last["ui_parts"]],
                [
                    &stored["parts"][0]["text"],
                    &stored["metadata"]["sources"],
                    &stored["metadata"]["ui_parts"]
                ]
            );
        }
    }
    let last = async |session| server.history(session).await.pop().unwrap()["metadata"].take();
    assert_eq!(last("trace").await["sources"].as_array().unwrap().len(), 3);
    for (session, part) in [("geo", "geo"), ("files", "link")] {
        assert_eq!(each(last(session).await["ui_parts"].as_array().unwrap(), "/type"), [part]);
    }
    assert_eq!(
        server.history("error").await[1]["metadata"]["extras"],
        json!({ "node_id": "error", "routed_to": "finalize" })
    );
}

#[tokio::test]
async fn tuning_applies_and_its_secrets_are_not_stored() {
    let (site, server) = serve().await;
    let tuning = json!({
        "settings.greeting": "Hi", "prompts.system": "Be brief", "settings.verbose": true, "credentials.api_key": "sk-7",
    });
    let request =
        json!({ "agent_id": HARNESS, "session_id": "s", "input": "echo", "inline_tuning": tuning });
    let answer = server.post("/agents/execute", request).await.1["content"].to_string();
    assert!(
        answer.starts_with(r#""Hi\n\nEcho: echo\n\nBe brief"#)
            && answer.contains("api_key` is set"),
        "{answer}"
    );
    assert!(!site.sql("SELECT step FROM journal").await.concat().contains("sk-7"));
}

#[tokio::test]
async fn checkpoints_counters_and_evaluations_describe_the_turns() {
    let (_site, server) = serve().await;
    server.turn(HARNESS, "old", "fail").await;
    let pause = server.turn(HARNESS, "s", "approve").await.pop().unwrap();

    let checkpoints = server.get("/agents/checkpoints/s").await["checkpoints"].take();
    assert_eq!(
        each(checkpoints.as_array().unwrap(), "/node_names/0"),
        ["pause", "tool_call", "question"]
    );
    assert_eq!(checkpoints[0]["checkpoint_id"], pause["request"]["checkpoint_id"]);
    assert_eq!(checkpoints[0]["parent_checkpoint_id"], checkpoints[1]["checkpoint_id"]);
    let threads = server.get("/agents/checkpoints?limit=1").await;
    let bytes: u64 = checkpoints
        .as_array()
        .unwrap()
        .iter()
        .map(|c| c["checkpoint_bytes"].as_u64().unwrap())
        .sum();
    assert_eq!(
        (threads.as_array().unwrap().len(), &threads[0]["checkpoint_bytes_total"]),
        (1, &json!(bytes))
    );
    let stats = server.get("/agents/checkpoints/_stats").await;
    assert_eq!((&stats["thread_count"], &stats["checkpoint_count"]), (&json!(2), &json!(5)));

    let (_, evaluation) =
        server.post("/agents/evaluate", Server::resumption("s", &pause, json!("proceed"))).await;
    assert_eq!(each(evaluation["steps"].as_array().unwrap(), "/kind"), ["tool_result", "final"]);
    assert_eq!(
        (&evaluation["output"], &evaluation["error"]),
        (&json!("The action was approved, and ran."), &Value::Null)
    );

    let turns = server.get("/agents/kpi-turns").await;
    assert_eq!(each(turns.as_array().unwrap(), "/outcome"), ["answered", "paused", "failed"]);
    let audit = server.get("/agents/audit-events?limit=4").await;
    assert_eq!(
        each(audit.as_array().unwrap(), "/audit_event"),
        ["turn.answered", "turn.resumed", "turn.paused", "tool.called"]
    );
    assert!(
        server
            .metrics()
            .await
            .contains(r#"fred_tool_call_seconds_count{tool="rehearse",outcome="ok"} 1"#)
    );
}
