//! Waits for what an action was seen to start, and for nothing else.

use futures::FutureExt;
use futures::future::join_all;
use tokio::time::{Instant, sleep, timeout};

use super::{Baseline, Pending, RequestLine};
use crate::browser::page::replies::Pulse;
use crate::browser::page::{FrameHelper, Look, TreeCache};
use crate::browser::tab::{TabFacts, Untold};
use crate::error::Result;
use crate::timing::TIMING;

/// What the action started and has not ended.
pub(super) fn outstanding(facts: &TabFacts, since: &Baseline) -> Vec<Pending> {
    let requests = facts.network.expected(since.requests, since.at);
    let mut pending: Vec<_> =
        requests.map(|entry| Pending::Request(RequestLine::of(entry, &facts.masker))).collect();
    pending.extend(facts.side.downloads_since(since.at).cloned().map(Pending::Download));
    let navigation = &facts.navigation;
    let is_fresh = |at: Instant, patience| at.elapsed() < patience;
    let opens = |untold: &Untold| matches!(untold, Untold::Popup(popup) if popup.read(is_opening));
    let loads = |&at: &Instant| at >= since.at && is_fresh(at, TIMING.iframe_load);
    let awaits_tab = navigation.new_tab_intent.is_some_and(|at| is_fresh(at, TIMING.new_tab))
        || (is_fresh(since.at, TIMING.new_tab) && facts.side.untold.iter().any(opens));
    pending.extend(chosen([
        (Pending::Frame, navigation.loading_frames.values().any(loads)),
        (Pending::Navigation, navigation.intent.is_some_and(|at| is_fresh(at, TIMING.navigation_intent))),
        (Pending::NewTab, awaits_tab),
    ]));
    pending
}

fn chosen(all: [(Pending, bool); 3]) -> impl Iterator<Item = Pending> {
    all.into_iter().filter_map(|(pending, applies)| applies.then_some(pending))
}

fn is_opening(popup: &TabFacts) -> bool {
    let navigation = &popup.navigation;
    popup.lost.is_none()
        && popup.dialogs.current().is_none()
        && (navigation.url.is_empty() || navigation.is_leaving())
}

