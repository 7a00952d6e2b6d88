//! Finds the grids that the straight lines on a page form.

use hayro_interpret::kurbo::{Line, Point, Rect};

/// Lines this close, in points, are one line, or touch.
const SNAP: f64 = 2.5;
/// A page with more lines in one direction shows a drawing, and searching it would be slow.
const MAX_RULES: usize = 1000;

/// A level or plumb line.
#[derive(Copy, Clone)]
struct Rule {
    at: f64,
    from: f64,
    to: f64,
}

impl Rule {
    fn new(at: f64, a: f64, b: f64) -> Self {
        Rule { at, from: a.min(b), to: a.max(b) }
    }

    fn reaches(&self, position: f64) -> bool {
        (self.from - SNAP..=self.to + SNAP).contains(&position)
    }

    fn crosses(&self, other: &Rule) -> bool {
        self.reaches(other.at) && other.reaches(self.at)
    }
}

pub(super) struct Grid {
    /// The edges of the columns and of the rows, ascending.
    xs: Vec<f64>,
    ys: Vec<f64>,
    /// For each position, row by row, the top left position of the cell that it is part of.
    origins: Vec<(usize, usize)>,
}

impl Grid {
    fn new(level: &[Rule], plumb: &[Rule]) -> Self {
        let (xs, ys) = (edges(plumb, level), edges(level, plumb));
        let columns = xs.len() - 1;
        let has_left_edge = ruled(plumb, &xs, &ys);
        let has_top_edge = ruled(level, &ys, &xs);
        let mut origins = Vec::new();
        for row in 0..ys.len() - 1 {
            for column in 0..columns {
                origins.push(if column > 0 && !has_left_edge[column][row] {
                    origins[origins.len() - 1]
                } else if row > 0 && !has_top_edge[row][column] {
                    origins[origins.len() - columns]
                } else {
                    (row, column)
                });
            }
        }
        Grid { xs, ys, origins }
    }

    pub fn rows(&self) -> usize {
        self.ys.len() - 1
    }

    pub fn columns(&self) -> usize {
        self.xs.len() - 1
    }

    pub fn bounds(&self) -> Rect {
        Rect::new(self.xs[0], self.ys[0], self.xs[self.columns()], self.ys[self.rows()])
    }

    /// The row and column of the cell that holds a point.
    pub fn cell_at(&self, point: Point) -> Option<(usize, usize)> {
        let index = |edges: &[f64], position| {
            edges
                .partition_point(|&edge| edge < position)
                .checked_sub(1)
                .filter(|i| i + 1 < edges.len())
        };
        Some(self.origins[index(&self.ys, point.y)? * self.columns() + index(&self.xs, point.x)?])
    }
}

/// The grids of at least two rows and two columns.
pub(super) fn find(lines: impl Iterator<Item = Line>) -> Vec<Grid> {
    let (mut level, mut plumb) = (Vec::new(), Vec::new());
    for Line { p0, p1 } in lines {
        if (p0.y - p1.y).abs() < 0.5 {
            level.push(Rule::new(p0.y, p0.x, p1.x));
        } else if (p0.x - p1.x).abs() < 0.5 {
            plumb.push(Rule::new(p0.x, p0.y, p1.y));
        }
    }
    let (mut level, mut plumb) = (merge(level), merge(plumb));
    let mut grids = Vec::new();
    if level.len().max(plumb.len()) > MAX_RULES {
        return grids;
    }
    while let Some(seed) = level.pop() {
        let (mut own_level, mut own_plumb) = (vec![seed], Vec::new());
        let mut newest = 0;
        while newest < own_level.len() {
            let crossing = take_crossing(&mut plumb, &own_level[newest..]);
            newest = own_level.len();
            own_level.extend(take_crossing(&mut level, &crossing));
            own_plumb.extend(crossing);
        }
        if !own_plumb.is_empty() {
            grids.push(Grid::new(&own_level, &own_plumb));
        }
    }
    grids.retain(|grid| grid.rows() > 1 && grid.columns() > 1);
    grids
}

fn take_crossing(rules: &mut Vec<Rule>, others: &[Rule]) -> Vec<Rule> {
    rules.extract_if(.., |rule| others.iter().any(|other| other.crosses(rule))).collect()
}

/// Joins the pieces that a line is drawn in, one for each cell or dash.
fn merge(mut pieces: Vec<Rule>) -> Vec<Rule> {
    pieces.sort_by(|a, b| a.at.total_cmp(&b.at));
    let mut rules = Vec::new();
    for collinear in pieces.chunk_by_mut(|a, b| b.at - a.at < SNAP / 2.0) {
        collinear.sort_by(|a, b| a.from.total_cmp(&b.from));
        let mut rule = collinear[0];
        for piece in &collinear[1..] {
            if rule.reaches(piece.from) {
                rule.to = rule.to.max(piece.to);
            } else {
                rules.push(std::mem::replace(&mut rule, *piece));
            }
        }
        rules.push(rule);
    }
    rules.retain(|rule| rule.to - rule.from > 2.0 * SNAP);
    rules
}

/// Where `rules` stand, and where those `across` them end, since many tables have no outer frame.
fn edges(rules: &[Rule], across: &[Rule]) -> Vec<f64> {
    let start = across.iter().map(|rule| rule.from).fold(f64::MAX, f64::min);
    let end = across.iter().map(|rule| rule.to).fold(f64::MIN, f64::max);
    let mut edges: Vec<f64> = rules.iter().map(|rule| rule.at).chain([start, end]).collect();
    edges.sort_by(f64::total_cmp);
    edges.dedup_by(|next, kept| *next - *kept < 2.0 * SNAP);
    edges
}

/// For each of the `edges`, and each stretch of it between two `stops`, whether a rule runs there.
fn ruled(rules: &[Rule], edges: &[f64], stops: &[f64]) -> Vec<Vec<bool>> {
    let mut ruled = vec![vec![false; stops.len() - 1]; edges.len()];
    for rule in rules {
        let edge = edges.partition_point(|&edge| edge <= rule.at).saturating_sub(1);
        for (is_ruled, [from, to]) in ruled[edge].iter_mut().zip(stops.array_windows()) {
            *is_ruled |= rule.reaches(from.midpoint(*to));
        }
    }
    ruled
}
