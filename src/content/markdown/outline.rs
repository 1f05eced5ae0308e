//! A page's headings, with where each section starts in its Markdown and how long it is.

use super::query::level;
use super::render;
use super::tree::{Node, plain_text};

pub fn of(blocks: &[Node]) -> String {
    let (mut headings, mut offset) = (Vec::new(), 0);
    for section in blocks.chunk_by(|_, next| level(next).is_none()) {
        headings.extend(
            section.first().and_then(|first| Some((level(first)?, plain_text(&first.children), offset))),
        );
        offset += render::markdown(section).chars().count() + "\n\n".len();
    }
    let total = offset.saturating_sub("\n\n".len());
    if headings.is_empty() {
        return format!("No headings, and {total} characters.");
    }
    let mut lines = vec![format!("{total} characters. Each heading has its section's offset+size.")];
    for (at, (depth, title, start)) in headings.iter().enumerate() {
        let end = headings[at + 1..].iter().find(|next| next.0 <= *depth).map_or(total, |next| next.2);
        lines.push(format!("{} {title} {start}+{}", "#".repeat(usize::from(*depth)), end - start));
    }
    lines.join("\n")
}
