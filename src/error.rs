//! The error type of every layer, and the kinds by which callers tell failures apart.
//!
//! An error's text says what happened, then what to do next. What a page refuses has types of its own in
//! `browser::failure`.

use serde::{Deserialize, Serialize};

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument cannot be used.
    InvalidInput,
    /// There is no such element, option, tab, dialog or tool.
    NotFound,
    /// Several elements match the target.
    Ambiguous,
    /// The ref's element has gone or reads otherwise, or the page changed during the call.
    Stale,
    /// The target is disabled or read-only.
    Disabled,
    /// Something lies over the target.
    Covered,
    /// The target is not visible.
    Hidden,
    /// The target does not stand still.
    Moving,
    /// The target is not the sort of control that the tool works on.
    WrongTarget,
    /// The page did not take the input, or undid it.
    NotApplied,
    /// A dialog must be answered first.
    DialogOpen,
    /// A person has the tab, and must hand it back first.
    Person,
    /// The time ran out.
    Timeout,
    /// A rule forbids it: `--tools`, a host rule, a file bound, a secret's hosts, or a site's bot check.
    Blocked,
    /// The engine cannot do it.
    Unsupported,
    /// The address brought no page.
    Navigation,
    /// The script threw.
    Script,
    /// A file could not be read or written.
    File,
    /// No browser could be started or reached.
    Launch,
    /// The page crashed.
    Crashed,
    /// The tab has closed.
    Closed,
    /// The browser exited, or the connection to it was lost.
    Disconnected,
    /// The browser refused a command.
    Protocol,
    /// A mistake of jmcp's own.
    Internal,
    /// Anything else.
    #[serde(other)]
    Other,
}

impl ErrorKind {
    pub(crate) fn error(self, text: impl Into<String>) -> Error {
        Error::Of(self, text.into())
    }
}

/// Why a call failed.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// The caller sent something unusable: an argument, URL, key, path or tab.
    #[error("{0}")]
    Input(String),
    /// There is no such tab or resource.
    #[error("{0}")]
    NotFound(String),
    #[error("There is no tool {name}. There are: {}.", offered.join(", "))]
    UnknownTool { name: String, offered: Vec<&'static str> },
    /// Made by [`ErrorKind::error`], for a kind whose variant has no text of the caller's.
    #[error("{1}")]
    Of(ErrorKind, String),
    /// A rule of the server's user forbids it: `--tools`, a host rule, a file bound or a secret's hosts.
    #[error("{0}")]
    Blocked(String),
    /// The engine cannot do this at all.
    #[error("{0}")]
    Unsupported(String),
    /// No browser could be started or reached.
    #[error("{0}")]
    Start(String),
    /// A file could not be read or written.
    #[error("{0}")]
    File(String),
    /// The time ran out.
    #[error("{0}")]
    Timeout(String),
    /// The browser, or the connection to it, is gone.
    #[error("{0}")]
    Lost(String),
    #[error("The page crashed.")]
    Crashed,
    #[error("The tab has closed. Call list_tabs.")]
    TabClosed,
    /// A mistake of jmcp's own.
    #[error("{0}")]
    Internal(String),
    #[error("Could not open {url}: {reason}. {}", advice(reason))]
    Navigation { url: String, reason: String },
    #[error("The script threw: {0}")]
    Script(String),
    /// The document or element that a call addressed was replaced while the call was under way.
    #[error("The page changed during the call. Take a snapshot and try again.")]
    Stale,
    #[error("The browser refused {method}: {message}")]
    Protocol { method: String, message: String },
}

/// What to do about an address that a browser has not opened, by the browser's words for why.
fn advice(reason: &str) -> &'static str {
    let reason = reason.to_lowercase();
    if ["cert", "sec_error", "pkix", "peerfailedverification"].iter().any(|word| reason.contains(word)) {
        "Its certificate is not trusted. If the server is your own, start jmcp with --ignore-https-errors."
    } else {
        "Check the address, and that its server is up."
    }
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::Input(_) => ErrorKind::InvalidInput,
            Self::NotFound(_) | Self::UnknownTool { .. } => ErrorKind::NotFound,
            Self::Of(kind, _) => *kind,
            Self::Blocked(_) => ErrorKind::Blocked,
            Self::Unsupported(_) => ErrorKind::Unsupported,
            Self::Start(_) => ErrorKind::Launch,
            Self::File(_) => ErrorKind::File,
            Self::Timeout(_) => ErrorKind::Timeout,
            Self::Lost(_) => ErrorKind::Disconnected,
            Self::Crashed => ErrorKind::Crashed,
            Self::TabClosed => ErrorKind::Closed,
            Self::Internal(_) => ErrorKind::Internal,
            Self::Navigation { .. } => ErrorKind::Navigation,
            Self::Script(_) => ErrorKind::Script,
            Self::Stale => ErrorKind::Stale,
            Self::Protocol { .. } => ErrorKind::Protocol,
        }
    }

    /// For calls that the browser refuses only when their document or node is gone.
    pub(crate) fn or_stale(self) -> Self {
        match self {
            Self::Protocol { method, message } => {
                tracing::debug!(method, message, "taken as a changed page");
                Self::Stale
            }
            other => other,
        }
    }
}
