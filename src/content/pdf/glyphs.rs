//! Runs a page's content, and keeps the glyphs that stay in sight and the upright rules.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hayro_interpret::font::{self, GlyphRun, OutlineGlyph};
use hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro_interpret::hayro_syntax::object::Dict;
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, BezPath, Line, PathSeg, Point, Rect, Shape, Vec2};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, InterpreterWarning, RenderContent, SoftMask, TransformExt, interpret_page,
};
use skrifa::MetadataProvider;
use unicode_normalization::UnicodeNormalization;

use super::fields::{self, Field};
use super::overlays;
use super::sight::{self, Grounds};

const UNITS_PER_EM: f64 = 1000.0;
/// In points. A filled shape that is no wider is a rule.
const RULE_WIDTH: f64 = 2.5;
/// Shares of a page's area. A scan's stamp or page number takes less than the second.
const LEAST_PICTURE: f64 = 0.5;
const MOST_STAMP: f64 = 0.02;

/// Its place is in points, on a page that is turned so that its line runs to the right. `y` grows downwards.
#[derive(Clone, Debug, Default)]
pub struct Glyph {
    pub text: String,
    /// The direction of its line, in degrees.
    pub angle: i32,
    pub left: f64,
    pub right: f64,
    /// The baseline.
    pub y: f64,
    pub size: f64,
    pub is_struck: bool,
    /// It is not painted, as the recognised text of a scan is not.
    pub is_invisible: bool,
    /// A reader cannot see it, nor a picture of it.
    pub is_unseen: bool,
}

#[derive(Default)]
pub struct Drawing {
    /// In the order in which they are drawn.
    pub glyphs: Vec<Glyph>,
    /// Those that a reader cannot see.
    pub unseen: Vec<Glyph>,
    pub rules: Vec<Rect>,
    pub fields: Vec<Field>,
    /// Some glyph does not say which letter it is.
    pub is_undecoded: bool,
    /// The texts of sticky notes and other comments.
    pub comments: Vec<String>,
    /// Pictures fill most of the page, and it has next to no text.
    pub is_picture: bool,
    /// The thin straight lines, some of which may strike text out.
    lines: Vec<Line>,
    picture_area: f64,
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
    /// What each open clip leaves of the page. It is empty if that is no rectangle.
    clips: Vec<Rect>,
    /// The page, and then the box around what each open clip leaves of it.
    bounds: Vec<Rect>,
    groups: Vec<Group>,
    grounds: Grounds,
}

struct Group {
    opacity: f32,
    /// It has a mask or a blend mode.
    is_mixed: bool,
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
            let mut recorder = Recorder {
                drawing: Drawing::default(),
                letters: &mut self.letters,
                spans: Vec::new(),
                clips: vec![area],
                bounds: vec![area],
                groups: Vec::new(),
                grounds: Grounds::default(),
            };
            interpret_page(
                page,
                &mut Context::new(transform, area, &self.cache, page.xref(), settings),
                &mut recorder,
            );
            let Recorder { mut drawing, grounds, .. } = recorder;
            let is_unseen = |glyph: &Glyph| glyph.is_unseen || glyph.is_invisible && !grounds.may_show(glyph);
            (drawing.unseen, drawing.glyphs) =
                drawing.glyphs.into_iter().filter(|glyph| !glyph.text.is_empty()).partition(is_unseen);
            drawing
        };
        let mut drawing = draw(RenderContent::PAGE);
        drawing.is_undecoded |= lacks_font.load(Ordering::Relaxed);
        drawing.fields = fields::of_page(page, transform);
        drawing.comments = fields::comments(page);
        overlays::strike(&mut drawing.glyphs, &drawing.lines, &fields::struck_areas(page, transform));
        let page_area = f64::from(width * height);
        drawing.is_picture = drawing.picture_area > LEAST_PICTURE * page_area
            && !drawing.glyphs.iter().any(|glyph| glyph.is_invisible)
            && drawing.glyphs.iter().map(|glyph| glyph.width() * glyph.size).sum::<f64>()
                < MOST_STAMP * page_area;
        // A field's look may be missing or show only a part, so its value stands for it.
        let is_outside_fields =
            |glyph: &Glyph| !drawing.fields.iter().any(|field| field.area.contains(glyph.middle()));
        let annotations = draw(RenderContent::ANNOTATIONS);
        drawing.glyphs.extend(annotations.glyphs.into_iter().filter(is_outside_fields));
        drawing.unseen.extend(annotations.unseen.into_iter().filter(is_outside_fields));
        drawing.is_undecoded |= drawing.glyphs.iter().any(|glyph| glyph.text.contains('\u{fffd}'));
        drawing
    }
}

