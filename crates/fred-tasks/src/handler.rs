//! What a kind of task provides.

use std::error::Error;

use async_trait::async_trait;
use fred_access::Scope;
use fred_store::Tx;
use serde::{Serialize, de::DeserializeOwned};

use crate::{Done, Lease};

/// What a task is to do. It is stored, so it holds ids and never content.
pub trait Job: Serialize + DeserializeOwned + Send + Sync + 'static {
    const KIND: &'static str;
    /// Attempts in a row that may fail, or die with the process, before the task does.
    const MAX_ATTEMPTS: i64 = 5;
}

#[derive(Debug)]
pub enum TaskError {
    /// Worth another attempt.
    Transient(String),
    /// The job itself is at fault; the reason is shown to its user.
    Permanent(String),
}

impl<E: Error> From<E> for TaskError {
    fn from(error: E) -> Self {
        Self::Transient(error.to_string())
    }
}

#[async_trait]
pub trait Handler: Send + Sync + 'static {
    type Job: Job;

    /// How many tasks of this kind run at once.
    fn slots(&self) -> usize {
        1
    }

    /// Awaited when there is work. Tasks stay pending meanwhile, and spend no attempts.
    async fn ready(&self) {}

    /// May run again after a crash, so whatever it does outside `lease` must bear repeating.
    async fn run(&self, scope: &Scope, job: &Self::Job, lease: &Lease) -> Result<Done, TaskError>;

    /// Records the failure where users see it, in the transaction that fails the task.
    async fn give_up(
        &self,
        _tx: &mut Tx,
        _scope: &Scope,
        _job: &Self::Job,
        _reason: &str,
    ) -> sqlx::Result<()> {
        Ok(())
    }
}
