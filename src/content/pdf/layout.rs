//! Turns what a page draws into paragraphs and tables.

use super::glyphs::{Drawing, Glyph};
use super::lines::{self, Line};
use super::tables::Columns;
use super::words::{self, is_cjk};
use super::{Block, tables};
use crate::content::text::tidy;

/// In ems. A shorter line has not been wrapped.
const FULL_LINE: f64 = 12.0;

/// `open` has the columns of a table that ended the last page, and gets those of this one.
pub fn blocks(drawing: Drawing, open: &mut Columns) -> Vec<Block> {
    let lines = lines::of(drawing.glyphs, drawing.fields);
    let most_pitch = most_pitch(&lines);
    let (mut blocks, mut at) = (Vec::new(), 0);
    for table in tables::find(&lines, &drawing.rules, open) {
        blocks.extend(paragraphs(&lines[at..table.lines.start], most_pitch));
        blocks.push(Block::Table(table.rows));
        at = table.lines.end;
    }
    blocks.extend(paragraphs(&lines[at..], most_pitch));
    blocks.extend(drawing.comments.iter().map(|text| Block::Paragraph(format!("(comment: {text})"))));
    blocks
}

/// All of them as one text.
pub fn plain_text(glyphs: Vec<Glyph>) -> String {
    let lines = lines::of(glyphs, Vec::new());
    tidy(&lines.iter().map(|line| words::text(&line.glyphs)).collect::<Vec<_>>().join(" "))
}

/// In ems, from one baseline to the next.
fn pitch(line: &Line, next: &Line) -> f64 {
    (next.y - line.y) / line.size.min(next.size)
}

/// Lines that are further apart than the page's close ones are in different paragraphs.
fn most_pitch(lines: &[Line]) -> f64 {
    let mut pitches: Vec<_> =
        lines.windows(2).map(|pair| pitch(&pair[0], &pair[1])).filter(|pitch| *pitch > 0.9).collect();
    pitches.sort_by(f64::total_cmp);
    pitches.get(pitches.len() / 4).map_or(0.0, |close| 1.2 * close).clamp(1.4, 2.1)
}

fn paragraphs(lines: &[Line], most_pitch: f64) -> impl Iterator<Item = Block> {
    let goes_on = move |line: &Line, next: &Line| {
        line.angle == next.angle && (0.0..most_pitch).contains(&pitch(line, next))
    };
    lines.chunk_by(goes_on).map(paragraph).filter(|text| !text.is_empty()).map(Block::Paragraph)
}

/// Words that a line's end has divided are joined, so that a query finds them.
fn paragraph(lines: &[Line]) -> String {
    let right = lines.iter().map(|line| line.right).fold(f64::MIN, f64::max);
    let (mut whole, mut is_wrapped) = (String::new(), false);
    for line in lines {
        let text = words::text(&line.glyphs);
        let is_hyphenated = whole.strip_suffix('-').is_some_and(|start| start.ends_with(char::is_lowercase));
        let is_unspaced = is_wrapped && whole.ends_with(is_cjk) && text.starts_with(is_cjk);
        if is_hyphenated && text.starts_with(char::is_lowercase) {
            whole.pop();
        } else if !whole.is_empty() && !is_unspaced {
            whole.push('\n');
        }
        whole.push_str(&text);
        is_wrapped = line.right - line.left > FULL_LINE * line.size && right - line.right < 2.0 * line.size;
    }
    whole
}
