//! A step of Chrome's Recorder in a run: the tab that it is for, and the call that it comes to.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::{Map, Value, json};
use tokio::time::{Instant, sleep};

use super::super::actions::{CLICK, SCROLL, SELECT};
use super::super::step::Turn;
use super::run_tabs::RunTabs;
use crate::browser::act::{self, RecordedAction};
use crate::browser::failure::{Cause, Refusal, Result};
use crate::browser::locate::Target;
use crate::browser::page::replies::RecordedUse;
use crate::browser::{Session, Tab};
use crate::content::phrase::Phrase;
use crate::content::text::quote_clipped;
use crate::error::{Error, ErrorKind};
use crate::flow::{Recorded, RecordedInput, Step, Values, route_of};
use crate::timing::TIMING;

pub struct Imported {
    pub recorded: Arc<Recorded>,
    /// A popup from before this is another run's.
    since: Instant,
    limit: Duration,
    /// Its address has turned out to be a frame's.
    is_at_frame: AtomicBool,
}

/// A tool with its arguments.
#[derive(Clone)]
pub struct Move {
    pub tool: &'static str,
    pub args: Map<String, Value>,
    pub target: Option<Target>,
}

fn is_busy(tab: &Tab) -> bool {
    tab.state().read(|facts| !facts.loading(None).is_empty())
}

impl Imported {
    pub fn new(recorded: &Recorded, values: &Values<'_>, limit: Duration) -> Result<Self, Error> {
        let mut recorded = recorded.clone();
        for text in recorded.selectors.iter_mut().flatten().chain(&mut recorded.address) {
            *text = values.argument("selector", text)?;
        }
        Ok(Self {
            recorded: Arc::new(recorded),
            since: Instant::now(),
            limit,
            is_at_frame: AtomicBool::default(),
        })
    }

    /// `main` and the popups that have come of it.
    fn family(&self, session: &Session, main: &Arc<Tab>) -> Vec<Arc<Tab>> {
        let mut family = vec![main.clone()];
        for tab in session.live_tabs().into_iter().filter(|tab| tab.state().opened >= self.since) {
            let opener = tab.state().opener_id();
            if family.iter().any(|known| Some(known.id()) == opener.as_deref()) {
                family.push(tab);
            }
        }
        family
    }

    /// Of the tab, and then of its frames.
    async fn addresses(&self, session: &Arc<Session>, tab: &Tab) -> Vec<String> {
        let looking = Turn::aside(session, tab, self.limit, |mut turn| {
            Box::pin(async move { turn.context().locator().addresses().await })
        });
        looking.await.unwrap_or_default()
    }

    async fn tabs_at_address(
        &self,
        session: &Arc<Session>,
        family: Vec<Arc<Tab>>,
        in_frames: bool,
    ) -> Vec<Arc<Tab>> {
        let (mut all, mut is_loaded) = (Vec::new(), true);
        for (at, tab) in family.into_iter().enumerate() {
            let addresses = self.addresses(session, &tab).await.into_iter().enumerate();
            let addresses = addresses.filter(|(depth, _)| if *depth == 0 { at > 0 } else { in_frames });
            all.extend(addresses.map(|(depth, address)| ((tab.clone(), depth > 0), address)));
            is_loaded &= !is_busy(&tab);
        }
        let mut found = self.recorded.at_address(all, is_loaded);
        found.dedup_by(|(one, _), (other, _)| Arc::ptr_eq(one, other));
        self.is_at_frame.store(found.iter().any(|(_, is_frame)| *is_frame), Ordering::Relaxed);
        found.into_iter().map(|(tab, _)| tab).collect()
    }

    pub fn is_in_frame(&self) -> bool {
        !self.recorded.frame.is_empty() || self.is_at_frame.load(Ordering::Relaxed)
    }

    fn is_late(&self, began: Instant, is_busy: bool) -> bool {
        began.elapsed() > if is_busy { self.limit } else { TIMING.flow_patience }
    }

