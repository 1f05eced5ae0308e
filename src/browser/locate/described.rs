//! From a flow's description to exactly one element. What only resembles it is never taken.

use std::sync::Arc;

use super::Locator;
use super::locator::{CANDIDATES, Found, Miss, selector_keys};
use crate::browser::failure::Refusal;
use crate::content::caveat::Caveat;
use crate::content::phrase::Phrase;
use crate::content::tree::Label;
use crate::content::tree::description::Description;
use crate::content::tree::names::Named;
use crate::off_thread::off_thread_if;

const MOST_OF_SELECTOR: usize = 100;

impl Locator<'_> {
    pub(super) async fn find_described(&mut self, wanted: &Arc<Description<Phrase>>) -> Found {
        let (outline, description) = (self.tree.outline().clone(), wanted.clone());
        let search = move || description.in_place(&outline, description.with_name(&outline));
        let mut found = off_thread_if(self.tree.is_large(), search).await?;
        if let Some(selector) = wanted.selector.as_ref().filter(|_| found.len() > 1) {
            let (keys, _) = selector_keys(self.tree, selector, MOST_OF_SELECTOR).await?;
            let spans = self.spans_of(&keys).await?;
            let is_selected = |named: &Named| spans.iter().any(|span| span.start == named.index);
            found = Some(found.iter().copied().filter(is_selected).collect::<Vec<_>>())
                .filter(|some| !some.is_empty())
                .unwrap_or(found);
        }
        let chosen = match wanted.nth {
            Some(nth) => found.get(nth - 1).copied().filter(|_| wanted.of.is_none_or(|of| of == found.len())),
            None => found.first().copied().filter(|_| found.len() == 1),
        };
        let Some(Named { index, key }) = chosen else { return Ok(Err(Miss::NotAmong(found))) };
        let line = &self.tree.outline().lines[index];
        let piece = line.pieces.iter().find(|piece| piece.node == key.node).filter(|_| !line.actionable);
        let words = piece.map(|piece| piece.text.clone()).unwrap_or_default();
        let mut element = self.element(key, Label::text(&words));
        element.words = words;
        Ok(Ok(element))
    }

    /// `found` are those that fit, which are none or too many.
    pub(super) fn explain_described(
        &mut self,
        wanted: &Description<Phrase>,
        found: &[Named],
        caveats: Vec<Caveat>,
    ) -> Refusal {
        let outline = self.tree.outline();
        let offered = if found.is_empty() { wanted.with_name(outline) } else { found.to_vec() };
        let candidates = match wanted.name.as_ref().or(wanted.text.first()) {
            Some(name) if offered.is_empty() => self.refs.nearest(outline, &name.to_string()),
            _ => self.refs.candidates(outline, offered.iter().take(CANDIDATES).map(|named| named.index)),
        };
        Refusal::NotAsDescribed { total: found.len(), of: wanted.of, candidates, caveats }
    }
}
