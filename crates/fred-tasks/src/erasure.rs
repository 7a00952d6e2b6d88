//! Erasure is one task over hooks, so that there is one way to delete and no store is forgotten.
//! Whoever enqueues it hides the subject in the same transaction.

use async_trait::async_trait;
use fred_access::{Action, Scope, audit};
use fred_store::Db;
use serde::{Deserialize, Serialize};

use crate::{Done, Handler, Job, Lease, TaskError};

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Erasure {
    Documents(Vec<String>),
    Session(String),
}

impl Job for Erasure {
    const KIND: &'static str = "erasure";
    /// Giving up would keep what a user was told is gone.
    const MAX_ATTEMPTS: i64 = i64::MAX;
}

#[async_trait]
pub trait ErasureHook: Send + Sync + 'static {
    /// Removes this crate's copies of the subject. It must bear repeating.
    async fn erase(&self, scope: &Scope, subject: &Erasure) -> Result<(), TaskError>;
}

pub struct Eraser {
    pub db: Db,
    pub hooks: Vec<Box<dyn ErasureHook>>,
}

#[async_trait]
impl Handler for Eraser {
    type Job = Erasure;

    async fn run(
        &self,
        scope: &Scope,
        subject: &Erasure,
        lease: &Lease,
    ) -> Result<Done, TaskError> {
        for hook in &self.hooks {
            hook.erase(scope, subject).await?;
        }
        self.db.truncate_log().await?;

        let ids = match subject {
            Erasure::Documents(ids) => ids.as_slice(),
            Erasure::Session(id) => std::slice::from_ref(id),
        };
        let mut tx = self.db.write().await?;
        for id in ids {
            audit(&mut tx, scope, Action::Erased, id).await?;
        }
        lease.finish(tx).await
    }
}
