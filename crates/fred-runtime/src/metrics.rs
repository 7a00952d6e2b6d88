//! Counts turns, model calls and tool calls since the process started. Labels come from the
//! configuration and the code, never from a user or a model.

use std::{
    collections::VecDeque,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use fred_sdk::{FinishReason, Outcome, TokenUsage};
use fred_store::Millis;
use prometheus_client::{
    encoding::text::encode,
    metrics::{
        counter::Counter,
        family::Family,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};
use serde::Serialize;
use utoipa::ToSchema;

const RECENT_TURNS: usize = 1000;

type Labels = [(&'static str, String); 2];
type Timings = Family<Labels, Histogram>;

pub(crate) struct Metrics {
    registry: Registry,
    turns: Timings,
    model_calls: Timings,
    tool_calls: Timings,
    tokens: Family<Labels, Counter>,
    recent_turns: Mutex<VecDeque<TurnSummary>>,
}

/// A turn, or its part up to or after a pause.
#[derive(Clone, Serialize, ToSchema)]
pub(crate) struct TurnSummary {
    #[schema(value_type = String)]
    pub ts: Millis,
    pub exchange_id: String,
    pub session_id: Option<String>,
    pub user_id: String,
    pub team_id: String,
    pub template_agent_id: &'static str,
    /// `answered`, `paused`, `cancelled` or `failed`.
    pub outcome: &'static str,
    pub is_error: bool,
    pub total_ms: u64,
    pub model_name: Option<String>,
    pub finish_reason: FinishReason,
    pub tool_count: usize,
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
}

impl Metrics {
    pub fn new() -> Self {
        let mut registry = Registry::with_prefix("fred");
        let mut timings = |name, help| {
            let family = Timings::new_with_constructor(|| {
                Histogram::new(exponential_buckets(0.005, 4.0, 10))
            });
            registry.register(name, help, family.clone());
            family
        };
        let turns = timings("turn_seconds", "Turns, by agent and outcome");
        let model_calls = timings("model_call_seconds", "Model calls, by profile and outcome");
        let tool_calls = timings("tool_call_seconds", "Tool calls that ran, by tool and outcome");
        let tokens = Family::default();
        registry.register("model_tokens", "Tokens, as models report them", tokens.clone());
        Self { registry, turns, model_calls, tool_calls, tokens, recent_turns: Mutex::default() }
    }

    pub fn count_turn(&self, turn: TurnSummary) {
        let labels = [("agent", turn.template_agent_id.into()), ("outcome", turn.outcome.into())];
        self.turns.get_or_create(&labels).observe(turn.total_ms as f64 / 1000.0);
        let mut recent = self.recent();
        recent.truncate(RECENT_TURNS - 1);
        recent.push_front(turn);
    }

    pub fn count_model_call(&self, profile: &str, is_ok: bool, time: Duration) {
        let labels =
            [("profile", profile.into()), ("outcome", if is_ok { "ok" } else { "error" }.into())];
        self.model_calls.get_or_create(&labels).observe(time.as_secs_f64());
    }

    pub fn count_tokens(&self, profile: &str, usage: TokenUsage) {
        for (direction, count) in [("input", usage.input_tokens), ("output", usage.output_tokens)] {
            let labels = [("profile", profile.into()), ("direction", direction.into())];
            self.tokens.get_or_create(&labels).inc_by(count);
        }
    }

    pub fn count_tool_call(&self, tool: &str, outcome: Outcome, time: Duration) {
        let labels = [("tool", tool.into()), ("outcome", format!("{outcome:?}").to_lowercase())];
        self.tool_calls.get_or_create(&labels).observe(time.as_secs_f64());
    }

    /// The newest first.
    pub fn recent_turns(&self, limit: usize) -> Vec<TurnSummary> {
        self.recent().iter().take(limit).cloned().collect()
    }

    pub fn to_text(&self) -> String {
        let mut text = String::new();
        encode(&mut text, &self.registry).expect("a string takes any write");
        text
    }

    fn recent(&self) -> MutexGuard<'_, VecDeque<TurnSummary>> {
        self.recent_turns.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
