//! Edits the XML parts of an Office file, to show anydoc what it would otherwise pass over.

use std::io::{Cursor, Read, Write};

use zip::result::ZipResult;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

/// Parts beyond this much in all are copied as they are, for the parser's own limits to judge.
const MAX_READ_BYTES: u64 = 128 << 20;

/// A copy in which each part is what `edit` makes of its name and text, if it makes anything.
pub(super) fn edited(
    bytes: &[u8],
    edit: impl Fn(&str, &str) -> Option<String>,
) -> ZipResult<Vec<u8>> {
    let mut source = ZipArchive::new(Cursor::new(bytes))?;
    let mut copy = ZipWriter::new(Cursor::new(Vec::with_capacity(bytes.len())));
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    let mut budget = MAX_READ_BYTES;
    for index in 0..source.len() {
        let name = source.name_for_index(index).unwrap_or_default().to_owned();
        let mut xml = String::new();
        let is_whole = (name.ends_with(".xml") || name.ends_with(".rels"))
            && source
                .by_index(index)?
                .take(budget)
                .read_to_string(&mut xml)
                .is_ok_and(|read| (read as u64) < budget);
        budget -= xml.len() as u64;
        match is_whole.then(|| edit(&name, &xml)).flatten() {
            Some(xml) => {
                copy.start_file(name, stored)?;
                copy.write_all(xml.as_bytes())?;
            }
            None => copy.raw_copy_file(source.by_index_raw(index)?)?,
        }
    }
    Ok(copy.finish()?.into_inner())
}
