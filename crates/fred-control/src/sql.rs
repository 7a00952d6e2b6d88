//! What the features' SQL shares.

use fred_access::Scope;
use fred_store::{Db, Tx};

/// Begins a transaction once the team's earlier ones have ended, so that what it reads is still
/// true when it writes. SQLite's one writer would be enough; PostgreSQL needs a row to lock.
pub(crate) async fn write_in_turn(db: &Db, scope: &Scope) -> sqlx::Result<Tx> {
    let mut tx = db.write().await?;
    sqlx::query(
        "INSERT INTO team_locks (team_id) VALUES ($1)
         ON CONFLICT (team_id) DO UPDATE SET team_id = excluded.team_id",
    )
    .bind(scope.team_id())
    .execute(&mut *tx)
    .await?;
    Ok(tx)
}
