//! A paused turn holds no memory. When it resumes, its agent runs again from the top, and each model
//! call, tool call and question that it made before is answered from the journal instead of redone.

use std::collections::VecDeque;

use fred_sdk::{HumanAnswer, HumanInputRequest, ToolCall, ToolResult};

use crate::journal::{Entry, ModelCall, Step};

pub(super) const DIVERGED: &str = "the agent no longer takes the steps that it took before the pause, \
    so nothing more was run; it, its settings or its documents have changed. Ask again";

/// Each method gives `None` if the agent asks for something else than it did before.
#[derive(Default)]
pub(crate) struct Replay(VecDeque<Entry>);

impl Replay {
    pub fn new(mut entries: Vec<Entry>) -> Self {
        entries.retain(|Entry { step, .. }| {
            use Step::*;
            matches!(
                step,
                ModelCall(_) | ToolCall(_) | ToolResult(_) | Pause { .. } | Response { .. }
            )
        });
        Self(entries.into())
    }

    pub fn is_active(&self) -> bool {
        !self.0.is_empty()
    }

    pub(super) fn model_call(&mut self) -> Option<ModelCall> {
        match self.0.pop_front()?.step {
            Step::ModelCall(call) => Some(call),
            _ => None,
        }
    }

    /// The same calls, with the ids that they were given.
    pub(super) fn tool_calls(&mut self, calls: &[ToolCall]) -> Option<Vec<ToolCall>> {
        let stored = calls.iter().map(|call| match self.0.pop_front()?.step {
            Step::ToolCall(stored)
                if stored.name == call.name && stored.arguments == call.arguments =>
            {
                Some(stored)
            }
            _ => None,
        });
        stored.collect()
    }

    /// They were stored as they finished.
    pub(super) fn results(&mut self, calls: &[ToolCall]) -> Option<Vec<ToolResult>> {
        let mut results = vec![None; calls.len()];
        for _ in calls {
            let Entry { step: Step::ToolResult(result), sources } = self.0.pop_front()? else {
                return None;
            };
            let index = calls.iter().position(|call| call.id == result.call_id)?;
            results[index] = Some(result.into_result(sources));
        }
        results.into_iter().collect()
    }

    pub(super) fn answer_to(&mut self, asked: &HumanInputRequest) -> Option<HumanAnswer> {
        let (Step::Pause { request, .. }, Step::Response { answer, .. }) =
            (self.0.pop_front()?.step, self.0.pop_front()?.step)
        else {
            return None;
        };
        let stored = HumanInputRequest { interrupt_id: None, checkpoint_id: None, ..*request };
        (stored == *asked).then_some(answer)
    }
}
