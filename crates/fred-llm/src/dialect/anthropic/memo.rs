//! Signed reasoning, which the model needs back, unchanged and in place, with its calls' results.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const KEY: &str = "anthropic_thinking";

#[derive(Serialize, Deserialize)]
pub(super) struct PlacedThinking {
    pub calls_before: usize,
    pub block: Thinking,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type")]
pub(super) enum Thinking {
    #[serde(rename = "thinking")]
    Signed { thinking: String, signature: String },
    #[serde(rename = "redacted_thinking")]
    Redacted { data: String },
}

pub(super) fn write(mut blocks: Vec<PlacedThinking>) -> Option<Value> {
    // Servers that imitate the API sign nothing, and Anthropic refuses such a block.
    blocks.retain(
        |placed| !matches!(&placed.block, Thinking::Signed { signature, .. } if signature.is_empty()),
    );
    (!blocks.is_empty()).then(|| json!({ KEY: blocks }))
}

/// Any other provider's memo reads as empty.
pub(super) fn read(memo: &Value) -> Vec<PlacedThinking> {
    Vec::deserialize(&memo[KEY]).unwrap_or_default()
}
