//! Clicking. The goal is that the target gets the press, and ends up checked or not if that was asked.

use std::pin::pin;

use futures::future::{Either, select};
use tokio::time::{Instant, sleep};

use super::pointer::{UnderPoint, look_under, point_at};
use super::select::choose_option;
use super::{Click, Context, keys};
use crate::browser::failure::{Obstacle, Refusal, Result};
use crate::browser::locate::{Actionable, Target};
use crate::browser::outcome::{Action, Baseline, Deed, Note, Scope, Shortfall, await_reaction};
use crate::browser::page::replies::{PressReport, Purpose};
use crate::content::tree::Key;
use crate::engine::{Abilities, Input, Modifiers, Point};
use crate::timing::TIMING;

/// How often the pointer is moved into a frame before the target is checked anew.
const MOVES_INTO_FRAME: usize = 5;

pub enum Spot {
    Target(Target),
    Point(Point),
}

pub async fn click(cx: &mut Context<'_>, spot: Spot, click: Click) -> Result<Action> {
    match spot {
        Spot::Target(target) => click_target(cx, &target, click).await,
        Spot::Point(point) => click_point(cx, point, click).await,
    }
}

fn deed(click: Click, at: Option<Point>) -> Deed {
    Deed::Clicked { button: click.button, count: click.repeats + 1, at }
}

async fn click_target(cx: &mut Context<'_>, target: &Target, click: Click) -> Result<Action> {
    // A busy browser can spend all of the time on the first try.
    let mut first_miss = None;
    loop {
        let mut found = cx.locator().actionable(target, Purpose::Press).await?;
        // A native drop-down's options are outside the page, where no pointer reaches.
        if let Some(option) = found.element.option.take() {
            return choose_option(cx, target, found.element, option).await;
        }
        // The mouse of such an engine carries no modifiers.
        found.scripted |= click.modifiers != Modifiers::default() && !cx.tree.helper().can(Abilities::LAYOUT);
        match (click.checked, found.ticked) {
            (Some(_), None) => return Err(Obstacle::NotCheckable.of(&found.element.label)),
            (Some(wanted), Some(now)) if wanted == now => {
                let action = Action::new(Baseline::of(cx.tree), Deed::AlreadyChecked(now), cx.pace);
                return Ok(Action { scope: Scope::Nothing, ..action.on(&found.element).reached() });
            }
            _ => {}
        }
        if let Some((action, press)) = press_on(cx, &found, click).await? {
            return read_back(cx, action, found.element.key, press, click.checked).await;
        }
        if first_miss.get_or_insert_with(Instant::now).elapsed() >= TIMING.actionability {
            return Err(Obstacle::CoveredOnApproach.of(&found.element.label));
        }
        sleep(TIMING.actionability_poll).await;
    }
}

/// Clicks and awaits the reaction. `None` if no press reached the page.
async fn press_on(
    cx: &mut Context<'_>,
    found: &Actionable,
    click: Click,
) -> Result<Option<(Action, Option<PressReport>)>> {
    if !found.scripted && found.in_frame && !pointer_arrives(cx, found).await? {
        return Ok(None);
    }
    let mut action = cx.begin(deed(click, None)).on(&found.element);
    point_at(cx, found, Some(click)).await?;
    if found.scripted {
        action.notes.push(Note::UntrustedInput);
        return Ok(Some((cx.settled(action).await?, None)));
    }
    // The report is asked for while the reaction is awaited. A blocked press has none.
    let tab = cx.tree.tab().clone();
    let asking = tab.unless_leaving(cx.tree.in_document(found.element.key.doc).press_report());
    let press = match select(pin!(asking), pin!(await_reaction(cx.tree, &mut action))).await {
        Either::Left((Ok(Some(press)), _)) if press.blocked => Some(press),
        Either::Left((press, reacting)) => reacting.await.and(press)?,
        Either::Right((reacted, asking)) => reacted.and(asking.await)?,
    };
    Ok((!press.as_ref().is_some_and(|press| press.blocked)).then_some((action, press)))
}

/// The browser routes input to a frame by its last drawing, which can lag behind a scroll.
async fn pointer_arrives(cx: &Context<'_>, found: &Actionable) -> Result<bool> {
    for _ in 0..MOVES_INTO_FRAME {
        cx.send(&[Input::Move(found.point)]).await?;
        if cx.tree.in_document(found.element.key.doc).press_report().await.is_ok_and(|press| press.hovered) {
            return Ok(true);
        }
        sleep(TIMING.actionability_poll).await;
    }
    Ok(false)
}

/// `left_a_trace` excuses a release that the target missed: many controls act on the press, and then go.
fn judge_press(press: &PressReport, left_a_trace: impl FnOnce() -> bool) -> Option<Shortfall> {
    match press {
        PressReport { strayed: true, .. } => Some(Shortfall::ClickIntercepted),
        _ if press.released || left_a_trace() => None,
        PressReport { pressed: true, .. } => Some(Shortfall::MovedBeforeRelease),
        _ => Some(Shortfall::ClickLost),
    }
}

async fn read_back(
    cx: &Context<'_>,
    mut action: Action,
    key: Key,
    press: Option<PressReport>,
    checked: Option<bool>,
) -> Result<Action> {
    if let Some(shortfall) = press.and_then(|press| judge_press(&press, || action.left_a_trace(cx.tree))) {
        return Ok(action.missed(shortfall));
    }
    let key = action.drawn_as(key, cx.tree);
    if let Some(wanted) = checked
        && let Some(Some(now)) =
            cx.tree.tab().unless_leaving(cx.tree.in_document(key.doc).is_ticked(key.node)).await?
    {
        if now == wanted {
            action = action.reached();
        } else if cx.tree.outline().spans.contains_key(&key) {
            return Ok(action.missed(Shortfall::StillChecked(now)));
        }
    }
    if cx.tree.outline().line_of(key).is_some_and(|line| !line.options.is_empty()) {
        cx.send(&keys::chord_inputs("Escape")?).await?;
        action.notes.push(Note::UseSelect);
    }
    Ok(action)
}

async fn click_point(cx: &mut Context<'_>, point: Point, click: Click) -> Result<Action> {
    let UnderPoint { subject, target, disabled } = look_under(cx, point).await?;
    if disabled {
        return Err(Refusal::DisabledAt { point, target }.into());
    }
    let action = Action { subject, target, ..cx.begin(deed(click, Some(point))) };
    cx.send(&click.events(point)).await?;
    Ok(cx.settled(action).await?)
}
