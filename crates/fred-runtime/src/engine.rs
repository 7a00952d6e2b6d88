//! Checks a request, and runs its turn to a final state.

use std::{panic::AssertUnwindSafe, sync::Arc};

use fred_access::Caller;
use fred_http::Frames;
use fred_sdk::{Agent, EventKind, ExecuteRequest, RuntimeContext, ToolContext, TurnError};
use futures_util::FutureExt;
use tokio::sync::mpsc;
use tracing::Instrument;

use crate::{
    Runtime,
    error::RuntimeError,
    journal::{FailureReason, Step},
    turn::{Frame, LiveTurn, Recorder},
};

pub(crate) const MAX_INPUT_CHARS: usize = 5000;
const MAX_SESSION_ID_BYTES: usize = 255;

struct Request {
    agent: Arc<dyn Agent>,
    question: String,
    session_id: Option<String>,
    context: RuntimeContext,
}

impl Runtime {
    /// Returns once the question is stored. The turn goes on whether or not its events are read.
    pub(crate) async fn start_turn(
        self: Arc<Self>,
        caller: Caller,
        request: ExecuteRequest,
    ) -> Result<Frames<Frame>, RuntimeError> {
        let request = self.check(request)?;
        let scope = self.access.scope(&caller, request.context.team_id.as_deref()).await?;

        // Spawned, so that a client that leaves now cannot strand a stored question.
        let begin = async move {
            let agent_id = request.agent.template().id.to_owned();
            let question = Step::Question { text: request.question.clone(), agent_id };
            let exchange =
                self.journal.begin(scope, request.session_id.clone(), question.into()).await?;
            let (client, events) = mpsc::unbounded_channel();
            let recorder = Recorder { exchange, client, sequence: 0 };
            tokio::spawn(self.run(caller, request, recorder).in_current_span());
            Ok(events)
        };
        tokio::spawn(begin.in_current_span()).await.map_err(|_| sqlx::Error::WorkerCrashed)?
    }

    async fn run(self: Arc<Self>, caller: Caller, request: Request, mut recorder: Recorder) {
        let exchange = recorder.exchange.clone();
        let tool_context =
            ToolContext { caller: fred_sdk::Caller::new(caller), request: request.context };
        let mut turn =
            LiveTurn::new(&mut recorder, self.model.as_ref(), tool_context, request.question);
        let outcome = tokio::select! {
            outcome = AssertUnwindSafe(request.agent.answer(&mut turn)).catch_unwind() => outcome
                .unwrap_or_else(|_| Err(TurnError("the agent failed; the server's log has the cause".into()))),
            lost = exchange.keep_alive() => Err(lost.into()),
        };
        let ending = match outcome {
            Ok(sources) => turn.into_answer(sources),
            Err(TurnError(message)) => {
                Step::Failure { message, reason: FailureReason::Failed }.into()
            }
        };
        if let Err(error) = recorder.record(vec![ending]).await {
            recorder.send(None, EventKind::ExecutionError { message: TurnError::from(error).0 });
        }
    }

    fn check(&self, request: ExecuteRequest) -> Result<Request, RuntimeError> {
        let invalid = |field, message| Err(RuntimeError::Invalid { field, message });
        let agent = match (&request.agent_id, &request.agent_instance_id) {
            (Some(id), None) => self.agents.iter().find(|agent| agent.template().id == id),
            (None, Some(_)) => None,
            _ => return invalid("agent_id", "give exactly one of agent_id and agent_instance_id"),
        };
        if request.input.trim().is_empty() {
            return invalid("input", "the question is empty");
        }
        let length = request.input.chars().count();
        if length > MAX_INPUT_CHARS {
            return Err(RuntimeError::InputTooLong(length));
        }
        let context = request.runtime_context.unwrap_or_default();
        let session_id =
            request.session_id.or_else(|| context.session_id.clone()).filter(|id| !id.is_empty());
        if session_id.as_ref().is_some_and(|id| id.len() > MAX_SESSION_ID_BYTES || id.contains(':'))
        {
            return invalid("session_id", "a session id has at most 255 bytes and no colon");
        }
        let agent = agent.ok_or(RuntimeError::UnknownAgent)?.clone();
        Ok(Request { agent, question: request.input, session_id, context })
    }
}
