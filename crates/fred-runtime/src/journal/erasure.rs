//! Takes sessions, and the copies of erased documents, out of the journal.

use async_trait::async_trait;
use fred_access::{Action, Scope, audit};
use fred_sdk::VectorSearchHit;
use fred_store::{JsonText, Millis, Tx, with_list};
use fred_tasks::{Erasure, ErasureHook, TaskError};

use super::{CallResult, Entry, Journal, ModelWork, Step, StoredEntry};

const ERASED_TITLE: &str = "Deleted document";
const ERASED_TEXT: &str = "This quoted a document that has since been deleted.";

impl Journal {
    /// Hides the session at once, which also ends its turn. Returns how many messages it had.
    pub(crate) async fn delete_session(
        &self,
        scope: &Scope,
        session_id: &str,
    ) -> sqlx::Result<i64> {
        let mut tx = self.db.write().await?;
        let messages = sqlx::query_scalar(
            "UPDATE sessions SET deleted_at = $1, open_exchange_id = NULL
             WHERE id = $2 AND team_id = $3 AND user_id = $4 AND deleted_at IS NULL
             RETURNING next_rank",
        )
        .bind(Millis::now())
        .bind(session_id)
        .bind(scope.team_id())
        .bind(scope.user_id());
        let Some(messages) = messages.fetch_optional(&mut *tx).await? else { return Ok(0) };
        audit(&mut tx, scope, Action::SessionDeleted, session_id).await?;
        self.tasks.enqueue(&mut tx, scope, &Erasure::Session(session_id.to_owned())).await?;
        tx.commit().await?;
        Ok(messages)
    }

    async fn erase_session(&self, scope: &Scope, session_id: &str) -> sqlx::Result<()> {
        let mut tx = self.db.write().await?;
        sqlx::query(
            "DELETE FROM sessions WHERE id = $1 AND team_id = $2 AND deleted_at IS NOT NULL",
        )
        .bind(session_id)
        .bind(scope.team_id())
        .execute(&mut *tx)
        .await?;
        tx.commit().await
    }

    async fn erase_copies(&self, scope: &Scope, document_ids: &[String]) -> sqlx::Result<()> {
        let mut tx = self.db.write().await?;
        for id in document_ids {
            sqlx::query("INSERT INTO erased_documents (team_id, document_id) VALUES ($1, $2) ON CONFLICT DO NOTHING")
                .bind(scope.team_id())
                .bind(id)
                .execute(&mut *tx)
                .await?;
        }
        tx.commit().await?;

        let holders = with_list(
            "SELECT DISTINCT session_id, rank FROM journal_copies WHERE document_id IN ($1..)",
            document_ids.len(),
        );
        let holders = document_ids.iter().fold(sqlx::query_as(holders), |query, id| query.bind(id));
        let holders: Vec<(String, i64)> = holders.fetch_all(self.db.read()).await?;
        for batch in holders.chunks(50) {
            let mut tx = self.db.write().await?;
            for (session_id, rank) in batch {
                rewrite(&mut tx, scope, session_id, *rank).await?;
            }
            tx.commit().await?;
        }
        Ok(())
    }
}

#[async_trait]
impl ErasureHook for Journal {
    async fn erase(&self, scope: &Scope, subject: &Erasure) -> Result<(), TaskError> {
        match subject {
            Erasure::Session(id) => self.erase_session(scope, id).await?,
            Erasure::Documents(ids) => self.erase_copies(scope, ids).await?,
        }
        Ok(())
    }
}

async fn rewrite(tx: &mut Tx, scope: &Scope, session_id: &str, rank: i64) -> sqlx::Result<()> {
    let stored = sqlx::query_as(
        "SELECT rank, exchange_id, created_at, step, sources, images FROM journal WHERE session_id = $1 AND rank = $2",
    );
    let stored = stored.bind(session_id).bind(rank).fetch_optional(&mut **tx).await?;
    let Some(StoredEntry { mut entry, .. }) = stored else { return Ok(()) };
    blank_erased(tx, scope, &mut entry).await?;
    sqlx::query("UPDATE journal SET step = $1, sources = $2 WHERE session_id = $3 AND rank = $4")
        .bind(JsonText(&entry.step))
        .bind(JsonText(&entry.sources))
        .bind(session_id)
        .bind(rank)
        .execute(&mut **tx)
        .await?;
    Ok(())
}

/// Removes from `entry` what it copied from erased documents. A model's finished answer stays.
pub(super) async fn blank_erased(
    tx: &mut Tx,
    scope: &Scope,
    entry: &mut Entry,
) -> sqlx::Result<()> {
    if entry.sources.is_empty() {
        return Ok(());
    }
    let erased = with_list(
        "SELECT document_id FROM erased_documents WHERE team_id = $1 AND document_id IN ($2..)",
        entry.sources.len(),
    );
    let erased = sqlx::query_scalar(erased).bind(scope.team_id());
    let erased = entry.sources.iter().fold(erased, |query, source| query.bind(&source.uid));
    let erased: Vec<String> = erased.fetch_all(&mut **tx).await?;
    if erased.is_empty() {
        return Ok(());
    }

    // Each keeps its place, so that the other citations keep their numbers.
    for source in entry.sources.iter_mut().filter(|source| erased.contains(&source.uid)) {
        let uid = std::mem::take(&mut source.uid);
        *source = VectorSearchHit { uid, title: ERASED_TITLE.into(), ..Default::default() };
    }
    match &mut entry.step {
        Step::ToolResult(CallResult { content: text, ui_parts, .. })
        | Step::Answer { text, ui_parts, work: ModelWork { has_spoken: false, .. } } => {
            ERASED_TEXT.clone_into(text);
            ui_parts.clear();
        }
        Step::Answer { ui_parts, .. } => ui_parts.clear(),
        Step::Pause { request, ui_parts } => {
            ERASED_TEXT.clone_into(&mut request.question);
            ui_parts.clear();
        }
        Step::Remark { text } => ERASED_TEXT.clone_into(text),
        _ => {}
    }
    Ok(())
}
