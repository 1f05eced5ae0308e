//! A run of page numbers, such as "1 2 [3] 4 … 9".

use std::ops::Range;

use super::statements::numbers_in;
use super::surroundings::{Item, Surroundings};

/// Between two numbers of a run there may be dots, bars and brackets.
const MOST_BETWEEN: usize = 3;

pub struct PageNumbers {
    /// The items from its first number to its last.
    pub places: Range<usize>,
    pub first: u64,
    /// `None` if nothing sets one number apart.
    pub current: Option<u64>,
    /// Each number with its place.
    numbers: Vec<(u64, usize)>,
}

/// The current page may be only the start or the end of a text, as in "Pages: 1".
fn number_of(item: &Item) -> Option<u64> {
    let text = item.text.trim_matches(|c: char| !c.is_alphanumeric());
    let [number] = &numbers_in(text)[..] else { return None };
    let (starts, ends) = (number.span.start == 0, number.span.end == text.len());
    (starts && ends || item.control.is_none() && (starts || ends) && text.len() < 30).then_some(number.value)
}

fn only<T>(mut all: impl Iterator<Item = T>) -> Option<T> {
    all.next().filter(|_| all.next().is_none())
}

impl PageNumbers {
    /// The nearest run after the list, or else before it.
    pub fn find(around: &Surroundings) -> Option<Self> {
        let mut runs: Vec<Vec<(u64, usize)>> = Vec::new();
        for (place, item) in around.items.iter().enumerate() {
            let is_other = item.control.as_ref().is_some_and(|control| control.has_other_purpose);
            let Some(number) = number_of(item).filter(|_| !is_other && !item.is_heading) else { continue };
            let follows = |&(last, at): &(u64, usize)| {
                let between = &around.items[at + 1..place];
                number > last
                    && around.items[at].is_after == item.is_after
                    && between.len() <= MOST_BETWEEN
                    && between.iter().all(|one| !one.text.contains(char::is_alphanumeric))
            };
            match runs.last_mut().filter(|run| run.last().is_some_and(follows)) {
                Some(run) => run.push((number, place)),
                None => runs.push(vec![(number, place)]),
            }
        }
        let runs: Vec<_> = runs.into_iter().filter_map(|run| Self::of(run, &around.items)).collect();
        let after = runs.iter().position(|run| around.items[run.places.start].is_after);
        let nearest = after.or(runs.len().checked_sub(1))?;
        runs.into_iter().nth(nearest)
    }

    fn of(mut numbers: Vec<(u64, usize)>, items: &[Item]) -> Option<Self> {
        let control = |place: usize| items[place].control.as_ref();
        // A total may stand right after the run, as in "1 2 3 350 entries".
        if let [.., (before, _), (last, place)] = numbers[..]
            && control(place).is_none()
            && last != before + 1
        {
            numbers.pop();
        }
        let counts_up = numbers.windows(2).any(|pair| pair[1].0 == pair[0].0 + 1);
        if !counts_up || numbers.iter().all(|&(_, place)| control(place).is_none()) {
            return None;
        }
        let marked = |is: &dyn Fn(usize) -> bool| {
            only(numbers.iter().filter(|(_, place)| is(*place))).map(|one| one.0)
        };
        let look = |place: usize| control(place).map(|control| &control.look);
        let is_odd = |place| only(numbers.iter().filter(|(_, other)| look(*other) == look(place))).is_some();
        let current = marked(&|place| control(place).is_some_and(|control| control.is_current))
            .or_else(|| marked(&|place| control(place).is_none_or(|control| !control.is_enabled)))
            .or_else(|| marked(&|place| control(place).is_some_and(|control| control.looks_current)))
            .or_else(|| marked(&is_odd));
        let (&(first, start), &(_, end)) = (numbers.first()?, numbers.last()?);
        Some(Self { places: start..end + 1, first, current, numbers })
    }

    pub fn place_of(&self, page: u64) -> Option<usize> {
        self.numbers.iter().find(|(number, _)| *number == page).map(|(_, place)| *place)
    }

    pub fn last(&self) -> u64 {
        self.numbers.last().map_or(0, |(number, _)| *number)
    }
}
