//! Requests that wait to be told what becomes of them.

use std::sync::Arc;

use futures::future::BoxFuture;

use super::{Headers, RequestId, header};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum RequestKind {
    /// A top document. Only an engine that has [`Page::confine`](super::Page::confine) tells it from a frame's.
    Page,
    Frame,
    /// An image, a script, a style sheet, a font or a medium.
    Asset,
    #[default]
    Data,
    /// One whose answer the page cannot read.
    Beacon,
    /// The opening of a WebSocket. This and the next are paused only in a guarded browser.
    Socket,
    Message,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum RequestBody {
    #[default]
    None,
    Text(String),
    /// There is one, and the browser does not give it.
    Unknown,
}

#[derive(Clone, Debug, Default)]
pub struct PausedRequest {
    /// Its id in the page's network events. `None` if they do not have it.
    pub id: Option<RequestId>,
    pub method: String,
    pub url: String,
    pub headers: Headers,
    /// Only in a guarded browser is it sure to be looked for.
    pub body: RequestBody,
    pub kind: RequestKind,
    pub is_image: bool,
    /// It comes from a frame, or loads one.
    pub in_frame: bool,
    /// It belongs to no tab, as a service worker's does, and is put to the one that has most to do with it.
    pub is_stray: bool,
}

pub fn is_write(method: &str) -> bool {
    !matches!(method, "GET" | "HEAD" | "OPTIONS")
}

impl PausedRequest {
    pub fn is_write(&self) -> bool {
        is_write(&self.method) || self.kind == RequestKind::Message
    }

    pub fn origin(&self) -> Option<&str> {
        header(&self.headers, "origin")
    }

    /// A document that is blocked gives way to an error page, and one without content leaves the page in place.
    pub fn refusal(&self) -> Interception {
        match self.kind {
            RequestKind::Page | RequestKind::Frame => {
                Interception::Fulfil { status: 204, headers: Vec::new(), body: "".into() }
            }
            _ => Interception::Block,
        }
    }
}

/// What becomes of an intercepted request.
#[derive(Clone, Debug, PartialEq)]
pub enum Interception {
    Pass,
    /// With these headers instead of its own.
    PassWith(Headers),
    Block,
    Fulfil {
        status: u16,
        headers: Headers,
        body: Arc<str>,
    },
}

impl Interception {
    pub fn passes(&self) -> bool {
        matches!(self, Self::Pass | Self::PassWith(_))
    }
}

pub enum Decision {
    Now(Interception),
    Later(BoxFuture<'static, Interception>),
}

impl Decision {
    /// Calls `act` with the outcome: at once if it is known, and otherwise in a task.
    pub fn then(self, act: impl FnOnce(Interception) + Send + 'static) {
        match self {
            Self::Now(outcome) => act(outcome),
            Self::Later(outcome) => drop(tokio::spawn(async move { act(outcome.await) })),
        }
    }
}

/// How much a tab has to do with a stray request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Interest {
    None,
    SameSite,
    /// It is on the same site, and a call is at work in it.
    Acting,
}

/// The requests that are intercepted in every page, as far as the engine can tell them from others.
#[derive(Clone, Debug, Default)]
pub struct Watched {
    /// Those whose address has one of these in it.
    pub parts: Vec<String>,
    /// For an engine that matches only whole hosts.
    pub hosts: &'static [&'static str],
}
