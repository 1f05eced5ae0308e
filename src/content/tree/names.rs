//! Finds the lines that a name stands for.

use std::collections::HashSet;

use super::notation::spellings;
use super::scope::Scope;
use super::{Cell, Key, Line, NameSource, Outline};
use crate::content::matching::{Fit, Wanted, letters, without_number};
use crate::engine::{NodeId, Role};

/// A longer number at the end of a name is more likely a year or an id than a count.
const COUNT_CHARS: usize = 4;
const LEAST_LIKENESS: u32 = 32;

/// Which lines an action can work on. Among the matches of a name, they win.
pub type Suits = fn(&Line) -> bool;

/// A line, and the node in it that carries the name.
#[derive(Clone, Copy, Debug)]
pub struct Named {
    pub index: usize,
    pub key: Key,
}

/// What it is of a line that the name is, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Basis {
    Name,
    /// One line or cell of a row or a card.
    Part,
    Column,
    /// It is all that a nameless control can be called by.
    Role,
}

/// How good a match is. Less is better, and the fields count in their order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    is_role: bool,
    unsuited: bool,
    is_column: bool,
    is_start: bool,
    behind_modal: bool,
    /// Nothing may say of a menu's items that they take clicks, and one that is disabled takes none.
    outside_popup: bool,
    outside_control: bool,
    /// How far it lies from the words that `within` gave.
    distance: usize,
    guessed: bool,
    basis: Basis,
    fit: Fit,
}

impl Rank {
    /// Only a line that has the words can be as good.
    pub fn is_by_words(self) -> bool {
        self.basis < Basis::Column
    }

    /// Only a line that has the words and no others can be as good.
    pub fn is_exact_and_suited(self) -> bool {
        self.basis == Basis::Name && !self.unsuited && self.fit <= Fit::Undecorated
    }
}

/// Whether a bare number at the end of its name is a count. In a row, a field, a choice or a link to a record, it
/// tells one from the next.
fn ends_in_count(outline: &Outline, index: usize) -> bool {
    let line = &outline.lines[index];
    let is_in = |is_it: fn(Role) -> bool| outline.ancestors(index).any(|at| is_it(outline.lines[at].role));
    let is_content = || is_in(|role| role == Role::Main) || outline.records_around(index).next().is_some();
    without_number(&line.name).is_some_and(|rest| line.name.len() - rest.len() < COUNT_CHARS)
        && line.row.is_none()
        && match line.role {
            Role::Button | Role::Tab => true,
            Role::Link | Role::Clickable => is_in(Role::is_margin) || !is_content(),
            Role::MenuItem | Role::TreeItem => is_in(Role::is_margin),
            _ => false,
        }
}

fn is_in_control(outline: &Outline, index: usize) -> bool {
    outline.lines[index].is_text() && outline.ancestors(index).any(|at| outline.lines[at].actionable)
}

/// The lines that have a name, and those that only come near it.
pub struct Search {
    wanted: Wanted,
    suits: Suits,
    scope: Option<Scope>,
    matches: Vec<(Rank, Named)>,
    /// They have its letters among others. The page may yet show that those stand apart: see [`Self::add_texts`].
    pub near: Vec<Named>,
}

impl Search {
    /// A name that was made from markup counts only if it is among `shown`: the caller has then chosen it.
    pub fn new(
        outline: &Outline,
        name: &str,
        suits: Suits,
        scope: Option<Scope>,
        shown: &HashSet<String>,
    ) -> Self {
        let mut search =
            Self { wanted: Wanted::new(name), suits, scope, matches: Vec::new(), near: Vec::new() };
        for (index, line) in outline.lines.iter().enumerate() {
            if search.scope.as_ref().is_some_and(|scope| scope.distance(index).is_none()) {
                continue;
            }
            let is_near = search.wanted.is_near(&line.name);
            let has_name = is_near && (line.source != NameSource::Markup || shown.contains(&line.name));
            match search.best_fit(outline, index, has_name) {
                Some((basis, fit, node)) => search.add(outline, index, node, basis, fit),
                None if is_near => search.add_near(index, line),
                None => {}
            }
        }
        search
    }

