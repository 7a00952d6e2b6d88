//! The embedding model, and where its files come from.

use std::path::PathBuf;

use url::Url;

pub struct EmbeddingModel {
    /// Stored with every vector.
    pub id: &'static str,
    pub dimensions: usize,
    /// ISO 639-1. On text in other languages its vectors are little better than noise.
    pub language: &'static str,
    /// The length that it was trained on, with its two marker tokens.
    pub(crate) max_tokens: usize,
    pub(crate) repository: &'static str,
    pub(crate) revision: &'static str,
    pub(crate) weights: ModelFile,
    pub(crate) tokenizer: ModelFile,
}

pub(crate) struct ModelFile {
    pub path: &'static str,
    pub bytes: u64,
    pub sha256: &'static str,
}

pub static EMBEDDING_MODEL: EmbeddingModel = EmbeddingModel {
    id: "all-MiniLM-L6-v2-int8",
    dimensions: 384,
    language: "en",
    max_tokens: 256,
    repository: "Xenova/all-MiniLM-L6-v2",
    revision: "751bff37182d3f1213fa05d7196b954e230abad9",
    weights: ModelFile {
        path: "onnx/model_quantized.onnx",
        bytes: 22_972_370,
        sha256: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    },
    tokenizer: ModelFile {
        path: "tokenizer.json",
        bytes: 711_661,
        sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    },
};

#[derive(Debug, Clone)]
pub struct ModelSource {
    pub folder: PathBuf,
    /// A hub with Hugging Face's layout, or `None` when offline.
    pub hub: Option<Url>,
}

impl EmbeddingModel {
    pub fn download_bytes(&self) -> u64 {
        self.weights.bytes + self.tokenizer.bytes
    }
}
