//! Adds to a line what the in-page script knows and the accessibility tree does not.

use super::build::Builder;
use super::item::Item;
use super::source::SortOrder;
use super::{Line, Mark, grid};
use crate::content::text::tidy;
use crate::engine::{Role, States};

pub const OUT_OF_VIEW: &str = "out of view";

impl Builder<'_> {
    pub(super) fn apply_mark(&self, item: &mut Item) {
        let line = &mut item.line;
        let Some(mark) = self.source.marks.get(&line.key.node) else { return };
        if let Some(value) = &mark.value {
            line.value.clone_from(value);
        }
        if mark.secret && !std::mem::take(&mut line.value).is_empty() {
            line.states |= States::FILLED;
        }
        line.states.set(States::DRAGGABLE, mark.draggable);
        if let Some(role) = mark.role {
            line.role = role;
            line.states.set(States::CHECKED, mark.checked);
        }
        if let Some(name) = &mark.list_name {
            if is_plain(line.role) {
                (line.role, line.actionable) = (Role::Combobox, true);
            }
            // Such a widget often names itself after its value.
            if !name.trim().is_empty() {
                let own = std::mem::replace(&mut line.name, tidy(name));
                if line.value.is_empty() && own != line.name {
                    line.value = own;
                }
            }
        }
        if !mark.suggestions.is_empty() {
            (line.options, line.suggests) = (mark.suggestions.clone(), true);
        }
        line.drawn.clone_from(&mark.drawn);
        if mark.title != line.name {
            line.title = tidy(&mark.title);
        }
        if mark.acts() {
            make_clickable(line);
        }
        for (applies, remark) in [
            (mark.out_of_view && line.actionable, OUT_OF_VIEW),
            (mark.partial, "only part of its text is drawn"),
            (mark.sorted == Some(SortOrder::Ascending), "sorted ascending"),
            (mark.sorted == Some(SortOrder::Descending), "sorted descending"),
        ] {
            if applies {
                line.remark(remark);
            }
        }
        if !mark.lines.is_empty() {
            // The field itself holds only what the editor last put there.
            line.value.clear();
            let row = |text: &String| Line {
                key: line.key,
                holder: line.key.node,
                name: text.clone(),
                ..Line::default()
            };
            item.children =
                mark.lines.iter().map(|text| Item { line: row(text), ..Item::default() }).collect();
        }
        grid::note_row_count(mark, item);
    }
}

impl Mark {
    pub(super) fn acts(&self) -> bool {
        self.clickable || self.draggable || self.role.is_some()
    }
}

/// Roles that say less than "clickable" does.
pub(super) fn is_plain(role: Role) -> bool {
    matches!(
        role,
        Role::Plain
            | Role::Label
            | Role::Paragraph
            | Role::Group
            | Role::Term
            | Role::Definition
            | Role::Image
    ) || role.is_inline()
}

pub(super) fn make_clickable(line: &mut Line) {
    line.actionable = true;
    if is_plain(line.role) {
        line.role = Role::Clickable;
    }
}
