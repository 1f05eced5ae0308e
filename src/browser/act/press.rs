//! Pressing a key where the focus is.

use super::{Context, keys};
use crate::browser::failure::Result;
use crate::browser::outcome::{Action, Deed};
use crate::browser::page::Look;

pub async fn press(cx: &mut Context<'_>, key: &str, count: usize) -> Result<Action> {
    let events = keys::chord_inputs(key)?;
    cx.tree.refresh(Look::arming()).await?;
    let subject = cx.tree.focus();
    let target = subject.and_then(|key| cx.refs.label(cx.tree.outline(), key));
    let mut action = Action { subject, target, ..cx.begin(Deed::Nothing) };
    for sent in 1..=count {
        cx.send(&events).await?;
        action.deed = Deed::Pressed { key: key.trim().into(), count: sent };
        // The rest would go to the next page.
        if cx
            .tree
            .tab()
            .read(|facts| facts.navigation.is_leaving() || facts.navigation.commits != action.before.commits)
        {
            break;
        }
    }
    Ok(cx.settled(action).await?)
}
