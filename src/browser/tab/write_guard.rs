//! Keeps a tab from sending writes while a control is only being tried.

use std::sync::Arc;

use super::{TabFacts, TabState};
use crate::engine::{Interception, PausedRequest};

/// Holds for intercepted requests, until it is dropped.
pub struct WriteGuard(Arc<TabState>);

impl WriteGuard {
    pub fn new(tab: &Arc<TabState>) -> Self {
        tab.change(|facts| facts.refused_writes = Some(Vec::new()));
        Self(tab.clone())
    }

    /// The method and address of the first write that was not sent.
    pub fn refused(&self) -> Option<String> {
        self.0.read(|facts| facts.refused_writes.as_ref()?.first().cloned())
    }
}

impl Drop for WriteGuard {
    fn drop(&mut self) {
        self.0.change(|facts| facts.refused_writes = None);
    }
}

/// `None` unless a guard refuses the request.
pub(super) fn refuse(facts: &mut TabFacts, request: &PausedRequest) -> Option<Interception> {
    let shown = format!("{} {}", request.method, facts.masker.readable_url(&request.url));
    facts.refused_writes.as_mut()?.push(shown);
    Some(request.refusal())
}
