//! Decides what each node becomes: a line, part of a run of text, a silent group, or nothing.

use std::collections::{HashMap, HashSet};

use super::line::Piece;
use super::{DocId, Framed, Key, Line, Mark, Outline, Source};
use crate::content::text::{fold, tidy};
use crate::engine::{AxNode, NodeId, States};

/// Below this, nesting is flattened: recursion must stay within the stack.
const MAX_DEPTH: usize = 256;
/// An element with a listener and more lines than this under it only delegates.
const CLICKABLE_LINES: usize = 12;

const CONTROLS: &[&str] = &[
    "button",
    "link",
    "textbox",
    "searchbox",
    "checkbox",
    "radio",
    "switch",
    "combobox",
    "listbox",
    "option",
    "menuitem",
    "menuitemcheckbox",
    "menuitemradio",
    "tab",
    "treeitem",
    "slider",
    "spinbutton",
    "date",
    "datetime",
    "clock",
    "color",
    "canvas",
    "video",
    "audio",
    "doc-noteref",
    "doc-backlink",
    "doc-biblioref",
    "doc-glossref",
];
const INLINE: &[&str] = &[
    "emphasis",
    "strong",
    "code",
    "mark",
    "time",
    "subscript",
    "superscript",
    "insertion",
    "deletion",
    "abbr",
];
/// Roles that say something even without a name.
const STRUCTURE: &[&str] = &[
    "heading",
    "table",
    "grid",
    "treegrid",
    "row",
    "listitem",
    "dialog",
    "alertdialog",
    "alert",
    "navigation",
    "main",
    "banner",
    "contentinfo",
    "complementary",
    "search",
    "tablist",
    "menu",
    "menubar",
    "tree",
    "iframe",
    "article",
    "tooltip",
    "progressbar",
    "meter",
    "radiogroup",
];
const CELLS: &[&str] = &["cell", "gridcell", "columnheader", "rowheader"];

/// A line with its descendants, before depths and rows are known.
#[derive(Default)]
pub(super) struct Item {
    pub line: Line,
    /// A silent item only groups its children.
    pub silent: bool,
    pub unread: bool,
    pub children: Vec<Item>,
    /// Nodes that were folded into this one.
    pub aliases: Vec<NodeId>,
    /// Text that later text may still be joined to.
    open: bool,
}

impl Item {
    /// Itself and its descendants that are printed, in order.
    pub fn printed(&self) -> impl Iterator<Item = &Line> {
        let mut todo = vec![self];
        std::iter::from_fn(move || {
            loop {
                let item = todo.pop()?;
                todo.extend(item.children.iter().rev());
                if !item.silent {
                    return Some(&item.line);
                }
            }
        })
    }

    fn inside(&self) -> impl Iterator<Item = &Line> {
        self.children.iter().flat_map(Self::printed)
    }

    /// The text inside, if there is nothing else and all of it has been read.
    fn plain_text(&self) -> Option<String> {
        let mut parts = Vec::new();
        for line in self.inside() {
            if line.actionable || !(line.is_text() || line.role == "image") || parts.len() > CLICKABLE_LINES {
                return None;
            }
            parts.push(line.name.as_str());
        }
        Some(parts.join(" "))
    }

    fn absorb_children(&mut self) {
        self.line.restless |= self.children.iter().flat_map(Self::printed).any(|line| line.restless);
        let mut todo = std::mem::take(&mut self.children);
        while let Some(child) = todo.pop() {
            self.aliases.push(child.line.key.node);
            self.aliases.extend(child.aliases);
            todo.extend(child.children);
        }
    }
}

impl Outline {
    pub fn build(sources: &HashMap<DocId, &Source>, top: DocId) -> Self {
        let mut nameless = Vec::new();
        let items = Builder::document(sources, top, 0, &mut nameless);
        let modal = sources.get(&top).and_then(|source| source.modal).map(|node| Key { doc: top, node });
        Self { nameless, ..Self::flatten(items, modal) }
    }
}

