//! Mouse input, for the actions that point.

use super::{Context, keys};
use crate::browser::locate::Actionable;
use crate::browser::page::replies::MouseEventInit;
use crate::engine::{Button, Input, Modifiers, Point, Press};
use crate::error::Result;

#[derive(Clone, Copy, Default)]
pub struct Click {
    pub button: Button,
    /// Clicks after the first.
    pub repeats: u32,
    pub modifiers: Modifiers,
    /// Click only if that is needed to reach this state.
    pub checked: Option<bool>,
}

impl Click {
    pub fn with_modifiers(self, names: &[String]) -> Result<Self> {
        Ok(Self { modifiers: keys::modifiers(names)?, ..self })
    }

    pub(super) fn events(self, at: Point) -> Vec<Input> {
        let held = |down| keys::hold(self.modifiers, down).into_iter().map(Input::Key);
        let press = |count| Press { at, button: self.button, count, modifiers: self.modifiers };
        let clicks =
            (1..=self.repeats + 1).flat_map(|count| [Input::Down(press(count)), Input::Up(press(count))]);
        [Input::Move(at)].into_iter().chain(held(true)).chain(clicks).chain(held(false)).collect()
    }
}

/// Moves the pointer to the element, and clicks if asked to.
pub(super) async fn point_at(cx: &Context<'_>, target: &Actionable, click: Option<Click>) -> Result<()> {
    if !target.scripted {
        let events =
            click.map_or_else(|| vec![Input::Move(target.point)], |click| click.events(target.point));
        return cx.send(&events).await;
    }
    let Click { button, repeats, modifiers, .. } = click.unwrap_or_default();
    let Modifiers { alt: alt_key, control: ctrl_key, meta: meta_key, shift: shift_key } = modifiers;
    let init = MouseEventInit { button: button as u8, alt_key, ctrl_key, meta_key, shift_key };
    let (key, clicks) = (target.element.key, click.map_or(0, |_| repeats + 1));
    let pointing = cx.tree.in_document(key.doc).point_by_script(key.node, clicks, init);
    cx.tree.tab().unless_leaving(pointing).await.map(drop)
}
