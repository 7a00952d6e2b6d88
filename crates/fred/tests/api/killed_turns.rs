//! `kill -9` at each step of a turn that looks something up, pauses for approval, acts and answers.

use futures_util::StreamExt;
use serde_json::{Value, json};

use crate::support::{HARNESS, MockModel, Scripted, Server, each, eventually, with_model};

#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
enum Step {
    FirstModelCall,
    Lookup,
    SecondModelCall,
    Paused,
    Action,
    Answering,
    Answered,
}

/// Plays the turn as far as `step`, where it hangs. Returns its pause, if it got that far.
async fn play_until(step: Step, server: &Server, model: &MockModel) -> Value {
    let time = |slow_at| if step == slow_at { 60_000 } else { 0 };
    let hang_or = |hangs_at, reply| match step == hangs_at {
        true => Scripted::Hangs(vec![json!({ "content": "Half of it" })]),
        false => reply,
    };
    model.queue([
        hang_or(Step::FirstModelCall, Scripted::call("wait", time(Step::Lookup))),
        hang_or(Step::SecondModelCall, Scripted::call("rehearse", time(Step::Action))),
        hang_or(Step::Answering, Scripted::Deltas(vec![json!({ "content": "All done." })])),
    ]);
    let mut events = server.start_turn(HARNESS, "s", "tools, please").await;
    let pause = loop {
        let event = events.next().await.unwrap();
        match event["kind"].as_str().unwrap() {
            "assistant_delta" => break Value::Null,
            "tool_call" if step == Step::Lookup => break Value::Null,
            "awaiting_human" => break event,
            _ => {}
        }
    };
    if step > Step::Paused {
        let mut events = server.stream(Server::resumption("s", &pause, json!("proceed"))).await;
        match step {
            Step::Answering => while events.next().await.unwrap()["kind"] != "assistant_delta" {},
            Step::Answered => _ = events.count().await,
            _ => {}
        }
    }
    pause
}

/// The conversation as the history has it, in the form of `as_sent`.
fn as_shown(history: &[Value]) -> Vec<String> {
    let lines = history
        .iter()
        .map(|line| (&line["parts"][0], line["channel"].as_str().unwrap(), &line["role"]));
    let shown = lines.filter_map(|(part, channel, role)| match channel {
        "final" => Some(format!("{role}: {}", part["text"])),
        "error" => Some(r#""assistant": "(This question got no answer.)""#.into()),
        "tool_call" => Some(format!("call {} {}", part["name"], part["args"])),
        "tool_result" => Some(format!(r#""tool": {}"#, part["content"])),
        _ => None,
    });
    shown.collect()
}

/// Also checks that each call is followed by its own result, as providers demand.
fn as_sent(messages: &[Value]) -> Vec<String> {
    let lines = messages.iter().enumerate().map(|(index, message)| {
        match message.pointer("/tool_calls/0") {
            Some(call) => {
                assert_eq!(call["id"], messages[index + 1]["tool_call_id"]);
                format!(
                    "call {} {}",
                    call["function"]["name"],
                    call["function"]["arguments"].as_str().unwrap()
                )
            }
            None => format!("{}: {}", message["role"], message["content"]),
        }
    });
    lines.collect()
}

#[tokio::test]
async fn after_a_restart_the_history_and_the_models_context_agree_and_nothing_is_rerun() {
    for (step, errors, ending) in [
        (Step::FirstModelCall, &[][..], "interrupted"),
        (Step::Lookup, &["INTERRUPTED"], "interrupted"),
        (Step::SecondModelCall, &[""], "interrupted"),
        (Step::Paused, &["", ""], ""),
        (Step::Action, &["", "INTERRUPTED"], "interrupted"),
        (Step::Answering, &["", ""], "interrupted"),
        (Step::Answered, &["", ""], ""),
    ] {
        let (site, server, model) = with_model().await;
        let pause = play_until(step, &server, &model).await;
        server.kill().await;
        eventually("the model is left alone", async || (model.open_streams() == 0).then_some(()))
            .await;

        let (server, requests) = (site.serve().await, model.requests().len());
        if step >= Step::Paused {
            let (status, _) = server
                .post("/agents/execute", Server::resumption("s", &pause, json!("proceed")))
                .await;
            assert_eq!(status, if step == Step::Paused { 200 } else { 409 }, "{step:?}");
        }
        let resumed = usize::from(step == Step::Paused);
        assert_eq!(model.requests().len(), requests + resumed, "{step:?}");
        let metrics = server.metrics().await;
        let runs: Vec<_> = metrics
            .lines()
            .filter(|line| line.starts_with("fred_tool_call_seconds_count"))
            .collect();
        assert_eq!(
            runs,
            [r#"fred_tool_call_seconds_count{tool="rehearse",outcome="ok"} 1"#][..resumed],
            "{step:?}"
        );

        let history = server.history("s").await;
        let results = history.iter().filter(|line| line["channel"] == "tool_result");
        assert_eq!(each(results, "/metadata/extras/error_class"), errors, "{step:?}");
        assert_eq!(each(history.last(), "/metadata/extras/reason"), [ending], "{step:?}");

        model.queue([]);
        assert_eq!(server.turn(HARNESS, "s", "tools again").await.pop().unwrap()["kind"], "final");
        let mut sent = as_sent(model.last_request()["messages"].as_array().unwrap());
        sent.pop();
        assert_eq!(sent, as_shown(&history), "{step:?}");
    }
}
