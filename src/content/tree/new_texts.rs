//! The texts that a page has gained. One that it had before counts only if there is now one more of it.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::{Line, Outline};
use crate::engine::{Role, States};

/// In the order in which they tell of an outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum TextKind {
    Alert,
    /// A status or a toast.
    Notice,
    Text,
    /// What a field holds.
    Value,
    Heading,
    /// Of a control or a dialog.
    Name,
}

#[derive(Clone, Debug, PartialEq)]
pub struct NewText {
    pub text: String,
    pub kind: TextKind,
    /// Names the row of a table or a list that it stands in.
    pub record: Option<usize>,
    pub is_in_dialog: bool,
    /// It changes by itself, or its words are a guess.
    pub is_unsteady: bool,
    /// It was shown, and has gone.
    pub is_gone: bool,
    /// A notice that the page had before, and has written again.
    pub is_repeated: bool,
}

/// A page as it was.
#[derive(Clone, Default)]
pub struct EarlierPage {
    pub outline: Arc<Outline>,
    /// As it was before a dialog took it out of the tree.
    pub behind_dialog: Option<Arc<Outline>>,
}

impl NewText {
    pub fn new(text: &str, kind: TextKind) -> Self {
        let text = text.into();
        Self {
            text,
            kind,
            record: None,
            is_in_dialog: false,
            is_unsteady: false,
            is_gone: false,
            is_repeated: false,
        }
    }

    pub fn is_notice(&self) -> bool {
        self.kind <= TextKind::Notice
    }

    /// It is neither a control's name nor a record's data.
    pub fn is_message(&self) -> bool {
        self.is_notice() || (self.kind <= TextKind::Value && self.record.is_none())
    }
}

/// A text, and whether it is a field's value. What was typed into a field is new when a list comes to show it.
type Shown<'a> = (&'a str, bool);

fn texts_of(line: &Line) -> impl Iterator<Item = Shown<'_>> {
    let value =
        Some(line.value.as_str()).filter(|_| line.takes_text() && !line.states.contains(States::FILLED));
    let texts = line.texts().map(|text| (text, false)).chain(value.map(|value| (value, true)));
    texts.filter(|(text, _)| !text.is_empty())
}

/// Equal for rows that differ only in their numbers, as they do when time passes.
fn wording_of_row(line: &Line) -> Option<u64> {
    let mut hasher = DefaultHasher::new();
    let mut add = |text: &str| text.chars().filter(|c| c.is_alphabetic()).for_each(|c| c.hash(&mut hasher));
    match &line.row {
        _ if line.has_cells() => add(&line.name),
        Some(row) => {
            row.pieces.iter().filter(|one| !one.volatile && !one.is_value).for_each(|one| add(&one.text))
        }
        None => return None,
    }
    Some(hasher.finish())
}

/// How often each of `wanted` stands on the page, and how often in each kind of row.
fn count<'a>(outline: &'a Outline, wanted: &HashSet<Shown<'_>>) -> HashMap<(Shown<'a>, Option<u64>), usize> {
    let mut counts = HashMap::new();
    for line in &outline.lines {
        for text in texts_of(line).filter(|text| wanted.contains(text)) {
            for row in [None].into_iter().chain(wording_of_row(line).map(Some)) {
                *counts.entry((text, row)).or_default() += 1;
            }
        }
    }
    counts
}

fn kind_of(outline: &Outline, at: usize) -> TextKind {
    let line = &outline.lines[at];
    let is_in = |role| outline.ancestors(at).chain([at]).any(|at| outline.lines[at].role == role);
    match line.role {
        _ if line.actionable => TextKind::Name,
        Role::Dialog | Role::AlertDialog => TextKind::Name,
        _ if is_in(Role::Alert) => TextKind::Alert,
        _ if is_in(Role::Status) => TextKind::Notice,
        Role::Heading => TextKind::Heading,
        Role::Image if line.row.is_some() => TextKind::Text,
        // A landmark or a table is named for screen readers.
        Role::Plain | Role::Row | Role::ListItem | Role::Cell | Role::GridCell => TextKind::Text,
        _ if !line.pieces.is_empty() => TextKind::Text,
        _ => TextKind::Name,
    }
}

/// The only item of a list is more likely a message than a record.
fn record_of(outline: &Outline, at: usize) -> Option<usize> {
    let is_record = |&at: &usize| {
        let line = &outline.lines[at];
        let is_item = |other: Option<&Line>| {
            other.is_some_and(|other| other.role == Role::ListItem && other.parent == line.parent)
        };
        let has_sibling =
            || is_item(outline.lines.get(line.end)) || line.parent.is_some_and(|list| list + 1 < at);
        line.has_cells() || line.role == Role::Row || (line.role == Role::ListItem && has_sibling())
    };
    let in_run = || outline.collections.iter().flatten().find(|item| item.len() > 1 && item.contains(&at));
    [at].into_iter().chain(outline.ancestors(at)).find(is_record).or_else(|| in_run().map(|item| item.start))
}

/// In the page's order, with at most `most` of each kind, and each of those once.
pub fn new_texts(earlier: &EarlierPage, new: &Outline, most: usize) -> Vec<NewText> {
    let olds = || [&earlier.outline].into_iter().chain(&earlier.behind_dialog);
    let is_untouched = |line: &Line| {
        let is_same = |was: &Line| was.name == line.name && was.value == line.value && was.role == line.role;
        olds().any(|old| old.line_of(line.key).is_some_and(is_same))
    };
    let touched: Vec<_> = new.lines.iter().enumerate().filter(|(_, line)| !is_untouched(line)).collect();
    let wanted: HashSet<_> = touched.iter().flat_map(|(_, line)| texts_of(line)).collect();
    if wanted.is_empty() {
        return Vec::new();
    }
    let (now, before): (_, Vec<_>) = (count(new, &wanted), olds().map(|old| count(old, &wanted)).collect());
    let has_grown = |key| before.iter().all(|before| now.get(&key) > before.get(&key));
    let in_new_rows: HashSet<_> =
        now.keys().filter(|key| key.1.is_some() && has_grown(**key)).map(|key| key.0).collect();
    let (mut found, mut seen, mut of_kind) = (Vec::new(), HashSet::new(), [0; 6]);
    for (at, line) in touched {
        let kind = kind_of(new, at);
        for shown @ (text, is_value) in texts_of(line) {
            let kind = if is_value { TextKind::Value } else { kind };
            if of_kind[kind as usize] == most || seen.contains(&(text, kind)) {
                continue;
            }
            let row = wording_of_row(line).filter(|_| in_new_rows.contains(&shown));
            let is_new = match row.filter(|_| record_of(new, at).is_some()) {
                Some(row) => has_grown((shown, Some(row))),
                None => has_grown((shown, None)),
            };
            if is_new || kind <= TextKind::Notice {
                seen.insert((text, kind));
                of_kind[kind as usize] += 1;
                found.push(NewText {
                    record: record_of(new, at),
                    is_in_dialog: new.modal.as_ref().is_some_and(|modal| modal.contains(&at)),
                    is_unsteady: line.volatile || (line.is_guessed() && !is_value),
                    is_repeated: !is_new,
                    ..NewText::new(text, kind)
                });
            }
        }
    }
    found
}
