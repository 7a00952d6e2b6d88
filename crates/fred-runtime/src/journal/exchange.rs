//! Writes one turn into its session, under a lease.

use std::{collections::BTreeSet, ops::Range, time::Duration};

use fred_access::{Scope, audit};
use fred_sdk::{ErrorClass, ToolCall, ToolError};
use fred_store::{JsonText, Millis, Tx, new_id};

use super::{Entry, Failure, Journal, Run, Step, entry::checkpoint_id, erasure::blank_erased};
use crate::error::RuntimeError;

pub(crate) const LEASE_TIME: Duration = Duration::from_secs(60);

/// A question and all that follows from it. Without a session, only its audit rows are kept.
///
/// A write succeeds only if it is the session's next. So of two who resume or close the same turn,
/// one does; and a turn that was closed from outside can add nothing.
pub(crate) struct Exchange {
    pub(super) journal: Journal,
    pub scope: Scope,
    pub id: String,
    pub session_id: Option<String>,
    /// The entries of earlier turns that a model may see.
    pub(super) earlier_ranks: Range<i64>,
    next_rank: i64,
    is_paused: bool,
    open_calls: Vec<OpenCall>,
}

/// A tool call that has no result yet.
struct OpenCall {
    call: ToolCall,
    since: Millis,
    progress: Progress,
}

enum Progress {
    Waiting,
    Running,
    Unknown,
}

impl Journal {
    /// Takes the session's lease and stores the question. A pause that waits there is refused.
    pub(crate) async fn begin(
        &self,
        scope: &Scope,
        session_id: Option<&str>,
        question: &mut Entry,
    ) -> Result<Exchange, RuntimeError> {
        self.dir.ensure_room()?;
        let tx = self.db.write().await?;
        match (self.begin_if_idle(tx, scope, session_id, question).await, session_id) {
            (Err(RuntimeError::SessionBusy), Some(id)) if self.refuse_pause(scope, id).await? => {
                self.begin_if_idle(self.db.write().await?, scope, session_id, question).await
            }
            (outcome, _) => outcome,
        }
    }

    /// Stores the question of a new session in one commit with what `tx` already holds.
    pub(crate) async fn begin_with(
        &self,
        tx: Tx,
        scope: &Scope,
        session_id: &str,
        question: &mut Entry,
    ) -> Result<Exchange, RuntimeError> {
        self.dir.ensure_room()?;
        self.begin_if_idle(tx, scope, Some(session_id), question).await
    }

    async fn begin_if_idle(
        &self,
        mut tx: Tx,
        scope: &Scope,
        session_id: Option<&str>,
        question: &mut Entry,
    ) -> Result<Exchange, RuntimeError> {
        let id = new_id();
        let earlier_ranks = match session_id {
            Some(session_id) => take_lease(&mut tx, scope, session_id, &id).await?,
            None => 0..0,
        };
        let mut exchange = Exchange::new(self, scope, id, session_id, earlier_ranks);
        exchange.store(&mut tx, exchange.next_rank, question).await?;
        tx.commit().await?;
        exchange.follow(&question.step, Millis::now());
        Ok(exchange)
    }
}

impl Exchange {
    pub(super) fn new(
        journal: &Journal,
        scope: &Scope,
        id: String,
        session_id: Option<&str>,
        earlier_ranks: Range<i64>,
    ) -> Self {
        Self {
            journal: journal.clone(),
            scope: scope.clone(),
            id,
            session_id: session_id.map(str::to_owned),
            next_rank: earlier_ranks.end,
            earlier_ranks,
            is_paused: false,
            open_calls: Vec::new(),
        }
    }

    pub fn last_rank(&self) -> i64 {
        self.next_rank - 1
    }

    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    /// Stores the entries in one commit, and leaves them as they will read later.
    /// With none, it renews the lease.
    pub async fn append(&mut self, entries: &mut [Entry]) -> Result<(), RuntimeError> {
        let mut tx = self.journal.db.write().await?;
        self.advance_session(&mut tx, entries).await?;
        for (rank, entry) in (self.next_rank..).zip(&mut *entries) {
            self.store(&mut tx, rank, entry).await?;
        }
        tx.commit().await?;
        entries.iter().for_each(|entry| self.follow(&entry.step, Millis::now()));
        Ok(())
    }

    /// A result for each open call, since a model refuses a call without one; then the failure.
    pub fn closing(&self, failure: Failure) -> Vec<Entry> {
        let results = self.open_calls.iter().map(|OpenCall { call, since, progress }| {
    let not_run = (ErrorClass::Refused, "the turn ended before this call began, so it did not run");
    let cut_short = (ErrorClass::Interrupted, "the turn ended before this call did; if it changes something, check whether it has");
    let ((class, message), duration) = match progress {
        Progress::Waiting => (not_run, Duration::ZERO),
        Progress::Running => (cut_short, since.elapsed()),
        Progress::Unknown => (cut_short, Duration::ZERO),
    };
    Run { duration, ..Run::of_no_length(*since) }.into_entry(call, &Err(ToolError::new(class, message)))
});
        results.chain([Step::Failure(failure).into()]).collect()
    }

