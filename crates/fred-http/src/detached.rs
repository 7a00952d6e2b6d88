//! A handler is dropped when its client leaves. Some work must not be.

use std::panic::resume_unwind;

use tracing::Instrument;

/// Runs `work` to its end even if this future is dropped.
pub async fn to_the_end<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> T {
    match tokio::spawn(work.in_current_span()).await.map_err(|error| error.try_into_panic()) {
        Ok(value) => value,
        Err(Ok(panic)) => resume_unwind(panic),
        // The process is stopping.
        Err(Err(_)) => std::future::pending().await,
    }
}