    /// The page that the recording has a step in a frame lead to is that frame's.
    pub async fn await_frame_at(
        &self,
        session: &Arc<Session>,
        tab: &Tab,
        page: &Phrase,
    ) -> Result<(), Error> {
        let began = Instant::now();
        while !self.addresses(session, tab).await.iter().any(|address| page.matches(&route_of(address))) {
            if self.is_late(began, is_busy(tab)) {
                let page = quote_clipped(&page.to_string(), 200);
                return Err(ErrorKind::NotApplied
                    .error(format!("It was done, but its frame did not come to {page}.")));
            }
            sleep(TIMING.wait_poll).await;
        }
        Ok(())
    }

    /// The recording names a popup or a cross-site frame by the URL that it had at this step.
    pub async fn tab(
        &self,
        session: &Arc<Session>,
        tabs: &mut RunTabs<'_>,
        step: &Step,
    ) -> Result<Arc<Tab>, Error> {
        let (main, began) = (tabs.tab_for(step)?, Instant::now());
        let Some(place) = self.recorded.place() else { return Ok(main) };
        let in_frames = step.target.is_some() || step.commits();
        loop {
            let family = self.family(session, &main);
            let is_late = self.is_late(began, family.iter().any(|tab| is_busy(tab)));
            let place = quote_clipped(&place, 200);
            match &self.tabs_at_address(session, family, in_frames).await[..] {
                [tab] if Arc::ptr_eq(tab, &main) => return Ok(main),
                [tab] => {
                    let number = 2 + self.recorded.number;
                    tabs.insert(number, tab.clone());
                    return tabs.tab_for(&Step { tab: Some(number), ..Step::default() });
                }
                _ if !is_late => sleep(TIMING.wait_poll).await,
                [] => return Err(ErrorKind::NotFound.error(format!("No popup or frame is at {place}."))),
                _ => return Err(ErrorKind::Ambiguous.error(format!("Several tabs are at {place}."))),
            }
        }
    }

    /// `None` if the page is already as the step would leave it.
    pub async fn adapt(&self, session: &Arc<Session>, tab: &Tab, written: Move) -> Result<Option<Move>> {
        if self.recorded.input == RecordedInput::Other {
            return Ok(Some(written));
        }
        let recorded = self.recorded.clone();
        let value = written.args.get("text").and_then(Value::as_str).unwrap_or_default().to_owned();
        let looking = Turn::aside(session, tab, self.limit, |mut turn| {
            Box::pin(async move { act::recorded_action(&mut turn.context(), recorded, &value).await })
        });
        let RecordedAction { how, option, has_line, found, is_in_frame } = match looking.await {
            Err(failure)
                if self.recorded.input == RecordedInput::Wait
                    && matches!(
                        *failure.cause,
                        Cause::Refusal(Refusal::NotAsDescribed { total: 2.., .. })
                    ) =>
            {
                return Ok(None);
            }
            action => action?,
        };
        // A flow that is saved afterwards must count from this very element, and not from the words in it.
        let itself = if has_line { written.target.clone() } else { Some(found) };
        let (tool, args, target) = match how {
            RecordedUse::Nothing => return Ok(None),
            RecordedUse::Plain => return Ok(Some(written)),
            RecordedUse::Choose => (SELECT.name, json!({"values": [option]}), written.target),
            RecordedUse::Tick { on } => (CLICK.name, json!({"checked": on}), written.target),
            RecordedUse::Point { x, y } => {
                let mut args = Value::Object(written.args);
                (args["x"], args["y"]) = (x.into(), y.into());
                (CLICK.name, args, itself)
            }
            RecordedUse::Scroll { by, sideways, page } => {
                let direction =
                    [["up", "down"], ["left", "right"]][usize::from(sideways)][usize::from(by > 0)];
                let args = json!({"direction": direction, "amount": by.unsigned_abs()});
                (SCROLL.name, args, itself.filter(|_| is_in_frame || !page))
            }
        };
        Ok(Some(Move { tool, args: args.as_object().cloned().unwrap_or_default(), target }))
    }
}
