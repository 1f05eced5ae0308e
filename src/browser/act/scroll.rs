//! Scrolling.

use super::Context;
use crate::browser::failure::{Obstacle, Result};
use crate::browser::locate::Target;
use crate::browser::outcome::{Action, Finding, Operation, ScrollMove, Shortfall};
use crate::browser::page::Look;
use crate::browser::page::replies::{ScrollPosition, Scrolled};
use crate::content::tree::DocId;
use crate::engine::{Abilities, Input, Point};
use crate::timing::TIMING;

#[derive(Clone, Copy, PartialEq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

/// With a target and no more, brings the target into view. Otherwise scrolls what it lies in.
pub async fn scroll(
    cx: &mut Context<'_>,
    target: Option<&Target>,
    direction: Option<Direction>,
    amount: Option<usize>,
) -> Result<Action> {
    let element = match target {
        Some(target) => Some(cx.locator().locate(target, |_| true).await?),
        None => cx.tree.refresh(Look::arming()).await.map(|()| None)?,
    };
    let (subject, target) = element.map(|element| (element.key, element.label)).unzip();
    let mut doc = subject.map_or(cx.tree.top().id, |key| key.doc);
    let sideways = matches!(direction, Some(Direction::Left | Direction::Right));
    let action =
        Action { subject, target, linger: TIMING.linger_after_scroll, ..cx.begin(Operation::Nothing) };
    let scrolled = match subject.zip(action.target.as_ref()) {
        Some((key, label)) if direction.is_none() && amount.is_none() => {
            if !cx.tree.in_document(doc).scroll_to_node(key.node, false).await? {
                return Err(Obstacle::NothingToScrollTo.of(label));
            }
            None
        }
        _ => {
            let framed = subject.and_then(|key| cx.tree.document(doc)?.child(key.node)).map(|child| child.id);
            doc = framed.unwrap_or(doc);
            let node = subject.filter(|_| framed.is_none()).map(|key| key.node);
            let sign = if matches!(direction, Some(Direction::Up | Direction::Left)) { -1 } else { 1 };
            let scrolled = cx.tree.in_document(doc).scroll_along(node, sideways, sign, amount).await?;
            turn_wheel_if_needed(cx, &scrolled, sideways, doc).await?;
            Some(scrolled)
        }
    };
    let action = cx.settled(action).await?;
    let position = cx.tree.tab().unless_leaving(cx.tree.in_document(doc).scroll_position(sideways)).await?;
    let (moved, finding) = match scrolled {
        _ if !cx.tree.helper().can(Abilities::LAYOUT) => (ScrollMove::Simulated, Finding::Delivered),
        None => (ScrollMove::ToTarget, Finding::Reached),
        Some(scrolled) => match judge(&scrolled, position, || action.left_a_trace(cx.tree)) {
            Some(judged) => judged,
            // A list that loads more above keeps its position, and its content moves all the same.
            None => match cx.tree.in_document(doc).content_shift(sideways).await? {
                Some(shift) if shift > 0.0 => (ScrollMove::Pixels(shift), Finding::Reached),
                None if action.left_a_trace(cx.tree) => (ScrollMove::Unmeasured, Finding::Delivered),
                _ => (ScrollMove::AtEnd, Finding::Missed(Shortfall::ScrollUndone)),
            },
        },
    };
    // What the wheel moves by script has no position to tell.
    let position = position.filter(|_| moved != ScrollMove::Wheel);
    Ok(Action { operation: Operation::Scrolled { moved, position }, finding, ..action })
}

/// Goes by the position that the page has kept. `None` if the page has put that back.
fn judge(
    scrolled: &Scrolled,
    position: Option<ScrollPosition>,
    left_a_trace: impl Fn() -> bool,
) -> Option<(ScrollMove, Finding)> {
    let kept = position.map_or(scrolled.distance, |position| (position.at - scrolled.from) as f64);
    let is_at_end = |end: ScrollPosition| {
        end.most > 0 && if scrolled.distance < 0.0 { end.at == 0 } else { end.at >= end.most - 1 }
    };
    Some(match scrolled.wheel {
        _ if kept != 0.0 => (ScrollMove::Pixels(kept.abs()), Finding::Reached),
        Some(_) if position.is_some_and(is_at_end) && !left_a_trace() => {
            (ScrollMove::AtEnd, Finding::AtLimit)
        }
        Some(_) => (ScrollMove::Wheel, Finding::Delivered),
        None if scrolled.distance == 0.0 => (ScrollMove::AtEnd, Finding::AtLimit),
        None => return None,
    })
}

async fn turn_wheel_if_needed(
    cx: &mut Context<'_>,
    scrolled: &Scrolled,
    sideways: bool,
    doc: DocId,
) -> Result<()> {
    let Scrolled { from, distance, wheel } = *scrolled;
    let Some(at) = cx.tree.lift_points(doc, wheel.into_iter().collect()).await?.pop() else { return Ok(()) };
    let by = if sideways { Point { x: distance, y: 0.0 } } else { Point { x: 0.0, y: distance } };
    cx.after_input(&[Input::Move(at), Input::Wheel { at, by }]).await?;
    let document = cx.tree.in_document(doc);
    if cx
        .tree
        .tab()
        .unless_leaving(document.scroll_position(sideways))
        .await?
        .is_some_and(|now| now.at != from)
    {
        document.finish_scroll(sideways, from as f64, distance).await?;
    }
    Ok(())
}
