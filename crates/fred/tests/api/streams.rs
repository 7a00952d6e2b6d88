//! Re-attaching to a turn, and cancelling one.

use futures_util::StreamExt;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::support::{
    ASSISTANT, HARNESS, Scripted, Server, each, eventually, joined_deltas, kinds, with_model,
};

fn attach(server: &Server, after: Option<i64>) -> RequestBuilder {
    let request = server.request(Method::GET, "/agents/sessions/s/events");
    after.into_iter().fold(request, |request, id| request.header("last-event-id", id))
}

async fn read(request: RequestBuilder) -> Vec<Value> {
    Server::json_lines(request.send().await.unwrap(), "data: ").collect().await
}

async fn cancel(server: &Server) -> Value {
    server.post("/agents/sessions/s/cancel", Value::Null).await.1["cancelled"].take()
}

#[tokio::test]
async fn a_client_that_comes_back_gets_what_it_missed_and_then_the_rest() {
    let (_site, server, model) = with_model().await;
    server.add("leave.md", "Employees get 25 days of leave.").await;
    let request = json!({ "agent_id": crate::support::RAG_EXPERT, "session_id": "s", "input": "leave !pause" });
    let mut first = server.stream(request.clone()).await;
    while first.next().await.unwrap()["kind"] != "assistant_delta" {}
    drop(first);

    let repeated = server
        .request(Method::POST, "/agents/execute/stream")
        .json(&request)
        .header("last-event-id", 1);
    let (from_start, from_call) =
        (attach(&server, None).send().await.unwrap(), repeated.send().await.unwrap());
    model.go_on();
    let from_start = from_start.text().await.unwrap();
    let ids: Vec<_> = from_start.lines().filter_map(|line| line.strip_prefix("id: ")).collect();
    assert_eq!(ids, ["0", "1", "2", "3", "4"]);
    let from_call: Vec<_> = Server::json_lines(from_call, "data: ").collect().await;
    assert_eq!(kinds(&from_call), ["tool_result", "status", "assistant_delta", "final"]);
    assert_eq!((joined_deltas(&from_call), model.requests().len()), ("It is so [1].".into(), 1));

    assert_eq!(attach(&server, Some(4)).send().await.unwrap().status(), 204);
    server.turn(HARNESS, "s", "approve").await;
    assert_eq!(kinds(&read(attach(&server, Some(2))).await), ["status", "final"]);
    let latest = read(attach(&server, None)).await;
    assert_eq!(kinds(&latest), ["tool_call", "awaiting_human"]);
    server.events(Server::resumption("s", &latest[1], json!("proceed"))).await;
    assert_eq!(kinds(&read(attach(&server, None)).await), ["tool_call", "tool_result", "final"]);
    assert_eq!(
        attach(&server, None).header("last-event-id", "x").send().await.unwrap().status(),
        422
    );
}

#[tokio::test]
async fn a_reader_that_never_reads_holds_up_nothing() {
    let (_site, server, model) = with_model().await;
    // Each becomes six bytes of JSON, twice over: more than the sockets hold.
    model.queue([Scripted::Deltas(vec![json!({ "content": "\u{1}".repeat(1000) }); 1000])]);
    let _unread = server.start_turn(ASSISTANT, "s", "Go on at length.").await;
    eventually("the answer is stored", async || {
        server.history("s").await.pop().filter(|last| last["role"] == "assistant")
    })
    .await;
}

#[tokio::test]
async fn cancelling_ends_the_model_request_and_keeps_what_was_said() {
    let (_site, server, model) = with_model().await;
    assert_eq!(cancel(&server).await, false);
    model.queue([Scripted::Hangs(vec![
        json!({ "content": "So far" }),
        json!({ "reasoning": "And now" }),
    ])]);
    let mut events = server.start_turn(ASSISTANT, "s", "first").await;
    while events.next().await.unwrap()["kind"] != "thought_delta" {}
    let late = Server::json_lines(attach(&server, None).send().await.unwrap(), "data: ");

    assert_eq!(cancel(&server).await, true);
    let (rest, late): (Vec<_>, Vec<_>) = (events.collect().await, late.collect().await);
    assert_eq!(
        (kinds(&rest), &rest[1]["reason"]),
        (vec!["thought_end", "execution_error"], &json!("cancelled"))
    );
    assert_eq!(each(&late, "/delta"), ["So far", "", "And now", "", ""]);
    eventually("the request ends", async || (model.open_streams() == 0).then_some(())).await;
    assert_eq!(each(&server.history("s").await, "/channel"), ["final", "thought", "plan", "error"]);

    server.turn(ASSISTANT, "s", "second").await;
    assert_eq!(
        model.last_messages()[1..],
        ["first", "So far\n\n(This answer was cut short.)", "second"]
    );
}

