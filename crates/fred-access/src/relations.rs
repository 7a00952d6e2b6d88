//! Who holds which role in which team. Every change to that passes here, with its audit row.

use fred_store::Tx;

use crate::{Access, Action, Caller, Role, audit::insert};

/// Changes one team's roles in a transaction, in the name of `by`. Whoever builds one has checked
/// the right to: as the team's admin, as its founder or rescuer, or by joining an open team.
pub struct Roster<'a> {
    pub tx: &'a mut Tx,
    pub team_id: &'a str,
    pub by: &'a str,
}

impl Roster<'_> {
    pub async fn grant(&mut self, user_id: &str, role: Role) -> sqlx::Result<()> {
        let sql = "INSERT INTO team_roles (user_id, team_id, role) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
        self.change(sql, Action::RoleGranted, user_id, role).await
    }

    pub async fn revoke(&mut self, user_id: &str, role: Role) -> sqlx::Result<()> {
        let sql = "DELETE FROM team_roles WHERE user_id = $1 AND team_id = $2 AND role = $3";
        self.change(sql, Action::RoleRevoked, user_id, role).await?;

        // An admin's tokens for service accounts end with that role, and one's own with the last role.
        let (was_admin, has_left) = (role == Role::Admin, self.roles_of(user_id).await?.is_empty());
        sqlx::query(
            "DELETE FROM credentials WHERE team_id = $1
               AND (($3 = 1 AND issued_by = $2 AND user_id <> $2) OR ($4 = 1 AND user_id = $2))",
        )
        .bind(self.team_id)
        .bind(user_id)
        .bind(i64::from(was_admin))
        .bind(i64::from(has_left))
        .execute(&mut **self.tx)
        .await
        .map(drop)
    }

    pub async fn roles_of(&mut self, user_id: &str) -> sqlx::Result<Vec<Role>> {
        let roles = sqlx::query_scalar(ROLES).bind(user_id).bind(self.team_id);
        roles.fetch_all(&mut **self.tx).await
    }

    /// One who is not disabled.
    pub async fn has_admin(&mut self) -> sqlx::Result<bool> {
        let admin = sqlx::query(
            "SELECT 1 FROM team_roles r LEFT JOIN users u ON u.id = r.user_id
             WHERE r.team_id = $1 AND r.role = $2 AND COALESCE(u.is_disabled, 0) = 0 LIMIT 1",
        );
        Ok(admin
            .bind(self.team_id)
            .bind(Role::Admin)
            .fetch_optional(&mut **self.tx)
            .await?
            .is_some())
    }

    pub async fn audit(&mut self, action: Action, subject_id: &str) -> sqlx::Result<()> {
        insert(self.tx, self.team_id, self.by, action, subject_id).await
    }

    async fn change(
        &mut self,
        sql: &'static str,
        action: Action,
        user_id: &str,
        role: Role,
    ) -> sqlx::Result<()> {
        let change = sqlx::query(sql).bind(user_id).bind(self.team_id).bind(role);
        if change.execute(&mut **self.tx).await?.rows_affected() > 0 {
            self.audit(action, &relation(role, user_id)).await?;
        }
        Ok(())
    }
}

const ROLES: &str = "SELECT role FROM team_roles WHERE user_id = $1 AND team_id = $2";

impl Access {
    /// In a shared team.
    pub(crate) async fn stored_roles(
        &self,
        caller: &Caller,
        team_id: &str,
    ) -> sqlx::Result<Vec<Role>> {
        sqlx::query_scalar(ROLES)
            .bind(caller.user_id())
            .bind(team_id)
            .fetch_all(self.db.read())
            .await
    }
}

/// The subject of an audit row: `team_editor:USER`.
pub(crate) fn relation(role: impl serde::Serialize, user_id: &str) -> String {
    format!("{}:{user_id}", serde_json::json!(role).as_str().unwrap_or_default())
}
