//! What ordinary text looks like in a document, and so what stands out as a heading or as code.

use std::collections::BTreeMap;

use super::lines::Line;

/// Text this many times the size, or the stroke thickness, of the body stands out.
const LARGER: f64 = 1.15;
const BOLDER: f64 = 1.3;
const MAX_HEADING_LINES: usize = 3;
const MAX_HEADING_BYTES: usize = 200;
const DEEPEST_LEVEL: usize = 6;

pub(super) struct Typography {
    size: f64,
    stroke: f64,
    /// The usual distance between the lines of a paragraph, in em.
    pub leading: f64,
    is_typewritten: bool,
    /// The sizes above the body's, in whole points, largest first.
    heading_sizes: Vec<i64>,
}

impl Typography {
    pub fn of(lines: &[&Line]) -> Self {
        let by_words = |measure: &dyn Fn(&Line) -> f64| {
            commonest(lines.iter().map(|line| (measure(line), line.words.len())))
        };
        let size = by_words(&|line| line.size);
        let is_body = |line: &Line| (line.size - size).abs() < 0.5;
        let steps = lines.array_windows().filter(|[a, b]| is_body(a) && is_body(b));
        let steps = steps.map(|[a, b]| ((b.baseline - a.baseline) / size, a.words.len()));

        let mut strokes: Vec<f64> = lines.iter().filter(|l| is_body(l)).map(|l| l.stroke).collect();
        strokes.sort_by(f64::total_cmp);
        let larger = lines.iter().filter(|line| line.size >= LARGER * size && is_wordy(line));
        let mut heading_sizes: Vec<i64> = larger.map(|line| line.size.round() as i64).collect();
        heading_sizes.sort_by(|a, b| b.cmp(a));
        heading_sizes.dedup();
        Typography {
            size,
            stroke: strokes.get(strokes.len() / 2).copied().unwrap_or_default(),
            leading: commonest(steps.filter(|(step, _)| (0.9..2.5).contains(step))).max(1.2),
            is_typewritten: by_words(&|line| f64::from(line.pitch.is_some())) > 0.5,
            heading_sizes,
        }
    }

    pub fn is_large(&self, line: &Line) -> bool {
        line.size >= LARGER * self.size
    }

    pub fn is_bold(&self, line: &Line) -> bool {
        self.stroke > 0.0 && line.stroke > BOLDER * self.stroke && line.pitch.is_none()
    }

    /// In a typewritten document, only lines laid out with spaces need to stay as they are.
    pub fn is_code(&self, line: &Line) -> bool {
        line.pitch.is_some()
            && !self.is_large(line)
            && (!self.is_typewritten || line.stretches().count() > 2)
    }

    /// The level of the heading that a paragraph is, if it is one.
    pub fn heading_level(&self, lines: &[&Line], text: &str) -> Option<u8> {
        let first = lines[0];
        let is_bold_title = self.is_bold(first)
            && first.size > 0.95 * self.size
            && !text.ends_with(['.', ',', ';', ':'])
            && !text.starts_with(char::is_lowercase);
        let is_heading = (self.is_large(first) || is_bold_title)
            && lines.len() <= MAX_HEADING_LINES
            && first.stretches().count() <= 2
            && text.len() <= MAX_HEADING_BYTES
            && is_wordy(first);
        let rank = self.heading_sizes.partition_point(|&size| size > first.size.round() as i64);
        is_heading.then_some(DEEPEST_LEVEL.min(rank + 1) as u8)
    }
}

/// Formulas, and the dotted lines of a table of contents, are often large or bold too.
fn is_wordy(line: &Line) -> bool {
    let chars = || line.words.iter().flat_map(|word| word.text.chars());
    let letters = chars().filter(|c| c.is_alphabetic()).count();
    letters > 1 && 2 * letters > chars().count()
}

/// The value with the most weight, to the nearest tenth.
fn commonest(weighted: impl Iterator<Item = (f64, usize)>) -> f64 {
    let mut weights = BTreeMap::new();
    for (value, weight) in weighted {
        *weights.entry((value * 10.0).round() as i64).or_insert(0) += weight;
    }
    weights
        .into_iter()
        .max_by_key(|&(_, weight)| weight)
        .map_or(0.0, |(tenths, _)| tenths as f64 / 10.0)
}
