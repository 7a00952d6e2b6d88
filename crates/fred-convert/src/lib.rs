//! Turns a file into Markdown with page anchors and warnings.
//!
//! The PDF, Office and HTML readers all produce [`anydoc::model`] blocks, which one writer turns
//! into Markdown. [`convert`] does that in the calling process; files that people hand in go
//! through a [`ParserPool`], so that a parser that hangs, crashes or swells fails one file only.

mod anchor;
mod converted;
mod error;
mod format;
mod html;
mod markdown;
mod office;
mod pdf;
mod pool;
mod superscript;
mod text;

pub use anchor::Anchor;
pub use converted::Converted;
pub use error::ConvertError;
pub use format::Format;
pub use pool::{Limits, ParserPool, run_parser_process};

/// The largest file that is converted.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// Converts a file in this process, with no limit on time or memory.
pub fn convert(format: Format, bytes: &[u8]) -> Result<Converted, ConvertError> {
    check_size(bytes)?;
    let converted = match format {
        Format::Pdf => pdf::read(bytes),
        Format::Docx => office::read_docx(bytes),
        Format::Pptx => office::read_pptx(bytes),
        Format::Markdown => text::read_markdown(bytes),
        Format::Text => text::read_plain(bytes),
        Format::Html => html::read(bytes),
    };
    converted?.finish()
}

fn check_size(bytes: &[u8]) -> Result<(), ConvertError> {
    match bytes.len() as u64 {
        0 => Err(ConvertError::NoText),
        1..=MAX_FILE_BYTES => Ok(()),
        _ => Err(ConvertError::TooLarge),
    }
}
