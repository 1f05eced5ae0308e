//! Chooses the lines of a tree that fit an answer. Only a line that is chosen gets its ref.

use super::folds::{Folding, Subject};
use super::plan::Plan;
use super::{effect, folds, lines, notes, select_changes, select_page};
use crate::browser::answer::{Answer, Body};
use crate::browser::locate::RefTable;
use crate::browser::outcome::{Content, Report};
use crate::content::text::{BRIEF_CHARS, CUT_NOTE_CHARS, EFFECT_CHARS, PAGE_CHARS, budget, clip, count};
use crate::content::tree::{Entry, Listed, Outline, Seen, query};

/// What the lines get however long the notes above them are.
const LEAST_CHARS: usize = 600;
const LEAST_FIRST_LINE_CHARS: usize = 80;
/// What a line takes besides its value, at the most.
const LINE_HEAD_CHARS: usize = 500;

/// The characters that the lines of an action's answer may take.
#[derive(Clone, Copy)]
pub(super) struct Room {
    pub most: usize,
    /// What its lists are shortened to. `None` if nothing is to be folded.
    pub brief: Option<usize>,
}

impl Room {
    /// `None` if nothing is to be folded.
    pub fn folding<'a>(self, subject: Subject, seen: &'a Seen, url: &'a str) -> Option<Folding<'a>> {
        Some(Folding { subject, chars: self.brief?, menu_chars: folds::NAMES_CHARS, seen, url })
    }
}

fn taken_by(head: &[String]) -> usize {
    head.iter().map(|line| line.chars().count() + 1).sum()
}

pub fn select(body: Body, refs: &mut RefTable, seen: &mut Seen) -> Answer {
    let lines = match &body {
        Body::Tree(view) => {
            let room = view.budget.saturating_sub(
                taken_by(&[lines::status_line(&view.page)]) + taken_by(&notes::in_brackets(&view.notes)),
            );
            let part = Part {
                entries: &view.entries,
                offset: view.offset,
                has_unread: view.has_unread,
                brief: view.brief,
            };
            select_entries(&view.outline, part, room, refs, seen, &view.page.url)
        }
        Body::Action(report) => select_effect(report, refs, seen),
        _ => Vec::new(),
    };
    Answer { lines, ..body.into() }
}

fn select_effect(report: &Report, refs: &mut RefTable, seen: &mut Seen) -> Vec<Listed> {
    let (effect, head) = (&report.effect, taken_by(&effect::head(report)));
    let room = |usual: usize| match effect.max_chars {
        None => Room { most: usual.saturating_sub(head).max(LEAST_CHARS), brief: Some(BRIEF_CHARS) },
        Some(chars) => {
            let most = budget(Some(chars)).saturating_sub(head);
            Room { most, brief: (chars > 0).then_some(most.saturating_sub(CUT_NOTE_CHARS)) }
        }
    };
    match &effect.content {
        Content::Page(view) => select_page::select(view, &effect.page.url, room(PAGE_CHARS), refs, seen),
        Content::Changes(changes) => select_changes::select(changes, room(EFFECT_CHARS), refs, seen),
        Content::Matches(matches) => {
            let (room, mut plan) = (room(PAGE_CHARS), Plan::of_entries(&matches.outline, &matches.entries));
            plan.sought = query::words_of(&matches.query);
            if let Some(folding) = room.folding(Subject::Matches, seen, "") {
                folding.apply(&mut plan);
            }
            let mut selection = Selection::leaving_room_for_a_note(room.most);
            let cut = plan.print(&mut selection, refs);
            let rest = cut.map(|cut| count(plan.slots.len() - cut, "more line"));
            selection
                .chosen
                .extend(rest.map(|rest| Listed::Fold(format!("… {rest}: snapshot with this query"))));
            selection.chosen
        }
        Content::Omitted | Content::Leaving => Vec::new(),
    }
}

/// A list that grows until it would print as more than a number of characters.
pub(super) struct Selection {
    pub chosen: Vec<Listed>,
    pub room: usize,
    pub value_chars: usize,
}

impl Selection {
    pub fn leaving_room_for_a_note(budget: usize) -> Self {
        let room = budget.saturating_sub(CUT_NOTE_CHARS).max(budget / 3 * 2);
        Self { chosen: Vec::new(), room, value_chars: lines::VALUE_CHARS }
    }

    /// False, and nothing is added, if it does not fit. The first line always does, clipped if need be.
    pub fn add(&mut self, mut listed: Listed) -> bool {
        let chars = 1 + lines::listed(&listed).chars().count();
        if let (Listed::Line(line), true) = (&mut listed, self.chosen.is_empty()) {
            let prefix = lines::prefix(line.change, line.depth).len();
            line.text = clip(&line.text, self.room.max(LEAST_FIRST_LINE_CHARS).saturating_sub(prefix)).into();
        }
        let fits = self.chosen.is_empty() || chars <= self.room;
        if fits {
            self.chosen.push(listed);
            self.room = self.room.saturating_sub(chars);
        }
        fits
    }
}

/// What a snapshot is to print.
pub(super) struct Part<'a> {
    pub entries: &'a [Entry],
    pub offset: usize,
    /// More follows the last of `entries`.
    pub has_unread: bool,
    pub brief: bool,
}

pub(super) fn select_entries(
    outline: &Outline,
    Part { entries, offset, has_unread, brief }: Part,
    budget: usize,
    refs: &mut RefTable,
    seen: &mut Seen,
    url: &str,
) -> Vec<Listed> {
    let mut selection = Selection::leaving_room_for_a_note(budget);
    if entries.len() == 1 {
        // A field that is asked for by itself shows its value whole.
        selection.value_chars = budget.saturating_sub(LINE_HEAD_CHARS).max(lines::VALUE_CHARS);
    }
    // No line prints as less than a character, so more than these cannot be needed.
    let asked = entries.get(offset..).unwrap_or_default();
    let mut plan = Plan::of_entries(outline, &asked[..asked.len().min(budget.max(1))]);
    if brief {
        Folding { subject: Subject::Snapshot, chars: budget, menu_chars: 0, seen, url }.apply(&mut plan);
    }
    let printed = plan.print(&mut selection, refs).unwrap_or(plan.slots.len());
    folds::note_menus(&plan, printed, seen, url);
    let mut unprinted = asked
        .iter()
        .enumerate()
        .filter(|(_, entry)| !matches!(entry, Entry::ModalEnd | Entry::HitsLeftOut(..)));
    let next = offset + unprinted.nth(printed).map_or(asked.len(), |(at, _)| at);
    let left = entries.iter().skip(next).filter(|entry| !matches!(entry, Entry::HitsLeftOut(..))).count();
    if has_unread || left > 0 {
        selection.chosen.push(Listed::More { lines: (!has_unread).then_some(left), offset: next });
    }
    selection.chosen
}
