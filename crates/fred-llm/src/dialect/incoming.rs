//! What the dialects share in reading a stream. Events borrow from their line.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Value;

use crate::ModelError;

/// A string that may be null or, with `#[serde(default)]`, absent. It is copied only to unescape it.
#[derive(Default, Deserialize)]
pub(super) struct Text<'a>(#[serde(borrow)] Option<Borrowed<'a>>);

/// serde borrows a `Cow` only where it is the whole field.
#[derive(Deserialize)]
struct Borrowed<'a>(#[serde(borrow)] Cow<'a, str>);

impl std::ops::Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        self.0.as_ref().map_or("", |text| &text.0)
    }
}

/// A function call as OpenAI and Ollama write it.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Function<'a> {
    #[serde(borrow)]
    pub name: Text<'a>,
    arguments: Value,
}

impl Function<'_> {
    /// Either API may send JSON, or a string that holds it.
    pub fn arguments(&self) -> Cow<'_, str> {
        match &self.arguments {
            Value::Null => "".into(),
            Value::String(text) => text.into(),
            json => json.to_string().into(),
        }
    }
}

pub(super) fn parse<'a, T: Deserialize<'a>>(event: &'a [u8]) -> Result<T, ModelError> {
    serde_json::from_slice(event).map_err(|error| ModelError::Malformed(error.to_string()))
}

/// The data on a line of server-sent events, if it has any.
pub(super) fn sse_data(line: &[u8]) -> Result<Option<&[u8]>, ModelError> {
    if let Some(data) = line.strip_prefix(b"data:") {
        Ok(Some(data.trim_ascii_start()).filter(|data| !data.is_empty()))
    } else if let Some(error) = line.strip_prefix(b"error:") {
        Err(ModelError::reported(error))
    } else if line.starts_with(br#"{"error""#) {
        Err(ModelError::reported(line))
    } else {
        Ok(None)
    }
}