impl Recorder<'_> {
    fn clipped(&self, area: Rect) -> Rect {
        self.clips.last().map_or(area, |clip| clip.intersect(area))
    }

    /// As it comes out of the open groups. `None` for a pattern, a mask or a blend.
    fn colour(&self, props: &DrawProps) -> Option<sight::Colour> {
        let is_mixed = props.soft_mask.is_some()
            || props.blend_mode != BlendMode::Normal
            || self.groups.iter().any(|group| group.is_mixed);
        let mut colour = sight::colour_of(&props.paint).filter(|_| !is_mixed)?;
        colour[3] *= self.groups.iter().map(|group| group.opacity).product::<f32>();
        Some(colour)
    }

    fn bounded(&self, area: Rect) -> Rect {
        self.bounds.last().map_or(area, |bounds| bounds.intersect(area))
    }

    /// Empties the glyphs that an opaque rectangle hides. They keep their places, which `spans` count.
    fn fill(&mut self, path: &BezPath, props: &DrawProps) {
        let (colour, bounds) = (self.colour(props), props.transform.transform_rect_bbox(path.bounding_box()));
        let flat =
            colour.filter(|colour| colour[3] >= 1.0).zip(overlays::as_rectangle(path, props.transform));
        let Some((colour, area)) =
            flat.map(|(colour, area)| (colour, self.clipped(area))).filter(|(_, area)| area.area() > 0.0)
        else {
            return self.grounds.add_drawn(self.bounded(bounds), colour);
        };
        self.grounds.add_flat(area, colour);
        for glyph in &mut self.drawing.glyphs {
            if !glyph.is_invisible && overlays::is_covered(glyph, area) {
                glyph.text.clear();
            }
        }
    }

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
    Glyph {
        text,
        angle: angle as i32,
        left: start.x.min(end.x),
        right: start.x.max(end.x),
        y: start.y,
        size,
        ..Glyph::default()
    }
}

impl<'a> Device<'a> for Recorder<'_> {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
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
        let (ink, first) = (self.colour(&props), self.drawing.glyphs.len());
        for drawn in run.glyphs() {
            let mut glyph =
                place(self.text(drawn), props.transform * drawn.transform(), advance(drawn), is_vertical);
            if let (font::Glyph::Type3(_), Some(scale)) = (&**drawn, scale) {
                glyph.size *= scale;
            }
            glyph.is_invisible = matches!(mode, DrawMode::Invisible) || ink.is_some_and(sight::is_clear);
            // A Type 3 glyph may have colours of its own, and any size.
            if matches!(**drawn, font::Glyph::Outline(_)) {
                let ink = ink.filter(|_| !glyph.is_invisible && !matches!(mode, DrawMode::FillAndStroke(..)));
                glyph.is_unseen = glyph.is_tiny() || ink.is_some_and(|ink| self.grounds.hides(&glyph, ink));
            }
            if (glyph.left + glyph.right + glyph.y + glyph.size).is_finite() {
                self.drawing.glyphs.push(glyph);
            }
        }
        // A value that is cut off at an edge must not lose its end.
        let glyphs = &mut self.drawing.glyphs[first..];
        if let Some((&page, &clip)) = self.bounds.first().zip(self.bounds.last())
            && glyphs.iter().all(|glyph| glyph.is_out_of_sight(page, clip))
        {
            glyphs.iter_mut().for_each(|glyph| glyph.is_unseen = true);
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        let is_rule = |area: &Rect| area.width() <= RULE_WIDTH && area.height() > 2.0 * RULE_WIDTH;
        let area = props.transform.transform_rect_bbox(path.bounding_box());
        let is_thin = area.width().min(area.height()) <= RULE_WIDTH;
        if !is_thin && matches!(mode, DrawMode::Fill(_) | DrawMode::FillAndStroke(..)) {
            self.fill(path, &props);
        }
        if let DrawMode::Stroke(stroke) = mode {
            let reach = f64::from(stroke.line_width) * props.transform.determinant().abs().sqrt() / 2.0;
            if reach > RULE_WIDTH {
                self.grounds.add_drawn(self.bounded(area.inflate(reach, reach)), self.colour(&props));
            }
        }
        if matches!(mode, DrawMode::Fill(_)) {
            self.drawing.rules.extend(Some(area).filter(is_rule));
            self.drawing.lines.extend(is_thin.then(|| Line::new((area.x0, area.y0), (area.x1, area.y1))));
            return;
        }
        for segment in path.segments() {
            if let PathSeg::Line(line) = props.transform * segment {
                self.drawing.rules.extend(Some(line.bounding_box()).filter(is_rule));
                // The side of a box or a piece of a curve strikes nothing out.
                self.drawing.lines.extend((is_thin || path.elements().len() == 2).then_some(line));
            }
        }
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict>) {
        let text = properties.and_then(|properties| fields::text(properties.get("ActualText")?));
        self.spans.push((self.drawing.glyphs.len(), text));
    }

    fn end_marked_content(&mut self) {
        let Some((first, Some(text))) = self.spans.pop() else { return };
        let glyphs = &mut self.drawing.glyphs;
        let whole = glyphs.drain(first.min(glyphs.len())..).filter(|glyph| !glyph.text.is_empty()).reduce(
            |whole, glyph| Glyph {
                left: whole.left.min(glyph.left),
                right: whole.right.max(glyph.right),
                ..whole
            },
        );
        glyphs.extend(whole.map(|whole| Glyph { text: plain(&text), ..whole }));
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        self.drawing.picture_area += props.transform.determinant().abs() * pixels.area();
        self.grounds.add_drawn(self.bounded(props.transform.transform_rect_bbox(pixels)), None);
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        let area = overlays::as_rectangle(&clip.path, Affine::IDENTITY).unwrap_or_default();
        self.clips.push(self.clipped(area));
        self.bounds.push(self.bounded(clip.path.bounding_box()));
    }

    fn pop_clip(&mut self) {
        self.clips.pop();
        self.bounds.truncate(self.clips.len().max(1));
    }

    fn push_transparency_group(
        &mut self,
        opacity: f32,
        mask: Option<SoftMask<'a>>,
        blend: BlendMode,
        _: bool,
        _: bool,
    ) {
        self.groups.push(Group { opacity, is_mixed: mask.is_some() || blend != BlendMode::Normal });
    }

    fn pop_transparency_group(&mut self) {
        self.groups.pop();
    }
}
