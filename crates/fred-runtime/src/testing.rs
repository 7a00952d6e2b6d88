//! Tests an agent on the real engine, with a model that says what the test has scripted.
//! Its methods panic when the test itself is at fault.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use async_trait::async_trait;
use fred_access::Caller;
use fred_llm::{ChatModel, ChatRequest, ModelError, Piece, ReplyEnd, ReplyStream};
use fred_sdk::{Agent, EventKind, ExecuteRequest, HumanInputRequest, Message, ToolCall};
use fred_store::DataDir;
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Limits, ModelConfig, Settings, engine::events, pod::Pod};

/// Gives its replies in order, one for each request. Clones share the script.
#[derive(Clone, Default)]
pub struct ScriptedModel(Arc<Mutex<Script>>);

#[derive(Default)]
struct Script {
    replies: VecDeque<Vec<Piece>>,
    requests: Vec<Vec<Message>>,
}

impl ScriptedModel {
    pub fn says(self, text: &str) -> Self {
        self.streams(vec![Piece::Text(text.into()), Piece::End(ReplyEnd::default())])
    }

    /// One reply, with a call for each pair of a tool's name and its arguments.
    pub fn calls<'a>(self, calls: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        let calls =
            calls.into_iter().map(|(name, arguments)| ToolCall::new(name, arguments)).collect();
        self.streams(vec![Piece::End(ReplyEnd { calls, ..ReplyEnd::default() })])
    }

    pub fn streams(self, pieces: Vec<Piece>) -> Self {
        self.script().replies.push_back(pieces);
        self
    }

    /// The messages of each request so far.
    pub fn requests(&self) -> Vec<Vec<Message>> {
        self.script().requests.clone()
    }

    fn script(&self) -> MutexGuard<'_, Script> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[async_trait]
impl ChatModel for ScriptedModel {
    async fn reply(&self, request: &ChatRequest<'_>) -> Result<ReplyStream, ModelError> {
        let mut script = self.script();
        script.requests.push(request.messages.to_vec());
        let pieces = script.replies.pop_front().expect("the script has a reply for each request");
        Ok(stream::iter(pieces).map(Ok).boxed())
    }
}

/// One session with one agent, in a folder that goes when this does.
pub struct TestChat {
    pod: Pod,
    _folder: TempDir,
}

/// The events of a turn, up to its end or its pause.
#[derive(Debug)]
pub struct Transcript(pub Vec<EventKind>);

impl TestChat {
    pub async fn start(agent: impl Agent, model: &ScriptedModel) -> Self {
        let folder = TempDir::new().expect("there is a temporary folder");
        let dir = DataDir::open(folder.path()).expect("the folder opens");
        let models = ModelConfig::of("scripted", Arc::new(model.clone()));
        let settings =
            Settings { agents: vec![Arc::new(agent)], models, limits: Limits::default() };
        Self { pod: Pod::open(&dir, settings).await.expect("the pod starts"), _folder: folder }
    }

    pub async fn ask(&self, question: &str) -> Transcript {
        self.execute(ExecuteRequest { input: question.into(), ..ExecuteRequest::default() }).await
    }

    /// Answers the pause that `turn` ended on, with a choice's id or with free text.
    pub async fn reply(&self, turn: &Transcript, answer: &str) -> Transcript {
        let interrupt_id = turn.pause().interrupt_id.clone();
        self.execute(ExecuteRequest {
            interrupt_id,
            resume_payload: Some(json!(answer)),
            ..Default::default()
        })
        .await
    }

    /// Fills in the agent and the session.
    pub async fn execute(&self, request: ExecuteRequest) -> Transcript {
        let runtime = self.pod.runtime.clone();
        let (agent_id, session_id) =
            (Some(runtime.agents[0].template.id.into()), Some("test".into()));
        let request = runtime.check(ExecuteRequest { agent_id, session_id, ..request });
        let frames =
            runtime.start_turn(Caller::local(), request.expect("the request is valid")).await;
        Transcript(events(frames.expect("the turn starts")).collect().await)
    }
}

impl Transcript {
    #[track_caller]
    pub fn answer(&self) -> &str {
        match self.0.last() {
            Some(EventKind::Final { content, .. }) => content,
            other => panic!("the turn ended without an answer: {other:?}"),
        }
    }

    #[track_caller]
    pub fn pause(&self) -> &HumanInputRequest {
        match self.0.last() {
            Some(EventKind::AwaitingHuman { request, .. }) => request,
            other => panic!("the turn did not pause: {other:?}"),
        }
    }

    #[track_caller]
    pub fn error(&self) -> &str {
        match self.0.last() {
            Some(EventKind::ExecutionError { message, .. }) => message,
            other => panic!("the turn did not fail: {other:?}"),
        }
    }

    /// The content of each tool result, in the order in which they finished.
    pub fn tool_results(&self) -> Vec<&str> {
        let contents = self.0.iter().filter_map(|event| match event {
            EventKind::ToolResult { content, .. } => Some(content.as_str()),
            _ => None,
        });
        contents.collect()
    }
}
