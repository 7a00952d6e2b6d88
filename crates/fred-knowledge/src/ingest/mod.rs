//! The tasks that take an uploaded version to the index.

mod convert;
mod embed;
mod prune;

use fred_access::Scope;
use fred_store::Tx;

pub(crate) use convert::{Convert, Converter};
pub(crate) use embed::PassageEmbedder;
pub(crate) use prune::Pruner;

use crate::Knowledge;

impl Knowledge {
    /// Says nothing if a newer upload has taken the version's place.
    async fn mark_failed(
        &self,
        tx: &mut Tx,
        scope: &Scope,
        job: &Convert,
        reason: &str,
    ) -> sqlx::Result<()> {
        sqlx::query(
            "UPDATE documents SET state = 'failed', error = $1
         WHERE team_id = $2 AND id = $3 AND latest_version_id = $4",
        )
        .bind(reason)
        .bind(scope.team_id())
        .bind(&job.document_id)
        .bind(&job.version_id)
        .execute(&mut **tx)
        .await?;
        self.indexer.mark_stale(tx, scope, &job.document_id).await
    }
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, Into::into)
}
