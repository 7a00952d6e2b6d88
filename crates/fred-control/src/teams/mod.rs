//! Shared teams and their members. A personal team has no row: it follows from its user's id.

mod directory;
mod members;

use std::sync::Arc;

use axum::http::StatusCode;
use fred_access::{Access, AccessError, AccountError};
use fred_http::ApiError;
use fred_store::Db;
use serde::Deserialize;
use utoipa_axum::router::OpenApiRouter;

pub struct Teams {
    db: Db,
    access: Access,
    settings: TeamSettings,
}

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TeamSettings {
    /// Otherwise only platform admins create teams.
    team_admins_may_create: bool,
}

#[derive(Debug, thiserror::Error)]
enum TeamError {
    #[error("another team has this name; choose another")]
    NameTaken,
    /// Also the answer for a team that does not exist.
    #[error("this team is not open to join; ask one of its admins")]
    NotOpen,
    #[error("this user is not a member of the team")]
    NoSuchMember,
    #[error("this is the member's last role; grant another first, or remove the member")]
    LastRole,
    #[error("this is the team's last admin; make someone else an admin first")]
    LastAdmin,
    #[error("this team has an admin, who chooses the others")]
    HasAdmin,
    #[error("a service account cannot be a team's admin")]
    ServiceAdmin,
    #[error(transparent)]
    Account(#[from] AccountError),
}

impl Teams {
    pub fn new(db: Db, settings: TeamSettings) -> Arc<Self> {
        Arc::new(Self { access: Access::new(db.clone()), db, settings })
    }

    pub(crate) fn routes(self: Arc<Self>) -> OpenApiRouter {
        directory::routes().merge(members::routes()).with_state(self)
    }
}

impl AsRef<Access> for Teams {
    fn as_ref(&self) -> &Access {
        &self.access
    }
}

impl Default for TeamSettings {
    fn default() -> Self {
        Self { team_admins_may_create: true }
    }
}

impl From<AccessError> for TeamError {
    fn from(error: AccessError) -> Self {
        Self::Account(error.into())
    }
}

impl From<sqlx::Error> for TeamError {
    fn from(error: sqlx::Error) -> Self {
        Self::Account(error.into())
    }
}

impl From<TeamError> for ApiError {
    fn from(error: TeamError) -> Self {
        use TeamError::*;
        let status = match error {
            Account(error) => return error.into(),
            NoSuchMember => StatusCode::NOT_FOUND,
            NotOpen => StatusCode::FORBIDDEN,
            NameTaken | LastRole | LastAdmin | HasAdmin | ServiceAdmin => StatusCode::CONFLICT,
        };
        Self::new(status, error)
    }
}
