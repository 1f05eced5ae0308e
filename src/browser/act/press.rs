//! Pressing a key where the focus is.

use tokio::time::timeout;

use super::altered::{Moment, altered_value};
use super::{Context, keys};
use crate::browser::failure::{Refusal, Result};
use crate::browser::outcome::{Action, Operation, Shortfall, Withheld};
use crate::browser::page::{Look, TreeCache};
use crate::engine::{Abilities, Input};
use crate::timing::TIMING;

/// Sends a chord. Enter is held for a frame, as a person holds it: a form that guards unsaved changes takes
/// a release that overtakes its submission for another edit, and then asks whether to leave.
pub(super) async fn send_chord(tree: &TreeCache, events: &[Input]) -> crate::error::Result<()> {
    let (helper, page) = (tree.helper(), tree.helper().page());
    let releases_enter =
        |event: &Input| matches!(event, Input::Key(key) if !key.down && key.key.key == "Enter");
    let Some(at) = events.iter().position(releases_enter).filter(|_| helper.can(Abilities::STATELESS_KEYS))
    else {
        return page.input(events).await;
    };
    let (press, release) = events.split_at(at);
    page.input(press).await?;
    let submitted = tree.tab().unless_leaving(helper.in_top_frame().await_queued_tasks());
    let _ = timeout(TIMING.enter_held, submitted).await;
    tree.tab().unless_leaving(page.input(release)).await.map(drop)
}

pub async fn press(cx: &mut Context<'_>, key: &str, count: usize) -> Result<Action> {
    let events = keys::chord_inputs(&keys::for_system(key, cx.tree.helper().page().is_on_macos()))?;
    cx.tree.refresh(Look::arming()).await?;
    let subject = cx.tree.focus();
    let target = subject.and_then(|key| cx.refs.label(cx.tree.outline(), key));
    let doc = subject.map_or(cx.tree.top().id, |key| key.doc);
    let has_key = |name| events.iter().any(|event| matches!(event, Input::Key(key) if key.key.key == name));
    if has_key("Enter")
        && let Some(altered) = altered_value(cx.tree, cx.refs, doc, Moment::BeforeEnter).await?
    {
        return Err(Refusal::ValueAltered(altered).into());
    }
    let mut action = Action { subject, target, ..cx.begin(Operation::Nothing) };
    for sent in 1..=count {
        send_chord(cx.tree, &events).await?;
        action.operation = Operation::Pressed { key: key.trim().into(), count: sent };
        // The rest would go to the next page.
        if cx
            .tree
            .tab()
            .read(|facts| facts.navigation.is_leaving() || facts.navigation.commits != action.before.commits)
        {
            break;
        }
    }
    if (has_key("Enter") || has_key("Tab"))
        && let Some(altered) = altered_value(cx.tree, cx.refs, doc, Moment::AfterInput).await?
    {
        let withheld = if has_key("Enter") { Withheld::Submission } else { Withheld::Nothing };
        action = action.missed(Shortfall::ValueAltered(altered, withheld));
    }
    Ok(cx.settled(action).await?)
}
