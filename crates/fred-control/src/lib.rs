//! What a team keeps besides documents and conversations: its wiki and its prompts.

mod prompts;
mod sql;
mod text;
pub mod wiki;

use std::sync::Arc;

use utoipa_axum::router::OpenApiRouter;

pub use crate::{
    prompts::Prompts,
    text::{Line, Text, TextError},
    wiki::{Wiki, WikiSettings},
};

pub const BASE_PATH: &str = "/control-plane/v1";

pub fn routes(wiki: Arc<Wiki>, prompts: Arc<Prompts>) -> OpenApiRouter {
    let features = wiki::routes().with_state(wiki).merge(prompts::routes().with_state(prompts));
    OpenApiRouter::new().nest(BASE_PATH, features)
}
