//! What is drawn over text: a shape that hides it, or a line that strikes it out.

use std::ops::Range;

use hayro_interpret::kurbo::{Affine, BezPath, Line, PathEl, Point, Rect, Shape};

use super::glyphs::Glyph;

/// In ems above the baseline. An underline is lower, and a bar or the rule above a row is higher.
const STRIKE_HEIGHT: Range<f64> = 0.12..0.55;
/// In ems. A line that goes further past the text is a rule or part of a chart.
const STRIKE_OVERHANG: f64 = 1.5;

/// The box of a path that fills all of it, but for rounded corners.
pub fn as_rectangle(path: &BezPath, transform: Affine) -> Option<Rect> {
    let is_one_piece = path.iter().skip(1).all(|element| !matches!(element, PathEl::MoveTo(_)));
    let mut path = Some(path).filter(|path| is_one_piece && !path.is_empty()).map(|path| transform * path)?;
    path.close_path();
    Some(path.bounding_box()).filter(|area| (path.area().abs() - area.area()).abs() < 0.05 * area.area())
}

/// `area` on a page that is turned so that lines at `angle` run to the right.
pub fn turned(area: Rect, angle: i32) -> Rect {
    if angle == 0 { area } else { Affine::rotate(-f64::from(angle).to_radians()).transform_rect_bbox(area) }
}

pub fn is_covered(glyph: &Glyph, cover: Rect) -> bool {
    let inset = glyph.width() / 4.0;
    let core = Rect::new(
        glyph.left + inset,
        glyph.y - 0.6 * glyph.size,
        glyph.right - inset,
        glyph.y - 0.1 * glyph.size,
    );
    glyph.angle % 90 == 0 && turned(cover, glyph.angle).contains_rect(core)
}

/// Marks the glyphs that one of `lines` runs through, or that lie in one of `areas`.
pub fn strike(glyphs: &mut [Glyph], lines: &[Line], areas: &[Rect]) {
    for angle in [0, 90, 180, 270] {
        let mut glyphs: Vec<_> = glyphs.iter_mut().filter(|glyph| glyph.angle == angle).collect();
        glyphs.sort_by(|one, other| one.y.total_cmp(&other.y));
        let Some(largest) = glyphs.iter().map(|glyph| glyph.size).reduce(f64::max) else { continue };
        for area in areas.iter().map(|area| turned(*area, angle)) {
            for glyph in &mut glyphs {
                glyph.is_struck |=
                    area.contains(Point::new(glyph.left.midpoint(glyph.right), glyph.y - glyph.size / 3.0));
            }
        }
        for line in lines.iter().map(|line| turned(line.bounding_box(), angle)) {
            let y = line.center().y;
            let is_crossed = |glyph: &&mut &mut Glyph| {
                line.height() < (line.width() / 2.0).min(1.2 * glyph.size)
                    && STRIKE_HEIGHT.contains(&((glyph.y - y) / glyph.size))
                    && (line.x0..line.x1).contains(&glyph.left.midpoint(glyph.right))
            };
            let first = glyphs.partition_point(|glyph| glyph.y < y);
            let near = glyphs[first..].iter_mut().take_while(|glyph| glyph.y < y + largest);
            let crossed: Vec<_> = near.filter(is_crossed).collect();
            let is_near = |gap: &dyn Fn(&Glyph) -> f64| {
                crossed.iter().any(|glyph| gap(glyph) < STRIKE_OVERHANG * glyph.size)
            };
            if is_near(&|glyph| glyph.left - line.x0) && is_near(&|glyph| line.x1 - glyph.right) {
                crossed.into_iter().for_each(|glyph| glyph.is_struck = true);
            }
        }
    }
}
