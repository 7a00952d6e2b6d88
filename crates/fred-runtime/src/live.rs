//! The turns that run in this process, by session.
//!
//! A turn is in the journal a moment before it is here. Whoever starts, cancels or joins one holds
//! its session meanwhile, and so never sees that moment.

use std::{
    collections::HashMap,
    hash::{BuildHasher, RandomState},
    iter,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use fred_access::Scope;

use crate::feed::Feed;

/// Sessions share these. Each is held for about one commit, so a collision costs little.
const LOCKS: usize = 2048;

pub(crate) struct LiveTurns {
    feeds: Mutex<HashMap<String, Arc<Feed>>>,
    locks: Vec<tokio::sync::Mutex<()>>,
    hasher: RandomState,
}

/// A session in which nobody else can start or end a turn.
pub(crate) struct Held<'a> {
    pub id: &'a str,
    turns: &'a LiveTurns,
    _lock: tokio::sync::MutexGuard<'a, ()>,
}

impl LiveTurns {
    pub fn new() -> Self {
        let locks = iter::repeat_with(Default::default).take(LOCKS).collect();
        Self { feeds: Mutex::default(), locks, hasher: RandomState::new() }
    }

    /// Never while holding a transaction or another session.
    pub async fn hold<'a>(&'a self, session_id: &'a str) -> Held<'a> {
        let lock = &self.locks[self.hasher.hash_one(session_id) as usize % LOCKS];
        Held { id: session_id, turns: self, _lock: lock.lock().await }
    }

    /// While holding the session, unless nobody else knows its id yet.
    pub fn insert(&self, session_id: &str, feed: &Arc<Feed>) {
        self.map().insert(session_id.to_owned(), feed.clone());
    }

    /// The session's next turn may already have taken its place.
    pub fn remove(&self, session_id: &str, feed: &Arc<Feed>) {
        let mut map = self.map();
        if map.get(session_id).is_some_and(|current| Arc::ptr_eq(current, feed)) {
            map.remove(session_id);
        }
    }

    pub fn feeds(&self) -> Vec<Arc<Feed>> {
        self.map().values().cloned().collect()
    }

    fn map(&self) -> MutexGuard<'_, HashMap<String, Arc<Feed>>> {
        self.feeds.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Held<'_> {
    pub fn feed(&self, scope: &Scope) -> Option<Arc<Feed>> {
        self.turns.map().get(self.id).filter(|feed| feed.scope == *scope).cloned()
    }
}
