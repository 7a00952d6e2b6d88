//! Scopes as extractors, for the routes that name their team in the path or the query.
//! A route whose JSON body names the team asks [`Access`] itself.

use std::sync::Arc;

use axum::{extract::FromRequestParts, http::request::Parts};
use fred_http::{ApiError, Path, Query};
use serde::Deserialize;
use utoipa::IntoParams;

use crate::{Access, Caller, Granted, Permission, Scope};

#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct TeamQuery {
    /// The caller's personal team if absent.
    team_id: Option<String>,
}

#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
pub struct TeamPath {
    /// A team's id, or `personal`.
    #[param(value_type = String)]
    team_id: Option<String>,
}

impl<S: AsRef<Access> + Send + Sync> FromRequestParts<Arc<S>> for Scope {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &Arc<S>) -> Result<Self, ApiError> {
        let (caller, team) = caller_and_team(parts).await?;
        Ok(S::as_ref(state).scope(&caller, team.as_deref()).await?)
    }
}

impl<S: AsRef<Access> + Send + Sync, P: Permission> FromRequestParts<Arc<S>> for Granted<P> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &Arc<S>) -> Result<Self, ApiError> {
        let (caller, team) = caller_and_team(parts).await?;
        Ok(S::as_ref(state).grant(&caller, team.as_deref()).await?)
    }
}

async fn caller_and_team(parts: &mut Parts) -> Result<(Caller, Option<String>), ApiError> {
    let caller = Caller::from_request_parts(parts, &()).await?;
    let team_id = match Path::from_request_parts(parts, &()).await? {
        Path(TeamPath { team_id: Some(team_id) }) => Some(team_id),
        _ => Query::<TeamQuery>::from_request_parts(parts, &()).await?.0.team_id,
    };
    Ok((caller, team_id))
}
