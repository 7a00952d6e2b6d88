//! Embeds the passages of a live version. A restart goes on from the last stored batch.

use std::sync::Arc;

use async_trait::async_trait;
use fred_access::Scope;
use fred_inference::{EMBEDDING_MODEL, Embedded};
use fred_store::{JsonText, Tx};
use fred_tasks::{Done, Handler, Job, Lease, TaskError};
use serde::{Deserialize, Serialize};

use super::{Convert, cores};
use crate::Knowledge;

const PASSAGES_PER_BATCH: usize = 32;

#[derive(Serialize, Deserialize)]
pub(crate) struct Embed(pub Convert);

impl Job for Embed {
    const KIND: &'static str = "embed";
}

pub(crate) struct PassageEmbedder(pub Arc<Knowledge>);

#[async_trait]
impl Handler for PassageEmbedder {
    type Job = Embed;

    /// Enough that the cores have windows queued while other tasks wait for their commits.
    fn slots(&self) -> usize {
        4 * cores()
    }

    async fn ready(&self) {
        self.0.embedder.ready().await;
    }

    async fn run(
        &self,
        scope: &Scope,
        Embed(job): &Embed,
        lease: &Lease,
    ) -> Result<Done, TaskError> {
        let Knowledge { db, embedder, indexer, .. } = &*self.0;
        let embedder = embedder.ready().await;
        let mut after = -1;
        loop {
            // Empty once the document is deleted or replaced.
            let batch: Vec<(String, i64, String)> = sqlx::query_as(
                "SELECT p.id, p.ordinal, p.text FROM documents d JOIN passages p ON p.version_id = d.live_version_id
                 WHERE d.team_id = $1 AND d.id = $2 AND d.live_version_id = $3 AND d.deleted_at IS NULL
                   AND p.ordinal > $4
                   AND NOT EXISTS (SELECT 1 FROM embeddings e WHERE e.passage_id = p.id AND e.model = $5)
                 ORDER BY p.ordinal LIMIT $6",
            )
            .bind(scope.team_id())
            .bind(&job.document_id)
            .bind(&job.version_id)
            .bind(after)
            .bind(EMBEDDING_MODEL.id)
            .bind(PASSAGES_PER_BATCH as i64)
            .fetch_all(db.read())
            .await?;
            after = batch.last().map_or(after, |(_, ordinal, _)| *ordinal);
            let (ids, texts): (Vec<_>, Vec<_>) =
                batch.into_iter().map(|(id, _, text)| (id, text)).unzip();
            let embedded = embedder.embed_passages(texts).await?;

            let mut tx = db.write().await?;
            for (id, embedded) in ids.iter().zip(&embedded) {
                insert_embedding(&mut tx, id, embedded).await?;
            }
            if ids.len() == PASSAGES_PER_BATCH {
                lease.commit(tx).await?;
                continue;
            }
            sqlx::query("UPDATE versions SET embedded_with = $1 WHERE id = $2")
                .bind(EMBEDDING_MODEL.id)
                .bind(&job.version_id)
                .execute(&mut *tx)
                .await?;
            indexer.mark_stale(&mut tx, scope, &job.document_id).await?;
            return lease.finish(tx).await;
        }
    }

    async fn give_up(
        &self,
        tx: &mut Tx,
        scope: &Scope,
        Embed(job): &Embed,
        reason: &str,
    ) -> sqlx::Result<()> {
        self.0
            .mark_failed(
                tx,
                scope,
                job,
                &format!("only keywords find it ({reason}); add it again to retry"),
            )
            .await
    }
}

/// Does nothing if the passage has been erased meanwhile.
async fn insert_embedding(tx: &mut Tx, passage_id: &str, embedded: &Embedded) -> sqlx::Result<()> {
    let vectors: Vec<u8> = embedded.vectors.iter().flat_map(|value| value.to_le_bytes()).collect();
    sqlx::query(
        "INSERT INTO embeddings (passage_id, model, windows, vectors) SELECT id, $2, $3, $4 FROM passages WHERE id = $1",
    )
    .bind(passage_id)
    .bind(EMBEDDING_MODEL.id)
    .bind(JsonText(&embedded.windows))
    .bind(vectors)
    .execute(&mut **tx)
    .await?;
    Ok(())
}