struct Builder<'a> {
    sources: &'a HashMap<DocId, &'a Source>,
    source: &'a Source,
    doc: DocId,
    newest: NodeId,
    nameless: &'a mut Vec<Key>,
    visited: HashSet<NodeId>,
    control_names: HashSet<String>,
    /// For marked elements that the tree omits: by each of their texts, by the node they follow,
    /// and by the node they end.
    wrappers: HashMap<NodeId, NodeId>,
    followers: HashMap<NodeId, Vec<NodeId>>,
    trailers: HashMap<NodeId, Vec<NodeId>>,
}

impl<'a> Builder<'a> {
    fn document(
        sources: &'a HashMap<DocId, &'a Source>,
        doc: DocId,
        depth: usize,
        nameless: &'a mut Vec<Key>,
    ) -> Vec<Item> {
        let Some(source) = sources.get(&doc) else { return Vec::new() };
        let labelled = |node: &&AxNode| CONTROLS.contains(&node.role.as_str()) && node.children.is_empty();
        let is_field = |node: &&AxNode| {
            labelled(node) || matches!(node.role.as_str(), "combobox" | "listbox" | "spinbutton")
        };
        let mut builder = Self {
            sources,
            source,
            doc,
            newest: source.nodes.keys().max().copied().unwrap_or_default(),
            nameless,
            visited: HashSet::with_capacity(source.nodes.len()),
            control_names: source.nodes.values().filter(is_field).map(|node| fold(&node.name)).collect(),
            wrappers: HashMap::new(),
            followers: HashMap::new(),
            trailers: HashMap::new(),
        };
        builder.place_omitted();
        let mut items = Vec::new();
        builder.visit(source.root, source.root, depth, &mut items);
        close_runs(&mut items);
        items
    }

    fn place_omitted(&mut self) {
        let nodes = &self.source.nodes;
        let mut omitted: Vec<_> =
            self.source.marks.iter().filter(|(id, mark)| mark.acts() && !nodes.contains_key(id)).collect();
        omitted.sort_by_key(|(id, _)| **id);
        for (&id, mark) in omitted {
            if mark.texts.iter().any(|text| nodes.get(text).is_some_and(|node| node.role == "text")) {
                self.wrappers.extend(mark.texts.iter().map(|&text| (text, id)));
            } else if let Some(previous) = mark.previous.filter(|previous| nodes.contains_key(previous)) {
                self.followers.entry(previous).or_default().push(id);
            } else if let Some(ancestor) = mark.ancestors.iter().find_map(|ancestor| nodes.get(ancestor))
                && ancestor.children.iter().all(|child| nodes.contains_key(child))
            {
                self.trailers.entry(ancestor.id).or_default().push(id);
            }
        }
    }

    fn item(&self, node: NodeId, holder: NodeId) -> Item {
        let key = Key { doc: self.doc, node };
        let restless = self.source.restless.contains(&node);
        Item {
            line: Line { key, holder, restless, newest: self.newest, ..Line::default() },
            ..Item::default()
        }
    }

    fn visit(&mut self, id: NodeId, holder: NodeId, depth: usize, out: &mut Vec<Item>) {
        let source = self.source;
        match source.nodes.get(&id) {
            None => out.push(Item { silent: true, unread: true, ..self.item(id, holder) }),
            Some(_) if !self.visited.insert(id) => return,
            Some(node) if node.role == "text" => self.text(node, holder, out),
            Some(node) if self.flows(node) => self.children(node, holder, depth, out),
            Some(node) => out.extend(self.element(node, holder, depth)),
        }
        for omitted in self.followers.remove(&id).unwrap_or_default() {
            out.extend(self.finish(self.item(omitted, holder)));
        }
    }

    fn flows(&self, node: &AxNode) -> bool {
        let mark = self.source.marks.get(&node.id);
        (INLINE.contains(&node.role.as_str()) || node.role.is_empty() && mark.is_some_and(|mark| mark.inline))
            && !mark.is_some_and(Mark::acts)
            && !self.source.listeners.contains(&node.id)
    }

