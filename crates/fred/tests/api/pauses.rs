//! A pause is answered exactly once, or it is refused.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::support::{ASSISTANT, HARNESS, Scripted, Server, each, with_model};

async fn outcomes(server: &Server, session: &str) -> Vec<Value> {
    let results =
        server.history(session).await.into_iter().filter(|line| line["channel"] == "tool_result");
    results.map(|mut line| line["metadata"]["extras"]["error_class"].take()).collect()
}

#[tokio::test]
async fn choices_and_text_resume_the_same_exchange_and_reach_the_models_context() {
    let (_site, server, model) = with_model().await;
    let pause = server.turn(HARNESS, "s", "hitl choice").await.pop().unwrap();
    let by_checkpoint = json!({
        "agent_id": HARNESS, "session_id": "s", "execution_action": "resume",
        "checkpoint_id": pause["request"]["checkpoint_id"], "resume_payload": { "choice_id": "option_b" },
    });
    let events = server.events(by_checkpoint).await;
    assert_eq!(each(&events, "/kind"), ["assistant_delta", "final"]);

    let pause = server.turn(HARNESS, "s", "hitl text").await.pop().unwrap();
    server.events(Server::resumption("s", &pause, json!({ "answer": "Hello" }))).await;
    let history = server.history("s").await;
    assert_eq!(
        each(&history, "/channel"),
        ["final", "hitl_request", "hitl_response", "final"].repeat(2)
    );
    assert_eq!(
        each(&history[..4], "/exchange_id"),
        [history[0]["exchange_id"].as_str().unwrap(); 4]
    );
    assert_eq!(
        history[2]["parts"][0],
        json!({ "type": "hitl_response", "choice_id": "option_b", "label": "Reject", "text": null, "skipped": false })
    );

    server.turn(ASSISTANT, "s", "So?").await;
    assert_eq!(
        model.last_messages()[1..],
        [
            "hitl choice",
            "What shall happen to the request?",
            "Reject",
            "You chose option_b: the request is rejected.",
            "hitl text",
            "What would you like to tell me?",
            "Hello",
            "You wrote: Hello",
            "So?",
        ]
    );
}

#[tokio::test]
async fn of_many_approvals_at_once_one_runs_the_tool() {
    let (_site, server, _model) = with_model().await;
    let pause = server.turn(HARNESS, "s", "approve").await.pop().unwrap();
    let approval = Server::resumption("s", &pause, json!({ "choice_id": "proceed" }));
    for (key, wrong) in [
        ("interrupt_id", json!("another")),
        ("interrupt_id", Value::Null),
        ("agent_id", json!(ASSISTANT)),
    ] {
        let mut request = approval.clone();
        request[key] = wrong;
        assert_eq!(server.post("/agents/execute", request).await.0, 409, "{key}");
    }

    let replies = join_all((0..8).map(|_| server.post("/agents/execute", approval.clone()))).await;
    let mut statuses: Vec<_> = replies.iter().map(|reply| reply.0).collect();
    statuses.sort();
    assert_eq!(statuses, [200, 409, 409, 409, 409, 409, 409, 409]);
    assert_eq!(outcomes(&server, "s").await, [Value::Null]);

    // An old approval is none for the next pause.
    server.turn(HARNESS, "s", "approve").await;
    assert_eq!(server.post("/agents/execute", approval).await.0, 409);
}

