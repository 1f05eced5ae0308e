//! Moving the pointer over an element, or to a point.

use super::pointer::{UnderPoint, look_under, point_at};
use super::{Context, Spot};
use crate::browser::failure::Result;
use crate::browser::outcome::{Action, Operation};
use crate::browser::page::replies::Purpose;
use crate::engine::Input;
use crate::timing::TIMING;

pub async fn hover(cx: &mut Context<'_>, spot: Spot) -> Result<Action> {
    let mut action = match spot {
        Spot::Target(target) => {
            let found = cx.locator().actionable(&target, Purpose::Hover).await?;
            let action = cx.begin(Operation::Hovered { at: None }).on(&found.element);
            point_at(cx, &found, None).await?;
            action
        }
        Spot::Point(point) => {
            let UnderPoint { subject, target, .. } = look_under(cx, point).await?;
            let action = Action { subject, target, ..cx.begin(Operation::Hovered { at: Some(point) }) };
            cx.send(&[Input::Move(point)]).await?;
            action
        }
    };
    action.notes.extend(cx.pointing.hover_note());
    Ok(cx.settled(Action { linger: TIMING.linger_after_hover, ..action }).await?)
}
