//! The threads that embed documents: one window on each core, which beats sharing one among them.

use std::{
    num::NonZero,
    sync::{Arc, Mutex, mpsc},
    thread,
};

use rten::ThreadPool;
use tokio::sync::oneshot;

use crate::{InferenceError, encoder::Encoder};

type Vector = Result<Vec<f32>, InferenceError>;
type Job = (Vec<u32>, oneshot::Sender<Vector>);

/// The threads end when this is dropped.
pub(crate) struct Workers(mpsc::Sender<Job>);

impl Workers {
    pub fn start(encoder: &Arc<Encoder>) -> Self {
        let (jobs, queue) = mpsc::channel();
        let queue = Arc::new(Mutex::new(queue));
        for _ in 0..thread::available_parallelism().map_or(1, NonZero::get) {
            let (encoder, queue) = (encoder.clone(), queue.clone());
            thread::spawn(move || work(&encoder, &queue));
        }
        Self(jobs)
    }

    /// Queues the work at once; dropping the future cancels it.
    pub fn embed(&self, tokens: Vec<u32>) -> impl Future<Output = Vector> + use<> {
        let (reply, vector) = oneshot::channel();
        let _ = self.0.send((tokens, reply));
        async { vector.await.map_err(InferenceError::model)? }
    }
}

fn work(encoder: &Encoder, queue: &Mutex<mpsc::Receiver<Job>>) {
    // Searches and chats go first. On Linux this applies to the thread, and to those that it starts.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(15);

    let own_core = Arc::new(ThreadPool::with_num_threads(1));
    while let Some((tokens, reply)) = queue.lock().ok().and_then(|queue| queue.recv().ok()) {
        if !reply.is_closed() {
            let _ = reply.send(encoder.embed(&tokens, Some(own_core.clone())));
        }
    }
}
