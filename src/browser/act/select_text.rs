//! Selecting text inside an element. The goal is that exactly this text is selected.

use super::Context;
use super::pointer::HeldButton;
use crate::browser::failure::{Obstacle, Result};
use crate::browser::locate::Target;
use crate::browser::outcome::{Action, Operation, Pace, Shortfall};
use crate::browser::page::replies::Purpose;
use crate::content::tree::Key;

pub async fn select_text(cx: &mut Context<'_>, target: &Target, text: &str) -> Result<Action> {
    let element = cx.locator().actionable(target, Purpose::Hover).await?.element;
    let (Key { doc, node }, document) = (element.key, cx.tree.in_document(element.key.doc));
    let Some(ends) = document.find_text(node, text).await? else {
        return Err(Obstacle::NoSuchText(text.into()).of(&element.label));
    };
    let action =
        Action { pace: Pace::Hurried, ..cx.begin(Operation::SelectedText(text.into())).on(&element) };
    if let [start, end] = cx.tree.lift_points(doc, ends).await?[..] {
        let mut button = HeldButton::grab(cx, start).await?;
        button.move_to(end, 4).await?;
        button.let_go().await?;
    }
    // The pointer can be off by a narrow letter, and cannot reach into a field.
    let is_readable = document.select_text(node, text).await?.is_some();
    let action = cx.settled(action).await?;
    let bare = |text: &str| text.split_whitespace().collect::<String>().to_lowercase();
    Ok(match cx.tree.document(doc).map(|document| &document.summary.selection) {
        Some(selected) if bare(selected) == bare(text) => action.reached(),
        Some(selected) if is_readable => action.missed(Shortfall::WrongSelection(selected.clone())),
        _ => action.unread(),
    })
}