#[tokio::test]
async fn cancelling_or_deleting_stops_a_running_tool() {
    let (_site, server, _model) = with_model().await;
    for deletes in [false, true] {
        let mut events = server.start_turn(HARNESS, "s", "slow").await;
        while events.next().await.unwrap()["kind"] != "tool_call" {}
        match deletes {
            false => assert_eq!(cancel(&server).await, true),
            true => assert_eq!(server.delete("/agents/sessions/s").await, 200),
        }
        let rest: Vec<_> = events.collect().await;
        assert_eq!(kinds(&rest), ["tool_result", "execution_error"]);
        assert!(rest[0]["content"].as_str().unwrap().contains("INTERRUPTED"));
    }
}

#[tokio::test]
async fn a_turn_that_nobody_could_read_ends_with_its_connection() {
    let (_site, server, model) = with_model().await;
    model.queue([Scripted::Hangs(vec![json!({ "content": "So far" })])]);
    let mut events = server.stream(json!({ "agent_id": ASSISTANT, "input": "hi" })).await;
    events.next().await.unwrap();
    assert_eq!(model.open_streams(), 1);
    drop(events);
    eventually("the request ends", async || (model.open_streams() == 0).then_some(())).await;
}

#[tokio::test]
async fn losing_the_team_ends_the_turn_before_its_next_tool() {
    let (site, server, _model) = with_model().await;
    site.set_role("lab", Some("team_member")).await;
    // The trigger takes the role away at the very moment at which the call is announced.
    let remove = "DELETE FROM team_roles";
    if site.is_on_postgres() {
        site.sql(&format!("CREATE RULE leave AS ON INSERT TO journal WHERE NEW.kind = 'tool_call' DO ALSO {remove}")).await;
    } else {
        site.sql(&format!("CREATE TRIGGER leave AFTER INSERT ON journal WHEN NEW.kind = 'tool_call' BEGIN {remove}; END")).await;
    }
    let request = json!({ "agent_id": HARNESS, "session_id": "s", "input": "slow", "runtime_context": { "team_id": "lab" } });
    let events = server.events(request).await;
    assert_eq!(kinds(&events), ["status", "tool_call", "tool_result", "execution_error"]);
    assert_eq!(events.last().unwrap()["reason"], "authority_lost");
}

#[tokio::test]
async fn a_call_that_had_not_begun_is_on_record_as_not_run() {
    let (_site, server, model) = with_model().await;
    let call = |index, name, milliseconds| json!({ "index": index, "function": { "name": name, "arguments": { "milliseconds": milliseconds } } });
    let calls = [call(0, "wait", 60_000), call(1, "wait", 0), call(2, "rehearse", 0)];
    model.queue([Scripted::Deltas(vec![json!({ "tool_calls": calls })])]);
    let pause = server.turn(HARNESS, "s", "tools").await.pop().unwrap();
    server.stream(Server::resumption("s", &pause, json!("proceed"))).await.next().await;

    cancel(&server).await;
    let history = server.history("s").await;
    let results = history.iter().filter(|line| line["channel"] == "tool_result");
    assert_eq!(each(results, "/metadata/extras/error_class"), ["", "INTERRUPTED", "REFUSED"]);
}

#[tokio::test]
async fn an_orderly_stop_keeps_what_was_said() {
    let (site, server, _model) = with_model().await;
    server.start_turn(ASSISTANT, "s", "!pause").await.next().await;
    server.terminate().await;
    let history = site.serve().await.history("s").await;
    assert_eq!(each(&history, "/channel"), ["final", "plan", "error"]);
    assert_eq!(history[2]["metadata"]["extras"]["reason"], "interrupted");
}
