//! API tokens. A person manages their own, a team's admins those of its service accounts, and the
//! operator anyone's. A platform admin manages no one else's: a token would open that user's teams.

use std::{sync::Arc, time::Duration};

use axum::{extract::State, http::StatusCode};
use fred_http::{ApiError, Json, Path};
use fred_store::Millis;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    AccountError, User,
    users::{Flag, ME},
};
use crate::{
    AccessError, Action, AdministerTeam, Caller, Identity, Person,
    audit::{PLATFORM, insert},
    caller::OPERATOR,
    credential::{Kind, NewCredential},
};

const DEFAULT_DAYS: u16 = 90;
const MAX_DAYS: u16 = 730;
const MAX_NAME_CHARS: usize = 100;
const MAX_TOKENS: i64 = 100;

pub(super) fn routes() -> OpenApiRouter<Arc<Identity>> {
    OpenApiRouter::new().routes(routes!(list_tokens, create_token)).routes(routes!(revoke_token))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct Owner {
    /// An id, a username, or `me`.
    user_id: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewToken {
    /// What it is for, in up to 100 characters.
    name: Option<String>,
    /// 1 to 730; 90 if absent. One that is asked for with a token ends with that token.
    expires_in_days: Option<u16>,
    /// The only team that it opens, and so its default one. A service account's is always its own.
    team_id: Option<String>,
    /// It reads and searches, and neither changes anything nor asks an agent.
    #[serde(default)]
    is_read_only: bool,
}

#[derive(Serialize, ToSchema)]
struct IssuedToken {
    id: String,
    /// Shown this once.
    token: String,
    #[schema(value_type = String)]
    expires_at: Millis,
}

#[derive(Serialize, ToSchema, sqlx::FromRow)]
struct TokenSummary {
    id: String,
    name: String,
    issued_by: String,
    team_id: Option<String>,
    #[sqlx(try_from = "i64")]
    #[schema(value_type = bool)]
    is_read_only: Flag,
    #[schema(value_type = String)]
    created_at: Millis,
    #[schema(value_type = String)]
    expires_at: Millis,
}

impl Identity {
    /// The refusal is the same for a user who does not exist.
    async fn token_owner(&self, caller: &Caller, id: &str) -> Result<User, AccountError> {
        let is_operator = caller.user_id == OPERATOR;
        let refusal = || AccessError::NotGranted("manage this user's tokens").into();
        let user = match self.account(if id == ME { &caller.user_id } else { id }).await {
            Err(AccountError::UnknownUser(_)) if !is_operator => return Err(refusal()),
            found => found?,
        };
        if is_operator || user.id == caller.user_id {
            return Ok(user);
        }
        let team = user.service_team_id.as_deref().ok_or_else(refusal)?;
        match self.access.grant::<AdministerTeam>(caller, Some(team)).await {
            Ok(_) => Ok(user),
            Err(AccessError::Database(cause)) => Err(cause.into()),
            Err(_) => Err(refusal()),
        }
    }

    async fn issue_token(
        &self,
        caller: &Caller,
        owner: &User,
        new: NewToken,
    ) -> Result<IssuedToken, AccountError> {
        let as_owner = Caller { user_id: owner.id.clone(), ..caller.clone() };
        let only_team = match (&owner.service_team_id, &new.team_id) {
            (Some(own), Some(other)) if own != other => return Err(AccountError::ServiceAccount),
            (None, Some(team)) => {
                Some(self.access.scope(&as_owner, Some(team)).await?.team_id().to_owned())
            }
            (own, _) => own.clone(),
        };
        let mut tx = self.access.db.write().await?;
        let credential = NewCredential {
            issuer: Some(caller),
            name: new.name.as_deref().unwrap_or_default(),
            only_team: only_team.as_deref(),
            is_read_only: new.is_read_only,
            ..NewCredential::new(
                Kind::Token,
                &owner.id,
                Duration::from_hours(24 * u64::from(new.days())),
            )
        };
        let issued = credential.issue(&mut tx).await?;
        let count =
            sqlx::query_scalar("SELECT COUNT(*) FROM credentials WHERE user_id = $1 AND kind = $2");
        let count: i64 = count.bind(&owner.id).bind(Kind::Token).fetch_one(&mut *tx).await?;
        if count > MAX_TOKENS {
            return Err(AccountError::TooManyTokens(MAX_TOKENS));
        }
        let subject = format!("{}:{}", issued.id, owner.id);
        insert(&mut tx, PLATFORM, &caller.user_id, Action::TokenCreated, &subject).await?;
        tx.commit().await?;
        Ok(IssuedToken { id: issued.id, token: issued.secret, expires_at: issued.expires_at })
    }

    async fn revoke_token(
        &self,
        caller: &Caller,
        owner: &User,
        id: &str,
    ) -> Result<(), AccountError> {
        let mut tx = self.access.db.write().await?;
        let delete =
            sqlx::query("DELETE FROM credentials WHERE id = $1 AND user_id = $2 AND kind = $3");
        if delete
            .bind(id)
            .bind(&owner.id)
            .bind(Kind::Token)
            .execute(&mut *tx)
            .await?
            .rows_affected()
            == 0
        {
            return Err(AccountError::UnknownToken);
        }
        insert(
            &mut tx,
            PLATFORM,
            &caller.user_id,
            Action::TokenRevoked,
            &format!("{id}:{}", owner.id),
        )
        .await?;
        Ok(tx.commit().await?)
    }
}

impl NewToken {
    fn days(&self) -> u16 {
        self.expires_in_days.unwrap_or(DEFAULT_DAYS)
    }

    fn check(&self) -> Result<(), ApiError> {
        if !(1..=MAX_DAYS).contains(&self.days()) {
            return Err(ApiError::invalid(
                &["body", "expires_in_days"],
                format!("a token lasts 1 to {MAX_DAYS} days"),
            ));
        }
        if self.name.as_ref().is_some_and(|name| name.chars().count() > MAX_NAME_CHARS) {
            return Err(ApiError::invalid(
                &["body", "name"],
                format!("a name has at most {MAX_NAME_CHARS} characters"),
            ));
        }
        Ok(())
    }
}

/// List a user's tokens, without their secrets
#[utoipa::path(get, path = "/users/{user_id}/tokens", params(Owner), responses((status = 200, body = Vec<TokenSummary>)))]
async fn list_tokens(
    State(identity): State<Arc<Identity>>,
    Path(Owner { user_id }): Path<Owner>,
    Person(caller): Person,
) -> Result<Json<Vec<TokenSummary>>, ApiError> {
    let owner = identity.token_owner(&caller, &user_id).await?;
    let tokens = sqlx::query_as(
        "SELECT id, name, issued_by, team_id, is_read_only, created_at, expires_at FROM credentials
         WHERE user_id = $1 AND kind = $2 AND valid_until > $3 ORDER BY id",
    );
    let tokens = tokens.bind(owner.id).bind(Kind::Token).bind(Millis::now());
    tokens.fetch_all(identity.access.db.read()).await.map(Json).map_err(ApiError::internal)
}

/// Create a token
#[utoipa::path(post, path = "/users/{user_id}/tokens", params(Owner), request_body = NewToken,
    responses((status = 201, body = IssuedToken)))]
async fn create_token(
    State(identity): State<Arc<Identity>>,
    Path(Owner { user_id }): Path<Owner>,
    Person(caller): Person,
    Json(new): Json<NewToken>,
) -> Result<(StatusCode, Json<IssuedToken>), ApiError> {
    new.check()?;
    let owner = identity.token_owner(&caller, &user_id).await?;
    Ok((StatusCode::CREATED, Json(identity.issue_token(&caller, &owner, new).await?)))
}

/// Revoke a token
#[utoipa::path(delete, path = "/users/{user_id}/tokens/{token_id}", params(Owner, ("token_id" = String, Path)),
    responses((status = 204)))]
async fn revoke_token(
    State(identity): State<Arc<Identity>>,
    Path((user_id, token_id)): Path<(String, String)>,
    Person(caller): Person,
) -> Result<StatusCode, ApiError> {
    let owner = identity.token_owner(&caller, &user_id).await?;
    identity.revoke_token(&caller, &owner, &token_id).await?;
    Ok(StatusCode::NO_CONTENT)
}
