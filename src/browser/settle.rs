//! Waits for what an action was seen to start, and for nothing else.

use std::time::Duration;

use futures::FutureExt;
use serde::Deserialize;
use serde_json::json;
use tokio::time::{Instant, timeout};

use super::Actor;
use super::actor::Baseline;
use super::live::{News, State};
use super::mirror::Look;
use crate::content::text::{clip, quote_clipped};
use crate::engine::FrameId;
use crate::error::Result;

pub const SETTLE_WITHIN: Duration = Duration::from_secs(3);
/// How long a document that changed by a timer must then stay as it is.
const QUIET: Duration = Duration::from_millis(70);
/// A document that is hidden, or may not run scripts, draws no frames.
pub const FRAME_PATIENCE: Duration = Duration::from_millis(100);
const POLL: Duration = Duration::from_millis(20);
/// A browser that takes longer over a pulse is busy, and the page's timers and requests wait with it.
const PROMPT_PULSE: Duration = Duration::from_millis(50);
const MOST_MADE_UP: Duration = Duration::from_secs(1);
/// A `mailto:` link asks for a navigation that never starts.
const INTENT_PATIENCE: Duration = Duration::from_millis(300);
const NEW_TAB_PATIENCE: Duration = Duration::from_millis(1000);
/// Frames are mostly advertisements.
const FRAME_LOAD_PATIENCE: Duration = Duration::from_millis(1500);

#[derive(Clone, Copy, Default, Deserialize)]
pub struct Pulse {
    /// Counts the mutations since the action.
    pub changes: u64,
    /// One came while this pulse waited for a frame.
    stirred: bool,
    pub animating: bool,
    parsing: bool,
}

/// Names for what the action started and has not ended.
fn outstanding(state: &State, since: &Baseline) -> Vec<String> {
    let short = |url: &str| clip(&state.masker.url(url), 100).into_owned();
    let requests = state.network.expected(since.requests, since.at);
    let mut names: Vec<_> =
        requests.map(|entry| format!("{} {}", entry.request.method, short(&entry.request.url))).collect();
    names.extend(state.downloads.values().map(|name| format!("the download {}", quote_clipped(name, 80))));
    let fresh = |at: &Instant, patience| at.elapsed() < patience;
    let opening = |news: &News| matches!(news, News::Popup(popup) if popup.read(is_opening));
    let waits = [
        (
            "a frame",
            state.loading_frames.values().any(|at| *at >= since.at && fresh(at, FRAME_LOAD_PATIENCE)),
        ),
        ("a navigation", state.intent.is_some_and(|at| fresh(&at, INTENT_PATIENCE))),
        ("a new tab", state.new_tab_intent.is_some_and(|at| fresh(&at, NEW_TAB_PATIENCE))),
        ("a new tab", fresh(&since.at, NEW_TAB_PATIENCE) && state.news.iter().any(opening)),
    ];
    names.extend(waits.into_iter().filter(|(_, waiting)| *waiting).map(|(name, _)| name.to_owned()));
    names
}

fn is_opening(popup: &State) -> bool {
    popup.lost.is_none()
        && popup.dialog.is_none()
        && (popup.url.is_empty() || popup.navigating.is_some() || !popup.downloads.is_empty())
}

impl Actor {
    /// `None` if the document is being left.
    async fn pulse(&mut self, frames: &[FrameId], wait_for_frame: bool) -> Result<Option<Pulse>> {
        self.check_alive()?;
        let world = self.world.clone();
        let one = async |frame: &FrameId| {
            if wait_for_frame
                && let Ok(pulse) =
                    timeout(FRAME_PATIENCE, world.call(frame, "pulse", json!({"frame": true}))).await
            {
                return pulse;
            }
            world.call::<Pulse>(frame, "pulse", json!({"frame": false})).await
        };
        let top = self.page.main_frame();
        // A frame that is being replaced, or hangs, has nothing to say.
        let inner =
            futures::future::join_all(frames.iter().map(|frame| timeout(3 * FRAME_PATIENCE, one(frame))));
        let (all, inner) = futures::join!(self.unless_leaving(one(&top)), inner);
        let merge = |all: Pulse, one: Pulse| Pulse {
            changes: all.changes + one.changes,
            stirred: all.stirred || one.stirred,
            animating: all.animating || one.animating,
            parsing: all.parsing || one.parsing,
        };
        Ok(all?.map(|all| inner.into_iter().flatten().flatten().fold(all, merge)))
    }

