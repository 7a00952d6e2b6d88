//! Merges the keyword and vector rankings by the mean of their min-max scaled scores.

use std::collections::BTreeMap;

/// How many passages each ranking puts forward.
pub(crate) const CANDIDATES: usize = 100;

/// A ranking's best passages, best first.
pub(crate) type Ranked<P> = Vec<(f32, P)>;

/// A passage that vectors have no say on (`fuses` is false) is scored by its keywords alone,
/// so that it can still come first.
pub(crate) fn fuse<P: Ord + Copy>(
    by_keywords: &Ranked<P>,
    by_vectors: &Ranked<P>,
    fuses: impl Fn(P) -> bool,
) -> BTreeMap<P, f32> {
    let mut scores = BTreeMap::new();
    for (score, passage) in scaled(by_keywords).chain(scaled(by_vectors)) {
        *scores.entry(passage).or_default() += if fuses(passage) { score / 2.0 } else { score };
    }
    scores
}

fn scaled<P: Copy>(ranked: &Ranked<P>) -> impl Iterator<Item = (f32, P)> {
    let best = ranked.first().map_or(0.0, |&(score, _)| score);
    let last = ranked.last().map_or(0.0, |&(score, _)| score);
    // A short list was not cut off: its last entry is still better than no match at all.
    let floor = if ranked.len() < CANDIDATES { last.min(0.0) } else { last };
    ranked.iter().map(move |&(score, passage)| {
        (if best > floor { (score - floor) / (best - floor) } else { 1.0 }, passage)
    })
}
