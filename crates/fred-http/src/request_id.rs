//! Gives each request an id that its response and its log lines share.

use axum::{extract::Request, http::HeaderValue, middleware::Next, response::Response};
use tracing::Instrument;

const HEADER: &str = "x-request-id";
const MAX_LENGTH: usize = 64;

pub async fn request_id(request: Request, next: Next) -> Response {
    let given = request.headers().get(HEADER).and_then(|id| id.to_str().ok());
    let id = given
        .filter(|id| (1..=MAX_LENGTH).contains(&id.len()))
        .map_or_else(|| uuid::Uuid::new_v4().to_string(), str::to_owned);
    let mut response = next.run(request).instrument(tracing::error_span!("request", id)).await;
    if let Ok(id) = HeaderValue::try_from(id) {
        response.headers_mut().insert(HEADER, id);
    }
    response
}
