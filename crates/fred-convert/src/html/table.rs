//! Lays the cells of an HTML table out on a grid.

use anydoc::model::{Block, Cell, Table, TableKind};

use super::flow;
use super::tree::{Element, HEADINGS, Node};

/// Keeps a tiny file from asking for a huge grid.
const MAX_COLUMN_SPAN: usize = 64;

/// The table, after its caption.
pub(super) fn blocks(table: &Element) -> Vec<Block> {
    let mut rows = Vec::new();
    if table.attribute("role") == Some("presentation")
        || holds_page_layout(table)
        || !collect_rows(table, &mut rows)
    {
        return flow::blocks(table);
    }
    let captions = table.elements().filter(|element| element.name == "caption");
    let table = Block::Table(Table::from_rows(grid(&rows), 1, TableKind::Data));
    captions.flat_map(flow::blocks).chain([table]).collect()
}

/// Old pages and e-mails put whole articles in table cells.
fn holds_page_layout(parent: &Element) -> bool {
    parent.elements().filter(|element| element.name != "caption").any(|element| {
        element.name == "table"
            || HEADINGS[..2].contains(&element.name.as_str())
            || holds_page_layout(element)
    })
}

/// Returns false if there is text outside the rows, which a grid would lose.
fn collect_rows<'a>(parent: &'a Element, rows: &mut Vec<Vec<&'a Element>>) -> bool {
    parent.children.iter().all(|child| match child {
        Node::Text(text) => text.trim().is_empty(),
        Node::Element(element) if element.is_unread() || element.name == "caption" => true,
        Node::Element(cell) if cell.name == "td" || cell.name == "th" => {
            rows.last_mut().map(|row| row.push(cell)).is_some()
        }
        Node::Element(element) => {
            if element.name == "tr" {
                rows.push(Vec::new());
            }
            collect_rows(element, rows)
        }
    })
}

/// Positions that a merged cell covers hold empty cells.
fn grid(rows: &[Vec<&Element>]) -> Vec<Vec<Cell>> {
    // For each column, the first row that no cell from above reaches into.
    let mut free_from: Vec<usize> = Vec::new();
    let grid = rows.iter().enumerate().map(|(index, cells)| {
        let mut row = Vec::new();
        for cell in cells {
            while free_from.get(row.len()).is_some_and(|&free| free > index) {
                row.push(Cell::default());
            }
            let start = row.len();
            let end = start + cell.number("colspan").unwrap_or(1).clamp(1, MAX_COLUMN_SPAN);
            row.push(Cell::new(flow::blocks(cell)));
            row.resize_with(end, Cell::default);
            free_from.resize(free_from.len().max(end), 0);
            free_from[start..end].fill(index.saturating_add(cell.number("rowspan").unwrap_or(1)));
        }
        row
    });
    grid.collect()
}
