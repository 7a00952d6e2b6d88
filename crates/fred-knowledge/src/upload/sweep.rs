//! Removes the blobs of an upload that a crash cut short. No document names them, so no erasure
//! would ever reach them.

use std::sync::Arc;

use async_trait::async_trait;
use fred_access::Scope;
use fred_tasks::{Done, Handler, Job, Lease, TaskError};
use serde::{Deserialize, Serialize};

use super::MAX_FILES_PER_UPLOAD;
use crate::Knowledge;

/// Stored before an upload's first byte, for the next start, and withdrawn when the upload ends.
#[derive(Serialize, Deserialize)]
pub(crate) struct Sweep {
    upload_id: String,
}

impl Job for Sweep {
    const KIND: &'static str = "sweep";
    const MAX_ATTEMPTS: i64 = i64::MAX;
}

impl Sweep {
    pub(super) fn of_new_upload() -> Self {
        Self { upload_id: fred_store::new_id() }
    }

    /// Derived, so that the upload's id is enough to find its blobs again.
    pub(super) fn blob_id(&self, file: usize) -> String {
        format!("{}.{file:03}", self.upload_id)
    }
}

pub(crate) struct Sweeper(pub Arc<Knowledge>);

#[async_trait]
impl Handler for Sweeper {
    type Job = Sweep;

    async fn run(&self, _: &Scope, sweep: &Sweep, lease: &Lease) -> Result<Done, TaskError> {
        let Knowledge { db, blobs, .. } = &*self.0;
        let used: Vec<String> =
            sqlx::query_scalar("SELECT id FROM versions WHERE id BETWEEN $1 AND $2")
                .bind(sweep.blob_id(0))
                .bind(sweep.blob_id(MAX_FILES_PER_UPLOAD - 1))
                .fetch_all(db.read())
                .await?;
        for id in (0..MAX_FILES_PER_UPLOAD)
            .map(|file| sweep.blob_id(file))
            .filter(|id| !used.contains(id))
        {
            blobs.delete(&id).await?;
        }
        lease.finish(db.write().await?).await
    }
}
