//! Writes tables. A merged cell's text stands once, in its top left position.

use anydoc::model::{Block, Cell, CellSlot, Inline, Table};

use super::{inline, item_label, render_all};

pub(super) fn render(table: &Table) -> String {
    let width = table.grid.iter().map(Vec::len).max().unwrap_or_default();
    if width < 2 {
        // A single column is a frame around ordinary content.
        return render_all(cells(table).flat_map(|cell| &cell.blocks));
    }
    let mut rows = table
        .grid
        .iter()
        .map(|row| row.iter().map(slot_text).collect::<Vec<_>>())
        .filter(|row| row.iter().any(|text| !text.is_empty()));
    // Markdown demands a header, and few authors mark theirs: the first row serves.
    let Some(mut header) = rows.next() else { return String::new() };
    header.resize(width, String::new());
    let rows = [header, vec!["---".to_owned(); width]].into_iter().chain(rows);
    rows.map(|row| format!("| {} |", row.join(" | "))).collect::<Vec<_>>().join("\n")
}

fn cells(table: &Table) -> impl Iterator<Item = &Cell> {
    table.grid.iter().flatten().filter_map(|slot| match slot {
        CellSlot::Origin(cell) => Some(cell),
        CellSlot::Covered { .. } => None,
    })
}

fn slot_text(slot: &CellSlot) -> String {
    let CellSlot::Origin(cell) = slot else { return String::new() };
    let mut parts = Vec::new();
    flatten(&cell.blocks, &mut parts);
    inline::one_line(&parts.join(" ")).replace('|', r"\|")
}

/// A cell is one line, whatever blocks it holds.
fn flatten(blocks: &[Block], parts: &mut Vec<String>) {
    for block in blocks {
        match block {
            Block::Heading { content, .. } | Block::Paragraph(content) => {
                parts.push(inline::cell(content));
            }
            Block::List(list) => {
                for (index, item) in list.items.iter().enumerate() {
                    parts.push(item_label(list, index));
                    flatten(&item.blocks, parts);
                }
            }
            Block::Table(table) => cells(table).for_each(|cell| flatten(&cell.blocks, parts)),
            Block::BlockQuote(blocks) => flatten(blocks, parts),
            Block::CodeBlock { text, .. } => {
                parts.push(inline::cell(&[Inline::plain(text)]));
            }
            Block::Math(_) | Block::Rule => parts.push(super::render(block)),
        }
    }
}
