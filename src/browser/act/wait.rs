//! Waiting until something holds.

use std::time::Duration;

use serde_json::json;
use tokio::time::{Instant, sleep_until};

use crate::browser::live::State;
use crate::browser::mirror::Look;
use crate::browser::{Actor, Answer};
use crate::content::text::quote_clipped;
use crate::error::{Error, Result};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(30);

/// All that are given must hold together.
pub struct Conditions {
    pub text: Option<String>,
    pub text_gone: Option<String>,
    pub selector: Option<String>,
    pub url: Option<String>,
    pub timeout: Option<Duration>,
}

/// `pattern` is part of the URL, and `*` in it stands for anything.
fn url_matches(url: &str, pattern: &str) -> bool {
    pattern.split('*').try_fold(url, |rest, part| rest.split_once(part).map(|(_, rest)| rest)).is_some()
}

impl Actor {
    /// With no condition it waits for what is still loading, or with only a time, for that long.
    pub async fn wait(&mut self, conditions: &Conditions) -> Result<Answer> {
        let started = Instant::now();
        let deadline = (started + conditions.timeout.unwrap_or(DEFAULT_TIMEOUT)).min(self.last_moment());
        let Conditions { text: None, text_gone: None, selector: None, url: None, timeout } = conditions
        else {
            return self.wait_for(conditions, started, deadline).await;
        };
        let loading = |state: &State| {
            state.navigating.is_some() || !state.downloads.is_empty() || state.network.is_busy()
        };
        self.live.until_by(deadline, |state| timeout.is_none() && !loading(state)).await;
        self.catch_up(format!("waited {:.1} s", started.elapsed().as_secs_f64())).await
    }

    async fn wait_for(
        &mut self,
        conditions: &Conditions,
        started: Instant,
        deadline: Instant,
    ) -> Result<Answer> {
        loop {
            let asked = Instant::now();
            let unmet = self.unmet(conditions).await?;
            let waited = started.elapsed().as_secs_f64();
            match unmet {
                None => return self.catch_up(format!("it holds, after {waited:.1} s")).await,
                Some(unmet) if Instant::now() >= deadline => {
                    return Err(Error::Timeout(format!(
                        "Timed out after {waited:.1} s: {unmet}. Take a snapshot, or wait again."
                    )));
                }
                // A large page is left at least half of its time.
                Some(_) => sleep_until((Instant::now() + POLL.max(asked.elapsed())).min(deadline)).await,
            }
        }
    }

    /// The first condition that does not hold, in words.
    async fn unmet(&mut self, conditions: &Conditions) -> Result<Option<String>> {
        if !self.look_unless_leaving(Look::default()).await? {
            return Ok(Some("the page is still loading".into()));
        }
        let shown = |text: &str| quote_clipped(text, 100);
        if let Some(url) = &conditions.url
            && !self.live.read(|state| url_matches(&state.url, url))
        {
            return Ok(Some(format!(
                "the URL is {}, without {}",
                self.live.read(State::location),
                shown(url)
            )));
        }
        for (text, wanted, why) in
            [(&conditions.text, true, "has not appeared"), (&conditions.text_gone, false, "is still there")]
        {
            let Some(text) = text else { continue };
            let answers = self.ask_all::<bool>("showsText", json!({"text": text})).await?;
            if answers.is_empty() || answers.iter().any(|(_, shows)| *shows) != wanted {
                return Ok(Some(format!("the text {} {why}", shown(text))));
            }
        }
        if let Some(selector) = &conditions.selector
            && !self.match_selector(selector).await?.iter().any(|(_, matches)| matches.shown)
        {
            return Ok(Some(format!("nothing visible matches {}", shown(selector))));
        }
        Ok(None)
    }
}
