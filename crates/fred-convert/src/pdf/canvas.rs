//! Plays a page's drawing instructions, and keeps the letters and straight lines.

use std::collections::HashMap;

use hayro_interpret::font::{self, GlyphIdentifier, GlyphRun, OutlineGlyph};
use hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro_interpret::hayro_syntax::object::{self, Dict};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, BezPath, Line, PathEl, PathSeg, Point, Rect, Shape};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps,
    InterpreterCache, InterpreterSettings, SoftMask, TransformExt, interpret_page,
};

use super::glyph::{self, Glyph};
use super::text_string;

/// Glyphs are described on a grid of this many units to the em.
const UNITS_PER_EM: f64 = 1000.0;
/// A filled shape no thicker than this, in points, is a line.
const MAX_RULE_WIDTH: f64 = 3.0;

/// What a page shows, in the order of drawing. The unit is the point, and y grows downward.
#[derive(Default)]
pub(super) struct Drawing {
    pub glyphs: Vec<Glyph>,
    pub rules: Vec<Line>,
    pub has_graphics: bool,
}

/// Keeps fonts from one page of a document to the next.
#[derive(Default)]
pub(super) struct Interpreter<'a> {
    cache: InterpreterCache<'a>,
    strokes: HashMap<GlyphIdentifier, f64>,
}

impl<'a> Interpreter<'a> {
    pub fn draw(&mut self, page: &Page<'a>) -> Drawing {
        let (width, height) = page.render_dimensions();
        let sheet = Rect::new(0.0, 0.0, width.into(), height.into());
        let transform = page.initial_transform(true).to_kurbo();
        let settings = InterpreterSettings::default();
        let mut context = Context::new(transform, sheet, &self.cache, page.xref(), settings);
        let mut canvas = Canvas {
            drawing: Drawing::default(),
            sheet,
            strokes: &mut self.strokes,
            marked: Vec::new(),
        };
        interpret_page(page, &mut context, &mut canvas);
        canvas.drawing
    }
}

struct Canvas<'s> {
    drawing: Drawing,
    sheet: Rect,
    strokes: &'s mut HashMap<GlyphIdentifier, f64>,
    /// The open marked-content sequences: the first glyph of each, and what it says it reads as.
    marked: Vec<(usize, Option<String>)>,
}

impl Canvas<'_> {
    /// The mean thickness of a glyph's strokes, in em. Unlike a font's name and flags, which are
    /// often missing, it always tells bold from regular.
    fn stroke(&mut self, glyph: &OutlineGlyph) -> f64 {
        *self.strokes.entry(glyph.identifier()).or_insert_with(|| {
            let outline = glyph.outline();
            2.0 * outline.area().abs() / outline.perimeter(10.0).max(1.0) / UNITS_PER_EM
        })
    }
}

