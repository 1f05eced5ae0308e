//! Finds out which action a step of Chrome's Recorder stands for, since it has one kind for all fields.

use std::sync::Arc;

use super::Context;
use super::select::name_for_value;
use crate::browser::failure::Result;
use crate::browser::locate::Target;
use crate::browser::page::replies::RecordedUse;
use crate::error::Error;
use crate::flow::Recorded;

pub struct RecordedAction {
    pub how: RecordedUse,
    /// What `select` is to be given for the recorded value.
    pub option: Option<String>,
    /// It can be described by itself, and not only by the words that it holds.
    pub has_line: bool,
    pub found: Target,
    pub is_in_frame: bool,
}

/// Waits for the target, and sends no input.
pub async fn recorded_action(
    cx: &mut Context<'_>,
    recorded: Arc<Recorded>,
    value: &str,
) -> Result<RecordedAction> {
    let element = cx.locator().locate(&Target::Recorded(recorded.clone()), |_| true).await?;
    let (key, document) = (element.key, cx.tree.in_document(element.key.doc));
    let how = document.recorded_use(key.node, recorded.number, recorded.input, value).await?;
    let mut option = None;
    if matches!(how, RecordedUse::Choose) {
        let list = document.describe_list(key.node).await?;
        let no_list =
            || Error::Input("Its list is hidden behind one that the page draws. Use select.".into());
        let name = name_for_value(&list.ok_or_else(no_list)?, value);
        option = Some(name.map_err(|obstacle| obstacle.of(&element.label))?);
    }
    Ok(RecordedAction {
        how,
        option,
        has_line: cx.tree.outline().line_of(key).is_some(),
        found: Target::Found(key),
        is_in_frame: key.doc != cx.tree.top().id,
    })
}
