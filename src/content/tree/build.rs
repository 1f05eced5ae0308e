//! Walks a tab's documents, joining runs of text and adding what the accessibility tree omits.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::item::{Item, close_runs};
use super::line::Piece;
use super::notation::Notations;
use super::{DocId, Framed, Key, Layer, Line, Mark, Outline, Source, grid};
use crate::content::matching::fold;
use crate::content::text::tidy;
use crate::engine::{AxNode, NodeId, Role};

/// Below this, nesting is flattened: recursion must stay within the stack.
const MAX_DEPTH: usize = 256;

impl Outline {
    pub fn build(sources: &HashMap<DocId, &Source>, top: DocId) -> Self {
        Self::build_showing(sources, top, false)
    }

    /// With `shows_unseen`, the texts that a person cannot see are marked and not left out.
    pub fn build_showing(sources: &HashMap<DocId, &Source>, top: DocId, shows_unseen: bool) -> Self {
        let mut nameless = Vec::new();
        let items = Builder::document(sources, top, 0, shows_unseen, &mut nameless);
        let unseen_chars =
            sources.values().filter(|_| !shows_unseen).map(|source| source.chars_left_out()).sum();
        let mut outline = Self { nameless, unseen_chars, ..Self::flatten(items) };
        if let Some(Source { modal, popup, .. }) = sources.get(&top) {
            outline.modal = modal.as_ref().and_then(|layer| outline.lines_of(top, layer));
            outline.modal_key =
                outline.modal.as_ref().and(modal.as_ref()).map(|layer| Key { doc: top, node: layer.node });
            outline.popup = popup.as_ref().and_then(|layer| outline.lines_of(top, layer));
        }
        outline
    }

    fn lines_of(&self, doc: DocId, layer: &Layer) -> Option<Range<usize>> {
        let span =
            |&node: &NodeId| self.spans.get(&Key { doc, node }).filter(|span| !span.is_empty()).cloned();
        let mut lines = span(&layer.node).or_else(|| {
            layer
                .ends
                .iter()
                .filter_map(span)
                .reduce(|all, one| all.start.min(one.start)..all.end.max(one.end))
        })?;
        // With the lists and the like that begin with it and end in it.
        while let Some(above) = self.lines[lines.start]
            .parent
            .filter(|&above| above + 1 == lines.start && self.lines[above].end <= lines.end)
        {
            lines.start = above;
        }
        Some(lines)
    }
}

pub(super) struct Builder<'a> {
    sources: &'a HashMap<DocId, &'a Source>,
    pub source: &'a Source,
    doc: DocId,
    newest: NodeId,
    pub nameless: &'a mut Vec<Key>,
    /// Of the node being visited.
    parent: NodeId,
    visited: HashSet<NodeId>,
    pub control_names: HashSet<String>,
    /// For marked elements that the tree omits: by each of their texts, by the node they follow,
    /// and by the node they end.
    wrappers: HashMap<NodeId, NodeId>,
    followers: HashMap<NodeId, Vec<NodeId>>,
    trailers: HashMap<NodeId, Vec<NodeId>>,
    /// The chip that each text lies in.
    chips: HashMap<NodeId, NodeId>,
    row_parts: HashMap<NodeId, Vec<NodeId>>,
    /// Of the table being visited.
    columns: grid::Columns,
    notations: Notations<'a>,
    shows_unseen: bool,
}

