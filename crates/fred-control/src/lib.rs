//! Teams, and what each keeps besides documents and conversations: its wiki and its prompts.

mod prompts;
mod sql;
mod teams;
mod text;
pub mod wiki;

use std::sync::Arc;

use fred_access::Identity;
use utoipa_axum::router::OpenApiRouter;

pub use crate::{
    prompts::Prompts,
    teams::{TeamSettings, Teams},
    text::{Line, Text, TextError},
    wiki::{Wiki, WikiSettings},
};

pub const BASE_PATH: &str = "/control-plane/v1";

pub fn routes(
    identity: Arc<Identity>,
    teams: Arc<Teams>,
    wiki: Arc<Wiki>,
    prompts: Arc<Prompts>,
) -> OpenApiRouter {
    let features = wiki::routes().with_state(wiki).merge(prompts::routes().with_state(prompts));
    OpenApiRouter::new().nest(BASE_PATH, identity.routes().merge(teams.routes()).merge(features))
}
