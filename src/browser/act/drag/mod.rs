//! Dragging, for native drag and drop and for pages that follow the pointer themselves.

mod gesture;
mod reorder;

use std::time::Duration;

use self::gesture::{End, Gesture};
pub(super) use self::reorder::drag_item;
use super::pointer::check_in_viewport;
use super::{Context, Spot};
use crate::browser::failure::Result;
use crate::browser::locate::{Actionable, Element};
use crate::browser::outcome::{Action, Operation, Place};
use crate::browser::page::Look;
use crate::browser::page::replies::{DropPosition, Purpose};
use crate::content::tree::Key;
use crate::engine::{Abilities, Point};
use crate::error::Error;

pub struct Drag {
    pub from: Spot,
    pub to: Spot,
    pub position: DropPosition,
    /// Points to pass on the way.
    pub via: Vec<Point>,
    /// A pause after the press.
    pub hold: Duration,
}

/// A drag from one element to another.
pub(super) struct ItemDrag {
    gesture: Gesture,
    pub item: Key,
    pub target: Key,
    pub position: DropPosition,
}

pub async fn drag(cx: &mut Context<'_>, drag: Drag) -> Result<Action> {
    let Drag { from, to, position, via, hold } = drag;
    let point_of = |spot: &Spot| if let Spot::Point(point) = spot { Some(*point) } else { None };
    let points: Vec<_> =
        point_of(&from).into_iter().chain(via.iter().copied()).chain(point_of(&to)).collect();
    if !points.is_empty() {
        cx.tree.helper().require(Abilities::LAYOUT)?;
        cx.tree.refresh(Look::arming()).await?;
        check_in_viewport(cx, &points).await?;
    }
    let (end, place) = match &to {
        Spot::Point(point) => (End::Point(*point), Place::Point(*point)),
        Spot::Target(target) => {
            let Element { key, label, .. } = cx.locator().actionable(target, Purpose::Hover).await?.element;
            (End::Onto(key), Place::Element(label))
        }
    };
    let operation = |from| Operation::Dragged { from, position, to: place };
    let (action, start, source) = match &from {
        Spot::Point(point) => (cx.begin(operation(Some(*point))), *point, None),
        Spot::Target(target) => {
            let source = cx.locator().actionable(target, Purpose::Grab).await?;
            (cx.begin(operation(None)).on(&source.element), source.point, Some(source))
        }
    };
    let gesture = Gesture { start, via, hold, end };
    match (source, end) {
        (Some(Actionable { element, .. }), End::Onto(target)) => {
            cx.pointing.drag(cx, action, ItemDrag { gesture, item: element.key, target, position }).await
        }
        _ if position != DropPosition::Onto => {
            Err(Error::Input("position needs an element at both ends of the drag, not a point.".into())
                .into())
        }
        _ => {
            gesture.perform(cx).await?;
            Ok(cx.settled(action).await?)
        }
    }
}
