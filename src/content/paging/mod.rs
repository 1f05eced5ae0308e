//! How a list goes on, and whether it has ended, as read from what stands around it.
//!
//! Structure decides: page numbers, addresses, `rel`, and ranges that match the rows in hand. Words may lead to a try
//! that sends no write, and may raise a doubt. They never prove an end.

mod address;
mod page_numbers;
mod seen_rows;
mod start;
mod statements;
mod surroundings;
#[cfg(test)]
mod tests;
mod ways;

use std::collections::HashSet;

use serde::Deserialize;

use self::address::Relation;
pub use self::seen_rows::SeenRows;
use self::start::is_later;
pub use self::statements::is_same_heading;
pub use self::surroundings::Surroundings;
use self::surroundings::{Control, Direction, Hint, Item};
use self::ways::Page;

const MOST_CANDIDATES: usize = 6;

/// What has been read so far.
#[derive(Clone, Copy, Debug)]
pub struct InHand {
    pub rows: u64,
    pub page_rows: u64,
    /// Counted from 1, from where the reading began.
    pub page: u64,
    pub stated: Option<StatedSize>,
}

/// From `aria-rowcount`, which may or may not count the header.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct StatedSize {
    pub least: u64,
    pub most: u64,
}

/// Why a control is taken to lead on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// The caller has named it.
    Named,
    /// It is the next of the page numbers.
    Number,
    /// It is shown to be a pager's by its `rel`, its address or a range.
    Stated,
    /// Only its address speaks for it.
    Address,
    /// Only its place beside a range does.
    Position,
    Guess,
}

#[derive(Clone, Debug)]
pub struct Way {
    /// Among the items of the surroundings.
    pub place: usize,
    pub source: Source,
    /// By its words, it adds to the rows.
    pub appends: bool,
    /// It is shown to be a pager's, which may ask for its rows by POST.
    pub may_write: bool,
    identity: String,
    /// The page number that it leads to.
    page: Option<u64>,
}

/// What speaks against the rows being all, and right.
#[derive(Clone, Debug, PartialEq)]
pub enum Doubt {
    BeganLater,
    /// A step led to this page, and not to the one after the last.
    Skipped(u64),
    /// An earlier page offered so many.
    FewerPages(u64),
    TotalChanged {
        from: u64,
        to: u64,
    },
    /// The page states so many rows, and another number was read.
    OtherTotal(u64),
    /// A text such as "1–50 of 350".
    Says(String),
    /// Some controls may lead on.
    Candidates,
}

impl Doubt {
    /// A way on that has been tried removes it.
    pub fn is_of_controls(&self) -> bool {
        *self == Self::Candidates
    }
}

/// What a page's surroundings come to.
#[derive(Debug)]
pub struct Paging {
    pub way: Option<Way>,
    /// The control that has led here is disabled.
    pub is_spent: bool,
    pub total: Option<u64>,
    pub is_total_met: bool,
    /// The page has said that these are all of its own rows.
    pub is_page_whole: bool,
    /// If there is no way on, or it brings no rows.
    pub doubt: Option<Doubt>,
    /// The places of the controls that may lead on.
    pub candidates: Vec<usize>,
    /// A doubt that no later page can remove.
    fault: Option<Doubt>,
    /// The total, if it lies beyond this page.
    promised: Option<u64>,
    /// The highest page number that it offers.
    pages: u64,
    controls: HashSet<String>,
}

/// Follows a list from page to page.
#[derive(Default)]
pub struct Pager {
    last: Option<Way>,
    promised: Option<u64>,
    pages: u64,
    /// The page numbers have been named, or shown to be a pager.
    trusts_numbers: bool,
    fault: Option<Doubt>,
    /// The identities of the controls that the earlier pages offered, and the addresses of those pages.
    earlier: HashSet<String>,
}

impl Pager {
    pub fn has_moved(&self) -> bool {
        self.last.is_some()
    }

    pub fn last_source(&self) -> Option<Source> {
        self.last.as_ref().map(|way| way.source)
    }

