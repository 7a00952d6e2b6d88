//! Picks the sentences that answer a question, for when there is no model to write an answer.

use std::ops::Range;

use fred_access::Scope;
use fred_inference::InferenceError;
use fred_sdk::VectorSearchHit;

use super::{Findings, Retrieved, SearchRequest, hits::Match};
use crate::{Knowledge, KnowledgeError, text::sentences};

const MAX_QUOTES: usize = 3;
/// How many sentences are compared in meaning, at a few milliseconds each.
const SHORTLIST: usize = 16;
/// A search always returns its best. Under both of these, the best is off topic.
const MIN_SCORE: f32 = 0.4;
const MIN_SIMILARITY: f32 = 0.5;
/// Quotations much weaker than the first would only bury it.
const SHARE_OF_BEST: f32 = 0.8;

struct Candidate<'a> {
    found: &'a Match,
    span: Range<usize>,
    /// Of the question's keywords: the mean of the sentence's share and its passage's.
    coverage: f32,
    similarity: Option<f32>,
    is_in_best_window: bool,
}

impl Knowledge {
    /// Each hit's content and highlight are one sentence. No hits: the documents do not answer.
    pub async fn quote(
        &self,
        scope: &Scope,
        request: &SearchRequest,
    ) -> Result<Findings, KnowledgeError> {
        let retrieved = self.retrieve(scope, request).await?;
        let keywords_only = retrieved.keywords_only;
        let hits = tokio::task::spawn_blocking(move || best_sentences(&retrieved)).await??;
        Ok(Findings { hits, keywords_only })
    }
}

fn best_sentences(retrieved: &Retrieved) -> Result<Vec<VectorSearchHit>, InferenceError> {
    let mut candidates: Vec<_> =
        retrieved.matches.iter().flat_map(|found| candidates(found, retrieved)).collect();
    candidates.sort_by(|a, b| b.promise().total_cmp(&a.promise()));
    candidates.truncate(SHORTLIST);
    if let Some((embedder, question)) = &retrieved.meaning {
        for candidate in
            candidates.iter_mut().filter(|candidate| !candidate.found.similarities.is_empty())
        {
            let sentence = embedder.embed_now(candidate.text())?;
            candidate.similarity = Some(sentence.iter().zip(question).map(|(a, b)| a * b).sum());
        }
    }
    candidates.retain(|candidate| {
        candidate.score() >= MIN_SCORE || candidate.similarity >= Some(MIN_SIMILARITY)
    });
    candidates.sort_by(|a, b| b.score().total_cmp(&a.score()));

    let floor = candidates.first().map_or(0.0, |best| best.score() * SHARE_OF_BEST);
    let mut quotes: Vec<VectorSearchHit> = Vec::new();
    for candidate in candidates.iter().take_while(|candidate| candidate.score() >= floor) {
        let quote = candidate.to_hit(quotes.len() as u32 + 1);
        // Overlapping passages, and copies of a document, repeat sentences.
        if quotes.len() < MAX_QUOTES
            && quotes.iter().all(|earlier| earlier.content != quote.content)
        {
            quotes.push(quote);
        }
    }
    Ok(quotes)
}

fn candidates<'a>(found: &'a Match, retrieved: &Retrieved) -> Vec<Candidate<'a>> {
    let passage = &found.row.passage;
    let coverage = |text: &str| retrieved.keywords.coverage(text, passage.language());
    let of_passage = coverage(&format!(
        "{}\n{}",
        passage.section.as_deref().unwrap_or_default(),
        passage.content()
    ));
    let best_window = found.best_window(&retrieved.keywords);
    let candidate = |span: Range<usize>| Candidate {
        found,
        coverage: (coverage(&passage.text[span.clone()]) + of_passage) / 2.0,
        similarity: None,
        is_in_best_window: best_window.contains(&span.start),
        span,
    };
    sentences(&passage.text).into_iter().map(candidate).collect()
}

impl Candidate<'_> {
    fn text(&self) -> &str {
        &self.found.row.passage.text[self.span.clone()]
    }

    /// What is known before embedding. A sentence with no keyword may still be the answer.
    fn promise(&self) -> f32 {
        self.coverage + if self.is_in_best_window { self.found.score / 2.0 } else { 0.0 }
    }

    fn score(&self) -> f32 {
        self.similarity.map_or(self.coverage, |similarity| (self.coverage + similarity) / 2.0)
    }

    fn to_hit(&self, rank: u32) -> VectorSearchHit {
        let hit = self.found.to_hit(rank, self.span.clone());
        let header = hit.highlight.as_ref().and_then(|highlight| highlight.table_header.as_deref());
        let unwrapped = self.text().split_whitespace().collect::<Vec<_>>().join(" ");
        VectorSearchHit {
            content: format!("{}{unwrapped}", header.unwrap_or_default()),
            score: self.score(),
            ..hit
        }
    }
}
