//! A team's members and their roles. It always keeps an admin.

use std::sync::Arc;

use axum::{extract::State, http::StatusCode};
use fred_access::{
    AccountError, Action, AdministerTeam, Granted, PlatformAdmin, Role, Roster, Scope, TeamPath,
    User, Username,
};
use fred_http::{ApiError, Json, Path};
use fred_store::Tx;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{TeamError, Teams};
use crate::sql::write_in_turn;

type Admin = Granted<AdministerTeam>;

pub(super) fn routes() -> OpenApiRouter<Arc<Teams>> {
    OpenApiRouter::new()
        .routes(routes!(list_members, add_member))
        .routes(routes!(remove_member))
        .routes(routes!(grant_team_role))
        .routes(routes!(revoke_team_role))
        .routes(routes!(rescue_admin))
        .routes(routes!(create_service_account))
}

#[derive(Serialize, ToSchema)]
struct Member {
    /// Always `user`.
    #[serde(rename = "type")]
    kind: &'static str,
    user: User,
    relations: Vec<Role>,
}

#[derive(sqlx::FromRow)]
struct Held {
    #[sqlx(flatten)]
    user: User,
    role: Role,
}

#[derive(Deserialize, ToSchema)]
struct NewMember {
    /// An id or a username.
    user_id: String,
    relation: Role,
}

#[derive(Deserialize, ToSchema)]
struct TeamGrant {
    relation: Role,
}

#[derive(Deserialize, ToSchema)]
struct NewServiceAccount {
    username: Username,
    relation: Role,
}

#[derive(Serialize, ToSchema)]
struct Removal {
    status: &'static str,
    team_id: String,
    user_id: String,
}

#[derive(Deserialize, IntoParams, ToSchema)]
#[into_params(parameter_in = Path)]
struct NamedMember {
    /// An id or a username.
    user_id: String,
}

#[derive(Deserialize)]
struct RolePath {
    user_id: String,
    relation: Role,
}

pub(super) fn may_hold(user: User, team_id: &str, role: Role) -> Result<User, TeamError> {
    match &user.service_team_id {
        Some(own) if own != team_id => Err(AccountError::ServiceAccount.into()),
        Some(_) if role == Role::Admin => Err(TeamError::ServiceAdmin),
        _ => Ok(user),
    }
}

fn roster<'a>(tx: &'a mut Tx, admin: &'a Admin) -> Roster<'a> {
    Roster { tx, team_id: admin.team_id(), by: admin.user_id() }
}

impl Teams {
    async fn members(&self, scope: &Scope) -> Result<Vec<Member>, TeamError> {
        let member = |user, relations| Member { kind: "user", user, relations };
        if scope.is_personal() {
            return Ok(vec![member(
                User::find(&self.access, scope.user_id()).await?,
                vec![Role::Editor],
            )]);
        }
        // The local user has no row until it has an account.
        let held: Vec<Held> = sqlx::query_as(
            "SELECT r.user_id AS id, COALESCE(u.username, r.user_id) AS username,
                    COALESCE(u.is_disabled, 0) AS is_disabled, u.service_team_id, r.role
             FROM team_roles r LEFT JOIN users u ON u.id = r.user_id WHERE r.team_id = $1 ORDER BY 2, r.role",
        )
        .bind(scope.team_id())
        .fetch_all(self.db.read())
        .await?;
        let users = held.chunk_by(|one, next| one.user.id == next.user.id);
        Ok(users
            .map(|rows| member(rows[0].user.clone(), rows.iter().map(|row| row.role).collect()))
            .collect())
    }

    async fn grant(&self, admin: &Admin, user_id: &str, role: Role) -> Result<(), TeamError> {
        let user = may_hold(User::find(&self.access, user_id).await?, admin.team_id(), role)?;
        let mut tx = write_in_turn(&self.db, admin).await?;
        roster(&mut tx, admin).grant(&user.id, role).await?;
        Ok(tx.commit().await?)
    }

    /// Without a role, all of them. Returns the user's id.
    async fn revoke(
        &self,
        admin: &Admin,
        user_id: &str,
        role: Option<Role>,
    ) -> Result<String, TeamError> {
        let user = User::find(&self.access, user_id).await?;
        let mut tx = write_in_turn(&self.db, admin).await?;
        let mut roster = roster(&mut tx, admin);
        let held = roster.roles_of(&user.id).await?;
        let lost = match role {
            _ if held.is_empty() => return Err(TeamError::NoSuchMember),
            Some(role) if !held.contains(&role) => return Err(AccountError::RoleNotHeld.into()),
            Some(_) if held.len() == 1 => return Err(TeamError::LastRole),
            Some(role) => vec![role],
            None => held,
        };

        for role in lost {
            roster.revoke(&user.id, role).await?;
        }
        if !roster.has_admin().await? {
            return Err(TeamError::LastAdmin);
        }
        tx.commit().await?;
        Ok(user.id)
    }

