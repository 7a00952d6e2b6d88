//! Reads arguments as models write them: numbers for text, text for numbers, blanks for nothing.

use serde::{Deserialize, Deserializer, de::Error};
use serde_json::Value;

use crate::Identifier;

const MAX_TEXT_CHARS: usize = 1000;

/// Several ids at once would be searched for as one name, which finds nothing or something else.
pub(crate) fn one_subject<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    let query = text(input)?;
    match query.split([' ', ',', ';']).filter_map(Identifier::parse).nth(1) {
        Some(_) => Err(D::Error::custom("it must hold one id; make a call for each")),
        None => Ok(query),
    }
}

pub(crate) fn text<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    optional_text(input)?
        .filter(|text| text.chars().any(char::is_alphanumeric))
        .ok_or_else(|| D::Error::custom("it must hold a word or a number"))
}

fn optional_text<'de, D: Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    let text = match Value::deserialize(input)? {
        Value::Null => return Ok(None),
        Value::String(text) => text.split_whitespace().collect::<Vec<_>>().join(" "),
        Value::Number(number) => number.to_string(),
        _ => return Err(D::Error::custom("it must be one string")),
    };
    if text.chars().count() > MAX_TEXT_CHARS {
        return Err(D::Error::custom(format!("it must be {MAX_TEXT_CHARS} characters at most")));
    }
    Ok(Some(text).filter(|text| !text.is_empty()))
}

/// Models fill an optional argument with a word for "nothing" rather than leave it out.
pub(crate) fn filter<'de, D: Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    let narrows = |text: &String| {
        text.chars().any(char::is_alphanumeric)
            && !matches!(text.to_lowercase().as_str(), "any" | "all" | "none" | "null" | "n/a")
    };
    Ok(optional_text(input)?.filter(narrows))
}

pub(crate) fn count<'de, D: Deserializer<'de>>(input: D) -> Result<Option<usize>, D::Error> {
    optional_text(input)?
        .map(|text| text.trim_end_matches(".0").parse())
        .transpose()
        .map_err(|_| D::Error::custom("it must be a whole number"))
}

/// The numbers of a query that holds only numbers and `labels`, such as `PMIDs 12, 34 and 56`.
pub(crate) fn listed_numbers(query: &str, labels: &[&str]) -> Option<Vec<u64>> {
    let query = query.to_lowercase();
    let numbers: Vec<u64> = query
        .split([' ', ',', ';', ':'])
        .map(|word| labels.iter().find_map(|label| word.strip_prefix(label)).unwrap_or(word))
        .filter(|word| !matches!(*word, "" | "and"))
        .map(|word| word.parse().ok())
        .collect::<Option<_>>()?;
    Some(numbers).filter(|numbers| !numbers.is_empty())
}
