//! The one way to run a tool: on record before it starts, under a time limit, and with a receipt.

use std::{
    panic::AssertUnwindSafe,
    time::{Duration, Instant},
};

use fred_sdk::{ErrorClass, Tool, ToolContext, ToolError, ToolOutput};
use fred_store::{Millis, new_id};
use futures_util::FutureExt;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::{
    error::RuntimeError,
    journal::{Entry, Outcome, Step, ToolRecord},
    turn::Recorder,
};

const TIME_LIMIT: Duration = Duration::from_secs(120);

pub(crate) type ToolResult = Result<ToolOutput, ToolError>;

pub(crate) struct Call {
    pub id: String,
    pub tool_name: String,
    pub started_at: Millis,
}

pub(crate) async fn call_tool(
    recorder: &mut Recorder,
    context: &ToolContext,
    tool: &dyn Tool,
    arguments: Value,
) -> Result<ToolResult, RuntimeError> {
    let (id, tool_name) = (new_id(), tool.name().to_owned());
    let announced = Step::ToolCall {
        call_id: id.clone(),
        tool_name: tool_name.clone(),
        arguments: arguments.clone(),
    };
    recorder.record(vec![announced.into()]).await?;

    let (call, began) = (Call { id, tool_name, started_at: Millis::now() }, Instant::now());
    let running = AssertUnwindSafe(tool.call(context, arguments)).catch_unwind();
    let result = match tokio::time::timeout(TIME_LIMIT, running).await {
        Ok(Ok(result)) => result,
        Ok(Err(_panic)) => Err(ToolError::new(
            ErrorClass::Internal,
            "the tool failed; the server's log has the cause",
        )),
        Err(_) => Err(ToolError::new(
            ErrorClass::Timeout,
            format!("the tool gave no result in {TIME_LIMIT:?}"),
        )),
    };

    let mut entries = vec![call.result(&result, began.elapsed())];
    let notices = result.iter().flat_map(|output| output.notices.clone());
    entries.extend(notices.map(|text| Step::Notice { text }.into()));
    recorder.record(entries).await?;
    Ok(result)
}

impl Call {
    pub fn result(self, result: &ToolResult, duration: Duration) -> Entry {
        let (outcome, content, sources) = match result {
            Ok(output) if output.content.is_empty() => (Outcome::Empty, String::new(), Vec::new()),
            Ok(output) => (Outcome::Ok, output.content.clone(), output.sources.clone()),
            Err(error) => (Outcome::Error, error.message.clone(), Vec::new()),
        };
        let record = ToolRecord {
            started_at: self.started_at.to_iso(),
            duration_ms: duration.as_millis() as u64,
            outcome,
            error_class: result.as_ref().err().map(|error| error.class),
            result_bytes: content.len(),
            result_sha256: base16ct::lower::encode_string(&Sha256::digest(&content)),
        };
        Entry {
            step: Step::ToolResult { call_id: self.id, tool_name: self.tool_name, content, record },
            sources,
        }
    }
}
