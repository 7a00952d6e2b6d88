//! Claims and runs the tasks of one kind.

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures_util::FutureExt;
use tokio::{
    task::JoinSet,
    time::{sleep, timeout},
};

use crate::{
    Handler, Job, Lease, TaskError, Tasks,
    lease::{LEASE_TIME, Next},
    queue::Claimed,
};

/// New tasks ring a bell; polling finds retries and expired leases.
const POLL: Duration = Duration::from_secs(1);
const LONGEST_RETRY_DELAY: Duration = Duration::from_secs(300);

impl Tasks {
    /// Runs until dropped, which also stops the tasks in progress.
    pub async fn work<H: Handler>(self, handler: H) {
        let (handler, bell) = (Arc::new(handler), self.bell(H::Job::KIND));
        let slots = handler.slots();
        let mut running = JoinSet::new();
        loop {
            while running.try_join_next().is_some() {}
            if running.len() >= slots {
                running.join_next().await;
                continue;
            }
            let claimed = self.claim_when_ready(&*handler, slots - running.len()).await;
            let claimed = claimed.unwrap_or_else(|cause| {
                tracing::error!(kind = H::Job::KIND, %cause, "could not claim tasks");
                Vec::new()
            });
            if claimed.is_empty() {
                let _ = timeout(POLL, bell.notified()).await;
            }
            for task in claimed {
                running.spawn(self.clone().attempt(handler.clone(), task));
            }
        }
    }

    async fn claim_when_ready<H: Handler>(
        &self,
        handler: &H,
        free: usize,
    ) -> sqlx::Result<Vec<Claimed>> {
        if !self.any_due(H::Job::KIND).await? {
            return Ok(Vec::new());
        }
        handler.ready().await;
        self.claim(H::Job::KIND, free).await
    }

    async fn attempt<H: Handler>(self, handler: Arc<H>, task: Claimed) {
        let lease = Lease { db: self.db, task_id: task.id.clone(), epoch: task.lease_epoch };
        if let Err(cause) = run_to_next_state(&*handler, task, &lease).await {
            // The lease runs out, and the task is claimed again.
            tracing::error!(task = lease.task_id, ?cause, "could not record how a task ended");
        }
    }
}

async fn run_to_next_state<H: Handler>(
    handler: &H,
    task: Claimed,
    lease: &Lease,
) -> Result<(), TaskError> {
    let scope = task.scope.resume();
    let job: H::Job = match serde_json::from_str(&task.job) {
        Ok(job) => job,
        Err(error) => {
            let failed = Next::Failed { error: &error.to_string() };
            return lease.advance(lease.db.write().await?, failed).await;
        }
    };
    let outcome = if task.attempts > H::Job::MAX_ATTEMPTS {
        Err(TaskError::Permanent("Fred stopped each time that it worked on this".into()))
    } else {
        tokio::select! {
            outcome = AssertUnwindSafe(handler.run(&scope, &job, lease)).catch_unwind() => {
                outcome.unwrap_or_else(|_| Err(TaskError::Transient("internal error".into())))
            }
            lost = keep_alive(lease) => Err(lost),
        }
    };
    let Err(error) = outcome else { return Ok(()) };

    let mut tx = lease.db.write().await?;
    match error {
        TaskError::Transient(error) if task.attempts < H::Job::MAX_ATTEMPTS => {
            tracing::warn!(task = task.id, kind = H::Job::KIND, error, "a task will be retried");
            lease
                .advance(tx, Next::Retry { after: retry_delay(task.attempts), error: &error })
                .await
        }
        TaskError::Transient(error) | TaskError::Permanent(error) => {
            handler.give_up(&mut tx, &scope, &job, &error).await?;
            lease.advance(tx, Next::Failed { error: &error }).await
        }
    }
}

/// Renews the lease, so that slow work is not taken for dead. Returns only if that fails.
async fn keep_alive(lease: &Lease) -> TaskError {
    loop {
        sleep(LEASE_TIME / 3).await;
        let renewal = async { lease.advance(lease.db.write().await?, Next::Running).await };
        if let Err(error) = renewal.await {
            return error;
        }
    }
}

/// At once, then after 4, 16 and 64 seconds, and so on.
fn retry_delay(attempts: i64) -> Duration {
    match attempts {
        ..=1 => Duration::ZERO,
        _ => Duration::from_secs(4_u64.pow(attempts.min(8) as u32 - 1)).min(LONGEST_RETRY_DELAY),
    }
}

#[cfg(test)]
mod tests;
