//! An errand is one turn that another service runs and reports on in its own way. It has the engine,
//! the gate and the journal of any turn, in a session that is not among the user's chats.

use std::{future::pending, sync::Arc, time::Duration};

use fred_access::{Caller, Scope};
use fred_http::ApiError;
use fred_sdk::{Agent, RuntimeContext};
use fred_store::Tx;
use serde_json::{Map, Value};
use tokio::time::sleep;

use crate::{
    Enrolled, ErrandId, Runtime,
    feed::Stop,
    journal::{FailureReason, Question, Step, TurnReport},
    recorder::Recorder,
    request::Request,
    turn::{NO_MODEL, Plan, Replay},
};

pub struct Errand {
    /// It need not be in the catalog, and must never pause: nobody could answer it.
    pub agent: Arc<dyn Agent>,
    pub caller: Caller,
    pub question: String,
    /// Values for the template's fields. They are stored, so none may be a secret.
    pub tuning: Map<String, Value>,
    /// The default one if absent.
    pub chat_profile_id: Option<String>,
    pub time_limit: Duration,
    /// The key that sets `time_limit`, for the user who runs into it.
    pub time_limit_setting: &'static str,
}

impl Runtime {
    /// Commits `tx` with the question, so that a service's own row and the session exist together.
    /// The errand runs while the future that this returns is awaited.
    pub async fn begin_errand(
        self: Arc<Self>,
        tx: Tx,
        scope: &Scope,
        id: &ErrandId,
        errand: Errand,
    ) -> Result<impl Future<Output = ()> + Send + use<>, ApiError> {
        let Errand { agent, caller, question, tuning, chat_profile_id, .. } = errand;
        let models = self.models.catalog().route(chat_profile_id.as_deref())?;
        let agent = Arc::new(Enrolled { template: agent.template(), agent });
        let team_id = Some(scope.team_id().into());
        let question = Question {
            text: question,
            images: Vec::new(),
            agent_id: agent.template.id.into(),
            context: RuntimeContext { team_id, chat_profile_id, ..RuntimeContext::default() },
            tuning,
            secret_keys: Vec::new(),
        };
        let mut entry = Step::Question(Box::new(question.clone())).into();
        let exchange = self.journal.begin_with(tx, scope, id, &mut entry).await?;

        let (session_id, secrets) = (Some(id.to_string()), Map::new());
        let request = Request { agent, session_id, question, secrets, earlier: None, resume: None };
        let has_model = models.is_some();
        let plan = Plan::new(caller, request, &exchange, models, Replay::default());
        let recorder = Recorder::new(exchange);
        let feed = recorder.feed.clone();
        self.live.insert(id, &feed);
        if !has_model {
            feed.stop(Stop::Failed(FailureReason::NoModel.saying(NO_MODEL)));
        }

        let (limit, setting) = (errand.time_limit, errand.time_limit_setting);
        let time_out = async move {
            sleep(limit).await;
            let message = format!("this was stopped after {limit:?}, the limit of {setting}");
            feed.stop(Stop::Failed(FailureReason::TimedOut.saying(message)));
            // The engine has yet to record that.
            pending().await
        };
        Ok(async move {
            tokio::select! {
                () = self.run(plan, recorder) => {}
                () = time_out => {}
            }
        })
    }

    /// `None` if it is unknown, deleted or someone else's.
    pub async fn errand(&self, scope: &Scope, id: &ErrandId) -> sqlx::Result<Option<TurnReport>> {
        Ok(TurnReport::of(self.journal.latest_turn(scope, id).await?))
    }

    /// Returns once the errand has ended.
    pub async fn cancel_errand(&self, scope: &Scope, id: &ErrandId) -> sqlx::Result<()> {
        self.cancel(scope, id).await.map(drop)
    }

    /// Hides it at once, and hands it to the eraser.
    pub async fn delete_errand(&self, scope: &Scope, id: &ErrandId) -> sqlx::Result<()> {
        self.delete_session(scope, id).await.map(drop)
    }
}
