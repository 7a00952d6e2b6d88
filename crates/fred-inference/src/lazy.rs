//! Gets the embedder when it is first wanted, and keeps trying if it cannot be had.

use std::{
    sync::{Arc, Once},
    time::Duration,
};

use tokio::sync::watch;

use crate::{EMBEDDING_MODEL, Embedder, InferenceError, ModelSource};

const FIRST_RETRY: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(120);

#[derive(Clone)]
pub enum EmbedderState {
    /// Nothing has needed it yet.
    Idle,
    Downloading {
        received_bytes: u64,
    },
    Loading,
    Ready(Embedder),
    Unavailable(InferenceError),
}

#[derive(Clone)]
pub struct LazyEmbedder {
    source: ModelSource,
    state: watch::Sender<EmbedderState>,
    started: Arc<Once>,
}

impl LazyEmbedder {
    pub fn new(source: ModelSource) -> Self {
        Self {
            source,
            state: watch::Sender::new(EmbedderState::Idle),
            started: Arc::new(Once::new()),
        }
    }

    pub fn state(&self) -> EmbedderState {
        self.state.borrow().clone()
    }

    pub fn watch(&self) -> watch::Receiver<EmbedderState> {
        self.state.subscribe()
    }

    /// Waits for as long as it takes.
    pub async fn ready(&self) -> Embedder {
        self.wait_for(|state| match state {
            EmbedderState::Ready(embedder) => Some(embedder.clone()),
            _ => None,
        })
        .await
    }

    /// Waits for files on disk to load, but not for a download.
    pub async fn soon(&self) -> EmbedderState {
        self.wait_for(|state| match state {
            EmbedderState::Idle | EmbedderState::Loading => None,
            _ => Some(state.clone()),
        })
        .await
    }

    async fn wait_for<T>(&self, pick: impl Fn(&EmbedderState) -> Option<T>) -> T {
        self.started.call_once(|| drop(tokio::spawn(self.clone().keep_trying())));
        let mut states = self.watch();
        loop {
            if let Some(picked) = pick(&states.borrow_and_update()) {
                return picked;
            }
            let _ = states.changed().await;
        }
    }

    async fn keep_trying(self) {
        self.state.send_replace(EmbedderState::Loading);
        let mut delay = FIRST_RETRY;
        loop {
            match self.load().await {
                Ok(embedder) => {
                    return drop(self.state.send_replace(EmbedderState::Ready(embedder)));
                }
                Err(cause) => {
                    if delay == FIRST_RETRY {
                        tracing::warn!("search uses keywords alone for now: {cause}");
                    }
                    self.state.send_replace(EmbedderState::Unavailable(cause));
                }
            }
            tokio::time::sleep(delay).await;
            delay = (delay * 2).min(LONGEST_RETRY);
        }
    }

    async fn load(&self) -> Result<Embedder, InferenceError> {
        let model = &EMBEDDING_MODEL;
        let report = |received_bytes| {
            self.state.send_if_modified(|state| {
                // A retry stays "unavailable" until bytes arrive, so that nobody waits on it.
                let is_news = received_bytes > 0 || !matches!(state, EmbedderState::Unavailable(_));
                if is_news {
                    *state = EmbedderState::Downloading { received_bytes };
                }
                is_news
            });
        };
        let weights = self.source.fetch(&model.weights, report).await?;
        let after_weights = |received| report(model.weights.bytes + received);
        let tokenizer = self.source.fetch(&model.tokenizer, after_weights).await?;
        self.state.send_replace(EmbedderState::Loading);
        tokio::task::spawn_blocking(move || Embedder::load(weights, &tokenizer))
            .await
            .map_err(InferenceError::model)?
    }
}
