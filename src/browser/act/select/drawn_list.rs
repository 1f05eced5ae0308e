//! The moves on a list that the page draws: opening, searching, clicking and closing it.

use std::collections::HashSet;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::matching::{exact, only_label};
use crate::browser::act::{Click, Context, Spot, Typing, click, type_text};
use crate::browser::failure::Result;
use crate::browser::locate::Target;
use crate::browser::outcome::{Finding, Shortfall};
use crate::browser::page::FrameHelper;
use crate::browser::page::controls::{Choice, Choices};
use crate::content::matching::Wanted;
use crate::content::tree::{DocId, Key};
use crate::engine::NodeId;
use crate::error::Error;
use crate::policy::secrets::Secrets;
use crate::timing::TIMING;

pub(super) struct DrawnList<'a> {
    pub cx: Context<'a>,
    doc: DocId,
    /// As it was last read.
    pub now: Choices,
    /// Every option that it has offered.
    pub known: Vec<Choice>,
    has_filtered: bool,
}

#[derive(Clone, Copy)]
enum WayToClose {
    Escape,
    Blur,
    Opener,
}

impl<'a> DrawnList<'a> {
    pub fn new(cx: Context<'a>, doc: DocId, now: Choices) -> Self {
        Self { cx, doc, now, known: Vec::new(), has_filtered: false }
    }

    pub fn document(&self) -> FrameHelper {
        self.cx.tree.in_document(self.doc)
    }

    pub fn target(&self, node: NodeId) -> Target {
        Target::Found(Key { doc: self.doc, node })
    }

    /// Fails as stale once the page has been left.
    pub async fn read(&mut self) -> Result<()> {
        let read = self.cx.tree.tab().unless_leaving(self.document().read_choices()).await?;
        self.now = read.flatten().ok_or(Error::Stale)?;
        if self.is_open() {
            self.note_options();
        }
        Ok(())
    }

    /// Running out of time is no error: the caller judges the list as it then is.
    pub async fn read_until(&mut self, limit: Duration, is_ready: impl Fn(&Self) -> bool) -> Result<()> {
        let deadline = Instant::now() + limit;
        while !is_ready(self) && Instant::now() < deadline {
            sleep(TIMING.actionability_poll).await;
            self.read().await?;
        }
        Ok(())
    }

    fn note_options(&mut self) {
        let mut labels: HashSet<_> = self.known.iter().map(|option| option.label.clone()).collect();
        self.known
            .extend(self.now.options.iter().filter(|option| labels.insert(option.label.clone())).cloned());
    }

    pub fn is_open(&self) -> bool {
        self.now.open || self.now.standing
    }

    /// Gives the shortfall of a click that missed.
    pub async fn click(&mut self, node: NodeId, how: Click) -> Result<Option<Shortfall>> {
        let spot = Spot::Target(self.target(node));
        let action = click(&mut self.cx, spot, how).await?;
        self.read().await?;
        let Finding::Missed(shortfall) = action.finding else { return Ok(None) };
        Ok(Some(Shortfall::MoveFailed(action.target, Box::new(shortfall))))
    }

    pub async fn open(&mut self) -> Result<()> {
        // The first click closes a list that was open without saying so.
        for _ in 0..2 {
            if self.is_open() {
                break;
            }
            self.document().note_closed_page().await?;
            self.click(self.now.opener, Click::default()).await?;
            // A list that gives its options no role is known to be open once they have been seen twice.
            self.read().await?;
            if self.now.filter.is_some() {
                break;
            }
        }
        // A list may say that it is open before it has been drawn.
        let is_drawn = |Self { now, .. }: &Self| !now.open || !now.options.is_empty() || now.filter.is_some();
        self.read_until(TIMING.filtered_options, is_drawn).await?;
        self.note_options();
        Ok(())
    }

    /// Opens the list, and brings the option that `value` names into it.
    pub async fn find(&mut self, value: &str, secrets: &Secrets) -> Result<Option<Choice>> {
        self.open().await?;
        if let Some(option) = self.search(value, secrets).await? {
            return Ok(Some(option));
        }
        let Some(label) = only_label(&self.known, value).map(String::from) else { return Ok(None) };
        self.open().await?;
        self.search(&label, secrets).await
    }

    fn offered(&self, value: &str) -> Option<Choice> {
        exact(&self.now.options, value).cloned()
    }

