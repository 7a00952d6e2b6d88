//! Chat models behind one streaming interface, whatever their provider.
//!
//! [`connect`] gives a [`ChatModel`]. Its `client` sends and retries, a `dialect` translates to and
//! from one API, and `reply` turns the streamed body into [`Piece`]s.

mod client;
mod complaint;
mod dialect;
mod error;
mod http;
mod model;
mod pump;
mod reply;
mod retry;
mod secrets;
mod settings;

pub use client::connect;
pub use complaint::Complaint;
pub use error::{ModelError, root_cause};
pub use http::{client_for, lines};
pub use model::{ChatModel, ChatRequest, Piece, ReplyEnd, ReplyStream};
pub use settings::{Effort, ModelSettings, Provider, SettingsError};
