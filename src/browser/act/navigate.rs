//! Loading a URL, and moving through history.

use std::time::Duration;

use tokio::time::Instant;
use url::Url;

use crate::browser::live::State;
use crate::browser::reaction::Action;
use crate::browser::{Actor, Answer};
use crate::content::text::clip;
use crate::error::{Error, Result};

/// A move that has shown no sign of starting by then was within a frame, or was called off.
const START_PATIENCE: Duration = Duration::from_secs(1);

pub enum Move {
    To(Url),
    Back,
    Forward,
    Reload,
}

impl Actor {
    pub async fn go(&mut self, to: Move) -> Result<Answer> {
        let action = self.travel(to).await?;
        self.conclude(action).await
    }

    /// Opens a URL for a tool that reads it. Nothing of the tree is read or shown.
    pub async fn visit(&mut self, url: Url) -> Result<()> {
        let mut action = self.travel(Move::To(url)).await?;
        if !action.whole_page {
            let told = self.conclude(action).await?.text;
            return Err(Error::Refused(format!("That address gave no page to read.\n{told}")));
        }
        self.await_reaction(&mut action).await?;
        self.check_arrival(&action)
    }

    /// Returns once the new document has begun to arrive.
    async fn travel(&mut self, mut to: Move) -> Result<Action> {
        let may_hang =
            self.live.read(|state| state.commits > 0 && state.navigating.is_none() && !state.crashed);
        if may_hang && !self.world.responds().await {
            let _ = tokio::time::timeout(START_PATIENCE, self.page.interrupt()).await;
        }
        if let Move::To(url) = &mut to {
            if let Some(why) = self.options().origin.refusal(url.as_str()) {
                return Err(Error::Refused(format!(
                    "Nothing was opened: {why}. Only the server's user can change that."
                )));
            }
            self.take_login(url).await?;
            self.seed_storage(url).await?;
        }
        let to = &to;
        let before = self.begin_action();
        let (arrivals, news) = self.live.read(|state| (state.arrivals, state.news.len()));
        let headline = match self.set_out(to).await {
            Ok(headline) => headline,
            Err(Error::Navigation { url, reason }) => {
                // The browser's error page must not be taken for the outcome of the next call.
                self.live.until_by(Instant::now() + START_PATIENCE, |state| state.navigating.is_none()).await;
                let last_hop = self.live.read(|state| {
                    let entry = state
                        .network
                        .entries()
                        .rfind(|entry| entry.number > before.requests && entry.request.kind == "document");
                    entry.map(|entry| entry.request.url.clone())
                });
                let reason = self.live.explain_failure(last_hop.as_ref().unwrap_or(&url)).unwrap_or(reason);
                return Err(Error::Navigation { url, reason });
            }
            Err(error) => return Err(error),
        };
        let started = |state: &State| state.navigating.is_some() || state.arrivals != arrivals;
        self.live.until_by(Instant::now() + START_PATIENCE, started).await;
        self.live.until(|state| state.navigating.is_none()).await;
        let stayed = |state: &State| state.commits == before.commits && state.url == before.url;
        let download = |state: &State| !state.downloads.is_empty() || state.news.len() != news;
        let same_address = |url: &Url| url.fragment().is_some() && url.as_str() == before.url;
        if !self.live.read(stayed) || matches!(to, Move::To(url) if same_address(url)) {
            return Ok(Action { whole_page: true, ..Action::new(before, headline) });
        }
        let (declined, status) = self.live.read(|state| {
            let document = state
                .network
                .entries()
                .rfind(|entry| entry.number > before.requests && entry.request.kind == "document");
            (state.dialogs_opened != before.dialogs, document.and_then(|entry| entry.status))
        });
        let headline = match to {
            _ if declined => "stayed on the page",
            _ if status != Some(204)
                && self.live.until_by(Instant::now() + START_PATIENCE, download).await =>
            {
                "that address is a download"
            }
            Move::To(url) => {
                let reason = status.map_or("the browser called the navigation off".into(), |status| {
                    format!("the answer was {status}, with no page")
                });
                return Err(Error::Navigation { url: clip(url.as_str(), 300).into(), reason });
            }
            _ => "the address is the same",
        };
        Ok(Action { linger: Duration::ZERO, ..Action::new(before, headline.into()) })
    }

    async fn set_out(&mut self, to: &Move) -> Result<String> {
        let none = |which| Error::Refused(format!("There is no {which} page in this tab's history."));
        match to {
            Move::To(url) => {
                self.page.navigate(url.as_str()).await?;
                Ok(format!(
                    "opened {}",
                    clip(&self.live.read(|state| state.masker.location(url.as_str())), 200)
                ))
            }
            Move::Back => {
                self.page.traverse(-1).await?.then(|| "went back".into()).ok_or_else(|| none("earlier"))
            }
            Move::Forward => {
                self.page.traverse(1).await?.then(|| "went forward".into()).ok_or_else(|| none("later"))
            }
            Move::Reload => self.page.reload().await.map(|()| "reloaded".into()),
        }
    }
}
