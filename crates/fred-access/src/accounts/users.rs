//! Creating, listing, disabling and resetting users.

use std::{ops::Deref, sync::Arc, time::Duration};

use axum::{extract::State, http::StatusCode};
use fred_http::{ApiError, Json, Path};
use fred_store::{Millis, Tx, new_id};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::AccountError;
use crate::{
    Access, AccessError, Action, Identity, PlatformAdmin, PlatformObserver, PlatformRole,
    audit::audit_platform,
    caller::{OPERATOR, ROOT},
    credential::{Kind, NewCredential, revoke_all},
};

const INVITATION_TIME: Duration = Duration::from_hours(7 * 24);
const MAX_USERNAME_BYTES: usize = 128;
/// In a path, this names the caller.
pub(super) const ME: &str = "me";

pub(super) fn routes() -> OpenApiRouter<Arc<Identity>> {
    OpenApiRouter::new()
        .routes(routes!(list_users, create_user))
        .routes(routes!(update_user))
        .routes(routes!(reset_user))
}

/// Up to 128 letters, digits and `.-_+@`. Case does not count.
#[derive(Deserialize, ToSchema)]
#[serde(try_from = "String")]
pub struct Username(String);

#[derive(Debug, Clone, Serialize, ToSchema, sqlx::FromRow)]
pub struct User {
    pub id: String,
    pub username: String,
    #[sqlx(try_from = "i64")]
    #[schema(value_type = bool)]
    pub is_disabled: Flag,
    /// For a service account, its team.
    pub service_team_id: Option<String>,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Flag(pub bool);

impl From<i64> for Flag {
    fn from(stored: i64) -> Self {
        Self(stored != 0)
    }
}

#[derive(Deserialize, ToSchema)]
struct NewUser {
    username: Username,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct UserChange {
    is_disabled: bool,
}

#[derive(Serialize, ToSchema)]
struct Invitation {
    user: User,
    /// Sets the password, once, within seven days.
    invitation: String,
    /// The page that takes it. Only a path, unless Fred knows its public address.
    link: String,
}

impl TryFrom<String> for Username {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let name = name.trim().to_ascii_lowercase();
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b".-_+@".contains(&byte);
        if !name.starts_with(char::is_alphanumeric)
            || name.len() > MAX_USERNAME_BYTES
            || !name.bytes().all(is_plain)
        {
            return Err(
                "a username has up to 128 letters, digits and .-_+@, and starts with a letter or a digit",
            );
        }
        // Routes take a name or an id, so no name may pass for an id.
        if [ME, OPERATOR].contains(&&*name) || uuid::Uuid::try_parse(&name).is_ok() {
            return Err("this username is reserved; choose another");
        }
        Ok(Self(name))
    }
}

impl Deref for Username {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl User {
    /// The local user counts as one before it has an account.
    pub async fn find(access: &Access, id_or_name: &str) -> Result<Self, AccountError> {
        let user = sqlx::query_as("SELECT * FROM users WHERE id = $1 OR username = $1");
        match user
            .bind(id_or_name.trim().to_ascii_lowercase())
            .fetch_optional(access.db.read())
            .await?
        {
            Some(user) => Ok(user),
            None if id_or_name == ROOT => Ok(Self::new(ROOT.into(), ROOT, None)),
            None => Err(AccountError::UnknownUser(id_or_name.into())),
        }
    }

    /// It has no password, and acts through its tokens.
    pub async fn create_service_account(
        tx: &mut Tx,
        name: &Username,
        team_id: &str,
    ) -> Result<Self, AccountError> {
        if !has_accounts(tx).await? {
            return Err(AccountError::NoRootYet);
        }
        Self::new(new_id(), name, Some(team_id.into())).insert(tx).await
    }

    fn new(id: String, username: &str, service_team_id: Option<String>) -> Self {
        Self { id, username: username.into(), is_disabled: Flag(false), service_team_id }
    }

    async fn insert(self, tx: &mut Tx) -> Result<Self, AccountError> {
        let insert = sqlx::query(
            "INSERT INTO users (id, username, service_team_id, is_disabled, created_at)
             VALUES ($1, $2, $3, 0, $4) ON CONFLICT DO NOTHING",
        );
        let insert =
            insert.bind(&self.id).bind(&self.username).bind(self.service_team_id.as_deref());
        let passes_for_root = self.username == ROOT && self.id != ROOT;
        if passes_for_root
            || insert.bind(Millis::now()).execute(&mut **tx).await?.rows_affected() == 0
        {
            return Err(AccountError::NameTaken);
        }
        Ok(self)
    }
}

const ANY_ACCOUNT: &str = "SELECT 1 FROM users LIMIT 1";

async fn has_accounts(tx: &mut Tx) -> sqlx::Result<bool> {
    Ok(sqlx::query(ANY_ACCOUNT).fetch_optional(&mut **tx).await?.is_some())
}

impl Access {
    pub(crate) async fn has_accounts(&self) -> sqlx::Result<bool> {
        Ok(sqlx::query(ANY_ACCOUNT).fetch_optional(self.db.read()).await?.is_some())
    }
}

impl Identity {
    async fn create_user(
        &self,
        admin: &PlatformAdmin,
        name: &Username,
    ) -> Result<Invitation, AccountError> {
        let mut tx = self.access.db.write().await?;
        let id = if has_accounts(&mut tx).await? { new_id() } else { ROOT.into() };
        let user = User::new(id, name, None).insert(&mut tx).await?;
        audit_platform(&mut tx, admin, Action::UserCreated, &user.id).await?;
        if user.id == ROOT {
            super::platform_roles::grant(&mut tx, admin, ROOT, PlatformRole::PlatformAdmin).await?;
        }
        self.invite(tx, admin, user).await
    }

