//! Finds the tables that have no grid, by the way their cells line up.

use super::lines::{Line, Word, text_of};
use super::marker::Marker;
use super::part::{Area, Cell, Part, Row, Table};

/// Text that runs for more lines before the text beside it starts is a column of the page.
const MAX_CELL_LINES: usize = 6;
/// Rows further apart, in em, are in different tables.
const MAX_ROW_GAP: f64 = 3.0;
/// Columns whose lines all average this many words are prose.
const PROSE_WORDS: usize = 6;

#[derive(Copy, Clone)]
struct Span {
    left: f64,
    right: f64,
}

impl Span {
    fn of(words: &[Word]) -> Self {
        Span { left: words[0].left, right: words[words.len() - 1].right }
    }

    fn overlaps(self, other: Span) -> bool {
        self.left < other.right && other.left < self.right
    }

    fn union(self, other: Span) -> Span {
        Span { left: self.left.min(other.left), right: self.right.max(other.right) }
    }
}

/// Lines that stand side by side, and so may be a row.
struct Band<'a> {
    lines: &'a [Line],
    /// Where its cells would be, from left to right.
    spans: Vec<Span>,
}

impl<'a> Band<'a> {
    /// A cell's lines are drawn before the next cell, which starts back up and further right.
    fn starting(lines: &'a [Line]) -> Self {
        let mut length = 1;
        while let Some(beside) = (length..lines.len().min(length + MAX_CELL_LINES))
            .take_while(|&next| is_near(&lines[next - 1], &lines[next]))
            .find(|&next| is_beside(&lines[..next], &lines[next]))
        {
            length = beside + 1;
        }
        let lines = &lines[..length];
        let mut spans: Vec<Span> = lines.iter().flat_map(Line::stretches).map(Span::of).collect();
        spans.sort_by(|a, b| a.left.total_cmp(&b.left));
        spans.dedup_by(|next, kept| {
            let overlaps = kept.overlaps(*next);
            if overlaps {
                *kept = kept.union(*next);
            }
            overlaps
        });
        Band { lines, spans }
    }

    fn is_row(&self) -> bool {
        let first = &self.lines[0];
        let is_list_item = self.spans.len() == 2 && Marker::parse(&first.words[0].text).is_some();
        self.spans.len() > 1 && !is_list_item && first.pitch.is_none()
    }

    fn is_followed_by(&self, next: &Band) -> bool {
        let (top, next) = (&self.lines[0], &next.lines[0]);
        let bottom = self.lines.iter().map(|line| line.baseline).fold(f64::MIN, f64::max);
        next.angle == top.angle
            && next.baseline > top.baseline
            && next.baseline - bottom < MAX_ROW_GAP * top.size
    }
}

fn is_near(line: &Line, next: &Line) -> bool {
    line.angle == next.angle && next.baseline - line.baseline < 1.6 * line.size
}

fn is_beside(before: &[Line], line: &Line) -> bool {
    let (first, previous) = (&before[0], &before[before.len() - 1]);
    before.iter().rev().take(MAX_CELL_LINES).all(|other| line.left() > other.right())
        && (line.size - first.size).abs() < 0.25 * first.size
        && line.baseline < previous.baseline + 0.7 * previous.size
        && line.baseline > first.baseline - 2.5 * first.size
}

pub(super) fn extract(parts: Vec<Part>) -> Vec<Part> {
    let (mut found, mut lines) = (Vec::new(), Vec::new());
    for part in parts {
        match part {
            Part::Line(line) => lines.push(line),
            table => {
                search(&std::mem::take(&mut lines), &mut found);
                found.push(table);
            }
        }
    }
    search(&lines, &mut found);
    found
}

fn search(mut lines: &[Line], found: &mut Vec<Part>) {
    let mut bands = Vec::new();
    while !lines.is_empty() {
        let band = Band::starting(lines);
        lines = &lines[band.lines.len()..];
        bands.push(band);
    }
    let mut bands = &bands[..];
    while !bands.is_empty() {
        let (run, rest) = bands.split_at(run_length(bands));
        let lines = || run.iter().flat_map(|band| band.lines);
        match columns(run) {
            Some(columns) if is_prose(run, &columns) => found.extend(by_column(run, &columns)),
            Some(columns)
                if !is_formula(run)
                    && let Some(area) = Area::around(lines()) =>
            {
                found.push(Part::Table(Table { rows: rows(run, &columns), area }));
            }
            _ => found.extend(lines().cloned().map(Part::Line)),
        }
        bands = rest;
    }
}

