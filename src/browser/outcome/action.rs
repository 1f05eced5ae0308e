//! An action from its input to its report.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use super::{Baseline, Finding, Note, Operation, Pending, Shortfall};
use crate::browser::failure::{Cause, Failure};
use crate::browser::locate::Element;
use crate::browser::page::TreeCache;
use crate::content::tree::diff::{Diff, Kind};
use crate::content::tree::{Key, Label, Line, Outline};
use crate::engine::States;
use crate::error::{Error, Result};
use crate::off_thread::off_thread_if;
use crate::timing::TIMING;

#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    /// Lingers for a late reaction.
    Patient,
    /// Another step follows, which does its own waiting.
    Hurried,
}

/// What counts as the page's reaction.
#[derive(Clone, Copy, PartialEq)]
pub enum Expected {
    AnyChange,
    /// Text went into the subject. The field taking it is not yet a reaction.
    ChangeBesideField,
    /// The subject offers suggestions, which only a request or new options show to have come.
    Suggestions,
}

/// What the effect covers.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// What has changed since the input.
    Input,
    /// The page, even if it is the same document.
    Page,
    /// What has changed over several moves or steps, which may have crossed pages.
    Steps,
    /// What has changed since the last answer that showed the page.
    SinceLastAnswer,
    /// Nothing, since no input was needed.
    Nothing,
}

pub struct Action {
    pub before: Baseline,
    pub operation: Operation,
    pub target: Option<Label>,
    pub subject: Option<Key>,
    /// What it typed must not be written to a file.
    pub is_private: bool,
    /// What the agent must know, whatever else the answer is.
    pub notes: Vec<Note>,
    pub finding: Finding,
    pub scope: Scope,
    pub expected: Expected,
    /// How long to wait for a first reaction.
    pub linger: Duration,
    pub pace: Pace,
    pub pending: Vec<Pending>,
    /// The last that was worked out, with the outlines that it is between.
    pub known_diff: Option<([Arc<Outline>; 2], Diff)>,
}

impl Action {
    pub fn new(before: Baseline, operation: Operation, pace: Pace) -> Self {
        Self {
            before,
            operation,
            target: None,
            subject: None,
            is_private: false,
            notes: Vec::new(),
            finding: Finding::Delivered,
            scope: Scope::Input,
            expected: Expected::AnyChange,
            linger: TIMING.linger,
            pace,
            pending: Vec::new(),
            known_diff: None,
        }
    }

    pub fn on(self, element: &Element) -> Self {
        Self { subject: Some(element.key), target: Some(element.label.clone()), ..self }
    }

    pub fn reached(self) -> Self {
        Self { finding: Finding::Reached, ..self }
    }

    /// The input was delivered, and the control does not say what came of it.
    pub fn unread(mut self) -> Self {
        self.notes.push(Note::Unread);
        Self { finding: Finding::Delivered, ..self }
    }

    pub fn is_reached(&self) -> bool {
        matches!(self.finding, Finding::Reached)
    }

    pub fn missed(self, shortfall: Shortfall) -> Self {
        Self { finding: Finding::Missed(shortfall), ..self }
    }

    /// For an action of several moves, of which a later one has failed. Only a refusal is told with the effect so far.
    pub fn stopped_by(self, mut failure: Failure) -> Result<Self, Failure> {
        match *failure.cause {
            Cause::Refusal(refusal) => Ok(self.missed(Shortfall::MoveRefused(Box::new(refusal)))),
            other => {
                *failure.cause = other;
                Err(failure)
            }
        }
    }

    pub(super) fn is_new_page(&self, tree: &TreeCache) -> bool {
        self.scope == Scope::Page || self.before.is_replaced_in(tree)
    }

    fn known_diff(&self, tree: &TreeCache) -> Option<&Diff> {
        let ([old, new], diff) = self.known_diff.as_ref()?;
        (Arc::ptr_eq(old, &self.before.outline) && Arc::ptr_eq(new, tree.outline())).then_some(diff)
    }

    /// Works out [`Self::diff`] ahead, on another thread if the page is large.
    pub(super) async fn prepare_diff(&mut self, tree: &TreeCache) -> Result<()> {
        if self.known_diff(tree).is_none() && !self.is_new_page(tree) {
            let pair = [self.before.outline.clone(), tree.outline().clone()];
            let compare = move || {
                let diff = Diff::between(&pair[0], &pair[1]);
                (pair, diff)
            };
            self.known_diff = Some(off_thread_if(tree.is_large(), compare).await?);
        }
        Ok(())
    }

    /// What has changed in the tree since the baseline.
    pub(super) fn diff(&self, tree: &TreeCache) -> Cow<'_, Diff> {
        let now = || Cow::Owned(Diff::between(&self.before.outline, tree.outline()));
        self.known_diff(tree).map_or_else(now, Cow::Borrowed)
    }

    /// The control itself, or the copy that the page has drawn in its place. One that is gone keeps what it was
    /// given, and so says nothing of what the page took.
    pub fn drawn_as(&self, key: Key, tree: &TreeCache) -> Key {
        tree.outline().current(self.before.outline.line_of(key).map_or(key, Line::identity))
    }

    /// The copy of a control, if all that the page did was to draw it again as it had been.
    pub fn only_redrew<'t>(&self, key: Key, tree: &'t TreeCache) -> Option<&'t Line> {
        let copy = self.drawn_as(key, tree);
        tree.outline().line_of(copy).filter(|_| copy != key && self.diff(tree).is_empty())
    }

    /// The text field that is the only control to have come when this one was expanded.
    pub fn opened_field(&self, control: Key, tree: &TreeCache) -> Option<Key> {
        let outline = tree.outline();
        outline
            .line_of(control)
            .filter(|line| line.states.contains(States::EXPANDED) && !self.is_new_page(tree))?;
        let diff = self.diff(tree);
        let added =
            diff.changes.iter().filter(|(_, kind)| *kind == Kind::Added).map(|&(at, _)| &outline.lines[at]);
        match added.filter(|line| line.actionable).collect::<Vec<_>>()[..] {
            [field] if field.takes_text() => Some(field.identity()),
            _ => None,
        }
    }

    /// Whether the page shows that it got some input. Unlike a reaction, a moved focus does not.
    pub fn left_a_trace(&self, tree: &TreeCache) -> bool {
        self.reached_beyond_page(tree) || !self.diff(tree).is_empty()
    }

    /// Whether nothing has happened but to this one control.
    pub fn changed_only(&self, key: Key, tree: &TreeCache) -> bool {
        let diff = self.diff(tree);
        !self.reached_beyond_page(tree)
            && diff.removed.is_empty()
            && diff.changes.iter().all(|&(at, _)| tree.outline().lines[at].key == key)
    }

    /// Whether there has been a request, a navigation, a dialog, a download or the like.
    pub fn reached_beyond_page(&self, tree: &TreeCache) -> bool {
        let before = &self.before;
        self.is_new_page(tree)
            || tree.tab().read(|facts| {
                facts.network.total != before.requests
                    || facts.navigation.url != before.url
                    || facts.dialogs.total != before.dialogs
                    || facts.side.chooser.is_some()
                    || !facts.side.untold.is_empty()
            })
    }

    /// Fails if the action led to the browser's own error page.
    pub fn check_arrival(&self, tree: &TreeCache) -> Result<()> {
        tree.tab().read(|facts| match &facts.navigation.failure {
            Some(reason)
                if facts.navigation.commits != self.before.commits && !facts.navigation.is_leaving() =>
            {
                Err(Error::Navigation { url: facts.location(), reason: reason.clone() })
            }
            _ => Ok(()),
        })
    }
}
