//! Reads a streamed reply.

use std::io;

use fred_sdk::{FinishReason, TokenUsage};
use futures_util::{StreamExt, stream::BoxStream};

use crate::{ModelError, lines, wire::Chunk};

pub struct Reply {
    lines: BoxStream<'static, io::Result<String>>,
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
        Self { lines: lines(response), began: false, end: ReplyEnd::default() }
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
                let rest =
                    std::mem::replace(&mut self.lines, futures_util::stream::empty().boxed());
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
