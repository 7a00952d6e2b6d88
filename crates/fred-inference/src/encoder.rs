//! One pass through a BERT sentence encoder.

use std::sync::Arc;

use rten::{Model, ModelOptions, NodeId, RunOptions, ThreadPool};
use rten_tensor::NdTensor;
use tokenizers::{EncodeOptions, Tokenizer};

use crate::{EMBEDDING_MODEL, InferenceError};

pub(crate) struct Encoder {
    model: Model,
    inputs: [NodeId; 3],
    output: NodeId,
    tokenizer: Tokenizer,
    /// The tokens that open and close every input.
    markers: [u32; 2],
}

impl Encoder {
    /// The room for text in one input.
    pub const CAPACITY: usize = EMBEDDING_MODEL.max_tokens - 2;

    pub fn load(weights: Vec<u8>, tokenizer: &[u8]) -> Result<Self, InferenceError> {
        let model = ModelOptions::with_all_ops()
            .prepack_weights(true)
            .load(weights)
            .map_err(InferenceError::model)?;
        let tokenizer = tokenizers::from_bytes(tokenizer).map_err(InferenceError::model)?;
        let node = |name| model.node_id(name).map_err(InferenceError::model);
        let marker = |name| {
            tokenizer
                .token_to_id(name)
                .ok_or_else(|| InferenceError::model(format!("no {name} token")))
        };
        Ok(Self {
            inputs: [node("input_ids")?, node("attention_mask")?, node("token_type_ids")?],
            output: node("last_hidden_state")?,
            markers: [marker("[CLS]")?, marker("[SEP]")?],
            model,
            tokenizer,
        })
    }

    pub fn tokenize(&self, text: &str) -> Result<Vec<u32>, InferenceError> {
        let options = EncodeOptions::no_specials().without_padding().without_truncation();
        let mut tokens = Vec::new();
        self.tokenizer.encode_into(text, &options, &mut tokens).map_err(InferenceError::model)?;
        Ok(tokens.into_iter().map(u32::from).collect())
    }

    /// The mean of the token vectors, at unit length. Tokens beyond the capacity are left out.
    pub fn embed(
        &self,
        tokens: &[u32],
        threads: Option<Arc<ThreadPool>>,
    ) -> Result<Vec<f32>, InferenceError> {
        let [open, close] = &self.markers;
        let ids = [open].into_iter().chain(tokens.iter().take(Self::CAPACITY)).chain([close]);
        let ids: Vec<i32> = ids.map(|&id| id as i32).collect();
        let shape = [1, ids.len()];
        let values =
            [NdTensor::from_data(shape, ids), NdTensor::full(shape, 1), NdTensor::zeros(shape)];

        let inputs = self.inputs.into_iter().zip(values.map(Into::into)).collect();
        let options = RunOptions::default().with_thread_pool(threads);
        let [hidden] = self
            .model
            .run_n(inputs, [self.output], Some(options))
            .map_err(InferenceError::model)?;
        let hidden: NdTensor<f32, 3> = hidden.try_into().map_err(InferenceError::model)?;

        let mut sum = vec![0.0_f32; EMBEDDING_MODEL.dimensions];
        for token in hidden.into_data().chunks_exact(sum.len()) {
            sum.iter_mut().zip(token).for_each(|(total, value)| *total += value);
        }
        let length = sum.iter().map(|value| value * value).sum::<f32>().sqrt().max(f32::EPSILON);
        Ok(sum.into_iter().map(|value| value / length).collect())
    }
}
