//! Finds the tables whose cells are drawn.

use hayro_interpret::kurbo::{self, Point};

use super::glyph::upright;
use super::grid::{self, Grid};
use super::lines::{Line, Word, text_of};
use super::part::{Area, Part, Row, Table};

/// A cell with more lines is a column of a framed page.
const MAX_CELL_LINES: usize = 30;

/// A line's words within one cell.
#[derive(Clone)]
struct Entry {
    baseline: f64,
    size: f64,
    text: String,
}

/// Moves the words that stand in a table into it, at the place of the first of them.
pub(super) fn extract(lines: Vec<Line>, rules: &[kurbo::Line]) -> Vec<Part> {
    let angle = [270, 180, 90, 0]
        .into_iter()
        .max_by_key(|&angle| lines.iter().filter(|line| line.angle == angle).count())
        .unwrap_or_default();
    let turn = upright(angle);
    let mut parts: Vec<Part> = lines.into_iter().map(Part::Line).collect();
    for grid in grid::find(rules.iter().map(|&rule| turn * rule)) {
        let cell_of = |line: &Line, word: &Word| {
            let middle =
                Point::new(word.left.midpoint(word.right), line.baseline - 0.3 * line.size);
            grid.cell_at(turn * (upright(line.angle).inverse() * middle))
        };
        let Some(rows) = rows(&grid, &parts, cell_of) else { continue };
        let area = Area { angle, bounds: grid.bounds() };
        let mut table = Some(Part::Table(Table { rows, area }));
        for part in std::mem::take(&mut parts) {
            let Part::Line(line) = part else {
                parts.push(part);
                continue;
            };
            let outside = line.words.iter().filter(|word| cell_of(&line, word).is_none());
            let words: Vec<Word> = outside.cloned().collect();
            if words.len() < line.words.len() {
                parts.extend(table.take());
            }
            if !words.is_empty() {
                parts.push(Part::Line(Line { words, ..line }));
            }
        }
    }
    parts
}

/// The rows of a grid, unless it is too empty or too full to be a table, or cuts through text
/// as the axes of a chart may.
fn rows(
    grid: &Grid,
    parts: &[Part],
    cell_of: impl Fn(&Line, &Word) -> Option<(usize, usize)>,
) -> Option<Vec<Row>> {
    let mut cells = vec![vec![Vec::new(); grid.columns()]; grid.rows()];
    let mut cuts = 0;
    for line in parts.iter().filter_map(Part::as_line) {
        let is_cut = |[a, b]: &[Word; 2]| cell_of(line, a).is_some() != cell_of(line, b).is_some();
        cuts += line.stretches().filter(|words| words.array_windows().any(is_cut)).count();
        for words in line.words.chunk_by(|a, b| cell_of(line, a) == cell_of(line, b)) {
            if let Some((row, column)) = cell_of(line, &words[0]) {
                cells[row][column].push(Entry {
                    baseline: line.baseline,
                    size: line.size,
                    text: text_of(words),
                });
            }
        }
    }
    let mut rows: Vec<Row> = cells.into_iter().flat_map(unstack).collect();
    let is_used = |column: &usize| rows.iter().any(|row| !row[*column].is_empty());
    let used: Vec<usize> = (0..grid.columns()).filter(is_used).collect();
    for row in &mut rows {
        *row = used.iter().map(|&column| std::mem::take(&mut row[column])).collect();
    }

    let filled = |row: &Row| row.iter().filter(|cell| !cell.is_empty()).count();
    rows.retain(|row| filled(row) > 0);
    let is_table = cuts < 2
        && rows.iter().filter(|row| filled(row) > 1).count() > 1
        && 4 * rows.iter().map(filled).sum::<usize>() >= rows.len() * used.len()
        && rows.iter().flatten().all(|cell| cell.len() <= MAX_CELL_LINES);
    is_table.then_some(rows)
}

/// Figures do not wrap. Where they stand one above another, each line is a row that lacks its rule.
fn unstack(cells: Vec<Vec<Entry>>) -> Vec<Row> {
    let is_figure = |entry: &&Entry| {
        entry.text.contains(|c: char| c.is_ascii_digit())
            && !entry.text.contains(char::is_alphabetic)
    };
    let stacked = cells.iter().map(|cell| cell.iter().filter(is_figure).count().saturating_sub(1));
    if stacked.sum::<usize>() < 2 {
        let texts = |cell: Vec<Entry>| cell.into_iter().map(|entry| entry.text).collect();
        return vec![cells.into_iter().map(texts).collect()];
    }
    let columns = cells.len();
    let in_column =
        |(column, cell): (usize, Vec<Entry>)| cell.into_iter().map(move |e| (column, e));
    let mut entries: Vec<_> = cells.into_iter().enumerate().flat_map(in_column).collect();
    entries.sort_by(|(_, a), (_, b)| a.baseline.total_cmp(&b.baseline));
    let mut rows = Vec::new();
    let mut rest = &entries[..];
    while let Some((_, top)) = rest.first() {
        // Text centred beside two rows stands half a line below the first, and belongs to it.
        let below = rest.partition_point(|(_, e)| e.baseline - top.baseline <= 0.75 * top.size);
        let mut row = vec![Vec::new(); columns];
        rest[..below].iter().for_each(|(column, entry)| row[*column].push(entry.text.clone()));
        rows.push(row);
        rest = &rest[below..];
    }
    rows
}