    async fn search(&mut self, value: &str, secrets: &Secrets) -> Result<Option<Choice>> {
        // A list that leaves its chosen options out has nothing more to find.
        if self.offered(value).is_some()
            || (self.now.shows_value(value)
                && self.now.options.iter().all(|option| option.chosen != Some(true)))
        {
            return Ok(self.offered(value));
        }
        if self.now.filter.is_some() {
            let unfiltered = self.known.len();
            self.filter(Wanted::new(value).start().unwrap_or(value), secrets).await?;
            let found = self.offered(only_label(&self.now.options, value).unwrap_or(value));
            if found.is_some() {
                return Ok(found);
            }
            // Such as "No results", which is no option.
            self.known.truncate(unfiltered);
            self.filter("", secrets).await?;
            self.open().await?;
        }
        self.scan(value).await
    }

    async fn filter(&mut self, text: &str, secrets: &Secrets) -> Result<()> {
        let Some(field) = self.now.filter.map(|node| self.target(node)) else { return Ok(()) };
        self.has_filtered = !text.is_empty();
        type_text(&mut self.cx, Some(field), Typing { text: text.into(), ..Typing::default() }, secrets)
            .await?;
        self.read().await?;
        // Options may come over a socket, or after a timer, neither of which settling sees.
        let is_answered = |list: &Self| {
            let wanted = Wanted::new(text);
            text.is_empty()
                || list.offered(text).is_some()
                || list.now.options.iter().any(|option| wanted.is_near(&option.label))
        };
        self.read_until(TIMING.filtered_options, is_answered).await
    }

    /// Goes through a list that draws only some of its options: from its top, and into each closed branch.
    async fn scan(&mut self, value: &str) -> Result<Option<Choice>> {
        let deadline = Instant::now() + TIMING.list_scan;
        let (mut opened, mut to_top) = (HashSet::new(), true);
        while self.offered(value).is_none() && Instant::now() < deadline {
            let branch = self
                .now
                .options
                .iter()
                .find(|option| option.expander.is_some() && !opened.contains(&option.label));
            if let Some(Choice { label, expander: Some(arrow), .. }) = branch.filter(|_| !to_top).cloned() {
                opened.insert(label);
                self.click(arrow, Click::default()).await?;
                continue;
            }
            let requests = self.cx.tree.tab().read(|facts| facts.network.total);
            let moved = self.document().scroll_choices(to_top).await?;
            if self.cx.tree.tab().read(|facts| facts.network.total != requests) {
                self.cx.after_input(&[]).await?;
            }
            self.read().await?;
            if !std::mem::take(&mut to_top) && !moved {
                break;
            }
        }
        Ok(self.offered(value))
    }

    /// Leaves the list closed, with none of the filter text that chose nothing.
    pub async fn close(&mut self, chosen: &[Choice], secrets: &Secrets) -> Result<()> {
        if self.has_filtered
            && self.now.open
            && !self.now.filter_text.is_empty()
            && exact(chosen, &self.now.filter_text).is_none()
        {
            self.filter("", secrets).await?;
        }
        // In a dialog, Escape may close that too.
        let ways: &[_] = match (self.now.in_dialog, self.now.is_stated) {
            (true, true) => &[WayToClose::Blur, WayToClose::Escape, WayToClose::Opener],
            (true, false) => &[WayToClose::Blur, WayToClose::Opener],
            (false, _) => &[WayToClose::Escape, WayToClose::Blur, WayToClose::Opener],
        };
        for way in ways {
            match way {
                _ if !self.now.open => break,
                WayToClose::Escape => self.cx.press_key("Escape").await?,
                WayToClose::Blur => {
                    self.document().blur_focused().await?;
                    self.cx.after_input(&[]).await?;
                }
                WayToClose::Opener => drop(self.click(self.now.opener, Click::default()).await),
            }
            self.read().await?;
        }
        Ok(())
    }

    /// Waits for the control to show what was clicked.
    pub async fn await_shown(&mut self, option: &Choice) -> Result<()> {
        let is_shown = |Self { now, known, .. }: &Self| {
            now.shows(option, known) || now.is_certainly_chosen(option) == Some(true)
        };
        self.read_until(TIMING.typing_catch_up, is_shown).await
    }

    /// Types back what an editable list held before it was searched in vain.
    pub async fn restore_text(&mut self, text: &str, secrets: &Secrets) -> Result<()> {
        if self.now.filter.is_some() && self.now.filter_text != text {
            self.filter(text, secrets).await?;
            if let Some(option) = self.offered(text).filter(|_| self.now.open) {
                self.click(option.node, Click::default()).await?;
            }
            self.has_filtered = false;
            self.close(&[], secrets).await?;
        }
        Ok(())
    }
}
