//! Grids that draw one row as several elements, in any order, or only some of their rows.

use std::collections::{HashMap, HashSet};

use super::item::Item;
use super::{Mark, Source};
use crate::engine::NodeId;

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
    let drawn = grid.inside().filter(|line| line.role == "row").count();
    if drawn < count as usize {
        grid.line.remark(&format!("{count} rows, of which only some are drawn"));
    }
}
