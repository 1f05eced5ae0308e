//! Decides whether an element is worth a line, and drops what its line already says.

use super::Line;
use super::build::Builder;
use super::cards::{gather_text, merge_captions};
use super::content_names::{drop_icons, drop_name_of_panel, name_by_own_words};
use super::item::Item;
use super::marks::{is_plain, make_clickable};
use super::rows::{join_cells, make_cells_plain, row};
use crate::content::matching::fold;
use crate::engine::{NodeId, Role, States};

/// An element with a listener and more lines than this under it only delegates.
const CLICKABLE_LINES: usize = 12;
/// Controls whose text is their content, and no name.
const CONTAINERS: [Role; 3] = [Role::Listbox, Role::Canvas, Role::Textbox];

impl Builder<'_> {
    /// Whether an element that has only a listener is a thing to click, and not a delegate for others.
    fn listens_for_itself(&self, item: &Item) -> bool {
        let role = item.line.role;
        self.source.listeners.contains(&item.line.key.node)
            && !item.line.actionable
            && (is_plain(role)
                || role.is_cell()
                || matches!(role, Role::Row | Role::ListItem | Role::Heading | Role::Article))
            && role != Role::Label
            && !self.is_page_root(item.line.key.node)
            && item.inside().nth(CLICKABLE_LINES).is_none()
            && (item.line.role == Role::Row
                || item.inside().filter(|line| line.actionable).count() * 2 < item.inside().count().max(1))
    }

    /// Whether a row has only a pointer cursor, and its first words take the click.
    fn leaves_clicks_to_its_title(&self, row: &Item) -> bool {
        let node = row.line.key.node;
        let has_words = |line: &&Line| {
            !line.is_guessed() && line.name.chars().filter(|c| c.is_alphanumeric()).nth(2).is_some()
        };
        self.source.marks.get(&node).is_some_and(|mark| mark.cursor_only)
            && !self.source.listeners.contains(&node)
            && row.inside().find(has_words).is_some_and(|title| title.role == Role::Clickable)
    }

    /// `html` or `body`.
    fn is_page_root(&self, node: NodeId) -> bool {
        let only_child =
            |id: &NodeId| self.source.nodes.get(id).and_then(|node| node.children.first().copied());
        std::iter::successors(Some(self.source.root), only_child).take(3).any(|id| id == node)
    }

    pub(super) fn finish(&mut self, mut item: Item) -> Option<Item> {
        let was_control = item.line.actionable;
        let role = item.line.role;
        self.apply_mark(&mut item);
        merge_captions(&mut item.children);
        if self.listens_for_itself(&item) {
            make_clickable(&mut item.line);
        }
        // A list that listens on behalf of plain items makes each of them a thing to click or drag.
        if role == Role::List && self.source.listeners.contains(&item.line.key.node) {
            for entry in item.children.iter_mut().filter(|entry| entry.line.role == Role::ListItem) {
                let gathered = (entry.children.is_empty()).then(|| entry.line.name.clone());
                if let Some(text) =
                    gathered.or(entry.plain_text()).filter(|text| !text.is_empty() && text.len() <= 200)
                {
                    (entry.silent, entry.line.actionable, entry.line.name) = (false, true, text);
                    entry.absorb_children();
                }
            }
        }
        if item.line.actionable && !was_control && frames_a_field(&item) {
            drop_icons(&mut item);
        }
        // A wrapper around one control is just that control.
        if item.line.actionable
            && !was_control
            && !item.line.states.contains(States::DRAGGABLE)
            && (wraps_one_control(&item) || frames_a_field(&item) || self.leaves_clicks_to_its_title(&item))
        {
            (item.line.actionable, item.line.role) = (false, role);
        }
        if item.line.role == Role::Row {
            make_cells_plain(&mut item);
        }
        if (item.line.actionable && !item.line.is_icon) || item.line.role == Role::Heading {
            drop_icons(&mut item);
        }
        if item.line.role == Role::Row && item.line.actionable && join_cells(&mut item) {
            return Some(item);
        }
        if item.line.actionable { self.control(item, was_control) } else { self.container(item) }
    }

    fn control(&mut self, mut item: Item, native: bool) -> Option<Item> {
        if let Some(at) = item.children.iter().position(|child| child.line.role == Role::Options) {
            item.line.options = item
                .children
                .remove(at)
                .inside()
                .filter(|line| line.role == Role::Option)
                .map(|option| option.name.clone())
                .collect();
            item.line.states -= States::COLLAPSED;
        }
        // Chromium may keep an element that has been hidden, without its content and named by its tooltip.
        let line = &item.line;
        if line.role == Role::Clickable
            && item.children.is_empty()
            && line.pieces.is_empty()
            && !line.name.is_empty()
        {
            match self.source.guesses.get(&line.key.node) {
                Some(guess) if guess.useless => return None,
                Some(_) => {}
                None => self.nameless.push(line.key),
            }
        }
        if native && item.line.role != Role::Listbox {
            self.drop_inner_clickables(&mut item.children, &item.line.name);
            drop_icons(&mut item);
        }
        name_by_own_words(&mut item);
        let draws_lines =
            self.source.marks.get(&item.line.key.node).is_some_and(|mark| !mark.lines.is_empty());
        let line = &item.line;
        if !draws_lines && line.name.is_empty() && line.value.is_empty() && !CONTAINERS.contains(&line.role) {
            gather_text(&mut item);
        } else if let Some(text) = item.plain_text().filter(|_| !draws_lines) {
            let is_icon = !line.name.is_empty()
                && line.role == Role::Button
                && !text.chars().any(char::is_alphanumeric);
            if is_icon || covers(&line.name, &text) || covers(&line.value, &text) {
                item.absorb_children();
            }
        }
        if item.line.name.is_empty() && item.inside().next().is_none() {
            match self.source.guesses.get(&item.line.key.node) {
                Some(guess) if guess.useless && !native => return None,
                Some(guess) => (item.line.name, item.line.source) = (guess.name.clone(), guess.source),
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
                line.role == Role::Clickable && !is_action && (line.is_guessed() || covers(name, &line.name));
            if is_part || (line.role == Role::Link && line.name == name && !name.is_empty()) {
                item.silent = (line.is_guessed() && !line.is_icon) || line.name.is_empty();
                (line.role, line.actionable) = (Role::Plain, false);
            }
        }
    }

    fn container(&mut self, mut item: Item) -> Option<Item> {
        let role = item.line.role;
        let lines = item.inside().take(2).count();
        if role.is_cell() || role == Role::Row {
            // Named after their content, which is printed anyway.
            if let Some(text) =
                item.plain_text().filter(|text| !text.is_empty() && !item.line.note.is_empty())
            {
                item.line.name = text;
                item.absorb_children();
            } else if lines > 0 {
                item.line.name.clear();
            }
            return Some(if item.line.role == Role::Row {
                row(item)
            } else {
                Item { silent: lines < 2 && item.line.name.is_empty() && item.line.note.is_empty(), ..item }
            });
        }
        // A native tree omits a checkbox's label and its text, but now and then only the label.
        let is_own_label = role == Role::Plain
            && matches!(&item.children[..], [one, other] if [(one, other), (other, one)].iter().any(|(tick, text)| {
                matches!(tick.line.role, Role::Checkbox | Role::Radio) && text.line.is_text() && text.line.name == tick.line.name
            }));
        if role == Role::Label || is_own_label {
            let names_control = |child: &Item| {
                child.line.is_text() && !child.silent && self.control_names.contains(&fold(&child.line.name))
            };
            item.children.retain(|child| !names_control(child));
            if item.plain_text().is_some_and(|text| self.control_names.contains(&fold(&text))) {
                item.children.clear();
            }
            return Some(Item { silent: true, ..item });
        }
        drop_name_of_panel(&mut item);
        let named = !item.line.name.is_empty();
        if matches!(role, Role::Term | Role::Definition | Role::Paragraph | Role::Caption | Role::Options)
            && lines > 0
        {
            return Some(Item { silent: true, ..item });
        }
        let meaningful = role.is_structure()
            && (lines > usize::from(role == Role::ListItem)
                || matches!(role, Role::ProgressBar | Role::Meter));
        item.silent =
            !(named || meaningful || !item.line.note.is_empty() || item.line.states.contains(States::BUSY));
        let is_group = matches!(role, Role::Plain | Role::Group | Role::Region | Role::Image) && named;
        let repeated = item.inside().next().map_or_else(
            || role == Role::Plain && self.control_names.contains(&fold(&item.line.name)),
            |first| first.name == item.line.name && !first.is_text(),
        );
        if is_group && repeated {
            return Some(Item { silent: true, ..item });
        }
        if item.line.role == Role::Plain && !item.silent {
            item.line.role = Role::Group;
        }
        if named && item.plain_text().is_some_and(|text| covers(&item.line.name, &text)) {
            item.absorb_children();
        } else if item.line.role == Role::ListItem && !named && !item.silent {
            gather_text(&mut item);
        } else if item.line.role == Role::Heading {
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

/// Whether it is the box that a page draws around a field, a list's values or a slider's handles.
fn frames_a_field(item: &Item) -> bool {
    let Some(parts) = item.parts().filter(|_| item.line.role == Role::Clickable) else { return false };
    let has = |is_it: fn(&Line) -> bool| parts.iter().any(|line| is_it(line));
    let shows_values = has(|line| matches!(line.role, Role::Combobox | Role::Slider));
    let has_words = has(|line| line.is_text() && line.name.chars().nth(3).is_some());
    let has_more = has(|line| matches!(line.role, Role::Link | Role::Heading) || line.role.is_tick());
    has(Line::takes_text) && (shows_values || !has_words) && !has_more
}

/// Whether `name` says all that `text` does.
fn covers(name: &str, text: &str) -> bool {
    let squeeze = |text: &str| text.split_whitespace().collect::<String>().to_lowercase();
    name == text || squeeze(name).contains(&squeeze(text))
}
