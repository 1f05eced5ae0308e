//! Waits for what an action was seen to start, and for nothing else.

use std::time::Duration;

use futures::FutureExt;
use futures::future::join_all;
use tokio::time::{Instant, sleep, timeout};

use super::{Action, Baseline, Pending, RequestLine, Scope, patience};
use crate::browser::page::replies::Pulse;
use crate::browser::page::{FrameHelper, Look, Reach, TreeCache};
use crate::browser::tab::{Loading, TabFacts};
use crate::content::text::PAGE_CHARS;
use crate::error::Result;
use crate::timing::TIMING;

/// Samples the page until it is at rest and has been read, and then for as long as [`patience`] gives it to do more.
/// What was still under way at the limit is left in `action.pending`.
pub(super) async fn settle(tree: &mut TreeCache, action: &mut Action) -> Result<()> {
    let (sent, tab, since) = (Instant::now(), tree.tab().clone(), &action.before.clone());
    let mut sampler = Sampler::new(since, Policy::of(tree, action));
    // The time that a dialog or a question was open is not the page's.
    let deadline = || tab.free_since(sent) + TIMING.settle_limit;
    let (mut lingers_until, mut first_read, mut busy) = (None, None, Duration::ZERO);
    loop {
        tab.check_alive()?;
        let (asked, is_late) = (Instant::now(), Instant::now() >= deadline());
        let probe = if lingers_until.is_some() { Some(Probe::AtOnce) } else { sampler.next_probe(tree) };
        let Some(probe) = probe.or(is_late.then_some(Probe::AfterFrame)) else {
            // Some waits end by time, and not by an event.
            tab.until_by(asked + TIMING.settle_poll, |facts| awaited(facts, since).is_empty()).await;
            continue;
        };
        let is_at_rest = sampler.sample(tree, probe, &mut action.pending).await?;
        let look = sampler.look(tree);
        if !is_at_rest && Instant::now() >= deadline() {
            return tree.refresh_unless_leaving(look).await.map(drop);
        } else if !is_at_rest {
            lingers_until = None;
            continue;
        } else if let Some(until) = lingers_until {
            busy += asked.elapsed().saturating_sub(TIMING.busy_browser);
            if Instant::now() >= deadline().min(until + busy.min(TIMING.busy_browser_allowance)) {
                // Another frame may have changed unwatched.
                return tree.refresh_unless_leaving(Look::reaching(look.reach)).await.map(drop);
            }
        } else {
            let has_read = probe == Probe::WithRead || tree.refresh_unless_leaving(look).await?;
            // Firefox may tell of a request only after the page has been seen at rest.
            if (!has_read || tab.read(|facts| sampler.has_news(facts))) && !is_late {
                continue;
            }
            action.prepare_diff(tree).await?;
            let (patience, now) = (patience(tree, action), Instant::now());
            // A slow answer gets as long to be drawn as the input did.
            let answered = tab.read(|facts| facts.network.last_answer(since.requests, since.at));
            // A busy browser may have used up the time before anything could be seen.
            let earliest = *first_read.get_or_insert(now) + patience / 2;
            let until = (answered.map_or(sent, |at| at.max(sent)) + patience).max(earliest).min(deadline());
            if now >= until {
                return Ok(());
            }
            lingers_until = Some(until);
        }
        let end = lingers_until.map(|until| until + busy.min(TIMING.busy_browser_allowance));
        let next = Instant::now() + TIMING.settle_poll;
        tab.until_by(end.map_or(next, |end| end.min(next)), |facts| sampler.has_news(facts)).await;
    }
}

/// Reads the tree, and tells whether the page was at rest: a frame has passed since the input, and nothing
/// has changed, is moving or is awaited.
pub async fn was_at_rest(tree: &mut TreeCache, since: &Baseline) -> Result<bool> {
    let is_idle = |facts: &TabFacts| facts.network.total == since.requests && facts.side.untold.is_empty();
    let mut sampler = Sampler::new(since, Policy { iframe: None, whole_page: false, early_reads: 1 });
    Ok(tree.tab().read(is_idle)
        && sampler.next_probe(tree) == Some(Probe::WithRead)
        && sampler.sample(tree, Probe::WithRead, &mut Vec::new()).await?
        && tree.tab().read(is_idle))
}

