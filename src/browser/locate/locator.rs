//! From a ref, a selector or a name to exactly one element.

use tokio::time::{Instant, sleep};

use super::refs::LastShown;
use super::{RefTable, Suits, Target};
use crate::browser::failure::{Obstacle, Refusal, Result};
use crate::browser::page::replies::SelectorMatches;
use crate::browser::page::{self, Look, Reach, TreeCache};
use crate::content::caveat::Caveat;
use crate::content::text::quote_clipped;
use crate::content::tree::names::Named;
use crate::content::tree::{DocId, Key, Label};
use crate::engine::Role;
use crate::error::Error;
use crate::timing::TIMING;

pub(super) const CANDIDATES: usize = 8;

#[derive(Clone, Debug)]
pub struct Element {
    pub key: Key,
    pub label: Label,
    /// The words of a text that were named.
    pub words: String,
    /// The option of this native list that was named.
    pub option: Option<String>,
}

/// Why a target is no element yet. It becomes a refusal only when the wait is over, since that gives out refs.
pub(super) enum Miss {
    Nothing,
    /// Something like it is there, and the page has had its time, so waiting would not bring the thing itself.
    OnlyNear,
    /// There are matches, but not where or as many as `within` and `nth` say.
    NotAmong(Vec<Named>),
    Reworded {
        number: u64,
        shown: LastShown,
        index: usize,
        may_be_ticking: bool,
    },
}

impl Miss {
    pub(super) fn may_pass(&self) -> bool {
        !matches!(self, Self::OnlyNear | Self::Reworded { may_be_ticking: false, .. })
    }
}

pub(super) type Found = Result<Result<Element, Miss>>;

pub struct Locator<'a> {
    pub(super) tree: &'a mut TreeCache,
    pub(super) refs: &'a mut RefTable,
}

impl<'a> Locator<'a> {
    pub fn new(tree: &'a mut TreeCache, refs: &'a mut RefTable) -> Self {
        Self { tree, refs }
    }

    /// Waits until the target is exactly one element, whether or not it can be pointed at.
    pub async fn locate(&mut self, target: &Target, suits: Suits) -> Result<Element> {
        let deadline = Instant::now() + TIMING.actionability;
        let mut look = Look::arming();
        loop {
            match self.find(target, suits, look).await? {
                Ok(element) => return Ok(element),
                Err(miss) if !miss.may_pass() || Instant::now() >= deadline => {
                    return Err(self.explain_miss(target, miss).await.into());
                }
                Err(_) => sleep(TIMING.actionability_poll).await,
            }
            look = Look::thorough();
        }
    }

    /// Whether anything fits it now.
    pub async fn is_there(&mut self, target: &Target) -> Result<bool> {
        Ok(match self.find(target, |_| true, Look::thorough()).await? {
            Ok(_) => true,
            Err(miss) => matches!(miss, Miss::NotAmong(found) if !found.is_empty()),
        })
    }

    /// Brings the tree up to date, and looks for the target once.
    pub(super) async fn find(&mut self, target: &Target, suits: Suits, look: Look) -> Found {
        let reach = if matches!(target, Target::Among(_) | Target::Described(_) | Target::Recorded(_)) {
            Reach::Whole
        } else {
            look.reach
        };
        // What a field holds changes without a mutation.
        let has_fields = matches!(target, Target::Ref(number) if self.refs.is_told_by_values(*number));
        self.tree.refresh(Look { reach, thorough: look.thorough || has_fields, ..look }).await?;
        let found = match target {
            Target::Described(wanted) => self.find_described(wanted).await,
            Target::Recorded(wanted) => self.find_recorded(wanted).await,
            Target::Ref(number) => self.find_ref(*number).await,
            Target::Selector(selector) => self.find_selector(selector).await,
            Target::Name(name) => self.find_name(name, suits).await,
            Target::Found(key) => Ok(Ok(self.part(*key))),
            Target::Among(choice) => self.find_among(choice, suits).await,
            Target::Region(_) => Err(Error::Input("within needs a name or a selector here.".into()).into()),
        }?;
        if let Ok(element) = &found {
            self.refs.resolved.note(target, self.tree.outline(), element);
            let Label { role, name, row, .. } = &element.label;
            let row = || {
                row.as_ref().map(|row| format!(" in the row {}", quote_clipped(row, 80))).unwrap_or_default()
            };
            self.tree
                .tab()
                .note_control(|| format!("{role} {}{}", quote_clipped(name, 80), row()).trim().into());
        }
        Ok(found)
    }

    /// `otherwise` names an element that has no line.
    pub(super) fn element(&mut self, key: Key, otherwise: Label) -> Element {
        let label = self.refs.label(self.tree.outline(), key).unwrap_or(otherwise);
        Element { key, label, words: String::new(), option: None }
    }

    /// An element that has no line is called by the first line in it.
    fn part(&mut self, key: Key) -> Element {
        let outline = self.tree.outline();
        let first = outline.spans.get(&key).and_then(|span| outline.lines[span.clone()].first());
        self.element(
            key,
            first.map_or_else(|| Label { role: Role::Element, ..Label::default() }, |line| line.label(None)),
        )
    }

