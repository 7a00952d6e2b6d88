//! The loop, the gate and replay, as an author of agents meets them.

use std::{
    future::pending,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use fred_llm::{Piece, ReplyEnd};
use fred_runtime::testing::{ScriptedModel, TestChat};
use fred_sdk::{
    Agent, EventKind, Graph, HumanInputRequest, Message, Prompt, ReAct, Template, Tool, ToolCall,
    ToolError, Turn, TurnError, async_trait,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Barrier;

#[derive(Deserialize, JsonSchema)]
struct Named {
    /// Any name
    name: String,
}

fn named(name: &str) -> Value {
    json!({ "name": name })
}

fn template() -> Template {
    Template::new("test", "Test", "")
}

fn react(tools: impl IntoIterator<Item = Tool>) -> ReAct {
    tools.into_iter().fold(ReAct::new(template(), "Help."), ReAct::with_tool)
}

/// Which tools ran, in order.
#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    fn add(&self, name: String) -> Result<String, ToolError> {
        self.0.lock().expect("no tool panics").push(name.clone());
        Ok(format!("did {name}"))
    }

    fn tools(&self) -> [Tool; 2] {
        let log = self.clone();
        let run = move |_, Named { name }| std::future::ready(log.add(name));
        [Tool::lookup("read", "", run.clone()), Tool::action("write", "", run)]
    }

    fn names(&self) -> String {
        self.0.lock().expect("no tool panics").join(" ")
    }
}

fn texts(messages: &[Message]) -> Vec<&str> {
    messages.iter().map(Message::text).collect()
}

#[test]
fn a_tools_schema_comes_from_its_arguments() {
    let [read, _] = Log::default().tools();
    let name = json!({ "type": "string", "description": "Any name" });
    assert_eq!(
        read.spec().parameters,
        json!({ "type": "object", "properties": { "name": name }, "required": ["name"] })
    );
}

#[tokio::test]
async fn lookups_run_together_and_an_action_waits_for_those_before_it() {
    let (log, barrier) = (Log::default(), Arc::new(Barrier::new(2)));
    let [read, write] = log.tools();
    let meeting = log.clone();
    // Each ends only once the other has begun.
    let meet = Tool::lookup("meet", "", move |_, Named { name }| {
        let (log, barrier) = (meeting.clone(), barrier.clone());
        async move {
            barrier.wait().await;
            log.add(name)
        }
    });
    let calls = [("meet", "a"), ("meet", "b"), ("write", "c"), ("read", "d")];
    let model =
        ScriptedModel::default().calls(calls.map(|(tool, name)| (tool, named(name)))).says("Done.");
    let chat = TestChat::start(react([meet, read, write.with_approval(false)]), &model).await;

    assert_eq!(chat.ask("Go.").await.answer(), "Done.");
    assert!(log.names().ends_with("c d"), "{}", log.names());
    assert_eq!(texts(&model.requests()[1]), ["Go.", "", "did a", "did b", "did c", "did d"]);
}

