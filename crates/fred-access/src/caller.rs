//! Turns a request into a verified caller.

use axum::{
    extract::{FromRequestParts, Request, State},
    http::{StatusCode, request::Parts},
    middleware::Next,
    response::Response,
};
use fred_http::ApiError;
use serde::Deserialize;

use crate::guard;

/// The id that existing clients expect when nobody signs in.
const LOCAL_USER: &str = "admin";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AuthMode {
    /// One user, who is whoever reaches the loopback address.
    #[default]
    Local,
    /// No security: that same user is whoever reaches any address that Fred listens on.
    None,
}

#[derive(Debug, Clone)]
pub struct Caller {
    user_id: String,
}

impl Caller {
    pub fn user_id(&self) -> &str {
        &self.user_id
    }

    pub(crate) fn personal_team_id(&self) -> String {
        format!("personal-{}", self.user_id)
    }
}

/// Middleware in front of every route.
pub async fn identify(
    State(mode): State<AuthMode>,
    mut request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    guard::admit(mode, request.method(), request.headers())
        .map_err(|refusal| ApiError::new(StatusCode::FORBIDDEN, refusal))?;
    request.extensions_mut().insert(Caller { user_id: LOCAL_USER.to_owned() });
    Ok(next.run(request).await)
}

impl<S: Send + Sync> FromRequestParts<S> for Caller {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        let caller = parts.extensions.get::<Self>().cloned();
        caller
            .ok_or_else(|| ApiError::new(StatusCode::UNAUTHORIZED, "the caller is not identified"))
    }
}
