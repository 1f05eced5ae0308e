//! Waiting until something holds.

use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::Context;
use crate::browser::failure::{Failure, Interruption, Result, Unmet};
use crate::browser::locate::match_selector;
use crate::browser::outcome::{Action, Baseline, Deed, Scope};
use crate::browser::page::{Look, TreeCache};
use crate::browser::tab::{Deadline, TabFacts};
use crate::content::text::UrlGlob;
use crate::timing::TIMING;

/// All that are given must hold together.
pub struct Conditions {
    pub text: Option<String>,
    pub text_gone: Option<String>,
    pub selector: Option<String>,
    /// Part of the URL, in which `*` stands for anything.
    pub url: Option<String>,
    pub timeout: Option<Duration>,
}

/// With no condition it waits for what is still loading, or with only a time, for that long.
pub async fn wait(cx: &mut Context<'_>, conditions: &Conditions, call: &Deadline) -> Result<Action> {
    let limit = conditions.timeout.unwrap_or(TIMING.wait_limit).min(call.with_margin().left());
    let deadline = Deadline::start(cx.tree.tab(), limit);
    if let Conditions { text: None, text_gone: None, selector: None, url: None, timeout } = conditions {
        let is_loading = |facts: &TabFacts| {
            facts.navigation.is_leaving() || !facts.side.downloads.is_empty() || facts.network.is_busy()
        };
        deadline.race(cx.tree.tab().until(|facts| timeout.is_none() && !is_loading(facts))).await;
        return catch_up(cx, Deed::Paused(deadline.spent())).await;
    }
    loop {
        let asked = Instant::now();
        match first_unmet(cx.tree, conditions).await? {
            None => return catch_up(cx, Deed::ConditionsHeld { after: deadline.spent() }).await,
            Some(condition) if deadline.left().is_zero() => {
                return Err(Failure::interrupted(
                    Interruption::Unmet { waited: deadline.spent(), condition },
                    None,
                ));
            }
            // A large page is left at least half of its time.
            Some(_) => sleep(TIMING.wait_poll.max(asked.elapsed()).min(deadline.left())).await,
        }
    }
}

/// An action without input, whose effect is what has happened since the last answer.
pub async fn catch_up(cx: &mut Context<'_>, deed: Deed) -> Result<Action> {
    let action = Action { linger: Duration::ZERO, ..Action::new(Baseline::of(cx.tree), deed, cx.pace) };
    Ok(Action { scope: Scope::SinceLastAnswer, ..cx.settled(action).await?.reached() })
}

async fn first_unmet(tree: &mut TreeCache, conditions: &Conditions) -> Result<Option<Unmet>> {
    if !tree.refresh_unless_leaving(Look::default()).await? {
        return Ok(Some(Unmet::Loading));
    }
    if let Some(wanted) = &conditions.url
        && !tree.tab().read(|facts| UrlGlob::new(&format!("*{wanted}*")).matches(&facts.navigation.url))
    {
        return Ok(Some(Unmet::Url { actual: tree.tab().read(TabFacts::location), wanted: wanted.clone() }));
    }
    for (text, wanted) in [(&conditions.text, true), (&conditions.text_gone, false)] {
        let Some(text) = text else { continue };
        let answers = tree.in_every_document(|frame| frame.shows_text(text)).await?;
        if answers.is_empty() || answers.iter().any(|(_, shows)| *shows) != wanted {
            return Ok(Some(if wanted {
                Unmet::TextAbsent(text.clone())
            } else {
                Unmet::TextPresent(text.clone())
            }));
        }
    }
    if let Some(selector) = &conditions.selector
        && !match_selector(tree, selector).await?.iter().any(|(_, matches)| matches.shown)
    {
        return Ok(Some(Unmet::Selector(selector.clone())));
    }
    Ok(None)
}
