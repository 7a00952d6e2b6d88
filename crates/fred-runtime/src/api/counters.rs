//! What a platform observer may know of everyone's turns: ids, counts and times, and no content.

use std::sync::Arc;

use axum::{extract::State, http::header, response::IntoResponse};
use fred_access::{AuditEvent, PlatformObserver};
use fred_http::{ApiError, Json, Query};

use super::Limit;
use crate::{Runtime, metrics::TurnSummary};

/// List the latest turns since Fred started, the newest first
#[utoipa::path(get, path = "/agents/kpi-turns", params(Limit), responses((status = 200, body = Vec<TurnSummary>)))]
pub(super) async fn recent_turns(
    State(runtime): State<Arc<Runtime>>,
    Query(limit): Query<Limit>,
    _: PlatformObserver,
) -> Json<Vec<TurnSummary>> {
    Json(runtime.metrics.recent_turns(limit.get().into()))
}

/// List the latest rows of the audit log, the newest first
#[utoipa::path(get, path = "/agents/audit-events", params(Limit), responses((status = 200, body = Vec<AuditEvent>)))]
pub(super) async fn audit_events(
    State(runtime): State<Arc<Runtime>>,
    Query(limit): Query<Limit>,
    observer: PlatformObserver,
) -> Result<Json<Vec<AuditEvent>>, ApiError> {
    runtime.access.audit_events(&observer, limit.get()).await.map(Json).map_err(ApiError::internal)
}

/// Read the counters and timings, for Prometheus
#[utoipa::path(get, path = "/metrics",
    responses((status = 200, body = String, content_type = "application/openmetrics-text")))]
pub(super) async fn metrics(
    State(runtime): State<Arc<Runtime>>,
    _: PlatformObserver,
) -> impl IntoResponse {
    let format = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    ([(header::CONTENT_TYPE, format)], runtime.metrics.to_text())
}
