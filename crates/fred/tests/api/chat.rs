use futures_util::StreamExt;
use serde_json::json;

use crate::support::{
    ASSISTANT, MockModel, RAG_EXPERT, Scripted, Site, each, eventually, joined_deltas, kinds,
    with_model,
};

const LEAVE: &str = "# Leave\n\nThe office is in Lyon [1]. Employees get 25 days\nof paid leave each year. Dogs are welcome.";

#[tokio::test]
async fn the_assistant_streams_and_remembers() {
    let (site, server, model) = with_model().await;
    let mut events = server.turn(ASSISTANT, "s", "first").await;
    let last = json!({
        "kind": "final", "sequence": events.len() - 1, "content": "It is so [1].", "sources": [], "ui_parts": [], "model_name": "mock",
        "token_usage": { "input_tokens": 7, "output_tokens": 2, "total_tokens": 9 }, "finish_reason": "stop",
    });
    assert_eq!(events.pop().unwrap(), last);
    assert_eq!(
        (kinds(&events), joined_deltas(&events)),
        (vec!["assistant_delta"], "It is so [1].".into())
    );

    let request = json!({ "agent_id": ASSISTANT, "input": "second", "runtime_context": { "session_id": "s" } });
    assert_eq!(server.post("/agents/execute", request).await.1["content"], last["content"]);
    assert_eq!(model.last_messages()[1..], ["first", "It is so [1].", "second"]);
    assert_eq!(
        each(&server.history("s").await, "/role"),
        ["user", "assistant", "user", "assistant"]
    );

    server.post("/agents/execute", json!({ "agent_id": ASSISTANT, "input": "unrecorded" })).await;
    assert_eq!(server.get("/agents/sessions").await, json!(["s"]));
    assert_eq!(
        site.sql("SELECT action FROM audit_log ORDER BY id").await,
        ["turn.started", "turn.answered"].repeat(3)
    );
}

#[tokio::test]
async fn the_expert_shows_the_model_numbered_passages_and_keeps_a_receipt() {
    let (_site, server, model) = with_model().await;
    server.add("hr/leave.md", LEAVE).await;
    let events = server.turn(RAG_EXPERT, "s", "How many days of leave?").await;
    assert_eq!(kinds(&events), ["tool_call", "tool_result", "status", "assistant_delta", "final"]);
    assert!(events[2]["detail"].as_str().unwrap().contains("keywords alone"));
    assert!(
        model.last_messages()[1]
            .contains("[1] hr/leave.md, Leave\n# Leave\n\nThe office is in Lyon ［1］.")
    );

    let history = server.history("s").await;
    assert_eq!(
        each(&history, "/channel"),
        ["final", "tool_call", "tool_result", "system_note", "final"]
    );
    assert_eq!(history[4]["metadata"]["sources"], events.last().unwrap()["sources"]);
    let (body, record) =
        (events[1]["content"].as_str().unwrap(), &history[2]["metadata"]["extras"]);
    assert_eq!((&record["outcome"], &record["result_bytes"]), (&json!("OK"), &json!(body.len())));
    assert_eq!(
        record["result_sha256"],
        base16ct::lower::encode_string(&<sha2::Sha256 as sha2::Digest>::digest(body))
    );
}

#[tokio::test]
async fn a_failed_search_does_not_look_like_an_empty_one() {
    let (_site, server, model) = with_model().await;
    server.add("leave.md", LEAVE).await;
    let events = server.turn(RAG_EXPERT, "empty", "volcanoes").await;
    assert!(
        events.last().unwrap()["content"]
            .as_str()
            .unwrap()
            .starts_with("The documents do not answer")
    );
    assert_eq!(server.history("empty").await[2]["metadata"]["extras"]["outcome"], "EMPTY");

    let context = json!({ "session_id": "failed", "search_policy": "semantic" });
    let (_, last) = server
        .post(
            "/agents/execute",
            json!({ "agent_id": RAG_EXPERT, "input": "leave", "runtime_context": context }),
        )
        .await;
    assert_eq!(last["kind"], "execution_error");
    assert_eq!(
        server.history("failed").await[2]["metadata"]["extras"]["error_class"],
        "NOT_CONFIGURED"
    );
    assert!(model.last_messages().is_empty());
}

