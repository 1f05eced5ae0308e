//! Runs a page's content, and keeps the glyphs and the upright rules that it draws.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hayro_interpret::font::{self, GlyphRun, OutlineGlyph};
use hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro_interpret::hayro_syntax::object::Dict;
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, BezPath, PathSeg, Point, Rect, Shape, Vec2};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, InterpreterWarning, RenderContent, SoftMask, TransformExt, interpret_page,
};
use skrifa::MetadataProvider;
use unicode_normalization::UnicodeNormalization;

use super::fields::{self, Field};

const UNITS_PER_EM: f64 = 1000.0;
/// In points. A filled shape that is no wider is a rule.
const RULE_WIDTH: f64 = 2.5;

/// Its place is in points, on a page that is turned so that its line runs to the right. `y` grows downwards.
#[derive(Clone, Debug)]
pub struct Glyph {
    pub text: String,
    /// The direction of its line, in degrees.
    pub angle: i32,
    pub left: f64,
    pub right: f64,
    /// The baseline.
    pub y: f64,
    pub size: f64,
}

#[derive(Default)]
pub struct Drawing {
    /// In the order in which they are drawn.
    pub glyphs: Vec<Glyph>,
    pub rules: Vec<Rect>,
    pub fields: Vec<Field>,
    /// Some glyph does not say which letter it is.
    pub is_undecoded: bool,
}

/// Keeps a document's fonts from page to page.
#[derive(Default)]
pub struct Reader<'a> {
    cache: InterpreterCache<'a>,
    /// The letters of a font's glyphs, by the font program's own table.
    letters: HashMap<u128, HashMap<u32, char>>,
}

struct Recorder<'r> {
    drawing: Drawing,
    letters: &'r mut HashMap<u128, HashMap<u32, char>>,
    /// For each open span of marked content, its first glyph and the text that it says it stands for.
    spans: Vec<(usize, Option<String>)>,
}

impl<'a> Reader<'a> {
    pub fn read(&mut self, page: &Page<'a>) -> Drawing {
        let transform = page.initial_transform(true).to_kurbo();
        let (width, height) = page.render_dimensions();
        let lacks_font = Arc::new(AtomicBool::new(false));
        let mut draw = |render_content| {
            let lacks_font = lacks_font.clone();
            let warning_sink = Arc::new(move |warning| {
                lacks_font
                    .fetch_or(matches!(warning, InterpreterWarning::UnsupportedFont), Ordering::Relaxed);
            });
            let settings = InterpreterSettings { warning_sink, render_content, ..Default::default() };
            let area = Rect::new(0.0, 0.0, width.into(), height.into());
            let mut recorder =
                Recorder { drawing: Drawing::default(), letters: &mut self.letters, spans: Vec::new() };
            interpret_page(
                page,
                &mut Context::new(transform, area, &self.cache, page.xref(), settings),
                &mut recorder,
            );
            recorder.drawing
        };
        let mut drawing = draw(RenderContent::PAGE);
        drawing.is_undecoded |= lacks_font.load(Ordering::Relaxed);
        drawing.fields = fields::of_page(page, transform);
        // A field's look may be missing or show only a part, so its value stands for it.
        let is_outside_fields = |glyph: &Glyph| {
            let middle = Point::new(glyph.left.midpoint(glyph.right), glyph.y - glyph.size / 3.0);
            let middle = Affine::rotate(f64::from(glyph.angle).to_radians()) * middle;
            !drawing.fields.iter().any(|field| field.area.contains(middle))
        };
        drawing.glyphs.extend(draw(RenderContent::ANNOTATIONS).glyphs.into_iter().filter(is_outside_fields));
        drawing.is_undecoded |= drawing.glyphs.iter().any(|glyph| glyph.text.contains('\u{fffd}'));
        drawing
    }
}

impl Recorder<'_> {
    fn text(&mut self, glyph: &font::Glyph) -> String {
        let letter = match (glyph.as_unicode(), glyph) {
            (Some(BfString::String(text)), _) => return plain(&text),
            (Some(BfString::Char(letter)), _) => Some(letter),
            (None, font::Glyph::Outline(glyph)) => self.letter_in_font(glyph),
            // TeX's bitmap fonts have no names, and mostly follow ASCII.
            (None, font::Glyph::Type3(glyph)) => {
                self.drawing.is_undecoded = true;
                char::from_u32(glyph.char_code()).filter(char::is_ascii_graphic)
            }
        };
        plain(letter.unwrap_or('\u{fffd}').encode_utf8(&mut [0; 4]))
    }

    fn letter_in_font(&mut self, glyph: &OutlineGlyph) -> Option<char> {
        let font = glyph.font_data()?;
        let letters = self.letters.entry(font.cache_key).or_insert_with(|| {
            let mut letters = HashMap::new();
            let program = skrifa::FontRef::new((*font.data).as_ref());
            for (code, id) in program.iter().flat_map(|program| program.charmap().mappings()) {
                // Radicals and other doubles of a letter share its glyph.
                if let Some(letter) =
                    char::from_u32(code).filter(|letter| !('\u{2e80}'..'\u{3000}').contains(letter))
                {
                    letters.entry(id.to_u32()).or_insert(letter);
                }
            }
            letters.remove(&0);
            letters
        });
        letters.get(&glyph.glyph_id().to_u32()).copied()
    }
}

