//! Mouse input, for the actions that point.

use std::sync::Arc;

use super::{Context, keys};
use crate::browser::locate::Actionable;
use crate::browser::page::Look;
use crate::browser::page::replies::{MouseEventInit, Toggle};
use crate::content::tree::{Key, Label};
use crate::engine::{Abilities, Button, Input, Modifiers, Page, Point, Press};
use crate::error::{Error, Result};

/// A point is said to be on a line only if that is among so many elements around it.
const NEAREST_ELEMENTS: usize = 4;

#[derive(Clone, Copy, Default)]
pub struct Click {
    pub button: Button,
    /// Clicks after the first.
    pub repeats: u32,
    pub modifiers: Modifiers,
    /// Click only if that is needed to switch this state on or off.
    pub goal: Option<(Toggle, bool)>,
    /// Where on the target, from its top left corner.
    pub offset: Option<Point>,
}

impl Click {
    pub fn with_modifiers(self, names: &[String], cx: &Context<'_>) -> Result<Self> {
        let on_macos = cx.tree.helper().page().is_on_macos();
        let names: Vec<_> = names.iter().map(|name| keys::for_system(name, on_macos)).collect();
        Ok(Self { modifiers: keys::modifiers(&names)?, ..self })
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

/// What is at a point that a call names.
pub(super) struct UnderPoint {
    pub innermost: Option<Key>,
    /// The nearest element that has a line.
    pub subject: Option<Key>,
    pub target: Option<Label>,
    pub disabled: bool,
}

fn outside_viewport(Point { x, y }: Point) -> Error {
    Error::Input(format!(
        "x and y ({x}, {y}) lie outside the viewport. They count CSS pixels from its top left corner."
    ))
}

pub(super) async fn look_under(cx: &mut Context<'_>, point: Point) -> Result<UnderPoint> {
    cx.tree.helper().require(Abilities::LAYOUT)?;
    cx.tree.refresh(Look::arming()).await?;
    let hit = cx.tree.in_top().hit_test(point).await?.ok_or_else(|| outside_viewport(point))?;
    let (doc, outline) = (cx.tree.top().id, cx.tree.outline());
    let mut around = hit.chain.iter().take(NEAREST_ELEMENTS).map(|&node| Key { doc, node });
    let subject = around.find(|&key| outline.line_of(key).is_some());
    Ok(UnderPoint {
        innermost: hit.chain.first().map(|&node| Key { doc, node }),
        subject,
        target: subject.and_then(|key| cx.refs.label(outline, key)),
        disabled: hit.disabled,
    })
}

pub(super) async fn check_in_viewport(cx: &Context<'_>, points: &[Point]) -> Result<()> {
    let view = cx.tree.in_top().viewport().await?.view;
    let is_inside =
        |point: &&Point| (0.0..view.width).contains(&point.x) && (0.0..view.height).contains(&point.y);
    points.iter().find(|point| !is_inside(point)).map_or(Ok(()), |point| Err(outside_viewport(*point)))
}

/// The mouse button during a drag. It is let go however the call ends.
pub(super) struct HeldButton {
    page: Arc<dyn Page>,
    at: Point,
    is_down: bool,
}

impl HeldButton {
    pub async fn grab(cx: &Context<'_>, at: Point) -> Result<Self> {
        let button = Self { page: cx.tree.helper().page().clone(), at, is_down: true };
        cx.send(&[Input::Move(at), Input::Grab(at)]).await?;
        Ok(button)
    }

    pub fn at(&self) -> Point {
        self.at
    }

    pub async fn move_to(&mut self, to: Point, steps: u32) -> Result<()> {
        let from = self.at;
        for step in 1..=steps {
            self.at = from.toward(to, f64::from(step) / f64::from(steps));
            self.page.input(&[Input::Drag(self.at)]).await?;
        }
        Ok(())
    }

    pub async fn let_go(mut self) -> Result<()> {
        self.is_down = false;
        self.page.input(&[Input::Drop(self.at)]).await
    }
}

impl Drop for HeldButton {
    fn drop(&mut self) {
        if self.is_down {
            let (page, at) = (self.page.clone(), self.at);
            tokio::spawn(async move { page.input(&[Input::Abandon(at)]).await });
        }
    }
}
