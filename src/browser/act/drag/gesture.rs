//! The pointer's way from the press to the release.

use std::time::Duration;

use tokio::time::sleep;

use crate::browser::act::Context;
use crate::browser::act::pointer::HeldButton;
use crate::browser::failure::Result;
use crate::browser::page::TreeCache;
use crate::content::tree::{DocId, Key};
use crate::engine::Point;
use crate::error::Error;
use crate::timing::TIMING;

/// Far enough for a page to see that a drag has begun.
const THRESHOLD: f64 = 12.0;
/// The last stretch is taken in small steps: a sortable list decides at each neighbour's middle.
const APPROACH: f64 = 48.0;
/// The most moves over the destination, and how many in a row must change nothing.
const DWELL_MOVES: u32 = 24;
const CALM_MOVES: u32 = 2;
/// A stroke has a move for so many pixels, and at most so many moves between two points.
const STROKE_STEP: f64 = 10.0;
const STROKE_MOVES: f64 = 12.0;
/// How often the pointer follows a list that has put the item in the wrong place.
const FOLLOWING_MOVES: usize = 4;

#[derive(Clone, Copy)]
pub(super) enum End {
    Point(Point),
    Onto(Key),
    /// Beside the destination that the document follows. `shift` aims so many items further on.
    Beside {
        doc: DocId,
        after: bool,
        shift: i32,
    },
}

pub(super) struct Gesture {
    pub start: Point,
    pub via: Vec<Point>,
    pub hold: Duration,
    pub end: End,
}

fn toward(from: Point, to: Point, pixels: f64) -> Point {
    from.toward(to, (pixels / from.distance(to).max(1.0)).min(1.0))
}

impl End {
    /// Scrolls to it if need be.
    async fn point(self, tree: &TreeCache, start: Point) -> Result<Point> {
        let (doc, point) = match self {
            Self::Point(point) => return Ok(point),
            Self::Onto(key) => (key.doc, tree.in_document(key.doc).drop_point(key.node).await?),
            Self::Beside { doc, after, shift } => (
                doc,
                tree.in_document(doc)
                    .slot_point(after, shift, (doc == tree.top().id).then_some(start.x))
                    .await?,
            ),
        };
        Ok(tree.lift_points(doc, point.into_iter().collect()).await?.pop().ok_or(Error::Stale)?)
    }
}

impl Gesture {
    pub async fn perform(&self, cx: &Context<'_>) -> Result<()> {
        let mut button = HeldButton::grab(cx, self.start).await?;
        sleep(self.hold).await;
        let last = if let End::Point(point) = self.end { Some(point) } else { None };
        for point in self.via.iter().copied().chain(last) {
            let moves = (button.at().distance(point) / STROKE_STEP).clamp(2.0, STROKE_MOVES);
            button.move_to(point, moves as u32).await?;
        }
        match self.end {
            // A native drag drops only where it has been seen to hover.
            End::Point(point) => button.move_to(point, 1).await?,
            End::Onto(Key { doc, .. }) | End::Beside { doc, .. } => {
                self.approach(cx.tree, &mut button, doc).await?
            }
        }
        Ok(button.let_go().await?)
    }

    async fn approach(&self, tree: &TreeCache, button: &mut HeldButton, doc: DocId) -> Result<()> {
        let start = button.at();
        // The item is lifted before anything scrolls, and lifting it can shift the others.
        button.move_to(Point { x: start.x + THRESHOLD * 0.7, y: start.y + THRESHOLD * 0.4 }, 3).await?;
        let end = self.end.point(tree, self.start).await?;
        button.move_to(toward(end, button.at(), APPROACH), 6).await?;
        button.move_to(end, 8).await?;
        dwell(tree, button, doc).await?;
        let End::Beside { after, .. } = self.end else { return Ok(()) };
        for _ in 0..FOLLOWING_MOVES {
            let order = tree.in_document(doc).read_order().await?;
            let is_misplaced = |offset| offset != if after { 1 } else { -1 };
            if !order.is_some_and(|order| order.moved && order.offset.is_some_and(is_misplaced)) {
                break;
            }
            button.move_to(End::Beside { doc, after, shift: 0 }.point(tree, self.start).await?, 6).await?;
            dwell(tree, button, doc).await?;
        }
        Ok(())
    }
}

/// Stays where it is until the page is still: a list ignores the pointer while it animates a swap.
async fn dwell(tree: &TreeCache, button: &mut HeldButton, doc: DocId) -> Result<()> {
    let (at, mut last, mut calm) = (button.at(), None, 0);
    for turn in 0..DWELL_MOVES {
        button.move_to(Point { x: at.x + f64::from(turn % 2), ..at }, 1).await?;
        sleep(TIMING.actionability_poll).await;
        let pulse = tree.in_document(doc).pulse(false, false).await?;
        calm =
            if last.replace(pulse.changes) == Some(pulse.changes) && !pulse.animating { calm + 1 } else { 0 };
        if calm == CALM_MOVES {
            break;
        }
    }
    Ok(button.move_to(at, 1).await?)
}
