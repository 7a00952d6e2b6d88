//! Who is asking, and the extractors by which a route says whom it serves.

use axum::{extract::FromRequestParts, http::request::Parts};
use fred_http::ApiError;

use crate::{AccessError, PlatformRole};

/// The one user while nobody signs in. The first account takes this id, and so that user's data.
pub(crate) const ROOT: &str = "admin";
/// Whoever can read the data folder.
pub(crate) const OPERATOR: &str = "operator";

/// As an extractor, it turns a read-only token away unless the method is a safe one.
#[derive(Debug, Clone)]
pub struct Caller {
    pub(crate) user_id: String,
    pub(crate) platform_role: Option<PlatformRole>,
    /// The cookie or token that was shown.
    pub(crate) credential_id: Option<String>,
    pub(crate) only_team: Option<String>,
    pub(crate) is_read_only: bool,
}

/// The caller of a route that takes a body and changes nothing.
pub struct Reader(pub Caller);

/// A caller who is not confined to one team, for what belongs to an account or to the platform.
pub struct Person(pub Caller);

impl Caller {
    /// Whoever runs the process: the one user of the modes in which nobody signs in.
    pub fn local() -> Self {
        Self::admin(ROOT)
    }

    pub(crate) fn admin(user_id: &str) -> Self {
        Self {
            user_id: user_id.into(),
            platform_role: Some(PlatformRole::PlatformAdmin),
            credential_id: None,
            only_team: None,
            is_read_only: false,
        }
    }

    pub fn user_id(&self) -> &str {
        &self.user_id
    }

    pub fn platform_role(&self) -> Option<PlatformRole> {
        self.platform_role
    }

    /// The operator counts, who could replace the database anyway.
    pub(crate) fn is_root(&self) -> bool {
        [ROOT, OPERATOR].contains(&&*self.user_id)
    }
}

pub fn personal_team_id(user_id: &str) -> String {
    format!("personal-{user_id}")
}

impl<S: Sync> FromRequestParts<S> for Reader {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        Ok(Self(parts.extensions.get().cloned().ok_or(AccessError::Anonymous)?))
    }
}

impl<S: Sync> FromRequestParts<S> for Caller {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, ApiError> {
        let Reader(caller) = Reader::from_request_parts(parts, state).await?;
        match caller.is_read_only && !parts.method.is_safe() {
            true => Err(AccessError::NotGranted("change anything with a read-only token").into()),
            false => Ok(caller),
        }
    }
}

impl<S: Sync> FromRequestParts<S> for Person {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, ApiError> {
        let caller = Caller::from_request_parts(parts, state).await?;
        match caller.only_team {
            Some(_) => {
                Err(AccessError::NotGranted("do this with a token that is limited to a team")
                    .into())
            }
            None => Ok(Self(caller)),
        }
    }
}
