//! The runtime's side of [`Turn`].

mod context;
mod gate;
mod generate;
mod recall;
mod replay;
mod roles;
mod trim;

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use fred_access::{Caller, Scope};
use fred_sdk::{
    EventKind, HumanAnswer, HumanInputRequest, Image, Message, Prompt, Reply, Thought,
    ThoughtSource, Tool, ToolCall, ToolResult, Turn, TurnContext, TurnError, UiPart,
    VectorSearchHit,
};
use fred_store::{Millis, new_id};
use serde_json::{Map, Value};

pub(crate) use generate::NO_MODEL;
pub(crate) use replay::Replay;

use crate::{
    Enrolled, Runtime,
    feed::Stop,
    journal::{Entry, Exchange, FailureReason, ModelWork, Past, Step},
    metrics::TurnSummary,
    models::Route,
    recorder::Recorder,
    request::Request,
};

/// All that is settled before a turn runs.
pub(crate) struct Plan {
    pub agent: Arc<Enrolled>,
    pub session_id: Option<String>,
    exchange_id: String,
    caller: Caller,
    scope: Scope,
    question: String,
    images: Vec<Image>,
    settings: Map<String, Value>,
    context: Arc<TurnContext>,
    earlier: Earlier,
    models: Option<Route>,
    replay: Replay,
    is_resumed: bool,
}

/// The conversation before this turn.
enum Earlier {
    Given(Vec<Message>),
    Stored(Past),
}

pub(crate) struct LiveTurn<'a> {
    runtime: &'a Runtime,
    recorder: &'a Recorder,
    plan: Plan,
    sources: Vec<VectorSearchHit>,
    ui_parts: Vec<UiPart>,
    work: ModelWork,
    tool_calls_made: usize,
    /// Stored only if a tool call or a pause follows, which spares a plain turn a commit.
    unstored_model_calls: Vec<Entry>,
    /// The runtime's own notices, each of which a turn gives once.
    told: Vec<&'static str>,
}

impl Plan {
    pub fn new(
        caller: Caller,
        request: Request,
        exchange: &Exchange,
        models: Option<Route>,
        replay: Replay,
    ) -> Self {
        let Request { agent, session_id, question, secrets, earlier, .. } = request;
        let context = TurnContext {
            caller: fred_sdk::Caller::new(caller.clone()),
            session_id: session_id.clone(),
            request: question.context,
        };
        let earlier = match (earlier, exchange.past()) {
            (None, Some(past)) => Earlier::Stored(past),
            (given, _) => Earlier::Given(given.unwrap_or_default()),
        };
        Self {
            agent,
            session_id,
            exchange_id: exchange.id.clone(),
            caller,
            scope: exchange.scope.clone(),
            question: question.text,
            images: question.images,
            settings: question.tuning.into_iter().chain(secrets).collect(),
            context: Arc::new(context),
            earlier,
            models,
            is_resumed: replay.is_active(),
            replay,
        }
    }
}

impl<'a> LiveTurn<'a> {
    pub fn new(runtime: &'a Runtime, recorder: &'a Recorder, plan: Plan) -> Self {
        Self {
            runtime,
            recorder,
            plan,
            sources: Vec::new(),
            ui_parts: Vec::new(),
            work: ModelWork::default(),
            tool_calls_made: 0,
            unstored_model_calls: Vec::new(),
            told: Vec::new(),
        }
    }

    pub fn sources(&self) -> &[VectorSearchHit] {
        &self.sources
    }

    pub fn answer(self) -> Entry {
        let Self { recorder, ui_parts, work, sources, .. } = self;
        Entry { step: Step::Answer { text: recorder.feed.said(), ui_parts, work }, sources }
    }

    pub fn summary(&self, ending: &Result<(), Stop>, time: Duration) -> TurnSummary {
        let outcome = match ending {
            Ok(()) => "answered",
            Err(Stop::Paused) => "paused",
            Err(Stop::Failed(failure)) if failure.reason == FailureReason::Cancelled => "cancelled",
            Err(Stop::Failed(_)) => "failed",
        };
        TurnSummary {
            ts: Millis::now(),
            exchange_id: self.plan.exchange_id.clone(),
            session_id: self.plan.session_id.clone(),
            user_id: self.plan.scope.user_id().into(),
            team_id: self.plan.scope.team_id().into(),
            template_agent_id: self.plan.agent.template.id,
            outcome,
            is_error: outcome == "failed",
            total_ms: time.as_millis() as u64,
            model_name: self.work.model.clone(),
            finish_reason: self.work.finish_reason,
            tool_count: self.tool_calls_made,
            input_tokens: self.work.usage.map(|usage| usage.input_tokens),
            output_tokens: self.work.usage.map(|usage| usage.output_tokens),
        }
    }

