//! One answer to one case, and the rules that need no model.

use fred_sdk::Outcome;
use serde_json::{Value, json};

use super::{Case, holds_value};
use crate::{Evidence, Identifier, RunResult, ToolCallRecord, runs::MAX_EXCERPT_CHARS, sha256_hex};

pub struct Attempt {
    pub run_id: String,
    pub iterations: usize,
    pub tool_call_count: usize,
    pub result: RunResult,
    /// One for each of the result's calls.
    pub bodies: Vec<String>,
}

impl Attempt {
    /// The record is complete and true to the bodies, and shows that the case's databases were asked.
    pub fn provenance_faults(&self, case: &Case) -> Vec<String> {
        let (counted, listed) = (self.tool_call_count, self.result.tool_calls.len());
        let miscount = (counted != listed)
            .then(|| format!("the run counts {counted} calls, and lists {listed}"));
        let untrue = (1..).zip(self.calls()).filter_map(|(sequence, (record, body))| {
            Some(format!("call {sequence}: {}", record_fault(sequence, record, body)?))
        });
        let unasked = case.tools.iter().filter(|tool| self.found().all(|(name, _)| name != *tool));
        let unasked = unasked.map(|tool| format!("no call to {tool} found anything"));
        miscount.into_iter().chain(untrue).chain(unasked).collect()
    }

    /// The answer holds what the case expects, and had it from a lookup. The service's own
    /// `grounding` is not trusted: the bodies are read again.
    pub fn citation_faults(&self, case: &Case) -> Vec<String> {
        let (answer, cited) = (&self.result.final_response, self.cited());
        let uncited = case.identifiers.iter().filter(|id| !cited.contains(id));
        let uncited = uncited.map(|id| format!("the answer does not cite {id}"));
        let unverified = Evidence::from_iter(&self.bodies).assess(answer).unverified_identifiers;
        let unverified = unverified.iter().map(|id| format!("no lookup returned {id}"));
        let unfounded = case.values.iter().filter_map(|value| {
            if !holds_value(answer, value) {
                return Some(format!("the answer does not state {value}"));
            }
            let was_returned = self.found().any(|(_, results)| holds_value(&results, value));
            (!was_returned).then(|| format!("no lookup returned {value}"))
        });
        uncited.chain(unverified).chain(unfounded).collect()
    }

    pub(super) fn cited(&self) -> Vec<Identifier> {
        Identifier::find_all(&self.result.final_response)
    }

    fn calls(&self) -> impl Iterator<Item = (&ToolCallRecord, &String)> {
        self.result.tool_calls.iter().zip(&self.bodies)
    }

    /// The tool and the results of each lookup that found something.
    fn found(&self) -> impl Iterator<Item = (&String, String)> {
        self.calls().filter(|(record, _)| record.outcome == Outcome::Ok).map(|(record, body)| {
            let body: Value = serde_json::from_str(body).unwrap_or_default();
            (&record.tool_name, body[crate::record::RESULTS].to_string())
        })
    }
}

fn record_fault(sequence: usize, record: &ToolCallRecord, body: &str) -> Option<&'static str> {
    let opening = format!(r#"{{"outcome":{}"#, json!(record.outcome));
    let is_a_body =
        |text: &str| text.starts_with(&opening) && serde_json::from_str::<Value>(text).is_ok();
    let (failed, excerpt) = (record.outcome == Outcome::Error, &record.result_excerpt);
    let rules = [
        (record.sequence == sequence, "it is out of order"),
        (record.result_bytes == body.len(), "its size is not its body's"),
        (record.result_sha256 == sha256_hex(body), "its hash is not its body's"),
        (is_a_body(body), "its body is not JSON that begins with its outcome"),
        (is_a_body(excerpt), "its excerpt is not JSON that begins with its outcome"),
        (excerpt.chars().count() <= MAX_EXCERPT_CHARS, "its excerpt is too long"),
        (record.is_error == failed, "is_error and outcome disagree"),
        (record.error_class.is_some() == failed, "error_class and outcome disagree"),
    ];
    rules.into_iter().find_map(|(holds, fault)| (!holds).then_some(fault))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_that_is_untrue_to_its_body_is_a_fault() {
        let body = r#"{"outcome":"EMPTY"}"#;
        let fault_with = |field: &str, value: Value| {
            let mut record = json!({
                "sequence": 1, "tool_name": "list_files", "arguments": {}, "started_at": "",
                "duration_ms": 0, "outcome": "EMPTY", "is_error": false, "result_excerpt": body,
                "result_bytes": body.len(), "result_sha256": sha256_hex(body),
            });
            record[field] = value;
            record_fault(1, &serde_json::from_value(record).expect("it is a record"), body)
        };
        assert_eq!(fault_with("error_class", Value::Null), None);
        for (field, value) in [
            ("sequence", json!(2)),
            ("result_bytes", json!(1)),
            ("result_sha256", json!(sha256_hex(""))),
            ("outcome", json!("OK")),
            ("result_excerpt", json!(body.trim_end_matches('}'))),
            ("result_excerpt", json!(format!("{body:501}"))),
            ("is_error", json!(true)),
            ("error_class", json!("NO_RESPONSE")),
        ] {
            assert!(fault_with(field, value).is_some(), "{field}");
        }
    }
}
