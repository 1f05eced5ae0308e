//! Waiting until something holds.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::Context;
use crate::browser::failure::{Failure, Interruption, Result, Unmet};
use crate::browser::locate::match_selector;
use crate::browser::outcome::{Action, Baseline, Operation, Scope};
use crate::browser::page::{self, Look, TreeCache};
use crate::browser::tab::{Deadline, Loading, TabFacts};
use crate::content::address::UrlPattern;
use crate::content::caveat::Caveat;
use crate::content::matching::fold;
use crate::timing::TIMING;

/// All that are given must hold together.
pub struct Conditions {
    pub text: Option<String>,
    pub text_gone: Option<String>,
    pub selector: Option<String>,
    /// Part of the URL, in which `*` stands for anything.
    pub url: Option<String>,
    /// Nothing is loading.
    pub loaded: bool,
    pub timeout: Option<Duration>,
}

/// With no condition it waits for what is still loading, or with only a time, for that long.
pub async fn wait(cx: &mut Context<'_>, conditions: &Conditions, call: &Deadline) -> Result<Action> {
    let limit = conditions.timeout.unwrap_or(TIMING.wait_limit).min(call.with_margin().left());
    let deadline = Deadline::start(cx.tree.tab(), limit);
    let Conditions { text, text_gone, selector, url, loaded, timeout } = conditions;
    let has_none = !loaded && [text, text_gone, selector, url].iter().all(|condition| condition.is_none());
    if has_none {
        let ending = async {
            while timeout.is_some() || still_loading(cx.tree).await.is_some() {
                sleep(TIMING.wait_poll).await;
            }
        };
        deadline.race(ending).await;
        return catch_up(cx, Operation::Paused(deadline.spent())).await;
    }
    // The tree is still as the last call left it.
    let was_in =
        |gone: &String| cx.tree.outline().lines.iter().any(|line| fold(&line.name).contains(&fold(gone)));
    let mut was_shown = text_gone.as_ref().is_some_and(was_in);
    loop {
        let asked = Instant::now();
        match first_unmet(cx.tree, conditions, &mut was_shown).await? {
            None => return catch_up(cx, Operation::ConditionsHeld { after: deadline.spent() }).await,
            Some(condition) if deadline.left().is_zero() => {
                let mut caveats = page::caveats(cx.tree).await;
                caveats.retain(|caveat| {
                    caveat.hides_content() && !matches!(condition, Unmet::Loading | Unmet::Downloading(_))
                });
                let unmet = Interruption::Unmet { waited: deadline.spent(), condition, caveats };
                return Err(Failure::interrupted(unmet, None));
            }
            // A large page is left at least half of its time.
            Some(_) => sleep(TIMING.wait_poll.max(asked.elapsed()).min(deadline.left())).await,
        }
    }
}

/// An action without input, whose effect is what has happened since the last answer.
pub async fn catch_up(cx: &mut Context<'_>, operation: Operation) -> Result<Action> {
    let action = Action { linger: Duration::ZERO, ..Action::new(Baseline::of(cx.tree), operation, cx.pace) };
    Ok(Action { scope: Scope::SinceLastAnswer, ..cx.settled(action).await?.reached() })
}

async fn still_loading(tree: &TreeCache) -> Option<Unmet> {
    let tab = tree.tab();
    let unmet = |loading: Loading| {
        if let Loading::Download(name) = loading { Unmet::Downloading(name.into()) } else { Unmet::Loading }
    };
    if let Some(unmet) = tab.read(|facts| facts.loading(None).into_iter().map(unmet).next()) {
        return Some(unmet);
    }
    let pulse = tab.unless_leaving(tree.helper().in_top_frame().pulse(false, false)).await;
    pulse.is_ok_and(|pulse| pulse.is_none_or(|pulse| pulse.parsing)).then_some(Unmet::Loading)
}

/// Whether a text that is not on show may be in a part of the page that has not been read.
async fn may_be_unread(tree: &TreeCache, was_shown: bool) -> bool {
    page::caveats(tree).await.iter().any(|caveat| match caveat {
        Caveat::Loading | Caveat::FramesUnread(_) => true,
        // A text that went without a scroll is not among the rows that are not drawn.
        Caveat::PartOfList(_) => !was_shown,
        _ => false,
    })
}

/// `was_shown` is set once the text that is to go has been seen.
async fn first_unmet(
    tree: &mut TreeCache,
    conditions: &Conditions,
    was_shown: &mut bool,
) -> Result<Option<Unmet>> {
    if conditions.loaded
        && let Some(unmet) = still_loading(tree).await
    {
        return Ok(Some(unmet));
    }
    if !tree.refresh_unless_leaving(Look::default()).await? {
        return Ok(Some(Unmet::Loading));
    }
    if let Some(wanted) = &conditions.url
        && !tree.tab().read(|facts| UrlPattern::new(&format!("*{wanted}*")).matches(&facts.navigation.url))
    {
        return Ok(Some(Unmet::Url { actual: tree.tab().read(TabFacts::location), wanted: wanted.clone() }));
    }
    for (text, wanted) in [(&conditions.text, true), (&conditions.text_gone, false)] {
        let Some(text) = text else { continue };
        let answers = tree.in_every_document(|frame| frame.shows_text(text)).await?;
        if answers.is_empty() || answers.iter().any(|(_, shows)| *shows) != wanted {
            *was_shown |= !wanted;
            return Ok(Some(if wanted {
                Unmet::TextAbsent(text.clone())
            } else {
                Unmet::TextPresent(text.clone())
            }));
        }
    }
    if let Some(text) = &conditions.text_gone
        && may_be_unread(tree, *was_shown).await
    {
        return Ok(Some(Unmet::TextMayBeThere(text.clone())));
    }
    if let Some(selector) = &conditions.selector
        && !match_selector(tree, selector, 0).await?.iter().any(|(_, matches)| matches.shown)
    {
        return Ok(Some(Unmet::Selector(selector.clone())));
    }
    Ok(None)
}
