//! Reads Word documents and PowerPoint presentations, through anydoc.

mod package;
mod raised;
mod skipped;
mod slides;

use anydoc::model::Document;

use crate::markdown::Writer;
use crate::{Anchor, ConvertError, Converted, Format};

pub(crate) fn read_docx(bytes: &[u8]) -> Result<Converted, ConvertError> {
    let (document, warnings) = parse(bytes, anydoc::Format::Docx, Format::Docx)?;
    let mut writer = Writer::default();
    document.blocks.iter().for_each(|block| writer.block(block));
    document.notes.iter().for_each(|note| writer.note(note));
    Ok(Converted { warnings, ..writer.finish(None) })
}

pub(crate) fn read_pptx(bytes: &[u8]) -> Result<Converted, ConvertError> {
    let (document, warnings) = parse(bytes, anydoc::Format::Pptx, Format::Pptx)?;
    let mut writer = Writer::default();
    let mut page_count = None;
    for block in &document.blocks {
        match slides::number(block) {
            Some(number) => {
                writer.anchor(Anchor::Slide(number));
                page_count = Some(number);
            }
            None => writer.block(block),
        }
    }
    Ok(Converted { page_count, warnings, ..writer.finish(None) })
}

fn parse(
    bytes: &[u8],
    parser: anydoc::Format,
    format: Format,
) -> Result<(Document, Vec<String>), ConvertError> {
    let edited = package::edited(bytes, |name, xml| {
        slides::with_self_link(name, xml).or_else(|| raised::spelled_out(xml))
    });
    // What is not a ZIP archive goes to the parser as it is, which tells locked from damaged.
    let bytes = edited.as_deref().unwrap_or(bytes);
    match skipped::collect(|| anydoc::to_document(bytes, parser)) {
        (Ok(document), warnings) => Ok((document, warnings)),
        (Err(anydoc::ConvertError::Encrypted), _) => Err(ConvertError::NeedsPassword),
        (Err(anydoc::ConvertError::ResourceLimit { limit, .. }), _) => {
            Err(ConvertError::TooComplex(limit.replace('_', " ")))
        }
        (Err(_), _) => Err(ConvertError::Damaged(format)),
    }
}

#[cfg(test)]
mod tests;
