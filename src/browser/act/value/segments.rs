//! A date or time in segments, each of which is focused and given its keys.

use super::segment_values::values_for;
use super::{begin, judged};
use crate::browser::act::{Context, keys};
use crate::browser::failure::{Obstacle, Result};
use crate::browser::locate::Element;
use crate::browser::outcome::{Action, Scope};
use crate::browser::page::controls::Segment;
use crate::content::tree::Key;
use crate::engine::{Input, Role};

/// A day may not fit until its month and year are in, so a second pass mends what is wrong.
const PASSES: usize = 2;

pub(super) async fn set(
    cx: &mut Context<'_>,
    element: &Element,
    key: Key,
    text: &str,
    submit: bool,
) -> Result<Action> {
    let document = cx.tree.in_document(key.doc);
    let segments = document.read_segments(key.node).await?;
    let Some(values) = values_for(&segments, text) else {
        let name = |segment: &Segment| {
            segment.hint.split([',', ' ']).find(|word| !word.is_empty()).unwrap_or(&segment.text).into()
        };
        return Err(Obstacle::TakesSegments(segments.iter().map(name).collect()).of(&element.label));
    };
    let action = Action { scope: Scope::Steps, ..begin(cx, element) };
    let calendars = count_grids(cx);
    cx.send(&[]).await?;
    for (at, value) in (0..PASSES).flat_map(|_| values.iter().enumerate()) {
        let now = document.read_segments(key.node).await?;
        if let Some(segment) = now.get(at).filter(|segment| !segment.holds(value))
            && document.enter_segment(segment.node).await?
        {
            fill(cx, key, at, segment, value).await?;
        }
    }
    let mut action = cx.settled(action).await?;
    // Some pages take a date only when its field is left, or the calendar that it opened is closed.
    if values.len() > 1 && !submit {
        if count_grids(cx) > calendars {
            cx.press_key("Escape").await?;
        }
        cx.tree.tab().unless_leaving(document.blur_focused()).await?;
        action = cx.settled(action).await?;
    }
    let end = cx.tree.tab().unless_leaving(document.read_segments(key.node)).await?.unwrap_or_default();
    if end.len() != values.len() {
        return Ok(action.unread());
    }
    let is_reached = end.iter().zip(&values).all(|(segment, value)| segment.holds(value));
    Ok(judged(
        action,
        is_reached,
        end.iter().map(|segment| segment.text.as_str()).collect::<Vec<_>>().join(" "),
    ))
}

fn count_grids(cx: &Context<'_>) -> usize {
    cx.tree.outline().lines.iter().filter(|line| line.role == Role::Grid).count()
}

async fn fill(cx: &Context<'_>, field: Key, at: usize, segment: &Segment, value: &str) -> Result<()> {
    let document = cx.tree.in_document(field.doc);
    if value.is_empty() {
        for _ in segment.text.chars() {
            cx.send(&keys::chord_inputs("Backspace")?).await?;
            if document.read_segments(field.node).await?.get(at).is_none_or(|now| now.holds("")) {
                break;
            }
        }
    }
    let all = Vec::from_iter(segment.keys(value));
    // These cannot fill a segment early. Sent together, no other tab can take Firefox's focus between them.
    if all.iter().all(char::is_ascii_digit) && (all.len() == 4 || matches!(all[..], ['0' | '1', _])) {
        let is_held = document.read_range(segment.node, false).await?.is_some_and(|now| now.held);
        let inputs = all.into_iter().filter(|_| is_held).flat_map(keys::character).map(Input::Key);
        return Ok(cx.send(&inputs.collect::<Vec<_>>()).await?);
    }
    for c in all {
        // A segment that is full hands the focus on, and the rest must not spill into the next.
        if !document.read_range(segment.node, false).await?.is_some_and(|now| now.held) {
            break;
        }
        cx.send(&keys::character(c).into_iter().map(Input::Key).collect::<Vec<_>>()).await?;
    }
    Ok(())
}