/// The pulse of the top document and of `iframe` together. `None` if the top one is being left.
async fn pulse(
    tree: &TreeCache,
    iframe: Option<&FrameHelper>,
    wait_for_frame: bool,
) -> Result<Option<Pulse>> {
    tree.tab().check_alive()?;
    let one = async |helper: &FrameHelper| {
        if wait_for_frame && let Ok(pulse) = timeout(TIMING.animation_frame, helper.pulse(true, false)).await
        {
            return pulse;
        }
        helper.pulse(false, false).await
    };
    let top = tree.helper().in_top_frame();
    // A frame that is being replaced, or hangs, has nothing to say.
    let inner = join_all(iframe.map(|iframe| timeout(3 * TIMING.animation_frame, one(iframe))));
    let (all, inner) = futures::join!(tree.tab().unless_leaving(one(&top)), inner);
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
pub async fn was_at_rest(tree: &mut TreeCache, since: &Baseline) -> Result<bool> {
    read_at_rest(tree, since, (since.commits, since.requests), Look::thorough()).await
}

/// The same, once the action's requests have been answered. False at once if it has started none, or more than those.
pub(super) async fn was_at_rest_once_answered(
    tree: &mut TreeCache,
    since: &Baseline,
    deadline: Instant,
) -> Result<bool> {
    let awaits_answer = |facts: &TabFacts| {
        let pending = outstanding(facts, since);
        !pending.is_empty()
            && pending.iter().all(|one| matches!(one, Pending::Request(_)))
            && !facts.navigation.is_leaving()
            && facts.dialogs.total == since.dialogs
    };
    let tab = tree.tab().clone();
    let until = (Instant::now() + TIMING.quick_answer).min(deadline);
    if !tab.read(awaits_answer) || !tab.until_by(until, |facts| !awaits_answer(facts)).await {
        return Ok(false);
    }
    let requests = tab.read(|facts| facts.network.total);
    read_at_rest(tree, since, (since.commits, requests), Look::thorough()).await
}

/// The same for a page that has just been opened. False at once if it is still being parsed.
pub(super) async fn arrived_at_rest(tree: &mut TreeCache, since: &Baseline, look: Look) -> Result<bool> {
    let is_new = tree.tab().read(|facts| facts.navigation.commits != since.commits);
    if !is_new || pulse(tree, None, false).await?.is_none_or(|pulse| pulse.parsing) {
        return Ok(false);
    }
    let counts = tree.tab().read(|facts| (facts.navigation.commits, facts.network.total));
    read_at_rest(tree, since, counts, look).await
}

/// The page is not at rest if it gets past these counts of documents and requests.
async fn read_at_rest(
    tree: &mut TreeCache,
    since: &Baseline,
    (commits, requests): (u64, u64),
    look: Look,
) -> Result<bool> {
    let is_calm = |facts: &TabFacts| {
        !facts.navigation.is_leaving()
            && facts.navigation.commits == commits
            && facts.network.total == requests
            && outstanding(facts, since).is_empty()
    };
    let tab = tree.tab().clone();
    if tree.documents().len() > 1 || !tab.read(is_calm) {
        return Ok(false);
    }
    let follows_input = (commits, requests) == (since.commits, since.requests);
    let top = tree.helper().in_top_frame();
    let pulse = tab.unless_leaving(top.pulse(true, follows_input)).shared();
    // The pulse is sent right behind the read, but its time runs only once the read is done.
    let reading = tree.refresh_unless_leaving(look);
    if !futures::join!(reading, async { pulse.clone().now_or_never() }).0? {
        return Ok(false);
    }
    let Ok(pulse) = timeout(TIMING.animation_frame, pulse).await else { return Ok(false) };
    let is_still =
        |pulse: Pulse| !pulse.animating && !pulse.parsing && pulse.changes == tree.top().summary.changes;
    Ok(pulse?.is_some_and(is_still) && tab.read(is_calm))
}

/// Gives what was still under way at the deadline. `iframe` is watched besides the top document.
pub(super) async fn settle(
    tree: &TreeCache,
    since: &Baseline,
    iframe: Option<&FrameHelper>,
    deadline: &mut Instant,
) -> Result<Vec<Pending>> {
    let tab = tree.tab();
    let mut dialogs = since.dialogs;
    let mut quiet_at = Instant::now();
    // `None` while a change is to be expected: right after the input, a response or a navigation.
    let mut changes = None;
    loop {
        // The time that a dialog was open is not the page's.
        if std::mem::replace(&mut dialogs, tab.read(|facts| facts.dialogs.total)) != dialogs {
            *deadline = Instant::now() + TIMING.settle_limit;
        }
        if !tab.until_by(*deadline, |facts| !facts.navigation.is_leaving()).await {
            if tab.read(|facts| facts.dialogs.total) != dialogs {
                continue;
            }
            return Ok(tab.read(|facts| {
                let destination = facts.navigation.destination.iter();
                destination.map(|url| Pending::Destination(facts.masker.location(url))).collect()
            }));
        }
        let was_waiting = tab.read(|facts| !outstanding(facts, since).is_empty());
        let requests = tab.read(|facts| facts.network.total);
        let pulse = pulse(tree, iframe, true).await?;
        if tab.read(|facts| facts.dialogs.total) != dialogs {
            continue;
        }
        let Some(pulse) = pulse else {
            changes = None;
            if Instant::now() >= *deadline {
                return Ok(vec![Pending::Page]);
            }
            sleep(TIMING.document_swap).await;
            continue;
        };
        let now = Instant::now();
        if pulse.stirred
            || pulse.animating
            || changes.replace(pulse.changes).is_some_and(|earlier| earlier != pulse.changes)
        {
            quiet_at = now + TIMING.settle_quiet;
        }
        let mut pending = tab.read(|facts| outstanding(facts, since));
        let waiting = !pending.is_empty();
        // An answer that came during the pulse may not have been drawn yet.
        let answered = !waiting
            && (was_waiting || tab.read(|facts| facts.network.since(requests, since.at).next().is_some()));
        pending.extend(chosen([
            (Pending::Parsing, pulse.parsing),
            (Pending::Animation, pulse.animating),
            (Pending::Mutations, now < quiet_at),
        ]));
        if (pending.is_empty() && !answered) || now >= *deadline {
            return Ok(pending);
        }
        if waiting {
            let done =
                |facts: &TabFacts| facts.navigation.is_leaving() || outstanding(facts, since).is_empty();
            tab.until_by((now + 3 * TIMING.settle_poll).min(*deadline), done).await;
        }
        if waiting || answered {
            changes = None;
        }
    }
}

/// Waits for any sign of life. False if none came by `until`, not counting time that the browser was busy.
pub(super) async fn linger(
    tree: &TreeCache,
    iframe: Option<&FrameHelper>,
    mut until: Instant,
    deadline: Instant,
) -> Result<bool> {
    let signs = |facts: &TabFacts| {
        let TabFacts { navigation, side, network, console, .. } = facts;
        let going = (navigation.arrivals, navigation.is_leaving());
        (going, network.total, side.untold.len(), side.downloads.len(), console.total)
    };
    let before = tree.tab().read(signs);
    let latest = (until + TIMING.busy_browser_allowance).min(deadline);
    // What has changed since the page was read is a sign too.
    let mut changes = iframe.is_none().then_some(tree.top().summary.changes);
    loop {
        let asked = Instant::now();
        let Some(pulse) = pulse(tree, iframe, false).await? else { return Ok(true) };
        if changes.replace(pulse.changes).is_some_and(|earlier| earlier != pulse.changes || pulse.animating) {
            return Ok(true);
        }
        until = (until + asked.elapsed().saturating_sub(TIMING.busy_browser)).min(latest);
        let now = Instant::now();
        if tree.tab().until_by((now + TIMING.settle_poll).min(until), |facts| signs(facts) != before).await {
            return Ok(true);
        }
        if now >= until {
            return Ok(false);
        }
    }
}
