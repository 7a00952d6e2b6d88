//! The one mapping from errors to responses.

use std::fmt::Display;

use axum::{
    http::{StatusCode, header::WWW_AUTHENTICATE},
    response::{IntoResponse, Response},
};
use serde::Serialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

#[derive(Debug)]
pub struct ApiError {
    status: StatusCode,
    detail: Value,
}

#[derive(Serialize, ToSchema)]
pub struct ErrorBody {
    /// A sentence; or `{code, message, …}`; or, for a request off its schema, a list of `{type, loc, msg}`.
    detail: Value,
}

impl ApiError {
    pub fn new(status: StatusCode, message: impl Display) -> Self {
        Self::detailed(status, message.to_string().into())
    }

    pub fn detailed(status: StatusCode, detail: Value) -> Self {
        Self { status, detail }
    }

    /// A request that breaks its schema at `place`, such as `["body", "top_k"]`.
    pub fn invalid(place: &[&str], message: impl Display) -> Self {
        let fault = json!({ "type": "value_error", "loc": place, "msg": message.to_string(), "input": null });
        Self::detailed(StatusCode::UNPROCESSABLE_ENTITY, json!([fault]))
    }

    pub fn status(&self) -> StatusCode {
        self.status
    }

    /// The detail as one sentence, for protocols with an error shape of their own.
    pub fn message(&self) -> String {
        let text = |place| self.detail.pointer(place).and_then(Value::as_str);
        let message = text("").or(text("/message")).or(text("/0/msg")).unwrap_or_default();
        match text("/0/loc/1") {
            Some(field) => format!("{field}: {message}"),
            None => message.to_owned(),
        }
    }

    /// A fault of ours. The cause goes to the log and not to the client.
    pub fn internal(cause: impl Display) -> Self {
        tracing::error!(%cause, "request failed");
        let message = "internal error; the server's log has the cause under this request's id";
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, message)
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let challenge =
            (self.status == StatusCode::UNAUTHORIZED).then_some([(WWW_AUTHENTICATE, "Bearer")]);
        (self.status, challenge, axum::Json(ErrorBody { detail: self.detail })).into_response()
    }
}
