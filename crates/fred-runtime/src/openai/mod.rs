//! `/v1`: agents as the models of OpenAI's Chat Completions API.

mod error;
mod reply;
mod request;

use std::{sync::Arc, time::Duration};

use axum::{
    extract::State,
    http::HeaderMap,
    response::{IntoResponse, Response},
};
use fred_access::Caller;
use fred_http::{ApiError, Json};
use fred_sdk::EventKind;
use futures_util::{Stream, StreamExt, stream};
use serde::Serialize;
use tokio::time::timeout;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use self::{
    error::{OpenAiError, OpenAiErrorBody},
    reply::{Completion, Translator},
    request::CompletionRequest,
};
use crate::{Runtime, api::ROOM_FOR_IMAGES, engine::events};

/// How long a stream's status waits to learn whether the turn fails before it says anything.
const STATUS_WAIT: Duration = Duration::from_secs(10);

pub(crate) fn routes() -> OpenApiRouter<Arc<Runtime>> {
    OpenApiRouter::new()
        .routes(routes!(complete))
        .layer(ROOM_FOR_IMAGES)
        .routes(routes!(list_agents_as_models))
}

#[derive(Serialize, ToSchema)]
struct OpenAiModels {
    object: &'static str,
    data: Vec<OpenAiModel>,
}

#[derive(Serialize, ToSchema)]
struct OpenAiModel {
    id: &'static str,
    object: &'static str,
    /// Always 0: an agent has no such date.
    created: i64,
    owned_by: &'static str,
}

/// List the agents, as models
#[utoipa::path(get, path = "/v1/models", responses((status = 200, body = OpenAiModels),
    (status = "default", description = "An error", body = OpenAiErrorBody)))]
async fn list_agents_as_models(
    State(runtime): State<Arc<Runtime>>,
    caller: Result<Caller, ApiError>,
) -> Result<Json<OpenAiModels>, OpenAiError> {
    caller?;
    let ids = runtime.agents.iter().map(|agent| agent.template.id);
    let data = ids.map(|id| OpenAiModel { id, object: "model", created: 0, owned_by: "fred" });
    Ok(Json(OpenAiModels { object: "list", data: data.collect() }))
}

/// Ask an agent as one asks a model
#[utoipa::path(post, path = "/v1/chat/completions", request_body = CompletionRequest,
    params(
        ("X-Fred-Team-Id" = Option<String>, Header, description = "The caller's personal team if absent"),
        ("X-Fred-Session-Id" = Option<String>, Header, description = "Without one, no history is kept")),
    responses(
        (status = 200, content((Completion = "application/json"), (Completion = "text/event-stream"))),
        (status = "default", description = "An error", body = OpenAiErrorBody)))]
async fn complete(
    State(runtime): State<Arc<Runtime>>,
    caller: Result<Caller, ApiError>,
    headers: HeaderMap,
    body: Result<Json<CompletionRequest>, ApiError>,
) -> Result<Response, OpenAiError> {
    let (caller, Json(body)) = (caller?, body?);
    let (streams, translator) = (body.streams(), Translator::new(&body));
    let request = body.check(&runtime, &headers)?;
    let mut events = events(runtime.start_turn(caller, request).await?);

    if !streams {
        let events: Vec<_> = events.collect().await;
        return Ok(Json(translator.whole(events)?).into_response());
    }
    let mut opening = Vec::new();
    let _ = timeout(STATUS_WAIT, read_opening(&mut events, &mut opening)).await;
    if let Some(EventKind::ExecutionError { message, .. }) = opening.last() {
        return Err(OpenAiError::of_turn(message));
    }
    Ok(fred_http::sse(translator.chunks(stream::iter(opening).chain(events))))
}

/// Reads as far as the first word of the answer or of the reasoning.
async fn read_opening(
    events: &mut (impl Stream<Item = EventKind> + Unpin),
    opening: &mut Vec<EventKind>,
) {
    while let Some(event) = events.next().await {
        let is_speaking =
            matches!(event, EventKind::AssistantDelta { .. } | EventKind::ThoughtStart { .. });
        opening.push(event);
        if is_speaking {
            return;
        }
    }
}
