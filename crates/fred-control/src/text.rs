//! Text whose limits are in its type, so that routes and tools cannot differ on them.

use std::ops::Deref;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

/// At most `MAX` characters, kept as they were given.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(try_from = "String")]
pub struct Text<const MAX: usize>(String);

/// A name: one trimmed line of 1 to `MAX` characters.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Line<const MAX: usize>(String);

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum TextError {
    #[error("this is blank; write at least one character")]
    Blank,
    #[error("this has {length} characters, and the limit is {limit}; shorten it")]
    TooLong { length: usize, limit: usize },
    #[error("this may not hold the character {0:?}; remove it")]
    Forbidden(char),
}

impl<const MAX: usize> TryFrom<String> for Text<MAX> {
    type Error = TextError;

    fn try_from(text: String) -> Result<Self, TextError> {
        check(&text, MAX, |character| character == '\0')?;
        Ok(Self(text))
    }
}

impl<const MAX: usize> TryFrom<String> for Line<MAX> {
    type Error = TextError;

    fn try_from(text: String) -> Result<Self, TextError> {
        // "é" has two spellings, and names that look the same must be the same.
        let line: String = text.trim().nfc().collect();
        check(&line, MAX, char::is_control)?;
        if line.is_empty() { Err(TextError::Blank) } else { Ok(Self(line)) }
    }
}

fn check(text: &str, limit: usize, is_forbidden: fn(char) -> bool) -> Result<(), TextError> {
    if let Some(character) = text.chars().find(|&character| is_forbidden(character)) {
        return Err(TextError::Forbidden(character));
    }
    let length = text.chars().count();
    if length > limit { Err(TextError::TooLong { length, limit }) } else { Ok(()) }
}

impl<const MAX: usize> Deref for Text<MAX> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<const MAX: usize> Deref for Line<MAX> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::{TextError::*, *};

    #[test]
    fn a_line_is_trimmed_and_composed_before_it_is_measured() {
        let line = |text: &str| Line::<4>::try_from(text.to_owned()).map(|line| line.0);
        assert_eq!(line(" cafe\u{301}\n"), Ok("café".into()));
        assert_eq!(line("cafés"), Err(TooLong { length: 5, limit: 4 }));
        assert_eq!(line("a\nb"), Err(Forbidden('\n')));
        assert_eq!(line(" \t"), Err(Blank));
    }
}
