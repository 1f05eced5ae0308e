//! Chooses the control that leads to more rows, and names those that might.

use url::Url;

use super::address::{Relation, Step, relation};
use super::page_numbers::PageNumbers;
use super::statements::{Statements, numbers_in};
use super::surroundings::{Control, Direction, Distance, Hint, Item, Surroundings};
use super::{InHand, Source, Way};
use crate::content::acting_links::address_may_act;

/// How many items away from its numbers a pager has its other controls.
const PAGER_ITEMS: usize = 7;
const CAPTION_CHARS: usize = 40;

/// All that is known of a list's surroundings.
pub struct Page<'a> {
    pub around: &'a Surroundings,
    pub hand: &'a InHand,
    pub url: Option<Url>,
    pub numbers: Option<PageNumbers>,
    pub statements: Statements,
}

type Placed<'a> = (usize, &'a Item, &'a Control);

impl<'a> Page<'a> {
    pub fn new(around: &'a Surroundings, hand: &'a InHand) -> Self {
        let (url, numbers) = (Url::parse(&around.address).ok(), PageNumbers::find(around));
        Self { around, hand, url, numbers, statements: Statements::read(around, hand) }
    }

    /// `None` for a control that is no link.
    pub fn relation(&self, control: &Control) -> Option<Relation> {
        Some(relation(self.url.as_ref()?, &Url::parse(&control.address).ok()?))
    }

    pub fn step(&self, control: &Control) -> Option<Step> {
        if let Some(Relation::Step(step)) = self.relation(control) { Some(step) } else { None }
    }

