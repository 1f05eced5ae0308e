//! The dialog that holds a page.

use serde_json::{Value, json};

use super::navigation::TOP;
use super::page::JugglerPage;
use super::text;
use crate::engine::{Dialog, Event};
use crate::error::{Error, Result};

#[derive(Clone)]
pub(super) struct OpenDialog {
    id: String,
    dialog: Dialog,
}

impl JugglerPage {
    fn has_dialog(&self, id: &Value) -> bool {
        self.read(|state| state.dialog.as_ref().is_some_and(|open| *id == open.id))
    }

    pub(super) fn dialog_opened(&self, params: &Value) {
        // Each `Page.ready` tells of it again.
        if self.has_dialog(&params["dialogId"]) {
            return;
        }
        let dialog = Dialog {
            kind: text(&params["type"]),
            message: text(&params["message"]),
            default_text: text(&params["defaultValue"]),
        };
        self.change(|state| state.dialog = Some(OpenDialog { id: text(&params["dialogId"]), dialog }));
        self.announce_dialog();
    }

    pub(super) fn announce_dialog(&self) {
        if let Some(open) = self.read(|state| state.dialog.clone()) {
            self.emit(Event::DialogOpened(open.dialog));
        }
    }

    pub(super) fn dialog_closed(&self, params: &Value) {
        if self.has_dialog(&params["dialogId"]) {
            self.change(|state| state.dialog = None);
            self.emit(Event::DialogClosed);
        }
    }

    pub(super) async fn close_dialog(&self, accept: bool, answer: Option<&str>) -> Result<()> {
        let open = self.read(|state| state.dialog.clone());
        let OpenDialog { id, dialog } =
            open.ok_or_else(|| Error::Refused("The dialog has closed.".into()))?;
        let mut params = json!({"dialogId": id, "accept": accept});
        if let Some(answer) = answer.filter(|_| dialog.kind == "prompt") {
            params["promptText"] = answer.into();
        }
        let answering = self.send("Page.handleDialog", params);
        // The browser says nothing of a navigation that a leave guard holds back or ends.
        match dialog.kind.as_str() {
            "beforeunload" if accept => self.expect_departure(&id),
            "beforeunload" => self.drop_navigation(TOP.into()),
            _ => {}
        }
        answering.done().await
    }
}
