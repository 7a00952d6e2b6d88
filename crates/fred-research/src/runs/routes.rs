use std::sync::Arc;

use axum::{
    extract::{RawQuery, State},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use fred_access::{AccessError, Caller, PlatformRole, Scope, TeamQuery};
use fred_http::{ApiError, Json, Path, to_the_end};
use fred_sdk::UpstreamRequest;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    RunAccepted, RunHealth, RunRequest, RunStatus, ToolCallRecord, WireVersion, wire::RunRefused,
};
use crate::Research;

pub(crate) fn health_route() -> OpenApiRouter<Arc<Research>> {
    OpenApiRouter::new().routes(routes!(run_health))
}

pub(crate) fn routes() -> OpenApiRouter<Arc<Research>> {
    OpenApiRouter::new()
        .routes(routes!(start_run))
        .routes(routes!(get_run, cancel_run))
        .routes(routes!(list_tool_calls))
        .routes(routes!(get_tool_call_body))
        .routes(routes!(list_tool_call_requests))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct CallPath {
    run_id: String,
    /// From 1.
    sequence: usize,
}

#[derive(Serialize, ToSchema)]
struct CallRequests {
    /// Each attempt, in order. Null if the call was cut off, so that they are not known.
    requests: Option<Vec<UpstreamRequest>>,
}

/// Check whether a run would be accepted
#[utoipa::path(get, path = "/v1/health", responses((status = 200, body = RunHealth)))]
async fn run_health(State(research): State<Arc<Research>>) -> Json<RunHealth> {
    Json(RunHealth {
        wire_version: WireVersion::CURRENT,
        status: "ok".into(),
        fred_version: env!("CARGO_PKG_VERSION").into(),
        current_run_id: research.slots.in_the_way(),
    })
}

/// Ask the research assistant
#[utoipa::path(post, path = "/v1/runs", request_body = RunRequest, params(TeamQuery),
    responses((status = 202, body = RunAccepted, headers(("Location" = String))),
        (status = 503, description = "Every slot is taken", body = RunRefused)))]
async fn start_run(
    State(research): State<Arc<Research>>,
    caller: Caller,
    scope: Scope,
    RawQuery(team_query): RawQuery,
    Json(request): Json<RunRequest>,
) -> Result<Response, ApiError> {
    if !research.is_open_to_all && caller.platform_role() != Some(PlatformRole::PlatformAdmin) {
        let refusal =
            "send questions to outside databases; the operator allows that with research.chat";
        return Err(AccessError::NotGranted(refusal).into());
    }
    request.check()?;
    let vacancy = match research.slots.vacancy().await {
        Ok(vacancy) => vacancy,
        Err(current_run_id) => return Ok(busy(current_run_id)),
    };
    // A client that leaves now must not strand a stored prompt.
    let run = to_the_end(research.start_run(vacancy, caller, scope, request)).await?;
    let query = team_query.map(|query| format!("?{query}")).unwrap_or_default();
    let location = [(header::LOCATION, format!("/v1/runs/{}{query}", run.run_id))];
    Ok((StatusCode::ACCEPTED, location, Json(run)).into_response())
}

fn busy(current_run_id: String) -> Response {
    let detail = "a run is in flight; poll /v1/health until its current_run_id is null";
    let refusal = RunRefused { wire_version: WireVersion::CURRENT, detail, current_run_id };
    // The protocol's constant, and no estimate.
    let retry_after = [(header::RETRY_AFTER, "60")];
    (StatusCode::SERVICE_UNAVAILABLE, retry_after, Json(refusal)).into_response()
}

/// Read a run's progress, or its end
#[utoipa::path(get, path = "/v1/runs/{run_id}", params(("run_id" = String, Path), TeamQuery),
    responses((status = 200, body = RunStatus)))]
async fn get_run(
    State(research): State<Arc<Research>>,
    Path(run_id): Path<String>,
    scope: Scope,
) -> Result<Json<RunStatus>, ApiError> {
    Ok(Json(research.run(&scope, &run_id).await?.into()))
}

/// Cancel a run; one that has ended stays as it is
#[utoipa::path(delete, path = "/v1/runs/{run_id}", params(("run_id" = String, Path), TeamQuery),
    responses((status = 200, body = RunStatus)))]
async fn cancel_run(
    State(research): State<Arc<Research>>,
    Path(run_id): Path<String>,
    scope: Scope,
) -> Result<Json<RunStatus>, ApiError> {
    Ok(Json(research.cancel_run(&scope, &run_id).await?.into()))
}

/// List the records of the calls that have finished so far
#[utoipa::path(get, path = "/v1/runs/{run_id}/tool_calls",
    params(("run_id" = String, Path), TeamQuery),
    responses((status = 200, body = Vec<ToolCallRecord>)))]
async fn list_tool_calls(
    State(research): State<Arc<Research>>,
    Path(run_id): Path<String>,
    scope: Scope,
) -> Result<Json<Vec<ToolCallRecord>>, ApiError> {
    let calls = research.run(&scope, &run_id).await?.finished_calls();
    Ok(Json(calls.map(|call| call.record).collect()))
}

/// Read the bytes that a record's size and hash are of
#[utoipa::path(get, path = "/v1/runs/{run_id}/tool_calls/{sequence}/body", params(CallPath, TeamQuery),
    responses((status = 200, body = Object)))]
async fn get_tool_call_body(
    State(research): State<Arc<Research>>,
    Path(path): Path<CallPath>,
    scope: Scope,
) -> Result<Response, ApiError> {
    let call = research.run(&scope, &path.run_id).await?.finished_call(path.sequence)?;
    Ok(([(header::CONTENT_TYPE, "application/json")], call.body).into_response())
}

/// List the requests that a call sent to its database
#[utoipa::path(get, path = "/v1/runs/{run_id}/tool_calls/{sequence}/requests", params(CallPath, TeamQuery),
    responses((status = 200, body = CallRequests)))]
async fn list_tool_call_requests(
    State(research): State<Arc<Research>>,
    Path(path): Path<CallPath>,
    scope: Scope,
) -> Result<Json<CallRequests>, ApiError> {
    let call = research.run(&scope, &path.run_id).await?.finished_call(path.sequence)?;
    Ok(Json(CallRequests { requests: call.requests }))
}
