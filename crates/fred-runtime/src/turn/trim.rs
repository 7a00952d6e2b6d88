//! Sizes a turn's own messages, and makes them smaller.

use std::ops::Range;

use fred_sdk::{Message, estimate_tokens};

pub(super) const TOKENS_PER_MESSAGE: usize = 4;
/// Providers scale a picture down to about this.
const TOKENS_PER_IMAGE: usize = 1000;
const MIN_RESULT_TOKENS: usize = 64;
pub(super) const SHORTENED: &str =
    "\n[The rest of this result does not fit the context, and is left out.]";

/// Each reply that called tools, with its results, but for the latest. The newest first.
pub(super) fn older_rounds(messages: &[Message]) -> Vec<Range<usize>> {
    let mut end = messages.len();
    let groups = messages.chunk_by(|_, next| matches!(next, Message::ToolResult { .. })).rev();
    let ranges = groups.map(|group| {
        end -= group.len();
        end..end + group.len()
    });
    ranges.filter(|range| range.len() > 1).skip(1).collect()
}

/// Shares `spare` tokens evenly between the results; what a short one leaves goes to the longer.
pub(super) fn shorten_results(messages: &mut [Message], mut spare: usize) -> bool {
    let mut results: Vec<&mut String> = messages
        .iter_mut()
        .filter_map(|message| match message {
            Message::ToolResult { content, .. } => Some(content),
            _ => None,
        })
        .collect();
    results.sort_by_key(|content| content.len());

    let mut is_cut = false;
    for (left, content) in (1..=results.len()).rev().zip(results) {
        let wanted = estimate_tokens(content).saturating_sub(MIN_RESULT_TOKENS);
        let granted = wanted.min(spare / left);
        spare -= granted;
        if granted < wanted {
            let kept = content.len() * (granted + MIN_RESULT_TOKENS) / (wanted + MIN_RESULT_TOKENS);
            content.truncate(content.floor_char_boundary(kept.saturating_sub(SHORTENED.len())));
            content.push_str(SHORTENED);
            is_cut = true;
        }
    }
    is_cut
}

pub(super) fn total_size(messages: &[Message]) -> usize {
    messages.iter().map(size).sum()
}

fn size(message: &Message) -> usize {
    let extras = match message {
        Message::User { images, .. } => images.len() * TOKENS_PER_IMAGE,
        Message::Assistant(reply) => {
            let calls = reply.calls.iter().map(|call| format!("{}{}", call.name, call.arguments));
            calls.map(|call| TOKENS_PER_MESSAGE + estimate_tokens(&call)).sum()
        }
        Message::ToolResult { .. } => 0,
    };
    TOKENS_PER_MESSAGE + estimate_tokens(message.text()) + extras
}

/// With each result as short as it is ever made.
pub(super) fn least_size(messages: &[Message]) -> usize {
    let least = |message: &Message| match message {
        Message::ToolResult { .. } => size(message).min(TOKENS_PER_MESSAGE + MIN_RESULT_TOKENS),
        _ => size(message),
    };
    messages.iter().map(least).sum()
}
