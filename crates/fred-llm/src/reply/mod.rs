//! Turns a streamed body into pieces: chunks into lines, lines into a [`Draft`] by their dialect.

mod calls;
mod draft;
mod splitter;

use std::{mem, time::Duration};

use bytes::Bytes;
pub(crate) use calls::Fragment;
pub(crate) use draft::{Draft, without_nul};
use reqwest::Response;
use serde_json::Value;
use splitter::LineSplitter;
use tokio::{task::yield_now, time::timeout};

use crate::{ModelError, Piece, error::root_cause};

const DRAIN_LIMIT: Duration = Duration::from_secs(2);

/// Reads the lines of one reply.
pub(crate) trait Decoder: Send {
    fn read(&mut self, line: &[u8], draft: &mut Draft) -> Result<(), ModelError>;

    fn take_memo(&mut self) -> Option<Value> {
        None
    }
}

pub(crate) struct Reader {
    /// `None` once the reply has ended or failed.
    response: Option<Response>,
    idle_limit: Duration,
    splitter: LineSplitter,
    decoder: Box<dyn Decoder>,
    draft: Draft,
    /// The first piece goes out as it is: someone is waiting for any sign of an answer.
    is_first: bool,
    /// Waits behind the text that came before it.
    ending: Option<Result<Piece, ModelError>>,
}

impl Reader {
    pub fn new(response: Response, decoder: Box<dyn Decoder>, idle_limit: Duration) -> Self {
        let (splitter, draft) = Default::default();
        Self {
            response: Some(response),
            idle_limit,
            splitter,
            decoder,
            draft,
            is_first: true,
            ending: None,
        }
    }

    pub async fn next(&mut self) -> Option<Result<Piece, ModelError>> {
        let is_enough =
            if mem::take(&mut self.is_first) { Draft::has_piece } else { Draft::has_full_piece };
        while !is_enough(&self.draft)
            && let Some(response) = &mut self.response
        {
            let chunk = if self.draft.has_piece() {
                // The connection's task hands over one chunk at a time. One yield lets it pass on
                // what it has already received, so that a burst of tokens becomes one piece.
                tokio::select! {
                    biased;
                    chunk = next_chunk(response) => chunk,
                    () = yield_now() => break,
                }
            } else {
                let silent = Err(ModelError::Silent(self.idle_limit));
                timeout(self.idle_limit, next_chunk(response)).await.unwrap_or(silent)
            };
            if let Err(error) = chunk.and_then(|chunk| self.take_in(chunk)) {
                (self.response, self.ending) = (None, Some(Err(error)));
            }
        }
        self.draft.take_piece().map(Ok).or_else(|| self.ending.take())
    }

    fn take_in(&mut self, chunk: Option<Bytes>) -> Result<(), ModelError> {
        let read = |line: &[u8]| match self.draft.is_closed {
            true => Ok(()),
            false => self.decoder.read(line, &mut self.draft),
        };
        if let Some(chunk) = chunk {
            self.splitter.split(&chunk, read)?;
            if !self.draft.is_closed {
                return Ok(());
            }
            if let Some(response) = self.response.take() {
                tokio::spawn(timeout(DRAIN_LIMIT, drain(response)));
            }
        } else {
            self.response = None;
            // The last line may lack its line break, or its end.
            match mem::take(&mut self.splitter).finish(read) {
                Err(ModelError::Malformed(_)) => {}
                outcome => outcome?,
            }
        }
        self.ending = Some(Ok(Piece::End(self.draft.end(self.decoder.take_memo())?)));
        Ok(())
    }
}

async fn next_chunk(response: &mut Response) -> Result<Option<Bytes>, ModelError> {
    response.chunk().await.map_err(|error| ModelError::BrokeOff(root_cause(&error.without_url())))
}

/// A connection is reused only if its body was read to the end.
async fn drain(mut response: Response) {
    while let Ok(Some(_)) = response.chunk().await {}
}
