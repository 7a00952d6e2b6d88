//! Gathers glyphs into words and lines.
//!
//! Lines keep the order in which they were drawn. Programs draw text as it flows, column after
//! column, so that order is right more often than one guessed from positions.

use unicode_normalization::char::{compose, is_combining_mark};

use super::bidi;
use super::glyph::{Glyph, UNREADABLE};
use crate::superscript::superscript;

/// Gaps in em: kerning stays under the first, and the spaces of justified text under the second.
const WORD_GAP: f64 = 0.13;
const COLUMN_GAP: f64 = 0.9;
/// Letters further apart than this, in em, are words and not one spaced-out word.
const MAX_TRACKING: f64 = 0.4;
/// How many glyphs back to look for the one that a glyph overprints.
const OVERPRINT_REACH: usize = 200;

#[derive(Clone)]
pub(super) struct Word {
    /// As seen, from left to right.
    pub text: String,
    pub left: f64,
    pub right: f64,
}

/// One or more words, from left to right. The measures are those of [`Glyph`].
#[derive(Clone)]
pub(super) struct Line {
    pub words: Vec<Word>,
    pub angle: u16,
    pub baseline: f64,
    pub size: f64,
    /// The stroke thickness of its lightest word, so that a line is bold only if all of it is.
    pub stroke: f64,
    /// The width of each character, if they all have the same.
    pub pitch: Option<f64>,
}

impl Line {
    pub fn left(&self) -> f64 {
        self.words[0].left
    }

    pub fn right(&self) -> f64 {
        self.words[self.words.len() - 1].right
    }

    pub fn text(&self) -> String {
        text_of(&self.words)
    }

    /// The stretches of words between gaps wide enough to part columns.
    pub fn stretches(&self) -> impl Iterator<Item = &[Word]> {
        self.words.chunk_by(|a, b| b.left - a.right < COLUMN_GAP * self.size)
    }
}

pub(super) fn text_of(words: &[Word]) -> String {
    bidi::reading_order(words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" "))
}

pub(super) fn gather(glyphs: &[Glyph]) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut rest = glyphs;
    while let Some(mut anchor) = rest.first() {
        // The line is followed along its largest glyphs, so that it survives a subscript or a skew.
        let on_line = rest.iter().take_while(|&glyph| {
            let shares_line = anchor.shares_line_with(glyph);
            if glyph.size >= 0.9 * anchor.size {
                anchor = glyph;
            }
            shares_line
        });
        let (drawn, after) = rest.split_at(on_line.count().max(1));
        lines.extend(line(&left_to_right(without_overprints(drawn))));
        rest = after;
    }
    lines
}

/// Drops the second copy of text drawn twice to look bold, and joins accents to their letters.
fn without_overprints(drawn: &[Glyph]) -> Vec<Glyph> {
    let mut kept: Vec<Glyph> = Vec::with_capacity(drawn.len());
    let mut furthest = f64::MIN;
    for &glyph in drawn {
        let tolerance = 0.3 * glyph.width();
        let is_twin =
            |other: &Glyph| other.char == glyph.char && (other.left - glyph.left).abs() < tolerance;
        if glyph.left < furthest + tolerance && kept.iter().rev().take(OVERPRINT_REACH).any(is_twin)
        {
            continue;
        }
        furthest = furthest.max(glyph.left);
        match kept.last_mut() {
            Some(last) if let Some(joined) = accented(last, &glyph).or(accented(&glyph, last)) => {
                *last = joined;
            }
            Some(&mut last) if is_combining_mark(glyph.char) && glyph.width() < 0.01 => {
                kept.push(Glyph { char: glyph.char, left: last.right, ..last });
            }
            _ => kept.push(glyph),
        }
    }
    kept
}

/// TeX draws "é" as an "e" with a separate "´" over it.
fn accented(letter: &Glyph, accent: &Glyph) -> Option<Glyph> {
    let mark = match accent.char {
        '`' => '\u{300}',
        '´' => '\u{301}',
        'ˆ' => '\u{302}',
        '˜' => '\u{303}',
        '¯' => '\u{304}',
        '˘' => '\u{306}',
        '˙' => '\u{307}',
        '¨' => '\u{308}',
        '˚' => '\u{30a}',
        '˝' => '\u{30b}',
        'ˇ' => '\u{30c}',
        '¸' => '\u{327}',
        _ => return None,
    };
    let char = compose(if letter.char == 'ı' { 'i' } else { letter.char }, mark)?;
    let is_over_letter = (letter.left..letter.right).contains(&accent.left.midpoint(accent.right));
    is_over_letter.then_some(Glyph { char, ..*letter })
}

