//! Folds a row of a table or grid into one line.

use super::Line;
use super::item::Item;
use super::roles::CELLS;

/// Whether a row holds only short texts, and the box that selects it or one cell that can be edited.
pub(super) fn has_one_control(row: &Item) -> bool {
    let is_cell = |line: &Line| CELLS.contains(&line.role.as_str());
    let is_said = |line: &&Line| {
        let is_words = line.is_text() || (is_cell(line) && line.name.is_empty());
        is_words && !line.actionable && line.note.is_empty() && line.name.len() <= 300
    };
    let is_read = |cell: &Item| !cell.unread && cell.children.iter().all(|child| !child.unread);
    let mut others = row.inside().filter(|line| !is_said(line));
    row.children.iter().all(|cell| is_cell(&cell.line) && is_read(cell))
        && others.next().is_some_and(|line| line.actionable && matches!(&*line.role, "checkbox" | "gridcell"))
        && others.next().is_none()
        && row.inside().filter(|line| line.is_text()).nth(1).is_some()
}

/// A row of plain cells is one line. In any other, an empty cell keeps its place.
pub(super) fn row(mut item: Item) -> Item {
    let filled = item.children.iter().filter(|cell| cell.printed().next().is_some()).count();
    let unread = |cell: &Item| cell.unread || cell.children.iter().any(|child| child.unread);
    let plain = |cell: &Item| {
        let simple = CELLS.contains(&cell.line.role.as_str())
            && !cell.line.actionable
            && cell.line.note.is_empty()
            && !unread(cell);
        let own = |text: String| if text.is_empty() { cell.line.name.clone() } else { text };
        cell.plain_text().filter(|text| simple && text.len() <= 300).map(own)
    };
    if filled < 2 {
        item.silent = item.line.name.is_empty() && item.line.states.is_empty();
    } else if let Some(cells) = item.children.iter().map(plain).collect::<Option<Vec<_>>>() {
        item.line.name = cells.join(" | ");
        item.line.pieces = item.inside().flat_map(|line| line.pieces.clone()).collect();
        item.absorb_children();
    } else if has_one_control(&item) {
        let words = |cell: &Item| {
            let texts = cell
                .printed()
                .filter(|line| line.role != "checkbox" && !line.name.is_empty())
                .map(|line| line.name.as_str());
            texts.collect::<Vec<_>>().join(" ")
        };
        let cells =
            item.children.iter().filter(|cell| !words(cell).is_empty() || cell.inside().next().is_none());
        item.line.name = cells.map(words).collect::<Vec<_>>().join(" | ");
        item.line.pieces = item.inside().flat_map(|line| line.pieces.clone()).collect();
        item.absorb_all_but_controls();
    } else {
        let last = item.children.iter().rposition(|cell| cell.printed().next().is_some()).unwrap_or_default();
        for cell in
            item.children.iter_mut().take(last).filter(|cell| CELLS.contains(&cell.line.role.as_str()))
        {
            cell.silent &= unread(cell) || cell.printed().next().is_some();
        }
    }
    item
}
