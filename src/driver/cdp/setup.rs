//! What is switched on in the session of each new page, frame and worker, before it is let run.

use chromiumoxide_cdp::cdp::browser_protocol::{emulation, log, network, page, security};
use chromiumoxide_cdp::cdp::js_protocol::runtime;

use super::page::CdpPage;
use super::{SessionId, targets};
use crate::driver::prompts;
use crate::engine::FrameId;
use crate::wire::Pending;

/// A longer request body is left out of its event, and is fetched when it is asked for.
const MAX_INLINE_BODY_BYTES: i64 = 65536;
/// The global through which the prompt watcher reports. It takes it away before the page can see it.
const BINDING: &str = "jmcpReport";

impl CdpPage {
    /// Nothing is awaited in between: a paused page answers only once it runs.
    pub(super) fn prepare(&self, viewport: Option<(u32, u32)>) -> Pending {
        let emulated = self.state.lock().overrides.emulation.viewport;
        self.resize(emulated.or(viewport));
        self.preload_helper();
        self.repeat_fetch(&self.session);
        self.watch_frames(&self.session)
    }

    fn watch_frames(&self, session: &SessionId) -> Pending {
        self.send_in(session, page::EnableParams::default());
        self.send_in(session, runtime::EnableParams::default());
        self.send_in(session, log::EnableParams::default());
        // Without it a tab in the background takes five seconds over each mouse move.
        self.send_in(session, emulation::SetFocusEmulationEnabledParams::new(true));
        if !self.setup.shared_with_person {
            self.send_in(session, page::SetInterceptFileChooserDialogParams::new(true));
        }
        if self.product.desktop_agent.is_some() {
            self.send_user_agent(session);
        }
        if let Some(watcher) = prompts::watcher(&self.setup) {
            self.send_in(session, runtime::AddBindingParams::new(BINDING));
            let source = format!(
                "{{ const send = globalThis.{BINDING}; delete globalThis.{BINDING}; if (send) ({watcher})(send); }}"
            );
            let command = page::AddScriptToEvaluateOnNewDocumentParams {
                run_immediately: Some(true),
                ..page::AddScriptToEvaluateOnNewDocumentParams::new(source)
            };
            self.send_in(session, command);
        }
        self.guard_documents(session);
        self.apply_page_options(session);
        self.send_in(session, targets::auto_attach(&["iframe", "worker", "service_worker"]));
        self.watch_worker(session)
    }

    pub(super) fn apply_page_options(&self, session: &SessionId) {
        if self.setup.pages.ignores_https_errors {
            self.send_in(session, security::SetIgnoreCertificateErrorsParams::new(true));
        }
        for source in self.setup.pages.init_scripts.iter() {
            self.send_in(session, page::AddScriptToEvaluateOnNewDocumentParams::new(source));
        }
    }

    pub(super) fn watch_worker(&self, session: &SessionId) -> Pending {
        let max_post_data_size = Some(MAX_INLINE_BODY_BYTES);
        self.send_in(session, network::EnableParams { max_post_data_size, ..Default::default() });
        self.send_in(session, runtime::RunIfWaitingForDebuggerParams::default())
    }

    /// A service worker makes the requests of its pages, so it must have their rules.
    pub(super) fn watch_service_worker(&self, session: &SessionId) {
        // A confined page does without it, and has no say in what it does for other tabs.
        if self.state.lock().overrides.is_confined {
            return drop(self.send_in(session, runtime::RunIfWaitingForDebuggerParams::default()));
        }
        self.state.lock().service_workers.push(session.clone());
        self.send_in(session, network::EnableParams::default());
        self.repeat_fetch(session);
        let emulation = self.state.lock().overrides.emulation.clone();
        self.send_network_emulation(session, &emulation);
        if self.product.desktop_agent.is_some() {
            self.send_user_agent(session);
        }
        self.send_in(session, runtime::RunIfWaitingForDebuggerParams::default());
    }

    pub(super) fn frame_moved_out(&self, frame: FrameId, session: &SessionId) {
        let mut state = self.state.lock();
        state.helpers.remove(&frame);
        state.remote_frames.insert(frame, session.clone());
        let (emulation, is_confined) = (state.overrides.emulation.clone(), state.overrides.is_confined);
        drop(state);
        if is_confined {
            self.send_in(session, network::SetBypassServiceWorkerParams::new(true));
            self.confine_session(session);
        }
        self.repeat_fetch(session);
        self.send_emulation(session, &emulation);
        self.watch_frames(session);
    }
}
