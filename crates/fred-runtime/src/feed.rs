//! The live side of a running turn: who is listening, and what was streamed but is not stored yet.

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::Instant,
};

use fred_access::Scope;
use fred_http::{Frames, SseFrame};
use fred_sdk::{EventKind, Thought, ThoughtKind, ThoughtSource};
use fred_store::new_id;
use tokio::sync::{SetOnce, mpsc};

use crate::journal::{Entry, Failure, Step};

/// Its id is the rank of the entry that it completes.
pub(crate) type Frame = SseFrame<EventKind>;

pub(crate) struct Feed {
    pub scope: Scope,
    stop: SetOnce<Stop>,
    state: Mutex<State>,
}

/// Why a turn stops before its agent returns.
#[derive(Clone)]
pub(crate) enum Stop {
    Paused,
    Failed(Failure),
}

#[derive(Default)]
struct State {
    /// Unbounded, so a slow reader holds up nothing. What it can owe is bounded by the turn.
    readers: Vec<mpsc::UnboundedSender<Frame>>,
    is_over: bool,
    last_rank: i64,
    said: String,
    thought: Option<OpenThought>,
}

struct OpenThought {
    id: String,
    text: String,
    began: Instant,
}

/// A reader that joins late takes what is stored from the journal, and the rest from `frames`.
pub(crate) struct Subscription {
    pub stored_through: i64,
    pub frames: Frames<Frame>,
}

impl Feed {
    /// `first_rank` is that of the entry which started or resumed the turn.
    pub fn new(scope: Scope, first_rank: i64) -> Self {
        let state = Mutex::new(State { last_rank: first_rank, ..State::default() });
        Self { scope, stop: SetOnce::new(), state }
    }

    /// The first reason stands.
    pub fn stop(&self, reason: Stop) {
        let _ = self.stop.set(reason);
    }

    pub async fn stopped(&self) -> Stop {
        self.stop.wait().await.clone()
    }

    pub fn subscribe(&self) -> Subscription {
        let (reader, frames) = mpsc::unbounded_channel();
        let mut state = self.state();
        let said = Some(&state.said).filter(|said| !said.is_empty());
        let said = said.map(|said| EventKind::AssistantDelta { delta: said.clone() });
        let thought = state.thought.iter().flat_map(|open| [open.start(), open.delta(&open.text)]);
        for data in said.into_iter().chain(thought) {
            let _ = reader.send(Frame::Event { id: None, data });
        }
        if !state.is_over {
            state.readers.push(reader);
        }
        Subscription { stored_through: state.last_rank, frames }
    }

    /// Resolves when the first reader has left.
    pub async fn abandoned(&self) {
        let first = self.state().readers.first().cloned();
        if let Some(reader) = first {
            reader.closed().await;
        }
    }

    /// Sends an event that is not stored.
    pub fn send(&self, event: EventKind) {
        self.state().send(Frame::Event { id: None, data: event });
    }

    pub fn say(&self, text: String) {
        let mut state = self.state();
        state.said.push_str(&text);
        state.send(Frame::Event { id: None, data: EventKind::AssistantDelta { delta: text } });
    }

    pub fn said(&self) -> String {
        self.state().said.clone()
    }

    /// Streams a piece of the model's own reasoning.
    pub fn think(&self, text: &str) {
        let mut state = self.state();
        let mut open = state.thought.take().unwrap_or_else(|| {
            let open = OpenThought { id: new_id(), text: String::new(), began: Instant::now() };
            state.send(Frame::Event { id: None, data: open.start() });
            open
        });
        open.text.push_str(text);
        state.send(Frame::Event { id: None, data: open.delta(text) });
        state.thought = Some(open);
    }

    /// The reasoning that is under way, as the step that closes it.
    pub fn thought(&self) -> Option<Step> {
        self.state().thought.as_ref().map(|open| Step::Thought {
            id: open.id.clone(),
            thought: Thought::new(ThoughtKind::Planning, &open.text),
            source: ThoughtSource::ModelNative,
            duration_ms: Some(open.began.elapsed().as_millis() as u64),
        })
    }

    /// Tells the readers of an entry that is now stored, less what they were streamed of it.
    pub fn publish(&self, rank: i64, entry: Entry) {
        let mut state = self.state();
        state.last_rank = rank;
        let is_last = entry.step.ends_turn() || entry.step.is_pause();
        let streamed = match entry.step {
            Step::Remark { .. } => {
                state.said.clear();
                1
            }
            Step::Thought { source: ThoughtSource::ModelNative, .. } => {
                state.thought = None;
                2
            }
            _ => 0,
        };
        let events = entry.into_events().split_off(streamed);
        frames_of(rank, events).for_each(|frame| state.send(frame));
        if is_last {
            state.end();
        }
    }

    /// Ends the readers' streams with an event that could not be stored.
    pub fn end_with(&self, event: EventKind) {
        self.send(event);
        self.state().end();
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn send(&mut self, frame: Frame) {
        match &self.readers[..] {
            [only] => drop(only.send(frame)),
            _ => self.readers.retain(|reader| reader.send(frame.clone()).is_ok()),
        }
    }

    fn end(&mut self) {
        *self = Self { is_over: true, last_rank: self.last_rank, ..Self::default() };
    }
}

impl OpenThought {
    fn start(&self) -> EventKind {
        let (phase, source) = (ThoughtKind::Planning, ThoughtSource::ModelNative);
        EventKind::ThoughtStart { thought_id: self.id.clone(), phase, title: None, source }
    }

    fn delta(&self, text: &str) -> EventKind {
        EventKind::ThoughtDelta { thought_id: self.id.clone(), delta: text.into() }
    }
}

/// The last frame carries the rank, so a client that has seen an id has seen all of its entry.
pub(crate) fn frames_of(rank: i64, mut events: Vec<EventKind>) -> impl Iterator<Item = Frame> {
    let last = events.pop().map_or(Frame::Id(rank), |data| Frame::Event { id: Some(rank), data });
    events.into_iter().map(|data| Frame::Event { id: None, data }).chain([last])
}
