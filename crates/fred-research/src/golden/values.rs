//! Finds an expected value in a text, however a model has typeset it.

use crate::{pattern, typography};

/// Case does not count. `261` is not in `2610`, `261.5`, `-261` or `1,261`; it is in `261aa`.
pub fn holds_value(text: &str, value: &str) -> bool {
    let (text, value) = (plain(text), plain(value.trim()));
    if pattern!(r"^-?[0-9][0-9,]*(\.[0-9]+)?$").is_match(&value) {
        return numbers(&text).any(|number| number == value.replace(',', ""));
    }
    text.match_indices(&value).any(|(start, _)| {
        let (before, after) = (&text[..start], &text[start + value.len()..]);
        !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric)
    })
}

/// Each number that does not end a word, with its sign and without commas between thousands.
fn numbers(text: &str) -> impl Iterator<Item = String> {
    let numbers = pattern!(
        r"(?x-u) (?: \B - )? \b (?: [1-9] \d{0,2} (?: , \d{3} )+ \b | \d+ ) (?: \. \d+ )*"
    );
    numbers.find_iter(text).map(|number| number.as_str().replace(',', ""))
}

/// Without Markdown's escapes and emphasis, and with a formula's subscripts as digits.
fn plain(text: &str) -> String {
    let text = typography::plain(text).to_lowercase().replace("<sub>", "").replace("</sub>", "");
    let letters = text.chars().filter_map(|letter| match letter {
        '\\' | '*' => None,
        '₀'..='₉' => char::from_digit(u32::from(letter) - u32::from('₀'), 10),
        other => Some(other),
    });
    letters.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_found_whole_or_not_at_all() {
        for (text, value) in [
            ("has **261** residues", "261"),
            ("It is 261.", "261"),
            ("261aa", "261"),
            ("residues 1–261", "261"),
            ("1,210 residues", "1210"),
            (r#"{"mass_da":42100}"#, "42,100"),
            ("XLogP is −0.1", "-0.1"),
            ("non\u{2011}small\u{a0}cell", "non-small cell"),
            (r#"{"length":261,"a":1}"#, "261"),
            (r"DHB8\_HUMAN", "DHB8_HUMAN"),
            ("C₉H₈O₄", "C9H8O4"),
            ("Sotorasib, and", "sotorasib"),
        ] {
            assert!(holds_value(text, value), "{text}");
        }
        for text in ["2610", "261.5", "0.261", "1,261", "Q261", "-261", "is −261", ""] {
            assert!(!holds_value(text, "261"), "{text}");
        }
        assert!(!holds_value("C9H8O4S", "C9H8O4"));
    }
}
