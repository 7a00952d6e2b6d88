//! Cuts a passage into windows that the encoder can take whole.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

#[derive(Debug, Default)]
pub(crate) struct Window {
    /// In bytes of the passage.
    pub span: Range<usize>,
    pub tokens: Vec<u32>,
}

/// Windows end with a sentence unless one alone is too long, and are of about equal length: a
/// short last window would match questions by accident.
pub(crate) fn windows<E>(
    text: &str,
    capacity: usize,
    tokenize: impl Fn(&str) -> Result<Vec<u32>, E>,
) -> Result<Vec<Window>, E> {
    let piece = |start: usize, text: &str| {
        Ok(Window { span: start..start + text.len(), tokens: tokenize(text)? })
    };
    let mut pieces = Vec::new();
    for (start, sentence) in text.split_sentence_bound_indices() {
        let whole = piece(start, sentence)?;
        if whole.tokens.len() <= capacity {
            pieces.push(whole);
        } else {
            for (offset, word) in sentence.split_word_bound_indices() {
                pieces.push(piece(start + offset, word)?);
            }
        }
    }

    let mut remaining: usize = pieces.iter().map(|piece| piece.tokens.len()).sum();
    let mut windows: Vec<Window> = Vec::new();
    let mut fair_share = 0;
    for piece in pieces {
        let length = piece.tokens.len();
        match windows.last_mut() {
            Some(open)
                if length == 0
                    || (open.tokens.len() < fair_share
                        && open.tokens.len() + length <= capacity) =>
            {
                open.span.end = piece.span.end;
                open.tokens.extend(piece.tokens);
            }
            _ => {
                fair_share = remaining.div_ceil(remaining.div_ceil(capacity).max(1));
                windows.push(piece);
            }
        }
        remaining -= length;
    }
    Ok(windows)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cut(text: &str, capacity: usize) -> Vec<&str> {
        let by_word = |text: &str| Ok::<_, ()>(text.unicode_words().map(|_| 0).collect());
        let windows = windows(text, capacity, by_word).unwrap();
        assert!(windows.iter().all(|window| window.tokens.len() <= capacity));
        windows.into_iter().map(|window| text[window.span].trim()).collect()
    }

    #[test]
    fn windows_are_even_and_end_with_sentences() {
        assert_eq!(cut("A b. C d. E f. G h.", 6), ["A b. C d.", "E f. G h."]);
        assert_eq!(cut("Title\n\nA b. C d.", 6), ["Title\n\nA b. C d."]);
    }

    #[test]
    fn an_endless_sentence_is_cut_between_words() {
        assert_eq!(cut("a b c d e f g", 3), ["a b c", "d e", "f g"]);
    }
}
