//! Several matches of a name or a selector: the one that `within` and `nth` choose, or all of them for a read.

use std::ops::Range;

use futures::future::join_all;

use super::locator::{CANDIDATES, Found, Miss, selector_keys};
use super::target::Choice;
use super::{Locator, Suits, Target};
use crate::browser::failure::{Refusal, Result};
use crate::browser::page::{Look, Reach};
use crate::content::caveat::Caveat;
use crate::content::text::quote_clipped;
use crate::content::tree::names::Named;
use crate::content::tree::within::Scope;
use crate::content::tree::{Key, within};
use crate::error::Error;
use crate::off_thread::off_thread_if;

const MOST_MATCHES: usize = 5000;

impl Locator<'_> {
    /// The lines under each element, or under the nearest one around it that the tree has. None for a hidden one.
    pub async fn spans_of(&self, keys: &[Key]) -> Result<Vec<Range<usize>>> {
        let (tree, spans) = (&*self.tree, &self.tree.outline().spans);
        let span_of = |key: Key| async move {
            if let Some(span) = spans.get(&key) {
                return Ok(span.clone());
            }
            let (frame, node) = (tree.in_document(key.doc), [key.node]);
            let (around, corners) =
                futures::try_join!(frame.surroundings(key.node), frame.corners(&node, false))?;
            let mut around = around.chain.into_iter().filter(|_| corners.iter().any(Option::is_some));
            Ok(around.find_map(|node| spans.get(&Key { node, ..key })).cloned().unwrap_or_default())
        };
        join_all(keys.iter().copied().map(span_of)).await.into_iter().collect()
    }

    async fn all_of_selector(&self, selector: &str) -> Result<Vec<Key>> {
        let (keys, total) = selector_keys(self.tree, selector, MOST_MATCHES).await?;
        if total > keys.len() {
            let selector = quote_clipped(selector, 200);
            let said = format!(
                "selector {selector} matches {total} elements, and {MOST_MATCHES} is the limit. Narrow it."
            );
            return Err(Error::Input(said).into());
        }
        Ok(keys)
    }

    /// What `within` leaves of the page.
    async fn scope(&mut self, within: Option<&str>) -> Result<Option<Scope>> {
        let Some(words) = within.map(String::from) else { return Ok(None) };
        if let Some(target @ Target::Ref(number)) = Target::parse_ref(&words) {
            return match self.find_ref(number).await? {
                Ok(element) => Ok(Some(Scope::of_element(self.tree.outline(), element.key))),
                Err(miss) => Err(Box::pin(self.explain_miss(&target, miss)).await.into()),
            };
        }
        let outline = self.tree.outline().clone();
        let search = move || Scope::around(&outline, &within::anchors(&outline, &words));
        Ok(Some(off_thread_if(self.tree.is_large(), search).await?))
    }

    /// The best matches of a name or a selector in `scope`, and whether a control there only comes near the name.
    async fn matches_in(
        &self,
        of: &Target,
        scope: Option<Scope>,
        suits: Suits,
    ) -> Result<(Vec<Named>, bool)> {
        let selector = match of {
            Target::Name(name) => {
                let search = self.search(name, suits, scope).await?;
                return Ok((search.best(self.tree.outline()), self.has_near_control(&search)));
            }
            Target::Selector(selector) => selector,
            _ => return Ok(Default::default()),
        };
        let keys = self.all_of_selector(selector).await?;
        let spans = self.spans_of(&keys).await?;
        let mut found: Vec<_> =
            keys.into_iter().zip(spans).map(|(key, span)| Named { index: span.start, key }).collect();
        if let Some(scope) = scope {
            let least = found.iter().filter_map(|named| scope.distance(named.index)).min();
            found.retain(|named| least.is_some() && scope.distance(named.index) == least);
            found.sort_by_key(|named| named.index);
        }
        Ok((found, false))
    }

    pub(super) async fn find_among(&mut self, choice: &Choice, suits: Suits) -> Found {
        let scope = self.scope(choice.within.as_deref()).await?;
        let is_unknown = scope.as_ref().is_some_and(Scope::is_empty);
        let (mut found, mut is_near) = self.matches_in(&choice.of, scope, suits).await?;
        if let Some(words) = choice.within.as_ref().filter(|_| is_unknown) {
            is_near = !within::near_anchors(self.tree.outline(), words).is_empty();
        }
        if found.is_empty() {
            return Ok(Err(self.absent(is_near)));
        }
        if let Some(nth) = choice.nth {
            let Some(&chosen) = found.get(nth - 1) else { return Ok(Err(Miss::NotAmong(found))) };
            found = vec![chosen];
        }
        match &choice.of {
            Target::Selector(selector) => self.only_match_of_selector(
                selector,
                found.iter().map(|named| named.key).collect(),
                found.len(),
            ),
            Target::Name(name) => self.only_match_of_name(name, &found),
            _ => Ok(Err(Miss::Nothing)),
        }
    }

    /// For a read: all the matches of a selector, and otherwise the one element.
    pub async fn locate_all(&mut self, target: &Target) -> Result<Vec<Key>> {
        let several = match target {
            Target::Selector(selector) => self.all_of_selector(selector).await?,
            Target::Among(choice) if choice.nth.is_none() && matches!(choice.of, Target::Selector(_)) => {
                self.tree.refresh(Look::reaching(Reach::Whole)).await?;
                let scope = self.scope(choice.within.as_deref()).await?;
                self.matches_in(&choice.of, scope, |_| true)
                    .await?
                    .0
                    .into_iter()
                    .map(|named| named.key)
                    .collect()
            }
            _ => Vec::new(),
        };
        if several.len() > 1 { Ok(several) } else { Ok(vec![self.locate(target, |_| true).await?.key]) }
    }

    /// The lines of each row, card, section or dialog that has these words.
    pub async fn regions(&mut self, words: &str) -> Result<Vec<Range<usize>>> {
        if let Some(target) = Target::parse_ref(words) {
            let key = self.locate(&target, |_| true).await?.key;
            return self.spans_of(&[key]).await;
        }
        let outline = self.tree.outline();
        let nearest =
            |anchor| within::regions(outline, anchor).into_iter().min_by_key(|region| region.len() < 2);
        let found: Vec<_> = within::anchors(outline, words).into_iter().filter_map(nearest).collect();
        if found.is_empty() {
            return Err(self.explain_miss(&Target::Name(words.into()), Miss::Nothing).await.into());
        }
        Ok(found)
    }

    /// `found` are the matches, if they are only too few for `nth`.
    pub(super) async fn explain_choice(
        &mut self,
        target: &Target,
        found: &[Named],
        caveats: Vec<Caveat>,
    ) -> Refusal {
        let (within, nth) = match target {
            Target::Among(choice) => (choice.within.clone(), choice.nth),
            _ => (None, None),
        };
        let outline = &self.tree.outline().clone();
        let words = within.as_ref().filter(|words| Target::parse_ref(words).is_none());
        let unknown = words.filter(|words| within::anchors(outline, words).is_empty());
        let mut found = found.to_vec();
        if found.is_empty() {
            let near = unknown.map(|words| Scope::around(outline, &within::near_anchors(outline, words)));
            found = self.matches_in(target.base(), near, |_| true).await.unwrap_or_default().0;
        }
        // A near match in the place that was named says more than whole ones elsewhere.
        let mut near = Vec::new();
        if let (Target::Name(name), None, true) = (target.base(), unknown, nth.is_none() || found.is_empty())
        {
            let scope = self.scope(within.as_deref()).await.unwrap_or_default();
            near = self.search(name, |_| true, scope).await.map(|search| search.near).unwrap_or_default();
            near.retain(|named| outline.lines[named.index].actionable);
        }
        let offered = if near.is_empty() { &found } else { &near };
        let candidates: Vec<_> = offered
            .iter()
            .take(CANDIDATES)
            .map(|named| self.refs.any_element(outline, named.key, ""))
            .collect();
        let (name, is_absent) = match (unknown, target.base()) {
            (Some(words), _) => (words, true),
            (None, Target::Name(name)) => (name, found.is_empty()),
            (None, Target::Selector(selector)) if found.is_empty() => {
                return Refusal::NoSelectorMatch { selector: selector.clone(), caveats };
            }
            _ => (&String::new(), false),
        };
        if !is_absent {
            return Refusal::NotAmong { within, nth, total: found.len(), candidates };
        }
        let nearest = if candidates.is_empty() { self.refs.nearest(outline, name) } else { candidates };
        Refusal::NoSuchName { name: name.clone(), nearest, caveats }
    }
}
