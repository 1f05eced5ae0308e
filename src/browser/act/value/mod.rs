//! Giving a value to a control that takes no text. The goal is that the control says that value.

mod range;
mod rating;
mod segment_values;
mod segments;

use super::Context;
use crate::browser::failure::{Obstacle, Result};
use crate::browser::locate::Element;
use crate::browser::outcome::{Action, Operation, Shortfall};
use crate::browser::page::field::{Field, FieldKind};
use crate::content::tree::Key;
use crate::engine::Role;

pub(super) async fn set(
    cx: &mut Context<'_>,
    element: &Element,
    field: &Field,
    text: &str,
    submit: bool,
) -> Result<Action> {
    let (key, text) = (Key { node: field.node, ..element.key }, text.trim());
    let mut action = match field.kind {
        FieldKind::Rating => rating::set(cx, element, key, text).await?,
        FieldKind::Segments => segments::set(cx, element, key, text, submit).await?,
        // A bare number for a column is more likely meant for a field in it.
        FieldKind::Size => match text.strip_suffix("px") {
            Some(pixels) => range::set(cx, element, key, pixels.trim()).await?,
            None if element.label.role == Role::Separator => {
                return Err(Obstacle::WrongFormat("size".into()).of(&element.label));
            }
            None => return Err(Obstacle::NoTextField.of(&element.label)),
        },
        _ => range::set(cx, element, key, text).await?,
    };
    if submit && action.is_reached() {
        action.operation = Operation::Typed { cleared: false, submitted: true };
        cx.press_key("Enter").await?;
    }
    Ok(action)
}

fn begin(cx: &Context<'_>, element: &Element) -> Action {
    cx.begin(Operation::ValueSet).on(element)
}

fn judged(action: Action, is_reached: bool, holds: String) -> Action {
    if is_reached { action.reached() } else { action.missed(Shortfall::ValueNotReached { holds }) }
}

/// The numbers in a text such as "$1,200.50" or "3 of 5".
fn numbers_in(text: &str) -> Vec<f64> {
    let text = text.replace('\u{2212}', "-");
    let runs = text.split(|c: char| !c.is_ascii_digit() && !".,-".contains(c));
    runs.filter_map(|run| {
        crate::content::typed_text::numbers_meant(run.trim_end_matches(['.', ','])).first().copied()
    })
    .collect()
}
