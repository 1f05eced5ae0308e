//! Decides whether an element is worth a line, and drops what its line already says.

use super::build::Builder;
use super::item::Item;
use super::roles::{CELLS, INLINE, STRUCTURE};
use super::source::SortOrder;
use super::{Line, Mark, grid};
use crate::content::text::{fold, tidy};
use crate::engine::{NodeId, States};

/// An element with a listener and more lines than this under it only delegates.
const CLICKABLE_LINES: usize = 12;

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
        if let Some(role) = &mark.role {
            line.role.clone_from(role);
            line.states.set(States::CHECKED, mark.checked);
        }
        if let Some(name) = &mark.list_name {
            if is_plain(&line.role) {
                (line.role, line.actionable) = ("combobox".into(), true);
            }
            if line.name.is_empty() {
                line.name = tidy(name);
            }
        }
        if mark.acts() {
            make_clickable(line);
        }
        for (applies, remark) in [
            (mark.out_of_view && line.actionable, "out of view"),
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

    /// Whether an element that has only a listener is a thing to click, and not a delegate for others.
    fn listens_for_itself(&self, item: &Item) -> bool {
        let role = item.line.role.as_str();
        self.source.listeners.contains(&item.line.key.node)
            && !item.line.actionable
            && (is_plain(role)
                || CELLS.contains(&role)
                || matches!(role, "row" | "listitem" | "heading" | "article"))
            && role != "label"
            && !self.is_page_root(item.line.key.node)
            && item.inside().nth(CLICKABLE_LINES).is_none()
            && (item.line.role == "row"
                || item.inside().filter(|line| line.actionable).count() * 2 < item.inside().count().max(1))
    }

    /// `html` or `body`.
    fn is_page_root(&self, node: NodeId) -> bool {
        let only_child =
            |id: &NodeId| self.source.nodes.get(id).and_then(|node| node.children.first().copied());
        std::iter::successors(Some(self.source.root), only_child).take(3).any(|id| id == node)
    }

    pub(super) fn finish(&mut self, mut item: Item) -> Option<Item> {
        let was_control = item.line.actionable;
        let role = item.line.role.clone();
        self.apply_mark(&mut item);
        if self.listens_for_itself(&item) {
            make_clickable(&mut item.line);
        }
        // A list that listens on behalf of plain items makes each of them a thing to click or drag.
        if role == "list" && self.source.listeners.contains(&item.line.key.node) {
            for entry in item.children.iter_mut().filter(|entry| entry.line.role == "listitem") {
                if let Some(text) = entry.plain_text().filter(|text| !text.is_empty() && text.len() <= 200) {
                    (entry.silent, entry.line.actionable, entry.line.name) = (false, true, text);
                    entry.absorb_children();
                }
            }
        }
        // A wrapper around one control is just that control.
        if item.line.actionable && !was_control && !item.line.states.contains(States::DRAGGABLE) {
            if wraps_one_control(&item) {
                (item.line.actionable, item.line.role) = (false, role);
            }
        }
        if item.line.role == "row" && item.line.actionable && has_one_control(&item) {
            return Some(row(item));
        }
        if item.line.actionable { self.control(item, was_control) } else { self.container(item) }
    }

    fn control(&mut self, mut item: Item, native: bool) -> Option<Item> {
        if let Some(at) = item.children.iter().position(|child| child.line.role == "options") {
            item.line.options = item
                .children
                .remove(at)
                .inside()
                .filter(|line| line.role == "option")
                .map(|option| option.name.clone())
                .collect();
            item.line.states -= States::COLLAPSED;
        }
        if native && item.line.role != "listbox" {
            self.drop_inner_clickables(&mut item.children, &item.line.name);
        }
        let draws_lines =
            self.source.marks.get(&item.line.key.node).is_some_and(|mark| !mark.lines.is_empty());
        if let Some(text) = item.plain_text().filter(|_| !draws_lines) {
            let line = &mut item.line;
            if line.name.is_empty()
                && line.value.is_empty()
                && text.chars().count() <= 200
                && item.children.len() <= 3
            {
                line.name = text;
                item.absorb_children();
            } else if covers(&line.name, &text) || covers(&line.value, &text) {
                item.absorb_children();
            }
        }
        if item.line.name.is_empty() && item.inside().next().is_none() {
            match self.source.guesses.get(&item.line.key.node) {
                Some(guess) if guess.useless && !native => return None,
                Some(guess) => (item.line.name, item.line.guessed) = (guess.name.clone(), true),
                None => self.nameless.push(item.line.key),
            }
        }
        Some(item)
    }

    /// The parts of a button often have listeners of their own. Only an icon such as a tab's cross is a thing apart.
    fn drop_inner_clickables(&self, items: &mut [Item], name: &str) {
        for item in items {
            self.drop_inner_clickables(&mut item.children, name);
            let line = &mut item.line;
            let is_action = self.source.guesses.get(&line.key.node).is_some_and(|guess| guess.action);
            let is_part =
                line.role == "clickable" && !is_action && (line.guessed || covers(name, &line.name));
            if is_part || (line.role == "link" && line.name == name && !name.is_empty()) {
                item.silent = line.guessed || line.name.is_empty();
                (line.role, line.actionable) = (String::new(), false);
            }
        }
    }

    fn container(&mut self, mut item: Item) -> Option<Item> {
        let role = item.line.role.as_str();
        let lines = item.inside().take(2).count();
        if CELLS.contains(&role) || role == "row" {
            // Named after their content, which is printed anyway.
            if let Some(text) =
                item.plain_text().filter(|text| !text.is_empty() && !item.line.note.is_empty())
            {
                item.line.name = text;
                item.absorb_children();
            } else if lines > 0 {
                item.line.name.clear();
            }
            return Some(if item.line.role == "row" {
                row(item)
            } else {
                Item { silent: lines < 2 && item.line.name.is_empty() && item.line.note.is_empty(), ..item }
            });
        }
        // A native tree omits a checkbox's label and its text, but now and then only the label.
        let is_own_label = role.is_empty()
            && matches!(&item.children[..], [one, other] if [(one, other), (other, one)].iter().any(|(tick, text)| {
                matches!(tick.line.role.as_str(), "checkbox" | "radio") && text.line.is_text() && text.line.name == tick.line.name
            }));
        if role == "label" || is_own_label {
            let names_control = |child: &Item| {
                child.line.is_text() && !child.silent && self.control_names.contains(&fold(&child.line.name))
            };
            item.children.retain(|child| !names_control(child));
            if item.plain_text().is_some_and(|text| self.control_names.contains(&fold(&text))) {
                item.children.clear();
            }
            return Some(Item { silent: true, ..item });
        }
        let named = !item.line.name.is_empty();
        if matches!(role, "term" | "definition" | "paragraph" | "caption" | "options") && lines > 0 {
            return Some(Item { silent: true, ..item });
        }
        let meaningful = STRUCTURE.contains(&role)
            && (lines > usize::from(role == "listitem") || matches!(role, "progressbar" | "meter"));
        item.silent =
            !(named || meaningful || !item.line.note.is_empty() || item.line.states.contains(States::BUSY));
        let is_group = matches!(role, "" | "group" | "region" | "image") && named;
        let repeated = item.inside().next().map_or_else(
            || role.is_empty() && self.control_names.contains(&fold(&item.line.name)),
            |first| first.name == item.line.name && !first.is_text(),
        );
        if is_group && repeated {
            return Some(Item { silent: true, ..item });
        }
        if item.line.role.is_empty() && !item.silent {
            item.line.role = "group".into();
        }
        if named && item.plain_text().is_some_and(|text| covers(&item.line.name, &text)) {
            item.absorb_children();
        } else if item.line.role == "heading" {
            // Its name has the words; only the links in it add anything.
            item.children.retain(|child| child.unread || child.printed().any(|line| line.actionable));
        }
        Some(item)
    }
}

