//! Finds where each slide starts.
//!
//! anydoc returns a presentation as one run of blocks, and marks the start of a slide only when
//! something links to it. So each slide is given a link to itself before parsing.

use anydoc::model::{Block, Inline};

const SLIDE_LINK: &str =
    "http://schemas.openxmlformats.org/officeDocument/2006/relationships/slide";
const END_OF_LINKS: &str = "</Relationships>";

/// The number of the slide whose start this block marks.
pub(super) fn number(block: &Block) -> Option<u32> {
    let Block::Paragraph(inlines) = block else { return None };
    let [Inline::Anchor(id)] = &inlines[..] else { return None };
    id.strip_prefix("slide-")?.parse().ok()
}

/// The part with one more link, if it lists the links of a slide.
pub(super) fn with_self_link(name: &str, links: &str) -> Option<String> {
    let slide = name.strip_suffix(".rels")?.split_once("slides/_rels/")?.1;
    let (start, end) = links.split_at(links.rfind(END_OF_LINKS)?);
    Some(format!(r#"{start}<Relationship Id="self" Type="{SLIDE_LINK}" Target="{slide}"/>{end}"#))
}
