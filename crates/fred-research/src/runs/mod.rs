//! `/v1/runs`. A run is an errand of the runtime: its prompt, records, counts and answer are read
//! from the journal, and its own row holds only what the protocol adds.

mod calls;
mod excerpt;
mod routes;
mod slots;
mod status;
mod wire;

use std::{sync::Arc, time::Duration};

use axum::http::StatusCode;
use fred_access::{Caller, RecordedScope, Scope};
use fred_http::ApiError;
use fred_runtime::{Errand, ErrandId, TurnReport};
use fred_store::{Millis, Tx, new_id};
use serde_json::Map;
use tokio::time::sleep;
use tracing::Instrument;

use self::slots::Vacancy;
pub use self::wire::{
    RunAccepted, RunError, RunErrorKind, RunHealth, RunRequest, RunResult, RunState, RunStatus,
    ToolCallRecord, WireVersion,
};
pub(crate) use self::{
    excerpt::MAX_EXCERPT_CHARS,
    routes::{health_route, routes},
    slots::Slots,
};
use crate::{Research, ResearchAssistant};

const SWEEP_PERIOD: Duration = Duration::from_secs(30);

pub(crate) struct Run {
    id: String,
    tenant_id: Option<String>,
    max_iterations: u32,
    report: TurnReport,
}

#[derive(sqlx::FromRow)]
struct OldRun {
    id: String,
    #[sqlx(flatten)]
    scope: RecordedScope,
}

impl Research {
    /// Returns once the prompt is stored.
    async fn start_run(
        self: Arc<Self>,
        vacancy: Vacancy,
        caller: Caller,
        scope: Scope,
        request: RunRequest,
    ) -> Result<RunAccepted, ApiError> {
        let run_id = new_id();
        let tx = self.insert_run(&scope, &run_id, &request).await.map_err(ApiError::internal)?;
        let errand = Errand {
            agent: Arc::new(self.assistant()),
            caller,
            tuning: Map::from_iter([(ResearchAssistant::BUDGET.into(), request.budget().into())]),
            question: request.prompt,
            chat_profile_id: request.chat_profile_id,
            time_limit: self.settings.time_limit(),
            time_limit_setting: "research.runs.time_limit_s",
        };
        let id = ErrandId::of(&run_id);
        let running = self.runtime.clone().begin_errand(tx, &scope, &id, errand).await?;

        let slot = vacancy.fill(&run_id);
        let in_slot = async move {
            let _slot = slot;
            running.await
        };
        tokio::spawn(in_slot.in_current_span());
        let tenant_id = request.tenant_id;
        tracing::info!(run_id, tenant_id, "a run was accepted");
        Ok(RunAccepted {
            wire_version: WireVersion::CURRENT,
            run_id,
            tenant_id,
            state: RunState::Pending,
        })
    }

    pub(crate) async fn run(&self, scope: &Scope, run_id: &str) -> Result<Run, ApiError> {
        let run = self.find_run(scope, run_id).await.map_err(ApiError::internal)?;
        let run = run.filter(|run| !self.has_expired(run)).ok_or_else(|| {
            let message = format!(
                "there is no such run; one that has ended is kept for {} seconds",
                self.settings.retention_s
            );
            ApiError::new(StatusCode::NOT_FOUND, message)
        })?;
        // A client that has seen the end may start the next run at once.
        if run.report.ending.is_some() {
            self.slots.release(run_id);
        }
        Ok(run)
    }

    /// A run that has ended stays as it is.
    async fn cancel_run(&self, scope: &Scope, run_id: &str) -> Result<Run, ApiError> {
        let cancelled = self.runtime.cancel_errand(scope, &ErrandId::of(run_id)).await;
        cancelled.map_err(ApiError::internal)?;
        self.run(scope, run_id).await
    }

    /// Runs until dropped.
    pub async fn expire_runs(self: Arc<Self>) {
        loop {
            if let Err(cause) = self.delete_expired_runs().await {
                tracing::error!(%cause, "could not erase expired runs");
            }
            sleep(SWEEP_PERIOD.min(self.settings.retention())).await;
        }
    }

    async fn delete_expired_runs(&self) -> sqlx::Result<()> {
        let old: Vec<OldRun> =
            sqlx::query_as("SELECT id, team_id, user_id FROM runs WHERE created_at <= $1")
                .bind(Millis::now() - self.settings.retention())
                .fetch_all(self.db.read())
                .await?;
        for OldRun { id, scope } in old {
            let scope = scope.resume();
            if self.find_run(&scope, &id).await?.is_some_and(|run| self.has_expired(&run)) {
                self.runtime.delete_errand(&scope, &ErrandId::of(&id)).await?;
            }
        }
        Ok(())
    }

    fn has_expired(&self, Run { report, .. }: &Run) -> bool {
        report.ending.is_some() && report.updated_at.elapsed() >= self.settings.retention()
    }

    /// Leaves the commit to the runtime.
    async fn insert_run(&self, scope: &Scope, id: &str, request: &RunRequest) -> sqlx::Result<Tx> {
        let mut tx = self.db.write().await?;
        sqlx::query(
            "INSERT INTO runs (id, session_id, team_id, user_id, tenant_id, max_iterations, created_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
        )
        .bind(id)
        .bind(&*ErrandId::of(id))
        .bind(scope.team_id())
        .bind(scope.user_id())
        .bind(request.tenant_id.as_deref())
        .bind(i64::from(request.budget()))
        .bind(Millis::now())
        .execute(&mut *tx)
        .await?;
        Ok(tx)
    }

    async fn find_run(&self, scope: &Scope, id: &str) -> sqlx::Result<Option<Run>> {
        let row: Option<(Option<String>, i64)> = sqlx::query_as(
            "SELECT tenant_id, max_iterations FROM runs WHERE id = $1 AND team_id = $2 AND user_id = $3",
        )
        .bind(id)
        .bind(scope.team_id())
        .bind(scope.user_id())
        .fetch_optional(self.db.read())
        .await?;
        let Some((tenant_id, max_iterations)) = row else { return Ok(None) };
        let report = self.runtime.errand(scope, &ErrandId::of(id)).await?;
        let max_iterations = max_iterations as u32;
        Ok(report.map(|report| Run { id: id.into(), tenant_id, max_iterations, report }))
    }
}
