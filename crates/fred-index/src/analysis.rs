//! Cuts text into the units that are indexed and searched.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use crate::Language;

/// Longer runs are encoded data, not words. A SHA-512 in hex still fits.
const MAX_TOKEN_BYTES: usize = 128;
const JOINERS: [char; 7] = ['-', '_', '.', '/', '\u{2010}', '\u{2011}', '\u{2013}'];
const APOSTROPHES: [char; 2] = ['\'', '’'];

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Token<'a> {
    Word(&'a str),
    /// Two neighbouring characters of a script that does not put spaces between words.
    Pair(&'a str),
    /// Words joined by punctuation around a digit, such as `EXG-042` or `4.2.1`.
    Reference(&'a str),
}

impl Token<'_> {
    pub fn term(self, language: Language) -> String {
        match self {
            Self::Word(word) => language.stem(&fold(word)),
            Self::Pair(pair) => pair.nfkc().collect(),
            Self::Reference(reference) => fold(reference).replace(JOINERS, "-"),
        }
    }

    /// Whether the token could have `term` as its stem; much cheaper than finding out.
    pub fn may_become(self, term: &str) -> bool {
        let Self::Word(word) = self else { return true };
        let start = word.bytes().take(2).take_while(u8::is_ascii);
        start.zip(term.bytes()).all(|(own, stem)| own.eq_ignore_ascii_case(&stem))
    }

    pub fn is_stop_word(self, language: Language) -> bool {
        // "WHO" and "IT" are names, not the words that they spell.
        let is_acronym =
            |word: &str| word.len() > 1 && word.bytes().all(|b| b.is_ascii_uppercase());
        matches!(self, Self::Word(word)
            if !is_acronym(word) && language.is_stop_word(&word.to_lowercase(), &fold(word)))
    }
}

pub(crate) fn for_each_token<'a>(text: &'a str, mut emit: impl FnMut(Token<'a>)) {
    let in_compound = |c| is_word_char(c) || JOINERS.contains(&c) || APOSTROPHES.contains(&c);
    for compound in text.split(|c| !in_compound(c)) {
        // Most of any text, and nothing below would change it.
        if (1..=MAX_TOKEN_BYTES).contains(&compound.len())
            && compound.bytes().all(|b| b.is_ascii_alphanumeric())
        {
            emit(Token::Word(compound));
            continue;
        }
        let compound = compound.trim_matches(|c| !is_word_char(c));
        let has_elision = compound.contains(APOSTROPHES);
        for piece in compound.split(APOSTROPHES) {
            // The l of "l'eau", the s of "Fred's".
            if has_elision && piece.len() == 1 {
                continue;
            }
            for run in piece.split(|c| !is_word_char(c)) {
                emit_words(run, &mut emit);
            }
            for reference in piece.split(is_unspaced).filter(|part| is_reference(part)) {
                emit(Token::Reference(reference));
            }
        }
    }
}

fn emit_words<'a>(mut run: &'a str, emit: &mut impl FnMut(Token<'a>)) {
    while let Some(first) = run.chars().next() {
        let end = run.find(|c| is_unspaced(c) != is_unspaced(first)).unwrap_or(run.len());
        let word;
        (word, run) = run.split_at(end);
        if !is_unspaced(first) {
            if word.len() <= MAX_TOKEN_BYTES {
                emit(Token::Word(word));
            }
        } else if word.len() == first.len_utf8() {
            emit(Token::Pair(word));
        } else {
            for ((start, _), (second_start, second)) in
                word.char_indices().zip(word.char_indices().skip(1))
            {
                emit(Token::Pair(&word[start..second_start + second.len_utf8()]));
            }
        }
    }
}

fn is_reference(text: &str) -> bool {
    text.len() <= MAX_TOKEN_BYTES
        && text.contains(JOINERS)
        && text.bytes().any(|b| b.is_ascii_digit())
}

fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || (!c.is_ascii() && is_combining_mark(c))
}

/// Thai, kana, Han, and Hangul, whose particles stick to its words.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{0e00}'..='\u{0e7f}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

/// Lower case, without accents or ligatures.
fn fold(word: &str) -> Cow<'_, str> {
    if word.bytes().all(|b| b.is_ascii() && !b.is_ascii_uppercase()) {
        return word.into();
    }
    let mut folded = String::with_capacity(word.len());
    for c in word.nfkd().flat_map(char::to_lowercase) {
        match c {
            '\u{0300}'..='\u{036f}' => {}
            'ß' => folded.push_str("ss"),
            'œ' => folded.push_str("oe"),
            'æ' => folded.push_str("ae"),
            _ => folded.push(c),
        }
    }
    folded.into()
}

/// The terms of `text`, with a space after each.
pub(crate) fn terms(text: &str, language: Language) -> String {
    let mut terms = String::with_capacity(text.len());
    for_each_token(text, |token| {
        terms.push_str(&token.term(language));
        terms.push(' ');
    });
    terms
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms_in(code: &str, text: &str) -> String {
        terms(text, Language::from_code(code)).trim_end().to_owned()
    }

    #[test]
    fn spellings_of_one_word_share_a_term() {
        for (code, spellings) in [
            ("fr", ["l’employé", "EMPLOYÉES", "d'employe", "employe\u{301}s"]),
            ("fr", ["œuvre", "oeuvres", "l'Œuvre", "œuvres"]),
            ("de", ["Straße", "Strassen", "STRASSE", "Straßen"]),
            ("en", ["ﬁling", "files", "File's", "filed"]),
        ] {
            let stems = spellings.map(|word| terms_in(code, word));
            assert!(stems.iter().all(|stem| *stem == stems[0]), "{stems:?}");
        }
    }

    #[test]
    fn references_are_kept_whole_as_well() {
        assert_eq!(terms_in("en", "(EXG‑042)."), "exg 042 exg-042");
        assert_eq!(terms_in("en", "well-known"), "well known");
    }

    #[test]
    fn unspaced_scripts_become_pairs() {
        assert_eq!(terms_in("und", "東京都のAB-1番"), "東京 京都 都の ab 1 番 ab-1");
    }
}
