//! Creating, describing, finding and joining teams.

use std::sync::Arc;

use axum::{extract::State, http::StatusCode};
use fred_access::{
    AccessError, Action, AdministerTeam, Caller, Granted, Person, PlatformAdmin, PlatformRole,
    Role, Roster, Scope, TeamPath, User, audit, permission_names, personal_team_id,
};
use fred_http::{ApiError, Json, Path};
use fred_store::{Millis, new_id, stored_by_name};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{TeamError, Teams, members::may_hold};
use crate::{Line, Text};

const MAX_FIRST_ADMINS: usize = 100;

pub(super) fn routes() -> OpenApiRouter<Arc<Teams>> {
    OpenApiRouter::new()
        .routes(routes!(bootstrap))
        .routes(routes!(list_teams, create_team))
        .routes(routes!(list_all_teams))
        .routes(routes!(get_team, update_team))
        .routes(routes!(join_team))
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum JoiningMode {
    /// Anyone with an account may see it, and join it as a member.
    Open,
    InviteOnly,
}

stored_by_name!(JoiningMode);

#[derive(Clone, Serialize, ToSchema, sqlx::FromRow)]
struct TeamInfo {
    id: String,
    name: String,
    description: Option<String>,
    joining_mode: JoiningMode,
}

#[derive(Clone, Serialize, ToSchema)]
struct Team {
    #[serde(flatten)]
    info: TeamInfo,
    is_member: bool,
    my_relations: Vec<Role>,
    permissions: Vec<&'static str>,
}

/// A team, once for each of the caller's roles in it.
#[derive(sqlx::FromRow)]
struct Row {
    #[sqlx(flatten)]
    info: TeamInfo,
    role: Option<Role>,
}

#[derive(Serialize, ToSchema)]
struct Bootstrap {
    current_user: User,
    active_team: Team,
    /// The personal one first.
    available_teams: Vec<Team>,
    permissions: PlatformPermissions,
}

#[derive(Serialize, ToSchema)]
struct PlatformPermissions {
    is_platform_admin: bool,
    is_platform_observer: bool,
    can_create_team: bool,
}

#[derive(Deserialize, ToSchema)]
struct NewTeam {
    #[schema(value_type = String)]
    name: Line<180>,
    /// Ids or usernames, 1 to 100. The creator is a member only if named here.
    initial_team_admin_ids: Vec<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct TeamChange {
    #[schema(value_type = Option<String>)]
    description: Option<Text<180>>,
    joining_mode: Option<JoiningMode>,
}

impl Team {
    fn new(info: TeamInfo, my_relations: Vec<Role>) -> Self {
        let is_member = !my_relations.is_empty();
        let permissions = if is_member { permission_names(&my_relations) } else { Vec::new() };
        Self { info, is_member, my_relations, permissions }
    }

    fn personal(user_id: &str) -> Self {
        let (id, name) = (personal_team_id(user_id), "Personal".into());
        Self::new(
            TeamInfo { id, name, description: None, joining_mode: JoiningMode::InviteOnly },
            vec![Role::Editor],
        )
    }
}

impl Teams {
    /// The personal one first. One query, however many there are.
    async fn own(&self, user_id: &str) -> sqlx::Result<Vec<Team>> {
        let sql = "SELECT t.id, t.name, t.description, t.joining_mode, r.role
            FROM team_roles r JOIN teams t ON t.id = r.team_id WHERE r.user_id = $1 ORDER BY t.name_key, r.role";
        let shared = group(sqlx::query_as(sql).bind(user_id).fetch_all(self.db.read()).await?);
        Ok([Team::personal(user_id)].into_iter().chain(shared).collect())
    }

    async fn shared(&self, user_id: &str, mode: Option<JoiningMode>) -> sqlx::Result<Vec<Team>> {
        let sql = "SELECT t.id, t.name, t.description, t.joining_mode, r.role
            FROM teams t LEFT JOIN team_roles r ON r.team_id = t.id AND r.user_id = $1
            WHERE t.joining_mode = COALESCE($2, t.joining_mode) ORDER BY t.name_key, r.role";
        Ok(group(sqlx::query_as(sql).bind(user_id).bind(mode).fetch_all(self.db.read()).await?))
    }

    async fn describe(&self, scope: &Scope) -> Result<Team, TeamError> {
        let own = self.own(scope.user_id()).await?;
        Ok(own
            .into_iter()
            .find(|team| team.info.id == scope.team_id())
            .ok_or(AccessError::NotMember)?)
    }

    fn may_create(&self, caller: &Caller, own: &[Team]) -> bool {
        let is_team_admin = || own.iter().any(|team| team.my_relations.contains(&Role::Admin));
        caller.platform_role() == Some(PlatformRole::PlatformAdmin)
            || self.settings.team_admins_may_create && is_team_admin()
    }

    async fn create(&self, caller: &Caller, new: NewTeam) -> Result<Team, TeamError> {
        if !self.may_create(caller, &self.own(caller.user_id()).await?) {
            return Err(AccessError::NotGranted("create a team; ask a platform admin").into());
        }
        let (id, mut admins) = (new_id(), Vec::new());
        for admin in &new.initial_team_admin_ids {
            let admin = User::find(&self.access, admin).await?;
            admins.push(may_hold(admin, &id, Role::Admin)?.id);
        }
        let info = TeamInfo {
            id,
            name: String::from(&*new.name),
            description: None,
            joining_mode: JoiningMode::InviteOnly,
        };

        let mut tx = self.db.write().await?;
        let insert = sqlx::query(
            "INSERT INTO teams (id, name, name_key, joining_mode, created_at) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT DO NOTHING",
        );
        let insert = insert
            .bind(&info.id)
            .bind(&info.name)
            .bind(info.name.to_lowercase())
            .bind(info.joining_mode);
        if insert.bind(Millis::now()).execute(&mut *tx).await?.rows_affected() == 0 {
            return Err(TeamError::NameTaken);
        }
        let mut roster = Roster { tx: &mut tx, team_id: &info.id, by: caller.user_id() };
        roster.audit(Action::TeamCreated, &info.id).await?;
        for admin in &admins {
            roster.grant(admin, Role::Admin).await?;
        }
        let roles = roster.roles_of(caller.user_id()).await?;
        tx.commit().await?;
        Ok(Team::new(info, roles))
    }

    async fn update(
        &self,
        admin: &Granted<AdministerTeam>,
        change: TeamChange,
    ) -> Result<Team, TeamError> {
        let mut tx = self.db.write().await?;
        sqlx::query(
            "UPDATE teams SET description = COALESCE($1, description), joining_mode = COALESCE($2, joining_mode)
             WHERE id = $3",
        )
        .bind(change.description.as_deref())
        .bind(change.joining_mode)
        .bind(admin.team_id())
        .execute(&mut *tx)
        .await?;
        audit(&mut tx, admin, Action::TeamChanged, admin.team_id()).await?;
        tx.commit().await?;
        self.describe(admin).await
    }

    async fn join(&self, caller: &Caller, team_id: &str) -> Result<Team, TeamError> {
        let mut tx = self.db.write().await?;
        let open = sqlx::query("SELECT 1 FROM teams WHERE id = $1 AND joining_mode = $2");
        open.bind(team_id)
            .bind(JoiningMode::Open)
            .fetch_optional(&mut *tx)
            .await?
            .ok_or(TeamError::NotOpen)?;
        Roster { tx: &mut tx, team_id, by: caller.user_id() }
            .grant(caller.user_id(), Role::Member)
            .await?;
        tx.commit().await?;
        self.describe(&self.access.scope(caller, Some(team_id)).await?).await
    }
}

fn group(rows: Vec<Row>) -> Vec<Team> {
    let teams = rows.chunk_by(|one, next| one.info.id == next.info.id);
    teams
        .map(|rows| {
            Team::new(rows[0].info.clone(), rows.iter().filter_map(|row| row.role).collect())
        })
        .collect()
}

/// Learn who you are, and your teams and rights
#[utoipa::path(get, path = "/frontend/bootstrap", responses((status = 200, body = Bootstrap)))]
async fn bootstrap(
    State(teams): State<Arc<Teams>>,
    Person(caller): Person,
) -> Result<Json<Bootstrap>, ApiError> {
    let available_teams = teams.own(caller.user_id()).await.map_err(ApiError::internal)?;
    Ok(Json(Bootstrap {
        current_user: User::find(&teams.access, caller.user_id()).await?,
        active_team: Team::personal(caller.user_id()),
        permissions: PlatformPermissions {
            is_platform_admin: caller.platform_role() == Some(PlatformRole::PlatformAdmin),
            is_platform_observer: caller.platform_role().is_some(),
            can_create_team: teams.may_create(&caller, &available_teams),
        },
        available_teams,
    }))
}

/// List your teams, and then the open ones that you may join
#[utoipa::path(get, path = "/teams", responses((status = 200, body = Vec<Team>)))]
async fn list_teams(
    State(teams): State<Arc<Teams>>,
    Person(caller): Person,
) -> Result<Json<Vec<Team>>, ApiError> {
    let mut listed = teams.own(caller.user_id()).await.map_err(ApiError::internal)?;
    let open = teams
        .shared(caller.user_id(), Some(JoiningMode::Open))
        .await
        .map_err(ApiError::internal)?;
    listed.extend(open.into_iter().filter(|team| !team.is_member));
    Ok(Json(listed))
}

/// List every shared team
#[utoipa::path(get, path = "/teams/all", responses((status = 200, body = Vec<Team>)))]
async fn list_all_teams(
    State(teams): State<Arc<Teams>>,
    admin: PlatformAdmin,
) -> Result<Json<Vec<Team>>, ApiError> {
    teams.shared(admin.caller().user_id(), None).await.map(Json).map_err(ApiError::internal)
}

/// Create a shared team
#[utoipa::path(post, path = "/teams", request_body = NewTeam, responses((status = 201, body = Team)))]
async fn create_team(
    State(teams): State<Arc<Teams>>,
    Person(caller): Person,
    Json(new): Json<NewTeam>,
) -> Result<(StatusCode, Json<Team>), ApiError> {
    if !(1..=MAX_FIRST_ADMINS).contains(&new.initial_team_admin_ids.len()) {
        let message = format!("name 1 to {MAX_FIRST_ADMINS} admins");
        return Err(ApiError::invalid(&["body", "initial_team_admin_ids"], message));
    }
    Ok((StatusCode::CREATED, Json(teams.create(&caller, new).await?)))
}

/// Describe one of your teams
#[utoipa::path(get, path = "/teams/{team_id}", params(TeamPath), responses((status = 200, body = Team)))]
async fn get_team(State(teams): State<Arc<Teams>>, scope: Scope) -> Result<Json<Team>, ApiError> {
    Ok(Json(teams.describe(&scope).await?))
}

/// Change a team's description, or who may join it
#[utoipa::path(patch, path = "/teams/{team_id}", params(TeamPath), request_body = TeamChange,
    responses((status = 200, body = Team)))]
async fn update_team(
    State(teams): State<Arc<Teams>>,
    admin: Granted<AdministerTeam>,
    Json(change): Json<TeamChange>,
) -> Result<Json<Team>, ApiError> {
    Ok(Json(teams.update(&admin, change).await?))
}

/// Join an open team
#[utoipa::path(post, path = "/teams/{team_id}/join", params(TeamPath), responses((status = 200, body = Team)))]
async fn join_team(
    State(teams): State<Arc<Teams>>,
    Path(team_id): Path<String>,
    Person(caller): Person,
) -> Result<Json<Team>, ApiError> {
    Ok(Json(teams.join(&caller, &team_id).await?))
}
