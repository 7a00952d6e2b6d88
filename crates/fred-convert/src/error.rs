//! Why a file could not be converted, in words for the person who sent it.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Format, MAX_FILE_BYTES};

/// Each message names the cause and the remedy, and leaves the file's name to the caller.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
pub enum ConvertError {
    #[error(
        "this type of file is not supported; use one of: {}",
        Format::suffixes().collect::<Vec<_>>().join(", ")
    )]
    Unsupported,
    #[error("the file is over the limit of {} MiB; split it", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error("the file needs a password to open; save a copy without one")]
    NeedsPassword,
    #[error("the file is damaged or not really a .{} file; save or export it again", .0.suffix())]
    Damaged(Format),
    #[error("the file holds binary data, not text; give it its real suffix, or save it as UTF-8")]
    NotText,
    #[error("the file holds no text; check that it is the one you meant")]
    NoText,
    #[error("the PDF has no text layer, so it is probably a scan; run it through OCR first")]
    NoTextLayer,
    #[error("the PDF's fonts do not say which letters they draw; run it through OCR first")]
    UnreadableFonts,
    #[error("the file unpacks to more than the parser accepts ({0}); split it")]
    TooComplex(String),
    #[error("reading the file took longer than the time limit of {0:?}; split it")]
    TimeLimit(Duration),
    #[error("reading the file took more than the memory limit of {} MiB; split it", .0 >> 20)]
    MemoryLimit(u64),
    #[error(
        "the parser crashed: the file is damaged, or nested beyond the stack limit; \
         save or export it again"
    )]
    Crashed,
    #[error("the parser process could not run ({0}); try again")]
    ParserUnavailable(String),
}

impl ConvertError {
    /// Whether the fault is not the file's, so that another attempt may succeed.
    pub fn is_transient(&self) -> bool {
        matches!(self, ConvertError::ParserUnavailable(_))
    }
}