impl<'a> Device<'a> for Canvas<'_> {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, _: &DrawMode) {
        let is_substitute = is_stretched(run);
        let em = em_of(run);
        for shown in run.glyphs() {
            let mut transform = props.transform * shown.transform() * Affine::scale(em);
            if is_substitute {
                transform = transform.pre_scale_non_uniform(1.0 / aspect(transform), 1.0);
            }
            let (advance, stroke) = match &**shown {
                font::Glyph::Outline(glyph) => (glyph.advance_width(), self.stroke(glyph)),
                font::Glyph::Type3(glyph) => (glyph.advance_width(), 0.0),
            };
            let advance = advance.map_or(0.5, |units| f64::from(units) / em);
            let place = match run.writing_mode() {
                WritingMode::Horizontal => Glyph::place(transform, advance, stroke),
                WritingMode::Vertical => {
                    Glyph::place(transform.pre_rotate(-90_f64.to_radians()), 1.0, stroke)
                }
            };
            let is_on_sheet = self.sheet.contains(transform * Point::new(advance / 2.0, 0.3));
            let Some(place) = place.filter(|_| is_on_sheet) else { continue };
            let glyphs = &mut self.drawing.glyphs;
            match text_of(shown) {
                Some(BfString::Char(c)) => glyph::spell(c.encode_utf8(&mut [0; 4]), place, glyphs),
                Some(BfString::String(text)) => glyph::spell(&text, place, glyphs),
                None => glyphs.push(place),
            }
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        self.drawing.has_graphics = true;
        let rules = &mut self.drawing.rules;
        let path = props.transform * path;
        if !matches!(mode, DrawMode::Fill(_)) {
            rules.extend(path.segments().filter_map(|segment| match segment {
                PathSeg::Line(line) => Some(line),
                _ => None,
            }));
            return;
        }
        let shapes = path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_)));
        for bounds in shapes.map(|shape| shape.bounding_box()) {
            let Point { x, y } = bounds.center();
            if bounds.height() <= MAX_RULE_WIDTH.min(bounds.width()) {
                rules.push(Line::new((bounds.x0, y), (bounds.x1, y)));
            } else if bounds.width() <= MAX_RULE_WIDTH {
                rules.push(Line::new((x, bounds.y0), (x, bounds.y1)));
            }
        }
    }

    fn draw_image(&mut self, _: Image<'a, '_>, _: ImageDrawProps<'a>) {
        self.drawing.has_graphics = true;
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        let text = properties.and_then(|dict| dict.get::<object::String<'_>>(b"ActualText"));
        self.marked
            .push((self.drawing.glyphs.len(), text.map(|text| text_string(text.as_bytes()))));
    }

    fn end_marked_content(&mut self) {
        let glyphs = &mut self.drawing.glyphs;
        if let Some((start, Some(text))) = self.marked.pop()
            && let Some(place) = glyphs.get(start..).and_then(Glyph::spanning)
        {
            glyphs.truncate(start);
            glyph::spell(&text, place, glyphs);
        }
    }

    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn push_clip_rect(&mut self, _: &Rect) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(
        &mut self,
        _: f32,
        _: Option<SoftMask<'a>>,
        _: BlendMode,
        _: bool,
        _: bool,
    ) {
    }
    fn pop_transparency_group(&mut self) {}
}

/// The units to the em. A Type 3 font may use any, and then its letters, half an em wide on
/// average, are the only clue.
fn em_of(run: &GlyphRun<'_, '_>) -> f64 {
    let advances = run.glyphs().iter().filter_map(|shown| match &**shown {
        font::Glyph::Type3(glyph) => glyph.advance_width().map(f64::from),
        font::Glyph::Outline(_) => None,
    });
    let em = 2.0 * advances.sum::<f64>() / run.glyphs().len() as f64;
    let is_plausible = (0.2..4.0).contains(&(em / UNITS_PER_EM));
    if is_plausible || em <= 0.0 { UNITS_PER_EM } else { em }
}

/// hayro stands in for a font that the file lacks by stretching each glyph of another to the
/// declared width. Measuring that width in the stretched frame would count the stretch twice.
fn is_stretched(run: &GlyphRun<'_, '_>) -> bool {
    let mut ratios =
        run.glyphs().array_windows().map(|[a, b]| aspect(a.transform()) / aspect(b.transform()));
    ratios.any(|ratio| (ratio - 1.0).abs() > 0.03)
}

/// How much more a transform scales across than up.
fn aspect(transform: Affine) -> f64 {
    let [a, b, ..] = transform.as_coeffs();
    (a * a + b * b) / transform.determinant().abs()
}

fn text_of(glyph: &font::Glyph<'_>) -> Option<BfString> {
    // The bitmap fonts of old TeX output name no glyph, but number them as ASCII does.
    let by_code = || match glyph {
        font::Glyph::Type3(_) => char::from_u32(glyph.char_code()).filter(char::is_ascii_graphic),
        font::Glyph::Outline(_) => None,
    };
    glyph.as_unicode().or_else(|| by_code().map(BfString::Char))
}
