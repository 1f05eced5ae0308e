//! Gives cookies to a browser, and reads back which it has taken.

use std::time::UNIX_EPOCH;

use crate::browser::answer::LoadedState;
use crate::engine::{ContextId, Cookie, Engine};
use crate::error::Result;

/// Whether one would replace the other, if both were in the same partition.
pub(super) fn are_namesakes(a: &Cookie, b: &Cookie) -> bool {
    (&a.name, &a.path, a.domain.trim_start_matches('.'))
        == (&b.name, &b.path, b.domain.trim_start_matches('.'))
}

pub(super) async fn set(
    engine: &dyn Engine,
    context: Option<&ContextId>,
    cookies: Vec<Cookie>,
) -> Result<LoadedState> {
    let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
    let (fresh, expired): (Vec<_>, _) =
        cookies.into_iter().partition(|cookie| cookie.expires.is_none_or(|at| at > now));
    // One cookie that the browser will not take fails them all.
    if engine.set_cookies(context, &fresh).await.is_err() {
        for cookie in fresh.chunks(1) {
            let _ = engine.set_cookies(context, cookie).await;
        }
    }
    let held = engine.cookies(context).await?;
    let mut loaded = LoadedState {
        expired: expired.into_iter().map(|cookie| cookie.name).collect(),
        ..LoadedState::default()
    };
    for cookie in fresh {
        let is_in = |partition| {
            held.iter().any(|other| {
                are_namesakes(other, &cookie)
                    && other.value == cookie.value
                    && other.partition.as_ref() == partition
            })
        };
        match (is_in(cookie.partition.as_ref()), is_in(None)) {
            (true, _) => loaded.cookies += 1,
            (false, true) => {
                loaded.cookies += 1;
                loaded.unpartitioned.push(cookie.name);
            }
            (false, false) => loaded.refused.push(cookie.name),
        }
    }
    Ok(loaded)
}
