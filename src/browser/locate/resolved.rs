//! The elements that a step's targets have led to, for the journal.

use std::sync::Arc;

use parking_lot::Mutex;

use super::{Element, Target};
use crate::content::tree::signature::Signature;
use crate::content::tree::{Key, Outline};

struct Resolved {
    target: Target,
    /// As it was when the element was found, before any input.
    outline: Arc<Outline>,
    key: Key,
    words: String,
}

/// Shared, since a step that closes its tab is dropped with all that it has borrowed.
#[derive(Clone, Default)]
pub struct ResolvedTargets(Arc<Mutex<Vec<Resolved>>>);

impl ResolvedTargets {
    pub(super) fn note(&self, target: &Target, outline: &Arc<Outline>, element: &Element) {
        let mut all = self.0.lock();
        if !matches!(target, Target::Found(_)) && all.iter().all(|find| find.target != *target) {
            let (target, outline, words) = (target.clone(), outline.clone(), element.words.clone());
            all.push(Resolved { target, outline, key: element.key, words });
        }
    }

    pub fn clear(&self) {
        self.0.lock().clear();
    }

    /// Of the first target that `is_it` accepts.
    pub fn signature(&self, is_it: impl Fn(&Target) -> bool) -> Option<Signature> {
        let all = self.0.lock();
        let find = all.iter().find(|find| is_it(&find.target))?;
        Signature::of(&find.outline, find.key, &find.words)
    }
}