/// Sorts unbroken runs and not single glyphs, so that overlapping words are not shuffled together.
fn left_to_right(glyphs: Vec<Glyph>) -> Vec<Glyph> {
    if glyphs.is_sorted_by(|a, b| a.left <= b.left) {
        return glyphs;
    }
    let touch = |a: &Glyph, b: &Glyph| a.left <= b.left && b.left - a.right < WORD_GAP * a.size;
    let mut runs: Vec<_> = glyphs.chunk_by(touch).collect();
    runs.sort_by(|a, b| a[0].left.total_cmp(&b[0].left));
    runs.concat()
}

fn line(glyphs: &[Glyph]) -> Option<Line> {
    let is_ink = |glyph: &Glyph| glyph.char != ' ' && glyph.char != UNREADABLE;
    let mut by_size: Vec<&Glyph> = glyphs.iter().filter(|glyph| is_ink(glyph)).collect();
    by_size.sort_by(|a, b| a.size.total_cmp(&b.size));
    // Above the median, so that neither small capitals nor one large initial set the size.
    let typical = **by_size.get(by_size.len() * 3 / 4)?;

    let word_gap = WORD_GAP + tracking(glyphs);
    let touch = |a: &Glyph, b: &Glyph| (-0.6..word_gap).contains(&gap(a, b));
    let words = glyphs.split(|glyph| glyph.char == ' ').flat_map(|run| run.chunk_by(touch));
    let words: Vec<&[Glyph]> = words.filter(|word| word.iter().any(is_ink)).collect();
    let strokes = words.iter().filter_map(|word| mean_stroke(word));
    Some(Line {
        stroke: strokes.min_by(f64::total_cmp).unwrap_or_default(),
        words: words.into_iter().map(|glyphs| word(glyphs, &typical)).collect(),
        angle: typical.angle,
        baseline: typical.baseline,
        size: typical.size,
        pitch: pitch(&by_size),
    })
}

fn word(glyphs: &[Glyph], typical: &Glyph) -> Word {
    let is_raised = |glyph: &Glyph| {
        glyph.size < 0.85 * typical.size && glyph.baseline < typical.baseline - 0.2 * typical.size
    };
    let readable = glyphs.iter().filter(|glyph| glyph.char != UNREADABLE);
    let text =
        readable.map(|glyph| if is_raised(glyph) { superscript(glyph.char) } else { glyph.char });
    Word { text: text.collect(), left: glyphs[0].left, right: glyphs[glyphs.len() - 1].right }
}

/// The space between two glyphs, in em.
fn gap(a: &Glyph, b: &Glyph) -> f64 {
    (b.left - a.right) / a.size.max(b.size)
}

/// The space that a line puts between all its letters, in em.
fn tracking(glyphs: &[Glyph]) -> f64 {
    let pairs =
        glyphs.array_windows().filter(|[a, b]| a.char.is_alphabetic() && b.char.is_alphabetic());
    let mut gaps: Vec<f64> = pairs.map(|[a, b]| gap(a, b)).collect();
    if gaps.len() < 4 {
        return 0.0;
    }
    let quartile = gaps.len() / 4;
    let (_, &mut tracking, _) = gaps.select_nth_unstable_by(quartile, f64::total_cmp);
    if tracking < MAX_TRACKING { tracking.max(0.0) } else { 0.0 }
}

fn mean_stroke(word: &[Glyph]) -> Option<f64> {
    let letters = word.iter().filter(|glyph| glyph.char.is_alphabetic());
    let (count, sum) =
        letters.fold((0.0, 0.0), |(count, sum), glyph| (count + 1.0, sum + glyph.stroke));
    (count > 1.0).then(|| sum / count)
}

/// Digits, ideographs and many letters are equally wide in any font, so it takes a character that
/// is otherwise narrow to tell.
fn pitch(glyphs: &[&Glyph]) -> Option<f64> {
    let narrow = glyphs.iter().find(|glyph| "ijlftrI(){}[].,:;/".contains(glyph.char))?;
    let width = narrow.width();
    let is_even = glyphs.iter().all(|glyph| (glyph.width() - width).abs() < 0.02 * width);
    (is_even && (0.48..0.7).contains(&(width / narrow.size))).then_some(width)
}
