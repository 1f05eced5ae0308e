//! Turns a page's CDP events into the seam's. An event that is not named here is never parsed.

use std::time::Instant;

use serde_json::Value;

use super::SessionId;
use super::page::CdpPage;
use super::remote_object::{RemoteObject, RuntimeException};
use crate::driver::fields::{StackTrace, messages, parse, source};
use crate::driver::own_scripts::{is_own, without_own_frames};
use crate::driver::prompts;
use crate::engine::{ConsoleMessage, Dialog, Event, FrameId, Level, NodeId, PageRequest};
use crate::error::Error;

messages! {
    struct FrameEvent {
        frame_id: String,
        parent_frame_id: String,
        /// Why the frame was detached.
        reason: String,
    }

    struct FrameNavigating {
        frame_id: String,
        loader_id: String,
        url: String,
        navigation_type: String,
    }

    struct NavigationRequested {
        disposition: String,
        url: String,
    }

    struct BindingCalled {
        name: String,
        payload: String,
        execution_context_id: i64,
    }

    struct FrameNavigated {
        frame: CommittedFrame,
    }

    struct CommittedFrame {
        id: String,
        loader_id: Option<String>,
        url: String,
        url_fragment: String,
        unreachable_url: Option<String>,
    }

    struct DialogOpening {
        r#type: String,
        message: String,
        default_prompt: String,
    }

    struct FileChooserOpened {
        frame_id: String,
        backend_node_id: Option<i64>,
        mode: String,
    }

    struct DragIntercepted {
        data: Value,
    }

    struct ConsoleApiCalled {
        r#type: Option<String>,
        args: Vec<RemoteObject>,
        stack_trace: StackTrace,
    }

    struct ExceptionThrown {
        exception_details: RuntimeException,
    }

    struct LogEntryAdded {
        entry: BrowserLogEntry,
    }

    struct BrowserLogEntry {
        level: Option<String>,
        text: String,
        url: String,
        line_number: Option<u64>,
        stack_trace: StackTrace,
    }
}

impl CdpPage {
    pub(super) fn translate(
        &self,
        session: &SessionId,
        method: &str,
        params: &str,
    ) -> serde_json::Result<()> {
        match method.split_once('.').unwrap_or_default() {
            ("Page", name) => self.page_event(name, params)?,
            // The page has a request of its own for each that its service worker passes on.
            ("Network", _) if self.state.lock().service_workers.contains(session) => {}
            ("Debugger", "paused") => self.worker_paused(session),
            ("Runtime", "bindingCalled") => {
                let BindingCalled { name, payload, execution_context_id } = parse(params)?;
                if name == super::guard::BINDING {
                    self.socket_paused(session, execution_context_id, &payload);
                } else if let Some(request) = prompts::read_report(&payload) {
                    self.emit(Event::Asked(request));
                }
            }
            ("Network", name) => self.network_event(session, name, params)?,
            ("Runtime" | "Log", name) => {
                if let Some(message) = console_message(name, params)? {
                    self.emit(Event::Console(message));
                }
            }
            ("Fetch", "requestPaused") => self.request_paused(session, parse(params)?),
            ("Fetch", "authRequired") => self.password_asked(session, parse(params)?),
            ("Input", "dragIntercepted") => {
                let DragIntercepted { data } = parse(params)?;
                let mut state = self.state.lock();
                (state.drag_data, state.drag_entered) = (Some(data), false);
            }
            ("Inspector", "targetCrashed") if *session == self.session => {
                self.state.lock().helpers.clear();
                self.emit(Event::Crashed);
                self.connection.fail_session(session, &Error::Crashed);
            }
            ("Inspector", "targetCrashed") => self.connection.fail_session(session, &Error::Stale),
            _ => {}
        }
        Ok(())
    }

