use std::time::Duration;

use axum::http::StatusCode;
use fred_http::ApiError;

use crate::AccessError;

#[derive(Debug, thiserror::Error)]
pub enum AccountError {
    #[error("there is no user {0}")]
    UnknownUser(String),
    #[error("this user is disabled; a platform admin can enable them")]
    Disabled,
    #[error("this username is taken; choose another")]
    NameTaken,
    #[error("the first account is the root admin's; create it with `fred user add NAME`")]
    NoRootYet,
    #[error("the root admin is never disabled, and keeps that role")]
    RootIsFixed,
    #[error("a service account has no password, and belongs to its own team alone")]
    ServiceAccount,
    /// The same for an unknown name, so that it gives no name away.
    #[error("the username or the password is wrong, or the account is disabled")]
    SignInRefused,
    #[error("the current password is wrong")]
    WrongPassword,
    #[error("too many wrong passwords for this name; try again in {} seconds", .0.as_secs() + 1)]
    Throttled(Duration),
    #[error("this invitation has been used or has expired; ask your admin for another")]
    StaleInvitation,
    #[error("there is no such token")]
    UnknownToken,
    #[error("a user has at most {0} tokens; revoke one first")]
    TooManyTokens(i64),
    #[error("this user does not hold that role")]
    RoleNotHeld,
    #[error(transparent)]
    Access(#[from] AccessError),
}

impl From<sqlx::Error> for AccountError {
    fn from(error: sqlx::Error) -> Self {
        Self::Access(error.into())
    }
}

impl From<AccountError> for ApiError {
    fn from(error: AccountError) -> Self {
        use AccountError::*;
        let status = match error {
            Access(error) => return error.into(),
            UnknownUser(_) | UnknownToken | RoleNotHeld => StatusCode::NOT_FOUND,
            Disabled | NameTaken | NoRootYet | ServiceAccount | TooManyTokens(_) => {
                StatusCode::CONFLICT
            }
            RootIsFixed | WrongPassword | StaleInvitation => StatusCode::FORBIDDEN,
            SignInRefused => StatusCode::UNAUTHORIZED,
            Throttled(_) => StatusCode::TOO_MANY_REQUESTS,
        };
        Self::new(status, error)
    }
}
