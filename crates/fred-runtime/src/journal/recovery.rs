//! Takes up the turns that nobody is running: to resume them, or to close them.

use fred_access::{RecordedScope, Scope};
use fred_store::Millis;
use futures_util::future::try_join_all;

use super::{Exchange, Failure, Journal, LEASE_TIME, StoredEntry};
use crate::error::RuntimeError;

#[derive(sqlx::FromRow)]
struct OverdueSession {
    id: String,
    #[sqlx(flatten)]
    scope: RecordedScope,
}

impl Journal {
    /// The session's unfinished turn, and its entries.
    pub(crate) async fn reopen(
        &self,
        scope: &Scope,
        session_id: &str,
    ) -> sqlx::Result<Option<(Exchange, Vec<StoredEntry>)>> {
        let entries = self.latest_turn(scope, session_id).await?;
        let (Some(first), Some(last)) = (entries.first(), entries.last()) else { return Ok(None) };
        if last.entry.step.ends_turn() {
            return Ok(None);
        }
        let first_checkpoint =
            sqlx::query_scalar("SELECT first_checkpoint FROM sessions WHERE id = $1");
        let first_checkpoint =
            first_checkpoint.bind(session_id).fetch_optional(self.db.read()).await?;
        let earlier_ranks = first_checkpoint.unwrap_or(first.rank)..first.rank;
        let id = first.exchange_id.clone();
        let mut exchange = Exchange::new(self, scope, id, Some(session_id), earlier_ranks);
        entries.iter().for_each(|stored| exchange.follow(&stored.entry.step, stored.created_at));
        exchange.note_owner_lost();
        Ok(Some((exchange, entries)))
    }

    /// Ends the session's unfinished turn, if `verdict` gives a failure for it. Says whether it did.
    pub(crate) async fn close(
        &self,
        scope: &Scope,
        session_id: &str,
        verdict: impl FnOnce(&Exchange) -> Option<Failure>,
    ) -> sqlx::Result<bool> {
        let Some((mut exchange, _)) = self.reopen(scope, session_id).await? else {
            return Ok(false);
        };
        let Some(failure) = verdict(&exchange) else { return Ok(false) };
        match exchange.append(&mut exchange.closing(failure)).await {
            Err(RuntimeError::Database(cause)) => Err(cause),
            // Any other refusal means that the turn has just moved on.
            outcome => Ok(outcome.is_ok()),
        }
    }

    pub(super) async fn refuse_pause(&self, scope: &Scope, session_id: &str) -> sqlx::Result<bool> {
        self.close(scope, session_id, |exchange| exchange.is_paused().then(Failure::unanswered))
            .await
    }

    /// Runs until dropped.
    pub async fn watch_leases(self) {
        loop {
            tokio::time::sleep(LEASE_TIME / 2).await;
            if let Err(cause) = self.close_overdue(Millis::now()).await {
                tracing::error!(%cause, "could not close abandoned turns");
            }
        }
    }

    /// Closes the pauses that are past their deadline, and the turns whose lease ends before `time`.
    pub(super) async fn close_overdue(&self, time: Millis) -> sqlx::Result<()> {
        let overdue: Vec<OverdueSession> = sqlx::query_as(
            "SELECT id, team_id, user_id FROM sessions
             WHERE open_exchange_id IS NOT NULL AND lease_until < $1 AND (is_paused = 0 OR lease_until < $2)",
        )
        .bind(time)
        .bind(Millis::now())
        .fetch_all(self.db.read())
        .await?;
        let verdict = |exchange: &Exchange| match exchange.is_paused() {
            true => Some(Failure::unanswered()),
            false => Some(Failure::interrupted()),
        };
        let closings = overdue.into_iter().map(|session| async move {
            self.close(&session.scope.resume(), &session.id, verdict).await
        });
        try_join_all(closings).await.map(drop)
    }
}
