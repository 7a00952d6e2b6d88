//! `/agents`: the catalog, turns, sessions, checkpoints and counters.

mod catalog;
mod checkpoints;
mod counters;
mod evaluation;
mod sessions;
mod turns;

use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use fred_sdk::Image;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{Runtime, request::MAX_IMAGES};

/// For the routes that take images: those in base64, and the usual 2 MiB beside them.
pub(crate) const ROOM_FOR_IMAGES: DefaultBodyLimit =
    DefaultBodyLimit::max(MAX_IMAGES * Image::MAX_BYTES.div_ceil(3) * 4 + (2 << 20));

pub(crate) fn routes() -> OpenApiRouter<Arc<Runtime>> {
    OpenApiRouter::new()
        .routes(routes!(turns::execute))
        .routes(routes!(turns::execute_stream))
        .routes(routes!(evaluation::evaluate))
        .layer(ROOM_FOR_IMAGES)
        .routes(routes!(turns::attach))
        .routes(routes!(turns::cancel))
        .routes(routes!(catalog::list_agents))
        .routes(routes!(catalog::list_templates))
        .routes(routes!(sessions::list_sessions))
        .routes(routes!(sessions::list_messages))
        .routes(routes!(sessions::delete_session))
        .routes(routes!(checkpoints::list_threads))
        .routes(routes!(checkpoints::checkpoint_stats))
        .routes(routes!(checkpoints::list_checkpoints, checkpoints::delete_checkpoints))
        .routes(routes!(counters::recent_turns))
        .routes(routes!(counters::audit_events))
        .routes(routes!(counters::metrics))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Limit {
    /// 100 if absent.
    limit: Option<u16>,
}

impl Limit {
    fn get(&self) -> u16 {
        self.limit.unwrap_or(100)
    }
}
