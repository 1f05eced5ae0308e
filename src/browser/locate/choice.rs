//! Several matches of a name or a selector: the one that `within` and `nth` choose, or all of them for a read.

use std::ops::Range;

use futures::future::{join_all, try_join_all};

use super::locator::{CANDIDATES, Found, Miss, selector_keys};
use super::target::Choice;
use super::{Locator, Suits, Target};
use crate::browser::failure::{Refusal, Result};
use crate::browser::page::{Look, Reach};
use crate::content::caveat::Caveat;
use crate::content::text::quote_clipped;
use crate::content::tree::names::Named;
use crate::content::tree::scope::{self, Levels, Scope};
use crate::content::tree::within::Anchors;
use crate::content::tree::{Key, within};
use crate::engine::Abilities;
use crate::error::Error;
use crate::off_thread::off_thread_if;

const MOST_MATCHES: usize = 5000;
/// Of the lines that the page is asked about, to tell whose they are.
const MOST_MEASURED: usize = 300;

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

    /// What `within` leaves of the page, and whether its words are only a part of what they were found in.
    async fn scope(&mut self, within: Option<&str>) -> Result<(Option<Scope>, bool)> {
        let Some(words) = within.map(String::from) else { return Ok((None, false)) };
        let anchors = match Target::parse_ref(&words) {
            Some(target @ Target::Ref(number)) => match self.find_ref(number).await? {
                // An element that holds no other line stands for its row or section.
                Ok(element) => match self.tree.outline().spans.get(&element.key).cloned().unwrap_or_default()
                {
                    span if span.len() == 1 => Anchors {
                        lines: vec![Named { index: span.start, key: element.key }],
                        are_partial: false,
                    },
                    span => return Ok((Some(Scope::of_lines(span)), false)),
                },
                Err(miss) => return Err(Box::pin(self.explain_miss(&target, miss)).await.into()),
            },
            _ => {
                let outline = self.tree.outline().clone();
                off_thread_if(self.tree.is_large(), move || within::anchors(&outline, &words)).await?
            }
        };
        Ok((Some(self.scope_around(anchors.lines).await?), anchors.are_partial))
    }

    async fn scope_around(&self, anchors: Vec<Named>) -> Result<Scope> {
        let outline = self.tree.outline().clone();
        let mut loose = scope::loose_lines(&outline, &anchors[..anchors.len().min(CANDIDATES)]);
        loose.sort_unstable();
        loose.dedup();
        loose.truncate(if self.tree.helper().can(Abilities::LAYOUT) { MOST_MEASURED } else { 0 });
        let mut levels = Levels::new();
        for some in loose.chunk_by(|&one, &next| outline.lines[one].key.doc == outline.lines[next].key.doc) {
            let nodes: Vec<_> = some.iter().map(|&at| outline.lines[at].key.node).collect();
            let corners =
                self.tree.in_document(outline.lines[some[0]].key.doc).corners(&nodes, false).await?;
            levels.extend(
                some.iter()
                    .zip(corners)
                    .filter_map(|(&at, corners)| Some((at, corners?[0].y..corners?[1].y))),
            );
        }
        Ok(off_thread_if(self.tree.is_large(), move || Scope::around(&outline, &anchors, &levels)).await?)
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
                let search = self.search(name, suits, scope.clone()).await?;
                let found = self.without_neighbours(search.best(self.tree.outline()), scope.as_ref()).await?;
                return Ok((found, self.has_near_control(&search)));
            }
            Target::Selector(selector) => selector,
            _ => return Ok(Default::default()),
        };
        let keys = self.all_of_selector(selector).await?;
        let spans = self.spans_of(&keys).await?;
        let mut found: Vec<_> =
            keys.into_iter().zip(spans).map(|(key, span)| Named { index: span.start, key }).collect();
        if let Some(scope) = &scope {
            let least = found.iter().filter_map(|named| scope.distance(named.index)).min();
            found.retain(|named| least.is_some() && scope.distance(named.index) == least);
            found.sort_by_key(|named| named.index);
        }
        Ok((self.without_neighbours(found, scope.as_ref()).await?, false))
    }

    /// Leaves out the matches that the page's markup puts in another item than the words of `within`.
    async fn without_neighbours(&self, found: Vec<Named>, scope: Option<&Scope>) -> Result<Vec<Named>> {
        let Some(scope) = scope.filter(|_| found.len() <= MOST_MEASURED) else { return Ok(found) };
        let belongs = |named: Named| async move {
            let Some(words) = scope.words_for(named.index).filter(|words| words.doc == named.key.doc) else {
                return Ok(Some(named));
            };
            let belongs = self.tree.in_document(words.doc).belongs_to(words.node, named.key.node).await?;
            Ok::<_, Error>(belongs.then_some(named))
        };
        Ok(try_join_all(found.into_iter().map(belongs)).await?.into_iter().flatten().collect())
    }

    pub(super) async fn find_among(&mut self, choice: &Choice, suits: Suits) -> Found {
        let (scope, shows_row) = self.scope(choice.within.as_deref()).await?;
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
        let mut only = match &choice.of {
            Target::Selector(selector) => self.only_match_of_selector(
                selector,
                found.iter().map(|named| named.key).collect(),
                found.len(),
            ),
            Target::Name(name) => self.only_match_of_name(name, &found),
            _ => Ok(Err(Miss::Nothing)),
        }?;
        only.iter_mut().for_each(|element| element.label.shows_row = shows_row);
        Ok(only)
    }

    /// For a read: all the matches of a selector, and otherwise the one element.
    pub async fn locate_all(&mut self, target: &Target) -> Result<Vec<Key>> {
        let several = match target {
            Target::Selector(selector) => self.all_of_selector(selector).await?,
            Target::Among(choice) if choice.nth.is_none() && matches!(choice.of, Target::Selector(_)) => {
                self.tree.refresh(Look::reaching(Reach::Whole)).await?;
                let (scope, _) = self.scope(choice.within.as_deref()).await?;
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
        let nearest = |anchor: Named| {
            scope::regions(outline, anchor.index).into_iter().min_by_key(|region| region.len() < 2)
        };
        let found: Vec<_> = within::anchors(outline, words).lines.into_iter().filter_map(nearest).collect();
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
        let unknown = words.filter(|words| within::anchors(outline, words).lines.is_empty()).cloned();
        let place = match &unknown {
            Some(words) => self.scope_around(within::near_anchors(outline, words)).await.ok(),
            None => self.scope(within.as_deref()).await.unwrap_or_default().0,
        };
        // In this order: the matches in the place that was named or in one like it, what is like them there, and those elsewhere.
        let (mut found, mut are_near, mut are_elsewhere) = (found.to_vec(), false, false);
        if found.is_empty() {
            found = self.matches_in(target.base(), place.clone(), |_| true).await.unwrap_or_default().0;
        }
        if let (Target::Name(name), true) = (target.base(), found.is_empty()) {
            found = self.search(name, |_| true, place).await.map(|search| search.near).unwrap_or_default();
            found.retain(|named| outline.lines[named.index].actionable);
            are_near = !found.is_empty();
        }
        if found.is_empty() && unknown.is_none() {
            are_elsewhere = within.is_some();
            let anywhere = within.as_ref().map(|_| Scope::of_lines(0..outline.lines.len()));
            found = self.matches_in(target.base(), anywhere, |_| true).await.unwrap_or_default().0;
        }
        let candidates: Vec<_> = found
            .iter()
            .take(CANDIDATES)
            .map(|named| self.refs.any_element(outline, named.key, ""))
            .collect();
        let name = match (unknown.clone(), target.base()) {
            (Some(words), _) => words,
            (None, Target::Name(name)) if found.is_empty() || (are_near && within.is_none()) => name.clone(),
            (None, Target::Selector(selector)) if found.is_empty() => {
                return Refusal::NoSelectorMatch { selector: selector.clone(), caveats };
            }
            _ => {
                return Refusal::NotAmong {
                    within,
                    nth,
                    total: (!are_near).then_some(found.len()),
                    are_elsewhere,
                    candidates,
                };
            }
        };
        let nearest = if candidates.is_empty() { self.refs.nearest(outline, &name) } else { candidates };
        match unknown {
            Some(words) => Refusal::NoSuchPlace { words, nearest, caveats },
            None => Refusal::NoSuchName { name, nearest, caveats },
        }
    }
}
