//! Loading a URL, and moving through history.

use std::time::Duration;

use tokio::time::{Instant, timeout};
use url::Url;

use super::Context;
use crate::browser::failure::{Refusal, Result};
use crate::browser::outcome::{Action, Baseline, Finding, Movement, Operation, Scope, Shortfall, Stay};
use crate::browser::page::TreeCache;
use crate::browser::tab::{TabFacts, TabState};
use crate::content::text::clip;
use crate::error::Error;
use crate::timing::TIMING;

pub enum Destination {
    Url(Url),
    Back,
    Forward,
    Reload,
}

/// A script that does not return would keep its page from being left.
pub async fn end_stuck_script(tree: &TreeCache) {
    let may_hang = tree
        .tab()
        .read(|facts| facts.navigation.commits > 0 && !facts.navigation.is_leaving() && !facts.crashed);
    if may_hang && !tree.helper().responds().await {
        let _ = timeout(TIMING.navigation_start, tree.helper().page().interrupt()).await;
    }
}

pub async fn navigate(cx: &mut Context<'_>, to: &Destination) -> Result<Action> {
    let action = start(cx, to).await?;
    Ok(cx.settled(action).await?)
}

/// Opens a URL for a tool that reads it. Gives the action only if it failed to bring a page.
pub async fn visit(cx: &mut Context<'_>, url: Url) -> Result<Option<Action>> {
    let mut action = navigate(cx, &Destination::Url(url)).await?;
    if let Operation::Stayed(stay) = action.operation {
        return Ok(Some(action.missed(Shortfall::NoPage(stay))));
    }
    // A page that is still busy has had its time.
    if action.pending.is_empty() && await_timers(cx.tree).await {
        action = cx.settled(action).await?;
    }
    action.check_arrival(cx.tree)?;
    Ok(None)
}

/// Lets the short timers of a new page fire. False if it has set none.
async fn await_timers(tree: &TreeCache) -> bool {
    if !tree.top().summary.scripted {
        return false;
    }
    let [sparse, full] = [TIMING.timers_of_sparse_page, TIMING.timers_of_full_page];
    let helper = tree.in_top();
    let waiting = helper.await_timers(sparse.as_millis() as f64, full.as_millis() as f64);
    let outcome = timeout(sparse + TIMING.page_response, tree.tab().unless_leaving(waiting)).await;
    !matches!(outcome, Ok(Ok(Some(false)) | Err(_)))
}

/// Returns once the new document has begun to arrive.
async fn start(cx: &Context<'_>, to: &Destination) -> Result<Action> {
    let (action, tab) = (cx.begin(Operation::Nothing), cx.tree.tab());
    let before = &action.before;
    let (arrivals, untold) = tab.read(|facts| (facts.navigation.arrivals, facts.side.untold.len()));
    let movement = set_out(cx.tree, to, before).await?;
    let has_started =
        |facts: &TabFacts| facts.navigation.is_leaving() || facts.navigation.arrivals != arrivals;
    tab.until_by(Instant::now() + TIMING.navigation_start, has_started).await;
    tab.until(|facts| !facts.navigation.is_leaving()).await;
    let has_moved =
        |facts: &TabFacts| facts.navigation.commits != before.commits || facts.navigation.url != before.url;
    let is_same_fragment =
        matches!(to, Destination::Url(url) if url.fragment().is_some() && url.as_str() == before.url);
    let (declined, status) = tab.read(|facts| {
        let document = facts.network.documents_since(before.requests).next_back();
        (facts.dialogs.total != before.dialogs, document.and_then(|entry| entry.status))
    });
    let downloads = |facts: &TabFacts| {
        facts.side.downloads_since(before.at).next().is_some() || facts.side.untold.len() != untold
    };
    // Chromium calls a navigation ended before it restores a page from its back/forward cache.
    if !is_same_fragment && !declined && status != Some(204) {
        let has_outcome = |facts: &TabFacts| has_moved(facts) || downloads(facts);
        tab.until_by(Instant::now() + TIMING.navigation_start, has_outcome).await;
    }
    if is_same_fragment || tab.read(has_moved) {
        return Ok(Action {
            operation: Operation::Navigated(movement),
            scope: Scope::Page,
            ..action.reached()
        });
    }
    let (stay, finding) = match to {
        _ if declined => (Stay::Declined, Finding::AtLimit),
        _ if status != Some(204) && tab.read(downloads) => (Stay::Download, Finding::Reached),
        Destination::Url(url) => {
            let reason = status.map_or("the browser called the navigation off".into(), |status| {
                format!("the answer was {status}, with no page")
            });
            return Err(Error::Navigation { url: clip(url.as_str(), 300).into(), reason }.into());
        }
        _ => (Stay::SameAddress, Finding::Delivered),
    };
    Ok(Action { operation: Operation::Stayed(stay), finding, linger: Duration::ZERO, ..action })
}

async fn set_out(tree: &TreeCache, to: &Destination, before: &Baseline) -> Result<Movement> {
    let (page, tab) = (tree.helper().page(), tree.tab());
    let outcome = match to {
        Destination::Url(url) => {
            let shown = tab.read(|facts| facts.masker.location(url.as_str()));
            page.navigate(url.as_str()).await.map(|()| Some(Movement::Opened { url: shown }))
        }
        Destination::Back => page.traverse(-1).await.map(|went| went.then_some(Movement::Back)),
        Destination::Forward => page.traverse(1).await.map(|went| went.then_some(Movement::Forward)),
        Destination::Reload => page.reload().await.map(|()| Some(Movement::Reloaded)),
    };
    match outcome {
        Ok(Some(movement)) => Ok(movement),
        Ok(None) if matches!(to, Destination::Back) => Err(Refusal::NoEarlierPage.into()),
        Ok(None) => Err(Refusal::NoLaterPage.into()),
        Err(Error::Navigation { url, reason }) => Err(explain_failure(tab, before, url, reason).await.into()),
        Err(other) => Err(other.into()),
    }
}

async fn explain_failure(tab: &TabState, before: &Baseline, url: String, reason: String) -> Error {
    // The browser's error page must not be taken for the outcome of the next call.
    tab.until_by(Instant::now() + TIMING.navigation_start, |facts| !facts.navigation.is_leaving()).await;
    let last_hop = tab
        .read(|facts| Some(facts.network.documents_since(before.requests).next_back()?.request.url.clone()));
    Error::Navigation {
        reason: tab.explain_failure(last_hop.as_ref().unwrap_or(&url)).unwrap_or(reason),
        url: tab.read(|facts| facts.masker.location(&url)),
    }
}
