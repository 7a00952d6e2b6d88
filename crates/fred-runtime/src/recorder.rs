//! Stores a turn's steps, and only then tells its readers.

use std::{future::pending, mem, sync::Arc};

use fred_sdk::{EventKind, VectorSearchHit};
use tokio::{sync::Mutex, time::sleep};

use crate::{
    error::RuntimeError,
    feed::{Feed, Stop},
    journal::{Entry, Exchange, Failure, LEASE_TIME, Step},
};

pub(crate) struct Recorder {
    pub feed: Arc<Feed>,
    exchange: Mutex<Exchange>,
    /// Entries that come while a commit is under way share the next one.
    waiting: Mutex<Vec<Entry>>,
}

impl Recorder {
    pub fn new(exchange: Exchange) -> Self {
        let feed = Arc::new(Feed::new(exchange.scope.clone(), exchange.last_rank()));
        Self { feed, exchange: Mutex::new(exchange), waiting: Mutex::default() }
    }

    /// A turn that cannot be recorded does not go on.
    pub async fn record(&self, entries: Vec<Entry>) {
        if let Err(error) = self.try_record(entries).await {
            self.fail(error).await
        }
    }

    /// Never returns: the engine drops the turn.
    pub async fn halt<Never>(&self, reason: Stop) -> Never {
        self.feed.stop(reason);
        pending().await
    }

    pub async fn fail<Never>(&self, failure: impl Into<Failure>) -> Never {
        self.halt(Stop::Failed(failure.into())).await
    }

    /// Renews the lease while a slow model thinks.
    pub async fn keep_alive<Never>(&self) -> Never {
        loop {
            sleep(LEASE_TIME / 3).await;
            let mut exchange = self.exchange.lock().await;
            if !exchange.is_paused()
                && let Err(error) = exchange.append(&mut []).await
            {
                drop(exchange);
                self.fail(error).await
            }
        }
    }

    /// Resolves between two writes, so that dropping the turn then cuts none of them in half.
    pub async fn stopped(&self) -> Stop {
        let reason = self.feed.stopped().await;
        // A pause that was being stored meanwhile stands. It is closed like any other.
        if self.exchange.lock().await.is_paused() { Stop::Paused } else { reason }
    }

    pub async fn note_start(&self, call_id: &str) {
        self.exchange.lock().await.note_start(call_id);
    }

    /// What was streamed and is not stored, as entries.
    pub fn unfinished(&self, sources: &[VectorSearchHit]) -> Vec<Entry> {
        let said = Some(self.feed.said()).filter(|said| !said.is_empty());
        let said =
            said.map(|text| Entry { step: Step::Remark { text }, sources: sources.to_vec() });
        self.feed.thought().map(Entry::from).into_iter().chain(said).collect()
    }

    /// Stores the turn's last step; or a failure, after all that the turn left open.
    pub async fn finish(&self, ending: Result<Entry, Failure>, sources: &[VectorSearchHit]) {
        // A stopped turn may have left steps waiting. Stored, they would close its calls twice.
        self.waiting.lock().await.clear();
        let entries = match ending {
            Ok(answer) => {
                self.feed.thought().map(Entry::from).into_iter().chain([answer]).collect()
            }
            Err(failure) => {
                let closing = self.exchange.lock().await.closing(failure);
                self.unfinished(sources).into_iter().chain(closing).collect()
            }
        };
        if let Err(error) = self.try_record(entries).await {
            let message = Failure::from(error).message;
            self.feed.end_with(EventKind::ExecutionError { message, reason: None });
        }
    }

    async fn try_record(&self, entries: Vec<Entry>) -> Result<(), RuntimeError> {
        self.waiting.lock().await.extend(entries);
        let mut exchange = self.exchange.lock().await;
        let mut entries = mem::take(&mut *self.waiting.lock().await);
        if entries.is_empty() {
            return Ok(());
        }
        let first_rank = exchange.last_rank() + 1;
        exchange.append(&mut entries).await?;
        (first_rank..).zip(entries).for_each(|(rank, entry)| self.feed.publish(rank, entry));
        Ok(())
    }
}
