//! Reads the journal. A session is its author's: to anyone else it does not exist.

use fred_access::Scope;
use fred_sdk::ChatMessage;
use fred_store::JsonText;

use super::{Exchange, Journal, Step, entry::StoredEntry};

impl Journal {
    /// The most recently used first.
    pub(crate) async fn session_ids(&self, scope: &Scope) -> sqlx::Result<Vec<String>> {
        sqlx::query_scalar(
            "SELECT id FROM sessions WHERE user_id = $1 AND team_id = $2 AND deleted_at IS NULL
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
        let entries = self.entries(scope, session_id).await?;
        Ok(entries.into_iter().map(|entry| entry.into_message(session_id)).collect())
    }

    pub(super) async fn entries(
        &self,
        scope: &Scope,
        session_id: &str,
    ) -> sqlx::Result<Vec<StoredEntry>> {
        sqlx::query_as(
            "SELECT j.rank, j.exchange_id, j.created_at, j.step, j.sources
             FROM sessions s JOIN journal j ON j.session_id = s.id
             WHERE s.id = $1 AND s.user_id = $2 AND s.team_id = $3 AND s.deleted_at IS NULL
             ORDER BY j.rank",
        )
        .bind(session_id)
        .bind(scope.user_id())
        .bind(scope.team_id())
        .fetch_all(self.db.read())
        .await
    }
}

impl Exchange {
    /// Up to `limit` of the questions and their endings before this turn, the newest first.
    pub async fn earlier_dialogue(&self, limit: usize) -> sqlx::Result<Vec<Step>> {
        let Some(session_id) = self.session_id.as_ref().filter(|_| self.first_rank > 0) else {
            return Ok(Vec::new());
        };
        let steps: Vec<JsonText<Step>> = sqlx::query_scalar(
            "SELECT step FROM journal
             WHERE session_id = $1 AND rank < $2 AND kind IN ('question', 'answer', 'failure')
             ORDER BY rank DESC LIMIT $3",
        )
        .bind(session_id)
        .bind(self.first_rank)
        .bind(limit as i64)
        .fetch_all(self.journal.db.read())
        .await?;
        Ok(steps.into_iter().map(|step| step.0).collect())
    }
}
