//! Draws refs on a screenshot: an outline around each element, and a tag of the same colour.

use image::{Rgb, RgbImage};

/// Dark enough for white text. Neighbours differ, which shows whose tag is whose.
const COLOURS: [Rgb<u8>; 5] =
    [Rgb([200, 20, 50]), Rgb([20, 80, 210]), Rgb([0, 115, 60]), Rgb([140, 30, 170]), Rgb([165, 75, 0])];
const INK: Rgb<u8> = Rgb([255; 3]);
const OUTLINE: i64 = 2;
const PADDING: i64 = 2;

/// The side in pixels of one dot of the font.
const DOT: i64 = 2;
const GLYPH_WIDTH: i64 = 4;
const GLYPH_HEIGHT: i64 = 6;
const ADVANCE: i64 = (GLYPH_WIDTH + 1) * DOT;
const CHARACTERS: &str = "0123456789e";
const FONT: [&str; GLYPH_HEIGHT as usize] = [
    ".##. ..#. .##. ###. #..# #### .##. #### .##. .##. ....",
    "#..# .##. #..# ...# #..# #... #... ...# #..# #..# .##.",
    "#..# ..#. ...# .##. #..# ###. ###. ..#. .##. #..# #..#",
    "#..# ..#. ..#. ...# #### ...# #..# ..#. #..# .### ####",
    "#..# ..#. .#.. ...# ...# ...# #..# .#.. #..# ...# #...",
    ".##. .### #### ###. ...# ###. .##. .#.. .##. .##. .###",
];

/// An element's ref, and its box in the pixels of the source image.
#[derive(Debug, Clone)]
pub struct Tag {
    pub text: String,
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// Pixels from `left` and `top` up to, but without, `right` and `bottom`.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Area {
    left: i64,
    top: i64,
    right: i64,
    bottom: i64,
}

impl Area {
    fn new(left: i64, top: i64, width: i64, height: i64) -> Self {
        Self { left, top, right: left + width, bottom: top + height }
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.left < other.right
            && other.left < self.right
            && self.top < other.bottom
            && other.top < self.bottom
    }
}

/// Draws `labels` on a canvas that is `scale` times the source image, across and down.
pub fn draw(canvas: &mut RgbImage, labels: &[Tag], scale: (f64, f64)) {
    let visible: Vec<_> =
        labels.iter().filter_map(|label| Some((&label.text, visible_area(canvas, label, scale)?))).collect();
    // Outlines go first, so that none crosses a tag.
    for ((_, area), colour) in visible.iter().zip(COLOURS.into_iter().cycle()) {
        outline(canvas, *area, colour);
    }
    let mut tags = Vec::new();
    for ((text, area), colour) in visible.iter().zip(COLOURS.into_iter().cycle()) {
        let tag = place_tag(canvas, text, *area, &tags);
        fill(canvas, tag, colour);
        write(canvas, text, tag.left + PADDING, tag.top + PADDING);
        tags.push(tag);
    }
}

fn visible_area(canvas: &RgbImage, label: &Tag, (across, down): (f64, f64)) -> Option<Area> {
    let clip = |position: f64, limit: u32| (position as i64).clamp(0, i64::from(limit));
    let area = Area {
        left: clip((label.x * across).floor(), canvas.width()),
        top: clip((label.y * down).floor(), canvas.height()),
        right: clip(((label.x + label.width) * across).ceil(), canvas.width()),
        bottom: clip(((label.y + label.height) * down).ceil(), canvas.height()),
    };
    (area.left < area.right && area.top < area.bottom).then_some(area)
}

/// The first free place at the element's edge. Outside comes first, to leave its text readable.
fn place_tag(canvas: &RgbImage, text: &str, element: Area, taken: &[Area]) -> Area {
    let width = text.chars().count() as i64 * ADVANCE - DOT + 2 * PADDING;
    let height = GLYPH_HEIGHT * DOT + 2 * PADDING;
    let on_canvas = |(left, top): (i64, i64)| {
        let left = left.min(i64::from(canvas.width()) - width).max(0);
        let top = top.min(i64::from(canvas.height()) - height).max(0);
        Area::new(left, top, width, height)
    };
    let Area { left, top, right, bottom } = element;
    let above = (left, top - height);
    let places = [
        above,
        (left, bottom),
        (right, top),
        (left - width, top),
        (right - width, top - height),
        (left, top),
    ];
    let is_free = |tag: &Area| !taken.iter().any(|other| other.overlaps(tag));
    let free: Vec<Area> = places.into_iter().map(on_canvas).filter(is_free).collect();
    free.iter().find(|tag| !tag.overlaps(&element)).or(free.first()).copied().unwrap_or(on_canvas(above))
}

fn outline(canvas: &mut RgbImage, area: Area, colour: Rgb<u8>) {
    fill(canvas, Area { bottom: area.top + OUTLINE, ..area }, colour);
    fill(canvas, Area { top: area.bottom - OUTLINE, ..area }, colour);
    fill(canvas, Area { right: area.left + OUTLINE, ..area }, colour);
    fill(canvas, Area { left: area.right - OUTLINE, ..area }, colour);
}

fn write(canvas: &mut RgbImage, text: &str, left: i64, top: i64) {
    for (position, character) in (0..).zip(text.chars()) {
        let Some(index) = CHARACTERS.find(character) else { continue };
        let rows = FONT.iter().filter_map(|row| row.split(' ').nth(index));
        for (y, row) in (0..).zip(rows) {
            for (x, _) in (0..).zip(row.chars()).filter(|(_, dot)| *dot == '#') {
                fill(canvas, Area::new(left + position * ADVANCE + x * DOT, top + y * DOT, DOT, DOT), INK);
            }
        }
    }
}

fn fill(canvas: &mut RgbImage, area: Area, colour: Rgb<u8>) {
    for y in area.top.max(0)..area.bottom.min(i64::from(canvas.height())) {
        for x in area.left.max(0)..area.right.min(i64::from(canvas.width())) {
            canvas.put_pixel(x as u32, y as u32, colour);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn drawn(side: u32, text: &str, [x, y, width, height]: [f64; 4]) -> RgbImage {
        let mut canvas = RgbImage::new(side, side);
        draw(&mut canvas, &[Tag { text: text.into(), x, y, width, height }], (1.0, 1.0));
        canvas
    }

    #[test]
    fn every_character_looks_different() {
        let looks: HashSet<_> =
            "0123456789e?".chars().map(|text| drawn(40, &text.to_string(), [20.0; 4])).collect();
        assert_eq!(looks.len(), 12);
    }

    #[test]
    fn tags_avoid_their_element_and_each_other() {
        let canvas = RgbImage::new(200, 200);
        let element = Area::new(60, 0, 20, 20);
        let mut taken = vec![element];
        for _ in 0..3 {
            let tag = place_tag(&canvas, "e12", element, &taken[1..]);
            assert!(tag.top >= 0 && !taken.iter().any(|other| other.overlaps(&tag)), "{tag:?}");
            taken.push(tag);
        }
    }

    #[test]
    fn boxes_are_clipped_to_the_canvas() {
        for unseen in [[50.0, 0.0, 9.0, 9.0], [-20.0, -20.0, 9.0, 9.0], [f64::NAN; 4], [5.0, 5.0, -3.0, 2.0]]
        {
            assert_eq!(drawn(10, "e1", unseen), RgbImage::new(10, 10));
        }
        assert_eq!(drawn(3, "e12345", [-1e300, -1e300, f64::INFINITY, f64::INFINITY])[(0, 0)], COLOURS[0]);
    }
}
