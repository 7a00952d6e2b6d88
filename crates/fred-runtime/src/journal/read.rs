//! Reads the journal. A session is its author's: to anyone else it does not exist.

use std::ops::Range;

use fred_access::Scope;
use fred_sdk::ChatMessage;

use futures_util::Stream;

use super::{Exchange, Journal, Step, StoredEntry};
use crate::request::MAX_IMAGES;

/// Bounds what is read of a long session for a model with a vast context.
pub(crate) const MAX_RECALLED_STEPS: usize = 4000;

/// Where the turns before an exchange are.
pub(crate) struct Past {
    journal: Journal,
    session_id: String,
    ranks: Range<i64>,
}

impl Journal {
    /// Chats only, the most recently used first.
    pub(crate) async fn session_ids(&self, scope: &Scope) -> sqlx::Result<Vec<String>> {
        sqlx::query_scalar(
            "SELECT id FROM sessions WHERE user_id = $1 AND team_id = $2 AND deleted_at IS NULL
               AND id NOT LIKE '%:%'
             ORDER BY updated_at DESC",
        )
        .bind(scope.user_id())
        .bind(scope.team_id())
        .fetch_all(self.db.read())
        .await
    }

    pub(crate) async fn history(
        &self,
        scope: &Scope,
        session_id: &str,
    ) -> sqlx::Result<Vec<ChatMessage>> {
        let entries = self.entries_from(scope, session_id, Some(0)).await?;
        Ok(entries.into_iter().filter_map(|entry| entry.into_message(session_id)).collect())
    }

    pub(crate) async fn latest_turn(
        &self,
        scope: &Scope,
        session_id: &str,
    ) -> sqlx::Result<Vec<StoredEntry>> {
        self.entries_from(scope, session_id, None).await
    }

    /// From `rank` on; without one, from the latest question.
    pub(crate) async fn entries_from(
        &self,
        scope: &Scope,
        session_id: &str,
        rank: Option<i64>,
    ) -> sqlx::Result<Vec<StoredEntry>> {
        sqlx::query_as(
            "SELECT j.rank, j.exchange_id, j.created_at, j.step, j.sources, j.images
             FROM sessions s JOIN journal j ON j.session_id = s.id
             WHERE s.id = $1 AND s.user_id = $2 AND s.team_id = $3 AND s.deleted_at IS NULL
               AND j.rank >= COALESCE($4, (
                 SELECT rank FROM journal WHERE session_id = $1 AND kind = 'question' ORDER BY rank DESC LIMIT 1))
             ORDER BY j.rank",
        )
        .bind(session_id)
        .bind(scope.user_id())
        .bind(scope.team_id())
        .bind(rank)
        .fetch_all(self.db.read())
        .await
    }
}

impl Exchange {
    pub fn past(&self) -> Option<Past> {
        let session_id = self.session_id.clone().filter(|_| !self.earlier_ranks.is_empty())?;
        Some(Past { journal: self.journal.clone(), session_id, ranks: self.earlier_ranks.clone() })
    }
}

impl Past {
    /// The steps that make a model's messages, the newest first. Images are read for one question
    /// more than a request can hold, which shows whether any are left out.
    pub fn steps(&self, with_tools: bool) -> impl Stream<Item = sqlx::Result<Step>> + Unpin {
        sqlx::query_as(
            "SELECT step, CASE WHEN rank IN (
                      SELECT rank FROM journal WHERE session_id = $1 AND rank < $3 AND images IS NOT NULL
                      ORDER BY rank DESC LIMIT $6) THEN images END AS images
             FROM journal
             WHERE session_id = $1 AND rank >= $2 AND rank < $3
               AND (kind IN ('question', 'remark', 'pause', 'response', 'answer', 'failure')
                    OR ($4 = 1 AND kind IN ('model_call', 'tool_result')))
             ORDER BY rank DESC LIMIT $5",
        )
        .bind(&self.session_id)
        .bind(self.ranks.start)
        .bind(self.ranks.end)
        .bind(i64::from(with_tools))
        .bind(MAX_RECALLED_STEPS as i64)
        .bind(MAX_IMAGES as i64 + 1)
.fetch(self.journal.db.read())
    }
}
