//! Tables and grids: their columns, and rows that are drawn as several elements, in any order, or only in part.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::item::Item;
use super::{Mark, NameSource, Source};
use crate::engine::{NodeId, Role};

/// The header of each column of a table. A column of tick boxes has none.
pub(super) type Columns = Vec<Option<Arc<str>>>;

fn is_blank(cell: &Item) -> bool {
    cell.printed().next().is_none()
}

/// Takes a row's cells out of the boxes that group them, such as those that scroll and those that are pinned.
pub(super) fn unwrap_cells(row: &mut Vec<Item>) {
    let is_box = |item: &Item| {
        (item.silent || item.line.role == Role::Clickable)
            && !item.line.role.is_cell()
            && !item.children.is_empty()
            && item.children.iter().all(|inner| inner.line.role.is_cell())
    };
    if row.iter().any(is_box) {
        *row = std::mem::take(row)
            .into_iter()
            .flat_map(|item| if is_box(&item) { item.children } else { vec![item] })
            .collect();
    }
}

/// The headers that a row gives to those below it, if it is made of headers.
pub(super) fn columns_of(source: &Source, cells: &[Item]) -> Option<Columns> {
    let is_header = |cell: &Item| {
        source.nodes.get(&cell.line.key.node).is_some_and(|node| node.role == Role::ColumnHeader)
    };
    let header = |cell: &Item| {
        let words =
            cell.printed().find(|line| !line.is_guessed() && line.name.contains(char::is_alphanumeric))?;
        (!words.role.is_tick() && !words.takes_text()).then(|| words.name.as_str().into())
    };
    (cells.iter().any(is_header) && cells.iter().all(|cell| is_header(cell) || is_blank(cell)))
        .then(|| cells.iter().map(header).collect())
}

/// Gives the fields of a row, and the cells of a grid, their headers. Where cells span several columns or rows, their places do not say which.
pub(super) fn name_fields(columns: &Columns, cells: &mut [Item]) {
    if columns.len() != cells.len() || !cells.iter().all(|cell| cell.line.role.is_cell()) {
        return;
    }
    for (cell, header) in cells.iter_mut().zip(columns) {
        let Some(header) = header else { continue };
        if cell.line.role == Role::GridCell {
            cell.line.column = Some(header.clone());
        }
        let mut todo = vec![cell];
        while let Some(Item { line, children, .. }) = todo.pop() {
            if (line.takes_text() || line.role.is_tick()) && line.column.is_none() {
                line.column = Some(header.clone());
                if line.name.is_empty() || line.source == NameSource::Markup {
                    (line.name, line.source) = (header.to_string(), NameSource::Column);
                }
            }
            todo.extend(children);
        }
    }
}

/// The pinned copies of each row that has been read.
pub(super) fn pinned_copies(source: &Source) -> HashMap<NodeId, Vec<NodeId>> {
    let mut copies = HashMap::<_, Vec<_>>::new();
    for (&copy, mark) in &source.marks {
        if let Some(row) = mark.pinned_to.filter(|row| source.nodes.contains_key(row)) {
            copies.entry(row).or_default().push(copy);
        }
    }
    copies.values_mut().for_each(|all| all.sort());
    copies
}

/// Adds the cells of another element of the same row. A copy of the whole row fills the cells that are blank.
pub(super) fn add_cells(row: &mut Vec<Item>, part: Vec<Item>) {
    if row.len() != part.len() || row.iter().zip(&part).any(|(own, other)| !is_blank(own) && !is_blank(other))
    {
        return row.extend(part);
    }
    row.iter_mut().zip(part).filter(|(own, _)| is_blank(own)).for_each(|(own, other)| *own = other);
}

/// The further elements of each row, such as its pinned cells, by its first one.
pub(super) fn row_parts(source: &Source, grid: NodeId) -> HashMap<NodeId, Vec<NodeId>> {
    let (mut firsts, mut parts) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
    let (mut todo, mut seen) = (vec![grid], HashSet::new());
    while let Some(id) = todo.pop() {
        match source.marks.get(&id).and_then(|mark| mark.row_index) {
            Some(index) if *firsts.entry(index).or_insert(id) != id => {
                parts.entry(firsts[&index]).or_default().push(id)
            }
            Some(_) => {}
            None => todo.extend(
                source
                    .nodes
                    .get(&id)
                    .filter(|_| seen.insert(id))
                    .iter()
                    .flat_map(|node| node.children.iter().rev()),
            ),
        }
    }
    parts
}

fn index_of(source: &Source, item: &Item) -> Option<u32> {
    source.marks.get(&item.line.key.node)?.row_index
}

pub(super) fn sort_rows(source: &Source, items: &mut [Item]) {
    if items.iter().all(|item| index_of(source, item).is_some()) {
        items.sort_by_key(|item| index_of(source, item));
    }
}

/// Says how many rows a grid has, if it draws fewer.
pub(super) fn note_row_count(mark: &Mark, grid: &mut Item) {
    let Some(count) = mark.row_count else { return };
    let drawn = grid.inside().filter(|line| line.role == Role::Row).count();
    if drawn < count as usize {
        grid.line.remark(&format!("{count} rows, of which only some are drawn"));
    }
}
