//! The result of a tool call, as it is stored.

use std::time::Duration;

use fred_sdk::{
    ErrorClass, Outcome, ToolCall, ToolError, ToolOutput, ToolResult, UiPart, UpstreamRequest,
    VectorSearchHit,
};
use fred_store::{Millis, sha256_hex};
use serde::{Deserialize, Serialize};

use super::{Entry, Step};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CallResult {
    pub call_id: String,
    pub tool_name: String,
    /// What the model read, and what the record's size and hash are of.
    pub content: String,
    pub ui_parts: Vec<UiPart>,
    pub record: ToolRecord,
}

/// The receipt of one tool call. It outlives the erasure of the body that it describes.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ToolRecord {
    pub started_at: String,
    pub duration_ms: u64,
    pub outcome: Outcome,
    pub error_class: Option<ErrorClass>,
    pub result_bytes: usize,
    pub result_sha256: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requests: Vec<UpstreamRequest>,
}

/// What the gate saw of a call.
pub(crate) struct Run {
    pub started_at: Millis,
    pub duration: Duration,
    pub requests: Vec<UpstreamRequest>,
}

impl Run {
    pub fn of_no_length(started_at: Millis) -> Self {
        Self { started_at, duration: Duration::ZERO, requests: Vec::new() }
    }

    pub fn into_entry(self, call: &ToolCall, result: &ToolResult) -> Entry {
        let output = result.clone().unwrap_or_else(|error| error.body().into());
        let record = ToolRecord {
            started_at: self.started_at.to_iso(),
            duration_ms: self.duration.as_millis() as u64,
            outcome: Outcome::of(result),
            error_class: result.as_ref().err().map(|error| error.class),
            result_bytes: output.content.len(),
            result_sha256: sha256_hex(&output.content),
            requests: self.requests,
        };
        let result = CallResult {
            call_id: call.id.clone(),
            tool_name: call.name.clone(),
            content: output.content,
            ui_parts: output.ui_parts,
            record,
        };
        Entry { step: Step::ToolResult(result), sources: output.sources }
    }
}

impl CallResult {
    pub fn is_error(&self) -> bool {
        self.record.outcome == Outcome::Error
    }

    /// What the agent got when the call was made.
    pub(crate) fn into_result(self, sources: Vec<VectorSearchHit>) -> ToolResult {
        let Self { content, ui_parts, record, .. } = self;
        let is_empty = record.outcome == Outcome::Empty;
        match record.error_class {
            None => Ok(ToolOutput { content, is_empty, sources, ui_parts, notices: Vec::new() }),
            Some(class) => {
                Err(serde_json::from_str(&content).unwrap_or(ToolError::new(class, content)))
            }
        }
    }
}
