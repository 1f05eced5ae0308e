//! The one error type. Its text is what the agent reads: what happened, then what to do next.

/// Why a call failed.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// The caller sent something unusable: an argument, URL, key, path or tab.
    #[error("{0}")]
    Input(String),
    /// The page is in a state where the action would not do what was asked.
    #[error("{0}")]
    Refused(String),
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
    #[error("Could not open {url}: {reason}. Check the address, and that its server is up.")]
    Navigation { url: String, reason: String },
    #[error("The script threw: {0}")]
    Script(String),
    /// The document or element that a call addressed was replaced while the call was under way.
    #[error("The page changed during the call. Take a snapshot and try again.")]
    Stale,
    #[error("The browser refused {method}: {message}")]
    Protocol { method: String, message: String },
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// The same kind of error in other words.
    pub(crate) fn reworded(self, reword: impl Fn(String) -> String) -> Self {
        match self {
            Self::Input(text) => Self::Input(reword(text)),
            Self::Refused(text) => Self::Refused(reword(text)),
            Self::Unsupported(text) => Self::Unsupported(reword(text)),
            Self::Start(text) => Self::Start(reword(text)),
            Self::File(text) => Self::File(reword(text)),
            Self::Timeout(text) => Self::Timeout(reword(text)),
            Self::Lost(text) => Self::Lost(reword(text)),
            Self::Script(text) => Self::Script(reword(text)),
            Self::Navigation { url, reason } => Self::Navigation { url: reword(url), reason: reword(reason) },
            Self::Protocol { method, message } => Self::Protocol { method, message: reword(message) },
            other => other,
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