    fn best_fit(&self, outline: &Outline, index: usize, has_name: bool) -> Option<(Basis, Fit, NodeId)> {
        let line = &outline.lines[index];
        let (wanted, own) = (&self.wanted, line.key.node);
        let of = |basis, text: &str| Some((basis, wanted.fit(text)?, own));
        let mut fits = Vec::new();
        if has_name {
            let basis = if line.source == NameSource::Column { Basis::Column } else { Basis::Name };
            let fit = if ends_in_count(outline, index) {
                wanted.fit_counted(&line.name)
            } else {
                spellings(&line.name).filter_map(|name| wanted.fit(name)).min()
            };
            fits.extend(fit.map(|fit| (basis, fit, own)));
            fits.extend(
                line.has_cells().then(|| of(basis, &line.texts().collect::<Vec<_>>().join(" "))).flatten(),
            );
            let parts = line.parts().flat_map(|(text, node)| spellings(text).map(move |text| (text, node)));
            fits.extend(parts.filter_map(|(text, node)| Some((Basis::Part, wanted.fit(text)?, node))));
        }
        fits.extend(of(Basis::Name, &line.title));
        fits.extend(line.whole_name.as_ref().and_then(|name| of(Basis::Name, name)));
        // A header stands for a cell only in a row that is named.
        let is_cell = line.role.is_cell();
        let header =
            line.column.as_ref().filter(|_| !is_cell || (self.scope.is_some() && line.end == index + 1));
        fits.extend(header.and_then(|header| of(Basis::Column, header)));
        let headed = |cell: &Cell| Some((Basis::Column, wanted.fit(cell.column.as_ref()?)?, cell.node));
        fits.extend(line.cells.iter().filter(|_| self.scope.is_some()).filter_map(headed));
        let is_narrowed =
            self.scope.is_some() || outline.modal.as_ref().is_some_and(|modal| modal.contains(&index));
        let goes_by_role = line.actionable && (line.name.is_empty() || line.is_guessed() || is_narrowed);
        fits.extend((goes_by_role && line.role.as_str() == wanted.text()).then_some((
            Basis::Role,
            Fit::Exact,
            own,
        )));
        fits.into_iter().min_by_key(|&(basis, fit, _)| (fit == Fit::Start, basis, fit))
    }

    fn add(&mut self, outline: &Outline, index: usize, node: NodeId, basis: Basis, fit: Fit) {
        let line = &outline.lines[index];
        let is_unsuited = !(self.suits)(line);
        let rank = Rank {
            is_role: basis == Basis::Role,
            unsuited: is_unsuited,
            is_column: basis == Basis::Column,
            is_start: fit == Fit::Start,
            behind_modal: outline.is_behind_modal(index),
            // A label may lead to a field or a list, which a link or a tab with a count never does.
            outside_control: (!line.actionable && !is_in_control(outline, index))
                || (is_unsuited && (line.role == Role::Link || fit >= Fit::Unsuffixed)),
            distance: self.scope.as_ref().and_then(|scope| scope.distance(index)).unwrap_or_default(),
            outside_popup: self.scope.is_none()
                && outline.popup.as_ref().is_some_and(|popup| !popup.contains(&index)),
            guessed: line.is_guessed(),
            basis,
            fit,
        };
        // The control itself is the target, whichever of its words were named.
        let is_grid_cell = line.cells.iter().any(|cell| cell.node == node && cell.column.is_some());
        let key = if line.actionable && !is_grid_cell { line.key } else { Key { node, ..line.key } };
        self.matches.push((rank, Named { index, key }));
    }

    fn add_near(&mut self, index: usize, line: &Line) {
        let is_it = |text: &str| letters(text) == letters(self.wanted.text());
        let piece = line.pieces.iter().find(|piece| !line.actionable && is_it(&piece.text));
        let key = piece.map_or(line.key, |piece| Key { node: piece.node, ..line.key });
        self.near.push(Named { index, key });
    }

