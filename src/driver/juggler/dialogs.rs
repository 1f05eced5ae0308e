//! The dialog that holds a page.

use serde_json::json;

use super::navigation::TOP;
use super::page::JugglerPage;
use crate::driver::fields::messages;
use crate::engine::{Dialog, Event};
use crate::error::{Error, Result};

messages! {
    pub(super) struct DialogEvent {
        dialog_id: String,
        r#type: String,
        message: String,
        default_value: String,
    }
}

#[derive(Clone)]
pub(super) struct OpenDialog {
    id: String,
    dialog: Dialog,
}

impl JugglerPage {
    fn has_dialog(&self, id: &str) -> bool {
        self.read(|state| state.dialog.as_ref().is_some_and(|open| id == open.id))
    }

    pub(super) fn dialog_opened(&self, event: DialogEvent) {
        // Each `Page.ready` tells of an open dialog again.
        if self.has_dialog(&event.dialog_id) {
            return;
        }
        let dialog = Dialog { kind: event.r#type, message: event.message, default_text: event.default_value };
        self.change(|state| state.dialog = Some(OpenDialog { id: event.dialog_id, dialog }));
        self.announce_dialog();
    }

    pub(super) fn announce_dialog(&self) {
        if let Some(open) = self.read(|state| state.dialog.clone()) {
            self.emit(Event::DialogOpened(open.dialog));
        }
    }

    pub(super) fn dialog_closed(&self, event: DialogEvent) {
        if self.has_dialog(&event.dialog_id) {
            self.change(|state| state.dialog = None);
            self.emit(Event::DialogClosed);
        }
    }

    pub(super) async fn close_dialog(&self, accept: bool, answer: Option<&str>) -> Result<()> {
        let open = self.read(|state| state.dialog.clone());
        let OpenDialog { id, dialog } =
            open.ok_or_else(|| Error::NotFound("The dialog has closed.".into()))?;
        let mut params = json!({"dialogId": id, "accept": accept});
        if let Some(answer) = answer.filter(|_| dialog.kind == "prompt") {
            params["promptText"] = answer.into();
        }
        let answering = self.send("Page.handleDialog", params);
        // The browser says nothing of a navigation that a leave guard holds back or ends.
        match dialog.kind.as_str() {
            "beforeunload" if accept => self.expect_navigation(&id),
            "beforeunload" => self.drop_navigation(TOP.into()),
            _ => {}
        }
        answering.done().await
    }
}
