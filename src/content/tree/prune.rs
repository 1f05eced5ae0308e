//! Decides whether an element is worth a line, and drops what its line already says.

use super::Line;
use super::build::Builder;
use super::cards::{gather_text, merge_captions};
use super::item::Item;
use super::marks::{is_plain, make_clickable};
use super::roles::{CELLS, STRUCTURE};
use super::rows::{join_cells, row};
use crate::content::text::fold;
use crate::engine::{NodeId, States};

/// An element with a listener and more lines than this under it only delegates.
const CLICKABLE_LINES: usize = 12;
/// Controls whose text is their content, and no name.
const CONTAINERS: [&str; 3] = ["listbox", "canvas", "textbox"];

impl Builder<'_> {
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

    /// Whether a row has only a pointer cursor, and its first words take the click.
    fn leaves_clicks_to_its_title(&self, row: &Item) -> bool {
        let node = row.line.key.node;
        let has_words = |line: &&Line| {
            !line.guessed && line.name.chars().filter(|c| c.is_alphanumeric()).nth(2).is_some()
        };
        self.source.marks.get(&node).is_some_and(|mark| mark.cursor_only)
            && !self.source.listeners.contains(&node)
            && row.inside().find(has_words).is_some_and(|title| title.role == "clickable")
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
        merge_captions(&mut item.children);
        if self.listens_for_itself(&item) {
            make_clickable(&mut item.line);
        }
        // A list that listens on behalf of plain items makes each of them a thing to click or drag.
        if role == "list" && self.source.listeners.contains(&item.line.key.node) {
            for entry in item.children.iter_mut().filter(|entry| entry.line.role == "listitem") {
                let gathered = (entry.children.is_empty()).then(|| entry.line.name.clone());
                if let Some(text) =
                    gathered.or(entry.plain_text()).filter(|text| !text.is_empty() && text.len() <= 200)
                {
                    (entry.silent, entry.line.actionable, entry.line.name) = (false, true, text);
                    entry.absorb_children();
                }
            }
        }
        // A wrapper around one control is just that control.
        if item.line.actionable
            && !was_control
            && !item.line.states.contains(States::DRAGGABLE)
            && (wraps_one_control(&item) || self.leaves_clicks_to_its_title(&item))
        {
            (item.line.actionable, item.line.role) = (false, role);
        }
        if item.line.role == "row" && item.line.actionable && join_cells(&mut item) {
            return Some(item);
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
        let line = &item.line;
        if !draws_lines
            && line.name.is_empty()
            && line.value.is_empty()
            && !CONTAINERS.contains(&line.role.as_str())
        {
            gather_text(&mut item);
        } else if let Some(text) = item.plain_text().filter(|_| !draws_lines) {
            let is_icon =
                !line.name.is_empty() && line.role == "button" && !text.chars().any(char::is_alphanumeric);
            if is_icon || covers(&line.name, &text) || covers(&line.value, &text) {
                item.absorb_children();
            }
        }
        if item.line.name.is_empty() && item.inside().next().is_none() {
            match self.source.guesses.get(&item.line.key.node) {
                Some(guess) if guess.useless && !native => return None,
                Some(guess) => {
                    let line = &mut item.line;
                    (line.name, line.guessed, line.from_markup) =
                        (guess.name.clone(), true, guess.from_markup);
                }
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
        } else if item.line.role == "listitem" && !named && !item.silent {
            gather_text(&mut item);
        } else if item.line.role == "heading" {
            // Its name has the words; only the links in it add anything.
            item.children.retain(|child| child.unread || child.printed().any(|line| line.actionable));
        }
        Some(item)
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

/// Whether `name` says all that `text` does.
fn covers(name: &str, text: &str) -> bool {
    let squeeze = |text: &str| text.split_whitespace().collect::<String>().to_lowercase();
    name == text || squeeze(name).contains(&squeeze(text))
}
