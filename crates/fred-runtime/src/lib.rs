//! Runs agents. A turn belongs to the server, not to the connection that asked for it, and each of
//! its steps is in the journal before the client hears of it.
//!
//! [`run_pod`] serves your own agents, and [`testing`] runs them against a scripted model.

mod api;
mod attach;
mod engine;
mod errand;
mod error;
mod feed;
mod journal;
mod limits;
mod live;
mod metrics;
mod models;
mod openai;
mod pod;
mod recorder;
mod request;
mod resume;
mod session_id;
mod stopping;
pub mod testing;
mod turn;

use std::sync::Arc;

use fred_access::Access;
use fred_sdk::{Agent, Template};
use fred_store::{DataLock, Db};
use fred_tasks::Tasks;
use utoipa_axum::router::OpenApiRouter;

pub use errand::Errand;
pub use error::OpenError;
pub use journal::{
    CallResult, Failure, FailureReason, Journal, ReportedAnswer, ReportedCall, SessionState,
    ToolRecord, TurnReport,
};
pub use limits::Limits;
pub use models::{ModelConfig, ModelFlags, ModelSection, secret_variable};
pub use pod::run_pod;
pub use session_id::{ChatId, ErrandId};

use crate::{live::LiveTurns, metrics::Metrics, models::Models};

pub struct Runtime {
    access: Access,
    journal: Journal,
    agents: Vec<Arc<Enrolled>>,
    models: Models,
    limits: Limits,
    live: LiveTurns,
    metrics: Metrics,
}

struct Enrolled {
    template: Template,
    agent: Arc<dyn Agent>,
}

pub struct Settings {
    /// Clients take the first as their default.
    pub agents: Vec<Arc<dyn Agent>>,
    pub models: ModelConfig,
    pub limits: Limits,
}

impl Runtime {
    pub async fn open(
        owner: &DataLock,
        db: Db,
        tasks: Tasks,
        settings: Settings,
    ) -> Result<Arc<Self>, OpenError> {
        let Settings { agents, models, limits } = settings;
        let agents: Vec<_> = agents
            .into_iter()
            .map(|agent| Arc::new(Enrolled { template: agent.template(), agent }))
            .collect();
        for (index, Enrolled { template, .. }) in agents.iter().map(Arc::as_ref).enumerate() {
            if agents[..index].iter().any(|earlier| earlier.template.id == template.id) {
                return Err(OpenError::AgentIdTaken(template.id));
            }
        }
        Ok(Arc::new(Self {
            access: Access::new(db.clone()),
            models: Models::open(owner, db.clone(), models).await?,
            journal: Journal::open(db, tasks, owner, limits.pause_time()).await?,
            agents,
            limits,
            live: LiveTurns::new(),
            metrics: Metrics::new(),
        }))
    }

    /// Its owner watches its leases, and gives it to the eraser.
    pub fn journal(&self) -> &Journal {
        &self.journal
    }

    /// The name of the model that answers when a turn picks none.
    pub fn default_model(&self) -> Option<String> {
        self.models.catalog().default_profile().map(|profile| profile.settings.name.clone())
    }

    pub fn routes(self: Arc<Self>) -> OpenApiRouter {
        api::routes().merge(models::routes()).merge(openai::routes()).with_state(self)
    }
}

impl AsRef<Access> for Runtime {
    fn as_ref(&self) -> &Access {
        &self.access
    }
}
