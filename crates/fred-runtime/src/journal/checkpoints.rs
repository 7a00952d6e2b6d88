//! Checkpoints are the journal's entries, seen as the states that a session went through.
//! Nothing is kept beside them, so the counts of blobs and pending writes that clients read are 0.

use fred_access::{Action, Scope, audit};
use fred_store::Millis;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Journal, entry::checkpoint_id};
use crate::error::RuntimeError;

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub(crate) struct CheckpointThread {
    session_id: String,
    #[schema(value_type = String)]
    first_created_at: Millis,
    #[schema(value_type = String)]
    latest_created_at: Millis,
    checkpoint_count: i64,
    checkpoint_bytes_total: i64,
    #[sqlx(skip)]
    blob_count: i64,
    #[sqlx(skip)]
    blob_bytes_total: i64,
    #[sqlx(skip)]
    pending_write_count: i64,
}

#[derive(Default, Serialize, ToSchema)]
pub(crate) struct CheckpointStats {
    thread_count: i64,
    checkpoint_count: i64,
    checkpoint_bytes_approx: i64,
    blob_count: i64,
    blob_bytes_approx: i64,
    pending_write_count: i64,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct Checkpoint {
    checkpoint_id: String,
    parent_checkpoint_id: Option<String>,
    #[schema(value_type = String)]
    created_at: Millis,
    /// The entry's rank in the session.
    step: i64,
    /// `input` for what the user sent, else `loop`.
    source: &'static str,
    /// The entry's kind.
    node_names: Vec<String>,
    checkpoint_bytes: i64,
    pending_write_count: i64,
    metadata: CheckpointMetadata,
}

#[derive(Serialize, ToSchema)]
struct CheckpointMetadata {
    exchange_id: String,
}

impl Journal {
    /// The most recently used first.
    pub(crate) async fn checkpoint_threads(
        &self,
        scope: &Scope,
        limit: i64,
    ) -> sqlx::Result<Vec<CheckpointThread>> {
        sqlx::query_as(
            "SELECT s.id AS session_id, MIN(j.created_at) AS first_created_at, MAX(j.created_at) AS latest_created_at,
                    COUNT(*) AS checkpoint_count,
                    SUM(octet_length(j.step) + octet_length(j.sources)) AS checkpoint_bytes_total
             FROM (SELECT id, first_checkpoint FROM sessions
                   WHERE user_id = $1 AND team_id = $2 AND deleted_at IS NULL AND first_checkpoint < next_rank
                     AND id NOT LIKE '%:%'
                   ORDER BY updated_at DESC LIMIT $3) AS s
             JOIN journal j ON j.session_id = s.id AND j.rank >= s.first_checkpoint
             GROUP BY s.id ORDER BY latest_created_at DESC",
        )
        .bind(scope.user_id())
        .bind(scope.team_id())
        .bind(limit)
        .fetch_all(self.db.read())
        .await
    }

    pub(crate) async fn checkpoint_stats(&self, scope: &Scope) -> sqlx::Result<CheckpointStats> {
        let threads = self.checkpoint_threads(scope, i64::MAX).await?;
        Ok(CheckpointStats {
            thread_count: threads.len() as i64,
            checkpoint_count: threads.iter().map(|thread| thread.checkpoint_count).sum(),
            checkpoint_bytes_approx: threads
                .iter()
                .map(|thread| thread.checkpoint_bytes_total)
                .sum(),
            ..CheckpointStats::default()
        })
    }

    /// The newest first.
    pub(crate) async fn checkpoints(
        &self,
        scope: &Scope,
        session_id: &str,
    ) -> sqlx::Result<Vec<Checkpoint>> {
        let rows: Vec<(i64, String, Millis, String, i64)> = sqlx::query_as(
            "SELECT j.rank, j.exchange_id, j.created_at, j.kind,
                    CAST(octet_length(j.step) + octet_length(j.sources) AS BIGINT)
             FROM sessions s JOIN journal j ON j.session_id = s.id AND j.rank >= s.first_checkpoint
             WHERE s.id = $1 AND s.user_id = $2 AND s.team_id = $3 AND s.deleted_at IS NULL
             ORDER BY j.rank",
        )
        .bind(session_id)
        .bind(scope.user_id())
        .bind(scope.team_id())
        .fetch_all(self.db.read())
        .await?;

        let mut parent = None;
        let checkpoints = rows.into_iter().map(|(rank, exchange_id, created_at, kind, bytes)| {
            let id = checkpoint_id(&exchange_id, rank);
            Checkpoint {
                parent_checkpoint_id: parent.replace(id.clone()),
                checkpoint_id: id,
                created_at,
                step: rank,
                source: if matches!(&*kind, "question" | "response") { "input" } else { "loop" },
                node_names: vec![kind],
                checkpoint_bytes: bytes,
                pending_write_count: 0,
                metadata: CheckpointMetadata { exchange_id },
            }
        });
        let mut checkpoints: Vec<_> = checkpoints.collect();
        checkpoints.reverse();
        Ok(checkpoints)
    }

    /// Agents forget the session so far, and a pause in it is refused. Its history stays.
    pub(crate) async fn delete_checkpoints(
        &self,
        scope: &Scope,
        session_id: &str,
    ) -> Result<i64, RuntimeError> {
        self.refuse_pause(scope, session_id).await?;
        let mut tx = self.db.write().await?;
        let session: Option<(i64, i64, Option<String>)> = sqlx::query_as(
            "SELECT first_checkpoint, next_rank, open_exchange_id FROM sessions
             WHERE id = $1 AND user_id = $2 AND team_id = $3 AND deleted_at IS NULL",
        )
        .bind(session_id)
        .bind(scope.user_id())
        .bind(scope.team_id())
        .fetch_optional(&mut *tx)
        .await?;
        let Some((first, end, open_exchange_id)) = session else { return Ok(0) };
        if open_exchange_id.is_some() {
            return Err(RuntimeError::SessionBusy);
        }
        let forget = sqlx::query("UPDATE sessions SET first_checkpoint = $1 WHERE id = $2");
        forget.bind(end).bind(session_id).execute(&mut *tx).await?;
        audit(&mut tx, scope, Action::CheckpointsDeleted, session_id).await?;
        tx.commit().await?;
        Ok(end - first)
    }
}
