//! Dragging one element to another. Before or after it, the goal is that order.

use super::ItemDrag;
use super::gesture::{End, Gesture};
use crate::browser::act::Context;
use crate::browser::failure::Result;
use crate::browser::locate::Target;
use crate::browser::outcome::{Action, Scope, Shortfall};
use crate::browser::page::controls::Order;
use crate::browser::page::replies::{DropPosition, Purpose};
use crate::content::tree::Key;
use crate::timing::TIMING;

/// How often an item that has landed in the wrong place is dragged again.
const CORRECTIONS: usize = 2;

pub(in crate::browser::act) async fn drag_item(
    cx: &mut Context<'_>,
    mut action: Action,
    drag: ItemDrag,
) -> Result<Action> {
    let ItemDrag { mut gesture, item: from, target: to, position } = drag;
    let (doc, document) = (to.doc, cx.tree.in_document(to.doc));
    let start = document.follow_order((from.doc == doc).then_some(from.node), to.node).await?;
    let after = position == DropPosition::After;
    let wanted = (position != DropPosition::Onto).then_some(if after { 1 } else { -1 });
    if wanted.is_some() {
        if start.as_ref().is_some_and(|order| order.offset == wanted) {
            return Ok(action.reached());
        }
        gesture.end = End::Beside { doc, after, shift: 0 };
    }
    let shares_list = start.is_some_and(|order| order.offset.is_some());
    // A list that can also be clicked lifts an item only once it has been held still. It gives up on one that
    // moves sooner, and no drag can be tried twice, since the first may have done something unseen.
    if (shares_list || wanted.is_some()) && gesture.hold.is_zero() && !document.is_dragged_natively().await? {
        gesture.hold = TIMING.drag_hold;
    }
    gesture.perform(cx).await?;
    action = cx.settled(action).await?;
    let Some(wanted) = wanted else { return Ok(action) };
    let (mut corrections, mut shift) = (0..CORRECTIONS, 0);
    loop {
        let order = cx.tree.tab().unless_leaving(document.read_order()).await?.flatten();
        match order {
            Some(Order { offset: Some(offset), .. }) if offset == wanted => return Ok(action.reached()),
            Some(Order { offset: Some(offset), moved: true, item: Some(node), .. })
                if corrections.next().is_some() =>
            {
                gesture.end = End::Beside { doc, after, shift };
                action = again(cx, action, &mut gesture, Key { doc, node }).await?;
                // The same aim has now missed from here too.
                shift = (wanted - offset).signum();
            }
            Some(Order { offset: Some(_), neighbour, .. }) => {
                return Ok(action.missed(Shortfall::WrongPlace { after: Some(neighbour) }));
            }
            Some(Order { offset: None, astray, .. }) if astray || !action.left_a_trace(cx.tree) => {
                return Ok(action.missed(Shortfall::WrongPlace { after: None }));
            }
            _ => return Ok(action.unread()),
        }
    }
}

async fn again(cx: &mut Context<'_>, action: Action, gesture: &mut Gesture, item: Key) -> Result<Action> {
    cx.tree.in_document(item.doc).clear_selection().await?;
    let Ok(found) = cx.locator().actionable(&Target::Found(item), Purpose::Grab).await else {
        return Ok(action);
    };
    gesture.start = found.point;
    gesture.perform(cx).await?;
    Ok(cx.settled(Action { scope: Scope::Steps, ..action }).await?)
}
