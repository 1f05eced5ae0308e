//! Clicking. The goal is that the target gets the click, and ends up in the state that was asked for, if any.

use std::pin::pin;

use futures::future::{Either, select};
use tokio::time::{Instant, sleep};

use super::altered::{Moment, altered_value};
use super::pointer::{UnderPoint, look_under, point_at};
use super::select::choose_option;
use super::{Click, Context, keys};
use crate::browser::failure::{Obstacle, Refusal, Result};
use crate::browser::locate::{Actionable, Element, Suits, Target};
use crate::browser::outcome::{
    Action, Baseline, Finding, Note, Operation, Scope, Shortfall, Withheld, await_reaction,
};
use crate::browser::page::replies::{PressReport, Purpose, Toggle, ToggleState};
use crate::content::tree::{DocId, Key, Line};
use crate::engine::{Abilities, Input, Point, Role, States};
use crate::error::ErrorKind;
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

fn operation(click: Click, at: Option<Point>) -> Operation {
    Operation::Clicked { button: click.button, count: click.repeats + 1, at }
}

async fn click_target(cx: &mut Context<'_>, target: &Target, click: Click) -> Result<Action> {
    // A busy browser can spend all of the time on the first try.
    let mut first_miss = None;
    let suits: Suits = match click.goal {
        Some((Toggle::Checked, _)) => |line| line.role != Role::Link,
        Some((Toggle::Expanded, _)) => |line| line.states.intersects(States::EXPANDED | States::COLLAPSED),
        None => |_| true,
    };
    loop {
        let mut found = cx.locator().actionable_among(target, Purpose::Press, suits).await?;
        // A native drop-down's options are outside the page, where no pointer reaches.
        if let Some(option) = found.element.option.take() {
            return choose_option(cx, target, found.element, option).await;
        }
        if let Some(offset) = click.offset {
            found.point = point_at_offset(cx, &found.element, offset).await?;
        }
        found.scripted |= !cx.pointing.carries(click.modifiers);
        let before = match click.goal {
            Some((toggle, _)) => Some(state_before(cx, &found.element, toggle).await?),
            None => None,
        };
        if let Some((toggle, on)) = click.goal.filter(|&(_, on)| before == Some(state(on))) {
            cx.tree
                .in_document(found.element.key.doc)
                .read_toggle(found.element.key.node, toggle, true)
                .await?;
            let action =
                Action::new(Baseline::of(cx.tree), Operation::AlreadyInState(toggle, state(on)), cx.pace);
            return Ok(Action { scope: Scope::Nothing, ..action.on(&found.element).reached() });
        }
        let key = found.element.key;
        if let Some((toggle, _)) = click.goal.filter(|_| found.element.label.role == Role::TreeItem)
            && let Some(part) = cx.tree.in_document(key.doc).part_to_toggle(key.node, toggle).await?
        {
            found = cx
                .locator()
                .await_actionable(target, found.element, Some(part), suits, Purpose::Press)
                .await?;
        }
        if found.has_altered_value
            && let Some(altered) = altered_value(cx.tree, cx.refs, key.doc, Moment::Other).await?
        {
            return Err(Refusal::ValueAltered(altered).into());
        }
        if let Some(action) = press_on(cx, &found, click).await? {
            let action = read_back(cx, action, key, click.goal).await?;
            cx.refs.opened_field = action.opened_field(key, cx.tree).map(|field| (key, field));
            // From mixed, a box goes to one of the two states, and the other is a click further.
            let is_halfway = before == Some(ToggleState::Mixed)
                && matches!(action.finding, Finding::Missed(Shortfall::WrongState(_, now)) if now != ToggleState::Mixed);
            if !is_halfway {
                return Ok(action);
            }
            let same = Target::Found(action.drawn_as(key, cx.tree));
            return Ok(Action { before: action.before, ..Box::pin(click_target(cx, &same, click)).await? });
        }
        if first_miss.get_or_insert_with(Instant::now).elapsed() >= TIMING.actionability {
            return Err(Obstacle::CoveredOnApproach.of(&found.element.label));
        }
        sleep(TIMING.actionability_poll).await;
    }
}

async fn point_at_offset(cx: &Context<'_>, element: &Element, offset: Point) -> Result<Point> {
    cx.tree.helper().require(Abilities::LAYOUT)?;
    let Key { doc, node } = element.key;
    let point = cx.tree.in_document(doc).point_at_offset(node, offset).await?;
    let point = cx.tree.lift_points(doc, point.into_iter().collect()).await?.pop();
    point.ok_or_else(|| {
        let said = format!(
            "Not clicked: its target does not reach to the point {}, {}, or is covered there.",
            offset.x, offset.y
        );
        ErrorKind::Covered.error(said).into()
    })
}

fn state(on: bool) -> ToggleState {
    if on { ToggleState::On } else { ToggleState::Off }
}

/// Refuses a target whose state the page does not state.
async fn state_before(cx: &Context<'_>, element: &Element, toggle: Toggle) -> Result<ToggleState> {
    let obstacle =
        match cx.tree.in_document(element.key.doc).read_toggle(element.key.node, toggle, false).await? {
            ToggleState::Several => Obstacle::SeveralToggles(toggle.name()),
            ToggleState::Unknown => {
                let looks = cx.tree.outline().line_of(element.key).map(|line| line.drawn.clone());
                Obstacle::StateUnknown { state: toggle.name(), looks: looks.unwrap_or_default() }
            }
            known => return Ok(known),
        };
    Err(obstacle.of(&element.label))
}

