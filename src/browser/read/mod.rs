//! The tools that only look.

mod evaluate;
mod har;
mod pdf;
mod requests;
mod screenshot;
mod snapshot;
mod text;

use serde_json::{Value, json};

pub use self::screenshot::Shot;
pub use self::snapshot::Snapshot;
use crate::content::text::ANSWER_CHARS;
use crate::error::{Error, Result};

/// Runs heavy pure code where it does not hold up other tabs.
async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|error| Error::Lost(format!("Internal error: {error}.")))?
}

/// `{name: [...], "pagination": {...}}`, with fewer than `limit` items if no more fit into an answer.
pub(super) fn paginate(name: &str, items: Vec<Value>, offset: usize, limit: usize) -> Value {
    let total = items.len();
    let mut room = ANSWER_CHARS - 200;
    let fits = |item: &Value| {
        room.checked_sub(item.to_string().chars().count() + 1).map(|left| room = left).is_some()
    };
    let shown: Vec<_> = items.into_iter().skip(offset).take(limit).take_while(fits).collect();
    let next = offset.saturating_add(shown.len());
    let mut pagination = json!({"total": total, "offset": offset, "limit": limit, "has_more": next < total});
    if next < total {
        pagination["next_offset"] = next.into();
    }
    json!({name: shown, "pagination": pagination})
}
