//! Passages in, ranked hits out: BM25 in tantivy, fused with an exact scan of int8 vectors.
//!
//! The index is derived data. It holds terms, vectors and ids, and no text to show.

mod analysis;
mod fusion;
mod keywords;
mod language;
mod schema;
mod search;
mod statistics;
mod vectors;
mod writer;

pub use keywords::Keywords;
pub use language::Language;
pub use search::{Filter, Hit, Index, Ranking, Results};
pub use writer::{Document, IndexWriter, Passage, VectorSpace};

#[derive(Debug, thiserror::Error)]
#[error("search index: {0}")]
pub enum IndexError {
    Tantivy(#[from] tantivy::TantivyError),
    Io(#[from] std::io::Error),
}

#[cfg(test)]
mod tests;
