//! Several actions with one effect: a batch, or an action that takes more than one move.

use std::time::Duration;

use crate::browser::actor::Baseline;
use crate::browser::mirror::Look;
use crate::browser::reaction::Action;
use crate::browser::{Actor, Answer};
use crate::engine::Abilities;
use crate::error::Result;

pub struct Steps {
    before: Baseline,
    /// How the actor was before: these steps may be one step of a batch.
    outer: (bool, bool),
}

impl Actor {
    /// Until [`Self::end_steps`], actions answer with one line.
    pub async fn begin_steps(&mut self) -> Result<Steps> {
        // A blank or crashed page has nothing to compare with, and the first step may well leave it.
        if self.live.read(|state| !state.crashed && !state.url.is_empty()) {
            self.look_unless_leaving(Look::default()).await?;
        }
        let outer = (self.in_batch, self.hurried);
        (self.in_batch, self.hurried) = (true, true);
        Ok(Steps { before: self.baseline(), outer })
    }

    /// The last step has nothing after it that would wait for a late reaction.
    pub fn take_time(&mut self, steps: &Steps) {
        self.hurried = steps.outer.1;
    }

    /// Gives the answer to the dialog that the next step is expected to open.
    pub async fn plan_answer(&mut self, accept: bool, text: Option<String>) -> Result<()> {
        if !self.world.can(Abilities::DIALOGS) {
            self.page.answer_dialog(accept, text.as_deref()).await?;
        }
        self.live.change(|state| state.planned_answer = Some((accept, text)));
        Ok(())
    }

    /// Whether a dialog came and took the planned answer.
    pub async fn planned_answer_was_used(&mut self) -> bool {
        let deadline = tokio::time::Instant::now() + Duration::from_secs(1);
        self.live.until_by(deadline, |state| state.planned_answer.is_none()).await
    }

    pub async fn end_steps(&mut self, steps: Steps, headline: String) -> Result<Answer> {
        (self.in_batch, self.hurried) = steps.outer;
        // An answer that found no dialog must not accept a later one.
        if !self.in_batch
            && self.live.change(|state| state.planned_answer.take()).is_some()
            && !self.world.can(Abilities::DIALOGS)
        {
            self.page.answer_dialog(false, None).await?;
        }
        // Each step has told its own.
        self.mirror.top.forget_complaints();
        self.show(Action::new(steps.before, headline)).await
    }
}
