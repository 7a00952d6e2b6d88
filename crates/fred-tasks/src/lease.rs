//! A worker's hold on one task.

use std::time::Duration;

use fred_store::{Db, Millis, Tx};

use crate::TaskError;

pub(crate) const LEASE_TIME: Duration = Duration::from_secs(60);

pub struct Lease {
    pub(crate) db: Db,
    pub(crate) task_id: String,
    pub(crate) epoch: i64,
}

/// Proof that the task's success is stored. Only [`Lease::finish`] gives one.
pub struct Done(());

pub(crate) enum Next<'a> {
    Running,
    Retry { after: Duration, error: &'a str },
    Succeeded,
    Failed { error: &'a str },
}

impl Lease {
    /// Commits a step. It is progress, so earlier attempts no longer count against the task.
    pub async fn commit(&self, mut tx: Tx) -> Result<(), TaskError> {
        sqlx::query("UPDATE tasks SET attempts = 1 WHERE id = $1")
            .bind(&self.task_id)
            .execute(&mut *tx)
            .await?;
        self.advance(tx, Next::Running).await
    }

    /// Commits the last step together with the task's success.
    pub async fn finish(&self, tx: Tx) -> Result<Done, TaskError> {
        self.advance(tx, Next::Succeeded).await.map(Done)
    }

    /// Commits `tx` if the lease still holds, and otherwise rolls it back.
    pub(crate) async fn advance(&self, mut tx: Tx, next: Next<'_>) -> Result<(), TaskError> {
        let (state, delay, error) = match next {
            Next::Running => ("running", LEASE_TIME, None),
            Next::Retry { after, error } => ("pending", after, Some(error)),
            Next::Succeeded => ("succeeded", Duration::ZERO, None),
            Next::Failed { error } => ("failed", Duration::ZERO, Some(error)),
        };
        let update = sqlx::query(
            "UPDATE tasks SET state = $1, due_at = $2, error = $3
             WHERE id = $4 AND lease_epoch = $5 AND state = 'running'",
        )
        .bind(state)
        .bind(Millis::now() + delay)
        .bind(error)
        .bind(&self.task_id)
        .bind(self.epoch);
        if update.execute(&mut *tx).await?.rows_affected() == 0 {
            return Err(TaskError::Transient(
                "the task's lease has passed to another worker".into(),
            ));
        }
        Ok(tx.commit().await?)
    }
}
