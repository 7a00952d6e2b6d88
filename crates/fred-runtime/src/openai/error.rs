//! Errors in the shape that OpenAI's clients raise from.

use axum::{
    http::StatusCode,
    response::{IntoResponse, Response},
};
use fred_http::{ApiError, Json};
use serde::Serialize;
use utoipa::ToSchema;

use crate::error::RuntimeError;

pub(super) struct OpenAiError {
    status: StatusCode,
    code: Option<&'static str>,
    message: String,
}

#[derive(Serialize, ToSchema)]
pub(super) struct OpenAiErrorBody {
    error: OpenAiErrorDetail,
}

#[derive(Serialize, ToSchema)]
struct OpenAiErrorDetail {
    message: String,
    #[serde(rename = "type")]
    kind: &'static str,
    param: Option<&'static str>,
    code: Option<&'static str>,
}

impl OpenAiError {
    pub fn of_turn(message: &str) -> Self {
        Self {
            status: StatusCode::BAD_GATEWAY,
            code: Some("agent_failed"),
            message: message.into(),
        }
    }

    pub fn into_body(self) -> OpenAiErrorBody {
        let kind = match self.status.as_u16() {
            401 => "authentication_error",
            403 => "permission_error",
            500.. => "server_error",
            _ => "invalid_request_error",
        };
        let Self { code, message, .. } = self;
        OpenAiErrorBody { error: OpenAiErrorDetail { message, kind, param: None, code } }
    }
}

impl From<ApiError> for OpenAiError {
    fn from(error: ApiError) -> Self {
        Self { status: error.status(), code: None, message: error.message() }
    }
}

impl From<RuntimeError> for OpenAiError {
    fn from(error: RuntimeError) -> Self {
        let (status, code, message) = match error {
            RuntimeError::UnknownAgent => (
                StatusCode::NOT_FOUND,
                "model_not_found",
                "`model` must be an agent's id; GET /v1/models lists them".into(),
            ),
            RuntimeError::InputTooLong { .. } => {
                (StatusCode::BAD_REQUEST, "chat_input_too_long", error.to_string())
            }
            other => return ApiError::from(other).into(),
        };
        Self { status, code: Some(code), message }
    }
}

impl IntoResponse for OpenAiError {
    fn into_response(self) -> Response {
        // Those clients repeat a failed request by themselves, which would run its tools again.
        (self.status, [("x-should-retry", "false")], Json(self.into_body())).into_response()
    }
}
