//! The proof of access that team data is asked for with.

use std::{marker::PhantomData, ops::Deref};

use axum::http::StatusCode;
use fred_http::ApiError;
use fred_store::Db;

use crate::{Caller, Permission, Role, caller::personal_team_id};

/// A user who was just found to be a member of a team. Members read its data and use its agents.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Scope {
    team_id: String,
    user_id: String,
}

/// A [`Scope`] whose user also holds the permission `P`.
pub struct Granted<P>(Scope, PhantomData<fn() -> P>);

/// The `team_id` and `user_id` of a row that was written under a scope. Background work goes on
/// under it even if the user has left since: an accepted deletion must still finish.
#[derive(Debug, sqlx::FromRow)]
pub struct RecordedScope {
    team_id: String,
    user_id: String,
}

#[derive(Debug, thiserror::Error)]
pub enum AccessError {
    /// Also the answer for a team that does not exist.
    #[error("you are not a member of this team")]
    NotMember,
    #[error("you may not {0}")]
    NotGranted(&'static str),
    #[error(transparent)]
    Database(#[from] sqlx::Error),
}

#[derive(Clone)]
pub struct Access {
    pub(crate) db: Db,
}

impl Access {
    pub fn new(db: Db) -> Self {
        Self { db }
    }

    /// No team, or `personal`, means the caller's personal team.
    pub async fn scope(&self, caller: &Caller, team: Option<&str>) -> Result<Scope, AccessError> {
        Ok(self.membership(caller, team).await?.0)
    }

    pub async fn grant<P: Permission>(
        &self,
        caller: &Caller,
        team: Option<&str>,
    ) -> Result<Granted<P>, AccessError> {
        let (scope, roles) = self.membership(caller, team).await?;
        if roles.into_iter().any(P::is_granted_to) {
            Ok(Granted(scope, PhantomData))
        } else {
            Err(AccessError::NotGranted(P::REFUSAL))
        }
    }

    async fn membership(
        &self,
        caller: &Caller,
        team: Option<&str>,
    ) -> Result<(Scope, Vec<Role>), AccessError> {
        let user_id = caller.user_id().to_owned();
        let personal = personal_team_id(&user_id);
        let Some(team) = team.filter(|&team| team != "personal" && team != personal) else {
            return Ok((Scope { team_id: personal, user_id }, vec![Role::Editor]));
        };
        let stored: Vec<String> =
            sqlx::query_scalar("SELECT role FROM team_roles WHERE user_id = $1 AND team_id = $2")
                .bind(&user_id)
                .bind(team)
                .fetch_all(self.db.read())
                .await?;
        let roles: Vec<_> = stored.iter().filter_map(|role| Role::parse(role)).collect();
        if roles.is_empty() {
            return Err(AccessError::NotMember);
        }
        Ok((Scope { team_id: team.to_owned(), user_id }, roles))
    }
}

impl Scope {
    pub fn team_id(&self) -> &str {
        &self.team_id
    }

    pub fn user_id(&self) -> &str {
        &self.user_id
    }

    pub fn is_personal(&self) -> bool {
        self.team_id == personal_team_id(&self.user_id)
    }
}

impl<P> Deref for Granted<P> {
    type Target = Scope;

    fn deref(&self) -> &Scope {
        &self.0
    }
}

impl RecordedScope {
    pub fn resume(self) -> Scope {
        Scope { team_id: self.team_id, user_id: self.user_id }
    }
}

impl From<AccessError> for ApiError {
    fn from(error: AccessError) -> Self {
        match error {
            AccessError::NotMember | AccessError::NotGranted(_) => {
                Self::new(StatusCode::FORBIDDEN, error)
            }
            AccessError::Database(cause) => Self::internal(cause),
        }
    }
}
