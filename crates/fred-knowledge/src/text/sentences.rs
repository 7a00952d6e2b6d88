//! Cuts a passage into sentences, list items and table rows.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::{
    split,
    tables::{is_row, is_rule},
    trimmed,
};

/// Text without full stops is still quoted in pieces that can be read.
const MAX_TOKENS: usize = 150;
const ABBREVIATIONS: [&str; 16] = [
    "Dr", "Mr", "Mrs", "Ms", "Mme", "Prof", "St", "No", "Nr", "Art", "Fig", "e.g", "i.e", "cf",
    "vs", "bzw",
];

/// Headings and table headers are left out: they name a subject and state nothing.
pub(crate) fn sentences(text: &str) -> Vec<Range<usize>> {
    let mut sentences = Vec::new();
    for block in blocks(text) {
        if is_row(&text[block.clone()]) {
            sentences.push(trimmed(text, block));
            continue;
        }
        // Unicode ends a sentence at each line end, which in wrapped text is no end at all.
        let unwrapped = text[block.clone()].replace('\n', " ");
        let mut from = 0;
        for (offset, piece) in unwrapped.split_sentence_bound_indices() {
            let end = offset + piece.len();
            if end < unwrapped.len() && ends_in_abbreviation(piece) {
                continue;
            }
            let (start, sentence) = (block.start + from, &unwrapped[from..end]);
            from = end;
            sentences.extend(
                split(sentence, MAX_TOKENS, 0)
                    .into_iter()
                    .map(|part| start + part.start..start + part.end),
            );
        }
    }
    sentences
}

/// A title or an initial, as in "Dr." or "J.", after which the sentence goes on.
fn ends_in_abbreviation(piece: &str) -> bool {
    let word = piece.trim_end().rsplit([' ', '(']).next().and_then(|word| word.strip_suffix('.'));
    word.is_some_and(|word| {
        ABBREVIATIONS.contains(&word)
            || (word.chars().count() == 1 && word.starts_with(char::is_uppercase))
    })
}

fn blocks(text: &str) -> Vec<Range<usize>> {
    let mut blocks: Vec<Range<usize>> = Vec::new();
    let (mut offset, mut is_open) = (0, false);
    for line in text.split_inclusive('\n') {
        let (content, end) = (line.trim_start(), offset + line.len());
        if is_rule(line) {
            blocks.pop_if(|header| is_row(&text[header.clone()]));
        }
        if content.is_empty()
            || content.starts_with('#')
            || content.starts_with("```")
            || is_rule(line)
        {
            is_open = false;
        } else {
            let item = after_bullet(content);
            match blocks.last_mut() {
                Some(block) if is_open && item.is_none() && !is_row(line) => block.end = end,
                _ => blocks.push(end - item.unwrap_or(content).len()..end),
            }
            is_open = !is_row(line);
        }
        offset = end;
    }
    blocks
}

fn after_bullet(line: &str) -> Option<&str> {
    let (marker, rest) = line.split_once(' ')?;
    let is_number =
        marker.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u8>().is_ok());
    (is_number || matches!(marker, "-" | "*" | "+" | "•")).then_some(rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn statements_are_kept_whole() {
        let text = "# Leave\nStaff get 25 days\neach year. Ask Dr. J. Doe for more.\n\n- one\n2. two\n\n| A | B |\n|---|---|\n| x. Y | z |";
        let found: Vec<_> = sentences(text).into_iter().map(|span| &text[span]).collect();
        assert_eq!(
            found,
            [
                "Staff get 25 days\neach year.",
                "Ask Dr. J. Doe for more.",
                "one",
                "two",
                "| x. Y | z |"
            ]
        );
    }
}
