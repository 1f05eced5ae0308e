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
use crate::content::tree::names::{self, Match, Named};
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

    /// All the matches that lie where `within` says, and all that there are.
    async fn narrow(&mut self, choice: &Choice, suits: Suits) -> Result<(Vec<Named>, Vec<Named>)> {
        let holder = match choice.within.as_deref().and_then(Target::parse_ref) {
            Some(target @ Target::Ref(number)) => match self.find_ref(number).await? {
                Ok(element) => Some(element.key),
                Err(miss) => return Err(self.explain_miss(&target, miss).await.into()),
            },
            _ => None,
        };
        let mut of_selector: Vec<Match> = Vec::new();
        if let Target::Selector(selector) = &choice.of {
            let keys = self.all_of_selector(selector).await?;
            let spans = self.spans_of(&keys).await?;
            of_selector.extend(
                keys.into_iter().zip(spans).map(|(key, span)| Named { index: span.start, key }.unranked()),
            );
            if choice.within.is_some() {
                of_selector.sort_by_key(|(_, named)| named.index);
            }
        }
        let (outline, choice) = (self.tree.outline().clone(), choice.clone());
        let search = move || {
            let name = if let Target::Name(name) = &choice.of { Some(name) } else { None };
            let all = name.map_or(of_selector, |name| names::matches(&outline, name, suits));
            let kept = match (holder, &choice.within) {
                (Some(key), _) => within::keep_in_element(&outline, key, &all),
                (None, Some(words)) => within::keep(&outline, &within::anchors(&outline, words), &all),
                (None, None) => all.clone(),
            };
            let best = |found: Vec<Match>| {
                name.map_or_else(|| names::best_ranked(&found), |name| names::best(&outline, &found, name))
            };
            (best(kept), best(all))
        };
        Ok(off_thread_if(self.tree.is_large(), search).await?)
    }

    pub(super) async fn find_among(&mut self, choice: &Choice, suits: Suits) -> Found {
        let (mut kept, all) = self.narrow(choice, suits).await?;
        if let Some(nth) = choice.nth {
            let Some(&chosen) = kept.get(nth - 1) else {
                return Ok(Err(if all.is_empty() {
                    Miss::Nothing
                } else {
                    Miss::NotAmong(if kept.is_empty() { all } else { kept })
                }));
            };
            kept = vec![chosen];
        }
        match &choice.of {
            _ if all.is_empty() => Ok(Err(Miss::Nothing)),
            _ if kept.is_empty() => Ok(Err(Miss::NotAmong(all))),
            Target::Selector(selector) => self.only_match_of_selector(
                selector,
                kept.iter().map(|named| named.key).collect(),
                kept.len(),
            ),
            Target::Name(name) => self.only_match_of_name(name, &kept),
            _ => Ok(Err(Miss::Nothing)),
        }
    }

    /// For a read: all the matches of a selector, and otherwise the one element.
    pub async fn locate_all(&mut self, target: &Target) -> Result<Vec<Key>> {
        let several = match target {
            Target::Selector(selector) => self.all_of_selector(selector).await?,
            Target::Among(choice) if choice.nth.is_none() && matches!(choice.of, Target::Selector(_)) => {
                self.tree.refresh(Look::reaching(Reach::Whole)).await?;
                self.narrow(choice, |_| true).await?.0.into_iter().map(|named| named.key).collect()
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

    pub(super) fn explain_choice(
        &mut self,
        target: &Target,
        found: &[Named],
        caveats: Vec<Caveat>,
    ) -> Refusal {
        let outline = self.tree.outline();
        let (within, nth) = if let Target::Among(choice) = target {
            (choice.within.clone(), choice.nth)
        } else {
            (None, None)
        };
        let is_unknown = |words: &&String| {
            Target::parse_ref(words).is_none() && within::anchors(outline, words).is_empty()
        };
        if let Some(words) = within.as_ref().filter(is_unknown) {
            return Refusal::NoSuchName {
                name: words.clone(),
                nearest: self.refs.nearest(outline, words),
                caveats,
            };
        }
        let candidates = found
            .iter()
            .take(CANDIDATES)
            .map(|named| self.refs.any_element(outline, named.key, ""))
            .collect();
        Refusal::NotAmong { within, nth, total: found.len(), candidates }
    }
}
