//! Serves the embedded web app.

use axum::{
    http::{Method, Uri, header},
    response::{IntoResponse, Response},
};
use fred_http::ApiError;
use rust_embed::Embed;

/// Under these, an unknown path is a mistake and not a view of the app.
const NOT_VIEWS: [&str; 6] =
    ["agents", "assets", "control-plane", "health", "knowledge-flow", "v1"];
/// Even if a document's text became markup, it could neither run nor call out.
const POLICY: &str = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; \
    frame-ancestors 'none'; base-uri 'none'; form-action 'self'";

#[derive(Embed)]
#[folder = "$FRED_WEB_FILES"]
struct Files;

pub async fn serve(method: Method, uri: Uri) -> Result<Response, ApiError> {
    let path = uri.path().trim_start_matches('/');
    let top = path.split('/').next().unwrap_or_default();
    let file = Files::get(path)
        .or_else(|| Files::get(&format!("{path}.html")))
        .or_else(|| Files::get("index.html").filter(|_| !NOT_VIEWS.contains(&top)))
        .filter(|_| method == Method::GET || method == Method::HEAD)
        .ok_or_else(fred_http::no_such_route)?;
    // An asset's name holds the hash of its content.
    let caching = if top == "assets" { "public, max-age=31536000, immutable" } else { "no-cache" };
    let headers = [
        (header::CONTENT_TYPE, file.metadata.mimetype()),
        (header::CACHE_CONTROL, caching),
        (header::CONTENT_SECURITY_POLICY, POLICY),
    ];
    Ok((headers, file.data).into_response())
}
