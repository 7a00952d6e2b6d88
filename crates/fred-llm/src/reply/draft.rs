//! What has been read of a reply and not yet delivered.

use std::{borrow::Cow, collections::VecDeque, mem};

use fred_sdk::{FinishReason, TokenUsage};
use serde_json::Value;

use super::calls::Calls;
use crate::{ModelError, Piece, ReplyEnd};

/// A server that never pauses must still be heard.
const FULL_PIECE_BYTES: usize = 16 << 10;

#[derive(Default)]
pub(crate) struct Draft {
    pieces: VecDeque<Piece>,
    pub calls: Calls,
    pub finish_reason: Option<FinishReason>,
    pub usage: Option<TokenUsage>,
    /// An event of the expected dialect was read.
    pub has_begun: bool,
    /// The dialect's last event was read.
    pub is_closed: bool,
}

impl Draft {
    pub fn add_text(&mut self, text: &str) {
        match (self.pieces.back_mut(), without_nul(text)) {
            (_, text) if text.is_empty() => {}
            (Some(Piece::Text(last)), text) => last.push_str(&text),
            (_, text) => self.pieces.push_back(Piece::Text(text.into())),
        }
    }

    pub fn add_thought(&mut self, text: &str) {
        match (self.pieces.back_mut(), without_nul(text)) {
            (_, text) if text.is_empty() => {}
            (Some(Piece::Thought(last)), text) => last.push_str(&text),
            (_, text) => self.pieces.push_back(Piece::Thought(text.into())),
        }
    }

    /// Takes any provider's word for why the model stopped.
    pub fn stop_for(&mut self, reason: &str) -> Result<(), ModelError> {
        self.finish_reason = Some(match reason {
            "" => return Ok(()),
            "stop" | "end_turn" | "stop_sequence" => FinishReason::Stop,
            "tool_calls" | "tool_use" => FinishReason::ToolCalls,
            "length" | "model_length" | "max_tokens" | "model_context_window_exceeded" => {
                FinishReason::Length
            }
            "content_filter" | "refusal" => FinishReason::ContentFilter,
            "error" | "abort" => {
                return Err(ModelError::BrokeOff(format!("the server ended it with \"{reason}\"")));
            }
            _ => FinishReason::Other,
        });
        Ok(())
    }

    pub(super) fn has_piece(&self) -> bool {
        !self.pieces.is_empty()
    }

    /// Whether the next piece can grow no further.
    pub(super) fn has_full_piece(&self) -> bool {
        self.pieces.len() > 1
            || matches!(self.pieces.front(), Some(Piece::Text(text) | Piece::Thought(text))
                if text.len() >= FULL_PIECE_BYTES)
    }

    pub(super) fn take_piece(&mut self) -> Option<Piece> {
        self.pieces.pop_front()
    }

    pub(super) fn end(&mut self, memo: Option<Value>) -> Result<ReplyEnd, ModelError> {
        if !self.has_begun {
            return Err(ModelError::Malformed("it holds no events".into()));
        }
        if !self.is_closed && self.finish_reason.is_none() {
            return Err(ModelError::BrokeOff("the connection closed".into()));
        }
        let calls = mem::take(&mut self.calls).finish();
        // Servers say "stop" after calls, and "tool_calls" after calls that they could not parse.
        let finish_reason = match self.finish_reason.unwrap_or_default() {
            FinishReason::Stop | FinishReason::ToolCalls if calls.is_empty() => FinishReason::Stop,
            FinishReason::Stop => FinishReason::ToolCalls,
            reason => reason,
        };
        Ok(ReplyEnd { calls, memo, finish_reason, usage: self.usage })
    }
}

/// PostgreSQL cannot store a NUL.
pub(crate) fn without_nul(text: &str) -> Cow<'_, str> {
    if text.contains('\0') { text.replace('\0', "").into() } else { text.into() }
}
