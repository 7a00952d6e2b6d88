//! Signing in and out with a password, and setting one.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use axum::{
    extract::State,
    http::{HeaderName, StatusCode, header::SET_COOKIE},
};
use cookie::{Cookie, SameSite};
use fred_http::{ApiError, Json};
use fred_store::{Millis, Tx, sha256_hex};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{AccountError, User, Username, password::NewPassword};
use crate::{
    Action, AuthMode, Caller, Identity, Person,
    audit::{PLATFORM, insert},
    credential::{Kind, NewCredential},
    identity::COOKIE_NAME,
};

/// However much it is used.
const COOKIE_LIFETIME: Duration = Duration::from_hours(7 * 24);

type SetCookie = [(HeaderName, String); 1];

pub(super) fn routes() -> OpenApiRouter<Arc<Identity>> {
    OpenApiRouter::new()
        .routes(routes!(sign_in_config))
        .routes(routes!(sign_in))
        .routes(routes!(sign_out))
        .routes(routes!(accept_invitation))
        .routes(routes!(change_password))
}

#[derive(Serialize, ToSchema)]
struct SignInConfig {
    user_auth: UserAuth,
    root_bootstrap_completed: bool,
    /// Nobody can sign in until `fred user add` has run.
    root_bootstrap_required: bool,
}

#[derive(Serialize, ToSchema)]
struct UserAuth {
    enabled: bool,
}

#[derive(Deserialize, ToSchema)]
struct SignIn {
    username: String,
    password: String,
}

#[derive(Deserialize, ToSchema)]
struct Acceptance {
    invitation: String,
    password: NewPassword,
}

#[derive(Deserialize, ToSchema)]
struct PasswordChange {
    current_password: String,
    new_password: NewPassword,
}

impl Identity {
    async fn sign_in(
        &self,
        SignIn { username, password }: SignIn,
    ) -> Result<SetCookie, AccountError> {
        let name = Username::try_from(username).map_err(|_| AccountError::SignInRefused)?;
        let checked = self.begin_with_password(&name, password).await?;
        let (mut tx, user_id) = checked.ok_or(AccountError::SignInRefused)?;
        let cookie = self.open_session(&mut tx, &user_id).await?;
        tx.commit().await?;
        Ok(cookie)
    }

    async fn accept(
        &self,
        Acceptance { invitation, password }: Acceptance,
    ) -> Result<(SetCookie, User), AccountError> {
        let invited = self.access.verify(Kind::Invitation, &invitation).await?;
        let user = self.account(&invited.ok_or(AccountError::StaleInvitation)?.user_id).await?;
        let hash = self.passwords.hash(password).await;

        let mut tx = self.access.db.write().await?;
        let spend =
            sqlx::query("DELETE FROM credentials WHERE digest = $1").bind(sha256_hex(&invitation));
        if spend.execute(&mut *tx).await?.rows_affected() == 0 {
            return Err(AccountError::StaleInvitation);
        }
        set_password(&mut tx, &user.id, &hash).await?;
        let cookie = self.open_session(&mut tx, &user.id).await?;
        tx.commit().await?;
        self.throttle.forgive(&user.username);
        Ok((cookie, user))
    }

    /// Signs the user out everywhere else. Tokens stay.
    async fn change_password(
        &self,
        caller: &Caller,
        change: PasswordChange,
    ) -> Result<(), AccountError> {
        let user = self.account(&caller.user_id).await?;
        let hash = self.passwords.hash(change.new_password).await;
        let checked = self.begin_with_password(&user.username, change.current_password).await?;
        let (mut tx, _) = checked.ok_or(AccountError::WrongPassword)?;
        set_password(&mut tx, &user.id, &hash).await?;
        sqlx::query("DELETE FROM credentials WHERE user_id = $1 AND kind = $2 AND id <> $3")
            .bind(&user.id)
            .bind(Kind::Cookie)
            .bind(caller.credential_id.as_deref().unwrap_or_default())
            .execute(&mut *tx)
            .await?;
        Ok(tx.commit().await?)
    }

    async fn sign_out(&self, caller: &Caller) -> sqlx::Result<()> {
        let mut tx = self.access.db.write().await?;
        let delete = sqlx::query("DELETE FROM credentials WHERE id = $1 AND kind = $2");
        let delete = delete.bind(caller.credential_id.as_deref()).bind(Kind::Cookie);
        if delete.execute(&mut *tx).await?.rows_affected() > 0 {
            audit_own(&mut tx, &caller.user_id, Action::SignedOut).await?;
        }
        tx.commit().await
    }