    /// While a resumed turn catches up, the user has already seen all that it does.
    fn is_replaying(&self) -> bool {
        self.plan.replay.is_active()
    }

    async fn note(&self, step: Step) {
        if !self.is_replaying() {
            self.recorder.record(vec![step.into()]).await;
        }
    }

    async fn tell_once(&mut self, notice: &'static str) {
        if !self.told.contains(&notice) {
            self.told.push(notice);
            self.notify(notice).await;
        }
    }

    /// Stores steps that a resumed turn replays, after the words and model calls that led to them.
    async fn record_replayable(&mut self, entries: impl IntoIterator<Item = Entry>) {
        let mut all = self.recorder.unfinished(&self.sources);
        all.append(&mut self.unstored_model_calls);
        all.extend(entries);
        self.recorder.record(all).await;
    }

    /// What the journal has for this step. An agent that asks for another is stopped.
    async fn replayed<T>(&mut self, step: impl FnOnce(&mut Replay) -> Option<T>) -> T {
        match step(&mut self.plan.replay) {
            Some(stored) => stored,
            None => self.recorder.fail(FailureReason::Failed.saying(replay::DIVERGED)).await,
        }
    }
}

#[async_trait]
impl Turn for LiveTurn<'_> {
    fn question(&self) -> &str {
        &self.plan.question
    }

    fn setting(&self, key: &str) -> &Value {
        let field = || self.plan.agent.template.fields.iter().find(|field| field.key == key);
        self.plan.settings.get(key).or_else(|| Some(&field()?.default)).unwrap_or(&Value::Null)
    }

    fn context_tokens(&self) -> Option<usize> {
        self.plan.models.as_ref().map(|route| route.profile.settings.context_tokens)
    }

    fn tool_calls_left(&self) -> usize {
        let cap = self.plan.agent.template.max_tool_calls;
        cap.unwrap_or(self.runtime.limits.max_tool_calls).saturating_sub(self.tool_calls_made)
    }

    fn say(&mut self, text: &str) {
        if !text.is_empty() && !self.is_replaying() {
            self.recorder.feed.say(text.into());
        }
    }

    fn cite(&mut self, sources: Vec<VectorSearchHit>) {
        self.sources = sources;
    }

    fn show(&mut self, part: UiPart) {
        self.ui_parts.push(part);
    }

    fn status(&mut self, status: &str, detail: Option<&str>) {
        if !self.is_replaying() {
            let (status, detail) = (status.into(), detail.map(Into::into));
            self.recorder.feed.send(EventKind::Status { status, detail });
        }
    }

    async fn notify(&mut self, notice: &str) {
        self.note(Step::Notice { text: notice.into() }).await;
    }

    async fn think(&mut self, thought: Thought) {
        let source = ThoughtSource::Authored;
        self.note(Step::Thought { id: new_id(), thought, source, duration_ms: None }).await;
    }

    async fn reroute(&mut self, from: &str, to: &str, error: &TurnError) {
        let (node_id, routed_to) = (from.into(), to.into());
        self.note(Step::NodeError { node_id, message: error.to_string(), routed_to }).await;
    }

    async fn generate(&mut self, prompt: &Prompt) -> Result<Reply, TurnError> {
        self.call_model(prompt).await
    }

    async fn call_tools(&mut self, tools: &[Tool], calls: &[ToolCall]) -> Vec<ToolResult> {
        self.pass_gate(tools, calls.to_vec()).await
    }

    async fn ask(&mut self, request: HumanInputRequest) -> HumanAnswer {
        if self.is_replaying() {
            return self.replayed(|replay| replay.answer_to(&request)).await;
        }
        let step = Step::Pause { request: Box::new(request), ui_parts: self.ui_parts.clone() };
        let given = match &self.plan.earlier {
            Earlier::Given(messages) if !messages.is_empty() && !self.plan.is_resumed => {
                Some(Step::Given { messages: messages.clone() }.into())
            }
            _ => None,
        };
        let pause = Entry { step, sources: self.sources.clone() };
        self.record_replayable(given.into_iter().chain([pause])).await;
        self.recorder.halt(Stop::Paused).await
    }
}