#[tokio::test]
async fn each_kind_of_faulty_call_goes_back_to_the_model_with_its_class() {
    async fn hang(_: fred_sdk::ToolContext, _: Named) -> Result<String, ToolError> {
        pending().await
    }
    async fn crash(_: fred_sdk::ToolContext, _: Named) -> Result<String, ToolError> {
        panic!("on purpose")
    }
    let log = Log::default();
    let hang = Tool::lookup("hang", "", hang).with_time_limit(Duration::from_millis(1));
    let tools = log.tools().into_iter().chain([hang, Tool::lookup("crash", "", crash)]);
    let calls = [
        ("write", json!("{\"name\": "), "INVALID_ARGUMENT", "not a valid JSON object"),
        ("write", json!({ "name": 1 }), "INVALID_ARGUMENT", "name: invalid type"),
        ("erase", named("x"), "INVALID_ARGUMENT", "there are: read, write"),
        ("hang", named("x"), "NO_RESPONSE", "no result in 1ms"),
        ("crash", named("x"), "INTERNAL", "log has the cause"),
    ];
    let model =
        ScriptedModel::default().calls(calls.clone().map(|call| (call.0, call.1))).says("Sorry.");

    assert_eq!(TestChat::start(react(tools), &model).await.ask("Go.").await.answer(), "Sorry.");
    let sent = model.requests().remove(1);
    assert_eq!((sent.len(), log.names()), (2 + calls.len(), String::new()));
    for (body, (_, _, class, cause)) in texts(&sent[2..]).into_iter().zip(calls) {
        let start = format!(r#"{{"outcome":"ERROR","error_class":"{class}""#);
        assert!(body.starts_with(&start) && body.contains(cause), "{body}");
    }
}

#[tokio::test]
async fn the_thirteenth_call_is_refused_and_a_model_that_will_not_answer_is_stopped() {
    let five_calls = |model: ScriptedModel| model.calls(["x"; 5].map(|name| ("read", named(name))));
    let model = five_calls(five_calls(five_calls(ScriptedModel::default()))).says("Enough.");
    let model = (0..13).fold(model, |model, _| model.calls([("read", json!("broken"))]));
    let log = Log::default();
    let chat = TestChat::start(react(log.tools()), &model).await;

    let turn = chat.ask("Go.").await;
    let refused = turn.tool_results().into_iter().filter(|body| body.contains("REFUSED")).count();
    assert_eq!((turn.answer(), log.names().split(' ').count(), refused), ("Enough.", 12, 3));
    assert!(turn.0.iter().any(|event| matches!(event, EventKind::Status { .. })));
    assert_eq!(chat.ask("Again.").await.tool_results().len(), 12);
    assert_eq!(model.requests().len(), 4 + 13);
}

#[tokio::test]
async fn resuming_repeats_no_model_call_no_tool_and_no_event() {
    let calls = vec![ToolCall::new("read", named("a"))];
    let model = ScriptedModel::default()
        .streams(vec![
            Piece::Thought("Hm.".into()),
            Piece::Text("Looking.".into()),
            Piece::End(ReplyEnd { calls, memo: Some(json!("signed")), ..Default::default() }),
        ])
        .calls([("write", named("b"))])
        .calls([("read", named("c")), ("write", named("d"))])
        .says("Done.")
        .says("Yes.");
    let log = Log::default();
    let chat = TestChat::start(react(log.tools()), &model).await;

    let first = chat.ask("Go.").await;
    assert_eq!(
        (log.names(), &*first.pause().pending_calls[0].args_preview),
        ("a".into(), r#"{"name":"b"}"#)
    );
    let second = chat.reply(&first, "proceed").await;
    assert!(matches!(second.0[0], EventKind::ToolResult { .. }), "{second:?}");
    let third = chat.reply(&second, "cancel").await;
    assert_eq!((third.answer(), third.0.len(), log.names()), ("Done.", 4, "a b".into()));

    chat.ask("Sure?").await;
    let [.., resumed, next] = &model.requests()[..] else { panic!("too few requests") };
    assert!(
        matches!(&resumed[1], Message::Assistant(reply) if reply.memo == Some(json!("signed")))
    );
    assert_eq!(texts(resumed)[..5], ["Go.", "Looking.", "did a", "", "did b"]);
    assert_eq!(texts(next), [&texts(resumed)[..], &["Done.", "Sure?"]].concat());
}

/// Breaks the rule that an agent's steps depend on its turn alone.
struct Fickle(AtomicUsize, Tool);

#[async_trait]
impl Agent for Fickle {
    fn template(&self) -> Template {
        template()
    }

    async fn answer(&self, turn: &mut dyn Turn) -> Result<(), TurnError> {
        turn.call_tool(&self.1, named(&self.0.fetch_add(1, Ordering::Relaxed).to_string())).await?;
        Ok(())
    }
}

#[tokio::test]
async fn an_approval_is_for_the_call_that_was_shown_and_no_other() {
    let log = Log::default();
    let [_, write] = log.tools();
    let chat = TestChat::start(Fickle(AtomicUsize::new(0), write), &ScriptedModel::default()).await;
    let turn = chat.reply(&chat.ask("Go.").await, "proceed").await;
    assert!(turn.error().contains("no longer takes the steps"));
    assert_eq!((turn.tool_results().len(), log.names()), (1, String::new()));
}

/// Drafts until the user is content. A draft that fails is replaced by a stock one.
struct Drafting;

#[derive(Debug, Clone, Copy)]
enum Node {
    WriteDraft,
    UseStock,
    Review,
}

#[derive(Default)]
struct Drafts {
    all: Vec<String>,
    is_accepted: bool,
}

#[async_trait]
impl Graph for Drafting {
    type State = Drafts;
    type Node = Node;
    const START: Node = Node::WriteDraft;
    const MAX_STEPS: usize = 6;

    fn describe(&self) -> Template {
        template()
    }

    async fn run(
        &self,
        node: Node,
        drafts: &mut Drafts,
        turn: &mut dyn Turn,
    ) -> Result<(), TurnError> {
        match node {
            Node::WriteDraft => {
                drafts.all.push(turn.generate(&Prompt::new("", "Draft.").aside()).await?.text)
            }
            Node::UseStock => drafts.all.push("stock".into()),
            Node::Review => {
                let question = HumanInputRequest::choice("Good?", &[("yes", "Yes"), ("no", "No")]);
                drafts.is_accepted = turn.ask(question).await.is("yes");
                turn.say(&drafts.all.join(", "));
            }
        }
        Ok(())
    }

    fn next(&self, node: Node, drafts: &Drafts) -> Option<Node> {
        match node {
            Node::WriteDraft | Node::UseStock => Some(Node::Review),
            Node::Review => (!drafts.is_accepted).then_some(Node::WriteDraft),
        }
    }

    fn on_error(&self, _: Node, _: &TurnError, _: &mut Drafts) -> Option<Node> {
        Some(Node::UseStock)
    }
}

#[tokio::test]
async fn a_graph_keeps_its_state_and_its_detours_across_pauses_and_cannot_circle_for_ever() {
    let model = ScriptedModel::default().says("").says("second").says("a").says("b").says("c");
    let chat = TestChat::start(Drafting, &model).await;

    let turn = chat.ask("Write.").await;
    let [EventKind::NodeError { node_id, routed_to, .. }, _pause] = &turn.0[..] else {
        panic!("{turn:?}")
    };
    assert_eq!([node_id, routed_to], ["write_draft", "use_stock"]);
    let turn = chat.reply(&chat.reply(&turn, "no").await, "yes").await;
    assert_eq!((turn.answer(), turn.0.len()), ("stock, second", 2));

    let mut turn = chat.ask("Write more.").await;
    for _ in 0..3 {
        turn = chat.reply(&turn, "no").await;
    }
    assert!(turn.error().contains("6 steps"));
}

/// Speaks before a tool call of its own, and after a model call that breaks off.
struct Chatty(Tool);

#[async_trait]
impl Agent for Chatty {
    fn template(&self) -> Template {
        template()
    }

    async fn answer(&self, turn: &mut dyn Turn) -> Result<(), TurnError> {
        turn.say("One moment.");
        turn.call_tool(&self.0, named("a")).await?;
        if turn.generate(&Prompt::new("", "Go on.")).await.is_err() {
            turn.say("The model failed.");
        }
        Ok(())
    }
}

#[tokio::test]
async fn words_before_a_call_and_half_a_reply_are_no_part_of_the_answer() {
    let [read, _] = Log::default().tools();
    let model = ScriptedModel::default().streams(vec![Piece::Text("Half of".into())]);
    assert_eq!(
        TestChat::start(Chatty(read), &model).await.ask("Go.").await.answer(),
        "The model failed."
    );
}
