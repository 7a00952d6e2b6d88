//! What a page is made of once its tables are found.

use hayro_interpret::kurbo::Rect;

use super::lines::Line;

pub(super) enum Part {
    Line(Line),
    Table(Table),
}

pub(super) struct Table {
    pub rows: Vec<Row>,
    pub area: Area,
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

/// A rectangle on the page, as turned for text at `angle` to stand upright.
#[derive(Copy, Clone)]
pub(super) struct Area {
    pub angle: u16,
    pub bounds: Rect,
}

impl Area {
    pub fn around<'a>(lines: impl IntoIterator<Item = &'a Line>) -> Option<Area> {
        let areas = lines.into_iter().map(|line| {
            let top = line.baseline - 0.7 * line.size;
            Area {
                angle: line.angle,
                bounds: Rect::new(line.left(), top, line.right(), line.baseline),
            }
        });
        areas.reduce(|all, area| Area { bounds: all.bounds.union(area.bounds), ..all })
    }

    /// Whether this is wholly higher than `other`, and in the same column.
    pub fn is_above(&self, other: &Area) -> bool {
        let (a, b) = (self.bounds, other.bounds);
        let shared_width = a.x1.min(b.x1) - a.x0.max(b.x0);
        self.angle == other.angle && a.y1 <= b.y0 && shared_width > 0.5 * a.width().min(b.width())
    }
}
