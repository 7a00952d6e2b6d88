use std::sync::Arc;

use axum::extract::State;
use fred_access::PlatformAdmin;
use fred_http::Json;
use fred_sdk::{ErrorClass, UpstreamRequest};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::Probe;
use crate::Research;

pub(crate) fn routes() -> OpenApiRouter<Arc<Research>> {
    OpenApiRouter::new().routes(routes!(probe_databases))
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ProbeReport {
    pub database: String,
    pub query: String,
    pub duration_ms: u64,
    pub requests: Vec<UpstreamRequest>,
    #[serde(flatten)]
    pub outcome: ProbeOutcome,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(tag = "outcome", rename_all = "UPPERCASE")]
pub enum ProbeOutcome {
    Ok { release: Option<String> },
    Error { error_class: ErrorClass, message: String },
}

impl From<Probe> for ProbeReport {
    fn from(Probe { database, query, duration, requests, result }: Probe) -> Self {
        let outcome = match result {
            Ok(release) => ProbeOutcome::Ok { release },
            Err(error) => ProbeOutcome::Error { error_class: error.class, message: error.message },
        };
        let duration_ms = duration.as_millis() as u64;
        Self { database: database.into(), query: query.into(), duration_ms, requests, outcome }
    }
}

/// Try each science database with one fixed lookup
#[utoipa::path(post, path = "/v1/probe", responses((status = 200, body = Vec<ProbeReport>)))]
async fn probe_databases(
    State(research): State<Arc<Research>>,
    _: PlatformAdmin,
) -> Json<Vec<ProbeReport>> {
    Json(research.lookups.probe().await.into_iter().map(Into::into).collect())
}
