//! Ends turns from outside: on a cancel, on a deletion, and when Fred stops.

use fred_access::Scope;
use fred_http::received;
use fred_sdk::{EventKind, StopReason};
use futures_util::{StreamExt, future::join_all};

use crate::{
    Runtime,
    engine::events,
    feed::{Feed, Stop},
    journal::Failure,
    live::Held,
};

impl Runtime {
    /// Returns once the session's turn, running or paused, has ended. Says whether this ended it.
    pub(crate) async fn cancel(&self, scope: &Scope, session_id: &str) -> sqlx::Result<bool> {
        self.cancel_held(scope, &self.live.hold(session_id).await).await
    }

    /// Hides the session, once its turn has ended. Returns how many entries it had.
    pub(crate) async fn delete_session(
        &self,
        scope: &Scope,
        session_id: &str,
    ) -> sqlx::Result<i64> {
        let session = self.live.hold(session_id).await;
        self.cancel_held(scope, &session).await?;
        self.journal.delete_session(scope, session_id).await
    }

    /// Gives each running turn its last event, and keeps what it has said. Pauses go on waiting.
    pub async fn interrupt_turns(&self) {
        join_all(self.live.feeds().iter().map(|feed| stop(feed, Failure::interrupted()))).await;
    }

    async fn cancel_held(&self, scope: &Scope, session: &Held<'_>) -> sqlx::Result<bool> {
        if let Some(feed) = session.feed(scope)
            && let Some(EventKind::ExecutionError { reason: Some(StopReason::Cancelled), .. }) =
                stop(&feed, Failure::cancelled()).await
        {
            return Ok(true);
        }
        self.journal.close(scope, session.id, |_| Some(Failure::cancelled())).await
    }
}

/// Waits for the turn's last event.
async fn stop(feed: &Feed, failure: Failure) -> Option<EventKind> {
    let frames = received(feed.subscribe().frames);
    feed.stop(Stop::Failed(failure));
    events(frames).fold(None, async |_, event| Some(event)).await
}
