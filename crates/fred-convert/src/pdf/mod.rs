//! Reads the text layer of a PDF.
//!
//! A PDF holds no words or paragraphs, only glyphs at positions. Page by page, hayro interprets
//! the file onto a [`canvas`], glyphs become [`lines`], and [`ruled`] and [`aligned`] take the
//! tables out of them. With the whole document's [`typography`] and vocabulary known, the rest
//! becomes [`blocks`].

mod aligned;
mod bidi;
mod blocks;
mod canvas;
mod glyph;
mod grid;
mod hyphens;
mod lines;
mod marker;
mod part;
mod ruled;
mod typography;

use encoding_rs::WINDOWS_1252;
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};

use crate::markdown::Writer;
use crate::{Anchor, ConvertError, Converted, Format};
use blocks::Composer;
use canvas::{Drawing, Interpreter};
use glyph::UNREADABLE;
use hyphens::Vocabulary;
use part::Part;
use typography::Typography;

/// How much of what a page shows came out as text.
#[derive(Copy, Clone, PartialEq)]
enum Yield {
    Text,
    /// Some glyphs stand for no known character, and are left out.
    Gaps,
    /// All of them do.
    Unreadable,
    Graphics,
    Blank,
}

struct Page {
    parts: Vec<Part>,
    outcome: Yield,
}

pub(crate) fn read(bytes: &[u8]) -> Result<Converted, ConvertError> {
    let pdf = Pdf::new(bytes.to_vec()).map_err(|error| match error {
        LoadPdfError::Decryption(_) => ConvertError::NeedsPassword,
        LoadPdfError::Invalid => ConvertError::Damaged(Format::Pdf),
    })?;
    let mut interpreter = Interpreter::default();
    let mut vocabulary = Vocabulary::default();
    let pages = pdf.pages().iter().map(|page| lay_out(&interpreter.draw(page), &mut vocabulary));
    let pages: Vec<Page> = pages.collect();

    // The end marker may be followed by padding, or by whatever a mail gateway appended.
    let is_cut_short = !bytes.array_windows().rev().take(1 << 16).any(|end| end == b"%%EOF");
    if pages.iter().all(|page| page.parts.is_empty()) {
        let any = |outcome| pages.iter().any(|page| page.outcome == outcome);
        return Err(if is_cut_short || pages.is_empty() {
            ConvertError::Damaged(Format::Pdf)
        } else if any(Yield::Unreadable) {
            ConvertError::UnreadableFonts
        } else if any(Yield::Graphics) {
            ConvertError::NoTextLayer
        } else {
            ConvertError::NoText
        });
    }

    let lines = pages.iter().flat_map(|page| &page.parts).filter_map(Part::as_line);
    let composer = Composer { typography: Typography::of(&lines.collect::<Vec<_>>()), vocabulary };
    let mut writer = Writer::default();
    for (number, page) in (1..).zip(&pages) {
        writer.anchor(Anchor::Page(number));
        composer.blocks(&page.parts).iter().for_each(|block| writer.block(block));
    }
    let mut warnings = warnings(&pages);
    if is_cut_short {
        warnings.push("the file is cut short, so pages may be missing".to_owned());
    }
    let title = pdf.metadata().title.as_deref().map(text_string);
    Ok(Converted { page_count: Some(pages.len() as u32), warnings, ..writer.finish(title) })
}

fn lay_out(drawing: &Drawing, vocabulary: &mut Vocabulary) -> Page {
    let inked = drawing.glyphs.iter().filter(|glyph| glyph.char != ' ').count();
    let unreadable = drawing.glyphs.iter().filter(|glyph| glyph.char == UNREADABLE).count();
    let outcome = match inked {
        0 if drawing.has_graphics => Yield::Graphics,
        0 => Yield::Blank,
        _ if unreadable == inked => Yield::Unreadable,
        _ if unreadable > 0 => Yield::Gaps,
        _ => Yield::Text,
    };
    let lines = lines::gather(&drawing.glyphs);
    vocabulary.learn(&lines);
    Page { parts: aligned::extract(ruled::extract(lines, &drawing.rules)), outcome }
}

fn warnings(pages: &[Page]) -> Vec<String> {
    let faults: [(&[Yield], &str); 3] = [
        (&[Yield::Graphics], "no text layer, only pictures"),
        (&[Yield::Blank], "no text"),
        (
            &[Yield::Gaps, Yield::Unreadable],
            "characters left out, since their font does not name them",
        ),
    ];
    let warnings = faults.into_iter().filter_map(|(outcomes, fault)| {
        let faulty = (1..).zip(pages).filter(|(_, page)| outcomes.contains(&page.outcome));
        let numbers: Vec<u32> = faulty.map(|(number, _)| number).collect();
        (!numbers.is_empty()).then(|| format!("{}: {fault}", name_pages(&numbers)))
    });
    warnings.collect()
}

/// "page 2", or "pages 2, 5-7".
fn name_pages(numbers: &[u32]) -> String {
    let ranges = numbers.chunk_by(|a, b| a + 1 == *b).map(|range| match range {
        [first, .., last] => format!("{first}-{last}"),
        _ => range[0].to_string(),
    });
    let noun = if numbers.len() == 1 { "page" } else { "pages" };
    format!("{noun} {}", ranges.collect::<Vec<_>>().join(", "))
}

/// A string outside the page content: Unicode after a byte order mark, else nearly Latin-1.
fn text_string(bytes: &[u8]) -> String {
    WINDOWS_1252.decode(bytes).0.into_owned()
}

#[cfg(test)]
mod tests;
