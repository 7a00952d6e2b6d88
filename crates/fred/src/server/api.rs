//! Every route, and the OpenAPI description that is generated from them.

use std::sync::Arc;

use axum::{
    Router,
    http::{HeaderValue, StatusCode},
    middleware::{from_fn, from_fn_with_state, map_response},
    response::Response,
    routing::get,
};
use fred_access::AuthMode;
use fred_http::{ApiError, ErrorBody, Json};
use fred_knowledge::Knowledge;
use fred_runtime::Runtime;
use serde::Serialize;
use utoipa::{
    OpenApi, ToSchema,
    openapi::{self, Content, Ref, ResponseBuilder},
};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::web;

#[derive(OpenApi)]
#[openapi(info(title = "Fred"), components(schemas(ErrorBody)))]
struct Description;

pub fn router(auth: AuthMode, runtime: Arc<Runtime>, knowledge: Arc<Knowledge>) -> Router {
    let (router, mut description) = OpenApiRouter::with_openapi(Description::openapi())
        .routes(routes!(health))
        .merge(fred_runtime::routes().with_state(runtime))
        .merge(fred_knowledge::routes().with_state(knowledge))
        .split_for_parts();
    describe_errors(&mut description);
    let description = Arc::new(description);

    router
        .route(
            "/openapi.json",
            get(move || async move { Json(openapi::OpenApi::clone(&description)) }),
        )
        .method_not_allowed_fallback(async || {
            ApiError::new(
                StatusCode::METHOD_NOT_ALLOWED,
                "this route takes another method; see /openapi.json",
            )
        })
        .fallback(web::serve)
        .layer(from_fn_with_state(auth, fred_access::identify))
        .layer(map_response(add_safe_defaults))
        .layer(from_fn(fred_http::request_id))
}

#[derive(Serialize, ToSchema)]
struct Health {
    status: &'static str,
    version: &'static str,
}

/// Check that Fred is up
#[utoipa::path(get, path = "/health", responses((status = 200, body = Health)))]
async fn health() -> Json<Health> {
    Json(Health { status: "ok", version: env!("CARGO_PKG_VERSION") })
}

/// Every route fails in one shape, so that is said once, here.
fn describe_errors(description: &mut openapi::OpenApi) {
    let body = Content::new(Some(Ref::from_schema_name(ErrorBody::name())));
    let failure =
        ResponseBuilder::new().description("An error").content("application/json", body).build();
    for path in description.paths.paths.values_mut() {
        for operation in
            [&mut path.get, &mut path.post, &mut path.put, &mut path.patch, &mut path.delete]
                .into_iter()
                .flatten()
        {
            operation.tags = None;
            operation.responses.responses.insert("default".into(), failure.clone().into());
        }
    }
}

async fn add_safe_defaults(mut response: Response) -> Response {
    for (name, value) in [
        ("cache-control", "no-store"),
        ("cross-origin-resource-policy", "same-origin"),
        ("referrer-policy", "same-origin"),
        ("x-content-type-options", "nosniff"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