    pub fn note_start(&mut self, call_id: &str) {
        for open in self.open_calls.iter_mut().filter(|open| open.call.id == call_id) {
            (open.since, open.progress) = (Millis::now(), Progress::Running);
        }
    }

    /// Only the process that ran the turn knew which of its calls had begun.
    pub(super) fn note_owner_lost(&mut self) {
        if !self.is_paused {
            self.open_calls.iter_mut().for_each(|open| open.progress = Progress::Unknown);
        }
    }

    /// Takes note of a step that is now stored.
    pub(super) fn follow(&mut self, step: &Step, time: Millis) {
        self.next_rank += 1;
        self.is_paused = step.is_pause();
        match step {
            Step::ToolCall(call) => self.open_calls.push(OpenCall {
                call: call.clone(),
                since: time,
                progress: Progress::Waiting,
            }),
            Step::ToolResult(result) => {
                self.open_calls.retain(|open| open.call.id != result.call_id)
            }

            _ => {}
        }
    }

    /// Checks the lease; then renews it, releases it, or turns it into a pause's deadline.
    async fn advance_session(&self, tx: &mut Tx, entries: &[Entry]) -> Result<(), RuntimeError> {
        let Some(session_id) = &self.session_id else { return Ok(()) };
        let last = entries.last().map(|entry| &entry.step);
        let (ends, pauses) = (last.is_some_and(Step::ends_turn), last.is_some_and(Step::is_pause));
        let updated = sqlx::query(
            "UPDATE sessions SET next_rank = $1, open_exchange_id = $2, is_paused = $3, lease_until = $4
             WHERE id = $5 AND open_exchange_id = $6 AND next_rank = $7",
        )
        .bind(self.next_rank + entries.len() as i64)
        .bind((!ends).then_some(self.id.as_str()))
        .bind(i64::from(pauses))
        .bind(Millis::now() + if pauses { self.journal.pause_time } else { LEASE_TIME })
        .bind(session_id)
        .bind(&self.id)
        .bind(self.next_rank);
        match updated.execute(&mut **tx).await?.rows_affected() {
            0 => Err(RuntimeError::LeaseLost),
            _ => Ok(()),
        }
    }

    async fn store(&self, tx: &mut Tx, rank: i64, entry: &mut Entry) -> sqlx::Result<()> {
        if let Some((action, subject)) = entry.step.audited_as(&self.id) {
            audit(tx, &self.scope, action, subject).await?;
        }
        let Some(session_id) = &self.session_id else { return Ok(()) };
        if let Step::Pause { request, .. } = &mut entry.step {
            request.checkpoint_id = Some(checkpoint_id(&self.id, rank));
            request.interrupt_id.clone_from(&request.checkpoint_id);
        }
        blank_erased(tx, &self.scope, entry).await?;
        sqlx::query(
            "INSERT INTO journal (session_id, rank, exchange_id, created_at, kind, step, sources, images)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
        )
        .bind(session_id)
        .bind(rank)
        .bind(&self.id)
        .bind(Millis::now())
        .bind(entry.step.kind())
        .bind(JsonText(&entry.step))
        .bind(JsonText(&entry.sources))
.bind(entry.step.images().map(JsonText))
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

/// Returns the ranks of the session's checkpoints so far. The next one is the question's.
async fn take_lease(
    tx: &mut Tx,
    scope: &Scope,
    session_id: &str,
    exchange_id: &str,
) -> Result<Range<i64>, RuntimeError> {
    let now = Millis::now();
    let ranks = sqlx::query_as(
        "INSERT INTO sessions (id, team_id, user_id, next_rank, open_exchange_id, lease_until, updated_at)
         VALUES ($1, $2, $3, 1, $4, $5, $6)
         ON CONFLICT (id) DO UPDATE
         SET next_rank = sessions.next_rank + 1, open_exchange_id = $4, lease_until = $5, updated_at = $6
         WHERE sessions.team_id = $2 AND sessions.user_id = $3
           AND sessions.open_exchange_id IS NULL AND sessions.deleted_at IS NULL
         RETURNING first_checkpoint, next_rank - 1",
    )
    .bind(session_id)
    .bind(scope.team_id())
    .bind(scope.user_id())
    .bind(exchange_id)
    .bind(now + LEASE_TIME)
    .bind(now);
    if let Some((first, end)) = ranks.fetch_optional(&mut **tx).await? {
        return Ok(first..end);
    }
    let own: Option<Option<Millis>> = sqlx::query_scalar(
        "SELECT deleted_at FROM sessions WHERE id = $1 AND team_id = $2 AND user_id = $3",
    )
    .bind(session_id)
    .bind(scope.team_id())
    .bind(scope.user_id())
    .fetch_optional(&mut **tx)
    .await?;
    Err(match own {
        None => RuntimeError::ForeignSession,
        Some(None) => RuntimeError::SessionBusy,
        Some(Some(_)) => RuntimeError::SessionDeleted,
    })
}
