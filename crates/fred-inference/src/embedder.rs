//! Turns text into unit vectors.

use std::{ops::Range, sync::Arc};

use crate::{InferenceError, encoder::Encoder, windows::windows, workers::Workers};

#[derive(Clone)]
pub struct Embedder {
    encoder: Arc<Encoder>,
    workers: Arc<Workers>,
}

/// A passage as the model saw it.
#[derive(Debug, Default)]
pub struct Embedded {
    /// In bytes of the passage; together they cover it.
    pub windows: Vec<Range<usize>>,
    /// One vector for each window, end to end.
    pub vectors: Vec<f32>,
}

impl Embedder {
    pub(crate) fn load(weights: Vec<u8>, tokenizer: &[u8]) -> Result<Self, InferenceError> {
        let encoder = Arc::new(Encoder::load(weights, tokenizer)?);
        Ok(Self { workers: Arc::new(Workers::start(&encoder)), encoder })
    }

    /// For text that someone is waiting on. It blocks, and does not queue behind documents.
    pub fn embed_now(&self, text: &str) -> Result<Vec<f32>, InferenceError> {
        self.encoder.embed(&self.encoder.tokenize(text)?, None)
    }

    /// Embeds in the background, on all cores.
    pub async fn embed_passages(
        &self,
        passages: Vec<String>,
    ) -> Result<Vec<Embedded>, InferenceError> {
        let this = self.clone();
        let queue = move || {
            let queued = passages.iter().map(|text| {
                let windows =
                    windows(text, Encoder::CAPACITY, |piece| this.encoder.tokenize(piece))?;
                Ok(windows.into_iter().map(|w| (w.span, this.workers.embed(w.tokens))).collect())
            });
            queued.collect::<Result<Vec<Vec<_>>, InferenceError>>()
        };
        let queued = tokio::task::spawn_blocking(queue).await.map_err(InferenceError::model)??;

        let mut embedded = Vec::with_capacity(queued.len());
        for windows in queued {
            let mut passage = Embedded::default();
            for (span, vector) in windows {
                passage.windows.push(span);
                passage.vectors.extend(vector.await?);
            }
            embedded.push(passage);
        }
        Ok(embedded)
    }
}
