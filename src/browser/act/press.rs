//! Pressing a key where the focus is.

use super::{Context, keys};
use crate::browser::failure::Result;
use crate::browser::outcome::{Action, Deed};
use crate::browser::page::Look;

pub async fn press(cx: &mut Context<'_>, key: &str) -> Result<Action> {
    let events = keys::chord_inputs(key)?;
    cx.tree.refresh(Look::arming()).await?;
    let subject = cx.tree.focus();
    let target = subject.and_then(|key| cx.refs.label(cx.tree.outline(), key));
    let action = Action { subject, target, ..cx.begin(Deed::Pressed { key: key.trim().into() }) };
    cx.send(&events).await?;
    Ok(cx.settled(action).await?)
}
