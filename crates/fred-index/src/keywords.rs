//! A question's keywords, as each language of the index would have written them.

use std::collections::{BTreeMap, BTreeSet};

use tantivy::{Term, query::Bm25StatisticsProvider, schema::Field};

use crate::{
    Language,
    analysis::{Token, for_each_token},
};

/// Bounds the cost of a query. A question of 5,000 characters seldom has more.
const MAX_TERMS: usize = 512;

#[derive(Debug, Default)]
pub struct Keywords {
    /// The question's own, if its small words give it away.
    pub(crate) language: Option<Language>,
    pub(crate) by_language: BTreeMap<Language, Vec<Keyword>>,
    /// Those like `EXG-042`, which name one thing, unlike `4.2` or a date.
    pub(crate) references: BTreeSet<String>,
}

#[derive(Debug)]
pub(crate) struct Keyword {
    pub term: String,
    pub rarity: f32,
}

impl Keywords {
    pub(crate) fn parse(
        question: &str,
        languages: &BTreeSet<Language>,
        statistics: &dyn Bm25StatisticsProvider,
        field: Field,
    ) -> tantivy::Result<Self> {
        let mut tokens = Vec::new();
        for_each_token(question, |token| tokens.push(token));
        tokens.truncate(MAX_TERMS);

        let passages = statistics.total_num_docs()?;
        let weigh = |term: String| {
            let holders = statistics.doc_freq(&Term::from_field_text(field, &term))?;
            let rarity = ((passages as f32 + 1.0) / (holders as f32 + 0.5)).ln();
            tantivy::Result::Ok(Keyword { term, rarity })
        };

        let stop_words =
            |language| tokens.iter().filter(|token| token.is_stop_word(language)).count();
        // Reversed, so that a tie goes to English.
        let own = languages
            .iter()
            .rev()
            .copied()
            .max_by_key(|&language| stop_words(language))
            .filter(|&language| stop_words(language) > 1);
        let mut keywords = Self { language: own, ..Self::default() };
        for &language in languages {
            // The "a" of an English question is no keyword for a French passage either.
            let is_stop_word = |token: &Token| {
                token.is_stop_word(language) || own.is_some_and(|own| token.is_stop_word(own))
            };
            let mut kept: Vec<_> = tokens.iter().filter(|token| !is_stop_word(token)).collect();
            if kept.is_empty() {
                kept.extend(&tokens);
            }
            let terms: BTreeSet<_> = kept.iter().map(|token| token.term(language)).collect();
            keywords
                .by_language
                .insert(language, terms.into_iter().map(weigh).collect::<Result<_, _>>()?);
        }
        keywords.references = tokens
            .iter()
            .filter(|token| matches!(token, Token::Reference(text) if text.starts_with(char::is_alphabetic)))
            .map(|token| token.term(Language::ENGLISH))
            .collect();
        Ok(keywords)
    }

    /// The share of the keywords that `text` holds, from 0 to 1, rare ones counting for more.
    pub fn coverage(&self, text: &str, language: Language) -> f32 {
        let Some(keywords) = self.by_language.get(&language) else { return 0.0 };
        let mut found = vec![false; keywords.len()];
        for_each_token(text, |token| {
            if !keywords.iter().any(|keyword| token.may_become(&keyword.term)) {
                return;
            }
            let term = token.term(language);
            if let Ok(index) = keywords.binary_search_by(|keyword| keyword.term.cmp(&term)) {
                found[index] = true;
            }
        });
        let total: f32 = keywords.iter().map(|keyword| keyword.rarity).sum();
        let held: Vec<_> = keywords
            .iter()
            .zip(found)
            .filter_map(|(keyword, found)| found.then_some(keyword.rarity))
            .collect();
        match held[..] {
            [] => 0.0,
            // One word in common is usually chance: "travel policy" is not about travellers.
            [alone] if keywords.len() > 1 => alone / total / 2.0,
            _ => held.iter().sum::<f32>() / total,
        }
    }
}
