//! What the platform allows every agent.

use std::{num::NonZeroU16, time::Duration};

use serde::Deserialize;

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// In one turn, unless the agent has a cap of its own.
    pub max_tool_calls: usize,
    pub max_input_chars: usize,
    /// Whether a model may be asked to reason.
    pub allow_reasoning: bool,
    /// How long a turn may run, not counting its pauses.
    pub turn_minutes: NonZeroU16,
    /// How long a pause waits before it counts as refused.
    pub pause_hours: NonZeroU16,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_tool_calls: 12,
            max_input_chars: 5000,
            allow_reasoning: true,
            turn_minutes: const { NonZeroU16::new(60).unwrap() },
            pause_hours: const { NonZeroU16::new(7 * 24).unwrap() },
        }
    }
}

impl Limits {
    pub(crate) fn turn_time(&self) -> Duration {
        Duration::from_mins(self.turn_minutes.get().into())
    }

    pub(crate) fn pause_time(&self) -> Duration {
        Duration::from_hours(self.pause_hours.get().into())
    }

    /// The user's switch, under the platform's ceiling.
    pub(crate) fn reasoning(&self, asked: Option<bool>) -> Option<bool> {
        if self.allow_reasoning { asked } else { Some(false) }
    }
}
