//! The scenario that uses the session's workspace.

use fred_sdk::{Tool, ToolCall, Turn, TurnError};
use serde_json::json;

const PATH: &str = "outputs/sample.txt";
const SAMPLE: &str = "This is a sample file.";

pub(super) async fn files(
    tools: &[Tool],
    text: &str,
    turn: &mut dyn Turn,
) -> Result<(), TurnError> {
    let content = if text.is_empty() { SAMPLE } else { text };
    let calls = [
        ToolCall::new("write_file", json!({ "path": PATH, "content": content })),
        ToolCall::new("read_file", json!({ "path": PATH })),
        ToolCall::new("list_files", json!({})),
    ];
    for result in turn.call_tools(tools, &calls).await {
        result?.ui_parts.into_iter().for_each(|link| turn.show(link));
    }
    turn.say(&format!("I wrote `{PATH}`, read it back, and listed the workspace."));
    Ok(())
}