impl<'a> Builder<'a> {
    fn document(
        sources: &'a HashMap<DocId, &'a Source>,
        doc: DocId,
        depth: usize,
        shows_unseen: bool,
        nameless: &'a mut Vec<Key>,
    ) -> Vec<Item> {
        let Some(source) = sources.get(&doc) else { return Vec::new() };
        let labelled = |node: &AxNode| node.role.is_control() && node.children.is_empty();
        let is_field = |node: &AxNode| {
            labelled(node) || matches!(node.role, Role::Combobox | Role::Listbox | Role::SpinButton)
        };
        let notations = Notations::of(source);
        let mut builder = Self {
            sources,
            source,
            doc,
            newest: source.nodes.keys().max().copied().unwrap_or_default(),
            nameless,
            parent: source.root,
            visited: HashSet::with_capacity(source.nodes.len()),
            control_names: source
                .nodes
                .values()
                .filter(|node| is_field(node))
                .map(|node| {
                    fold(source.unseen.name(node.id, shows_unseen).unwrap_or_else(|| notations.name_of(node)))
                })
                .collect(),
            wrappers: HashMap::new(),
            followers: HashMap::new(),
            trailers: HashMap::new(),
            chips: source
                .marks
                .iter()
                .flat_map(|(&id, mark)| mark.chip.iter().map(move |&text| (text, id)))
                .collect(),
            row_parts: grid::pinned_copies(source),
            columns: Vec::new(),
            notations,
            shows_unseen,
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
            if mark.texts.iter().any(|text| nodes.get(text).is_some_and(|node| node.role == Role::Text)) {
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
        let volatile = self.source.volatile.contains(&node);
        Item {
            line: Line { key, holder, volatile, newest: self.newest, ..Line::default() },
            ..Item::default()
        }
    }

    fn visit(&mut self, id: NodeId, holder: NodeId, depth: usize, out: &mut Vec<Item>) {
        let source = self.source;
        let original = source.marks.get(&id).and_then(|mark| mark.pinned_to);
        match source.nodes.get(&id) {
            Some(_) if original.is_some_and(|row| self.row_parts.contains_key(&row)) => return,
            None => out.push(Item { silent: true, unread: true, ..self.item(id, holder) }),
            Some(_) if !self.visited.insert(id) => return,
            Some(node) if node.role == Role::Text => {
                let text = self.notations.replacement(id).map_or(node.name.as_str(), |(text, _)| text);
                self.text(id, &source.unseen.text(id, text, self.shows_unseen), holder, out);
            }
            Some(node) if self.notations.replacement(id).is_some() => self.replaced(node, holder, depth, out),
            Some(node) if self.flows(node) => self.children(node, holder, depth, out),
            Some(node) => out.extend(self.element(node, holder, depth)),
        }
        for omitted in self.followers.remove(&id).unwrap_or_default() {
            out.extend(self.finish(self.item(omitted, holder)));
        }
    }

    fn flows(&self, node: &AxNode) -> bool {
        let mark = self.source.marks.get(&node.id);
        (node.role.is_inline()
            || node.role == Role::Plain
                && (mark.is_some_and(|mark| mark.inline) || self.is_generated_sign(node)))
            && !mark.is_some_and(Mark::acts)
            && !self.source.listeners.contains(&node.id)
    }

    /// Whether it is a pseudo-element that holds only a minus, a decimal point or a currency.
    fn is_generated_sign(&self, node: &AxNode) -> bool {
        let [only] = node.children[..] else { return false };
        let is_sign = |c: char| " -−+.,%$£¥".contains(c) || matches!(c, '\u{a0}' | '\u{20a0}'..='\u{20cf}');
        only.0 < 0
            && self
                .source
                .nodes
                .get(&only)
                .is_some_and(|text| text.role == Role::Text && text.name.chars().all(is_sign))
    }

    fn children(&mut self, node: &AxNode, holder: NodeId, depth: usize, out: &mut Vec<Item>) {
        if depth < MAX_DEPTH {
            for &child in &node.children {
                self.parent = node.id;
                self.visit(child, holder, depth + 1, out);
            }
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
                Some(inner) if inner.role != Role::Text && !inner.role.is_control() => {
                    if self.visited.insert(id) {
                        todo.extend(inner.children.iter().rev());
                    }
                    out.last_mut().into_iter().for_each(|last| last.open = false);
                }
                _ => self.visit(id, node.id, MAX_DEPTH + 1, out),
            }
        }
    }

    /// A formula or a block of code as one text, followed by the controls in it.
    fn replaced(&mut self, node: &AxNode, holder: NodeId, depth: usize, out: &mut Vec<Item>) {
        let Some((text, flows)) = self.notations.replacement(node.id) else { return };
        let mut inside = Vec::new();
        self.children(node, node.id, depth, &mut inside);
        close_runs(&mut inside);
        let (mut own, mut todo) = (Vec::new(), inside);
        self.notations.replaced += 1;
        self.text(node.id, text, holder, if flows { out } else { &mut own });
        close_runs(&mut own);
        todo.reverse();
        while let Some(item) = todo.pop() {
            if item.unread || item.line.actionable {
                own.push(item);
            } else {
                todo.extend(item.children.into_iter().rev());
            }
        }
        out.extend(own);
    }

    fn text(&mut self, node: NodeId, text: &str, holder: NodeId, out: &mut Vec<Item>) {
        let mut run = self.item(node, holder);
        // A clock's text may have been replaced since the helper listed it.
        run.line.volatile |= self.source.volatile.contains(&self.parent);
        let piece = Piece { volatile: run.line.volatile, ..self.notations.piece(node, text) };
        let wrapper = self.wrappers.get(&node).copied();
        if let Some(last) = out.last_mut().filter(|last| last.open)
            && last.line.pieces.last().and_then(|piece| self.chips.get(&piece.node)) == self.chips.get(&node)
            && wrapper == (!last.line.is_text()).then_some(last.line.key.node)
        {
            return last.line.pieces.push(piece);
        }
        // One element is one line, though its texts may lie in several blocks.
        let listens = |wrapper: &NodeId| {
            let around = self.source.marks.get(wrapper).is_some_and(|mark| mark.ancestors.contains(&holder));
            !around && self.source.listeners.contains(&holder)
        };
        if let Some(wrapper) =
            wrapper.filter(|wrapper| !listens(wrapper)).filter(|&wrapper| self.visited.insert(wrapper))
        {
            run = self.item(wrapper, holder);
            self.apply_mark(&mut run);
        }
        run.line.pieces = vec![piece];
        run.open = true;
        out.push(run);
    }

    fn element_children(&mut self, node: &AxNode, depth: usize, out: &mut Vec<Item>) {
        let source = self.source;
        let outer_columns = node.role.is_table().then(|| {
            self.row_parts.extend(grid::row_parts(source, node.id));
            std::mem::take(&mut self.columns)
        });
        self.children(node, node.id, depth, out);
        if node.role == Role::Row {
            grid::unwrap_cells(out);
        }
        for part in self.row_parts.remove(&node.id).unwrap_or_default() {
            if let Some(part) = source.nodes.get(&part).filter(|_| self.visited.insert(part)) {
                let mut cells = Vec::new();
                self.children(part, node.id, depth, &mut cells);
                grid::add_cells(out, cells);
            }
        }
        if node.role == Role::Row {
            match grid::columns_of(source, out) {
                Some(columns) => self.columns = columns,
                None => grid::name_fields(&self.columns, out),
            }
        }
        if let Some(columns) = outer_columns {
            self.columns = columns;
        }
        grid::sort_rows(source, out);
    }

    fn element(&mut self, node: &AxNode, holder: NodeId, depth: usize) -> Option<Item> {
        if self.source.marks.get(&node.id).is_some_and(|mark| mark.replaced) {
            return None;
        }
        let mut item = self.item(node.id, holder);
        let line = &mut item.line;
        line.role.clone_from(&node.role);
        let unseen = &self.source.unseen;
        line.name =
            tidy(unseen.name(node.id, self.shows_unseen).unwrap_or_else(|| self.notations.name_of(node)));
        line.value = unseen.text(node.id, &node.value, true).into();
        line.options.clone_from(&node.options);
        line.level = node.level;
        line.states = node.states;
        line.actionable = node.role.is_control();
        let before = self.notations.counts();
        match self.source.frames.get(&node.id) {
            Some(&Framed::Document(doc)) if depth < MAX_DEPTH => {
                item.children =
                    Builder::document(self.sources, doc, depth + 16, self.shows_unseen, self.nameless);
            }
            Some(Framed::PastLimit) => line.remark("not read: past the limit on frames"),
            Some(_) => line.remark("not loaded or not responding"),
            None => {
                // Items are large and most nodes have one child. Room for four would riddle the heap.
                item.children.reserve_exact(node.children.len());
                self.element_children(node, depth, &mut item.children);
            }
        }
        close_runs(&mut item.children);
        self.notations.rename(&mut item, before);
        item.line.is_icon = self.source.marks.get(&node.id).is_some_and(|mark| mark.icon);
        item.line.has_badge = item.line.actionable && ends_in_count(&item.children);
        if node.id == self.source.root {
            return Some(Item { silent: true, ..item });
        }
        self.finish(item)
    }
}

fn ends_in_count(content: &[Item]) -> bool {
    let lines = content.iter().flat_map(|item| std::iter::once(item).chain(&item.children));
    let mut texts = lines.flat_map(|item| &item.line.pieces).map(|piece| piece.text.as_str());
    let is_count =
        |text: &str| text.contains(|c: char| c.is_ascii_digit()) && !text.contains(char::is_alphabetic);
    texts.next_back().is_some_and(is_count) && texts.next().is_some_and(|first| !is_count(first))
}
