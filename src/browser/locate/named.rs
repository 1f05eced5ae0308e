//! From a name to the elements that have it. What only comes near it is offered, and never taken.

use super::locator::{CANDIDATES, Found, Miss};
use super::{Element, Locator, Suits};
use crate::browser::failure::{Refusal, Result};
use crate::browser::page::{Look, NameCoverage, Reach};
use crate::content::tree::Label;
use crate::content::tree::names::{self, Named, Rank, Search};
use crate::content::tree::scope::Scope;
use crate::off_thread::off_thread_if;
use crate::timing::TIMING;

/// With more near matches than this, the page is not asked how they are drawn.
const MOST_QUESTIONS: usize = 500;

impl Locator<'_> {
    /// A large page is read whole only if a better match could lie in what is left unread.
    pub(super) async fn find_name(&mut self, name: &str, suits: Suits) -> Found {
        let known = self.tree.reveal_name(name).await?;
        let mut search = self.search(name, suits, None).await?;
        let is_best = match known {
            NameCoverage::Unknown => false,
            NameCoverage::Exact => search.rank().is_some_and(Rank::is_exact_and_suited),
            NameCoverage::All => search.rank().is_some_and(Rank::is_by_words),
        };
        if !is_best && !self.tree.is_complete() {
            self.tree.refresh(Look::reaching(Reach::Whole)).await?;
            search = self.search(name, suits, None).await?;
        }
        let found = search.best(self.tree.outline());
        if !found.is_empty() {
            return self.only_match_of_name(name, &found);
        }
        let list =
            names::list_with_option(self.tree.outline(), name).map(|(key, option)| (key, option.into()));
        let element =
            |(key, option)| Element { option: Some(option), ..self.element(key, Label::text(name)) };
        Ok(list.map(element).ok_or_else(|| self.absent(self.has_near_control(&search))))
    }

    pub(super) async fn search(&self, name: &str, suits: Suits, scope: Option<Scope>) -> Result<Search> {
        let (outline, shown) = (self.tree.outline(), self.refs.shown_guesses.clone());
        let (searched, name) = (outline.clone(), name.to_owned());
        let search = move || Search::new(&searched, &name, suits, scope, &shown);
        let mut search = off_thread_if(self.tree.is_large(), search).await?;
        // A name in the tree runs an icon, a caption and a description together. Only the page can tell them apart.
        let open = Some(search.open_questions(outline)).filter(|open| open.len() <= MOST_QUESTIONS);
        for some in open.unwrap_or_default().chunk_by(|one, next| one.key.doc == next.key.doc) {
            let nodes: Vec<_> = some.iter().map(|named| named.key.node).collect();
            let texts =
                self.tree.in_document(some[0].key.doc).visible_texts(&nodes).await.unwrap_or_default();
            some.iter().zip(texts).for_each(|(&near, texts)| search.add_texts(outline, near, &texts));
        }
        Ok(search)
    }

    pub(super) fn has_near_control(&self, search: &Search) -> bool {
        search.near.iter().any(|named| self.tree.outline().lines[named.index].actionable)
    }

    /// The miss of a target that is not there. A near match may yet turn into it, while the page is loading or
    /// has just had an input: "Unsubscribe" was clicked, and "Subscribe" is next.
    pub(super) fn absent(&self, is_near: bool) -> Miss {
        let may_change = self.tree.tab().read(|facts| {
            !facts.loading(None).is_empty() || facts.last_input.is_some_and(|at| at.elapsed() < TIMING.linger)
        });
        if is_near && !may_change { Miss::OnlyNear } else { Miss::Nothing }
    }

    pub(super) fn only_match_of_name(&mut self, name: &str, found: &[Named]) -> Found {
        let outline = self.tree.outline();
        let [one] = found else {
            let candidates =
                self.refs.candidates(outline, found.iter().take(CANDIDATES).map(|named| named.index));
            return Err(Refusal::AmbiguousName { name: name.into(), total: found.len(), candidates }.into());
        };
        let is_cell = outline.lines[one.index].is_text() && outline.lines[one.index].has_cells();
        let element = self.element(one.key, Label::text(name));
        let label = if is_cell { Label { name: name.trim().into(), ..element.label } } else { element.label };
        Ok(Ok(Element { words: name.trim().into(), label, ..element }))
    }
}
