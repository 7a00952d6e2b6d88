//! Finds the sources of an answer that cites none. Small models copy well and cite badly.

use std::collections::{BTreeSet, HashSet};

use fred_sdk::VectorSearchHit;
use unicode_segmentation::UnicodeSegmentation;

/// Shorter sentences share their words with a passage by chance.
const MIN_WORDS: usize = 4;

/// For each sentence, the number of the source that holds the most of its word pairs, provided that
/// is half of them or more and the source has all of its figures.
pub(crate) fn copied_from(answer: &str, sources: &[VectorSearchHit]) -> BTreeSet<usize> {
    let sources: Vec<_> = sources.iter().map(|source| words(&source.content)).collect();
    let source_pairs: Vec<HashSet<_>> =
        sources.iter().map(|words| words.windows(2).collect()).collect();

    let sentences = answer.unicode_sentences().map(words).filter(|words| words.len() >= MIN_WORDS);
    let origins = sentences.filter_map(|sentence| {
        let figures = || sentence.iter().filter(|word| word.contains(char::is_numeric));
        let shared_pairs = |index: usize| {
            sentence.windows(2).filter(|pair| source_pairs[index].contains(pair)).count()
        };
        // Reversed, so that of equals the best ranked wins.
        let with_figures = (0..sources.len())
            .rev()
            .filter(|&index| figures().all(|figure| sources[index].contains(figure)));
        with_figures
            .max_by_key(|&index| shared_pairs(index))
            .filter(|&index| 2 * shared_pairs(index) >= sentence.len() - 1)
    });
    origins.map(|index| index + 1).collect()
}

fn words(text: &str) -> Vec<String> {
    text.unicode_words().map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_was_copied_is_attributed() {
        let sources = [
            "The ferry is blue and old.",
            "It sails daily. A return ticket costs 12 euros at the quay.",
        ]
        .map(|content| VectorSearchHit { content: content.into(), ..Default::default() });
        for (answer, expected) in [
            ("A return ticket costs 12 euros.", &[2][..]),
            ("The ferry is blue. Yes, a return ticket costs 12 euros.", &[1, 2]),
            ("A return ticket costs 21 euros at the quay.", &[]),
            ("The documents do not say what the ferry is called.", &[]),
            ("It sails.", &[]),
        ] {
            assert_eq!(Vec::from_iter(copied_from(answer, &sources)), expected, "{answer}");
        }
    }
}
