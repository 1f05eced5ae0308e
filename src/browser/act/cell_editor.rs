//! Opening the editor of a grid's cell, so that a value can be typed or chosen in it.

use super::{Click, Context, Spot, click};
use crate::browser::failure::Result;
use crate::browser::locate::{Element, Target};
use crate::browser::outcome::{Action, Finding, Note, Pace, Scope, Shortfall};
use crate::content::matching::Wanted;
use crate::content::text::tidy;
use crate::content::tree::{DocId, Key};
use crate::content::typed_text::is_reformatted;

/// Runs `edit` on the field that a double click opens in a cell. `None` if the element is no cell of a grid, or has a
/// control of its own.
pub(super) async fn edit_cell(
    cx: &mut Context<'_>,
    element: &Element,
    edit: impl AsyncFnOnce(&mut Context<'_>, Target) -> Result<Action>,
) -> Result<Option<Action>> {
    let document = cx.tree.in_document(element.key.doc);
    let Some(node) = document.grid_cell(element.key.node).await? else { return Ok(None) };
    let cell = Key { node, ..element.key };
    let twice = Click { repeats: 1, ..Click::default() };
    let opening =
        click(&mut Context::new(cx.tree, cx.refs, Pace::Patient), Spot::Target(Target::Found(cell)), twice)
            .await?;
    let opening = Action { scope: Scope::Steps, ..opening.on(element) };
    let editor = cx.tree.tab().unless_leaving(document.cell_editor()).await?.flatten();
    Ok(Some(match editor {
        None if matches!(opening.finding, Finding::Missed(_)) => opening,
        None => opening.missed(Shortfall::NoEditor),
        Some(node) => match edit(cx, Target::Found(Key { node, ..cell })).await {
            Ok(edited) => Action { before: opening.before, scope: Scope::Steps, ..edited },
            Err(failure) => opening.stopped_by(failure)?,
        },
    }))
}

/// A grid may reject or change what its editor has committed.
pub(super) async fn read_back(
    cx: &Context<'_>,
    edited: Action,
    doc: DocId,
    texts: &[String],
) -> Result<Action> {
    let shown = cx.tree.tab().unless_leaving(cx.tree.in_document(doc).cell_text()).await?.flatten();
    let has = |shown: &str, text: &String| match texts.len() {
        1 => shown == tidy(text) || is_reformatted(shown, text),
        _ => Wanted::new(text).is_in(&shown.replace(',', " ")),
    };
    Ok(match shown {
        _ if matches!(edited.finding, Finding::Missed(_)) => edited,
        Some(shown) if texts.iter().all(|text| has(&shown, text)) => edited.reached(),
        Some(holds) => edited.missed(Shortfall::ValueNotReached { holds }),
        None => {
            let notes = edited.notes.iter().cloned().chain([Note::CellNotCommitted]).collect();
            Action { notes, ..edited }
        }
    })
}