impl Mark {
    pub(super) fn acts(&self) -> bool {
        self.clickable || self.draggable || self.role.is_some()
    }
}

/// Whether there is nothing in it but one control and punctuation.
fn wraps_one_control(item: &Item) -> bool {
    let (mut todo, mut controls): (Vec<_>, _) = (item.children.iter().collect(), 0);
    while let Some(inner) = todo.pop() {
        match &inner.line {
            _ if inner.silent => todo.extend(&inner.children),
            line if line.actionable && inner.inside().all(Line::is_text) => controls += 1,
            line if line.is_text() && line.name.chars().all(|c| "/.:-, ".contains(c)) => {}
            _ => return false,
        }
    }
    controls == 1
}

/// Roles that say less than "clickable" does.
fn is_plain(role: &str) -> bool {
    matches!(role, "" | "label" | "paragraph" | "group" | "term" | "definition" | "image")
        || INLINE.contains(&role)
}

fn make_clickable(line: &mut Line) {
    line.actionable = true;
    if is_plain(&line.role) {
        line.role = "clickable".into();
    }
}

/// Whether `name` says all that `text` does.
fn covers(name: &str, text: &str) -> bool {
    let squeeze = |text: &str| text.split_whitespace().collect::<String>().to_lowercase();
    name == text || squeeze(name).contains(&squeeze(text))
}

