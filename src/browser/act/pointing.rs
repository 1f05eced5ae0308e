//! What the pointer can do on a page, which depends on whether its engine lays it out.

use async_trait::async_trait;

use super::Context;
use super::drag::{ItemDrag, drag_item};
use crate::browser::failure::Result;
use crate::browser::outcome::{Action, Note};
use crate::browser::page::replies::{DropPosition, FileInput};
use crate::browser::page::{FrameHelper, PageHelper};
use crate::engine::{Abilities, Modifiers};

#[async_trait]
pub(super) trait Pointing: Sync {
    /// Whether the engine's own mouse carries these. If not, the click is made by script.
    fn carries(&self, modifiers: Modifiers) -> bool;
    fn hover_note(&self) -> Option<Note>;
    /// The file input that a click reached, where no chooser will open to tell of it.
    async fn clicked_file_input(&self, document: FrameHelper) -> Result<Option<FileInput>>;
    async fn drag(&self, cx: &mut Context<'_>, action: Action, drag: ItemDrag) -> Result<Action>;
}

pub(super) fn pointing_for(helper: &PageHelper) -> &'static dyn Pointing {
    if helper.can(Abilities::LAYOUT) { &WithLayout } else { &WithoutLayout }
}

struct WithLayout;

#[async_trait]
impl Pointing for WithLayout {
    fn carries(&self, _: Modifiers) -> bool {
        true
    }

    fn hover_note(&self) -> Option<Note> {
        None
    }

    async fn clicked_file_input(&self, _: FrameHelper) -> Result<Option<FileInput>> {
        Ok(None)
    }

    async fn drag(&self, cx: &mut Context<'_>, action: Action, drag: ItemDrag) -> Result<Action> {
        drag_item(cx, action, drag).await
    }
}

struct WithoutLayout;

#[async_trait]
impl Pointing for WithoutLayout {
    fn carries(&self, modifiers: Modifiers) -> bool {
        modifiers == Modifiers::default()
    }

    fn hover_note(&self) -> Option<Note> {
        Some(Note::NoHoverStyles)
    }

    async fn clicked_file_input(&self, document: FrameHelper) -> Result<Option<FileInput>> {
        Ok(document.take_clicked_file_input().await?)
    }

    async fn drag(&self, cx: &mut Context<'_>, mut action: Action, drag: ItemDrag) -> Result<Action> {
        let ItemDrag { item, target, position, .. } = drag;
        let is_possible = item.doc == target.doc && position == DropPosition::Onto;
        if !is_possible || !cx.tree.in_document(item.doc).drag_by_script(item.node, target.node).await? {
            return Err(Abilities::LAYOUT.refusal().into());
        }
        action.notes.push(Note::UntrustedInput);
        Ok(cx.settled(action).await?)
    }
}
