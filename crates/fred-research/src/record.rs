//! Writes a tool's body: a JSON object that keeps its order, leaves out blanks and stays small.

use fred_sdk::{Outcome, ToolOutput};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

/// The key of what a database said. The rest of a body describes the question, and proves nothing.
pub(crate) const RESULTS: &str = "results";
/// The key of the class of an error that a lookup got round, at the cost of part of its results.
pub(crate) const PARTIAL_FAILURE: &str = "partial_failure";

const MAX_LABEL_CHARS: usize = 400;
const MAX_LIST_ITEMS: usize = 20;
const MAX_RESULTS_BYTES: usize = 32 << 10;

#[derive(Default)]
pub(crate) struct Record(Vec<(&'static str, Field)>);

#[derive(Serialize)]
#[serde(untagged)]
enum Field {
    Value(Value),
    Records(Vec<Record>),
}

impl Record {
    /// The start of a lookup's body.
    pub fn lookup(source: &str, query: &str) -> Self {
        Self::default().with("source", source).with("query", query)
    }

    /// Adds a number, a label or a list of labels, unless it is blank.
    pub fn with(self, key: &'static str, value: impl Serialize) -> Self {
        self.unless_blank(key, shortened(json!(value)))
    }

    pub fn with_prose(self, key: &'static str, text: &str, max_chars: usize) -> Self {
        self.unless_blank(key, clip(text, max_chars).into())
    }

    /// Adds text that would be wrong if it were cut, such as a formula or a link, if it fits.
    pub fn with_uncut(self, key: &'static str, text: Option<&str>, max_bytes: usize) -> Self {
        self.unless_blank(key, text.filter(|text| text.len() <= max_bytes).into())
    }

    /// Adds a value that the caller has bounded, even a blank one.
    pub fn with_exact(mut self, key: &'static str, value: impl Serialize) -> Self {
        self.0.push((key, Field::Value(json!(value))));
        self
    }

    pub fn with_records(
        mut self,
        key: &'static str,
        records: impl IntoIterator<Item = Self>,
    ) -> Self {
        let records: Vec<_> = records.into_iter().collect();
        if !records.is_empty() {
            self.0.push((key, Field::Records(records)));
        }
        self
    }

    /// Ends a lookup's body: `OK` with as many results as fit, or `EMPTY` if there are none.
    pub fn results(self, results: impl IntoIterator<Item = Self>) -> ToolOutput {
        let mut results: Vec<_> = results.into_iter().collect();
        if results.is_empty() {
            return self.nothing("Nothing matches the query.");
        }
        let mut bytes = 0;
        let fitting = results.iter().take_while(|result| {
            bytes += result.to_json().len();
            bytes <= MAX_RESULTS_BYTES
        });
        let left_out = results.split_off(fitting.count().max(1)).len();
        self.with("left_out_for_size", (left_out > 0).then_some(left_out))
            .with_records(RESULTS, results)
            .ok()
    }

    pub fn ok(self) -> ToolOutput {
        self.body(Outcome::Ok).into()
    }

    pub fn nothing(self, explanation: &str) -> ToolOutput {
        ToolOutput::nothing(self.with("message", explanation).body(Outcome::Empty))
    }

    fn body(mut self, outcome: Outcome) -> String {
        self.0.insert(0, ("outcome", Field::Value(json!(outcome))));
        self.to_json()
    }

    fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a record is JSON")
    }

    fn unless_blank(self, key: &'static str, value: Value) -> Self {
        match value.is_null() || value == "" || value == json!([]) {
            true => self,
            false => self.with_exact(key, value),
        }
    }
}

impl Serialize for Record {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, field)| (key, field)))
    }
}

fn shortened(value: Value) -> Value {
    match value {
        Value::String(text) => label(&text).into(),
        Value::Array(items) => {
            let more = items.len().saturating_sub(MAX_LIST_ITEMS);
            let more = (more > 0).then(|| format!("and {more} more").into());
            items.into_iter().take(MAX_LIST_ITEMS).map(shortened).chain(more).collect()
        }
        other => other,
    }
}

pub(crate) fn label(text: &str) -> String {
    clip(text, MAX_LABEL_CHARS)
}

/// Cuts between words, because half of an identifier is another identifier.
fn clip(text: &str, max_chars: usize) -> String {
    let text = text.trim();
    let Some((end, _)) = text.char_indices().nth(max_chars) else { return text.into() };
    let kept = &text[..end];
    format!("{}…", kept.rsplit_once(' ').map_or(kept, |(words, _)| words))
}