/// How the page is watched after one action.
struct Policy {
    /// Watched besides the top document.
    iframe: Option<FrameHelper>,
    /// The answer shows the page, and not its changes.
    whole_page: bool,
    /// How often the tree may be read before the page is known to be at rest, which is wasted if it is not.
    early_reads: u8,
}

impl Policy {
    fn of(tree: &TreeCache, action: &Action) -> Self {
        let route = action.subject.and_then(|key| tree.route(key.doc).ok());
        let iframe =
            route.filter(|route| !route.owners.is_empty()).map(|route| tree.helper().in_frame(&route.frame));
        let whole_page = action.scope == Scope::Page;
        // An input has one for itself, and one for the answer to its request.
        Self { iframe, whole_page, early_reads: if whole_page { 1 } else { 2 } }
    }
}

/// How a sample is taken.
#[derive(Clone, Copy, PartialEq)]
enum Probe {
    AtOnce,
    AfterFrame,
    /// After a frame, the wait for which is used to read the tree.
    WithRead,
}

/// What a sample is compared with.
struct Sampler<'a> {
    since: &'a Baseline,
    policy: Policy,
    progress: Option<Progress>,
    /// The count of the top document that was sampled last, and whether it had been parsed.
    document: (u64, bool),
    /// `None` while a change is to be expected: right after the input, a response or a navigation.
    changes: Option<u64>,
    quiet_at: Instant,
}

impl<'a> Sampler<'a> {
    fn new(since: &'a Baseline, policy: Policy) -> Self {
        Self {
            since,
            policy,
            progress: None,
            document: (since.commits, true),
            changes: None,
            quiet_at: since.at,
        }
    }

    fn look(&self, tree: &TreeCache) -> Look {
        let is_new = tree.tab().read(|facts| facts.navigation.commits != self.since.commits);
        let reach = if is_new || self.policy.whole_page { Reach::Chars(PAGE_CHARS) } else { Reach::Known };
        Look { reach, ..Look::thorough() }
    }

    fn has_news(&self, facts: &TabFacts) -> bool {
        self.progress != Some(progress(facts, self.since))
    }

    /// `None` while the tab's events alone show that it is loading.
    fn next_probe(&mut self, tree: &TreeCache) -> Option<Probe> {
        // A change in another frame would not show that an early read is outdated.
        let may_read =
            self.policy.early_reads > 0 && self.policy.iframe.is_none() && tree.documents().len() == 1;
        tree.tab().read(|facts| {
            self.changes = self.changes.filter(|_| !self.has_news(facts));
            match self.document {
                _ if facts.navigation.is_leaving() => None,
                (commits, _) if commits != facts.navigation.commits => Some(Probe::AtOnce),
                (_, false) => Some(Probe::AfterFrame),
                _ if !awaited(facts, self.since).is_empty() => None,
                _ if may_read && self.changes.is_none() && Instant::now() >= self.quiet_at => {
                    Some(Probe::WithRead)
                }
                _ => Some(Probe::AfterFrame),
            }
        })
    }

