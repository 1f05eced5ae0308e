//! Dragging, for native drag and drop and for pages that follow the pointer themselves.

use std::sync::Arc;

use super::Context;
use crate::browser::failure::Result;
use crate::browser::locate::Target;
use crate::browser::outcome::{Action, Deed, Note};
use crate::browser::page::TreeCache;
use crate::browser::page::replies::{DropPosition, Purpose};
use crate::content::tree::Key;
use crate::engine::{Abilities, Input, Page, Point};
use crate::error::Error;
use crate::timing::TIMING;

/// Far enough for a page to see that a drag has begun.
const THRESHOLD: f64 = 12.0;
/// The last stretch is taken in small steps: a sortable list decides at each neighbour's middle.
const APPROACH: f64 = 48.0;
/// The most moves over the destination, and how many in a row must change nothing.
const DWELL_MOVES: u32 = 24;
const CALM_MOVES: u32 = 2;

/// The mouse button during a drag. It is let go however the call ends.
struct HeldButton {
    page: Arc<dyn Page>,
    at: Option<Point>,
}

impl HeldButton {
    async fn move_to(&mut self, to: Point, steps: u32) -> Result<()> {
        let from = self.at.unwrap_or(to);
        for step in 1..=steps {
            let point = *self.at.insert(from.toward(to, f64::from(step) / f64::from(steps)));
            self.page.input(&[Input::Drag(point)]).await?;
        }
        Ok(())
    }
}

impl Drop for HeldButton {
    fn drop(&mut self) {
        if let Some(at) = self.at {
            let page = self.page.clone();
            tokio::spawn(async move { page.input(&[Input::Abandon(at)]).await });
        }
    }
}

pub async fn drag(
    cx: &mut Context<'_>,
    from: &Target,
    to: &Target,
    position: DropPosition,
) -> Result<Action> {
    let destination = cx.locator().actionable(to, Purpose::Hover).await?.element;
    let source = cx.locator().actionable(from, Purpose::Hover).await?;
    let (from, to) = (source.element.key, destination.key);
    let has_layout = cx.tree.helper().can(Abilities::LAYOUT);
    if !has_layout && (from.doc != to.doc || position != DropPosition::Onto) {
        return Err(Abilities::LAYOUT.refusal().into());
    }
    let mut action = cx.begin(Deed::Dragged { position, destination: destination.label }).on(&source.element);
    if has_layout {
        drag_with_pointer(cx, source.point, to, position).await?;
    } else if cx.tree.in_document(from.doc).drag_by_script(from.node, to.node).await? {
        action.notes.push(Note::UntrustedInput);
    } else {
        return Err(Abilities::LAYOUT.refusal().into());
    }
    Ok(cx.settled(action).await?)
}

async fn drag_with_pointer(cx: &Context<'_>, start: Point, to: Key, position: DropPosition) -> Result<()> {
    let planned = drop_point(cx.tree, to, position).await?;
    let mut button = HeldButton { page: cx.tree.helper().page().clone(), at: Some(start) };
    cx.send(&[Input::Move(start), Input::Grab(start)]).await?;
    let toward =
        |from: Point, to: Point, pixels: f64| from.toward(to, (pixels / from.distance(to).max(1.0)).min(1.0));
    let begun = toward(start, planned, THRESHOLD);
    button.move_to(begun, 3).await?;
    // Lifting an item can shift the others, and the destination may lie off screen.
    cx.tree.in_document(to.doc).scroll_to_node(to.node, true).await?;
    let end = drop_point(cx.tree, to, position).await.unwrap_or(planned);
    button.move_to(toward(end, begun, APPROACH), 6).await?;
    button.move_to(end, 8).await?;
    dwell(cx.tree, &mut button, end, to).await?;
    button.at = None;
    Ok(cx.send(&[Input::Drop(end)]).await?)
}

/// Stays over the destination until the page is still: a list ignores the pointer while it animates a swap.
async fn dwell(tree: &TreeCache, button: &mut HeldButton, at: Point, destination: Key) -> Result<()> {
    let (mut last, mut calm) = (None, 0);
    for turn in 0..DWELL_MOVES {
        button.move_to(Point { x: at.x + f64::from(turn % 2), ..at }, 1).await?;
        tokio::time::sleep(TIMING.actionability_poll).await;
        let pulse = tree.in_document(destination.doc).pulse(false, false).await?;
        calm =
            if last.replace(pulse.changes) == Some(pulse.changes) && !pulse.animating { calm + 1 } else { 0 };
        if calm == CALM_MOVES {
            break;
        }
    }
    Ok(())
}

async fn drop_point(tree: &TreeCache, key: Key, position: DropPosition) -> Result<Point> {
    let point = tree.in_document(key.doc).drop_point(key.node, position).await?;
    Ok(tree.lift_points(key.doc, point.into_iter().collect()).await?.pop().ok_or(Error::Stale)?)
}
