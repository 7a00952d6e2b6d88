//! Assembles tool calls from fragments whose index and id may be missing or repeated.

use fred_sdk::ToolCall;
use serde_json::{Value, json};

use super::without_nul;
use crate::ModelError;

const MAX_CALLS: usize = 128;
const MAX_TOTAL_BYTES: usize = 1 << 20;

/// What a server left out is empty.
pub(crate) struct Fragment<'a> {
    pub index: Option<u64>,
    pub id: &'a str,
    pub name: &'a str,
    pub arguments: &'a str,
}

#[derive(Default)]
pub(crate) struct Calls {
    calls: Vec<Call>,
    total_bytes: usize,
}

#[derive(Default)]
struct Call {
    index: Option<u64>,
    id: String,
    name: String,
    arguments: String,
}

impl Calls {
    pub fn count(&self) -> usize {
        self.calls.len()
    }

    pub fn add(&mut self, fragment: &Fragment<'_>) -> Result<(), ModelError> {
        if [fragment.id, fragment.name, fragment.arguments] == [""; 3] {
            return Ok(());
        }
        let owner = self.calls.iter().rposition(|call| call.matches(fragment));
        let owner = owner.filter(|&owner| !self.calls[owner].is_followed_by(fragment));
        let owner = owner.unwrap_or_else(|| {
            self.total_bytes += fragment.id.len();
            self.calls.push(Call {
                index: fragment.index,
                id: fragment.id.into(),
                ..Call::default()
            });
            self.calls.len() - 1
        });
        let call = &mut self.calls[owner];
        // Some servers repeat the name in every fragment.
        if call.name.is_empty() {
            call.name = without_nul(fragment.name).into();
            self.total_bytes += call.name.len();
        }
        call.arguments.push_str(&without_nul(fragment.arguments));
        self.total_bytes += fragment.arguments.len();

        if self.calls.len() > MAX_CALLS {
            return Err(ModelError::Oversized(format!("over {MAX_CALLS} tool calls")));
        }
        if self.total_bytes > MAX_TOTAL_BYTES {
            let mebibytes = MAX_TOTAL_BYTES >> 20;
            return Err(ModelError::Oversized(format!("over {mebibytes} MiB of tool calls")));
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Vec<ToolCall> {
        self.calls
            .into_iter()
            .map(|call| ToolCall::new(&call.name, parse(call.arguments)))
            .collect()
    }
}

impl Call {
    fn matches(&self, fragment: &Fragment<'_>) -> bool {
        (fragment.id.is_empty() || fragment.id == self.id)
            && self.index.zip(fragment.index).is_none_or(|(ours, theirs)| ours == theirs)
    }

    /// Tells two whole calls apart when neither id nor index does.
    fn is_followed_by(&self, fragment: &Fragment<'_>) -> bool {
        let opens_again =
            self.arguments.trim_end().ends_with('}') && fragment.arguments.starts_with('{');
        let is_renamed = !self.name.is_empty() && self.name != without_nul(fragment.name);
        !fragment.name.is_empty() && (opens_again || is_renamed)
    }
}

fn parse(arguments: String) -> Value {
    match serde_json::from_str(&arguments) {
        Ok(object @ Value::Object(_)) => without_escaped_nul(object),
        _ if arguments.trim().is_empty() => json!({}),
        _ => Value::String(arguments),
    }
}

fn without_escaped_nul(value: Value) -> Value {
    match value {
        Value::String(text) => without_nul(&text).into(),
        Value::Array(items) => items.into_iter().map(without_escaped_nul).collect(),
        Value::Object(fields) => (fields.into_iter())
            .map(|(key, value)| (without_nul(&key).into_owned(), without_escaped_nul(value)))
            .collect(),
        other => other,
    }
}
