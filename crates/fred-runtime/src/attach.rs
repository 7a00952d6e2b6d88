//! Picks a turn's stream up again, from the journal and then from the running turn.

use fred_access::Scope;
use fred_http::received;
use futures_util::{Stream, StreamExt, stream};

use crate::{
    Runtime,
    feed::{Frame, frames_of},
};

impl Runtime {
    /// What follows the entry `after` up to the end of its turn; without one, the latest turn.
    /// `None` if nothing does.
    pub(crate) async fn attach(
        &self,
        scope: &Scope,
        session_id: &str,
        after: Option<i64>,
    ) -> sqlx::Result<Option<impl Stream<Item = Frame> + Send + use<>>> {
        // Subscribed first, so that nothing falls between the journal and the feed.
        let session = self.live.hold(session_id).await;
        let mut live = session.feed(scope).map(|feed| feed.subscribe());
        let stored_through = live.as_ref().map_or(i64::MAX, |live| live.stored_through);
        let first_rank = after.map(|rank| rank.saturating_add(1));
        let mut entries = self.journal.entries_from(scope, session_id, first_rank).await?;
        drop(session);
        entries.retain(|stored| stored.rank <= stored_through);

        if let Some(end) = entries.iter().position(|stored| stored.entry.step.ends_turn()) {
            entries.truncate(end + 1);
            live = None;
        }
        let Some(last_rank) = entries.last().map(|stored| stored.rank).or(live.as_ref().map(|_| 0))
        else {
            return Ok(None);
        };
        let stored = entries.into_iter().flat_map(move |stored| {
            // A pause that something follows waits for nobody.
            let is_settled = stored.entry.step.is_pause() && stored.rank < last_rank;
            frames_of(stored.rank, if is_settled { Vec::new() } else { stored.entry.into_events() })
        });
        let live = stream::iter(live).flat_map(|live| received(live.frames));
        Ok(Some(stream::iter(stored).chain(live)))
    }
}
