//! Secrets that stand for a user. Each is random, so a plain digest is all that must be stored.

use std::time::Duration;

use fred_store::{Millis, Tx, new_id, sha256_hex, stored_by_name};
use serde::{Deserialize, Serialize};

use crate::{Access, AccountError, Caller, PlatformRole};

/// Marks a secret as Fred's, for people and for scanners.
pub(crate) const PREFIX: &str = "fred_";
const COOKIE_IDLE_TIME: Duration = Duration::from_hours(8);
/// A cookie's idle limit moves in these steps, which spares most requests a write.
const COOKIE_RENEWAL_STEP: Duration = Duration::from_mins(10);

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    Cookie,
    Token,
    Invitation,
}

stored_by_name!(Kind);

pub(crate) struct NewCredential<'a> {
    pub kind: Kind,
    pub user_id: &'a str,
    /// `None` when it is the user, by password or by invitation.
    pub issuer: Option<&'a Caller>,
    pub lifetime: Duration,
    pub name: &'a str,
    pub only_team: Option<&'a str>,
    pub is_read_only: bool,
}

pub(crate) struct Issued {
    pub id: String,
    pub secret: String,
    pub expires_at: Millis,
}

#[derive(sqlx::FromRow)]
struct Valid {
    id: String,
    user_id: String,
    team_id: Option<String>,
    is_read_only: i64,
    expires_at: Millis,
    valid_until: Millis,
    platform_role: Option<PlatformRole>,
}

impl<'a> NewCredential<'a> {
    pub fn new(kind: Kind, user_id: &'a str, lifetime: Duration) -> Self {
        Self {
            kind,
            user_id,
            issuer: None,
            lifetime,
            name: "",
            only_team: None,
            is_read_only: false,
        }
    }

    /// Also clears away the user's expired ones.
    pub async fn issue(self, tx: &mut Tx) -> Result<Issued, AccountError> {
        // The write keeps the user from being disabled until this is committed.
        let enabled =
            sqlx::query("UPDATE users SET is_disabled = 0 WHERE id = $1 AND is_disabled = 0");
        if enabled.bind(self.user_id).execute(&mut **tx).await?.rows_affected() == 0 {
            return Err(AccountError::Disabled);
        }
        let now = Millis::now();
        let expired =
            sqlx::query("DELETE FROM credentials WHERE user_id = $1 AND valid_until <= $2");
        expired.bind(self.user_id).bind(now).execute(&mut **tx).await?;

        let parent =
            sqlx::query_as("SELECT id, expires_at FROM credentials WHERE id = $1 AND kind = $2");
        let shown = self.issuer.and_then(|issuer| issuer.credential_id.as_deref());
        let parent: Option<(String, Millis)> =
            parent.bind(shown).bind(Kind::Token).fetch_optional(&mut **tx).await?;
        let (parent_id, latest) = parent.unzip();
        let expires_at = latest.into_iter().fold(now + self.lifetime, Ord::min);

        let issued = Issued { id: new_id(), secret: new_secret(), expires_at };
        sqlx::query(
            "INSERT INTO credentials (id, digest, kind, user_id, name, team_id, is_read_only, created_at,
                                      expires_at, valid_until, issued_by, parent_id)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)",
        )
        .bind(&issued.id)
        .bind(sha256_hex(&issued.secret))
        .bind(self.kind)
        .bind(self.user_id)
        .bind(self.name)
        .bind(self.only_team)
        .bind(i64::from(self.is_read_only))
        .bind(now)
        .bind(issued.expires_at)
        .bind(self.kind.valid_until(issued.expires_at))
.bind(self.issuer.map_or(self.user_id, Caller::user_id))
.bind(parent_id)
        .execute(&mut **tx)
        .await?;
        Ok(issued)
    }
}

impl Kind {
    /// If it is not used again from now on.
    fn valid_until(self, expires_at: Millis) -> Millis {
        match self {
            Self::Cookie => expires_at.min(Millis::now() + COOKIE_IDLE_TIME),
            Self::Token | Self::Invitation => expires_at,
        }
    }
}

impl Access {
    /// `None` if it is unknown, of another kind or expired. A disabled user has none.
    pub(crate) async fn verify(&self, kind: Kind, secret: &str) -> sqlx::Result<Option<Caller>> {
        let valid: Option<Valid> = sqlx::query_as(
            "SELECT c.id, c.user_id, c.team_id, c.is_read_only, c.expires_at, c.valid_until,
                    (SELECT MIN(role) FROM platform_roles WHERE user_id = c.user_id) AS platform_role
             FROM credentials c WHERE c.digest = $1 AND c.kind = $2 AND c.valid_until > $3",
        )
        .bind(sha256_hex(secret))
        .bind(kind)
        .bind(Millis::now())
        .fetch_optional(self.db.read())
        .await?;
        let Some(valid) = valid else { return Ok(None) };

        let renewed = kind.valid_until(valid.expires_at);
        if renewed > valid.valid_until + COOKIE_RENEWAL_STEP {
            let mut tx = self.db.write().await?;
            let renewal = sqlx::query("UPDATE credentials SET valid_until = $1 WHERE id = $2");
            renewal.bind(renewed).bind(&valid.id).execute(&mut *tx).await?;
            tx.commit().await?;
        }
        Ok(Some(Caller {
            user_id: valid.user_id,
            platform_role: valid.platform_role,
            credential_id: Some(valid.id),
            only_team: valid.team_id,
            is_read_only: valid.is_read_only != 0,
        }))
    }

    /// Whether what the caller showed earlier would still be accepted.
    pub(crate) async fn is_still_valid(&self, caller: &Caller) -> sqlx::Result<bool> {
        let Some(id) = &caller.credential_id else { return Ok(true) };
        let valid = sqlx::query("SELECT 1 FROM credentials WHERE id = $1 AND valid_until > $2");
        Ok(valid.bind(id).bind(Millis::now()).fetch_optional(self.db.read()).await?.is_some())
    }
}

/// The user's own, and those that they made for others.
pub(crate) async fn revoke_all(tx: &mut Tx, user_id: &str) -> sqlx::Result<()> {
    let all = sqlx::query("DELETE FROM credentials WHERE user_id = $1 OR issued_by = $1");
    all.bind(user_id).execute(&mut **tx).await.map(drop)
}

pub(crate) fn new_secret() -> String {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).expect("the system gives random bytes");
    format!("{PREFIX}{}", base16ct::lower::encode_string(&bytes))
}
