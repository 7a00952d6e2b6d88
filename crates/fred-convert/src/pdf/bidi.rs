//! Puts right-to-left text, which a page holds as it is seen, into the order in which it is read.

use unicode_bidi::{BidiClass, Level, ParagraphBidiInfo, bidi_class};

pub(super) fn is_right_to_left(c: char) -> bool {
    !c.is_ascii() && matches!(bidi_class(c), BidiClass::R | BidiClass::AL)
}

pub(super) fn is_mostly_right_to_left(text: &str) -> bool {
    let right_to_left = text.chars().filter(|&c| is_right_to_left(c)).count();
    right_to_left > 0 && 2 * right_to_left >= text.chars().filter(|c| c.is_alphabetic()).count()
}

/// Reordering for display undoes itself, short of deeply nested changes of direction.
pub(super) fn reading_order(seen: String) -> String {
    if !seen.contains(is_right_to_left) {
        return seen;
    }
    let level = if is_mostly_right_to_left(&seen) { Level::rtl() } else { Level::ltr() };
    ParagraphBidiInfo::new(&seen, Some(level)).reorder_line(0..seen.len()).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn latin_words_and_numbers_keep_their_direction() {
        let reversed = |word: &str| word.chars().rev().collect::<String>();
        let seen = format!("2024 {} Fred {}", reversed("עולם"), reversed("שלום"));
        assert_eq!(reading_order(seen), "שלום Fred עולם 2024");
    }
}
