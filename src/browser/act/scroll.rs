//! Scrolling.

use futures::future::OptionFuture;
use tokio::time::{Instant, sleep};

use super::pointer::look_under;
use super::{Context, Spot};
use crate::browser::failure::{Obstacle, Result};
use crate::browser::locate::Target;
use crate::browser::outcome::{Action, Finding, Operation, Pace, Scope, ScrollMove, Shortfall};
use crate::browser::page::replies::{ScrollPosition, Scrolled};
use crate::browser::page::{Look, Reach};
use crate::content::tree::{DocId, Key, Label, within};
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
    spot: Option<&Spot>,
    direction: Option<Direction>,
    amount: Option<usize>,
) -> Result<Action> {
    let (subject, target) = subject_of(cx, spot).await?;
    let direction = direction.or(matches!(spot, Some(Spot::Point(_))).then_some(Direction::Down));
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
            let mut scrolled = cx.tree.in_document(doc).scroll_along(node, sideways, sign, amount).await?;
            // A map zooms around the pointer.
            if let (Some(wheel), Some(Spot::Point(point)), None) = (&mut scrolled.wheel, spot, framed) {
                *wheel = *point;
            }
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

/// The element that is named, or that lies at the point.
async fn subject_of(cx: &mut Context<'_>, spot: Option<&Spot>) -> Result<(Option<Key>, Option<Label>)> {
    match spot {
        Some(Spot::Target(target)) => {
            let element = cx.locator().locate(target, |_| true).await?;
            Ok((Some(element.key), Some(element.label)))
        }
        Some(&Spot::Point(point)) => {
            let under = look_under(cx, point).await?;
            Ok((under.innermost, under.target))
        }
        None => Ok(cx.tree.refresh(Look::arming()).await.map(|()| (None, None))?),
    }
}

/// Scrolls until these whole words are in view, through a list that draws or loads its rows on the way.
pub async fn scroll_until(
    cx: &mut Context<'_>,
    spot: Option<&Spot>,
    direction: Option<Direction>,
    text: &str,
) -> Result<Action> {
    cx.tree.helper().require(Abilities::LAYOUT)?;
    let (subject, _) = subject_of(cx, spot).await?;
    let doc = subject.map_or(cx.tree.top().id, |key| key.doc);
    let (document, sideways) =
        (cx.tree.in_document(doc), matches!(direction, Some(Direction::Left | Direction::Right)));
    let pane = OptionFuture::from(subject.map(|key| document.scrolling_pane(key.node, sideways)))
        .await
        .transpose()?
        .flatten();
    let whole = Action { scope: Scope::Steps, ..cx.begin(Operation::Nothing) };
    let area = pane.map(|node| Spot::Target(Target::Found(Key { doc, node })));
    let (deadline, mut moved_at) = (Instant::now() + TIMING.scroll_search, Instant::now());
    let is_at_end = loop {
        cx.tree.refresh(Look::reaching(Reach::Whole)).await?;
        let found = within::anchors(cx.tree.outline(), text).lines;
        let nodes: Vec<_> =
            found.iter().filter(|named| named.key.doc == doc).map(|named| named.key.node).collect();
        if let Some(node) = document.first_in_pane(&nodes, pane).await? {
            let row = Spot::Target(Target::Found(Key { doc, node }));
            let last = scroll(cx, Some(&row), None, None).await?;
            return Ok(Action { before: whole.before, scope: Scope::Steps, ..last });
        }
        if Instant::now() >= deadline || moved_at.elapsed() >= TIMING.more_rows {
            break Instant::now() < deadline;
        }
        let mut hurried = Context::new(cx.tree, cx.refs, Pace::Hurried);
        let step = scroll(&mut hurried, area.as_ref(), direction.or(Some(Direction::Down)), None).await?;
        if step.is_reached() || !step.pending.is_empty() || step.left_a_trace(cx.tree) {
            moved_at = Instant::now();
        } else {
            sleep(TIMING.actionability_poll).await;
        }
    };
    Ok(whole.missed(Shortfall::TextNotReached { text: text.into(), is_at_end }))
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
