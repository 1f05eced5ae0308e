//! Puts a page's glyphs into lines. They keep the order in which they were drawn, which is how nearly every
//! producer gives the order of columns, notes and captions. Only values that were filled in later are moved.

use super::fields::Field;
use super::glyphs::Glyph;
use super::overlays::turned;
use super::words::is_cjk;

/// A table's cell is taken to have no more lines than this. A taller stack is a column.
pub const MOST_CELL_LINES: usize = 8;
/// In ems. Most lines of prose are wider, and most values are not.
const VALUE_WIDTH: f64 = 12.0;
const FIELD_TEXT_SIZE: f64 = 10.0;

/// The glyphs are in order from the left. The baseline and size are those of its main text.
#[derive(Clone, Debug)]
pub struct Line {
    pub glyphs: Vec<Glyph>,
    pub angle: i32,
    pub left: f64,
    pub right: f64,
    pub y: f64,
    pub size: f64,
}

impl Glyph {
    pub fn width(&self) -> f64 {
        self.right - self.left
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    /// Whether it starts the lower half of a stacked fraction, whose upper half ends in `last`.
    pub fn is_denominator_of(&self, last: &Self) -> bool {
        let is_term = |glyph: &Self| glyph.text.starts_with(char::is_alphanumeric);
        self.y - last.y > 0.6 * self.size
            && (last.right - 6.0 * self.size..last.right - self.width() / 4.0).contains(&self.left)
            && is_term(self)
            && is_term(last)
    }

    /// Text is drawn twice to make it bold, or to outline it.
    fn repeats(&self, other: &Self) -> bool {
        (self.left - other.left).abs() < self.width() / 4.0
            && (self.y - other.y).abs() < self.size / 8.0
            && self.text == other.text
    }
}

impl Line {
    fn new(glyph: Glyph) -> Self {
        let Glyph { angle, left, right, y, size, .. } = glyph;
        Self { glyphs: vec![glyph], angle, left, right, y, size }
    }

    /// Raised and lowered letters belong to it, but not the lines beside a large initial.
    fn takes(&self, glyph: &Glyph) -> bool {
        let reach = (0.55 * self.size.max(glyph.size)).min(0.9 * self.size.min(glyph.size));
        glyph.angle == self.angle && (glyph.y - self.y).abs() <= reach
    }

    fn push(&mut self, glyph: Glyph) {
        let goes_back = glyph.left.midpoint(glyph.right) < self.right;
        if goes_back && self.glyphs.iter().any(|earlier| glyph.repeats(earlier)) {
            return;
        }
        if glyph.size > self.size && !glyph.is_blank() {
            (self.y, self.size) = (glyph.y, glyph.size);
        }
        (self.left, self.right) = (self.left.min(glyph.left), self.right.max(glyph.right));
        self.glyphs.push(glyph);
    }

    /// Sorts whole runs, so that two texts that overlap are not shuffled into each other.
    fn sort(&mut self) {
        let goes_on = |one: &Glyph, next: &Glyph| {
            let is_near = next.left.midpoint(next.right) >= one.left && next.left - one.right < one.size;
            is_near || next.is_denominator_of(one) || one.width() == 0.0 || next.width() == 0.0
        };
        let mut runs: Vec<_> = self.glyphs.chunk_by(goes_on).collect();
        if runs.len() > 1 {
            runs.sort_by(|one, other| one[0].left.total_cmp(&other[0].left));
            self.glyphs = runs.concat();
        }
    }

    /// Puts another line's text, in one piece, where it lies in this one.
    fn insert(&mut self, other: Self) {
        let at = self.glyphs.iter().position(|glyph| glyph.left > other.left).unwrap_or(self.glyphs.len());
        (self.left, self.right) = (self.left.min(other.left), self.right.max(other.right));
        self.glyphs.splice(at..at, other.glyphs);
    }

    fn is_level_with(&self, other: &Self) -> bool {
        self.angle == other.angle && (self.y - other.y).abs() < 0.35 * other.size
    }

    fn distance(&self, other: &Self) -> f64 {
        (self.left - other.right).max(other.left - self.right).max(0.0)
    }
}

pub fn of(glyphs: Vec<Glyph>, fields: Vec<Field>) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    for glyph in glyphs {
        match lines.last_mut().filter(|line| line.takes(&glyph)) {
            Some(line) => line.push(glyph),
            None => lines.push(Line::new(glyph)),
        }
    }
    lines.retain(|line| !line.glyphs.iter().all(Glyph::is_blank));
    lines.iter_mut().for_each(Line::sort);
    let mut lines = with_values_in_place(with_vertical_lines(lines));
    // A form lies as most of its text does.
    let letters = |angle: &i32| {
        lines.iter().filter(|line| line.angle == *angle).map(|line| line.glyphs.len()).sum::<usize>()
    };
    let angle = [270, 180, 90, 0].into_iter().max_by_key(letters).unwrap_or_default();
    for field in fields {
        add_field(&mut lines, field, angle);
    }
    lines
}