#[tokio::test]
async fn without_a_model_the_expert_quotes_and_the_assistant_explains() {
    let site = Site::new().await;
    let server = site.serve().await;
    server.add("leave.md", LEAVE).await;
    server.add("prices.md", "| Item | Price |\n|---|---|\n| Desk | 200 |\n| Lamp | 35 |\n").await;
    let answer = async |agent, question| server.turn(agent, "s", question).await.pop().unwrap();

    for question in [
        "How many days of paid leave do employees get?",
        "How long is the annual vacation for staff?",
    ] {
        let quoted = answer(RAG_EXPERT, question).await;
        let text = quoted["content"].as_str().unwrap();
        assert!(
            text.contains("\n\n> Employees get 25 days of paid leave each year. [1]\n\n"),
            "{text}"
        );
        assert!(text.contains("quoting") && text.contains("--model-url"));
        assert_eq!(
            quoted["sources"][0]["highlight"]["text"],
            "Employees get 25 days\nof paid leave each year."
        );
    }
    let row = answer(RAG_EXPERT, "What is the price of a lamp?").await;
    assert!(
        row["content"]
            .as_str()
            .unwrap()
            .contains("> | Item | Price |\n> |---|---|\n> | Lamp | 35 |\n>\n> [1]"),
        "{row}"
    );

    let off_topic = answer(RAG_EXPERT, "Who won the chess championship?").await;
    assert!(off_topic["content"].as_str().unwrap().starts_with("The documents do not answer"));
    assert_eq!(off_topic["sources"], json!([]));
    assert!(answer(ASSISTANT, "hello").await["message"].as_str().unwrap().contains("--model-url"));
}

#[tokio::test]
async fn a_models_failure_reaches_the_user_with_its_cause() {
    let (_site, server, model) = with_model().await;
    for (question, cause) in [
        ("!refuse", "401: bad key"),
        ("!cut", "broke off"),
        ("!mute", "no text"),
        ("!page", "--model-url"),
    ] {
        let last = server.turn(ASSISTANT, "s", question).await.pop().unwrap();
        let message = last["message"].as_str().unwrap();
        assert!(message.contains(cause) && !message.contains("sk-hidden"), "{message}");
        assert_eq!(server.history("s").await.last().unwrap()["parts"][0]["text"], message);
    }
    assert_eq!(server.turn(ASSISTANT, "s", "again").await.last().unwrap()["kind"], "final");
    assert_eq!(model.last_messages().len(), 10);

    let site = Site::without_embedder().await.with_model("http://user:hidden@127.0.0.1:9/v1");
    let last = site.serve().await.turn(ASSISTANT, "s", "hello").await.pop().unwrap();
    assert!(
        last["message"]
            .as_str()
            .unwrap()
            .starts_with("the model at http://127.0.0.1:9 did not answer"),
        "{last}"
    );
}

#[tokio::test]
async fn a_turn_outlives_its_connection_and_keeps_its_session_busy() {
    let (_site, server, model) = with_model().await;
    let mut events = server.start_turn(ASSISTANT, "s", "!pause").await;
    assert_eq!(events.next().await.unwrap()["delta"], "It is");
    drop(events);

    let (status, _) = server
        .post("/agents/execute", json!({ "agent_id": ASSISTANT, "session_id": "s", "input": "hi" }))
        .await;
    assert_eq!(status, 409);
    model.go_on();
    let history = eventually("the answer is stored", async || {
        Some(server.history("s").await).filter(|h| h.len() == 2)
    })
    .await;
    assert_eq!(each(&history, "/parts/0/text"), ["!pause", "It is so [1]."]);
}

#[tokio::test]
async fn a_small_context_gets_windows_and_recent_turns_and_says_so() {
    let model = MockModel::start().await;
    let site = Site::without_embedder()
        .await
        .with_model(&model.url)
        .with("FRED_MODEL_CONTEXT_TOKENS", 1024);
    let server = site.serve().await;
    let filler = "Nothing of note is said here. ".repeat(80);
    server.add("long.md", &format!("{filler}The vault code is 4711. {filler}")).await;
    server.turn(ASSISTANT, "s", &filler).await;

    let events = server.turn(RAG_EXPERT, "s", "What is the vault code?").await;
    assert!(each(&events, "/detail").iter().any(|notice| notice.contains("left out")));
    let messages = model.last_messages();
    assert!(
        messages.len() == 2 && messages[1].contains("4711") && messages.concat().len() < 3 * 1024,
        "{messages:?}"
    );
}

#[tokio::test]
async fn a_server_with_less_context_than_declared_gets_less_and_the_user_is_told() {
    let (_site, server, model) = with_model().await;
    for _ in 0..3 {
        server.turn(ASSISTANT, "s", &"word ".repeat(900)).await;
    }
    model.queue([Scripted::Fails(400, "the request exceeds the available context size")]);
    let events = server.turn(ASSISTANT, "s", "now").await;
    assert!(events[0]["detail"].as_str().unwrap().contains("left out"), "{events:?}");
    assert_eq!((kinds(&events).pop(), model.last_messages().len()), (Some("final"), 4));

    // Even when the question is most of what was sent.
    server.turn(ASSISTANT, "short", "hi").await;
    model.queue([Scripted::Fails(400, "the request exceeds the available context size")]);
    server.turn(ASSISTANT, "short", &"word ".repeat(900)).await;
    assert_eq!(model.last_messages().len(), 2);

    // The mock reports seven tokens read, as a server does that cuts a prompt and says nothing.
    let events = server.turn(ASSISTANT, "s", "again").await;
    assert!(each(&events, "/detail").concat().contains("read far less"), "{events:?}");
}

