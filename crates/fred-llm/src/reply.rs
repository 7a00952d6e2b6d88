//! Reads a streamed reply.

use std::io;

use fred_sdk::{FinishReason, TokenUsage};
use futures_util::{StreamExt, TryStreamExt, stream::BoxStream};
use tokio_util::{
    codec::{FramedRead, LinesCodec, LinesCodecError},
    io::StreamReader,
};

use crate::{ModelError, error::root_cause, wire::Chunk};

const MAX_LINE_BYTES: usize = 4 << 20;

pub struct Reply {
    lines: BoxStream<'static, Result<String, LinesCodecError>>,
    began: bool,
    end: ReplyEnd,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct ReplyEnd {
    pub finish_reason: Option<FinishReason>,
    pub usage: Option<TokenUsage>,
}

impl Reply {
    pub(crate) fn new(response: reqwest::Response) -> Self {
        let body = response.bytes_stream().map_err(|error| io::Error::other(root_cause(&error)));
        let codec = LinesCodec::new_with_max_length(MAX_LINE_BYTES);
        let lines = FramedRead::new(StreamReader::new(body), codec).boxed();
        Self { lines, began: false, end: ReplyEnd::default() }
    }

    /// The next piece of the answer, or `None` once it is complete. A reply cut short is an error.
    pub async fn next_text(&mut self) -> Result<Option<String>, ModelError> {
        while let Some(line) = self.lines.next().await {
            let line = line.map_err(|error| ModelError::BrokeOff(error.to_string()))?;
            let Some(data) = line.strip_prefix("data:").map(str::trim) else { continue };
            self.began = true;
            if data == "[DONE]" {
                self.end.finish_reason.get_or_insert(FinishReason::Stop);
                // The connection can be reused only once its body has been read to the end.
                let rest = std::mem::replace(&mut self.lines, futures_util::stream::empty().boxed());
                tokio::spawn(rest.count());
                break;
            }
            let chunk = Chunk::parse(data)?;
            self.end.usage = chunk.usage.or(self.end.usage);
            self.end.finish_reason = chunk.finish_reason.or(self.end.finish_reason);
            if !chunk.text.is_empty() {
                return Ok(Some(chunk.text));
            }
        }
        match self.end.finish_reason {
            Some(_) => Ok(None),
            None if self.began => Err(ModelError::BrokeOff("the connection closed".into())),
            None => Err(ModelError::Malformed("it holds no events".into())),
        }
    }

    pub fn end(&self) -> ReplyEnd {
        self.end
    }
}