    /// The near matches that could beat the best match, if the page shows the name as a text of its own in them.
    pub fn open_questions(&self, outline: &Outline) -> Vec<Named> {
        let is_settled = self.rank().is_some_and(|best| {
            best.is_exact_and_suited()
                && !best.behind_modal
                && !best.outside_popup
                && !best.outside_control
                && best.distance == 0
        });
        let could_match = |named: &&Named| {
            let line = &outline.lines[named.index];
            // A piece of plain text can be clicked, but it is not the label of a field.
            !is_settled
                && line.source != NameSource::Markup
                && (line.actionable
                    || (line.pieces.len() > 1 && (self.suits)(line) && !is_in_control(outline, named.index)))
        };
        self.near.iter().filter(could_match).copied().collect()
    }

    /// `texts` are what a person reads on a near match: all of it, and then each of its lines.
    pub fn add_texts(&mut self, outline: &Outline, near: Named, texts: &[String]) {
        let fits = texts.iter().enumerate().filter_map(|(at, text)| {
            Some((
                if at == 0 { Basis::Name } else { Basis::Part },
                self.wanted.fit(text)?.max(Fit::Unsuffixed),
            ))
        });
        if let Some((basis, fit)) = fits.min() {
            self.add(outline, near.index, near.key.node, basis, fit);
            self.matches.sort_by_key(|(_, named)| named.index);
        }
    }

    pub fn rank(&self) -> Option<Rank> {
        self.matches.iter().map(|(rank, _)| *rank).min()
    }

    /// The best matches, in order. Several mean that the name is ambiguous.
    pub fn best(&self, outline: &Outline) -> Vec<Named> {
        let best = self.rank();
        let found: Vec<_> =
            self.matches.iter().filter(|(rank, _)| Some(*rank) == best).map(|(_, named)| *named).collect();
        let holds_next =
            |at: usize| found.get(at + 1).is_some_and(|next| next.index < outline.lines[found[at].index].end);
        // A caption stands right before the group that it names.
        let names_next = |at: usize| {
            let is_group = |next: &Named| {
                next.index == found[at].index + 1 && outline.lines[next.index].end > next.index + 1
            };
            outline.lines[found[at].index].is_text() && found.get(at + 1).is_some_and(is_group)
        };
        (0..found.len()).filter(|&at| !holds_next(at) && !names_next(at)).map(|at| found[at]).collect()
    }
}

/// The one native list that has an option of this name, and that option.
pub fn list_with_option<'a>(outline: &'a Outline, name: &str) -> Option<(Key, &'a str)> {
    let wanted = Wanted::new(name);
    let option = |line: &'a Line| {
        let is_it = |option: &&String| wanted.fit(option).is_some_and(|fit| fit <= Fit::Folded);
        line.options.iter().find(is_it).map(|option| (line.key, option.as_str()))
    };
    let mut lists = outline.lines.iter().filter(|line| line.is_drop_down()).filter_map(option);
    lists.next().filter(|_| lists.next().is_none())
}

/// The lines whose names are most like `name`, for a refusal to offer. Plain text comes only if it has the letters.
pub fn nearest(outline: &Outline, name: &str, most: usize) -> Vec<usize> {
    let wanted = Wanted::new(name);
    let score = |line: &Line| {
        let likeness = line.texts().chain([&*line.title]).map(|text| wanted.likeness(text)).max()?;
        let counts = if line.actionable { likeness >= LEAST_LIKENESS } else { wanted.is_near(&line.name) };
        counts.then_some((!wanted.is_near(&line.name), !line.actionable, std::cmp::Reverse(likeness)))
    };
    let mut scored: Vec<_> =
        outline.lines.iter().enumerate().filter_map(|(index, line)| Some((score(line)?, index))).collect();
    scored.sort_unstable();
    scored.into_iter().take(most).map(|(_, index)| index).collect()
}