    /// Whether the page was at rest when it was last read: a frame has passed since the input, and nothing
    /// has changed, is moving or is awaited. Reading first fills the wait for that frame.
    pub(super) async fn was_at_rest(&mut self, since: &Baseline) -> Result<bool> {
        let is_calm = |state: &State| {
            state.navigating.is_none()
                && state.commits == since.commits
                && state.network.total == since.requests
                && outstanding(state, since).is_empty()
        };
        if self.mirror.documents().len() > 1 || !self.live.read(is_calm) {
            return Ok(false);
        }
        let pulse =
            self.ask::<Pulse>(self.mirror.top.id, "pulse", json!({"frame": true, "sinceInput": true}));
        let pulse = self.unless_leaving(pulse).shared();
        // The pulse leaves right behind the survey, but its time runs only once the reading is done.
        let looking = self.look_unless_leaving(Look { thorough: true, ..Look::default() });
        if !futures::join!(looking, async { pulse.clone().now_or_never() }).0? {
            return Ok(false);
        }
        let Ok(pulse) = timeout(FRAME_PATIENCE, pulse).await else { return Ok(false) };
        let is_still = |pulse: Pulse| {
            !pulse.animating && !pulse.parsing && pulse.changes == self.mirror.top.seen.changes
        };
        Ok(pulse?.is_some_and(is_still) && self.live.read(is_calm))
    }

    /// Gives names for what was still under way at the deadline. `frames` are watched besides the top one.
    pub(super) async fn settle(
        &mut self,
        since: &Baseline,
        frames: &[FrameId],
        deadline: &mut Instant,
    ) -> Result<Vec<String>> {
        let mut dialogs = since.dialogs;
        let mut quiet_at = Instant::now();
        // `None` while a change is to be expected: right after the input, a response or a navigation.
        let mut changes = None;
        loop {
            // The time that a dialog was open is not the page's.
            if std::mem::replace(&mut dialogs, self.live.read(|state| state.dialogs_opened)) != dialogs {
                *deadline = Instant::now() + SETTLE_WITHIN;
            }
            if !self.live.until_by(*deadline, |state| state.navigating.is_none()).await {
                if self.live.read(|state| state.dialogs_opened) != dialogs {
                    continue;
                }
                return Ok(self.live.read(|state| {
                    state.navigating.iter().map(|url| clip(&state.masker.location(url), 200).into()).collect()
                }));
            }
            let was_waiting = self.live.read(|state| !outstanding(state, since).is_empty());
            let requests = self.live.read(|state| state.network.total);
            let Some(pulse) = self.pulse(frames, true).await? else {
                changes = None;
                if Instant::now() >= *deadline {
                    return Ok(vec!["the page".into()]);
                }
                tokio::time::sleep(Duration::from_millis(2)).await;
                continue;
            };
            let now = Instant::now();
            if pulse.stirred
                || pulse.animating
                || changes.replace(pulse.changes).is_some_and(|earlier| earlier != pulse.changes)
            {
                quiet_at = now + QUIET;
            }
            let mut names = self.live.read(|state| outstanding(state, since));
            // An answer that came during the pulse may not have been drawn yet.
            let answered = names.is_empty()
                && (was_waiting
                    || self.live.read(|state| state.network.since(requests, since.at).next().is_some()));
            let waiting = !names.is_empty();
            let others = [
                ("the document", pulse.parsing),
                ("an animation", pulse.animating),
                ("changes to the page", now < quiet_at),
            ];
            names.extend(others.into_iter().filter(|(_, busy)| *busy).map(|(name, _)| name.to_owned()));
            if (names.is_empty() && !answered) || now >= *deadline {
                return Ok(names);
            }
            if waiting {
                let done = |state: &State| state.navigating.is_some() || outstanding(state, since).is_empty();
                self.live.until_by((now + 3 * POLL).min(*deadline), done).await;
            }
            if waiting || answered {
                changes = None;
            }
        }
    }

    /// Waits for any sign of life. False if none came by `until`, not counting time that the browser was busy.
    pub(super) async fn linger(
        &mut self,
        frames: &[FrameId],
        mut until: Instant,
        deadline: Instant,
    ) -> Result<bool> {
        let signs = |state: &State| {
            (
                state.network.total,
                state.arrivals,
                state.navigating.is_some(),
                state.news.len(),
                state.downloads.len(),
                state.console.total,
            )
        };
        let before = self.live.read(signs);
        let latest = (until + MOST_MADE_UP).min(deadline);
        let mut changes = None;
        loop {
            let asked = Instant::now();
            let Some(pulse) = self.pulse(frames, false).await? else { return Ok(true) };
            if changes
                .replace(pulse.changes)
                .is_some_and(|earlier| earlier != pulse.changes || pulse.animating)
            {
                return Ok(true);
            }
            until = (until + asked.elapsed().saturating_sub(PROMPT_PULSE)).min(latest);
            let now = Instant::now();
            if self.live.until_by((now + POLL).min(until), |state| signs(state) != before).await {
                return Ok(true);
            }
            if now >= until {
                return Ok(false);
            }
        }
    }
}
