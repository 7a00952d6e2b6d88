//! A whole turn as one object, for evaluation harnesses.

use std::{sync::Arc, time::Instant};

use axum::extract::State;
use fred_access::Caller;
use fred_http::{ApiError, Json};
use fred_sdk::{EventKind, ExecuteRequest, FinishReason, TokenUsage};
use futures_util::StreamExt;
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use crate::{Runtime, engine::events};

#[derive(Default, Serialize, ToSchema)]
pub(super) struct Evaluation {
    /// Empty for a turn without a session.
    session_id: String,
    agent_id: &'static str,
    input: String,
    output: Option<String>,
    error: Option<String>,
    latency_ms: u64,
    model_name: Option<String>,
    token_usage: Option<TokenUsage>,
    finish_reason: Option<FinishReason>,
    /// The text of each source that a tool found.
    retrieval_context: Vec<String>,
    tools_called: Vec<String>,
    steps: Vec<EvaluationStep>,
}

#[derive(Serialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum EvaluationStep {
    ToolCall { tool_name: String, call_id: String, arguments: Value },
    ToolResult { tool_name: Option<String>, call_id: String, content: String, is_error: bool },
    NodeError { node_id: String, error_message: String },
    AwaitingHuman { content: String },
    Final { content: String },
}

/// Ask, and get the answer with each step that led to it
#[utoipa::path(post, path = "/agents/evaluate", request_body = ExecuteRequest,
    responses((status = 200, body = Evaluation)))]
pub(super) async fn evaluate(
    State(runtime): State<Arc<Runtime>>,
    caller: Caller,
    Json(request): Json<ExecuteRequest>,
) -> Result<Json<Evaluation>, ApiError> {
    let (began, request) = (Instant::now(), runtime.check(request)?);
    let mut evaluation = Evaluation {
        session_id: request.session_id.clone().unwrap_or_default(),
        agent_id: request.agent.template.id,
        input: request.question.text.clone(),
        ..Evaluation::default()
    };
    let mut events = events(runtime.start_turn(caller, request).await?);
    while let Some(event) = events.next().await {
        evaluation.add(event);
    }
    Ok(Json(Evaluation { latency_ms: began.elapsed().as_millis() as u64, ..evaluation }))
}

impl Evaluation {
    fn add(&mut self, event: EventKind) {
        let step = match event {
            EventKind::ToolCall { tool_name, call_id, arguments } => {
                self.tools_called.push(tool_name.clone());
                EvaluationStep::ToolCall { tool_name, call_id, arguments }
            }
            EventKind::ToolResult { tool_name, call_id, content, is_error, sources, .. } => {
                self.retrieval_context.extend(sources.into_iter().map(|source| source.content));
                EvaluationStep::ToolResult { tool_name, call_id, content, is_error }
            }
            EventKind::NodeError { node_id, error_message, .. } => {
                EvaluationStep::NodeError { node_id, error_message }
            }
            EventKind::AwaitingHuman { request, .. } => {
                EvaluationStep::AwaitingHuman { content: request.question }
            }
            EventKind::Final { content, model_name, token_usage, finish_reason, .. } => {
                (self.model_name, self.token_usage, self.finish_reason) =
                    (model_name, token_usage, finish_reason);
                self.output = Some(content.clone());
                EvaluationStep::Final { content }
            }
            EventKind::ExecutionError { message, .. } => return self.error = Some(message),
            _ => return,
        };
        self.steps.push(step);
    }
}