    fn enabled(&self) -> impl Iterator<Item = Placed<'a>> + Clone {
        self.around.controls().filter(|(_, _, control)| control.is_enabled && !control.has_other_purpose)
    }

    pub fn way(&self, place: usize, source: Source) -> Way {
        let control = self.around.items.get(place).and_then(|item| item.control.as_ref());
        let appends = control.is_some_and(|control| control.hint == Some(Hint::More));
        let may_write = matches!(source, Source::Named | Source::Stated)
            || source == Source::Number && self.is_pager() == Some(true);
        Way { place, source, appends, may_write, identity: self.around.identity(place), page: None }
    }

    /// Whether the run of numbers is a pager, and no rating, filter or amount. `None` if nothing tells.
    fn is_pager(&self) -> Option<bool> {
        let (places, items) = (self.numbers.as_ref()?.places.clone(), &self.around.items);
        let controls = || items[places.clone()].iter().filter_map(|item| item.control.as_ref());
        let steps = || controls().filter_map(|control| self.step(control));
        let range = self.statements.range.as_ref();
        let has_beside = |hint| {
            self.around
                .controls()
                .any(|one| one.2.hint == Some(hint) && self.is_beside(one.0, places.end - 1))
        };
        if steps().any(|step| !step.may_be_page()) && !controls().any(|control| control.in_pager) {
            return Some(false);
        }
        if controls().any(|control| control.marks_page || control.in_pager)
            || steps().any(|step| step.names_page())
            || range.is_some_and(|range| self.is_beside(range.place, places.start))
            || has_beside(Hint::NextPage)
        {
            return Some(true);
        }
        let before = places.start.checked_sub(1).map(|at| &items[at]);
        let is_caption = |item: &Item| {
            item.control.is_none()
                && !item.is_heading
                && item.is_after == items[places.start].is_after
                && item.text.contains(char::is_alphabetic)
                && !item.text.contains(char::is_numeric)
                && item.text.chars().count() < CAPTION_CHARS
        };
        if before.is_some_and(is_caption) {
            return Some(false);
        }
        if has_beside(Hint::Arrow) {
            return Some(true);
        }
        // Only a pager makes its present choice unpressable.
        items[places]
            .iter()
            .any(|item| item.control.as_ref().is_none_or(|control| !control.is_enabled))
            .then_some(true)
    }

    /// Its address may act, or counts up something else than pages.
    fn is_unsafe(&self, control: &Control) -> bool {
        let counts_other = |step: Step| !step.may_be_page() && step.to == Some(step.from.unwrap_or(1) + 1);
        let addresses = self.url.as_ref().zip(Url::parse(&control.address).ok());
        addresses.is_some_and(|(page, link)| address_may_act(&link, false) && !address_may_act(page, false))
            || self.step(control).is_some_and(counts_other)
    }

    /// `way`, unless it is not to be pressed without being named.
    pub fn if_safe(&self, way: Way) -> Option<Way> {
        let control = self.around.items.get(way.place)?.control.as_ref()?;
        let is_safe = match way.source {
            Source::Named => true,
            Source::Number => self.is_pager().unwrap_or(!control.submits),
            _ => !self.is_unsafe(control),
        };
        is_safe.then_some(way)
    }

    /// The number after the current one, or what stands for the next numbers: "…" or "6–10".
    pub fn by_number(&self, current: u64) -> Option<Way> {
        let numbers = self.numbers.as_ref()?;
        let leads_on = |&place: &usize| {
            let text = self.around.items[place].text.trim();
            let is_dots = !text.is_empty() && text.chars().all(|sign| ".…".contains(sign));
            is_dots || numbers_in(text).first().is_some_and(|from| from.value == current + 1)
        };
        let following = numbers.places.end..self.around.items.len().min(numbers.places.end + 2);
        let is_enabled = |&place: &usize| self.enabled().any(|one| one.0 == place);
        let place = numbers.place_of(current + 1).filter(is_enabled);
        let place =
            place.or(following.filter(is_enabled).find(leads_on).filter(|_| current == numbers.last()))?;
        Some(Way { page: Some(current + 1), ..self.way(place, Source::Number) })
    }

    /// `rel=next` may as well lead to the next chapter, to the next record, or to the next step of a form.
    pub fn by_rel(&self) -> Option<Way> {
        let is_next = |(_, _, control): &Placed| {
            control.rel == Some(Direction::Next)
                && matches!(self.relation(control), Some(Relation::Step(_) | Relation::Related))
        };
        let (place, _, control) = self.enabled().find(is_next)?;
        Some(self.way(place, if control.hints_onward() { Source::Stated } else { Source::Guess }))
    }

    pub fn by_address(&self) -> Option<Way> {
        let steps = self.enabled().filter_map(|one| Some((one, self.step(one.2)?)));
        let steps: Vec<_> = steps.filter(|((_, item, _), _)| !item.is_heading).collect();
        let leads_on = |((_, item, control), step): &&(Placed, Step)| {
            let is_second = step.from.is_none() && step.to == Some(1);
            if control.hints_onward() {
                return step.leads_on(self.hand.page_rows)
                    || is_second && control.hint < Some(Hint::DoubleArrow);
            }
            let mut values: Vec<_> =
                steps.iter().filter(|one| one.1.name == step.name).map(|one| one.1.to).collect();
            values.sort_unstable();
            values.dedup();
            // Tabs have more values than on and last, and pages that count from 0 make 2 the third.
            let onward = values.iter().filter(|to| **to > step.from).count();
            let is_unclear = onward > 2 || step.from.is_none() && values.contains(&Some(1));
            let is_prose = |one: &Item| {
                one.block == item.block
                    && one.control.is_none()
                    && one.text.contains(char::is_alphabetic)
                    && !one.text.contains(char::is_numeric)
            };
            control.hint.is_none()
                && (step.names_page() || !self.around.items.iter().any(is_prose))
                && item.distance == Distance::Adjacent
                && step.may_be_page()
                && step.leads_on(self.hand.page_rows)
                && !is_unclear
        };
        let found: Vec<_> = steps.iter().filter(leads_on).collect();
        let ((place, _, control), step) =
            found.iter().min_by_key(|(one, step)| (one.2.hint.is_none(), step.to))?;
        if control.hints_onward() {
            return Some(self.way(*place, Source::Stated));
        }
        found.iter().all(|one| one.1.name == step.name).then(|| self.way(*place, Source::Address))
    }

    fn is_beside(&self, place: usize, other: usize) -> bool {
        let items = &self.around.items;
        place.abs_diff(other) <= PAGER_ITEMS && items[place].is_after == items[other].is_after
    }

    /// A range or a later page number shows that there are more rows, and this control belongs to it.
    fn is_pagers(&self, place: usize, control: &Control) -> bool {
        let InHand { rows, page, .. } = *self.hand;
        let by_range = self.statements.range.as_ref().is_some_and(|range| {
            let asks_for_next =
                [rows, rows + 1, page + 1].iter().any(|number| control.numbers.contains(number));
            range.goes_on && (self.is_beside(place, range.place) || asks_for_next)
        });
        let by_numbers = self.numbers.as_ref().is_some_and(|numbers| {
            numbers.current.is_some_and(|current| current < numbers.last())
                && self.is_pager() == Some(true)
                && self.is_beside(place, numbers.places.end - 1)
        });
        by_range || by_numbers
    }

    /// How far the control that has led here can be trusted on this page. `None` if it is not to be pressed.
    pub fn trust(&self, place: usize, control: &Control) -> Option<Source> {
        if self.is_pagers(place, control) {
            Some(Source::Stated)
        } else {
            (!control.submits).then_some(Source::Guess)
        }
    }

    pub fn by_hint(&self) -> Option<Way> {
        let is_plausible = |&(place, item, control): &Placed| {
            let anchors = [
                self.statements.range.as_ref().map(|range| range.place),
                self.statements.page_of.map(|(place, _)| place),
                self.numbers
                    .as_ref()
                    .filter(|_| self.is_pager() == Some(true))
                    .map(|numbers| numbers.places.end - 1),
            ];
            let in_pager = anchors.into_iter().flatten().any(|anchor| self.is_beside(place, anchor))
                || self.is_pagers(place, control)
                || control.in_pager && item.distance < Distance::Far;
            let (is_adjacent, is_near) = (item.distance == Distance::Adjacent, item.distance < Distance::Far);
            let is_next = control.rel == Some(Direction::Next);
            match (control.hint.or(is_next.then_some(Hint::Next)), self.relation(control)) {
                (None | Some(Hint::Previous | Hint::Action), _) => false,
                (hint, Some(Relation::Step(_) | Relation::Related)) => {
                    in_pager || is_near || hint == Some(Hint::NextPage)
                }
                (Some(Hint::NextPage | Hint::Next), Some(Relation::Other)) => {
                    is_adjacent && control.hint.is_some()
                }
                (_, Some(Relation::Other)) => false,
                (Some(Hint::NextPage), _) => in_pager || is_near,
                (Some(Hint::More), _) => is_near && item.is_after,
                // A bare "Next" may be a step of a form.
                _ => in_pager,
            }
        };
        let plausible = self.around.controls().filter(|one| !one.2.has_other_purpose).filter(is_plausible);
        let (place, _, control) =
            plausible.min_by_key(|(_, _, control)| control.hint.unwrap_or(Hint::Next))?;
        self.trust(place, control).filter(|_| control.is_enabled).map(|source| self.way(place, source))
    }

    /// On the first page, the controls of a range that lead back are disabled, and as many after them lead on.
    pub fn by_position(&self) -> Option<Way> {
        let range = self.statements.range.as_ref().filter(|range| range.is_first && range.goes_on);
        let anchor = range.map(|range| range.place).or(self.statements.page_of.map(|(place, _)| place))?;
        let beside = || self.around.controls().filter(|one| self.is_beside(one.0, anchor));
        let (_, first, _) = beside().find(|(_, _, control)| !control.is_enabled)?;
        let mut group: Vec<_> =
            beside().filter(|one| one.1.group == first.group && one.0 != anchor).collect();
        group.sort_unstable_by_key(|one| one.0);
        let (back, on) = group.split_at(group.len() / 2);
        let is_pager = back.len() == on.len()
            && on.len() <= 2
            && back.iter().all(|one| !one.2.is_enabled)
            && on.iter().all(|one| one.2.is_enabled && one.2.hint.is_none() && !one.2.has_other_purpose);
        on.first().filter(|one| is_pager && !one.2.submits).map(|one| self.way(one.0, Source::Position))
    }

    /// Whether what it states leaves open that it leads to more rows.
    pub fn may_lead_on(&self, (place, item, control): Placed) -> bool {
        let in_numbers = self.numbers.as_ref().is_some_and(|numbers| numbers.places.contains(&place));
        let is_onward = control.hints_onward() || control.rel == Some(Direction::Next);
        let is_close = item.distance == Distance::Adjacent || is_onward && item.distance == Distance::Near;
        let is_of_heading = || self.around.items.iter().any(|one| one.is_heading && one.block == item.block);
        let may_go_there = match self.relation(control) {
            Some(Relation::Step(step)) => !step.leads_back(),
            Some(Relation::Related) => is_onward || !is_of_heading(),
            Some(Relation::Other) => is_onward && item.distance == Distance::Adjacent,
            Some(Relation::Same) => is_onward,
            None => is_onward || !control.serves_field,
        };
        control.is_enabled
            && !control.is_current
            && (is_onward || !control.has_other_purpose)
            && control.rel != Some(Direction::Previous)
            && (in_numbers || is_close && may_go_there)
    }
}