    /// If the password is right: the user's id, and a transaction in which it still is.
    async fn begin_with_password(
        &self,
        username: &str,
        password: String,
    ) -> Result<Option<(Tx, String)>, AccountError> {
        self.throttle.attempt(username, Instant::now())?;
        let user = sqlx::query_as("SELECT id, password_hash FROM users WHERE username = $1");
        let user: Option<(String, Option<String>)> =
            user.bind(username).fetch_optional(self.access.db.read()).await?;
        let (user_id, hash) = user.unwrap_or_default();
        let is_right = self.passwords.matches(password, hash.clone()).await;

        let mut tx = self.access.db.write().await?;
        // A reset may have come while the hash was computed.
        let unchanged = sqlx::query(
            "UPDATE users SET signed_in_at = $1 WHERE id = $2 AND password_hash = $3 AND is_disabled = 0",
        );
        let unchanged = unchanged.bind(Millis::now()).bind(&user_id).bind(hash);
        if is_right && unchanged.execute(&mut *tx).await?.rows_affected() > 0 {
            self.throttle.forgive(username);
            return Ok(Some((tx, user_id)));
        }
        // With no id for an unknown name: people type their password there too.
        audit_own(&mut tx, &user_id, Action::PasswordRefused).await?;
        tx.commit().await?;
        Ok(None)
    }

    async fn open_session(&self, tx: &mut Tx, user_id: &str) -> Result<SetCookie, AccountError> {
        let issued = NewCredential::new(Kind::Cookie, user_id, COOKIE_LIFETIME).issue(tx).await?;
        audit_own(tx, user_id, Action::SignedIn).await?;
        Ok(self.set_cookie(issued.secret, COOKIE_LIFETIME))
    }

    fn set_cookie(&self, secret: String, lifetime: Duration) -> SetCookie {
        let cookie = Cookie::build((COOKIE_NAME, secret))
            .path("/")
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(self.public_url.is_some())
            .max_age(lifetime.try_into().unwrap_or_default());
        [(SET_COOKIE, cookie.to_string())]
    }
}

async fn set_password(tx: &mut Tx, user_id: &str, hash: &str) -> sqlx::Result<()> {
    let change = sqlx::query("UPDATE users SET password_hash = $1 WHERE id = $2");
    change.bind(hash).bind(user_id).execute(&mut **tx).await?;
    audit_own(tx, user_id, Action::PasswordSet).await
}

async fn audit_own(tx: &mut Tx, user_id: &str, action: Action) -> sqlx::Result<()> {
    insert(tx, PLATFORM, user_id, action, user_id).await
}

/// Learn whether and how to sign in
#[utoipa::path(get, path = "/frontend/config", responses((status = 200, body = SignInConfig)))]
async fn sign_in_config(
    State(identity): State<Arc<Identity>>,
) -> Result<Json<SignInConfig>, ApiError> {
    let has_root = identity.access.has_accounts().await.map_err(ApiError::internal)?;
    let enabled = identity.mode == AuthMode::Accounts;
    Ok(Json(SignInConfig {
        user_auth: UserAuth { enabled },
        root_bootstrap_completed: has_root,
        root_bootstrap_required: enabled && !has_root,
    }))
}

/// Sign in, and get a cookie
#[utoipa::path(post, path = "/auth/login", request_body = SignIn, responses((status = 204)))]
async fn sign_in(
    State(identity): State<Arc<Identity>>,
    Json(request): Json<SignIn>,
) -> Result<(StatusCode, SetCookie), ApiError> {
    Ok((StatusCode::NO_CONTENT, identity.sign_in(request).await?))
}

/// End this cookie's session
#[utoipa::path(post, path = "/auth/logout", responses((status = 204)))]
async fn sign_out(
    State(identity): State<Arc<Identity>>,
    Person(caller): Person,
) -> Result<(StatusCode, SetCookie), ApiError> {
    identity.sign_out(&caller).await.map_err(ApiError::internal)?;
    Ok((StatusCode::NO_CONTENT, identity.set_cookie(String::new(), Duration::ZERO)))
}

/// Set a password with an invitation, and sign in
#[utoipa::path(post, path = "/auth/invitation", request_body = Acceptance, responses((status = 200, body = User)))]
async fn accept_invitation(
    State(identity): State<Arc<Identity>>,
    Json(request): Json<Acceptance>,
) -> Result<(SetCookie, Json<User>), ApiError> {
    let (cookie, user) = identity.accept(request).await?;
    Ok((cookie, Json(user)))
}

/// Change your password, and sign out elsewhere
#[utoipa::path(post, path = "/auth/password", request_body = PasswordChange, responses((status = 204)))]
async fn change_password(
    State(identity): State<Arc<Identity>>,
    Person(caller): Person,
    Json(change): Json<PasswordChange>,
) -> Result<StatusCode, ApiError> {
    identity.change_password(&caller, change).await?;
    Ok(StatusCode::NO_CONTENT)
}
