//! What an action borrows from its tab while it runs.

use super::keys;
use super::pointing::{Pointing, pointing_for};
use crate::browser::locate::{Locator, RefTable};
use crate::browser::outcome::{Action, Baseline, Operation, Pace, await_reaction};
use crate::browser::page::{Look, TreeCache};
use crate::engine::Input;
use crate::error::Result;

pub struct Context<'a> {
    pub(super) tree: &'a mut TreeCache,
    pub(super) refs: &'a mut RefTable,
    pub(super) pace: Pace,
    pub(super) pointing: &'static dyn Pointing,
}

impl<'a> Context<'a> {
    pub fn new(tree: &'a mut TreeCache, refs: &'a mut RefTable, pace: Pace) -> Self {
        Self { pointing: pointing_for(tree.helper()), tree, refs, pace }
    }

    pub fn locator(&mut self) -> Locator<'_> {
        Locator::new(self.tree, self.refs)
    }

    /// To be called right before the input is sent.
    pub(super) fn begin(&self, operation: Operation) -> Action {
        self.tree.tab().begin_input();
        Action::new(Baseline::of(self.tree), operation, self.pace)
    }

    pub(super) async fn send(&self, events: &[Input]) -> Result<()> {
        self.tree.helper().page().input(events).await
    }

    /// Gives the action back once the page has reacted to it.
    pub(super) async fn settled(&mut self, mut action: Action) -> Result<Action> {
        await_reaction(self.tree, &mut action).await?;
        Ok(action)
    }

    /// One move of an action that has several: sends the input, and waits for the page.
    pub(super) async fn after_input(&mut self, events: &[Input]) -> Result<()> {
        let action = self.begin(Operation::Nothing);
        self.send(events).await?;
        self.settled(action).await.map(drop)
    }

    pub(super) async fn press_key(&mut self, chord: &str) -> Result<()> {
        self.after_input(&keys::chord_inputs(chord)?).await
    }

    /// The baseline for several moves or steps that are told as one effect.
    pub async fn baseline_for_steps(&mut self) -> Result<Baseline> {
        // A blank or crashed page has nothing to compare with, and the first step may well leave it.
        if self.tree.tab().read(|facts| !facts.crashed && !facts.navigation.url.is_empty()) {
            self.tree.refresh_unless_leaving(Look::default()).await?;
        }
        Ok(Baseline::of(self.tree))
    }
}
