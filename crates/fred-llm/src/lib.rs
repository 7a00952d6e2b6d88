//! Chat models behind one streaming interface. Any OpenAI-compatible endpoint is a model.

mod client;
mod error;
mod http;
mod reply;
mod wire;

pub use client::{ChatModel, ModelSettings};
pub use error::ModelError;
pub use http::{client_for, lines};
pub use reply::{Reply, ReplyEnd};
