//! Writes one turn into its session, under a lease.

use std::{collections::BTreeSet, time::Duration};

use fred_access::{Scope, audit};
use fred_store::{JsonText, Millis, Tx, new_id};

use super::{Entry, Journal, erasure::blank_erased};
use crate::error::RuntimeError;

pub(super) const LEASE_TIME: Duration = Duration::from_secs(60);

/// A question and all that follows from it. Without a session, only its audit rows are kept.
#[derive(Clone)]
pub(crate) struct Exchange {
    pub(super) journal: Journal,
    pub(super) scope: Scope,
    pub(super) id: String,
    pub(super) session_id: Option<String>,
    /// The question's rank.
    pub(super) first_rank: i64,
}

impl Journal {
    /// Takes the session's lease and stores the question.
    pub(crate) async fn begin(
        &self,
        scope: Scope,
        session_id: Option<String>,
        mut question: Entry,
    ) -> Result<Exchange, RuntimeError> {
        self.dir.ensure_room()?;
        let mut exchange =
            Exchange { journal: self.clone(), scope, id: new_id(), session_id, first_rank: 0 };
        let mut tx = self.db.write().await?;
        if let Some(session_id) = &exchange.session_id {
            exchange.first_rank = exchange.take_lease(&mut tx, session_id).await?;
        }
        exchange.store(&mut tx, exchange.first_rank, &mut question).await?;
        tx.commit().await?;
        Ok(exchange)
    }
}

impl Exchange {
    /// Stores the entries in one commit, as they will read later, and returns the first one's rank.
    pub async fn append(&self, entries: &mut [Entry]) -> Result<Option<i64>, RuntimeError> {
        let mut tx = self.journal.db.write().await?;
        let first_rank = self.reserve_ranks(&mut tx, entries).await?;
        for (rank, entry) in (first_rank.unwrap_or(0)..).zip(entries) {
            self.store(&mut tx, rank, entry).await?;
        }
        tx.commit().await?;
        Ok(first_rank)
    }

    /// Renews the lease while a slow model thinks. Returns only if that fails.
    pub async fn keep_alive(&self) -> RuntimeError {
        loop {
            tokio::time::sleep(LEASE_TIME / 3).await;
            if let Err(error) = self.append(&mut []).await {
                return error;
            }
        }
    }

    async fn take_lease(&self, tx: &mut Tx, session_id: &str) -> Result<i64, RuntimeError> {
        let now = Millis::now();
        let rank = sqlx::query_scalar(
            "INSERT INTO sessions (id, team_id, user_id, next_rank, open_exchange_id, lease_until, updated_at)
             VALUES ($1, $2, $3, 1, $4, $5, $6)
             ON CONFLICT (id) DO UPDATE
             SET next_rank = sessions.next_rank + 1, open_exchange_id = $4, lease_until = $5, updated_at = $6
             WHERE sessions.team_id = $2 AND sessions.user_id = $3
               AND sessions.open_exchange_id IS NULL AND sessions.deleted_at IS NULL
             RETURNING next_rank - 1",
        )
        .bind(session_id)
        .bind(self.scope.team_id())
        .bind(self.scope.user_id())
        .bind(&self.id)
        .bind(now + LEASE_TIME)
        .bind(now);
        if let Some(rank) = rank.fetch_optional(&mut **tx).await? {
            return Ok(rank);
        }
        let own: Option<Option<Millis>> = sqlx::query_scalar(
            "SELECT deleted_at FROM sessions WHERE id = $1 AND team_id = $2 AND user_id = $3",
        )
        .bind(session_id)
        .bind(self.scope.team_id())
        .bind(self.scope.user_id())
        .fetch_optional(&mut **tx)
        .await?;
        Err(match own {
            None => RuntimeError::ForeignSession,
            Some(None) => RuntimeError::SessionBusy,
            Some(Some(_)) => RuntimeError::SessionDeleted,
        })
    }

    /// Also checks the lease, and renews or releases it.
    async fn reserve_ranks(
        &self,
        tx: &mut Tx,
        entries: &[Entry],
    ) -> Result<Option<i64>, RuntimeError> {
        let Some(session_id) = &self.session_id else { return Ok(None) };
        let goes_on = !entries.iter().any(|entry| entry.step.ends_turn());
        let first_rank = sqlx::query_scalar(
            "UPDATE sessions SET next_rank = next_rank + $1, open_exchange_id = $2, lease_until = $3
             WHERE id = $4 AND open_exchange_id = $5
             RETURNING next_rank - $1",
        )
        .bind(entries.len() as i64)
        .bind(goes_on.then_some(self.id.as_str()))
        .bind(Millis::now() + LEASE_TIME)
        .bind(session_id)
        .bind(&self.id);
        first_rank.fetch_optional(&mut **tx).await?.map(Some).ok_or(RuntimeError::LeaseLost)
    }

    async fn store(&self, tx: &mut Tx, rank: i64, entry: &mut Entry) -> sqlx::Result<()> {
        if let Some((action, subject)) = entry.step.audited_as(&self.id) {
            audit(tx, &self.scope, action, subject).await?;
        }
        let Some(session_id) = &self.session_id else { return Ok(()) };
        blank_erased(tx, &self.scope, entry).await?;
        sqlx::query(
            "INSERT INTO journal (session_id, rank, exchange_id, created_at, kind, step, sources)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
        )
        .bind(session_id)
        .bind(rank)
        .bind(&self.id)
        .bind(Millis::now())
        .bind(entry.step.kind())
        .bind(JsonText(&entry.step))
        .bind(JsonText(&entry.sources))
        .execute(&mut **tx)
        .await?;

        for document_id in BTreeSet::from_iter(entry.sources.iter().map(|source| &source.uid)) {
            sqlx::query(
                "INSERT INTO journal_copies (session_id, rank, document_id) VALUES ($1, $2, $3)",
            )
            .bind(session_id)
            .bind(rank)
            .bind(document_id)
            .execute(&mut **tx)
            .await?;
        }
        Ok(())
    }
}