    fn children(&mut self, node: &AxNode, holder: NodeId, depth: usize, out: &mut Vec<Item>) {
        if depth < MAX_DEPTH {
            node.children.iter().for_each(|&child| self.visit(child, holder, depth + 1, out));
        } else if depth == MAX_DEPTH {
            self.leaves(node, out);
        }
        for omitted in self.trailers.remove(&node.id).unwrap_or_default() {
            out.extend(self.finish(self.item(omitted, holder)));
        }
    }

    /// Every text and control under `node`, side by side.
    fn leaves(&mut self, node: &AxNode, out: &mut Vec<Item>) {
        let mut todo: Vec<_> = node.children.iter().rev().copied().collect();
        while let Some(id) = todo.pop() {
            match self.source.nodes.get(&id) {
                Some(inner) if inner.role != "text" && !CONTROLS.contains(&inner.role.as_str()) => {
                    if self.visited.insert(id) {
                        todo.extend(inner.children.iter().rev());
                    }
                    out.last_mut().into_iter().for_each(|last| last.open = false);
                }
                _ => self.visit(id, node.id, MAX_DEPTH + 1, out),
            }
        }
    }

    fn text(&mut self, node: &AxNode, holder: NodeId, out: &mut Vec<Item>) {
        let mut run = self.item(node.id, holder);
        let piece = Piece { node: node.id, text: node.name.clone(), restless: run.line.restless };
        let wrapper = self.wrappers.get(&node.id).copied();
        if let Some(last) = out.last_mut().filter(|last| last.open)
            && wrapper == (!last.line.is_text()).then_some(last.line.key.node)
        {
            return last.line.pieces.push(piece);
        }
        if let Some(wrapper) = wrapper {
            run = self.item(wrapper, holder);
            self.apply_mark(&mut run);
        }
        run.line.pieces.push(piece);
        run.open = true;
        out.push(run);
    }

    fn element(&mut self, node: &AxNode, holder: NodeId, depth: usize) -> Option<Item> {
        let mut item = self.item(node.id, holder);
        let line = &mut item.line;
        line.role.clone_from(&node.role);
        line.name = tidy(&node.name);
        line.value.clone_from(&node.value);
        line.level = node.level;
        line.states = node.states;
        line.actionable = CONTROLS.contains(&node.role.as_str());
        match self.source.frames.get(&node.id) {
            Some(&Framed::Document(doc)) if depth < MAX_DEPTH => {
                item.children = Builder::document(self.sources, doc, depth + 16, self.nameless);
            }
            Some(_) => line.note = "not loaded or not responding",
            None => self.children(node, node.id, depth, &mut item.children),
        }
        close_runs(&mut item.children);
        if node.id == self.source.root {
            return Some(Item { silent: true, ..item });
        }
        self.finish(item)
    }

    fn apply_mark(&self, item: &mut Item) {
        let line = &mut item.line;
        let Some(mark) = self.source.marks.get(&line.key.node) else { return };
        if mark.secret && !std::mem::take(&mut line.value).is_empty() {
            line.states |= States::FILLED;
        }
        line.states.set(States::DRAGGABLE, mark.draggable);
        if let Some(role) = &mark.role {
            line.role.clone_from(role);
            line.states.set(States::CHECKED, mark.checked);
        }
        if mark.acts() {
            make_clickable(line);
        }
    }

