//! What a page is made of once its tables are found.

use super::lines::Line;

pub(super) enum Part {
    Line(Line),
    Table(Vec<Row>),
}

pub(super) type Row = Vec<Cell>;

/// The lines of text in a cell, from the top.
pub(super) type Cell = Vec<String>;

impl Part {
    pub fn as_line(&self) -> Option<&Line> {
        match self {
            Part::Line(line) => Some(line),
            Part::Table(_) => None,
        }
    }
}