    /// Whether the page is at rest. `pending` becomes what is known to be under way.
    async fn sample(
        &mut self,
        tree: &mut TreeCache,
        probe: Probe,
        pending: &mut Vec<Pending>,
    ) -> Result<bool> {
        let (tab, since, top) = (tree.tab().clone(), self.since, tree.helper().in_top_frame());
        let (commits, requests) = tab.read(|facts| (facts.navigation.commits, facts.network.total));
        let follows_input = self.progress.is_none() && requests == since.requests;
        if probe != Probe::AtOnce {
            self.progress = Some(tab.read(|facts| progress(facts, since)));
        }
        let pulse = if probe == Probe::WithRead {
            self.policy.early_reads -= 1;
            let pulse = tab.unless_leaving(top.pulse(true, follows_input)).shared();
            // The pulse is sent right behind the read, but its time runs only once the read is done.
            let reading = tree.refresh_unless_leaving(self.look(tree));
            let has_read = futures::join!(reading, async { pulse.clone().now_or_never() }).0?;
            self.changes = Some(tree.top().summary.changes);
            timeout(TIMING.animation_frame, pulse).await.unwrap_or(Ok(None))?.filter(|_| has_read)
        } else {
            // A frame that is being replaced, or hangs, has nothing to say.
            let inner =
                self.policy.iframe.iter().map(|one| timeout(3 * TIMING.animation_frame, pulse(one, probe)));
            let (top, inner) = futures::join!(tab.unless_leaving(pulse(&top, probe)), join_all(inner));
            top?.map(|top| inner.into_iter().flatten().flatten().fold(top, merge))
        };
        *pending = tab.read(|facts| awaited(facts, since));
        let (earlier, now) = (self.changes.take(), Instant::now());
        let Some(pulse) = pulse else {
            pending.extend(pending.is_empty().then_some(Pending::Page));
            sleep(TIMING.document_swap).await;
            return Ok(false);
        };
        let changed = earlier.is_some_and(|earlier| earlier != pulse.changes);
        if pulse.animating || (probe == Probe::AfterFrame && (changed || pulse.stirred)) {
            self.quiet_at = now + TIMING.settle_quiet;
        }
        pending.extend(pulse.parsing.then_some(Pending::Parsing));
        pending.extend(pulse.animating.then_some(Pending::Animation));
        pending.extend((now < self.quiet_at).then_some(Pending::Mutations));
        let is_at_rest = pending.is_empty() && !changed && !tab.read(|facts| self.has_news(facts));
        self.changes = (is_at_rest || probe == Probe::AfterFrame).then_some(pulse.changes);
        self.document = (commits, !pulse.parsing);
        Ok(is_at_rest)
    }
}

async fn pulse(helper: &FrameHelper, probe: Probe) -> Result<Pulse> {
    if probe == Probe::AfterFrame
        && let Ok(pulse) = timeout(TIMING.animation_frame, helper.pulse(true, false)).await
    {
        return pulse;
    }
    helper.pulse(false, false).await
}

fn merge(one: Pulse, other: Pulse) -> Pulse {
    Pulse {
        changes: one.changes + other.changes,
        stirred: one.stirred || other.stirred,
        animating: one.animating || other.animating,
        parsing: one.parsing || other.parsing,
    }
}

/// What the action has started, and is still worth waiting for.
fn awaited(facts: &TabFacts, since: &Baseline) -> Vec<Pending> {
    let pending = |loading| match loading {
        Loading::Page(url) => Some(Pending::Destination(facts.masker.location(url))),
        Loading::Request(entry) => Some(Pending::Request(RequestLine::of(entry, &facts.masker))),
        Loading::Download(name) => Some(Pending::Download(name.into())),
        Loading::Frame { began } => (began.elapsed() < TIMING.iframe_load).then_some(Pending::Frame),
        Loading::Navigation => Some(Pending::Navigation),
        Loading::NewTab => Some(Pending::NewTab),
    };
    facts.loading(Some((since.requests, since.at))).into_iter().filter_map(pending).collect()
}

/// Changes when the page gets something new to draw, or shows a reaction beside its tree.
type Progress = ([u64; 2], [usize; 3], [bool; 3]);

fn progress(facts: &TabFacts, since: &Baseline) -> Progress {
    let TabFacts { navigation, dialogs, network, side, console, .. } = facts;
    let requests = network.documents_since(since.requests).chain(network.since(since.requests, since.at));
    let has_thrown = console.uncaught_since(since.messages).next().is_some();
    (
        [navigation.commits, dialogs.total],
        [requests.count(), network.streaming(since.requests).count(), side.untold.len()],
        [awaited(facts, since).is_empty(), navigation.url == since.url, has_thrown],
    )
}
