//! Splits chunks into lines. Only a line that spans chunks is copied.

use std::mem;

use crate::ModelError;

const MAX_LINE_BYTES: usize = 4 << 20;

#[derive(Default)]
pub(super) struct LineSplitter {
    unfinished: Vec<u8>,
}

impl LineSplitter {
    /// Gives `read` each line that this chunk completes, trimmed, unless it is blank.
    pub fn split(
        &mut self,
        mut chunk: &[u8],
        mut read: impl FnMut(&[u8]) -> Result<(), ModelError>,
    ) -> Result<(), ModelError> {
        while let Some(end) = memchr::memchr(b'\n', chunk) {
            let joined;
            let mut line = &chunk[..end];
            if !self.unfinished.is_empty() {
                self.keep(line)?;
                joined = mem::take(&mut self.unfinished);
                line = &joined;
            }
            match line.trim_ascii() {
                [] => {}
                line => read(line)?,
            }
            chunk = &chunk[end + 1..];
        }
        self.keep(chunk)
    }

    pub fn finish(
        mut self,
        read: impl FnMut(&[u8]) -> Result<(), ModelError>,
    ) -> Result<(), ModelError> {
        self.split(b"\n", read)
    }

    fn keep(&mut self, bytes: &[u8]) -> Result<(), ModelError> {
        if self.unfinished.len() + bytes.len() > MAX_LINE_BYTES {
            return Err(ModelError::Oversized(format!(
                "a line of over {} MiB",
                MAX_LINE_BYTES >> 20
            )));
        }
        self.unfinished.extend_from_slice(bytes);
        Ok(())
    }
}