/// Whether a row holds only short texts, and the box that selects it or one cell that can be edited.
fn has_one_control(row: &Item) -> bool {
    let is_cell = |line: &Line| CELLS.contains(&line.role.as_str());
    let is_said = |line: &&Line| {
        let is_words = line.is_text() || (is_cell(line) && line.name.is_empty());
        is_words && !line.actionable && line.note.is_empty() && line.name.len() <= 300
    };
    let is_read = |cell: &Item| !cell.unread && cell.children.iter().all(|child| !child.unread);
    let mut others = row.inside().filter(|line| !is_said(line));
    row.children.iter().all(|cell| is_cell(&cell.line) && is_read(cell))
        && others.next().is_some_and(|line| line.actionable && matches!(&*line.role, "checkbox" | "gridcell"))
        && others.next().is_none()
        && row.inside().filter(|line| line.is_text()).nth(1).is_some()
}

/// A row of plain cells is one line. In any other, an empty cell keeps its place.
fn row(mut item: Item) -> Item {
    let filled = item.children.iter().filter(|cell| cell.printed().next().is_some()).count();
    let unread = |cell: &Item| cell.unread || cell.children.iter().any(|child| child.unread);
    let plain = |cell: &Item| {
        let simple = CELLS.contains(&cell.line.role.as_str())
            && !cell.line.actionable
            && cell.line.note.is_empty()
            && !unread(cell);
        let own = |text: String| if text.is_empty() { cell.line.name.clone() } else { text };
        cell.plain_text().filter(|text| simple && text.len() <= 300).map(own)
    };
    if filled < 2 {
        item.silent = item.line.name.is_empty() && item.line.states.is_empty();
    } else if let Some(cells) = item.children.iter().map(plain).collect::<Option<Vec<_>>>() {
        item.line.name = cells.join(" | ");
        item.line.pieces = item.inside().flat_map(|line| line.pieces.clone()).collect();
        item.absorb_children();
    } else if has_one_control(&item) {
        let words = |cell: &Item| {
            let texts = cell
                .printed()
                .filter(|line| line.role != "checkbox" && !line.name.is_empty())
                .map(|line| line.name.as_str());
            texts.collect::<Vec<_>>().join(" ")
        };
        let cells =
            item.children.iter().filter(|cell| !words(cell).is_empty() || cell.inside().next().is_none());
        item.line.name = cells.map(words).collect::<Vec<_>>().join(" | ");
        item.line.pieces = item.inside().flat_map(|line| line.pieces.clone()).collect();
        item.absorb_all_but_controls();
    } else {
        let last = item.children.iter().rposition(|cell| cell.printed().next().is_some()).unwrap_or_default();
        for cell in
            item.children.iter_mut().take(last).filter(|cell| CELLS.contains(&cell.line.role.as_str()))
        {
            cell.silent &= unread(cell) || cell.printed().next().is_some();
        }
    }
    item
}
