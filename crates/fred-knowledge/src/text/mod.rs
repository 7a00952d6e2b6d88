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

const BLOCK_BYTES: usize = 64 << 10;

/// Spans of at most `max_tokens`, ending with a paragraph, else a line, a sentence or a word.
pub(crate) fn split(text: &str, max_tokens: usize, overlap: usize) -> Vec<Range<usize>> {
    let config = ChunkConfig::new(max_tokens).with_sizer(Estimate).with_overlap(overlap);
    let splitter = TextSplitter::new(config.expect("an overlap is shorter than its chunk"));
    let (mut spans, mut offset) = (Vec::new(), 0);
    while offset < text.len() {
        let block = first_block(&text[offset..]);
        spans.extend(
            splitter
                .chunk_indices(block)
                .map(|(start, chunk)| offset + start..offset + start + chunk.len()),
        );
        offset += block.len();
    }
    spans
}

/// The splitter's time grows with the square of an unbroken text, so it gets a block at a time.
fn first_block(text: &str) -> &str {
    if text.len() <= BLOCK_BYTES {
        return text;
    }
    let longest = &text[..text.floor_char_boundary(BLOCK_BYTES)];
    let end = ["\n\n", "\n", ". ", " "]
        .iter()
        .find_map(|gap| longest.rfind(gap).filter(|&at| at > BLOCK_BYTES / 2));
    end.map_or(longest, |end| &text[..=end])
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