/// Clicks, awaits the reaction and judges the click. `None` if no press reached the page.
async fn press_on(cx: &mut Context<'_>, found: &Actionable, click: Click) -> Result<Option<Action>> {
    if !found.scripted && found.in_frame && !pointer_arrives(cx, found).await? {
        return Ok(None);
    }
    let mut action = cx.begin(operation(click, None)).on(&found.element);
    point_at(cx, found, Some(click)).await?;
    if found.scripted {
        action.notes.push(Note::UntrustedInput);
        return Ok(Some(cx.settled(action).await?));
    }
    // The report is asked for while the reaction is awaited. A press that is blocked or held has none.
    let (tab, doc) = (cx.tree.tab().clone(), found.element.key.doc);
    let asking = tab.unless_leaving(cx.tree.in_document(doc).press_report());
    let press = match select(pin!(asking), pin!(await_reaction(cx.tree, &mut action))).await {
        Either::Left((Ok(Some(Some(press))), _)) if press.blocked || press.held => Some(press),
        Either::Left((press, reacting)) => reacting.await.and(press)?.flatten(),
        Either::Right((reacted, asking)) => reacted.and(asking.await)?.flatten(),
    };
    let Some(press) = press else { return Ok(Some(action)) };
    if press.blocked {
        return Ok(None);
    }
    if press.held {
        let altered = altered_value(cx.tree, cx.refs, doc, Moment::AfterInput).await?;
        action = cx.settled(action).await?;
        if let Some(altered) = altered {
            return Ok(Some(action.missed(Shortfall::ValueAltered(altered, Withheld::Click))));
        }
        action.notes.extend(press.clicked.then_some(Note::ClickByScript));
    }
    let only_blurred = press.blur_changed_page && !reacts_after_blur(cx, &action, doc).await?;
    let shortfall = match press {
        PressReport { strayed: true, .. } => Shortfall::ClickIntercepted,
        PressReport { clicked: true, .. } => {
            action.notes.extend((only_blurred && click.goal.is_none()).then_some(Note::OnlyBlurred));
            return Ok(Some(action));
        }
        PressReport { took_press: true, .. } if !only_blurred && action.left_a_trace(cx.tree) => {
            return Ok(Some(action));
        }
        PressReport { pressed: true, .. } => Shortfall::MovedBeforeRelease,
        _ => Shortfall::ClickLost,
    };
    Ok(Some(action.missed(shortfall)))
}

/// Whether more has happened than the blur changed. That ended the wait for a first reaction, so it is taken up again.
async fn reacts_after_blur(cx: &mut Context<'_>, action: &Action, doc: DocId) -> Result<bool> {
    for lingers in [false, true] {
        if lingers {
            cx.settled(Action::new(Baseline::of(cx.tree), Operation::Nothing, cx.pace)).await?;
        }
        let changed = cx.tree.tab().unless_leaving(cx.tree.in_document(doc).changed_since_blur());
        if action.reached_beyond_page(cx.tree) || changed.await? != Some(false) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The browser routes input to a frame by its last drawing, which can lag behind a scroll.
async fn pointer_arrives(cx: &Context<'_>, found: &Actionable) -> Result<bool> {
    for _ in 0..MOVES_INTO_FRAME {
        cx.send(&[Input::Move(found.point)]).await?;
        let press = cx.tree.in_document(found.element.key.doc).press_report().await;
        if press.is_ok_and(|press| press.is_none_or(|press| press.hovered)) {
            return Ok(true);
        }
        sleep(TIMING.actionability_poll).await;
    }
    Ok(false)
}

async fn read_back(
    cx: &Context<'_>,
    mut action: Action,
    key: Key,
    goal: Option<(Toggle, bool)>,
) -> Result<Action> {
    if matches!(action.finding, Finding::Missed(_)) {
        return Ok(action);
    }
    let key = action.drawn_as(key, cx.tree);
    if let Some((toggle, on)) = goal {
        let reading = cx.tree.in_document(key.doc).read_toggle(key.node, toggle, true);
        action = match cx.tree.tab().unless_leaving(reading).await? {
            Some(now) if now == state(on) => action.reached(),
            Some(now @ (ToggleState::On | ToggleState::Off | ToggleState::Mixed))
                if cx.tree.outline().spans.contains_key(&key) =>
            {
                return Ok(action.missed(Shortfall::WrongState(toggle, now)));
            }
            _ => action.unread(),
        };
    }
    if cx.tree.outline().line_of(key).is_some_and(Line::is_drop_down) {
        cx.send(&keys::chord_inputs("Escape")?).await?;
        action.notes.push(Note::UseSelect);
    }
    Ok(action)
}

async fn click_point(cx: &mut Context<'_>, point: Point, click: Click) -> Result<Action> {
    let UnderPoint { subject, target, disabled, .. } = look_under(cx, point).await?;
    if disabled {
        return Err(Refusal::DisabledAt { point, target }.into());
    }
    let doc = cx.tree.top().id;
    if cx.tree.in_top().guard_point(point).await?
        && let Some(altered) = altered_value(cx.tree, cx.refs, doc, Moment::Other).await?
    {
        return Err(Refusal::ValueAltered(altered).into());
    }
    let mut action = Action { subject, target, ..cx.begin(operation(click, Some(point))) };
    cx.send(&click.events(point)).await?;
    let press = cx.tree.tab().unless_leaving(cx.tree.in_top().press_report()).await?;
    if press.flatten().is_some_and(|press| press.held) {
        match altered_value(cx.tree, cx.refs, doc, Moment::AfterInput).await? {
            Some(altered) => action = action.missed(Shortfall::ValueAltered(altered, Withheld::Click)),
            None => action.notes.push(Note::ClickByScript),
        }
    }
    Ok(cx.settled(action).await?)
}
