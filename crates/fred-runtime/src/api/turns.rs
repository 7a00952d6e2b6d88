//! Starting, resuming, following and cancelling a turn.

use std::sync::Arc;

use axum::{
    extract::{FromRequestParts, State},
    http::{StatusCode, request::Parts},
    response::{IntoResponse, Response},
};
use fred_access::{Caller, Scope, TeamQuery};
use fred_http::{ApiError, Json, Path, SseFrame};
use fred_sdk::{Event, ExecuteRequest};
use futures_util::{Stream, StreamExt};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{ChatId, Runtime, engine::events, error::RuntimeError, feed::Frame};

/// Ask, or answer a pause, and stream the turn's events
///
/// With `Last-Event-ID` this starts nothing and re-attaches, so a client may repeat its request.
#[utoipa::path(post, path = "/agents/execute/stream", request_body = ExecuteRequest,
    params(("Last-Event-ID" = Option<i64>, Header)),
    responses((status = 200, body = Event, content_type = "text/event-stream")))]
pub(super) async fn execute_stream(
    State(runtime): State<Arc<Runtime>>,
    caller: Caller,
    LastEventId(after): LastEventId,
    Json(request): Json<ExecuteRequest>,
) -> Result<Response, ApiError> {
    let request = runtime.check(request)?;
    if after.is_none() {
        return Ok(respond(runtime.start_turn(caller, request).await?));
    }
    let scope = runtime.access.scope(&caller, request.question.context.team_id.as_deref()).await?;
    let session_id = request.session_id.ok_or(RuntimeError::ResumeWithoutSession)?;
    reattach(&runtime, &scope, &session_id, after).await
}

/// Ask, or answer a pause, and wait for the turn's last event
#[utoipa::path(post, path = "/agents/execute", request_body = ExecuteRequest,
    responses((status = 200, body = Event)))]
pub(super) async fn execute(
    State(runtime): State<Arc<Runtime>>,
    caller: Caller,
    Json(request): Json<ExecuteRequest>,
) -> Result<Json<Event>, ApiError> {
    let request = runtime.check(request)?;
    let numbered = events(runtime.start_turn(caller, request).await?).enumerate();
    let last = numbered
        .fold(None, async |_, (sequence, kind)| Some(Event { kind, sequence: sequence as u64 }));
    last.await.map(Json).ok_or_else(|| ApiError::internal("a turn ended without an event"))
}

/// Re-attach to a turn
///
/// Streams the stored events after `Last-Event-ID`, else the latest turn's; then the answer so far
/// as one delta; then whatever follows.
#[utoipa::path(get, path = "/agents/sessions/{session_id}/events",
    params(("session_id" = String, Path), ("Last-Event-ID" = Option<i64>, Header), TeamQuery),
    responses((status = 200, body = Event, content_type = "text/event-stream"),
        (status = 204, description = "Nothing follows")))]
pub(super) async fn attach(
    State(runtime): State<Arc<Runtime>>,
    Path(session_id): Path<ChatId>,
    scope: Scope,
    LastEventId(after): LastEventId,
) -> Result<Response, ApiError> {
    reattach(&runtime, &scope, &session_id, after).await
}

async fn reattach(
    runtime: &Runtime,
    scope: &Scope,
    session_id: &str,
    after: Option<i64>,
) -> Result<Response, ApiError> {
    let frames = runtime.attach(scope, session_id, after).await.map_err(ApiError::internal)?;
    Ok(frames.map_or_else(|| StatusCode::NO_CONTENT.into_response(), respond))
}

#[derive(Serialize, ToSchema)]
pub(super) struct Cancellation {
    /// False if no turn was running or paused.
    cancelled: bool,
}

/// Cancel a session's turn, with its model request and its tools
#[utoipa::path(post, path = "/agents/sessions/{session_id}/cancel",
    params(("session_id" = String, Path), TeamQuery), responses((status = 200, body = Cancellation)))]
pub(super) async fn cancel(
    State(runtime): State<Arc<Runtime>>,
    Path(session_id): Path<ChatId>,
    scope: Scope,
) -> Result<Json<Cancellation>, ApiError> {
    let cancelled = runtime.cancel(&scope, &session_id).await.map_err(ApiError::internal)?;
    Ok(Json(Cancellation { cancelled }))
}

fn respond(frames: impl Stream<Item = Frame> + Send + 'static) -> Response {
    let mut sequences = 0..;
    fred_http::sse(frames.map(move |frame| match frame {
        SseFrame::Event { id, data: kind } => SseFrame::Event {
            id,
            data: Event { kind, sequence: sequences.next().unwrap_or_default() },
        },
        SseFrame::Id(id) => SseFrame::Id(id),
        SseFrame::Word(word) => SseFrame::Word(word),
    }))
}

pub(super) struct LastEventId(Option<i64>);

impl<S: Sync> FromRequestParts<S> for LastEventId {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        let given = parts.headers.get("last-event-id").filter(|id| !id.is_empty());
        let id = given.map(|id| id.to_str().unwrap_or_default().parse()).transpose();
        id.map(Self).map_err(|_| {
            ApiError::invalid(&["header", "Last-Event-ID"], "this is not an event's id")
        })
    }
}
