//! Models that run in this process, on the CPU.

mod download;
mod embedder;
mod encoder;
mod lazy;
mod model;
mod windows;
mod workers;

pub use embedder::{Embedded, Embedder};
pub use lazy::{EmbedderState, LazyEmbedder};
pub use model::{EMBEDDING_MODEL, EmbeddingModel, ModelSource};

#[derive(Debug, Clone, thiserror::Error)]
pub enum InferenceError {
    #[error(
        "the embedding model is not in {folder} and Fred is offline; run `fred models pull` on a connected machine and copy its models folder there"
    )]
    Offline { folder: String },
    #[error(
        "the embedding model could not be downloaded from {url} ({cause}); check the network, or see `fred models pull --help`"
    )]
    Download { url: String, cause: String },
    #[error("the embedding model failed: {0}")]
    Model(String),
}

impl InferenceError {
    fn model(cause: impl ToString) -> Self {
        Self::Model(cause.to_string())
    }
}
