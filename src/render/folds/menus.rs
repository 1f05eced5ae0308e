//! Headers, menus, sidebars and footers.

use std::ops::Range;

use super::{NAME_CHARS, fold_to_names};
use crate::content::text::count;
use crate::content::tree::{Line, Outline, Seen};
use crate::engine::Role;
use crate::render::plan::{Form, Plan};

/// One of fewer lines, or a menu of fewer items, is left as it is.
const LONG: usize = 8;

/// The lines in each landmark that does not hold the main content, outer ones first.
fn landmarks(outline: &Outline) -> impl Iterator<Item = Range<usize>> {
    let all = outline.lines.iter().enumerate().filter(|(_, line)| line.role.is_margin());
    all.map(|(index, line)| index + 1..line.end)
        .filter(|inside| outline.lines[inside.clone()].iter().all(|line| line.role != Role::Main))
}

/// The runs of links outside the main content. On a page without landmarks they are its menus.
fn link_runs(outline: &Outline) -> impl Iterator<Item = Range<usize>> {
    let spans = outline.collections.iter().filter_map(|run| Some(run.first()?.start..run.last()?.end));
    spans.filter(|span| {
        span.len() > LONG
            && outline.lines[span.clone()].iter().all(|line| line.role == Role::Link)
            && outline.ancestors(span.start).all(|at| outline.lines[at].role != Role::Main)
    })
}

/// A landmark that was shown before becomes one line, with what is new in it below.
pub fn fold_known_menus(plan: &mut Plan, seen: &Seen, url: &str) {
    for inside in landmarks(plan.outline) {
        let positions = plan.foldable(inside.clone());
        let (known, new): (Vec<_>, Vec<_>) =
            positions.iter().partition(|&&at| seen.has_menu_line(plan.line(at), url));
        let [head] = plan.foldable(inside.start - 1..inside.start)[..] else { continue };
        if known.len() >= LONG && new.len() * 4 <= known.len() {
            let depth = plan.slots[head].depth + 1;
            known.iter().for_each(|&at: &usize| plan.slots[at].form = Form::Hidden);
            new.iter().for_each(|&at: &usize| plan.slots[at].depth = depth);
            plan.slots[head].form = Form::Referable;
            plan.slots[head].remark = format!(
                " ({} as before: names work, and a snapshot of this ref opens it)",
                count(known.len(), "line")
            );
        }
    }
    for span in link_runs(plan.outline) {
        let positions = plan.foldable(span);
        if positions.len() > LONG
            && positions.iter().all(|&at| seen.has_menu_line_from_another_page(plan.line(at), url))
        {
            let words = format!(
                "… {} links as before: names work, or {}",
                positions.len(),
                plan.way_to(positions[0], "")
            );
            plan.fold(&positions, words);
        }
    }
}

fn is_menu_line(line: &Line) -> bool {
    let is_item =
        matches!(line.role, Role::Link | Role::Clickable | Role::Button | Role::MenuItem | Role::TreeItem);
    let is_caption = matches!(line.role, Role::Plain | Role::Heading | Role::ListItem | Role::Group);
    line.name.chars().count() <= NAME_CHARS
        && line.value.is_empty()
        && (is_caption || (is_item && !line.name.is_empty()))
}

/// A long menu becomes a line of names, of about `chars` characters at the most.
pub fn fold_long_menus(plan: &mut Plan, chars: usize) {
    for inside in landmarks(plan.outline) {
        let positions = plan.foldable(inside);
        let stretches: Vec<_> = positions.split(|&at| !is_menu_line(plan.line(at))).collect();
        for stretch in stretches {
            let items = stretch.iter().filter(|&&at| plan.line(at).actionable).count();
            if items >= LONG && items * 2 >= stretch.len() {
                fold_to_names(plan, stretch, chars);
            }
        }
    }
}

/// Notes the menus that begin among the first `printed` slots.
pub fn note_menus(plan: &Plan, printed: usize, seen: &mut Seen, url: &str) {
    let mut shown: Vec<_> = plan.slots[..printed].iter().map(|slot| slot.index).collect();
    shown.sort_unstable();
    let all = landmarks(plan.outline).chain(link_runs(plan.outline));
    for span in all.filter(|span| shown.binary_search(&span.start).is_ok()) {
        plan.outline.lines[span].iter().for_each(|line| seen.note_menu_line(line, url));
    }
}
