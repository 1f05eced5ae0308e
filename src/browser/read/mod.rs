//! Looking at a page without changing it.

mod boxes;
mod evaluate;
mod har;
mod requests;
mod screenshot;
mod snapshot;
mod text;

pub use self::evaluate::evaluate;
pub use self::har::{Har, har};
pub use self::requests::{Body, RequestDetail, RequestList, RequestSummary, request, requests};
pub use self::screenshot::{Area, Screenshot, Shot, screenshot};
pub use self::snapshot::{Stats, TreeScope, TreeView, TreeWish, snapshot, stats};
pub use self::text::{Markdown, MarkdownWish, links, markdown, search_results};
use crate::error::{Error, Result};

/// Runs heavy pure code where it does not hold up other tabs.
async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|error| Error::Internal(format!("Internal error: {error}.")))?
}