    pub(super) async fn find_ref(&mut self, number: u64) -> Found {
        let Some(record) = self.refs.get(number).cloned() else {
            let (was_given, tab_id) = (self.refs.was_given(number), self.tree.tab().id().into());
            return Err(Refusal::UnknownRef { number, was_given, tab_id }.into());
        };
        let mut key = self.tree.outline().current(record.identity);
        let mut in_document =
            self.tree.outline().line_of(key).is_some() || !self.tree.reveal(key).await?.is_empty();
        let page_was_left = self.tree.document(key.doc).is_none();
        if !in_document && !page_was_left && record.shown.is_some() {
            // Its copy may lie where nothing has been read.
            self.tree.refresh(Look::reaching(Reach::Whole)).await?;
            key = self.tree.outline().current(record.identity);
            in_document = self.tree.outline().line_of(key).is_some();
        }
        let Some(shown) = record.shown else {
            let bare = Label { reference: Some(number), ..Label::default() };
            return in_document
                .then(|| Ok(self.element(key, bare)))
                .ok_or(Refusal::BareRefGone { number }.into());
        };
        let (was, outline) = (shown.label(), self.tree.outline());
        match outline.index_of(key).map(|index| (index, &outline.lines[index])) {
            Some((index, line)) if !shown.holds_for(line, outline) => {
                let may_be_ticking = shown.may_be_ticking(line);
                return Ok(Err(Miss::Reworded { number, shown, index, may_be_ticking }));
            }
            _ if in_document => return Ok(Ok(self.element(key, Label { reference: Some(number), ..was }))),
            _ => {}
        }
        let nearest = self.refs.nearest(self.tree.outline(), &was.name);
        Err(Refusal::RefGone { number, was, page_was_left, nearest }.into())
    }

    async fn find_selector(&mut self, selector: &str) -> Found {
        let (keys, total) = selector_keys(self.tree, selector, CANDIDATES).await?;
        for &key in &keys {
            if self.tree.document(key.doc).is_some_and(|document| !document.complete) {
                self.tree.reveal(key).await?;
            }
        }
        self.only_match_of_selector(selector, keys, total)
    }

    pub(super) fn only_match_of_selector(&mut self, selector: &str, keys: Vec<Key>, total: usize) -> Found {
        match keys[..] {
            [] => Ok(Err(Miss::Nothing)),
            [key] => Ok(Ok(self.element(key, Label::text(selector)))),
            _ => {
                let outline = self.tree.outline();
                let candidates = keys
                    .into_iter()
                    .take(CANDIDATES)
                    .map(|key| self.refs.any_element(outline, key, ""))
                    .collect();
                Err(Refusal::AmbiguousSelector { selector: selector.into(), total, candidates }.into())
            }
        }
    }

    pub(super) async fn explain_miss(&mut self, target: &Target, miss: Miss) -> Refusal {
        let mut caveats = page::caveats(self.tree).await;
        caveats.retain(Caveat::hides_content);
        caveats.extend(self.tree.outline().modal.as_ref().map(|_| Caveat::BehindModal));
        let outline = self.tree.outline();
        match (miss, target.base()) {
            (Miss::NotAmong(found), Target::Described(wanted)) => {
                self.explain_described(wanted, &found, caveats)
            }
            (Miss::NotAmong(found), Target::Recorded(wanted)) => {
                self.explain_recorded(wanted, &found, caveats)
            }
            (Miss::NotAmong(found), _) => self.explain_choice(target, &found, caveats).await,
            (Miss::Reworded { number, shown, index, .. }, _) => {
                let elsewhere = self.refs.candidates(outline, shown.moved_to(outline));
                let now = self.refs.candidate(outline, index);
                Refusal::RefChanged { number, was: shown.label(), now, elsewhere }
            }
            (_, Target::Described(wanted)) => self.explain_described(wanted, &[], caveats),
            (_, Target::Recorded(wanted)) => self.explain_recorded(wanted, &[], caveats),
            _ if matches!(target, Target::Among(_) | Target::Region(_)) => {
                self.explain_choice(target, &[], caveats).await
            }
            (_, Target::Name(name)) => {
                Refusal::NoSuchName { name: name.clone(), nearest: self.refs.nearest(outline, name), caveats }
            }
            (_, Target::Selector(selector)) => {
                Refusal::NoSelectorMatch { selector: selector.clone(), caveats }
            }
            (_, Target::Ref(number)) => Refusal::BareRefGone { number: *number },
            (_, Target::Among(_) | Target::Region(_)) => self.explain_choice(target, &[], caveats).await,
            (_, Target::Found(key)) => Refusal::Target(self.part(*key).label, Obstacle::Gone),
        }
    }
}

/// The first `most` matches, and how many there are. What is hidden counts only when nothing is shown.
pub async fn selector_keys(
    tree: &TreeCache,
    selector: &str,
    most: usize,
) -> Result<(Vec<Key>, usize), Error> {
    let mut found = match_selector(tree, selector, most).await?;
    let any_shown = found.iter().any(|(_, matches)| matches.shown);
    found.retain(|(_, matches)| matches.shown == any_shown);
    let keys =
        found.iter().flat_map(|(doc, matches)| matches.nodes.iter().map(|&node| Key { doc: *doc, node }));
    Ok((keys.take(most).collect(), found.iter().map(|(_, matches)| matches.total).sum()))
}

/// The matches in each document.
pub async fn match_selector(
    tree: &TreeCache,
    selector: &str,
    most: usize,
) -> Result<Vec<(DocId, SelectorMatches)>, Error> {
    let found = tree.in_every_document(|frame| frame.match_selector(selector, most)).await?;
    let invalid = || {
        let selector = quote_clipped(selector, 200);
        Error::Input(format!("selector {selector} is not valid CSS. To go by text, use name."))
    };
    found.into_iter().map(|(doc, matches)| Ok((doc, matches.ok_or_else(invalid)?))).collect()
}