    /// The way through a control that the caller has named. `place` is `None` if it is not among the surroundings.
    pub fn named(&self, around: &Surroundings, hand: &InHand, place: Option<usize>) -> Way {
        let page = Page::new(around, hand);
        let way = page.way(place.unwrap_or(usize::MAX), Source::Named);
        let is_next =
            |numbers: &page_numbers::PageNumbers| numbers.place_of(hand.page + 1) == Some(way.place);
        if page.numbers.as_ref().is_some_and(is_next) {
            return Way { source: Source::Number, page: Some(hand.page + 1), ..way };
        }
        way
    }

    /// `way` has been pressed on the page that `paging` was read from.
    pub fn note_step(&mut self, paging: Paging, way: Way) {
        self.fault = self.fault.take().or(paging.fault);
        self.promised = paging.promised.or(self.promised);
        self.pages = paging.pages;
        self.trusts_numbers |= way.source == Source::Number && way.may_write;
        self.earlier.extend(paging.controls);
        self.last = Some(way);
    }

    pub fn read(&self, around: &Surroundings, hand: &InHand) -> Paging {
        let page = Page::new(around, hand);
        let expected = self.last.as_ref().and_then(|way| way.page);
        let current = page.numbers.as_ref().and_then(|numbers| numbers.current.or(expected));
        let same = self.same_control(&page);
        let is_spent = same.is_some_and(|(_, control)| !control.is_enabled);
        let way = self.way(&page, current, same).and_then(|way| match way.source {
            Source::Number if self.trusts_numbers => Some(Way { may_write: true, ..way }),
            _ => page.if_safe(way),
        });

        let statements = &page.statements;
        let goes_on = statements.range.as_ref().is_some_and(|range| range.goes_on);
        let in_grid = |rows| hand.stated.is_some_and(|size| (size.least..=size.most).contains(&rows));
        // A grid may count only the rows of its page.
        let of_grid = hand.stated.filter(|_| hand.rows == hand.page_rows || !in_grid(hand.page_rows));
        let of_grid = of_grid.map(|size| if in_grid(hand.rows) { hand.rows } else { size.least });
        let total = statements.total.or(self.promised).or(of_grid);
        let is_total_met =
            total.map_or(statements.gives_count && hand.rows > hand.page_rows, |total| total == hand.rows);

        let changed = self.promised.zip(statements.total).filter(|(from, to)| from != to);
        let fault = (self.fault.clone())
            .or((!self.has_moved() && is_later(&page, way.as_ref())).then_some(Doubt::BeganLater))
            .or(current.filter(|_| expected.is_some() && current > expected).map(Doubt::Skipped))
            .or(changed.map(|(from, to)| Doubt::TotalChanged { from, to }));
        let candidates = if is_total_met { Vec::new() } else { self.candidates(&page, current, same) };
        let is_unproven =
            page.numbers.as_ref().is_some_and(|numbers| current.is_some_and(|at| at < numbers.last()));
        let is_cut_short = page.numbers.is_none() && hand.page < self.pages && hand.page > 1;
        let doubt = (fault.clone())
            .or(statements.objection.clone().filter(|_| total.is_some() || !is_total_met).map(Doubt::Says))
            .or((is_cut_short && !is_total_met).then_some(Doubt::FewerPages(self.pages)))
            .or(total.filter(|_| !is_total_met).map(Doubt::OtherTotal))
            .or(statements
                .larger
                .clone()
                .filter(|_| !is_total_met && !statements.gives_count)
                .map(Doubt::Says))
            .or((!candidates.is_empty() || is_unproven && !is_total_met).then_some(Doubt::Candidates));
        let offered = around.controls().filter(|(_, _, control)| control.is_enabled);
        Paging {
            way,
            is_spent,
            total,
            is_total_met,
            is_page_whole: statements.range.is_some() || in_grid(hand.page_rows),
            doubt,
            candidates,
            fault,
            pages: page
                .numbers
                .as_ref()
                .map(|numbers| numbers.last())
                .or(statements.page_of.map(|(_, last)| last))
                .unwrap_or(0),
            promised: statements.total.filter(|_| goes_on),
            controls: offered.map(|one| around.identity(one.0)).chain([around.address.clone()]).collect(),
        }
    }