    fn page_event(&self, name: &str, params: &str) -> serde_json::Result<()> {
        match name {
            "screencastFrame" => self.frame_drawn(params)?,
            "windowOpen" => self.navigation_requested(true, parse::<NavigationRequested>(params)?.url),
            "frameRequestedNavigation" => {
                let NavigationRequested { disposition, url } = parse(params)?;
                self.navigation_requested(disposition.starts_with("new"), url);
            }
            "frameStartedNavigating" => {
                let event: FrameNavigating = parse(params)?;
                if !event.navigation_type.to_lowercase().contains("samedocument") {
                    self.navigation_started(event.frame_id.into(), event.loader_id, event.url);
                }
            }
            "frameNavigated" => self.committed(parse::<FrameNavigated>(params)?.frame),
            "navigatedWithinDocument" => {
                let FrameNavigating { frame_id, url, .. } = parse(params)?;
                if frame_id == *self.target {
                    self.emit(Event::UrlChanged { url });
                }
            }
            "frameStoppedLoading" => self.drop_navigation(parse::<FrameEvent>(params)?.frame_id.into()),
            "frameAttached" => {
                let event: FrameEvent = parse(params)?;
                self.state.lock().parents.insert(event.frame_id.into(), event.parent_frame_id.into());
            }
            "frameDetached" => self.frame_detached(parse(params)?),
            "javascriptDialogOpening" => {
                let DialogOpening { r#type: kind, message, default_prompt } = parse(params)?;
                self.emit(Event::DialogOpened(Dialog { kind, message, default_text: default_prompt }));
            }
            "javascriptDialogClosed" => self.emit(Event::DialogClosed),
            "fileChooserOpened" => {
                let FileChooserOpened { frame_id, backend_node_id, mode } = parse(params)?;
                if let Some(input) = backend_node_id.map(NodeId) {
                    let multiple = mode == "selectMultiple";
                    self.emit(Event::FileChooser { frame: frame_id.into(), input, multiple });
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn navigation_requested(&self, new_tab: bool, url: String) {
        if prompts::is_for_app(&url) {
            self.emit(Event::Asked(PageRequest::App(url)));
        }
        if new_tab {
            self.state.lock().new_tab_intent = Some(Instant::now());
        }
        self.emit(Event::Intent { new_tab });
    }

    pub(super) fn navigation_started(&self, frame: FrameId, loader: String, url: String) {
        if prompts::is_for_app(&url) {
            self.emit(Event::Asked(PageRequest::App(url.clone())));
        }
        self.state.lock().loading.insert(frame.clone(), loader);
        self.emit(Event::NavigationStarted { top: frame == self.target, frame, url });
    }

    pub(super) fn drop_navigation(&self, frame: FrameId) {
        if self.state.lock().loading.remove(&frame).is_some() {
            self.emit(Event::NavigationDropped { top: frame == self.target, frame });
        }
    }

    fn committed(&self, info: CommittedFrame) {
        let frame: FrameId = info.id.into();
        let top = frame == self.target;
        let mut state = self.state.lock();
        state.loading.remove(&frame);
        state.helpers.remove(&frame);
        if top {
            state.helpers.clear();
            state.parents.clear();
            state.loading.clear();
        }
        drop(state);
        if top {
            self.drop_tree();
        }
        let error_page = info.unreachable_url.is_some();
        let url = info.unreachable_url.unwrap_or(info.url + &info.url_fragment);
        self.emit(Event::Committed { frame, top, url, request: info.loader_id, error_page });
    }

    fn frame_detached(&self, event: FrameEvent) {
        let frame: FrameId = event.frame_id.into();
        let mut state = self.state.lock();
        state.helpers.remove(&frame);
        // A swapped frame lives on in another process.
        if event.reason != "swap" {
            state.parents.remove(&frame);
            state.loading.remove(&frame);
            drop(state);
            self.emit(Event::FrameDetached { frame });
        }
    }
}

fn console_message(name: &str, params: &str) -> serde_json::Result<Option<ConsoleMessage>> {
    let (level, source, text) = match name {
        "consoleAPICalled" => {
            let call: ConsoleApiCalled = parse(params)?;
            let words: Vec<_> = call.args.into_iter().map(RemoteObject::console_text).collect();
            (call.r#type, call.stack_trace.source(), words.join(" "))
        }
        "exceptionThrown" => {
            let thrown = parse::<ExceptionThrown>(params)?.exception_details;
            (None, place(&thrown.url, thrown.line_number, &thrown.stack_trace), thrown.message())
        }
        "entryAdded" => {
            let LogEntryAdded { entry } = parse(params)?;
            // The browser's remark on what jmcp did. One on the page's code, such as a blocked handler, has that code's URL.
            if is_own(&entry.url) && entry.stack_trace.is_own() {
                return Ok(None);
            }
            (entry.level, place(&entry.url, entry.line_number, &entry.stack_trace), entry.text)
        }
        _ => return Ok(None),
    };
    let level = match level.as_deref() {
        None | Some("error" | "assert") => Level::Error,
        Some("warning") => Level::Warning,
        Some("debug" | "verbose" | "trace") => Level::Debug,
        Some(_) => Level::Info,
    };
    Ok(Some(ConsoleMessage {
        level,
        uncaught: name == "exceptionThrown",
        text: without_own_frames(text),
        source,
    }))
}

/// Where a message comes from. For one that arose in a script of jmcp's, that is the page's call of it.
fn place(url: &str, line_number: Option<u64>, stack: &StackTrace) -> String {
    if url.is_empty() || is_own(url) { stack.source() } else { source(url, line_number) }
}