    /// Whether an element that has only a listener is a thing to click, and not a delegate for others.
    fn listens_for_itself(&self, item: &Item) -> bool {
        self.source.listeners.contains(&item.line.key.node)
            && !item.line.actionable
            && !matches!(item.line.role.as_str(), "label" | "iframe" | "list" | "table" | "main" | "dialog")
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

    fn finish(&mut self, mut item: Item) -> Option<Item> {
        let was_control = item.line.actionable;
        let role = item.line.role.clone();
        self.apply_mark(&mut item);
        if self.listens_for_itself(&item) {
            make_clickable(&mut item.line);
        }
        // A wrapper around one control is just that control.
        if item.line.actionable && !was_control && !item.line.states.contains(States::DRAGGABLE) {
            let mut inside = item.inside();
            if inside.next().is_some_and(|line| line.actionable) && inside.next().is_none() {
                drop(inside);
                (item.line.actionable, item.line.role) = (false, role);
            }
        }
        if item.line.actionable { self.control(item, was_control) } else { self.container(item) }
    }

    fn control(&mut self, mut item: Item, native: bool) -> Option<Item> {
        if let Some(at) = item.children.iter().position(|child| child.line.role == "options") {
            item.line.options = item.children.remove(at).inside().map(|option| option.name.clone()).collect();
            item.line.states -= States::COLLAPSED;
        }
        if let Some(text) = item.plain_text() {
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

    fn container(&mut self, mut item: Item) -> Option<Item> {
        let role = item.line.role.as_str();
        let lines = item.inside().take(2).count();
        if CELLS.contains(&role) || role == "row" {
            // Named after their content, which is printed anyway.
            if lines > 0 {
                item.line.name.clear();
            }
            return Some(if item.line.role == "row" {
                row(item)
            } else {
                Item { silent: lines < 2 && item.line.name.is_empty(), ..item }
            });
        }
        if role == "label" {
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
    fn acts(&self) -> bool {
        self.clickable || self.draggable || self.role.is_some()
    }
}

fn make_clickable(line: &mut Line) {
    line.actionable = true;
    let plain = ["", "label", "paragraph", "group", "term", "definition", "image"];
    if plain.contains(&line.role.as_str()) || INLINE.contains(&line.role.as_str()) {
        line.role = "clickable".into();
    }
}

/// Whether `name` says all that `text` does.
fn covers(name: &str, text: &str) -> bool {
    let squeeze = |text: &str| text.split_whitespace().collect::<String>().to_lowercase();
    name == text || squeeze(name).contains(&squeeze(text))
}

/// A row of plain cells is one line. In any other, an empty cell keeps its place.
fn row(mut item: Item) -> Item {
    let filled = item.children.iter().filter(|cell| cell.printed().next().is_some()).count();
    let unread = |cell: &Item| cell.unread || cell.children.iter().any(|child| child.unread);
    let plain = |cell: &Item| {
        let simple = CELLS.contains(&cell.line.role.as_str()) && !cell.line.actionable && !unread(cell);
        let own = |text: String| if text.is_empty() { cell.line.name.clone() } else { text };
        cell.plain_text().filter(|text| simple && text.len() <= 300).map(own)
    };
    if filled < 2 {
        item.silent = item.line.name.is_empty() && item.line.states.is_empty();
    } else if let Some(cells) = item.children.iter().map(plain).collect::<Option<Vec<_>>>() {
        item.line.name = cells.join(" | ");
        item.line.pieces = item.inside().flat_map(|line| line.pieces.clone()).collect();
        item.absorb_children();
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

/// Gives each run of text its final wording, and drops those that say nothing.
fn close_runs(items: &mut Vec<Item>) {
    items.retain_mut(|item| {
        if item.line.pieces.is_empty() || !item.line.name.is_empty() {
            return true;
        }
        item.open = false;
        let line = &mut item.line;
        let raw: String = line.pieces.iter().map(|piece| piece.text.as_str()).collect();
        // A line break that survived layout was meant: preformatted text, or `br`.
        let keeps_lines = raw.trim().contains('\n') && line.is_text();
        line.name = if keeps_lines { raw.trim_matches('\n').trim_end().into() } else { tidy(&raw) };
        line.pieces.retain_mut(|piece| {
            piece.text = tidy(&piece.text);
            !piece.text.is_empty()
        });
        line.restless = line.pieces.iter().any(|piece| piece.restless);
        if let Some(first) = line.pieces.first().filter(|_| line.is_text()) {
            line.key.node = first.node;
        }
        !line.name.is_empty() || line.actionable
    });
}
