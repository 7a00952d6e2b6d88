//! The `[N]` markers of an answer.

use std::collections::BTreeSet;

/// The numbers in `[1]`, `[1][2]` and `[1, 2]`.
pub fn cited_numbers(answer: &str) -> BTreeSet<usize> {
    answer.split('[').skip(1).filter_map(marker_numbers).flatten().collect()
}

/// Rewrites a document's own `[12]` as `(12)`, so that nobody takes it for one of our citations.
pub fn without_markers(text: &str) -> String {
    let text = text.replace("\\[", "[").replace("\\]", "]");
    let mut pieces = text.split('[');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match marker_numbers(piece) {
            Some(_) => plain.extend(["(", &piece.replacen(']', ")", 1)]),
            None => plain.extend(["[", piece]),
        }
    }
    plain
}

/// Reads the text after an opening bracket.
fn marker_numbers(rest: &str) -> Option<Vec<usize>> {
    let (inside, _) = rest.split_once(']')?;
    inside.split(',').map(|number| number.trim().parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_markers_and_nothing_else() {
        let numbers = cited_numbers("a [3] b [1][2] c [4, 5] d [see 6] e [7, x] f [8");
        assert_eq!(Vec::from_iter(numbers), [1, 2, 3, 4, 5]);
    }

    #[test]
    fn a_documents_references_stop_being_markers() {
        assert_eq!(
            without_markers(r"ducks [2], \[3, 4\] and [sic]"),
            "ducks (2), (3, 4) and [sic]"
        );
    }
}
