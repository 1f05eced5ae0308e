//! Choosing from a list. The goal is that the named options are the chosen ones.

mod drawn;
mod drawn_list;
mod matching;
mod native;
mod paths;

pub(super) use self::native::name_for_value;
use super::cell_editor::{edit_cell, read_back};
use super::{Context, Typing, type_text};
use crate::browser::failure::Result;
use crate::browser::locate::{Element, Target};
use crate::browser::outcome::{Action, Operation};
use crate::content::tree::Line;
use crate::engine::Role;
use crate::error::Error;
use crate::policy::secrets::Secrets;

fn is_list(line: &Line) -> bool {
    matches!(line.role, Role::Combobox | Role::Listbox | Role::RadioGroup)
}

pub async fn select(
    cx: &mut Context<'_>,
    target: &Target,
    values: &[String],
    secrets: &Secrets,
) -> Result<Action> {
    let element = cx.locator().locate(target, is_list).await?;
    match cx.tree.in_document(element.key.doc).describe_list(element.key.node).await? {
        Some(list) if list.suggests => {
            let text = native::suggestion(&list, values).map_err(|obstacle| obstacle.of(&element.label))?;
            type_text(cx, Some(target.clone()), Typing { text, commits: true, ..Typing::default() }, secrets)
                .await
        }
        Some(list) => native::select(cx, target, element, list, values).await,
        None => {
            let in_editor = async |cx: &mut Context<'_>, editor| {
                let action = Box::pin(select(cx, &editor, values, secrets)).await?;
                let labels = if let Operation::Selected(labels) = &action.operation {
                    labels.clone()
                } else {
                    Vec::new()
                };
                read_back(cx, action, element.key.doc, &labels).await
            };
            match edit_cell(cx, &element, in_editor).await? {
                Some(action) => Ok(action),
                None => drawn::select(cx, element, values, secrets).await,
            }
        }
    }
}

/// Chooses an option of a native list that a click was aimed at.
pub(super) async fn choose_option(
    cx: &mut Context<'_>,
    target: &Target,
    element: Element,
    option: String,
) -> Result<Action> {
    let list =
        cx.tree.in_document(element.key.doc).describe_list(element.key.node).await?.ok_or(Error::Stale)?;
    native::select(cx, target, element, list, &[option]).await
}
