//! Scrolling.

use super::Context;
use crate::browser::failure::{Obstacle, Result};
use crate::browser::locate::Target;
use crate::browser::outcome::{Action, Deed, Finding, ScrollMove};
use crate::browser::page::Look;
use crate::browser::page::replies::Scrolled;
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
    let action = Action { subject, target, linger: TIMING.linger_after_scroll, ..cx.begin(Deed::Nothing) };
    let moved = match subject.zip(action.target.as_ref()) {
        Some((key, label)) if direction.is_none() && amount.is_none() => {
            if !cx.tree.in_document(doc).scroll_to_node(key.node, false).await? {
                return Err(Obstacle::NothingToScrollTo.of(label));
            }
            ScrollMove::ToTarget
        }
        _ => {
            let framed = subject.and_then(|key| cx.tree.document(doc)?.child(key.node)).map(|child| child.id);
            doc = framed.unwrap_or(doc);
            let node = subject.filter(|_| framed.is_none()).map(|key| key.node);
            let sign = if matches!(direction, Some(Direction::Up | Direction::Left)) { -1 } else { 1 };
            let scrolled = cx.tree.in_document(doc).scroll_along(node, sideways, sign, amount).await?;
            turn_wheel_if_needed(cx, scrolled, sideways, doc).await?
        }
    };
    let action = cx.settled(action).await?;
    let position = cx.tree.tab().unless_leaving(cx.tree.in_document(doc).scroll_position(sideways)).await?;
    let moved = if cx.tree.helper().can(Abilities::LAYOUT) { moved } else { ScrollMove::Simulated };
    let finding = match moved {
        ScrollMove::ToTarget | ScrollMove::Pixels(_) => Finding::Reached,
        ScrollMove::AtEnd => Finding::AtLimit,
        ScrollMove::Wheel | ScrollMove::Simulated => Finding::Delivered,
    };
    Ok(Action { deed: Deed::Scrolled { moved, sideways, position }, finding, ..action })
}

async fn turn_wheel_if_needed(
    cx: &Context<'_>,
    scrolled: Scrolled,
    sideways: bool,
    doc: DocId,
) -> Result<ScrollMove> {
    let Scrolled { distance, wheel } = scrolled;
    if let Some(at) = cx.tree.lift_points(doc, wheel.into_iter().collect()).await?.pop() {
        let by = if sideways { Point { x: distance, y: 0.0 } } else { Point { x: 0.0, y: distance } };
        cx.send(&[Input::Move(at), Input::Wheel { at, by }]).await?;
        return Ok(ScrollMove::Wheel);
    }
    Ok(if distance == 0.0 { ScrollMove::AtEnd } else { ScrollMove::Pixels(distance.abs()) })
}
