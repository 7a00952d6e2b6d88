//! The outbox table. It spans teams; each entry carries the scope of the change that wrote it.

use fred_access::{RecordedScope, Scope};
use fred_store::{Db, Tx, new_id, with_list};

use super::{Indexer, sync::Indexed};

pub(super) const BATCH: usize = 500;

pub(super) struct Entry {
    pub id: String,
    pub scope: Scope,
    pub document_id: String,
}

#[derive(sqlx::FromRow)]
struct EntryRow {
    id: String,
    #[sqlx(flatten)]
    scope: RecordedScope,
    document_id: String,
}

impl Indexer {
    /// Call it in the transaction that changes what the index should hold for a document.
    pub async fn mark_stale(
        &self,
        tx: &mut Tx,
        scope: &Scope,
        document_id: &str,
    ) -> sqlx::Result<()> {
        sqlx::query(
            "INSERT INTO index_outbox (id, team_id, user_id, document_id) VALUES ($1, $2, $3, $4)",
        )
        .bind(new_id())
        .bind(scope.team_id())
        .bind(scope.user_id())
        .bind(document_id)
        .execute(&mut **tx)
        .await?;
        tx.wake_on_commit(&self.bell);
        Ok(())
    }
}

pub(super) async fn oldest(db: &Db) -> sqlx::Result<Vec<Entry>> {
    let rows = sqlx::query_as(
        "SELECT id, team_id, user_id, document_id FROM index_outbox ORDER BY id LIMIT $1",
    );
    let rows: Vec<EntryRow> = rows.bind(BATCH as i64).fetch_all(db.read()).await?;
    let entry = |row: EntryRow| Entry {
        id: row.id,
        scope: row.scope.resume(),
        document_id: row.document_id,
    };
    Ok(rows.into_iter().map(entry).collect())
}

pub(super) async fn newest(db: &Db) -> sqlx::Result<Option<String>> {
    sqlx::query_scalar("SELECT max(id) FROM index_outbox").fetch_one(db.read()).await
}

pub(super) async fn holds_any_up_to(db: &Db, id: &str) -> sqlx::Result<bool> {
    let any = sqlx::query("SELECT 1 FROM index_outbox WHERE id <= $1 LIMIT 1");
    Ok(any.bind(id).fetch_optional(db.read()).await?.is_some())
}

/// Whether replaying the outbox brings an index at `position` up to date: that position was the
/// last one acknowledged, or a crash came before it could be.
pub(super) async fn continues_from(db: &Db, position: &str) -> sqlx::Result<bool> {
    let known = sqlx::query(
        "SELECT 1 FROM index_position WHERE position = $1 UNION ALL SELECT 1 FROM index_outbox WHERE id = $1",
    );
    Ok(known.bind(position).fetch_optional(db.read()).await?.is_some())
}

/// Queues every document for an index that is empty.
pub(super) async fn refill(db: &Db) -> sqlx::Result<()> {
    let mut tx = db.write().await?;
    for statement in [
        "UPDATE index_position SET position = ''",
        "UPDATE documents SET state = 'queued' WHERE state IN ('searchable', 'ready')",
        "INSERT INTO index_outbox (id, team_id, user_id, document_id)
         SELECT id, team_id, 'fred', id FROM documents WHERE live_version_id IS NOT NULL
         ON CONFLICT DO NOTHING",
    ] {
        sqlx::query(statement).execute(&mut *tx).await?;
    }
    tx.commit().await
}

/// Documents change state here, so "ready" always means that a search finds them.
pub(super) async fn acknowledge(
    db: &Db,
    entries: &[Entry],
    position: &str,
    indexed: &[Indexed],
) -> sqlx::Result<()> {
    let mut tx = db.write().await?;
    sqlx::query("UPDATE index_position SET position = $1").bind(position).execute(&mut *tx).await?;
    let delete =
        sqlx::query(with_list("DELETE FROM index_outbox WHERE id IN ($1..)", entries.len()));
    entries.iter().fold(delete, |query, entry| query.bind(&entry.id)).execute(&mut *tx).await?;
    for document in indexed {
        sqlx::query("UPDATE documents SET state = $1 WHERE id = $2 AND latest_version_id = $3 AND state <> 'failed'")
            .bind(if document.has_vectors { "ready" } else { "searchable" })
            .bind(&document.id)
            .bind(&document.version_id)
            .execute(&mut *tx)
            .await?;
    }
    tx.commit().await
}