#[tokio::test]
async fn anything_but_proceed_refuses_and_leaves_the_call_a_result() {
    let (site, server, _model) = with_model().await;
    let sessions = ["cancel", "typo", "moved-on", "cancelled", "forgotten", "expired"];
    let pauses = join_all(
        sessions.map(async |session| server.turn(HARNESS, session, "approve").await.pop().unwrap()),
    )
    .await;

    server.events(Server::resumption("cancel", &pauses[0], json!("cancel"))).await;
    server.events(Server::resumption("typo", &pauses[1], json!({ "text": "proceed" }))).await;
    server.turn(HARNESS, "moved-on", "echo").await;
    assert_eq!(
        server.post("/agents/sessions/cancelled/cancel", Value::Null).await.1["cancelled"],
        true
    );
    assert_eq!(server.delete("/agents/checkpoints/forgotten").await, 200);
    assert!(!server.metrics().await.contains("rehearse"));
    server.kill().await;
    site.sql("UPDATE sessions SET lease_until = 1 WHERE id = 'expired'").await;

    let server = site.serve().await;
    for (session, pause) in sessions.into_iter().zip(&pauses) {
        assert_eq!(outcomes(&server, session).await, ["REFUSED"], "{session}");
        let late = Server::resumption(session, pause, json!("proceed"));
        assert_eq!(server.post("/agents/execute", late).await.0, 409, "{session}");
    }
}

#[tokio::test]
async fn someone_who_has_left_the_team_cannot_approve() {
    let (site, server, _model) = with_model().await;
    site.set_role("lab", Some("team_member")).await;
    let team = json!({ "team_id": "lab" });
    let ask = json!({ "agent_id": HARNESS, "session_id": "s", "input": "approve", "runtime_context": team });
    let mut approval =
        Server::resumption("s", &server.events(ask).await.pop().unwrap(), json!("proceed"));
    site.set_role("lab", None).await;
    assert_eq!(server.post("/agents/execute", approval.clone()).await.0, 409);
    approval["runtime_context"] = team;
    assert_eq!(server.post("/agents/execute", approval).await.0, 403);
}

#[tokio::test]
async fn deleting_checkpoints_clears_the_models_memory_and_keeps_the_history() {
    let (_site, server, model) = with_model().await;
    server.turn(ASSISTANT, "s", "first").await;
    let deleted = server.call(reqwest::Method::DELETE, "/agents/checkpoints/s", Value::Null).await;
    assert_eq!(
        (deleted.1, server.get("/agents/checkpoints").await),
        (json!({ "deleted": 2 }), json!([]))
    );
    server.turn(ASSISTANT, "s", "second").await;
    assert_eq!((model.last_messages().len(), server.history("s").await.len()), (2, 4));
}

#[tokio::test]
async fn a_cancel_that_races_an_approval_always_ends_the_turn() {
    let (_site, server, model) = with_model().await;
    for round in 0..40 {
        model.queue([Scripted::call("rehearse", 60_000)]);
        let pause = server.turn(HARNESS, "s", "tools").await.pop().unwrap();
        let approval =
            server.post("/agents/execute", Server::resumption("s", &pause, json!("proceed")));
        let cancel = async {
            tokio::time::sleep(Duration::from_millis(round % 8)).await;
            server.post("/agents/sessions/s/cancel", Value::Null).await
        };
        let ((status, last), (_, cancel)) = tokio::join!(approval, cancel);
        assert_eq!(cancel["cancelled"], true);
        assert!(status == 409 || last["reason"] == "cancelled", "{status} {last}");
    }
}

#[tokio::test]
async fn a_resumed_turn_has_the_conversation_and_the_secrets_that_it_began_with() {
    let (_site, server, model) = with_model().await;
    model.queue([Scripted::call("rehearse", 0)]);
    let tuning = json!({ "credentials.api_key": "sk-7" });
    let earlier = json!([{ "user_message": "I am the pilot.", "agent_response": "Noted." }]);
    let ask = json!({ "agent_id": HARNESS, "session_id": "s", "input": "tools", "invocation_turns": earlier, "inline_tuning": tuning });
    let mut approval =
        Server::resumption("s", &server.events(ask).await.pop().unwrap(), json!("proceed"));

    assert_eq!(server.post("/agents/execute", approval.clone()).await.0, 422);
    approval["inline_tuning"] = tuning;
    server.events(approval).await;
    assert_eq!(
        model.last_messages(),
        ["I am the pilot.", "Noted.", "tools", "", "Done after 0 ms."]
    );
}
