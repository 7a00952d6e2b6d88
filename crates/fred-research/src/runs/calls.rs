//! The journal's tool calls as the protocol's records.

use axum::http::StatusCode;
use fred_http::ApiError;
use fred_runtime::{CallResult, ReportedCall};
use fred_sdk::{ErrorClass, ToolError, UpstreamRequest};

use super::{Run, ToolCallRecord, excerpt::excerpt};
use crate::sha256_hex;

pub(super) struct FinishedCall {
    pub record: ToolCallRecord,
    /// What the record's size and hash are of.
    pub body: String,
    /// `None` if the call was cut off, and what it had sent by then is not known.
    pub requests: Option<Vec<UpstreamRequest>>,
}

impl Run {
    pub(super) fn finished_calls(self) -> impl Iterator<Item = FinishedCall> {
        FinishedCall::among(self.report.calls)
    }

    pub(super) fn finished_call(self, sequence: usize) -> Result<FinishedCall, ApiError> {
        self.finished_calls().find(|call| call.record.sequence == sequence).ok_or_else(|| {
            let message = "this run has no finished call with that sequence; they count from 1";
            ApiError::new(StatusCode::NOT_FOUND, message)
        })
    }
}

impl FinishedCall {
    pub fn among(calls: Vec<ReportedCall>) -> impl Iterator<Item = Self> {
        (1..).zip(calls).filter_map(|(sequence, call)| Self::new(sequence, call))
    }

    fn new(sequence: usize, call: ReportedCall) -> Option<Self> {
        let mut result = call.result?;
        let was_cut_off = result.record.error_class == Some(ErrorClass::Interrupted);
        keep_to_the_twelve_classes(&mut result);
        let is_error = result.is_error();
        let CallResult { tool_name, content: body, record: stored, .. } = result;
        let record = ToolCallRecord {
            sequence,
            tool_name,
            arguments: call.arguments,
            started_at: stored.started_at,
            duration_ms: stored.duration_ms,
            outcome: stored.outcome,
            is_error,
            error_class: stored.error_class,
            result_excerpt: excerpt(&body),
            result_bytes: stored.result_bytes,
            result_sha256: stored.result_sha256,
        };
        Some(Self { record, body, requests: (!was_cut_off).then_some(stored.requests) })
    }
}

/// The engine has four classes more than the protocol. Each means that the tool gave no result, so
/// the body is restated as `NO_RESPONSE`, with the message that says why.
fn keep_to_the_twelve_classes(CallResult { content, record, .. }: &mut CallResult) {
    use ErrorClass::{Forbidden, Internal, Interrupted, NoResponse, Refused};

    if let Some(Forbidden | Refused | Interrupted | Internal) = record.error_class {
        let message = serde_json::from_str(content).map(|error: ToolError| error.message);
        *content = ToolError::new(NoResponse, message.unwrap_or_default()).body();
        record.error_class = Some(NoResponse);
        (record.result_bytes, record.result_sha256) = (content.len(), sha256_hex(&*content));
    }
}