    /// The control that has led here, as this page has it.
    fn same_control<'a>(&self, page: &Page<'a>) -> Option<(usize, &'a Control)> {
        let last =
            self.last.as_ref().filter(|way| way.source != Source::Number && !way.identity.is_empty())?;
        let mut alike = page.around.controls().filter(|one| page.around.identity(one.0) == last.identity);
        alike.next().map(|(place, _, control)| (place, control))
    }

    fn way(&self, page: &Page, current: Option<u64>, same: Option<(usize, &Control)>) -> Option<Way> {
        let last = self.last_source();
        let by_number = || page.by_number(current?);
        let Some((place, control)) = same else {
            // Links whose words change from page to page are tabs.
            let by_address =
                || page.by_address().filter(|way| last.is_none() || way.source == Source::Stated);
            let others = || {
                page.by_rel().or_else(by_address).or_else(|| page.by_hint()).or_else(|| page.by_position())
            };
            return (last != Some(Source::Named)).then(|| by_number().or_else(others)).flatten();
        };
        let step = page.step(control);
        let leads_on = step.as_ref().is_some_and(|step| step.to > step.from);
        // A link to the page itself is then what a last page has, and no script's button.
        let is_new_address = !self.earlier.contains(&page.around.address);
        let source = match last? {
            _ if !control.is_enabled || step.is_some() && !leads_on => None,
            Source::Named => return Some(page.way(place, Source::Named)),
            Source::Address => leads_on.then_some(Source::Address),
            Source::Position => Some(Source::Position),
            Source::Stated if leads_on || control.rel == Some(Direction::Next) => Some(Source::Stated),
            _ if page.relation(control) == Some(Relation::Same) && is_new_address => None,
            _ => page.trust(place, control),
        };
        by_number().filter(|_| last != Some(Source::Named)).or(source.map(|source| page.way(place, source)))
    }

    fn candidates(&self, page: &Page, current: Option<u64>, same: Option<(usize, &Control)>) -> Vec<usize> {
        let after_current = page.numbers.as_ref().zip(current).map(|(numbers, current)| {
            let start = numbers.place_of(current).unwrap_or(numbers.places.end) + 1;
            (numbers, start..numbers.places.end + 3)
        });
        let is_tab = |place: usize| {
            self.last_source() == Some(Source::Address) && same.is_some_and(|same| same.0 == place)
        };
        let is_open = |&(place, item, control): &(usize, &Item, &Control)| {
            if self.earlier.contains(&control.address)
                || control.hint == Some(Hint::Previous) && self.has_moved()
            {
                return false;
            }
            match (&after_current, same) {
                (_, Some((same, control))) if same == place => {
                    control.is_enabled && (is_tab(place) || page.relation(control) != Some(Relation::Same))
                }
                (Some((numbers, later)), _) if self.has_moved() || numbers.places.contains(&place) => {
                    later.contains(&place) && item.group == page.around.items[numbers.places.end - 1].group
                        || later.contains(&place) && numbers.places.contains(&place)
                        || control.hints_onward() && page.relation(control) != Some(Relation::Same)
                }
                (_, Some((_, control))) if !control.is_enabled => false,
                // What was there beside the way on is something else.
                _ if self.has_moved() => {
                    let leads_on = page.step(control).is_some_and(|step| step.leads_on(page.hand.page_rows));
                    leads_on || !self.earlier.contains(&page.around.identity(place))
                }
                _ => item.is_after || control.hints_onward() || !page.statements.gives_count,
            }
        };
        let open =
            page.around.controls().filter(|one| page.may_lead_on(*one) || is_tab(one.0)).filter(is_open);
        let mut open: Vec<_> = open.collect();
        open.sort_by_key(|(_, _, control)| !control.hints_onward());
        open.iter().take(MOST_CANDIDATES).map(|one| one.0).collect()
    }
}
