//! What the pool and a parser process say to each other.
//!
//! The pool sends a [`Request`] and the file. The process answers [`ACCEPTED`], converts, and
//! sends a [`Reply`] and the Markdown. The file and the Markdown follow their message as they are,
//! since they can be large. Each part is a frame: its length in eight bytes, then its bytes.

use serde::{Deserialize, Serialize};

use crate::{ConvertError, Converted, Format};

/// A process that dies after sending this byte died of the file; before it, of something else.
pub(super) const ACCEPTED: u8 = 0x06;

#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    pub format: Format,
    pub memory_bytes: u64,
}

/// The outcome, with its Markdown taken out.
pub(super) type Reply = Result<Converted, ConvertError>;

/// A message's frame, and the length that opens the frame of the `payload` to be sent after it.
pub(super) fn header(message: &impl Serialize, payload: &[u8]) -> serde_json::Result<Vec<u8>> {
    let length = |bytes: &[u8]| (bytes.len() as u64).to_be_bytes();
    let message = serde_json::to_vec(message)?;
    Ok([&length(&message)[..], &message, &length(payload)].concat())
}
