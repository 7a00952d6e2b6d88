//! Starts a turn, and runs it to its end or to a pause.

use std::{future::pending, panic::AssertUnwindSafe, sync::Arc, time::Instant};

use fred_access::Caller;
use fred_http::received;
use fred_sdk::{EventKind, TurnError};
use futures_util::{FutureExt, Stream, StreamExt, future::OptionFuture, stream};
use tokio::time::sleep;
use tracing::Instrument;

use crate::{
    Runtime,
    error::RuntimeError,
    feed::{Frame, Stop},
    journal::{Failure, FailureReason, Step},
    recorder::Recorder,
    request::Request,
    turn::{LiveTurn, Plan, Replay},
};

const PANICKED: &str = "the agent failed; the server's log has the cause";

impl Runtime {
    /// Returns once the question, or the answer to a pause, is stored.
    pub(crate) async fn start_turn(
        self: Arc<Self>,
        caller: Caller,
        request: Request,
    ) -> Result<impl Stream<Item = Frame> + Send + Unpin + use<>, RuntimeError> {
        let begin = async move {
            let session_id = request.session_id.clone();
            let held = OptionFuture::from(session_id.as_deref().map(|id| self.live.hold(id))).await;
            let (plan, recorder) = self.begin(caller, request).await?;
            let subscription = recorder.feed.subscribe();
            if let Some(session) = held {
                self.live.insert(session.id, &recorder.feed);
            }
            tokio::spawn(self.clone().run(plan, recorder).in_current_span());
            Ok::<_, RuntimeError>(subscription)
        };
        // A client that leaves now must not strand a stored question.
        let subscription = fred_http::to_the_end(begin).await?;
        Ok(stream::iter([Frame::Id(subscription.stored_through)])
            .chain(received(subscription.frames)))
    }

    async fn begin(
        &self,
        caller: Caller,
        mut request: Request,
    ) -> Result<(Plan, Recorder), RuntimeError> {
        let scope = self.access.scope(&caller, request.question.context.team_id.as_deref()).await?;
        let resumption = match request.resume.take() {
            Some(resume) => Some(self.find_pause(&scope, &mut request, resume).await?),
            None => None,
        };
        let models =
            self.models.catalog().route(request.question.context.chat_profile_id.as_deref())?;
        let (exchange, replay) = match resumption {
            Some(resumption) => resumption.store().await?,
            None => {
                let mut question = Step::Question(Box::new(request.question.clone())).into();
                let session_id = request.session_id.as_deref();
                (self.journal.begin(&scope, session_id, &mut question).await?, Replay::default())
            }
        };
        Ok((Plan::new(caller, request, &exchange, models, replay), Recorder::new(exchange)))
    }

    pub(crate) async fn run(self: Arc<Self>, plan: Plan, recorder: Recorder) {
        let (began, agent, session_id) =
            (Instant::now(), plan.agent.clone(), plan.session_id.clone());
        let mut turn = LiveTurn::new(&self, &recorder, plan);
        let outcome = tokio::select! {
            biased;
            reason = recorder.stopped() => Err(reason),
            outcome = AssertUnwindSafe(agent.agent.answer(&mut turn)).catch_unwind() => outcome
                .unwrap_or_else(|_| Err(TurnError(PANICKED.into())))
                .map_err(|TurnError(message)| Stop::Failed(FailureReason::Failed.saying(message))),
            never = recorder.keep_alive() => never,
            never = self.supervise(&recorder, session_id.is_some()) => never,
        };

        self.metrics.count_turn(turn.summary(&outcome, began.elapsed()));
        match outcome {
            Ok(()) => recorder.finish(Ok(turn.answer()), &[]).await,
            Err(Stop::Failed(failure)) => recorder.finish(Err(failure), turn.sources()).await,
            Err(Stop::Paused) => {}
        }
        if let Some(session_id) = &session_id {
            self.live.remove(session_id, &recorder.feed);
        }
    }

    /// Stops a turn that runs too long, or whose answer nobody could ever read.
    async fn supervise<Never>(&self, recorder: &Recorder, is_stored: bool) -> Never {
        let abandoned =
            async { if is_stored { pending().await } else { recorder.feed.abandoned().await } };
        let failure = tokio::select! {
            () = abandoned => Failure::cancelled(),
            () = sleep(self.limits.turn_time()) => FailureReason::TimedOut.saying(format!(
                "this answer was stopped after {} minutes, the limit of agents.turn_minutes",
                self.limits.turn_minutes
            )),
        };
        recorder.fail(failure).await
    }
}

pub(crate) fn events(frames: impl Stream<Item = Frame>) -> impl Stream<Item = EventKind> {
    frames.filter_map(|frame| {
        std::future::ready(match frame {
            Frame::Event { data, .. } => Some(data),
            _ => None,
        })
    })
}
