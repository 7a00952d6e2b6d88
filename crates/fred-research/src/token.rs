//! The protocol's optional bearer token. It comes on top of the caller's rights, and grants none.

use axum::{
    extract::{Request, State},
    http::StatusCode,
    middleware::{Next, from_fn_with_state},
    response::{IntoResponse, Response},
};
use fred_access::bearer_token;
use fred_http::ApiError;
use utoipa_axum::router::OpenApiRouter;

use crate::sha256_hex;

pub const TOKEN_VARIABLE: &str = "FRED_RESEARCH_TOKEN";

/// Digests are compared, so the time that it takes tells nothing of the token.
#[derive(Clone, PartialEq)]
pub(crate) struct Token(String);

impl Token {
    pub fn guard<S>(routes: OpenApiRouter<S>, token: Option<&str>) -> OpenApiRouter<S>
    where
        S: Clone + Send + Sync + 'static,
    {
        match token {
            Some(token) => routes.route_layer(from_fn_with_state(Self::new(token), require)),
            None => routes,
        }
    }

    fn new(text: &str) -> Self {
        Self(sha256_hex(text))
    }

    fn of(request: &Request) -> Option<Self> {
        bearer_token(request.headers()).map(Self::new)
    }
}

async fn require(State(token): State<Token>, request: Request, next: Next) -> Response {
    if Token::of(&request) == Some(token) {
        return next.run(request).await;
    }
    let message = format!("send the server's {TOKEN_VARIABLE} as `Authorization: Bearer TOKEN`");
    ApiError::new(StatusCode::UNAUTHORIZED, message).into_response()
}
