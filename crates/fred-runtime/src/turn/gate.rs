//! The one way to run a tool: on record before it starts, approved if it must be, under the caller's
//! rights and a time limit, and with a receipt.

use std::{panic::AssertUnwindSafe, time::Instant};

use fred_sdk::{
    ErrorClass, HumanInputRequest, Outcome, PendingCall, Tool, ToolCall, ToolContext, ToolError,
    ToolResult, Turn,
};
use fred_store::{Millis, new_id};
use futures_util::{FutureExt, future::join_all};
use tokio::time::timeout;

use super::LiveTurn;
use crate::{
    error::RuntimeError,
    journal::{Run, Step},
};

const MAX_RESULT_BYTES: usize = 4 << 20;
const PROCEED: &str = "proceed";

/// A call and its tool, or why it will not run.
type Admitted<'a> = (&'a ToolCall, Result<&'a Tool, ToolError>);

impl LiveTurn<'_> {
    pub(super) async fn pass_gate(
        &mut self,
        tools: &[Tool],
        calls: Vec<ToolCall>,
    ) -> Vec<ToolResult> {
        let calls = self.announce(calls).await;
        let mut batch: Vec<Admitted> =
            calls.iter().map(|call| (call, self.admit(tools, call))).collect();
        if let Some(request) = approval_request(&batch)
            && !self.ask(request).await.is(PROCEED)
        {
            let message = "the user did not approve, so this call did not run; do not try it again";
            let refusal = ToolError::new(ErrorClass::Refused, message);
            batch.iter_mut().for_each(|(_, tool)| *tool = Err(refusal.clone()));
        }
        if self.is_replaying() {
            return self.replayed(|replay| replay.results(&calls)).await;
        }

        let mut results = Vec::with_capacity(calls.len());
        let only_reads = |(_, tool): &Admitted| !tool.as_ref().is_ok_and(|tool| tool.has_effects());
        for together in batch.chunk_by(|one, next| only_reads(one) && only_reads(next)) {
            // Rights may have changed since the turn began.
            if let Err(error) =
                self.runtime.access.confirm(&self.plan.caller, &self.plan.scope).await
            {
                self.recorder.fail(RuntimeError::from(error)).await
            }
            results.extend(join_all(together.iter().map(|admitted| self.settle(admitted))).await);
        }
        results
    }

    /// Gives each call its id, and stores it.
    async fn announce(&mut self, mut calls: Vec<ToolCall>) -> Vec<ToolCall> {
        if self.is_replaying() {
            return self.replayed(|replay| replay.tool_calls(&calls)).await;
        }
        calls.iter_mut().filter(|call| call.id.is_empty()).for_each(|call| call.id = new_id());
        let entries: Vec<_> =
            calls.iter().map(|call| Step::ToolCall(call.clone()).into()).collect();
        self.record_replayable(entries).await;
        calls
    }

    /// A faulty call counts against the cap too, which is what bounds a model's retries.
    fn admit<'t>(&mut self, tools: &'t [Tool], call: &ToolCall) -> Result<&'t Tool, ToolError> {
        if self.tool_calls_left() == 0 {
            let message = "this turn has used up its tool calls; answer with what you have";
            return Err(ToolError::new(ErrorClass::Refused, message));
        }
        self.tool_calls_made += 1;
        let tool = tools.iter().find(|tool| tool.spec().name == call.name).ok_or_else(|| {
            let names = Vec::from_iter(tools.iter().map(|tool| &*tool.spec().name)).join(", ");
            ToolError::new(
                ErrorClass::InvalidArgument,
                format!("there is no such tool; there are: {names}"),
            )
        })?;
        tool.check(&call.arguments).map(|()| tool)
    }

    async fn settle(&self, (call, tool): &Admitted<'_>) -> ToolResult {
        let (run, result) = match tool {
            Ok(tool) => self.run(tool, call).await,
            Err(error) => (Run::of_no_length(Millis::now()), Err(error.clone())),
        };
        let notices = result.iter().flat_map(|output| output.notices.clone());
        let mut entries = vec![run.into_entry(call, &result)];
        entries.extend(notices.map(|text| Step::Notice { text }.into()));
        self.recorder.record(entries).await;
        result
    }

    async fn run(&self, tool: &Tool, call: &ToolCall) -> (Run, ToolResult) {
        self.recorder.note_start(&call.id).await;
        let (started_at, began) = (Millis::now(), Instant::now());
        let (context, limit) = (ToolContext::new(self.plan.context.clone()), tool.time_limit());
        let running = AssertUnwindSafe(tool.call(context.clone(), call.arguments.clone()));
        let result = match timeout(limit, running.catch_unwind()).await {
            Ok(Ok(Ok(output))) if output.content.len() > MAX_RESULT_BYTES => Err(ToolError::new(
                ErrorClass::TargetUnusable,
                format!("the result is over {} MiB; ask for less", MAX_RESULT_BYTES >> 20),
            )),
            Ok(Ok(result)) => result,
            Ok(Err(_panic)) => Err(ToolError::new(
                ErrorClass::Internal,
                "the tool failed; the server's log has the cause",
            )),
            Err(_) => Err(ToolError::new(
                ErrorClass::NoResponse,
                format!("the tool gave no result in {limit:?}"),
            )),
        };
        let duration = began.elapsed();
        self.runtime.metrics.count_tool_call(&call.name, Outcome::of(&result), duration);
        (Run { started_at, duration, requests: context.take_requests() }, result)
    }
}

/// One question for the whole batch.
fn approval_request(batch: &[Admitted]) -> Option<HumanInputRequest> {
    let gated =
        batch.iter().filter(|(_, tool)| tool.as_ref().is_ok_and(|tool| tool.needs_approval()));
    let pending_calls: Vec<_> = gated
        .map(|(call, _)| PendingCall {
            tool_call_id: call.id.clone(),
            tool_name: call.name.clone(),
            args_preview: call.arguments.to_string(),
        })
        .collect();
    let names = Vec::from_iter(pending_calls.iter().map(|call| &*call.tool_name)).join(", ");
    let choices = [(PROCEED, "Proceed"), ("cancel", "Cancel")];
    let request = HumanInputRequest::choice(format!("May the agent run {names}?"), &choices);
    (!pending_calls.is_empty()).then(|| HumanInputRequest {
        pending_calls,
        ..request.with_title("Approval needed").at_stage(HumanInputRequest::TOOL_APPROVAL)
    })
}