    /// Only a member can be promoted, so a rescue opens the team to nobody new.
    async fn rescue(
        &self,
        by: &PlatformAdmin,
        team_id: &str,
        user_id: &str,
    ) -> Result<(), TeamError> {
        let user = may_hold(User::find(&self.access, user_id).await?, team_id, Role::Admin)?;
        let mut tx = self.db.write().await?;
        let mut roster = Roster { tx: &mut tx, team_id, by: by.caller().user_id() };
        if roster.has_admin().await? {
            return Err(TeamError::HasAdmin);
        }
        if roster.roles_of(&user.id).await?.is_empty() {
            return Err(TeamError::NoSuchMember);
        }
        roster.grant(&user.id, Role::Admin).await?;
        Ok(tx.commit().await?)
    }

    async fn add_service_account(
        &self,
        admin: &Admin,
        new: NewServiceAccount,
    ) -> Result<User, TeamError> {
        let mut tx = write_in_turn(&self.db, admin).await?;
        let account = User::create_service_account(&mut tx, &new.username, admin.team_id()).await?;
        let account = may_hold(account, admin.team_id(), new.relation)?;
        let mut roster = roster(&mut tx, admin);
        roster.audit(Action::UserCreated, &account.id).await?;
        roster.grant(&account.id, new.relation).await?;
        tx.commit().await?;
        Ok(account)
    }
}

/// List a team's members, by name
#[utoipa::path(get, path = "/teams/{team_id}/members", params(TeamPath), responses((status = 200, body = Vec<Member>)))]
async fn list_members(
    State(teams): State<Arc<Teams>>,
    scope: Scope,
) -> Result<Json<Vec<Member>>, ApiError> {
    Ok(Json(teams.members(&scope).await?))
}

/// Add a member
#[utoipa::path(post, path = "/teams/{team_id}/members", params(TeamPath), request_body = NewMember,
    responses((status = 204)))]
async fn add_member(
    State(teams): State<Arc<Teams>>,
    admin: Admin,
    Json(new): Json<NewMember>,
) -> Result<StatusCode, ApiError> {
    teams.grant(&admin, &new.user_id, new.relation).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Remove a member, whose conversations in the team stay, closed to everyone
#[utoipa::path(delete, path = "/teams/{team_id}/members/{user_id}", params(TeamPath, NamedMember),
    responses((status = 202, body = Removal)))]
async fn remove_member(
    State(teams): State<Arc<Teams>>,
    admin: Admin,
    Path(NamedMember { user_id }): Path<NamedMember>,
) -> Result<(StatusCode, Json<Removal>), ApiError> {
    let user_id = teams.revoke(&admin, &user_id, None).await?;
    Ok((
        StatusCode::ACCEPTED,
        Json(Removal { status: "accepted", team_id: admin.team_id().into(), user_id }),
    ))
}

/// Grant a role; roles add up
#[utoipa::path(post, path = "/teams/{team_id}/members/{user_id}/roles", params(TeamPath, NamedMember),
    request_body = TeamGrant, responses((status = 204)))]
async fn grant_team_role(
    State(teams): State<Arc<Teams>>,
    admin: Admin,
    Path(NamedMember { user_id }): Path<NamedMember>,
    Json(TeamGrant { relation }): Json<TeamGrant>,
) -> Result<StatusCode, ApiError> {
    teams.grant(&admin, &user_id, relation).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Revoke a role
#[utoipa::path(delete, path = "/teams/{team_id}/members/{user_id}/roles/{relation}",
    params(TeamPath, NamedMember, ("relation" = Role, Path)), responses((status = 204)))]
async fn revoke_team_role(
    State(teams): State<Arc<Teams>>,
    admin: Admin,
    Path(RolePath { user_id, relation }): Path<RolePath>,
) -> Result<StatusCode, ApiError> {
    teams.revoke(&admin, &user_id, Some(relation)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Make a member the admin of a team whose admins are all disabled
#[utoipa::path(post, path = "/teams/{team_id}/rescue-admin", params(TeamPath), request_body = NamedMember,
    responses((status = 204)))]
async fn rescue_admin(
    State(teams): State<Arc<Teams>>,
    admin: PlatformAdmin,
    Path(team_id): Path<String>,
    Json(NamedMember { user_id }): Json<NamedMember>,
) -> Result<StatusCode, ApiError> {
    teams.rescue(&admin, &team_id, &user_id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Create a service account, for whose tokens the team's admins answer
#[utoipa::path(post, path = "/teams/{team_id}/service-accounts", params(TeamPath), request_body = NewServiceAccount,
    responses((status = 201, body = User)))]
async fn create_service_account(
    State(teams): State<Arc<Teams>>,
    admin: Admin,
    Json(new): Json<NewServiceAccount>,
) -> Result<(StatusCode, Json<User>), ApiError> {
    Ok((StatusCode::CREATED, Json(teams.add_service_account(&admin, new).await?)))
}
