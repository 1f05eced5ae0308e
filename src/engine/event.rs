//! What a page tells its observer.

use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::{Decision, FrameId, Interception, Interest, NodeId, Page, PausedRequest};

/// Stays the same through the hops of a redirect.
pub type RequestId = String;
pub type Headers = Vec<(String, String)>;

pub fn header<'a>(headers: &'a Headers, wanted: &str) -> Option<&'a str> {
    headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| value.as_str())
}

/// Receives a page's events. A driver delivers each one before any reply that followed it on the
/// wire, so a finished call proves that earlier events have been seen. Must not block.
pub trait Observer: Send + Sync {
    fn event(&self, event: Event);
    /// Decides what becomes of a request while [`Page::intercept`] is on.
    fn interception(&self, request: PausedRequest) -> Decision;
    fn interest(&self, _: &PausedRequest) -> Interest {
        Interest::None
    }
    /// The page opened another. Returns the new page's observer, or `None` to have it closed.
    fn popup(&self, page: Arc<dyn Page>) -> Option<Arc<dyn Observer>>;
}

/// A page's observer, once it has one. Until then its events are dropped and its requests pass.
#[derive(Default)]
pub struct ObserverSlot(OnceLock<Arc<dyn Observer>>);

impl ObserverSlot {
    pub fn set(&self, observer: Arc<dyn Observer>) {
        let _ = self.0.set(observer);
    }
}

impl Observer for ObserverSlot {
    fn event(&self, event: Event) {
        if let Some(observer) = self.0.get() {
            observer.event(event);
        }
    }

    fn interception(&self, request: PausedRequest) -> Decision {
        self.0.get().map_or(Decision::Now(Interception::Pass), |observer| observer.interception(request))
    }

    fn interest(&self, request: &PausedRequest) -> Interest {
        self.0.get().map_or(Interest::None, |observer| observer.interest(request))
    }

    fn popup(&self, page: Arc<dyn Page>) -> Option<Arc<dyn Observer>> {
        self.0.get()?.popup(page)
    }
}

#[derive(Debug)]
pub enum Event {
    /// The page asked for a navigation or a new tab, which may yet come to nothing.
    Intent {
        new_tab: bool,
    },
    NavigationStarted {
        frame: FrameId,
        top: bool,
        url: String,
    },
    /// A navigation ended without a new document: cancelled, answered with 204, or a download.
    NavigationDropped {
        frame: FrameId,
        top: bool,
    },
    Committed {
        frame: FrameId,
        top: bool,
        url: String,
        request: Option<RequestId>,
        error_page: bool,
    },
    /// The server that has answered a request for a document, on an engine that tells.
    DocumentServer {
        request: RequestId,
        address: IpAddr,
    },
    /// The top document changed its URL and stayed.
    UrlChanged {
        url: String,
    },
    FrameDetached {
        frame: FrameId,
    },
    Network(NetworkEvent),
    Console(ConsoleMessage),
    DialogOpened(Dialog),
    DialogClosed,
    /// A dialog that did not wait for its answer.
    DialogPassed {
        dialog: Dialog,
        /// Whether it was to be accepted, if an answer had been given in advance.
        answer: Option<bool>,
    },
    Asked(PageRequest),
    FileChooser {
        frame: FrameId,
        input: NodeId,
        multiple: bool,
    },
    DownloadStarted {
        id: String,
        name: String,
    },
    DownloadEnded {
        id: String,
        outcome: DownloadOutcome,
    },
    Crashed,
    Closed,
    /// The connection to the browser ended.
    Disconnected,
}

/// What a page asks of the browser itself, or of the system around it.
#[derive(Clone, Debug, PartialEq)]
pub enum PageRequest {
    /// An address for another program, such as `mailto:` or `tel:`.
    App(String),
    Print,
    Passkey,
    /// One that has not been granted, by its name in the Permissions API.
    Permission(String),
    /// A window in which to choose this.
    Picker(String),
    /// The text that it has put on the clipboard. Empty for other data.
    Copy(String),
}

#[derive(Debug)]
pub enum NetworkEvent {
    Request(Request),
    Response {
        id: RequestId,
        status: u16,
        headers: Headers,
        mime: String,
    },
    /// The headers that really crossed the wire, cookies included. May come before its request.
    RawHeaders {
        id: RequestId,
        response: bool,
        headers: Headers,
    },
    Data {
        id: RequestId,
        bytes: u64,
    },
    Finished {
        id: RequestId,
    },
    Failed {
        id: RequestId,
        reason: String,
        cancelled: bool,
    },
}

#[derive(Debug)]
pub struct Request {
    pub id: RequestId,
    pub method: String,
    pub url: String,
    /// Lower case: `document`, `fetch`, `xhr`, `script`, `stylesheet`, `image` and so on.
    pub kind: String,
    /// It loads a worker's script, whose end the page may never hear of.
    pub for_worker: bool,
    pub headers: Headers,
    pub has_body: bool,
    pub body: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Level {
    Debug,
    Info,
    Warning,
    Error,
}

#[derive(Clone, Debug)]
pub struct ConsoleMessage {
    pub level: Level,
    pub uncaught: bool,
    pub text: String,
    /// `url:line`, or empty.
    pub source: String,
}

#[derive(Clone, Debug)]
pub struct Dialog {
    /// `alert`, `confirm`, `prompt` or `beforeunload`.
    pub kind: String,
    pub message: String,
    pub default_text: String,
}

#[derive(Debug)]
pub enum DownloadOutcome {
    /// In the staging folder, under a name of the browser's choosing.
    Staged(PathBuf),
    /// Where the browser's own settings put it, if it said.
    Kept(Option<PathBuf>),
    Failed,
}
