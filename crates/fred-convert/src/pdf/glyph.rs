//! A character and its place on the page.

use hayro_interpret::kurbo::{Affine, Vec2};
use unicode_normalization::UnicodeNormalization;

use super::bidi::is_right_to_left;

/// Stands for a glyph whose font does not say which character it is.
pub(super) const UNREADABLE: char = char::REPLACEMENT_CHARACTER;
/// Text this close to upright, in degrees, comes from a scan that was fed in askew.
const MAX_SKEW: f64 = 8.0;

/// Positions are on the page turned by `-angle`, so that the glyph stands upright.
#[derive(Copy, Clone)]
pub(super) struct Glyph {
    pub char: char,
    /// Degrees, clockwise.
    pub angle: u16,
    pub left: f64,
    pub right: f64,
    pub baseline: f64,
    pub size: f64,
    /// Stroke thickness in em, or 0 if unknown.
    pub stroke: f64,
}

impl Glyph {
    /// An unreadable glyph `advance` em wide, unless `em_to_page` gives it no size.
    pub fn place(em_to_page: Affine, advance: f64, stroke: f64) -> Option<Glyph> {
        let [a, b, ..] = em_to_page.as_coeffs();
        let forward = Vec2::new(a, b);
        let size = em_to_page.determinant().abs() / forward.length();
        let degrees = forward.atan2().to_degrees();
        let quarter = (degrees / 90.0).round() * 90.0;
        let degrees = if (degrees - quarter).abs() < MAX_SKEW { quarter } else { degrees.round() };
        let angle = degrees.rem_euclid(360.0) as u16;
        let origin = upright(angle) * em_to_page.translation().to_point();
        let (left, right) = (origin.x, origin.x + advance.abs() * forward.length());
        let glyph =
            Glyph { char: UNREADABLE, angle, left, right, baseline: origin.y, size, stroke };
        (size.is_normal() && right.is_finite()).then_some(glyph)
    }

    /// One place for all the glyphs, if they stand on one line.
    pub fn spanning(glyphs: &[Glyph]) -> Option<Glyph> {
        let (first, rest) = glyphs.split_first()?;
        rest.iter().try_fold(*first, |all, glyph| {
            let (left, right) = (all.left.min(glyph.left), all.right.max(glyph.right));
            all.shares_line_with(glyph).then_some(Glyph { left, right, ..all })
        })
    }

    /// Raised and lowered characters count as on the line; a drop cap and its third line do not.
    pub fn shares_line_with(&self, other: &Glyph) -> bool {
        let tolerance = 0.5 * self.size.max(other.size).min(2.0 * self.size.min(other.size));
        self.angle == other.angle && (self.baseline - other.baseline).abs() < tolerance
    }

    pub fn width(&self) -> f64 {
        self.right - self.left
    }
}

/// Turns the page so that text at this angle stands upright.
pub(super) fn upright(angle: u16) -> Affine {
    Affine::rotate(-f64::from(angle).to_radians())
}

/// Adds the characters of `text`, which share `place`, from left to right.
pub(super) fn spell(text: &str, place: Glyph, glyphs: &mut Vec<Glyph>) {
    let start = glyphs.len();
    for c in text.chars() {
        let mut push = |char| glyphs.push(Glyph { char, ..place });
        match c {
            // Ligatures, the joining forms of Arabic, and radicals that stand for ideographs.
            '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' | '\u{2f00}'..='\u{2fd5}' => {
                c.nfkc().for_each(push);
            }
            // A soft hyphen that is drawn is a hyphen.
            '\u{ad}' | '\u{2010}' | '\u{2011}' => push('-'),
            // The bullets of Symbol and Wingdings, which Word maps to private use.
            '\u{f0b7}' | '\u{f0a7}' | '\u{f0d8}' | '\u{f076}' | '\u{f0fc}' => push('•'),
            _ if c.is_whitespace() || c == '\u{f020}' => push(' '),
            _ if c.is_control() => push(UNREADABLE),
            _ => push(c),
        }
    }
    let added = &mut glyphs[start..];
    if added.len() > 1 {
        if added.iter().any(|glyph| is_right_to_left(glyph.char)) {
            added.reverse();
        }
        let width = place.width() / added.len() as f64;
        for (index, glyph) in added.iter_mut().enumerate() {
            glyph.left = place.left + width * index as f64;
            glyph.right = glyph.left + width;
        }
    }
}
