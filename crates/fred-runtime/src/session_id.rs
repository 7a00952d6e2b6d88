//! The two kinds of session id. An errand's has a colon and a chat's has none, so no route for
//! chats can name an errand.

use std::ops::Deref;

use serde::Deserialize;

const MAX_BYTES: usize = 255;
const MEANT_OTHERWISE_IN_PATHS: [&str; 3] = [".", "..", "_stats"];

/// Chosen by a client.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct ChatId(String);

pub struct ErrandId(String);

impl TryFrom<String> for ChatId {
    type Error = &'static str;

    fn try_from(id: String) -> Result<Self, Self::Error> {
        match id.len() > MAX_BYTES || id.contains(':') || MEANT_OTHERWISE_IN_PATHS.contains(&&*id) {
            true => Err(
                "a session id has at most 255 bytes and no colon, and is not `.`, `..` or `_stats`",
            ),
            false => Ok(Self(id)),
        }
    }
}

impl From<ChatId> for String {
    fn from(id: ChatId) -> Self {
        id.0
    }
}

impl ErrandId {
    /// `key` is what the errand's own service knows it by.
    pub fn of(key: &str) -> Self {
        Self(format!("errand:{key}"))
    }
}

impl Deref for ChatId {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Deref for ErrandId {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}
