//! Adds to a tree where each line is drawn, and the shapes that it has no words for.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::browser::page::TreeCache;
use crate::browser::page::controls::Shape;
use crate::content::colour;
use crate::content::tree::{DocId, Key, Line, Outline};
use crate::engine::{NodeId, Point, Role};
use crate::error::Result;

fn description(shape: &Shape) -> String {
    let outlined = if shape.outlined { " outline" } else { "" };
    format!("{} {}{outlined}", colour::name(shape.colour), shape.kind)
}

/// A shape that has a line is described there, and the others follow the last line. Gives the new lines.
pub(super) async fn add_shapes(
    tree: &TreeCache,
    outline: &mut Outline,
    within: Option<Key>,
) -> Result<Range<usize>> {
    let first = outline.lines.len();
    let found = match within {
        Some(Key { doc, node }) => vec![(doc, tree.in_document(doc).shapes(Some(node)).await?)],
        None => tree.in_every_document(|frame| frame.shapes(None)).await?,
    };
    for (doc, shapes) in found {
        for shape in shapes {
            let key = Key { doc, node: shape.node };
            let mut remarks = vec![colour::hex(shape.colour)];
            if let [from, to] = tree.lift_points(doc, shape.ends.clone()).await?[..] {
                remarks.push(format!("from {:.0},{:.0} to {:.0},{:.0}", from.x, from.y, to.x, to.y));
            }
            if let Some(index) = outline.index_of(key).filter(|&index| outline.lines[index].actionable) {
                outline.lines[index].remark(&format!("{}, {}", description(&shape), remarks.join(", ")));
                continue;
            }
            let at = outline.lines.len();
            outline.lines.push(Line {
                key,
                role: Role::Shape,
                name: description(&shape),
                value: shape.words.trim().into(),
                note: remarks.join(", ").into(),
                actionable: true,
                end: at + 1,
                context: at..at + 1,
                ..Line::default()
            });
        }
    }
    Ok(first..outline.lines.len())
}

/// Notes `x y width height` on each of these lines that is drawn.
pub(super) async fn add_boxes(
    tree: &TreeCache,
    outline: &mut Outline,
    indexes: impl Iterator<Item = usize>,
) -> Result<()> {
    let mut by_document = BTreeMap::<DocId, Vec<(usize, NodeId)>>::new();
    for index in indexes {
        let line = &outline.lines[index];
        // Text that a style sheet writes has no node.
        let texts = line.pieces.iter().map(|piece| piece.node).filter(|_| line.is_text());
        let nodes = [line.key.node].into_iter().chain(texts).filter(|node| node.0 > 0);
        by_document.entry(line.key.doc).or_default().extend(nodes.map(|node| (index, node)));
    }
    for (doc, parts) in by_document {
        let nodes: Vec<_> = parts.iter().map(|&(_, node)| node).collect();
        let corners = tree.in_document(doc).corners(&nodes, false).await?;
        let drawn: Vec<_> =
            parts.iter().zip(corners).filter_map(|(&(index, _), corners)| Some((index, corners?))).collect();
        let points = tree.lift_points(doc, drawn.iter().flat_map(|(_, corners)| *corners).collect()).await?;
        let owners = drawn.iter().flat_map(|&(index, _)| [index, index]);
        for run in owners.zip(points).collect::<Vec<_>>().chunk_by(|a, b| a.0 == b.0) {
            let bound = |pick: fn(f64, f64) -> f64| {
                run.iter().fold(run[0].1, |a, (_, b)| Point { x: pick(a.x, b.x), y: pick(a.y, b.y) })
            };
            let (start, end) = (bound(f64::min), bound(f64::max));
            let [x, y, width, height] =
                [start.x, start.y, end.x - start.x, end.y - start.y].map(|length| length.round() as i64);
            outline.lines[run[0].0].remark(&format!("box {x} {y} {width} {height}"));
        }
    }
    Ok(())
}
