//! Shortens a body so that it is still JSON, with its keys in their order.

pub(crate) const MAX_EXCERPT_CHARS: usize = 500;
/// Closes the outermost object.
const MARK: &str = r#","truncated":true}"#;

#[derive(Clone, Copy)]
enum Place {
    Outside,
    InString { is_key: bool, is_escaped: bool },
}

/// `body` is a compact object whose first member is short. It is cut between two members or two
/// words, because half of a number or an identifier is another one.
pub(super) fn excerpt(body: &str) -> String {
    if body.chars().nth(MAX_EXCERPT_CHARS).is_none() {
        return body.into();
    }
    let (mut place, mut closers, mut longest) = (Place::Outside, Vec::new(), (0, String::new()));
    for (kept_chars, (at, letter)) in body.char_indices().enumerate().take(MAX_EXCERPT_CHARS) {
        let string_end = match (place, letter) {
            (Place::Outside, ',') => Some(""),
            (Place::InString { is_key: false, .. }, ' ') => Some("…\""),
            _ => None,
        };
        if let Some(string_end) = string_end {
            let inner: String = closers.iter().skip(1).rev().collect();
            let ending = format!("{string_end}{inner}{MARK}");
            if kept_chars + ending.chars().count() <= MAX_EXCERPT_CHARS {
                longest = (at, ending);
            }
        }
        match (place, letter) {
            (Place::Outside, '{') => closers.push('}'),
            (Place::Outside, '[') => closers.push(']'),
            (Place::Outside, '}' | ']') => _ = closers.pop(),
            (Place::Outside, '"') => {
                let is_key = closers.last() == Some(&'}') && !body[..at].ends_with(':');
                place = Place::InString { is_key, is_escaped: false };
            }
            (Place::Outside, _) => {}
            (Place::InString { is_escaped: false, .. }, '"') => place = Place::Outside,
            (Place::InString { is_key, is_escaped }, _) => {
                place = Place::InString { is_key, is_escaped: !is_escaped && letter == '\\' };
            }
        }
    }
    let (end, ending) = longest;
    format!("{}{ending}", &body[..end])
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn it_is_json_wherever_the_limit_falls() {
        let awkward =
            json!([{ "a key": ["é \"q\", [x] \\", 12.5, {}, [[], null]], "z\\": "\u{1} }" }]);
        for padding in 0..=MAX_EXCERPT_CHARS + 1 {
            let body =
                format!(r#"{{"outcome":"OK","p":"{}","results":{awkward}}}"#, "é".repeat(padding));
            let excerpt = excerpt(&body);
            let value: Value = serde_json::from_str(&excerpt).expect(&excerpt);
            assert!(excerpt.starts_with(r#"{"outcome":"OK","#), "{excerpt}");
            assert!(excerpt.chars().count() <= MAX_EXCERPT_CHARS, "{excerpt}");
            assert_eq!(value["truncated"] == true, body.chars().count() > MAX_EXCERPT_CHARS);
        }
    }

    #[test]
    fn it_keeps_whole_words() {
        let body = format!(r#"{{"outcome":"OK","text":"{}"}}"#, "P04637 ".repeat(100));
        assert!(excerpt(&body).ends_with(r#" P04637…","truncated":true}"#));
    }
}
