//! Cuts Markdown into the pieces that are searched and cited.

mod passages;
mod sections;
mod sentences;
mod tables;

use std::ops::Range;

use fred_sdk::estimate_tokens;
use text_splitter::{ChunkConfig, ChunkSizer, TextSplitter};

pub(crate) use passages::{Passage, passages};
pub(crate) use sentences::sentences;

/// Spans of at most `max_tokens`, ending with a paragraph, else a line, a sentence or a word.
pub(crate) fn split(text: &str, max_tokens: usize, overlap: usize) -> Vec<Range<usize>> {
    let config = ChunkConfig::new(max_tokens).with_sizer(Estimate).with_overlap(overlap);
    let splitter = TextSplitter::new(config.expect("an overlap is shorter than its chunk"));
    splitter.chunk_indices(text).map(|(start, chunk)| start..start + chunk.len()).collect()
}

/// `span` without the white space at its ends.
pub(crate) fn trimmed(text: &str, span: Range<usize>) -> Range<usize> {
    let start = span.end - text[span.clone()].trim_start().len();
    start..start + text[span].trim().len()
}

/// Passages must not depend on the embedder, which may be absent or be replaced.
struct Estimate;

impl ChunkSizer for Estimate {
    fn size(&self, chunk: &str) -> usize {
        estimate_tokens(chunk)
    }
}
