//! Finds where each slide starts.
//!
//! anydoc returns a presentation as one run of blocks, and marks the start of a slide only when
//! something links to it. So each slide is given a link to itself before parsing.

use std::io::{Cursor, Read, Write};

use anydoc::model::{Block, Inline};
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

const SLIDE_LINK: &str =
    "http://schemas.openxmlformats.org/officeDocument/2006/relationships/slide";
const END_OF_LINKS: &str = "</Relationships>";
/// A part that unpacks to more is copied as it is, for the parser's own limits to judge.
const MAX_LINKS_BYTES: u64 = 1 << 20;

/// A copy of the presentation in which every slide links to itself.
pub(super) fn mark(bytes: &[u8]) -> ZipResult<Vec<u8>> {
    let mut source = ZipArchive::new(Cursor::new(bytes))?;
    let mut copy = ZipWriter::new(Cursor::new(Vec::with_capacity(bytes.len())));
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for index in 0..source.len() {
        match with_self_link(&mut source, index) {
            Some((name, links)) => {
                copy.start_file(name, stored)?;
                copy.write_all(links.as_bytes())?;
            }
            None => copy.raw_copy_file(source.by_index_raw(index)?)?,
        }
    }
    Ok(copy.finish()?.into_inner())
}

/// The number of the slide whose start this block marks.
pub(super) fn number(block: &Block) -> Option<u32> {
    let Block::Paragraph(inlines) = block else { return None };
    let [Inline::Anchor(id)] = &inlines[..] else { return None };
    id.strip_prefix("slide-")?.parse().ok()
}

/// The name and new content of an entry, if it lists the links of a slide.
fn with_self_link(
    archive: &mut ZipArchive<Cursor<&[u8]>>,
    index: usize,
) -> Option<(String, String)> {
    let name = archive.name_for_index(index)?.to_owned();
    let slide = name.strip_suffix(".rels")?.split_once("slides/_rels/")?.1;
    let mut links = String::new();
    archive.by_index(index).ok()?.take(MAX_LINKS_BYTES).read_to_string(&mut links).ok()?;
    let link = format!(r#"<Relationship Id="self" Type="{SLIDE_LINK}" Target="{slide}"/>"#);
    links.insert_str(links.rfind(END_OF_LINKS)?, &link);
    Some((name, links))
}
