//! Uploads, file choosers and downloads.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::Juggler;
use super::page::JugglerPage;
use super::remote_object::{CallResult, JugglerObject};
use super::world::{self, ReturnAs};
use crate::driver::fields::messages;
use crate::engine::{DownloadOutcome, Event, FrameId, NodeId};
use crate::error::{Error, Result};
use crate::timing::TIMING;

messages! {
    pub(super) struct ChooserOpened {
        execution_context_id: String,
        element: JugglerObject,
    }

    pub(super) struct DownloadCreated {
        uuid: String,
        page_target_id: String,
        frame_id: Option<String>,
        suggested_file_name: String,
    }

    pub(super) struct DownloadFinished {
        uuid: String,
        canceled: bool,
        error: String,
    }
}

impl JugglerPage {
    /// The event has the input only as a handle, so whether it takes several files is asked.
    pub(super) fn chooser_opened(&self, event: ChooserOpened) {
        let (context, handle) = (&event.execution_context_id, event.element.object_id.unwrap_or_default());
        let Some(frame) = self.read(|state| state.worlds.frame_of(context)) else { return };
        let input = NodeId(world::fresh_number());
        self.change(|state| state.chooser = Some((input, handle.clone())));
        let arguments = vec![json!({"objectId": handle})];
        let asking = self.call_function(context, "(input) => input.multiple", arguments, ReturnAs::Value);
        let page = self.me.clone();
        tokio::spawn(async move {
            let reply: CallResult =
                asking.within(TIMING.file_chooser_details).await.and_then(Result::ok).unwrap_or_default();
            if let Some(page) = page.upgrade() {
                page.emit(Event::FileChooser {
                    frame,
                    input,
                    multiple: reply.result.value == Some(Value::Bool(true)),
                });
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
            return self.send_about(frame, input, METHOD, json!({"files": files})).await;
        };
        let frame = self.read(|state| state.browser_frame(frame));
        self.send(METHOD, json!({"frameId": frame, "objectId": handle, "files": files}))
            .done()
            .await
            .map_err(Error::or_stale)
    }
}

impl Juggler {
    pub(super) fn download_started(&self, download: DownloadCreated) {
        let Some(page) = self.registry.lock().by_target(&download.page_target_id) else { return };
        let id = download.uuid;
        self.registry.lock().downloads.insert(id.clone(), page.clone());
        page.emit(Event::DownloadStarted { id, name: download.suggested_file_name });
        // Not every build ends the navigation that became the download.
        page.drop_navigation(page.read(|state| state.frame(download.frame_id.as_deref())));
    }

    pub(super) fn download_ended(&self, download: DownloadFinished) {
        let id = download.uuid;
        let Some(page) = self.registry.lock().downloads.remove(&id) else { return };
        let has_failed = download.canceled || !download.error.is_empty();
        let outcome = match PathBuf::from(&id).file_name() {
            Some(name) if !has_failed => DownloadOutcome::Staged(self.setup.download_staging.join(name)),
            _ => DownloadOutcome::Failed,
        };
        page.emit(Event::DownloadEnded { id, outcome });
    }
}
