//! Chooses what an answer shows of a new page: its content first, and an outline of the rest.

use super::folds::{self, Subject};
use super::plan::Plan;
use super::select::{Room, Selection};
use crate::browser::locate::RefTable;
use crate::browser::outcome::PageView;
use crate::content::matching::letters;
use crate::content::text::{count, quote_clipped};
use crate::content::tree::{Listed, Outline, Seen};
use crate::engine::Role;

/// What stands before the content of a long page gets this share of the answer.
const SHARE_BEFORE_CONTENT: usize = 4;
/// It gets this much of a short answer, since an app's menu is the way to all else.
const LEAST_BEFORE_CONTENT: usize = 700;
/// The headings of what is left out get this share.
const SHARE_OF_HEADINGS: usize = 10;

pub(super) fn select(
    view: &PageView,
    url: &str,
    room: Room,
    refs: &mut RefTable,
    seen: &mut Seen,
) -> Vec<Listed> {
    let outline = &*view.outline;
    let start = view.start.or_else(|| content_start(outline)).filter(|_| outline.modal.is_none());
    let (mut plan, has_unread) = plan(outline, start);
    if let Some(mut folding) = room.folding(Subject::Page, seen, url) {
        if view.is_fragment && (has_unread || plan.total_chars() > room.most) {
            cut_before(&mut plan, start, 0);
        }
        let unfolded = plan.slots.clone();
        folding.apply(&mut plan);
        if plan.total_chars() > room.most {
            let chars = (room.most / SHARE_BEFORE_CONTENT).max(LEAST_BEFORE_CONTENT.min(room.most / 3));
            (plan.slots, folding.menu_chars) = (unfolded, chars / 2);
            folding.apply(&mut plan);
            cut_before(&mut plan, start, chars);
        }
    }
    let is_cut = has_unread || plan.total_chars() > room.most;
    let heading_chars = if is_cut { room.most / SHARE_OF_HEADINGS } else { 0 };
    let mut selection = Selection::leaving_room_for_a_note(room.most - heading_chars);
    let cut = plan.print(&mut selection, refs);
    folds::note_menus(&plan, cut.unwrap_or(plan.slots.len()), seen, url);
    if cut.is_some() || has_unread {
        let next =
            cut.map_or(plan.slots.last().map_or(0, |last| last.index + 1), |cut| plan.slots[cut].index);
        let lines = cut.filter(|_| !has_unread).map(|cut| plan.slots.len() - cut);
        selection.chosen.push(match outline.offset_of(next) {
            Some(offset) => Listed::More { lines, offset },
            None => Listed::Fold("… more: snapshot with query, or markdown".into()),
        });
        selection.chosen.extend(headings_left(view, &plan, cut.unwrap_or(plan.slots.len()), heading_chars));
    }
    selection.chosen
}

fn content_start(outline: &Outline) -> Option<usize> {
    let main = outline.lines.iter().position(|line| line.role == Role::Main);
    main.or_else(|| outline.lines.iter().position(|line| line.role == Role::Heading && line.level == 1))
}

/// The start of the page and, if something unread lies between, the start of its content. True if more is unread.
fn plan(outline: &Outline, start: Option<usize>) -> (Plan<'_>, bool) {
    let mut entries = outline.page_entries(|_| true);
    let Some((start, &gap)) = start.zip(outline.gaps.first()).filter(|(start, gap)| *gap <= start) else {
        return (Plan::of_entries(outline, &entries), !outline.gaps.is_empty());
    };
    let before = entries.len();
    entries.extend(outline.entries(start..outline.read_until(start), |_| true));
    let mut plan = Plan::of_entries(outline, &entries);
    if let Some(last) = before.checked_sub(1) {
        plan.slots[last].after =
            Some(Listed::Fold(format!("… more before the content: snapshot offset={gap}")));
    }
    (plan, outline.gaps.last().is_some_and(|&gap| gap > start))
}

/// Folds what stands before the line `start`, but for its first `chars` characters.
fn cut_before(plan: &mut Plan, start: Option<usize>, chars: usize) {
    let before = plan.slots.iter().take_while(|slot| Some(slot.index) < start).count();
    let mut spent = 0;
    let is_kept = |&at: &usize| {
        spent += plan.chars(at);
        spent <= chars
    };
    let cut: Vec<_> = (0..before).skip_while(is_kept).collect();
    if let [first, _, ..] = cut[..] {
        let is_counted = plan.outline.offset_of(start.unwrap_or_default()).is_some();
        let amount = if is_counted { count(cut.len(), "line") } else { "more".into() };
        cut.iter().for_each(|&at| plan.slots[at].after = None);
        plan.fold(&cut, format!("… {amount} before this: {}", plan.way_to(first, "")));
    }
}

/// The highest headings among the lines that were not printed.
fn headings_left(view: &PageView, plan: &Plan, printed: usize, chars: usize) -> Option<Listed> {
    let headings = |positions: std::ops::Range<usize>| {
        positions.map(|at| plan.line(at)).filter(|line| line.role == Role::Heading)
    };
    let names: Vec<_> = if view.outline.gaps.is_empty() {
        let level = headings(printed..plan.slots.len()).map(|line| line.level).min()?.max(2);
        headings(printed..plan.slots.len())
            .filter(|line| line.level <= level)
            .map(|line| &line.name)
            .collect()
    } else {
        // The page's own text of a heading may have an anchor sign more.
        let shown: Vec<_> = headings(0..printed).map(|line| letters(&line.name)).collect();
        let next =
            view.headings.iter().rposition(|name| shown.contains(&letters(name))).map_or(0, |last| last + 1);
        view.headings[next..].iter().collect()
    };
    let mut words = String::from("… its headings:");
    let mut quoted = names.iter().map(|name| quote_clipped(name, 40));
    words += &format!(" {}", quoted.next()?);
    for name in quoted {
        if words.len() + name.len() + 3 > chars {
            words += " …";
            break;
        }
        words.extend([" ", &name]);
    }
    (words.chars().count() <= chars).then_some(Listed::Fold(words))
}
