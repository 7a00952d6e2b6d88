use std::{error::Error, iter};

/// Worded for the person who asked: it reaches the chat as it is.
#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error(
        "the model at {url} did not answer ({cause}); check that it runs and that --model-url is right"
    )]
    Unreachable { url: String, cause: String },
    #[error("the model answered {status}: {message}{}", remedy(*.status, .message))]
    Refused { status: u16, message: String },
    #[error("the model reported an error: {0}")]
    Reported(String),
    #[error("the model's answer broke off ({0}); ask again")]
    BrokeOff(String),
    #[error("the model's reply is not an OpenAI-style stream ({0}); check --model-url")]
    Malformed(String),
}

fn remedy(status: u16, message: &str) -> &'static str {
    match status {
        400 if message.contains("context") => {
            "; set model.context_tokens to the model's context size"
        }
        401 | 403 => "; check FRED_MODEL_API_KEY",
        404 => "; check --model and --model-url, which usually ends in /v1",
        429 | 500.. => "; try again shortly",
        _ => "",
    }
}

/// HTTP client errors keep what happened, such as "connection refused", in their last source.
pub(crate) fn root_cause(error: &(dyn Error + 'static)) -> String {
    iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}
