//! Each provider's dialect and faults, played by a scripted server.
#![allow(clippy::unwrap_used)]

mod anthropic;
mod errors;
mod fixtures;
mod ollama;
mod openai_requests;
mod openai_streams;
mod retries;
mod server;
mod settings;
mod transport;
