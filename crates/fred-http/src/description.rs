//! What every server adds to its routes: `/health`, and the OpenAPI description made from them.

use std::sync::Arc;

use axum::{Router, http::StatusCode, routing::get};
use serde::Serialize;
use utoipa::{
    OpenApi, ToSchema,
    openapi::{self, Content, Ref, ResponseBuilder},
};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{ApiError, ErrorBody, Json};

#[derive(OpenApi)]
#[openapi(
    info(title = "Fred", description = "AI agents over your team's documents and tools"),
    components(schemas(ErrorBody))
)]
struct Description;

pub fn described(routes: OpenApiRouter) -> Router {
    let (router, mut description) = OpenApiRouter::with_openapi(Description::openapi())
        .routes(routes!(health))
        .merge(routes)
        .split_for_parts();
    complete(&mut description);
    let description = Arc::new(description);

    router
        .route("/openapi.json", get(async move || Json(openapi::OpenApi::clone(&description))))
        .method_not_allowed_fallback(async || {
            let message = "this route takes another method; see /openapi.json";
            ApiError::new(StatusCode::METHOD_NOT_ALLOWED, message)
        })
}

pub fn no_such_route() -> ApiError {
    ApiError::new(StatusCode::NOT_FOUND, "there is no such route; see /openapi.json")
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

/// Groups routes by their first segment. They fail in one shape, unless they describe their own.
fn complete(description: &mut openapi::OpenApi) {
    // OpenAPI has no mark for a parameter that takes the rest of the path.
    let paths = std::mem::take(&mut description.paths.paths).into_iter();
    description.paths.paths = paths.map(|(path, item)| (path.replace("{*", "{"), item)).collect();

    let body = Content::new(Some(Ref::from_schema_name(ErrorBody::name())));
    let failure =
        ResponseBuilder::new().description("An error").content("application/json", body).build();
    for (path, item) in &mut description.paths.paths {
        let operations =
            [&mut item.get, &mut item.post, &mut item.put, &mut item.patch, &mut item.delete];
        for operation in operations.into_iter().flatten() {
            operation.tags = path.split('/').nth(1).map(|group| vec![group.to_owned()]);
            operation.responses.responses.entry("default".into()).or_insert(failure.clone().into());
        }
    }
}
