//! The proof of the right to manage the platform. It opens no team's data.

use axum::{extract::FromRequestParts, http::request::Parts};
use fred_http::ApiError;

use crate::{AccessError, Caller};

pub struct PlatformAdmin(Caller);

impl PlatformAdmin {
    pub fn user_id(&self) -> &str {
        self.0.user_id()
    }
}

impl<S: Send + Sync> FromRequestParts<S> for PlatformAdmin {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, ApiError> {
        let caller = Caller::from_request_parts(parts, state).await?;
        match caller.is_platform_admin() {
            true => Ok(Self(caller)),
            false => Err(AccessError::NotGranted("manage the platform; ask its admin").into()),
        }
    }
}
