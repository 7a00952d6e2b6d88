//! Converts a version, cuts it into passages, and makes it the live one.

use std::sync::Arc;

use async_trait::async_trait;
use fred_access::Scope;
use fred_convert::{ConvertError, Converted, Format};
use fred_store::{JsonText, Tx};
use fred_tasks::{Done, Handler, Job, Lease, TaskError};
use serde::{Deserialize, Serialize};

use super::{cores, embed::Embed, prune::Prune};
use crate::{
    Knowledge,
    path::LibraryPath,
    text::{Passage, passages},
};

/// Keeps the wait of other writers, such as chats, to milliseconds.
const PASSAGES_PER_COMMIT: usize = 200;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Convert {
    pub document_id: String,
    pub version_id: String,
}

impl Job for Convert {
    const KIND: &'static str = "convert";
}

pub(crate) struct Converter(pub Arc<Knowledge>);

#[async_trait]
impl Handler for Converter {
    type Job = Convert;

    fn slots(&self) -> usize {
        cores().clamp(2, 8)
    }

    async fn run(&self, scope: &Scope, job: &Convert, lease: &Lease) -> Result<Done, TaskError> {
        let Knowledge { db, blobs, parsers, tasks, indexer, .. } = &*self.0;
        let wanted = sqlx::query_as::<_, (LibraryPath, i64)>(
            "SELECT path, (SELECT count(*) FROM versions WHERE document_id = $2) FROM documents
             WHERE team_id = $1 AND id = $2 AND latest_version_id = $3 AND deleted_at IS NULL",
        );
        let wanted = wanted.bind(scope.team_id()).bind(&job.document_id).bind(&job.version_id);
        let Some((path, versions)) = wanted.fetch_optional(db.read()).await? else {
            return lease.finish(db.write().await?).await;
        };

        let format = Format::from_file_name(path.name()).map_err(failure)?;
        let converted =
            parsers.convert(format, &blobs.read(&job.version_id).await?).await.map_err(failure)?;
        let (passages, converted) =
            tokio::task::spawn_blocking(|| (passages(&converted.markdown), converted)).await?;

        let mut tx = db.write().await?;
        for (ordinal, passage) in passages.iter().enumerate() {
            insert_passage(&mut tx, &job.version_id, ordinal, passage).await?;
            if (ordinal + 1) % PASSAGES_PER_COMMIT == 0 {
                lease.commit(tx).await?;
                tx = db.write().await?;
            }
        }
        if go_live(&mut tx, job, &converted).await? {
            indexer.mark_stale(&mut tx, scope, &job.document_id).await?;
            tasks.enqueue(&mut tx, scope, &Embed(job.clone())).await?;
            if versions > 1 {
                tasks
                    .enqueue(&mut tx, scope, &Prune { document_id: job.document_id.clone() })
                    .await?;
            }
        }
        lease.finish(tx).await
    }

    async fn give_up(
        &self,
        tx: &mut Tx,
        scope: &Scope,
        job: &Convert,
        reason: &str,
    ) -> sqlx::Result<()> {
        self.0.mark_failed(tx, scope, job, reason).await?;
        self.0
            .tasks
            .enqueue(tx, scope, &Prune { document_id: job.document_id.clone() })
            .await
            .map(drop)
    }
}

fn failure(error: ConvertError) -> TaskError {
    if error.is_transient() { error.into() } else { TaskError::Permanent(error.to_string()) }
}

/// An earlier attempt may have stored the same passage.
async fn insert_passage(
    tx: &mut Tx,
    version_id: &str,
    ordinal: usize,
    passage: &Passage,
) -> sqlx::Result<()> {
    sqlx::query(
        "INSERT INTO passages (id, version_id, ordinal, start_char, page, slide, section, language, table_header, text)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10) ON CONFLICT DO NOTHING",
    )
    .bind(format!("{version_id}/{ordinal}"))
    .bind(version_id)
    .bind(ordinal as i64)
    .bind(passage.start_char)
    .bind(passage.page)
    .bind(passage.slide)
    .bind(&passage.section)
    .bind(&passage.language)
    .bind(&passage.table_header)
    .bind(&passage.text)
    .execute(&mut **tx)
    .await?;
    Ok(())
}

/// False if the document was deleted or replaced while this version was being converted.
async fn go_live(tx: &mut Tx, job: &Convert, converted: &Converted) -> sqlx::Result<bool> {
    let promoted = sqlx::query(
        "UPDATE documents SET live_version_id = $1 WHERE id = $2 AND latest_version_id = $1 AND deleted_at IS NULL",
    );
    if promoted
        .bind(&job.version_id)
        .bind(&job.document_id)
        .execute(&mut **tx)
        .await?
        .rows_affected()
        == 0
    {
        return Ok(false);
    }
    sqlx::query("UPDATE versions SET title = $1, page_count = $2, warnings = $3 WHERE id = $4")
        .bind(&converted.title)
        .bind(converted.page_count.map(i64::from))
        .bind(JsonText(&converted.warnings))
        .bind(&job.version_id)
        .execute(&mut **tx)
        .await?;
    sqlx::query("INSERT INTO previews (version_id, markdown) VALUES ($1, $2)")
        .bind(&job.version_id)
        .bind(&converted.markdown)
        .execute(&mut **tx)
        .await?;
    Ok(true)
}