/// Ligatures, joined Arabic forms and radicals become the letters that a query has.
fn plain(text: &str) -> String {
    let mut plain = String::new();
    for letter in text.chars() {
        match letter {
            '\u{2f00}'..='\u{2fdf}' | '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' => {
                plain.extend(letter.nfkc())
            }
            '\u{ad}' => plain.push('-'),
            // The bullets of Symbol and Wingdings.
            '\u{f0a7}' | '\u{f0b7}' => plain.push('•'),
            _ if letter.is_whitespace() => plain.push(' '),
            '\0'..' ' | '\u{7f}'..'\u{a0}' | '\u{e000}'..='\u{f8ff}' | '\u{ffff}' => plain.push('\u{fffd}'),
            _ => plain.push(letter),
        }
    }
    plain
}

/// `transform` takes the glyph's own units to the page.
fn place(text: String, transform: Affine, advance: f64, is_vertical: bool) -> Glyph {
    let [a, b, c, d, x, y] = transform.as_coeffs();
    let step = if is_vertical { -Vec2::new(c, d) } else { Vec2::new(a, b) };
    // Some producers mirror the page to write from the right.
    let is_mirrored = !is_vertical && a < 0.0 && d < 0.0;
    let degrees = if is_mirrored { -step } else { step }.atan2().to_degrees();
    let square = (degrees / 90.0).round() * 90.0;
    let angle = if (degrees - square).abs() < 5.0 { square } else { degrees.round() }.rem_euclid(360.0);
    let turn = Affine::rotate(-angle.to_radians());
    let (start, end) = (turn * Point::new(x, y), turn * (Point::new(x, y) + step * advance));
    let size = transform.determinant().abs() / step.length().max(f64::MIN_POSITIVE) * UNITS_PER_EM;
    Glyph { text, angle: angle as i32, left: start.x.min(end.x), right: start.x.max(end.x), y: start.y, size }
}

impl<'a> Device<'a> for Recorder<'_> {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, _: &DrawMode) {
        let is_vertical = run.writing_mode() == WritingMode::Vertical;
        let advance = |glyph: &font::Glyph| match glyph {
            _ if is_vertical => UNITS_PER_EM,
            font::Glyph::Outline(glyph) => glyph.advance_width().map_or(UNITS_PER_EM / 2.0, f64::from),
            font::Glyph::Type3(glyph) => glyph.advance_width().map_or(UNITS_PER_EM / 2.0, f64::from),
        };
        // A Type 3 font need not keep to the em square, and then only its widths tell its size.
        let mean = run.glyphs().iter().map(|glyph| advance(glyph)).sum::<f64>() / run.glyphs().len() as f64;
        let scale =
            Some(mean / UNITS_PER_EM * 2.0).filter(|scale| *scale > 0.0 && !(0.3..3.0).contains(scale));
        for drawn in run.glyphs() {
            let mut glyph =
                place(self.text(drawn), props.transform * drawn.transform(), advance(drawn), is_vertical);
            if let (font::Glyph::Type3(_), Some(scale)) = (&**drawn, scale) {
                glyph.size *= scale;
            }
            if (glyph.left + glyph.right + glyph.y + glyph.size).is_finite() {
                self.drawing.glyphs.push(glyph);
            }
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        let on_page = |area| props.transform.transform_rect_bbox(area);
        let is_rule = |area: &Rect| area.width() <= RULE_WIDTH && area.height() > 2.0 * RULE_WIDTH;
        if matches!(mode, DrawMode::Fill(_)) {
            self.drawing.rules.extend(Some(on_page(path.bounding_box())).filter(is_rule));
        } else {
            let lines = path.segments().filter(|segment| matches!(segment, PathSeg::Line(_)));
            self.drawing.rules.extend(lines.map(|line| on_page(line.bounding_box())).filter(is_rule));
        }
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict>) {
        let text = properties.and_then(|properties| fields::text(properties.get("ActualText")?));
        self.spans.push((self.drawing.glyphs.len(), text));
    }

    fn end_marked_content(&mut self) {
        let Some((first, Some(text))) = self.spans.pop() else { return };
        let glyphs = &mut self.drawing.glyphs;
        let whole = glyphs.drain(first.min(glyphs.len())..).reduce(|whole, glyph| Glyph {
            left: whole.left.min(glyph.left),
            right: whole.right.max(glyph.right),
            ..whole
        });
        glyphs.extend(whole.map(|whole| Glyph { text: plain(&text), ..whole }));
    }

    fn draw_image(&mut self, _: Image<'a, '_>, _: ImageDrawProps<'a>) {}
    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'a>>, _: BlendMode, _: bool, _: bool) {}
    fn pop_transparency_group(&mut self) {}
}
