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
    #[error(
        "sign in, or send a token that has not expired or been revoked: as `Authorization: Bearer TOKEN`, \
         or to fred in FRED_TOKEN"
    )]
    Anonymous,
    #[error("this token or sign-in has expired or was revoked, or its user is disabled")]
    Revoked,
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

    /// `personal` means the caller's personal team. So does no team, unless their token has its own.
    pub async fn scope(&self, caller: &Caller, team: Option<&str>) -> Result<Scope, AccessError> {
        Ok(self.membership(caller, team).await?.0)
    }

    pub async fn grant<P: Permission>(
        &self,
        caller: &Caller,
        team: Option<&str>,
    ) -> Result<Granted<P>, AccessError> {
        let (scope, roles) = self.membership(caller, team).await?;
        if roles.contains(&P::HOLDER) {
            Ok(Granted(scope, PhantomData))
        } else {
            Err(AccessError::NotGranted(P::REFUSAL))
        }
    }

    /// For work that outlasts its request: the caller may have been shut out since.
    pub async fn confirm(&self, caller: &Caller, scope: &Scope) -> Result<(), AccessError> {
        if !self.is_still_valid(caller).await? {
            return Err(AccessError::Revoked);
        }
        self.membership(caller, Some(scope.team_id())).await.map(drop)
    }

    async fn membership(
        &self,
        caller: &Caller,
        team: Option<&str>,
    ) -> Result<(Scope, Vec<Role>), AccessError> {
        let user_id = caller.user_id().to_owned();
        let personal = personal_team_id(&user_id);
        let team = match team.or(caller.only_team.as_deref()) {
            None | Some("personal") => &personal,
            Some(team) => team,
        };
        let roles = match &caller.only_team {
            Some(only) if only != team => {
                return Err(AccessError::NotGranted("use this token for that team"));
            }
            _ if team == personal => vec![Role::Editor],
            _ => self.stored_roles(caller, team).await?,
        };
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
            AccessError::Anonymous | AccessError::Revoked => {
                Self::new(StatusCode::UNAUTHORIZED, error)
            }
            AccessError::Database(cause) => Self::internal(cause),
        }
    }
}
