//! What a call has in hand while it is its tab's turn.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::Instant;

use super::live::Live;
use super::mirror::{Look, Mirror};
use super::refs::RefTable;
use super::world::World;
use super::{Common, Options};
use crate::content::state::Storage;
use crate::content::tree::print::Refs;
use crate::content::tree::{DocId, Key, Outline};
use crate::engine::Page;
use crate::error::{Error, Result};

/// How things stood at one moment. An effect is what differs from it.
#[derive(Clone)]
pub struct Baseline {
    pub(super) at: Instant,
    pub(super) outline: Arc<Outline>,
    /// The top document, and how often it had been begun again.
    pub(super) document: (DocId, u64),
    pub(super) title: String,
    pub(super) focus: Option<Key>,
    pub(super) url: String,
    pub(super) commits: u64,
    pub(super) dialogs: u64,
    pub(super) requests: u64,
    pub(super) messages: u64,
}

pub struct Actor {
    pub(super) page: Arc<dyn Page>,
    pub(super) world: World,
    pub(super) live: Arc<Live>,
    pub(super) mirror: Mirror,
    pub(super) refs: RefTable,
    /// Those of the call under way.
    options: Arc<Options>,
    /// As of the last answer that showed the page.
    pub(super) told: Option<Baseline>,
    /// The outline from before a modal dialog took the page out of the tree.
    pub(super) under_modal: Option<Arc<Outline>>,
    /// Actions answer with one line, since one effect will follow for all of them.
    pub(super) in_batch: bool,
    /// Another step follows, which does its own waiting.
    pub(super) hurried: bool,
    pub(super) call_started: Instant,
    /// What this tab has got of the session's loaded storage.
    pub(super) seeded: Storage,
}

impl Actor {
    pub(super) fn new(page: Arc<dyn Page>, live: Arc<Live>, common: Arc<Common>) -> Self {
        let world = World::new(page.clone(), common.options.tree);
        Self {
            page,
            mirror: Mirror::new(world.clone()),
            world,
            live,
            refs: RefTable::new(common.last_ref.clone()),
            options: common.options.clone(),
            told: None,
            under_modal: None,
            in_batch: false,
            hurried: false,
            call_started: Instant::now(),
            seeded: Storage::new(),
        }
    }

    pub(super) fn begin_call(&mut self, options: Arc<Options>) {
        self.options = options;
        (self.in_batch, self.hurried) = (false, false);
        self.live.change(|state| state.planned_answer = None);
        self.call_started = Instant::now();
        self.refs.prune(&self.mirror.outline);
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    /// A little before the call is given up, which leaves time to say how far it got.
    pub fn last_moment(&self) -> Instant {
        self.call_started + self.options().timeout.mul_f64(0.95)
    }

    pub(super) fn outline(&self) -> Arc<Outline> {
        self.mirror.outline.clone()
    }

    pub(super) async fn look(&mut self, look: Look) -> Result<()> {
        self.check_alive()?;
        self.mirror.refresh(look).await
    }

    /// A crashed page would leave a call unanswered.
    pub(super) fn check_alive(&self) -> Result<()> {
        if self.live.read(|state| state.crashed) { Err(Error::Stale) } else { Ok(()) }
    }

    /// Calls the helper in a document that the mirror knows.
    pub(super) fn ask<T: DeserializeOwned>(
        &self,
        doc: DocId,
        method: &'static str,
        options: Value,
    ) -> impl Future<Output = Result<T>> + use<T> {
        let (world, route) = (self.world.clone(), self.mirror.route(doc));
        async move { world.call(&route?.frame, method, options).await }
    }

    /// Asks every document, and leaves out those that have just gone.
    pub(super) async fn ask_all<T: DeserializeOwned>(
        &mut self,
        method: &'static str,
        options: Value,
    ) -> Result<Vec<(DocId, T)>> {
        let docs: Vec<_> = self.mirror.documents().iter().map(|document| document.id).collect();
        let answers =
            futures::future::join_all(docs.iter().map(|&doc| self.ask(doc, method, options.clone()))).await;
        let present =
            docs.into_iter().zip(answers).filter(|(_, answer)| !matches!(answer, Err(Error::Stale)));
        present.map(|(doc, answer)| Ok((doc, answer?))).collect()
    }

    /// `None` if the top document is being left. The browser holds calls back until the next one arrives.
    pub(super) fn unless_leaving<T, F: Future<Output = Result<T>>>(
        &self,
        work: F,
    ) -> impl Future<Output = Result<Option<T>>> + use<T, F> {
        let live = self.live.clone();
        async move {
            tokio::select! {
                biased;
                () = live.until(|state| state.navigating.is_some()) => Ok(None),
                outcome = work => match outcome {
                    Err(Error::Stale) => Ok(None),
                    outcome => outcome.map(Some),
                },
            }
        }
    }

    pub(super) fn baseline(&self) -> Baseline {
        let top = &self.mirror.top;
        self.live.read(|state| Baseline {
            at: Instant::now(),
            outline: self.outline(),
            document: (top.id, top.restarts),
            title: top.seen.title.clone(),
            focus: self.mirror.focus(),
            url: state.url.clone(),
            commits: state.commits,
            dialogs: state.dialogs_opened,
            requests: state.network.total,
            messages: state.console.total,
        })
    }

    /// To be called right before the input is sent.
    pub(super) fn begin_action(&self) -> Baseline {
        self.live.change(|state| (state.acting, state.chooser) = (true, None));
        self.baseline()
    }

    /// Role, name and ref of an element, if it has a line.
    pub(super) fn label(&mut self, key: Key) -> Option<String> {
        let line = self.mirror.outline.line_of(key)?;
        // Naming an element shows nothing of its row, so a known ref is not confirmed by it.
        let number = line.actionable.then(|| self.refs.known(line).unwrap_or_else(|| self.refs.show(line)));
        Some(line.label(number))
    }

    /// Lines with their refs and rows, one under the other, for an error to offer.
    pub(super) fn list_lines(&mut self, indexes: impl IntoIterator<Item = usize>) -> String {
        let outline = self.outline();
        let lines = indexes.into_iter().filter_map(|index| outline.lines.get(index));
        lines
            .map(|line| format!("\n  {}{}", line.label(Some(self.refs.show(line))), line.row_suffix()))
            .collect()
    }
}
