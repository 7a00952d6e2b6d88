//! Why a model gave no answer, and what to do about it.

use std::{error::Error, iter, time::Duration};

use crate::{Complaint, complaint::Cause, secrets::Secrets};

const MAX_QUOTED_CHARS: usize = 400;

/// Worded for the person who asked: it reaches the chat as it is.
#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error(
        "the model at {origin} did not answer ({cause}); \
         check that it runs and that its url (--model-url) is right"
    )]
    Unreachable { origin: String, cause: String },
    #[error("the model was silent for {} s; ask again, or raise its idle_timeout_s", .0.as_secs())]
    Silent(Duration),
    #[error("the model answered {status}: {complaint}")]
    Refused { status: u16, complaint: Complaint, retry_after: Option<Duration> },
    #[error("the model reported an error: {0}")]
    Reported(Complaint),
    #[error("the model's answer broke off ({0}); ask again")]
    BrokeOff(String),
    #[error(
        "the model's reply is not the stream that was expected ({0}); \
         check its provider and its url (--model-url)"
    )]
    Malformed(String),
    #[error("the model's reply holds {0}; ask again, or lower its max_output_tokens")]
    Oversized(String),
}

impl ModelError {
    /// Whether the fault is the server's and not the request's, so that another model may answer.
    pub fn is_outage(&self) -> bool {
        matches!(self, Self::Unreachable { .. } | Self::Silent(_) | Self::BrokeOff(_))
            || self.cause() == Some(Cause::Outage)
    }

    pub fn is_context_overflow(&self) -> bool {
        self.cause() == Some(Cause::ContextOverflow)
    }

    pub(crate) fn cause(&self) -> Option<Cause> {
        match self {
            Self::Refused { complaint, .. } | Self::Reported(complaint) => Some(complaint.cause),
            _ => None,
        }
    }

    pub(crate) fn reported(event: &[u8]) -> Self {
        Self::Reported(Complaint::read(None, event))
    }

    /// Servers echo what they were sent, and at any length.
    pub(crate) fn fit_to_show(mut self, secrets: &Secrets) -> Self {
        let quoted = match &mut self {
            Self::Refused { complaint, .. } | Self::Reported(complaint) => &mut complaint.message,
            Self::Unreachable { cause, .. } | Self::BrokeOff(cause) | Self::Malformed(cause) => {
                cause
            }
            Self::Silent(_) | Self::Oversized(_) => return self,
        };
        *quoted = secrets.hide(quoted.replace('\0', "")).chars().take(MAX_QUOTED_CHARS).collect();
        self
    }
}

/// HTTP client errors keep what happened, such as "connection refused", in their last source.
pub fn root_cause(error: &(dyn Error + 'static)) -> String {
    iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}
