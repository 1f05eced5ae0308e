//! Whether a reader can see a glyph: by its colour on what is behind it, its size and its place.

use hayro_interpret::Paint;
use hayro_interpret::kurbo::{Affine, Point, Rect};

use super::glyphs::Glyph;

/// Red, green, blue and alpha, each to 1.
pub type Colour = [f32; 4];

const PAPER: Colour = [1.0; 4];
/// In the channel that differs most.
const LEAST_DIFFERENCE: f32 = 0.05;
/// In points.
const LEAST_SIZE: f64 = 2.0;
/// In points. A cell's text may run so far past its clip, and is still that cell's value.
const CLIP_OVERHANG: f64 = 200.0;
/// Behind so many shapes, anything may lie.
const MOST_GROUNDS: usize = 1000;

/// What has been painted on a page so far.
#[derive(Default)]
pub struct Grounds {
    /// Each area with its colour, if it is filled with one.
    painted: Vec<(Rect, Option<Colour>)>,
    /// Pictures and shapes that may be the look of a text that is not painted.
    drawn: Vec<Rect>,
}

/// `None` for a pattern.
pub fn colour_of(paint: &Paint) -> Option<Colour> {
    let Paint::Color(colour) = paint else { return None };
    Some(colour.to_rgba().components())
}

pub fn is_clear(colour: Colour) -> bool {
    colour[3] < LEAST_DIFFERENCE
}

fn blends_into(ink: Colour, ground: Colour) -> bool {
    (0..3).all(|at| (ink[at] - ground[at]).abs() * ink[3] < LEAST_DIFFERENCE)
}

impl Glyph {
    /// On the page as it is shown.
    pub fn middle(&self) -> Point {
        let middle = Point::new(self.left.midpoint(self.right), self.y - self.size / 3.0);
        Affine::rotate(f64::from(self.angle).to_radians()) * middle
    }

    pub fn is_tiny(&self) -> bool {
        self.size < LEAST_SIZE
    }

    /// `clip` is the box around what the open clips leave.
    pub fn is_out_of_sight(&self, page: Rect, clip: Rect) -> bool {
        let middle = self.middle();
        !page.inflate(self.size, self.size).contains(middle)
            || clip.width().min(clip.height()) < LEAST_SIZE
            || !clip
                .inflate(CLIP_OVERHANG, self.size)
                .union(clip.inflate(self.size, CLIP_OVERHANG))
                .contains(middle)
    }
}

impl Grounds {
    pub fn add_flat(&mut self, area: Rect, colour: Colour) {
        self.painted.push((area, Some(colour)));
    }

    /// A shape or a picture whose look at any one point is not known. `colour` is its only one, if it has that.
    pub fn add_drawn(&mut self, area: Rect, colour: Option<Colour>) {
        if !colour.is_some_and(is_clear) {
            self.painted.push((area, None));
            self.drawn.push(area);
        }
    }

    pub fn hides(&self, glyph: &Glyph, ink: Colour) -> bool {
        let middle = glyph.middle();
        match self.painted.iter().rev().take(MOST_GROUNDS).find(|(area, _)| area.contains(middle)) {
            Some((_, ground)) => ground.is_some_and(|ground| blends_into(ink, ground)),
            None => self.painted.len() <= MOST_GROUNDS && blends_into(ink, PAPER),
        }
    }

    /// Whether a glyph that is not painted lies on something that may show it, as on a scan.
    pub fn may_show(&self, glyph: &Glyph) -> bool {
        let around = Rect::from_center_size(glyph.middle(), (glyph.size, glyph.size));
        self.drawn.len() > MOST_GROUNDS || self.drawn.iter().any(|area| area.overlaps(around))
    }
}
