//! Removes the versions of a document that newer ones have replaced.

use std::sync::Arc;

use async_trait::async_trait;
use fred_access::Scope;
use fred_tasks::{Done, Handler, Job, Lease, TaskError};
use serde::{Deserialize, Serialize};

use crate::Knowledge;

#[derive(Serialize, Deserialize)]
pub(crate) struct Prune {
    pub document_id: String,
}

impl Job for Prune {
    const KIND: &'static str = "prune";
}

pub(crate) struct Pruner(pub Arc<Knowledge>);

#[async_trait]
impl Handler for Pruner {
    type Job = Prune;

    /// They mostly wait, together, for the next index commit.
    fn slots(&self) -> usize {
        64
    }

    async fn run(&self, scope: &Scope, job: &Prune, lease: &Lease) -> Result<Done, TaskError> {
        let Knowledge { db, blobs, indexer, .. } = &*self.0;
        let replaced: Vec<String> = sqlx::query_scalar(
            "SELECT v.id FROM documents d JOIN versions v ON v.document_id = d.id
             WHERE d.team_id = $1 AND d.id = $2
               AND v.id <> d.latest_version_id AND v.id <> coalesce(d.live_version_id, '')",
        )
        .bind(scope.team_id())
        .bind(&job.document_id)
        .fetch_all(db.read())
        .await?;
        // Until the index has the new version, searches are answered from the old one.
        indexer.caught_up().await?;

        for version_id in &replaced {
            blobs.delete(version_id).await?;
        }
        let mut tx = db.write().await?;
        for version_id in &replaced {
            sqlx::query("DELETE FROM versions WHERE id = $1")
                .bind(version_id)
                .execute(&mut *tx)
                .await?;
        }
        lease.finish(tx).await
    }
}
