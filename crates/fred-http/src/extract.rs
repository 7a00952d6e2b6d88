//! axum's extractors, with rejections in the API's error shape.

use axum::{
    body::Bytes,
    extract::{self, FromRequest, FromRequestParts, Request},
    http::request::Parts,
    response::{IntoResponse, Response},
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::ApiError;

/// PostgreSQL cannot hold one in text, so no back end is given one.
const NUL_REFUSED: &str = "text may not contain the NUL character";

pub struct Json<T>(pub T);
pub struct Query<T>(pub T);
pub struct Path<T>(pub T);

/// Parses the JSON that a request holds at `origin`, naming the field at fault.
pub fn parse_json<T: DeserializeOwned>(origin: &str, bytes: &[u8]) -> Result<T, ApiError> {
    let value: Value =
        serde_json::from_slice(bytes).map_err(|error| ApiError::invalid(&[origin], error))?;
    if holds_nul(&value) {
        return Err(ApiError::invalid(&[origin], NUL_REFUSED));
    }
    serde_path_to_error::deserialize(value).map_err(|error| {
        let fields: Vec<_> = error.path().iter().map(ToString::to_string).collect();
        let place: Vec<_> = [origin].into_iter().chain(fields.iter().map(String::as_str)).collect();
        ApiError::invalid(&place, error.inner())
    })
}

fn holds_nul(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains('\0'),
        Value::Array(items) => items.iter().any(holds_nul),
        Value::Object(fields) => fields.values().any(holds_nul),
        _ => false,
    }
}

fn refuse_nul(origin: &str, encoded: &str) -> Result<(), ApiError> {
    if encoded.contains("%00") { Err(ApiError::invalid(&[origin], NUL_REFUSED)) } else { Ok(()) }
}

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Json<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &S) -> Result<Self, ApiError> {
        let body = Bytes::from_request(request, state)
            .await
            .map_err(|rejection| ApiError::new(rejection.status(), rejection.body_text()))?;
        parse_json("body", &body).map(Self)
    }
}

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        axum::Json(self.0).into_response()
    }
}

impl<T: DeserializeOwned, S: Send + Sync> FromRequestParts<S> for Query<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        refuse_nul("query", parts.uri.query().unwrap_or_default())?;
        extract::Query::try_from_uri(&parts.uri)
            .map(|query| Self(query.0))
            .map_err(|rejection| ApiError::invalid(&["query"], rejection.body_text()))
    }
}

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Path<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, ApiError> {
        refuse_nul("path", parts.uri.path())?;
        extract::Path::from_request_parts(parts, state)
            .await
            .map(|path| Self(path.0))
            .map_err(|rejection| ApiError::invalid(&["path"], rejection.body_text()))
    }
}
