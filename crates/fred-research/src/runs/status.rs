//! A run's journal as the protocol's status record.

use fred_runtime::{FailureReason, ReportedAnswer};

use super::{
    Run, RunError, RunErrorKind, RunResult, RunState, RunStatus, WireVersion, calls::FinishedCall,
};
use crate::Evidence;

impl From<Run> for RunStatus {
    fn from(Run { id, tenant_id, max_iterations, report }: Run) -> Self {
        let (iterations, tool_call_count) = (report.model_replies, report.calls.len());
        let calls = FinishedCall::among(report.calls);
        let state = match report.ending {
            None => RunState::Running,
            Some(Ok(answer)) => {
                RunState::Completed { result: result(answer, calls.collect(), report.notices) }
            }
            Some(Err(failure)) => RunState::Failed {
                error: RunError {
                    kind: error_kind(failure.reason, iterations >= max_iterations as usize),
                    message: failure.message,
                    tool_calls: calls.map(|call| call.record).collect(),
                },
            },
        };
        Self {
            wire_version: WireVersion::CURRENT,
            run_id: id,
            tenant_id,
            created_at: report.started_at.to_iso(),
            updated_at: report.updated_at.to_iso(),
            max_iterations,
            iterations,
            tool_call_count,
            state,
        }
    }
}

fn result(answer: ReportedAnswer, calls: Vec<FinishedCall>, notices: Vec<String>) -> RunResult {
    let assessment = Evidence::from_iter(calls.iter().map(|call| &call.body)).assess(&answer.text);
    let unverified = assessment.unverified_identifiers.iter().map(ToString::to_string);
    RunResult {
        final_response: answer.text,
        tool_calls: calls.into_iter().map(|call| call.record).collect(),
        unverified_identifiers: unverified.collect(),
        grounding: assessment.grounding,
        notices,
        model: answer.model,
        token_usage: answer.usage,
        finish_reason: answer.finish_reason,
    }
}

fn error_kind(reason: FailureReason, is_budget_spent: bool) -> RunErrorKind {
    match reason {
        FailureReason::Failed if is_budget_spent => RunErrorKind::MaxIterationsReached,
        FailureReason::Failed | FailureReason::Unanswered => RunErrorKind::ExecutionError,
        FailureReason::NoModel => RunErrorKind::ModelNotConfigured,
        FailureReason::TimedOut => RunErrorKind::TimedOut,
        FailureReason::Cancelled => RunErrorKind::Cancelled,
        FailureReason::Interrupted => RunErrorKind::Interrupted,
        FailureReason::AuthorityLost => RunErrorKind::AuthorityLost,
    }
}
