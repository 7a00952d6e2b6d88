//! Spaces the requests to one service, whichever runs they come from.

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use tokio::time::{Instant, sleep_until};

pub(super) struct Pace {
    interval: Duration,
    /// Fair, so that requests leave in the order they came. A cancelled one costs no slot.
    queue: tokio::sync::Mutex<()>,
    not_before: Mutex<Instant>,
}

impl Pace {
    pub fn new(interval: Duration) -> Self {
        Self { interval, queue: Default::default(), not_before: Mutex::new(Instant::now()) }
    }

    pub async fn wait_for_turn(&self) {
        let _first_in_line = self.queue.lock().await;
        // A pause may be asked for during the wait.
        while let Some(time) = self.next_opening() {
            sleep_until(time).await;
        }
        self.pause(self.interval);
    }

    pub fn pause(&self, pause: Duration) {
        let mut not_before = self.not_before();
        *not_before = (*not_before).max(Instant::now() + pause);
    }

    fn next_opening(&self) -> Option<Instant> {
        Some(*self.not_before()).filter(|time| *time > Instant::now())
    }

    fn not_before(&self) -> MutexGuard<'_, Instant> {
        self.not_before.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
