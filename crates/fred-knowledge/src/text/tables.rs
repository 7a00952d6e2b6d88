//! Finds the header that a table's rows need when they are read apart from it.

use std::ops::Range;

/// Wider headers would crowd out the rows that they are repeated for.
const MAX_HEADER_BYTES: usize = 2000;

pub(super) struct Tables<'a>(Vec<Table<'a>>);

struct Table<'a> {
    /// The names and the line of dashes, with their line ends.
    header: &'a str,
    rows: Range<usize>,
}

impl<'a> Tables<'a> {
    pub fn find(text: &'a str) -> Self {
        let mut tables: Vec<Table> = Vec::new();
        let (mut offset, mut previous) = (0, "");
        for line in text.split_inclusive('\n') {
            let end = offset + line.len();
            if is_row(previous) && is_rule(line) {
                let start = offset - previous.len();
                // A table may follow another with no line between them.
                tables
                    .last_mut()
                    .into_iter()
                    .for_each(|last| last.rows.end = last.rows.end.min(start));
                tables.push(Table { header: &text[start..end], rows: end..end });
            } else if let Some(table) =
                tables.last_mut().filter(|table| table.rows.end == offset && is_row(line))
            {
                table.rows.end = end;
            }
            (offset, previous) = (end, line);
        }
        Self(tables)
    }

    pub fn header_above(&self, offset: usize) -> Option<&'a str> {
        let table = self.0.get(self.0.partition_point(|table| table.rows.end <= offset))?;
        (table.rows.contains(&offset) && table.header.len() <= MAX_HEADER_BYTES)
            .then_some(table.header)
    }
}

pub(super) fn is_row(line: &str) -> bool {
    line.trim_start().starts_with('|')
}

pub(super) fn is_rule(line: &str) -> bool {
    is_row(line)
        && line.contains('-')
        && line.trim().chars().all(|c| matches!(c, '|' | '-' | ':' | ' '))
}
