//! Moving the pointer over an element.

use super::Context;
use super::pointer::point_at;
use crate::browser::failure::Result;
use crate::browser::locate::Target;
use crate::browser::outcome::{Action, Deed, Note};
use crate::browser::page::replies::Purpose;
use crate::engine::Abilities;
use crate::timing::TIMING;

pub async fn hover(cx: &mut Context<'_>, target: &Target) -> Result<Action> {
    let found = cx.locator().actionable(target, Purpose::Hover).await?;
    let mut action =
        Action { linger: TIMING.linger_after_hover, ..cx.begin(Deed::Hovered).on(&found.element) };
    if !cx.tree.helper().can(Abilities::LAYOUT) {
        action.notes.push(Note::NoHoverStyles);
    }
    point_at(cx, &found, None).await?;
    Ok(cx.settled(action).await?)
}