/// Vertical text may be drawn as lines of one letter, each right under the last.
fn with_vertical_lines(lines: Vec<Line>) -> Vec<Line> {
    let is_letter = |line: &Line| matches!(&line.glyphs[..], [glyph] if glyph.angle == 0 && glyph.text.starts_with(is_cjk));
    let is_above = |one: &Line, next: &Line| {
        is_letter(one)
            && is_letter(next)
            && one.distance(next) == 0.0
            && (0.9..1.2).contains(&((next.y - one.y) / one.size))
    };
    let upright = |line: &Line| Glyph {
        angle: 90,
        left: line.y - line.size,
        right: line.y,
        y: -line.left,
        ..line.glyphs[0].clone()
    };
    let joined = |letters: &[Line]| match letters {
        [first, rest @ ..] if !rest.is_empty() => {
            let mut line = Line::new(upright(first));
            rest.iter().for_each(|letter| line.push(upright(letter)));
            line
        }
        _ => letters[0].clone(),
    };
    lines.chunk_by(is_above).map(joined).collect()
}

/// Values that are printed onto a finished form, or a table that is drawn column by column, join the lines beside them.
fn with_values_in_place(lines: Vec<Line>) -> Vec<Line> {
    let mut stacks: Vec<Vec<Line>> = Vec::new();
    for line in lines {
        match stacks.last_mut().filter(|stack| stack.last().is_some_and(|last| last.y < line.y)) {
            Some(stack) => stack.push(line),
            None => stacks.push(vec![line]),
        }
    }
    let (mut placed, mut starts, mut follows_values): (Vec<Line>, Vec<usize>, _) =
        (Vec::new(), Vec::new(), false);
    for mut stack in stacks {
        let beside = |line: &Line| placed.iter().rposition(|other| other.is_level_with(line));
        let hosts: Vec<usize> = stack.iter().map_while(beside).collect();
        let has_label = |(line, &host): (&Line, &usize)| {
            let before =
                placed[host].glyphs.iter().rfind(|glyph| glyph.left < line.left && !glyph.is_blank());
            before.is_some_and(|glyph| glyph.text.ends_with([':', '：', '_']))
        };
        let are_labelled = hosts.len() > 1 && stack.iter().zip(&hosts).all(has_label);
        follows_values = are_labelled || are_values(&stack[..hosts.len()], follows_values);
        if follows_values && let Some(host) = hosts.iter().min() {
            // A column with few values may lie between, and has not been taken for one.
            starts.retain(|start| start <= host);
            let first = starts.last().copied().unwrap_or_default();
            for line in placed.split_off(first).into_iter().chain(stack.drain(..hosts.len())) {
                match placed[first..].iter_mut().find(|other| other.is_level_with(&line)) {
                    Some(host) => host.insert(line),
                    None => placed.push(line),
                }
            }
        } else {
            starts.push(placed.len());
        }
        follows_values &= stack.is_empty();
        placed.extend(stack);
    }
    placed
}

/// They are short, and too many for one cell or mostly numbers.
fn are_values(lines: &[Line], follow_values: bool) -> bool {
    let count = |test: fn(&&Line) -> bool| lines.iter().filter(test).count();
    let short = count(|line| line.right - line.left < VALUE_WIDTH * line.size);
    let numeric = count(|line| line.glyphs.iter().any(|glyph| glyph.text.starts_with(char::is_numeric)));
    4 * short >= 3 * lines.len()
        && (follow_values || lines.len() > MOST_CELL_LINES || lines.len() > 2 && 2 * numeric >= lines.len())
}

/// A value goes into the line beside its field, or else after the line above it.
fn add_field(lines: &mut Vec<Line>, Field { area, value }: Field, angle: i32) {
    let (area, size) = (turned(area, angle), FIELD_TEXT_SIZE);
    let y = area.y0 + area.height().min(2.0 * size) / 2.0 + size / 3.0;
    let right = area.x1.min(area.x0 + size * value.chars().count() as f64 / 2.0);
    let field = Line::new(Glyph {
        text: format!(" {value} "),
        angle,
        left: area.x0,
        right,
        y,
        size,
        ..Glyph::default()
    });
    let nearest = |is_candidate: &dyn Fn(&Line) -> bool| {
        let cost = |line: &Line| line.distance(&field) + 10.0 * (line.y - y).abs();
        let candidates =
            lines.iter().enumerate().filter(|(_, line)| line.angle == angle && is_candidate(line));
        candidates.min_by(|one, other| cost(one.1).total_cmp(&cost(other.1))).map(|(at, _)| at)
    };
    match (nearest(&|line| (line.y - y).abs() < 0.7 * size), nearest(&|line| line.y < y)) {
        (Some(beside), _) => lines[beside].insert(field),
        (None, above) => lines.insert(above.map_or(0, |above| above + 1), field),
    }
}
