//! Platform roles, and the proofs of holding them. They open no team's data.

use axum::{extract::FromRequestParts, http::request::Parts};
use fred_http::ApiError;
use fred_store::stored_by_name;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{AccessError, Caller, Person};

/// By name, the stronger sorts first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PlatformRole {
    PlatformAdmin,
    PlatformObserver,
}

stored_by_name!(PlatformRole);

pub struct PlatformAdmin(pub(crate) Caller);

/// An observer, or an admin.
pub struct PlatformObserver(pub(crate) Caller);

impl PlatformAdmin {
    pub fn caller(&self) -> &Caller {
        &self.0
    }
}

impl<S: Sync> FromRequestParts<S> for PlatformAdmin {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, ApiError> {
        let Person(caller) = Person::from_request_parts(parts, state).await?;
        match caller.platform_role {
            Some(PlatformRole::PlatformAdmin) => Ok(Self(caller)),
            _ => Err(AccessError::NotGranted("manage the platform; ask its admin").into()),
        }
    }
}

impl<S: Sync> FromRequestParts<S> for PlatformObserver {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, ApiError> {
        let Person(caller) = Person::from_request_parts(parts, state).await?;
        match caller.platform_role {
            Some(_) => Ok(Self(caller)),
            None => Err(AccessError::NotGranted("observe the platform; ask its admin").into()),
        }
    }
}
