//! Joins lines into running text, and mends the words that were broken at a line's end.

use std::collections::HashSet;

use super::lines::Line;

/// After these, a hyphen stands for an omitted word: "pre- and post-war".
const CONJUNCTIONS: &[&str] = &["and", "or", "et", "ou", "und", "oder", "bzw"];

/// The words that a document writes unbroken, which tell "co-operate" from "cooperate".
#[derive(Default)]
pub(super) struct Vocabulary(HashSet<String>);

impl Vocabulary {
    pub fn learn(&mut self, lines: &[Line]) {
        let mut is_broken = false;
        for word in lines.iter().flat_map(|line| &line.words) {
            let is_second_half = std::mem::replace(&mut is_broken, word.text.ends_with('-'));
            let word = bare(&word.text);
            if !is_broken && !is_second_half && !self.0.contains(word) {
                self.0.insert(word.to_owned());
            }
        }
    }

    pub fn join(&self, lines: impl IntoIterator<Item = String>) -> String {
        let mut text = String::new();
        for line in lines {
            let last_word = text.rsplit(' ').next().unwrap_or_default();
            match last_word.strip_suffix('-').filter(|head| head.ends_with(char::is_alphanumeric)) {
                Some(head) => {
                    let tail = bare(line.split(' ').next().unwrap_or_default());
                    if self.is_one_word(bare(head), tail) {
                        text.pop();
                    } else if CONJUNCTIONS.contains(&tail) {
                        text.push(' ');
                    }
                }
                None if text.is_empty()
                    || (text.ends_with(is_unspaced) && line.starts_with(is_unspaced)) => {}
                // A dash that clings to the word before it does so to the next: "2018–23".
                None if last_word.chars().count() > 1 && last_word.ends_with(['–', '—']) => {}
                None => text.push(' '),
            }
            text.push_str(&line);
        }
        text
    }

    fn is_one_word(&self, head: &str, tail: &str) -> bool {
        let knows = |word: &str| self.0.contains(word) || self.0.contains(&word.to_lowercase());
        if !head.ends_with(char::is_alphabetic) || !tail.starts_with(char::is_alphabetic) {
            return false;
        }
        if knows(&format!("{head}{tail}")) {
            return true;
        }
        let is_compound = knows(&format!("{head}-{tail}"))
            || CONJUNCTIONS.contains(&tail)
            || head.ends_with(char::is_uppercase) != tail.starts_with(char::is_uppercase)
            || (head.chars().count() > 3 && tail.chars().count() > 2 && knows(head) && knows(tail));
        !is_compound
    }
}

fn bare(word: &str) -> &str {
    word.trim_matches(|c: char| !c.is_alphanumeric())
}

/// Chinese and Japanese put no space between words, and so none at the end of a line.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3000}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ff00}'..='\u{ffef}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hyphen_stays_only_where_it_belongs_to_the_word() {
        let words = ["co-operate", "long", "term", "operator"];
        let vocabulary = Vocabulary(words.map(str::to_owned).into());
        for (lines, expected) in [
            (["des recomman-", "dations."], "des recommandations."),
            (["we co-", "operate"], "we co-operate"),
            (["a long-", "term plan"], "a long-term plan"),
            (["pre-", "and post-war"], "pre- and post-war"),
            (["an operat-", "or"], "an operator"),
            (["EXG-", "042"], "EXG-042"),
            (["Anglo-", "Saxon"], "Anglo-Saxon"),
            (["a dash -", "then"], "a dash - then"),
            (["日本", "語"], "日本語"),
        ] {
            assert_eq!(vocabulary.join(lines.map(str::to_owned)), expected);
        }
    }
}
