//! Uploads, file choosers and downloads.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};

use super::page::JugglerPage;
use super::world::{self, Returned};
use super::{Juggler, text};
use crate::engine::{DownloadOutcome, Event, FrameId, NodeId};
use crate::error::{Error, Result};

const CHOOSER_PATIENCE: Duration = Duration::from_secs(2);

impl JugglerPage {
    /// The event has the input only as a handle, so whether it takes several files is asked.
    pub(super) fn chooser_opened(&self, params: &Value) {
        let (context, handle) = (&params["executionContextId"], &params["element"]["objectId"]);
        let Some(frame) = self.read(|state| state.worlds.frame_of(context)) else { return };
        let input = NodeId(world::fresh_number());
        self.change(|state| state.chooser = Some((input, handle.clone())));
        let arguments = vec![json!({"objectId": handle})];
        let asking = self.call_function(context, "(input) => input.multiple", arguments, Returned::Value);
        let page = self.me.clone();
        tokio::spawn(async move {
            let reply = asking.within(CHOOSER_PATIENCE).await.and_then(Result::ok).unwrap_or_default();
            if let Some(page) = page.upgrade() {
                page.emit(Event::FileChooser { frame, input, multiple: reply["result"]["value"] == true });
            }
        });
    }

    pub(super) async fn fill_file_input(
        &self,
        frame: &FrameId,
        input: NodeId,
        paths: &[PathBuf],
    ) -> Result<()> {
        const METHOD: &str = "Page.setFileInputFiles";
        let files: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
        let Some((_, handle)) =
            self.read(|state| state.chooser.clone()).filter(|(asking, _)| *asking == input)
        else {
            return self.send_about(frame, input, METHOD, json!({"files": files})).await.map(drop);
        };
        let frame = self.read(|state| state.browser_frame(frame));
        self.send(METHOD, json!({"frameId": frame, "objectId": handle, "files": files}))
            .done()
            .await
            .map_err(Error::or_stale)
    }
}

impl Juggler {
    pub(super) fn download_started(&self, params: &Value) {
        let Some(page) = self.registry.lock().by_target(&text(&params["pageTargetId"])) else { return };
        let id = text(&params["uuid"]);
        self.registry.lock().downloads.insert(id.clone(), page.clone());
        page.emit(Event::DownloadStarted { id, name: text(&params["suggestedFileName"]) });
        // Not every build ends the navigation that became the download.
        page.drop_navigation(page.read(|state| state.frame(&params["frameId"])));
    }

    pub(super) fn download_ended(&self, params: &Value) {
        let id = text(&params["uuid"]);
        let Some(page) = self.registry.lock().downloads.remove(&id) else { return };
        let has_failed = params["canceled"] == true || !text(&params["error"]).is_empty();
        let outcome = match PathBuf::from(&id).file_name() {
            Some(name) if !has_failed => DownloadOutcome::Staged(self.setup.download_staging.join(name)),
            _ => DownloadOutcome::Failed,
        };
        page.emit(Event::DownloadEnded { id, outcome });
    }
}
