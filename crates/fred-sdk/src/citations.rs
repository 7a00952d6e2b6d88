//! The `[N]` markers of an answer. Brackets in code, or around no source's number, are not markers.

use std::{collections::BTreeSet, ops::Range};

/// The numbers in `[1]`, `[1][2]` and `[1, 2]` that name one of `sources` sources.
pub fn cited_numbers(answer: &str, sources: usize) -> BTreeSet<usize> {
    markers(answer, sources).flat_map(|(_, numbers)| numbers).collect()
}

/// Widens the brackets of a document's own `[2]`: it reads the same, and is no longer a citation.
pub fn without_markers(text: &str, sources: usize) -> String {
    let (mut plain, mut copied) = (String::new(), 0);
    for (span, _) in markers(text, sources) {
        let [before, inside] = [copied..span.start, span.start + 1..span.end - 1]
            .map(|part| text[part].trim_end_matches('\\'));
        plain.extend([before, "［", inside, "］"]);
        copied = span.end;
    }
    plain + &text[copied..]
}

fn markers(text: &str, sources: usize) -> impl Iterator<Item = (Range<usize>, Vec<usize>)> {
    // Fences have three backticks, so for them too an odd count means "in code".
    let mut is_code = false;
    text.match_indices(['`', '[']).filter_map(move |(start, found)| {
        is_code ^= found == "`";
        let rest = &text[start + 1..];
        let length = rest.find(|c: char| !matches!(c, '0'..='9' | ',' | ' ' | '\\'))?;
        if is_code || found == "`" || !rest[length..].starts_with(']') {
            return None;
        }
        let numbers = rest[..length]
            .trim_end_matches('\\')
            .split(',')
            .map(|number| number.trim().parse().ok());
        let mut numbers = numbers.collect::<Option<Vec<usize>>>()?;
        numbers.retain(|number| (1..=sources).contains(number));
        (!numbers.is_empty()).then_some((start..start + length + 2, numbers))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_markers_and_nothing_else() {
        let numbers =
            cited_numbers("a [3] b [1][2] c [4, 5] d [see 6] `e[6]` [7, x] [0] [2024] [8", 9);
        assert_eq!(Vec::from_iter(numbers), [1, 2, 3, 4, 5]);
    }

    #[test]
    fn a_documents_brackets_keep_their_meaning_and_cite_nothing() {
        let plain =
            without_markers(r"in [0, 1] and \[2\], not items[0], `items[1]`, [9] or [sic]", 3);
        assert_eq!(plain, "in ［0, 1］ and ［2］, not items[0], `items[1]`, [9] or [sic]");
        assert!(cited_numbers(&plain, 3).is_empty());
    }
}