    /// Whoever knew the password is shut out, with every cookie and token that they made.
    async fn reset_user(
        &self,
        admin: &PlatformAdmin,
        id: &str,
    ) -> Result<Invitation, AccountError> {
        // The invitation opens all that the user may read, which a platform admin may not.
        if admin.0.user_id != OPERATOR {
            return Err(AccessError::NotGranted(
                "reset a password from here; run `fred user reset NAME` on the server",
            )
            .into());
        }
        let user = self.account(id).await?;
        if user.service_team_id.is_some() {
            return Err(AccountError::ServiceAccount);
        }
        let mut tx = self.access.db.write().await?;
        let forget = sqlx::query("UPDATE users SET password_hash = NULL WHERE id = $1");
        forget.bind(&user.id).execute(&mut *tx).await?;
        revoke_all(&mut tx, &user.id).await?;
        audit_platform(&mut tx, admin, Action::PasswordReset, &user.id).await?;
        self.invite(tx, admin, user).await
    }

    async fn set_disabled(
        &self,
        admin: &PlatformAdmin,
        id: &str,
        is_disabled: bool,
    ) -> Result<User, AccountError> {
        let user = self.managed_user(admin, id).await?;
        if user.id == ROOT {
            return Err(AccountError::RootIsFixed);
        }
        let mut tx = self.access.db.write().await?;
        let change = sqlx::query("UPDATE users SET is_disabled = $1 WHERE id = $2");
        change.bind(i64::from(is_disabled)).bind(&user.id).execute(&mut *tx).await?;
        if is_disabled {
            revoke_all(&mut tx, &user.id).await?;
        }
        let action = if is_disabled { Action::UserDisabled } else { Action::UserEnabled };
        audit_platform(&mut tx, admin, action, &user.id).await?;
        tx.commit().await?;
        Ok(User { is_disabled: Flag(is_disabled), ..user })
    }

    /// Only root may shut another admin out.
    async fn managed_user(&self, admin: &PlatformAdmin, id: &str) -> Result<User, AccountError> {
        let user = self.account(id).await?;
        let as_admin = sqlx::query("SELECT 1 FROM platform_roles WHERE user_id = $1 AND role = $2");
        let as_admin = as_admin.bind(&user.id).bind(PlatformRole::PlatformAdmin);
        if as_admin.fetch_optional(self.access.db.read()).await?.is_some() && !admin.0.is_root() {
            return Err(
                AccessError::NotGranted("manage a platform admin; ask the root admin").into()
            );
        }
        Ok(user)
    }

    pub(super) async fn account(&self, id_or_name: &str) -> Result<User, AccountError> {
        match self.access.has_accounts().await? {
            true => User::find(&self.access, id_or_name).await,
            false => Err(AccountError::NoRootYet),
        }
    }

    async fn invite(
        &self,
        mut tx: Tx,
        admin: &PlatformAdmin,
        user: User,
    ) -> Result<Invitation, AccountError> {
        let invitation = NewCredential::new(Kind::Invitation, &user.id, INVITATION_TIME);
        let invitation =
            NewCredential { issuer: Some(&admin.0), ..invitation }.issue(&mut tx).await?.secret;
        tx.commit().await?;
        // After `#`, the secret reaches no log.
        let link = format!(
            "{}invitation#{invitation}",
            self.public_url.as_ref().map_or("/", |url| url.as_str())
        );
        Ok(Invitation { user, invitation, link })
    }
}

/// List the users, by name
#[utoipa::path(get, path = "/users", responses((status = 200, body = Vec<User>)))]
async fn list_users(
    State(identity): State<Arc<Identity>>,
    _: PlatformObserver,
) -> Result<Json<Vec<User>>, ApiError> {
    let users = sqlx::query_as("SELECT * FROM users ORDER BY username");
    users.fetch_all(identity.access.db.read()).await.map(Json).map_err(ApiError::internal)
}

/// Create a user; the first is the root admin, and inherits the local user's data
#[utoipa::path(post, path = "/users", request_body = NewUser, responses((status = 201, body = Invitation)))]
async fn create_user(
    State(identity): State<Arc<Identity>>,
    admin: PlatformAdmin,
    Json(NewUser { username }): Json<NewUser>,
) -> Result<(StatusCode, Json<Invitation>), ApiError> {
    Ok((StatusCode::CREATED, Json(identity.create_user(&admin, &username).await?)))
}

/// Disable a user, or enable one again
#[utoipa::path(patch, path = "/users/{user_id}", params(("user_id" = String, Path, description = "An id or a username")),
    request_body = UserChange, responses((status = 200, body = User)))]
async fn update_user(
    State(identity): State<Arc<Identity>>,
    Path(id): Path<String>,
    admin: PlatformAdmin,
    Json(change): Json<UserChange>,
) -> Result<Json<User>, ApiError> {
    Ok(Json(identity.set_disabled(&admin, &id, change.is_disabled).await?))
}

/// Clear a user's password, cookies and tokens, and invite them anew; for the operator alone
#[utoipa::path(post, path = "/users/{user_id}/reset", params(("user_id" = String, Path, description = "An id or a username")),
    responses((status = 200, body = Invitation)))]
async fn reset_user(
    State(identity): State<Arc<Identity>>,
    Path(id): Path<String>,
    admin: PlatformAdmin,
) -> Result<Json<Invitation>, ApiError> {
    Ok(Json(identity.reset_user(&admin, &id).await?))
}
