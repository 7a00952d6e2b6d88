//! Whether a failed request is sent again, and when.

use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;

use crate::ModelError;

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const MAX_BACKOFF: Duration = Duration::from_secs(8);
/// Someone is waiting: past this, an error or a fallback serves them better.
const MAX_ASKED_PAUSE: Duration = Duration::from_secs(30);

/// `None` if trying again is of no use.
pub(crate) fn pause_after(error: &ModelError, retries_made: u8) -> Option<Duration> {
    match error {
        ModelError::Silent(_) => None,
        _ if !error.is_outage() => None,
        ModelError::Refused { retry_after: Some(pause), .. } => {
            (*pause <= MAX_ASKED_PAUSE).then_some(*pause)
        }
        _ => {
            let backoff = (FIRST_PAUSE * (1 << retries_made)).min(MAX_BACKOFF);
            // Turns that failed together should not come back together.
            Some(backoff * fastrand::u32(80..=120) / 100)
        }
    }
}

pub(crate) fn asked_pause(headers: &HeaderMap) -> Option<Duration> {
    let text = |name| headers.get(name)?.to_str().ok();
    let number = |name| text(name)?.parse::<f64>().ok().filter(|number| *number >= 0.0);
    match number("retry-after-ms").map(|millis| millis / 1000.0).or_else(|| number("retry-after")) {
        Some(seconds) => Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)),
        None => {
            let date = httpdate::parse_http_date(text("retry-after")?).ok()?;
            date.duration_since(SystemTime::now()).ok()
        }
    }
}
