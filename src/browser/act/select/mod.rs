//! Choosing from a list. The goal is that the named options are the chosen ones.

mod drawn;
mod native;

use super::Context;
use crate::browser::failure::Result;
use crate::browser::locate::Target;
use crate::browser::outcome::Action;
use crate::content::tree::Line;
use crate::policy::secrets::Secrets;

fn is_list(line: &Line) -> bool {
    matches!(line.role.as_str(), "combobox" | "listbox" | "radiogroup")
}

pub async fn select(
    cx: &mut Context<'_>,
    target: &Target,
    values: &[String],
    secrets: &Secrets,
) -> Result<Action> {
    let element = cx.locator().locate(target, is_list).await?;
    match cx.tree.in_document(element.key.doc).describe_list(element.key.node).await? {
        Some(list) => native::select(cx, target, element, list, values).await,
        None => drawn::select(cx, element, values, secrets).await,
    }
}