/// How many bands go together: rows, and between them wrapped text or a narrow subheading.
fn run_length(bands: &[Band]) -> usize {
    let mut last_row = 0;
    if bands[0].is_row() {
        for (index, [previous, band]) in (1..).zip(bands.array_windows()) {
            let overlapped = bands[last_row].spans.iter().filter(|s| s.overlaps(band.spans[0]));
            let is_narrow =
                overlapped.count() < 2 && band.lines[0].size < 1.1 * previous.lines[0].size;
            if !previous.is_followed_by(band) {
                break;
            } else if band.is_row() {
                last_row = index;
            } else if !is_narrow || index - last_row >= MAX_CELL_LINES {
                break;
            }
        }
    }
    // The cells of the last row may wrap too.
    let first_cell = bands[last_row].spans[0];
    let wraps = |[previous, band]: &[Band; 2]| {
        let (line, next) = (&previous.lines[previous.lines.len() - 1], &band.lines[0]);
        previous.is_followed_by(band)
            && is_near(line, next)
            && band.spans[0].left > first_cell.right
    };
    let wrapped = bands[last_row..].array_windows().take_while(|pair| last_row > 0 && wraps(pair));
    last_row + 1 + wrapped.count()
}

/// The columns of a run of bands, if enough of its cells keep to them.
fn columns(run: &[Band]) -> Option<Vec<Span>> {
    let mut rows: Vec<&Band> = run.iter().filter(|band| band.is_row()).collect();
    // The fullest rows come first, so that a heading over several columns does not join them.
    rows.sort_by_key(|row| std::cmp::Reverse(row.spans.len()));
    let fullest = rows.first()?.spans.len();
    let mut columns: Vec<Span> = Vec::new();
    let (mut cells, mut strays) = (0, 0);
    for &span in rows.iter().flat_map(|row| &row.spans) {
        cells += 1;
        let first = column_of(&columns, span);
        match columns[first..].iter().take_while(|column| column.overlaps(span)).count() {
            0 => columns.insert(first, span),
            1 => columns[first] = columns[first].union(span),
            _ => strays += 1,
        }
    }
    // Text lines up by chance now and then: the fewer the rows, the more they must agree.
    let is_regular = columns.len() == fullest && rows.len() > 2;
    let is_dense = 5 * cells > 3 * rows.len() * columns.len() && rows.len() > 2;
    let is_full = cells == rows.len() * columns.len() && fullest > 2 && rows.len() > 1;
    let is_table = 5 * strays <= cells && (is_regular || is_dense || is_full);
    is_table.then_some(columns)
}

/// The first column that does not end before `span` starts.
fn column_of(columns: &[Span], span: Span) -> usize {
    columns.partition_point(|column| column.right <= span.left)
}

/// Each stretch of words in a run of bands, with its column and its line.
fn entries<'a>(
    run: &'a [Band],
    columns: &'a [Span],
) -> impl Iterator<Item = (usize, &'a Line, &'a [Word])> {
    run.iter().flat_map(|band| band.lines).flat_map(move |line| {
        line.stretches().map(move |words| {
            (column_of(columns, Span::of(words)).min(columns.len() - 1), line, words)
        })
    })
}

/// Some programs draw a page of two columns line by line across both.
fn is_prose(run: &[Band], columns: &[Span]) -> bool {
    let mut totals = vec![(0, 0); columns.len()];
    for (column, _, words) in entries(run, columns) {
        totals[column] = (totals[column].0 + 1, totals[column].1 + words.len());
    }
    totals.into_iter().all(|(lines, words)| words >= PROSE_WORDS * lines)
}

/// The limits, fractions and braces of a formula stand in rows and columns too.
fn is_formula(run: &[Band]) -> bool {
    let is_operator =
        |c: char| matches!(c, '=' | '⇒' | '⇔' | '∀'..='∑' | '∘'..='≣' | '⊂'..='⋿' | '︷' | '︸');
    let words = run.iter().flat_map(|band| band.lines).flat_map(|line| &line.words);
    let (all, operators) = words.fold((0, 0), |(all, operators), word| {
        (all + 1, operators + usize::from(word.text.contains(is_operator)))
    });
    8 * operators > all
}

fn by_column(run: &[Band], columns: &[Span]) -> Vec<Part> {
    let mut entries: Vec<_> = entries(run, columns).collect();
    entries.sort_by_key(|&(column, ..)| column);
    let lines = entries.into_iter().map(|(_, line, words)| Line { words: words.to_vec(), ..*line });
    lines.map(Part::Line).collect()
}

fn rows(run: &[Band], columns: &[Span]) -> Vec<Row> {
    let is_wrapped = |_: &Band, next: &Band| {
        let starts_small = next.lines[0].words[0].text.starts_with(char::is_lowercase);
        !next.is_row() && (starts_small || column_of(columns, next.spans[0]) > 0)
    };
    let rows = run.chunk_by(is_wrapped).map(|bands| {
        let mut row = vec![Cell::new(); columns.len()];
        entries(bands, columns).for_each(|(column, _, words)| row[column].push(text_of(words)));
        row
    });
    rows.collect()
}
