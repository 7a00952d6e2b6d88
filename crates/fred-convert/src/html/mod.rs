//! Reads a web page: what a visitor reads, without scripts, styles and navigation.

mod flow;
mod table;
mod tree;

use encoding_rs::Encoding;

use crate::markdown::Writer;
use crate::text::{Decoded, decode};
use crate::{ConvertError, Converted};

/// How far into the file a `<meta>` that names the encoding is looked for.
const PRESCAN_BYTES: usize = 4096;

pub(crate) fn read(bytes: &[u8]) -> Result<Converted, ConvertError> {
    let Decoded { text, warnings } = decode(bytes, || declared_encoding(bytes))?;
    let page = tree::parse(&text);
    let mut writer = Writer::default();
    flow::blocks(&page).iter().for_each(|block| writer.block(block));
    let title = page.elements().find(|element| element.name == "title").map(tree::Element::text);
    Ok(Converted { warnings, ..writer.finish(title) })
}

/// This is asked only of bytes that are not Unicode, so a claim to be is ignored.
fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = tree::parse(&String::from_utf8_lossy(&bytes[..bytes.len().min(PRESCAN_BYTES)]));
    let label = head.elements().filter(|element| element.name == "meta").find_map(|meta| {
        let in_content = || Some(meta.attribute("content")?.split_once("charset=")?.1);
        meta.attribute("charset").or_else(in_content)
    })?;
    Encoding::for_label(label.as_bytes())
        .filter(|encoding| encoding.output_encoding() != encoding_rs::UTF_8)
}

#[cfg(test)]
mod tests;
