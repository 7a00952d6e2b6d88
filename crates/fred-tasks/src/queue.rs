//! The task table.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};

use fred_access::{RecordedScope, Scope};
use fred_store::{DataLock, Db, JsonText, Millis, Tx, new_id};
use tokio::sync::Notify;

use crate::{Job, lease::LEASE_TIME};

const KEEP_ENDED: Duration = Duration::from_secs(7 * 24 * 3600);

#[derive(Clone)]
pub struct Tasks {
    pub(crate) db: Db,
    bells: Arc<Mutex<HashMap<&'static str, Arc<Notify>>>>,
}

#[derive(sqlx::FromRow)]
pub(crate) struct Claimed {
    pub id: String,
    #[sqlx(flatten)]
    pub scope: RecordedScope,
    pub job: String,
    pub attempts: i64,
    pub lease_epoch: i64,
}

impl Tasks {
    /// Holding the data folder proves that every earlier worker is dead, so their leases end now.
    pub async fn open(db: Db, _owner: &DataLock) -> sqlx::Result<Self> {
        let mut tx = db.write().await?;
        sqlx::query(
            "UPDATE tasks SET due_at = created_at
             WHERE state IN ('pending', 'running') AND due_at > $1",
        )
        .bind(Millis::now())
        .execute(&mut *tx)
        .await?;
        tx.commit().await?;
        Ok(Self { db, bells: Arc::default() })
    }

    /// Returns the task's id.
    pub async fn enqueue<J: Job>(
        &self,
        tx: &mut Tx,
        scope: &Scope,
        job: &J,
    ) -> sqlx::Result<String> {
        tx.wake_on_commit(&self.bell(J::KIND));
        Self::insert(tx, scope, job, Millis::now()).await
    }

    /// For clearing up after work that the process may not live to finish. Opening the queue makes it due.
    pub async fn enqueue_for_next_start<J: Job>(
        &self,
        scope: &Scope,
        job: &J,
    ) -> sqlx::Result<String> {
        let mut tx = self.db.write().await?;
        let id = Self::insert(&mut tx, scope, job, Millis(i64::MAX)).await?;
        tx.commit().await.map(|()| id)
    }

    pub async fn withdraw(&self, id: &str) -> sqlx::Result<()> {
        let mut tx = self.db.write().await?;
        sqlx::query("DELETE FROM tasks WHERE id = $1 AND state = 'pending'")
            .bind(id)
            .execute(&mut *tx)
            .await?;
        tx.commit().await
    }

    async fn insert<J: Job>(
        tx: &mut Tx,
        scope: &Scope,
        job: &J,
        due_at: Millis,
    ) -> sqlx::Result<String> {
        let id = new_id();
        sqlx::query(
            "INSERT INTO tasks (id, team_id, user_id, kind, job, state, due_at, created_at)
             VALUES ($1, $2, $3, $4, $5, 'pending', $6, $7)",
        )
        .bind(&id)
        .bind(scope.team_id())
        .bind(scope.user_id())
        .bind(J::KIND)
        .bind(JsonText(job))
        .bind(due_at)
        .bind(Millis::now())
        .execute(&mut **tx)
        .await?;
        Ok(id)
    }

    /// Hands back the tasks that an orderly stop cut short, without counting the attempt.
    pub async fn release_all(&self, _owner: &DataLock) -> sqlx::Result<()> {
        let mut tx = self.db.write().await?;
        sqlx::query(
            "UPDATE tasks SET state = 'pending', attempts = attempts - 1, due_at = created_at
             WHERE state IN ('pending', 'running') AND state = 'running'",
        )
        .execute(&mut *tx)
        .await?;
        tx.commit().await
    }

    pub async fn forget_ended(&self) -> sqlx::Result<()> {
        let mut tx = self.db.write().await?;
        sqlx::query("DELETE FROM tasks WHERE state IN ('succeeded', 'failed') AND due_at < $1")
            .bind(Millis::now() - KEEP_ENDED)
            .execute(&mut *tx)
            .await?;
        tx.commit().await
    }

    pub(crate) fn bell(&self, kind: &'static str) -> Arc<Notify> {
        self.bells.lock().unwrap_or_else(PoisonError::into_inner).entry(kind).or_default().clone()
    }

    /// Whether a task is waiting to start, or has outlived its lease.
    pub(crate) async fn any_due(&self, kind: &str) -> sqlx::Result<bool> {
        let due = sqlx::query(
            "SELECT 1 FROM tasks
             WHERE kind = $1 AND state IN ('pending', 'running') AND due_at <= $2 LIMIT 1",
        );
        Ok(due.bind(kind).bind(Millis::now()).fetch_optional(self.db.read()).await?.is_some())
    }

    pub(crate) async fn claim(&self, kind: &str, at_most: usize) -> sqlx::Result<Vec<Claimed>> {
        let mut tx = self.db.write().await?;
        let now = Millis::now();
        // PostgreSQL rechecks only the outer condition after waiting for a row, hence the repeat.
        let claimed = sqlx::query_as(
            "UPDATE tasks SET state = 'running', attempts = attempts + 1,
                              lease_epoch = lease_epoch + 1, due_at = $3
             WHERE due_at <= $2 AND state <> 'succeeded' AND state <> 'failed' AND id IN (
                 SELECT id FROM tasks
                 WHERE kind = $1 AND state IN ('pending', 'running') AND due_at <= $2
                 ORDER BY due_at LIMIT $4)
             RETURNING id, team_id, user_id, job, attempts, lease_epoch",
        )
        .bind(kind)
        .bind(now)
        .bind(now + LEASE_TIME)
        .bind(at_most as i64)
        .fetch_all(&mut *tx)
        .await?;
        tx.commit().await?;
        Ok(claimed)
    }
}
