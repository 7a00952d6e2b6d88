//! Finds an expected value in a text, however a model has typeset it.

/// Case does not count. `261` is not in `2610`, `261.5`, `0.261` or `1,261`; it is in `261aa`.
pub fn holds_value(text: &str, value: &str) -> bool {
    let (text, value) = (plain(text), plain(value.trim()));
    let is_number = value.parse::<f64>().is_ok();
    text.match_indices(&value).any(|(start, _)| {
        let (before, after) = (&text[..start], &text[start + value.len()..]);
        let runs_on = match is_number {
            true => continues_a_number(before.chars().rev()) || continues_a_number(after.chars()),
            false => after.starts_with(char::is_alphanumeric),
        };
        !runs_on && !before.ends_with(char::is_alphanumeric)
    })
}

fn continues_a_number(mut beside: impl Iterator<Item = char>) -> bool {
    matches!(
        (beside.next(), beside.next()),
        (Some('0'..='9'), _) | (Some('.' | ','), Some('0'..='9'))
    )
}

/// Without Markdown's escapes and emphasis, and with a formula's subscripts as digits.
fn plain(text: &str) -> String {
    let text = text.to_lowercase().replace("<sub>", "").replace("</sub>", "");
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
            (r#"{"length":261,"a":1}"#, "261"),
            (r"DHB8\_HUMAN", "DHB8_HUMAN"),
            ("C₉H₈O₄", "C9H8O4"),
            ("Sotorasib, and", "sotorasib"),
        ] {
            assert!(holds_value(text, value), "{text}");
        }
        for text in ["2610", "261.5", "0.261", "1,261", "Q261", ""] {
            assert!(!holds_value(text, "261"), "{text}");
        }
        assert!(!holds_value("C9H8O4S", "C9H8O4"));
    }
}