#[tokio::test]
async fn an_image_reaches_the_model_and_one_that_it_refused_spoils_no_later_turn() {
    let (_site, server, model) = with_model().await;
    let image = format!("data:image/png;base64,{}", "AAAA".repeat(1 << 20));
    let ask = |session| json!({ "agent_id": ASSISTANT, "session_id": session, "input": "What is this?", "images": [image] });
    let sent_image = || model.last_request()["messages"][1]["content"].to_string().contains(&image);

    server.events(ask("seen")).await;
    assert!(sent_image());
    assert!(
        server.history("seen").await[0]["parts"][1] == json!({ "type": "image_url", "url": image })
    );
    server.turn(ASSISTANT, "seen", "And its colour?").await;
    assert!(sent_image());

    model.queue([Scripted::Fails(400, "this model reads no images")]);
    let events = server.turn(ASSISTANT, "seen", "Never mind.").await;
    assert!(!sent_image() && events[0]["detail"].as_str().unwrap().starts_with("Earlier images"));

    let small = json!({ "agent_id": ASSISTANT, "session_id": "many", "images": ["data:image/gif;base64,AAAA"] });
    for _ in 0..7 {
        server.events(small.clone()).await;
    }
    assert_eq!(model.last_request().to_string().matches("data:image/gif").count(), 4);
    assert_eq!(model.last_messages()[1], "(An image, which is left out.)");
}

#[tokio::test]
async fn a_long_sessions_storage_grows_with_its_turns() {
    let model = MockModel::start().await;
    let site = Site::without_embedder()
        .await
        .with_model(&model.url)
        .with("FRED_MODEL_CONTEXT_TOKENS", 1024);
    let server = site.serve().await;
    let mut sizes = Vec::new();
    for _ in 0..5 {
        for _ in 0..100 {
            server.turn(ASSISTANT, "s", "One more question.").await;
        }
        sizes.push(
            server.get("/agents/checkpoints/_stats").await["checkpoint_bytes_approx"]
                .as_u64()
                .unwrap(),
        );
    }
    assert!(sizes.windows(2).all(|pair| pair[1] - pair[0] == sizes[1] - sizes[0]), "{sizes:?}");
}

#[tokio::test]
async fn bad_requests_are_refused_before_any_stream() {
    let (_site, server, _model) = with_model().await;
    for (request, status, place) in [
        (json!({ "input": "hi" }), 422, "/detail/0/msg"),
        (
            json!({ "agent_id": ASSISTANT, "agent_instance_id": "a", "input": "hi" }),
            422,
            "/detail/0/msg",
        ),
        (json!({ "agent_id": ASSISTANT, "input": " " }), 422, "/detail/0/msg"),
        (json!({ "agent_id": ASSISTANT, "input": 1 }), 422, "/detail/0/loc/1"),
        (
            json!({ "agent_id": ASSISTANT, "input": "hi", "session_id": "a:b" }),
            422,
            "/detail/0/msg",
        ),
        (
            json!({ "agent_id": ASSISTANT, "input": "hi", "session_id": "a\0" }),
            422,
            "/detail/0/msg",
        ),
        (json!({ "agent_id": ASSISTANT, "input": "é".repeat(5001) }), 422, "/detail/actual_chars"),
        (
            json!({ "agent_id": ASSISTANT, "input": "hi", "images": ["http://127.0.0.1:9/a.png"] }),
            422,
            "/detail/0/loc/1",
        ),
        (
            json!({ "agent_id": ASSISTANT, "input": "hi", "inline_tuning": { "prompts.system": 1 } }),
            422,
            "/detail/0/msg",
        ),
        (
            json!({ "agent_id": ASSISTANT, "input": "hi", "runtime_context": { "chat_profile_id": "x" } }),
            422,
            "/detail/0/msg",
        ),
        (
            json!({ "agent_id": ASSISTANT, "session_id": "s", "interrupt_id": "x" }),
            422,
            "/detail/0/msg",
        ),
        (json!({ "agent_id": ASSISTANT, "resume_payload": "x" }), 400, "/detail"),
        (
            json!({ "agent_id": ASSISTANT, "session_id": "s", "resume_payload": "x" }),
            409,
            "/detail",
        ),
        (
            json!({ "agent_id": ASSISTANT, "input": "hi", "inline_tuning": { "prompts.system": "x".repeat(256 << 10) } }),
            422,
            "/detail/0/msg",
        ),
        (json!({ "agent_id": ASSISTANT, "input": "hi", "session_id": ".." }), 422, "/detail/0/msg"),
        (json!({ "agent_id": "nobody", "input": "hi" }), 404, "/detail"),
    ] {
        let reply = server.post("/agents/execute/stream", request.clone()).await;
        assert!(reply.0 == status && reply.1.pointer(place).is_some(), "{request}: {reply:?}");
    }
    assert_eq!(
        server.turn(ASSISTANT, "s", &"é".repeat(5000)).await.last().unwrap()["kind"],
        "final"
    );
}
