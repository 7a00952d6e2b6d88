//! Deletion: hidden at once, then erased from every store.

use std::sync::Arc;

use async_trait::async_trait;
use fred_access::{Action, Granted, Scope, UpdateResources, audit};
use fred_store::{Millis, Tx, with_list};
use fred_tasks::{Erasure, ErasureHook, TaskError};

use crate::{Knowledge, KnowledgeError};

/// Each task rewrites index segments, so documents deleted together are erased together.
const DOCUMENTS_PER_TASK: usize = 500;

impl Knowledge {
    pub(super) async fn delete_document(
        &self,
        scope: &Granted<UpdateResources>,
        id: String,
    ) -> Result<(), KnowledgeError> {
        let mut tx = self.db.write().await?;
        match self.hide_documents(&mut tx, scope, &[id]).await? {
            0 => Err(KnowledgeError::UnknownDocument),
            _ => Ok(tx.commit().await?),
        }
    }

    /// The one way that documents are deleted. Returns how many of `ids` there were.
    pub(crate) async fn hide_documents(
        &self,
        tx: &mut Tx,
        scope: &Granted<UpdateResources>,
        ids: &[String],
    ) -> sqlx::Result<usize> {
        let mut count = 0;
        for batch in ids.chunks(DOCUMENTS_PER_TASK) {
            let hide = with_list(
                "UPDATE documents SET deleted_at = $1
                 WHERE team_id = $2 AND deleted_at IS NULL AND id IN ($3..) RETURNING id",
                batch.len(),
            );
            let hide = sqlx::query_scalar(hide).bind(Millis::now()).bind(scope.team_id());
            let hidden: Vec<String> =
                batch.iter().fold(hide, |query, id| query.bind(id)).fetch_all(&mut **tx).await?;
            for id in &hidden {
                audit(tx, scope, Action::DocumentDeleted, id).await?;
                self.indexer.mark_stale(tx, scope, id).await?;
            }
            count += hidden.len();
            self.tasks.enqueue(tx, scope, &Erasure::Documents(hidden)).await?;
        }
        Ok(count)
    }
}

pub struct DocumentEraser(pub Arc<Knowledge>);

#[async_trait]
impl ErasureHook for DocumentEraser {
    async fn erase(&self, scope: &Scope, subject: &Erasure) -> Result<(), TaskError> {
        let Erasure::Documents(ids) = subject else { return Ok(()) };
        let Knowledge { db, blobs, indexer, .. } = &*self.0;
        indexer.caught_up().await?;
        indexer.purge().await?;

        // Blobs go first: once a row is gone, nothing says which blob was its.
        let versions = with_list(
            "SELECT v.id FROM documents d JOIN versions v ON v.document_id = d.id
             WHERE d.team_id = $1 AND d.id IN ($2..)",
            ids.len(),
        );
        let versions = sqlx::query_scalar::<_, String>(versions).bind(scope.team_id());
        for version_id in
            ids.iter().fold(versions, |query, id| query.bind(id)).fetch_all(db.read()).await?
        {
            blobs.delete(&version_id).await?;
        }
        for batch in ids.chunks(20) {
            let mut tx = db.write().await?;
            let delete =
                with_list("DELETE FROM documents WHERE team_id = $1 AND id IN ($2..)", batch.len());
            let delete = sqlx::query(delete).bind(scope.team_id());
            batch.iter().fold(delete, |query, id| query.bind(id)).execute(&mut *tx).await?;
            tx.commit().await?;
        }
        Ok(())
    }
}
