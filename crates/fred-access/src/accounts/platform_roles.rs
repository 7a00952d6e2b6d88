//! Granting and revoking platform roles. Only root makes or unmakes an admin.

use std::sync::Arc;

use axum::{extract::State, http::StatusCode};
use fred_http::{ApiError, Json, Path};
use fred_store::Tx;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{AccountError, User};
use crate::{
    AccessError, Action, Identity, PlatformAdmin, PlatformObserver, PlatformRole, audit_platform,
    caller::{OPERATOR, ROOT},
    credential::Kind,
    relations::relation,
};

pub(super) fn routes() -> OpenApiRouter<Arc<Identity>> {
    OpenApiRouter::new()
        .routes(routes!(list_platform_roles))
        .routes(routes!(grant_platform_role))
        .routes(routes!(revoke_platform_role))
}

#[derive(Serialize, ToSchema)]
struct PlatformRoles {
    holders: Vec<PlatformRoleHolder>,
    caller_is_bootstrap_root: bool,
}

#[derive(Serialize, ToSchema)]
struct PlatformRoleHolder {
    user: User,
    relations: Vec<PlatformRole>,
    is_bootstrap_root: bool,
}

#[derive(Deserialize, ToSchema)]
struct PlatformGrant {
    relation: PlatformRole,
}

#[derive(sqlx::FromRow)]
struct Held {
    #[sqlx(flatten)]
    user: User,
    role: PlatformRole,
}

pub(super) async fn grant(
    tx: &mut Tx,
    admin: &PlatformAdmin,
    user_id: &str,
    role: PlatformRole,
) -> sqlx::Result<()> {
    let insert = sqlx::query(
        "INSERT INTO platform_roles (user_id, role) VALUES ($1, $2) ON CONFLICT DO NOTHING",
    );
    if insert.bind(user_id).bind(role).execute(&mut **tx).await?.rows_affected() > 0 {
        audit_platform(tx, admin, Action::RoleGranted, &relation(role, user_id)).await?;
    }
    Ok(())
}

impl Identity {
    async fn grant_role(
        &self,
        admin: &PlatformAdmin,
        id: &str,
        role: PlatformRole,
    ) -> Result<(), AccountError> {
        let user = self.role_holder(admin, id, role).await?;
        let mut tx = self.access.db.write().await?;
        grant(&mut tx, admin, &user.id, role).await?;
        // Another admin who still holds this user's invitation would get the role too.
        sqlx::query("DELETE FROM credentials WHERE user_id = $1 AND kind = $2 AND issued_by NOT IN ($3, $4)")
.bind(&user.id).bind(Kind::Invitation).bind(admin.0.user_id()).bind(OPERATOR).execute(&mut *tx).await?;
        Ok(tx.commit().await?)
    }

    async fn revoke_role(
        &self,
        admin: &PlatformAdmin,
        id: &str,
        role: PlatformRole,
    ) -> Result<(), AccountError> {
        let user = self.role_holder(admin, id, role).await?;
        if user.id == ROOT && role == PlatformRole::PlatformAdmin {
            return Err(AccountError::RootIsFixed);
        }
        let mut tx = self.access.db.write().await?;
        let delete = sqlx::query("DELETE FROM platform_roles WHERE user_id = $1 AND role = $2");
        if delete.bind(&user.id).bind(role).execute(&mut *tx).await?.rows_affected() == 0 {
            return Err(AccountError::RoleNotHeld);
        }
        if role == PlatformRole::PlatformAdmin {
            let invitations =
                sqlx::query("DELETE FROM credentials WHERE issued_by = $1 AND kind = $2");
            invitations.bind(&user.id).bind(Kind::Invitation).execute(&mut *tx).await?;
        }
        audit_platform(&mut tx, admin, Action::RoleRevoked, &relation(role, &user.id)).await?;
        Ok(tx.commit().await?)
    }

    async fn role_holder(
        &self,
        admin: &PlatformAdmin,
        id: &str,
        role: PlatformRole,
    ) -> Result<User, AccountError> {
        if role == PlatformRole::PlatformAdmin && !admin.0.is_root() {
            return Err(
                AccessError::NotGranted("choose platform admins; ask the root admin").into()
            );
        }
        Some(self.account(id).await?)
            .filter(|user| user.service_team_id.is_none())
            .ok_or(AccountError::ServiceAccount)
    }
}

/// List who holds a platform role
#[utoipa::path(get, path = "/users/platform-roles", responses((status = 200, body = PlatformRoles)))]
async fn list_platform_roles(
    State(identity): State<Arc<Identity>>,
    PlatformObserver(caller): PlatformObserver,
) -> Result<Json<PlatformRoles>, ApiError> {
    let held = sqlx::query_as(
        "SELECT u.*, r.role
         FROM platform_roles r JOIN users u ON u.id = r.user_id ORDER BY u.username, r.role",
    );
    let held: Vec<Held> =
        held.fetch_all(identity.access.db.read()).await.map_err(ApiError::internal)?;
    let holders =
        held.chunk_by(|one, next| one.user.id == next.user.id).map(|rows| PlatformRoleHolder {
            user: rows[0].user.clone(),
            relations: rows.iter().map(|row| row.role).collect(),
            is_bootstrap_root: rows[0].user.id == ROOT,
        });
    Ok(Json(PlatformRoles {
        holders: holders.collect(),
        caller_is_bootstrap_root: caller.user_id == ROOT,
    }))
}

/// Grant a platform role
#[utoipa::path(post, path = "/users/{user_id}/platform-roles", params(("user_id" = String, Path)),
    request_body = PlatformGrant, responses((status = 204)))]
async fn grant_platform_role(
    State(identity): State<Arc<Identity>>,
    Path(id): Path<String>,
    admin: PlatformAdmin,
    Json(PlatformGrant { relation }): Json<PlatformGrant>,
) -> Result<StatusCode, ApiError> {
    identity.grant_role(&admin, &id, relation).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Revoke a platform role
#[utoipa::path(delete, path = "/users/{user_id}/platform-roles/{relation}",
    params(("user_id" = String, Path), ("relation" = PlatformRole, Path)), responses((status = 204)))]
async fn revoke_platform_role(
    State(identity): State<Arc<Identity>>,
    admin: PlatformAdmin,
    Path((id, relation)): Path<(String, PlatformRole)>,
) -> Result<StatusCode, ApiError> {
    identity.revoke_role(&admin, &id, relation).await?;
    Ok(StatusCode::NO_CONTENT)
}
