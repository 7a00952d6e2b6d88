//! Closes the turns whose owner is gone, so that no session stays busy.

use std::time::Duration;

use fred_access::RecordedScope;
use fred_sdk::{ErrorClass, ToolError};
use fred_store::Millis;

use super::{Entry, Exchange, FailureReason, Journal, Step, exchange::LEASE_TIME};
use crate::{error::RuntimeError, gate::Call};

const INTERRUPTED: &str = "This answer was interrupted because Fred stopped. Ask again.";

#[derive(sqlx::FromRow)]
struct OpenTurn {
    id: String,
    open_exchange_id: String,
    #[sqlx(flatten)]
    scope: RecordedScope,
}

impl Journal {
    /// Runs until dropped.
    pub async fn watch_leases(self) {
        loop {
            tokio::time::sleep(LEASE_TIME / 2).await;
            if let Err(cause) = self.interrupt_turns_leased_before(Millis::now()).await {
                tracing::error!(%cause, "could not close abandoned turns");
            }
        }
    }

    pub(super) async fn interrupt_turns_leased_before(&self, time: Millis) -> sqlx::Result<()> {
        let abandoned: Vec<OpenTurn> = sqlx::query_as(
            "SELECT id, open_exchange_id, team_id, user_id FROM sessions
             WHERE open_exchange_id IS NOT NULL AND lease_until < $1",
        )
        .bind(time)
        .fetch_all(self.db.read())
        .await?;
        futures_util::future::try_join_all(abandoned.into_iter().map(|turn| self.interrupt(turn)))
            .await?;
        Ok(())
    }

    async fn interrupt(&self, turn: OpenTurn) -> sqlx::Result<()> {
        let scope = turn.scope.resume();
        let mut unanswered = Vec::new();
        for stored in self.entries(&scope, &turn.id).await? {
            match stored.entry.step {
                Step::ToolCall { call_id, tool_name, .. } => {
                    unanswered.push(Call { id: call_id, tool_name, started_at: stored.created_at });
                }
                Step::ToolResult { call_id, .. } => unanswered.retain(|call| call.id != call_id),
                Step::Question { .. } => unanswered.clear(),
                _ => {}
            }
        }
        let cut_short =
            Err(ToolError::new(ErrorClass::Interrupted, "Fred stopped during this call"));
        let failure =
            Step::Failure { message: INTERRUPTED.into(), reason: FailureReason::Interrupted };
        let results = unanswered.into_iter().map(|call| call.result(&cut_short, Duration::ZERO));
        let mut entries: Vec<Entry> = results.chain([failure.into()]).collect();

        let exchange = Exchange {
            journal: self.clone(),
            scope,
            id: turn.open_exchange_id,
            session_id: Some(turn.id),
            first_rank: 0,
        };
        match exchange.append(&mut entries).await {
            Err(RuntimeError::Database(cause)) => Err(cause),
            // Any other refusal means that the turn has just ended by itself.
            _ => Ok(()),
        }
    }
}
