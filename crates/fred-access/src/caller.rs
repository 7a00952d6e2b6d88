//! Turns a request into a verified caller.

use std::str::FromStr;

use axum::{
    extract::{FromRequestParts, Request, State},
    http::{StatusCode, request::Parts},
    middleware::Next,
    response::Response,
};
use fred_http::ApiError;
use serde::{
    Deserialize,
    de::{IntoDeserializer, value},
};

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
    /// Whoever runs the process: the one user of the modes in which nobody signs in.
    pub fn local() -> Self {
        Self { user_id: LOCAL_USER.to_owned() }
    }

    pub fn user_id(&self) -> &str {
        &self.user_id
    }

    pub(crate) fn is_platform_admin(&self) -> bool {
        self.user_id == LOCAL_USER
    }
}

pub(crate) fn personal_team_id(user_id: &str) -> String {
    format!("personal-{user_id}")
}

impl FromStr for AuthMode {
    type Err = value::Error;

    fn from_str(name: &str) -> Result<Self, value::Error> {
        Self::deserialize(name.into_deserializer())
    }
}

/// Middleware in front of every route.
pub(crate) async fn identify(
    State(mode): State<AuthMode>,
    mut request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    guard::admit(mode, request.method(), request.headers())
        .map_err(|refusal| ApiError::new(StatusCode::FORBIDDEN, refusal))?;
    request.extensions_mut().insert(Caller::local());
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
