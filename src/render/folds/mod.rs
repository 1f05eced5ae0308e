//! Makes a page answer or an effect short, by leaving out what is repeated and saying how to get it.

mod lists;
mod menus;
mod runs;

use self::Subject::{Changes, Matches, Page, Snapshot};
pub(super) use self::menus::note_menus;
use super::lines::all_states;
use super::plan::Plan;
use crate::content::text::{BRIEF_CHARS, SMALL_CHARS, quote_clipped};
use crate::content::tree::{Line, Seen};

const MOST_NAMES: usize = 30;
/// A longer run of controls is a list, and is cut as one.
const MOST_IN_RUN: usize = 60;
/// What a line of names usually takes at the most.
pub(super) const NAMES_CHARS: usize = 600;
const NAME_CHARS: usize = 48;

/// What the lines of an answer are.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Subject {
    Page,
    Changes,
    /// Those of a query.
    Matches,
    /// A snapshot that was asked to be brief.
    Snapshot,
}

/// What the folds go by, besides the lines.
pub(super) struct Folding<'a> {
    pub subject: Subject,
    /// The characters that lists are shortened to.
    pub chars: usize,
    pub menu_chars: usize,
    pub seen: &'a Seen,
    pub url: &'a str,
}

type Subjects = &'static [(Subject, usize)];
type Fold = fn(&mut Plan, &Folding);

/// In their order, each with the subjects that it is for, and the size up to which such an answer is spared it.
/// docs/performance.md has what each saves.
const FOLDS: [(&str, Fold, Subjects); 8] = [
    ("known menus", |plan, how| menus::fold_known_menus(plan, how.seen, how.url), &[(Page, SMALL_CHARS)]),
    (
        "long menus",
        |plan, how| menus::fold_long_menus(plan, how.menu_chars),
        &[(Page, SMALL_CHARS), (Changes, SMALL_CHARS)],
    ),
    ("calendars", |plan, _| runs::fold_calendars(plan), &[(Page, 0)]),
    ("weeks", |plan, _| runs::leave_out_weeks(plan), &[(Changes, 0)]),
    ("runs of controls", |plan, _| runs::fold_runs(plan), &[(Page, SMALL_CHARS), (Changes, SMALL_CHARS)]),
    (
        "repeated controls",
        |plan, _| lists::leave_out_repeated_controls(plan),
        &[(Page, BRIEF_CHARS), (Changes, SMALL_CHARS), (Matches, 0), (Snapshot, 0)],
    ),
    (
        "long cells",
        |plan, _| lists::clip_rows(plan),
        &[(Page, usize::MAX), (Changes, usize::MAX), (Matches, usize::MAX)],
    ),
    (
        "long lists",
        |plan, how| lists::shorten_lists(plan, how.chars),
        &[(Page, usize::MAX), (Changes, usize::MAX)],
    ),
];

impl Folding<'_> {
    pub fn apply(&self, plan: &mut Plan) {
        let whole = plan.total_chars();
        let mut size = whole;
        for (name, fold, subjects) in FOLDS {
            let Some(&(_, spared)) = subjects.iter().find(|(subject, _)| *subject == self.subject) else {
                continue;
            };
            // Whether an answer is small is judged before it is folded, and whether it fits, after.
            let judged = if spared <= SMALL_CHARS { whole } else { size };
            if judged > spared.min(self.chars) {
                fold(plan, self);
                let before = std::mem::replace(&mut size, plan.total_chars());
                tracing::debug!(name, saved = before.saturating_sub(size), "fold");
            }
        }
        tracing::debug!(whole, size, "folded");
    }
}

/// A space, its name and its states.
fn names_of(line: &Line) -> String {
    let name = if line.title.is_empty() { &line.name } else { &line.title };
    let guess = if line.is_guessed() { " ~" } else { " " };
    all_states(line)
        .fold(guess.to_owned() + &quote_clipped(name, NAME_CHARS), |all, state| all + " " + &state)
}

/// Folds lines into one that has only their names, or the first of them.
fn fold_to_names(plan: &mut Plan, positions: &[usize], chars: usize) {
    let mut named: Vec<_> = positions.iter().copied().filter(|&at| !plan.line(at).name.is_empty()).collect();
    // A heading has the words of the link in it.
    named.dedup_by_key(|&mut at| &plan.line(at).name);
    let (mut words, mut listed) = (String::from("by name:"), 0);
    for line in named.iter().take(MOST_NAMES).map(|&at| plan.line(at)) {
        if words.len() > chars {
            break;
        }
        words += &names_of(line);
        listed += 1;
    }
    if let Some(&next) = named.get(listed) {
        words += &format!(
            " … {}: {}",
            plan.more(named.len() - listed, named[named.len() - 1]),
            plan.way_to(next, "")
        );
    }
    plan.fold(positions, words);
}
