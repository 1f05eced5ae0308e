//! Finds the runs among siblings: the rows of a list, the cards of a feed, the items of a menu.

use std::collections::HashMap;
use std::ops::Range;

use super::Line;
use super::item::Item;
use crate::engine::Role;

/// Fewer like siblings are no run.
const LEAST_MEMBERS: usize = 4;

/// Anything with more lines is a part of the page, not a row.
pub(super) const ROW_LINES: usize = 40;
/// Of a card that has no control.
const TEXT_CARD_LINES: usize = 14;
const TEXT_CARD_CELL_CHARS: usize = 120;

/// Its role, and the roles of its controls. Equal for siblings that are built alike.
type Shape = (Role, Vec<Role>);

/// `None` for what cannot be a card.
fn shape(item: &Item) -> Option<Shape> {
    let lines: Vec<_> = item.printed().take(ROW_LINES + 1).collect();
    let is_page_part =
        |line: &&Line| matches!(line.role, Role::Main | Role::Navigation | Role::Complementary);
    if !(2..=ROW_LINES).contains(&lines.len())
        || item.line.role == Role::List
        || lines.iter().any(is_page_part)
    {
        return None;
    }
    // A badge or a second button more does not make a row another kind of thing.
    let mut roles: Vec<_> = lines
        .iter()
        .filter(|line| line.actionable && line.role != Role::Option)
        .map(|line| line.role)
        .collect();
    roles.sort_unstable();
    roles.dedup();
    let is_cell = |line: &&Line| line.is_text() && line.name.len() <= TEXT_CARD_CELL_CHARS;
    let is_text_card = lines.len() <= TEXT_CARD_LINES && lines.iter().all(is_cell);
    (is_text_card || !roles.is_empty()).then_some((item.line.role, roles))
}

/// For each of these siblings, whether others are built like it.
pub(super) fn cards_among(items: &[Item]) -> Vec<bool> {
    let mut alike = HashMap::<Shape, Vec<usize>>::new();
    for (at, item) in items.iter().enumerate().filter(|_| items.len() > 1) {
        shape(item).into_iter().for_each(|shape| alike.entry(shape).or_default().push(at));
    }
    let (mut are_cards, shaped) =
        (vec![false; items.len()], alike.values().flatten().copied().collect::<Vec<_>>());
    for ((_, controls), places) in alike {
        // Two parts of a page often have the same controls by chance.
        let counts = match places[..] {
            [_] => false,
            [one, other] => {
                let [one, other] = [one, other].map(|at| items[at].printed().count());
                !controls.is_empty() && are_near(one, other)
            }
            _ => true,
        };
        places.into_iter().for_each(|at| are_cards[at] = counts);
    }
    // One card of a list may lack the button that the others have.
    let lines = |at: usize| items[at].printed().count();
    if are_cards.iter().filter(|&&is| is).count() >= LEAST_MEMBERS {
        let is_like_neighbour = |&at: &usize| {
            let mut neighbours =
                [at.wrapping_sub(1), at + 1].into_iter().filter(|&other| are_cards.get(other) == Some(&true));
            !are_cards[at] && neighbours.any(|other| are_near(lines(at), lines(other)))
        };
        let odd: Vec<_> = shaped.into_iter().filter(is_like_neighbour).collect();
        odd.into_iter().for_each(|at| are_cards[at] = true);
    }
    are_cards
}

fn are_near(one: usize, other: usize) -> bool {
    one.max(other) <= 2 * one.min(other)
}

#[derive(PartialEq)]
enum Likeness {
    Role(Role),
    /// It has no line of its own, and some sibling is built like it.
    Card,
}

/// Is given siblings in order.
#[derive(Default)]
pub(super) struct CollectionFinder {
    likeness: Option<Likeness>,
    members: Vec<Range<usize>>,
}

impl CollectionFinder {
    /// Gives the run that this sibling ends, if any.
    pub fn add(&mut self, lines: &[Line], span: Range<usize>, is_card: bool) -> Option<Vec<Range<usize>>> {
        let first = lines[span.clone()].first()?;
        let is_item = first.actionable || matches!(first.role, Role::Row | Role::ListItem | Role::Article);
        let has_own_line = is_item && first.end == span.end;
        let likeness =
            if has_own_line { Some(Likeness::Role(first.role)) } else { is_card.then_some(Likeness::Card) };
        let ended = if likeness == self.likeness { None } else { self.end() };
        self.members.extend(likeness.is_some().then_some(span));
        self.likeness = likeness;
        ended
    }

    pub fn end(&mut self) -> Option<Vec<Range<usize>>> {
        Some(std::mem::take(&mut self.members)).filter(|members| members.len() >= LEAST_MEMBERS)
    }
}
