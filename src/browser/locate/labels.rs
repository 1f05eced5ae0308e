//! Names elements for an answer, which gives them refs.

use super::RefTable;
use crate::content::text::clip;
use crate::content::tree::{Key, Label, Outline, names};
use crate::engine::Role;

const SUGGESTIONS: usize = 5;

impl RefTable {
    /// `None` if the element has no line.
    pub fn label(&mut self, outline: &Outline, key: Key) -> Option<Label> {
        let line = outline.line_of(key)?;
        // Naming an element shows nothing of its row, so a known ref is not confirmed by it.
        let number = line.actionable.then(|| self.known(line).unwrap_or_else(|| self.show(line)));
        Some(line.label(number))
    }

    /// A line that an error offers, with its ref and row.
    pub(super) fn candidate(&mut self, outline: &Outline, index: usize) -> Label {
        let line = &outline.lines[index];
        line.label(Some(self.show(line)))
    }

    pub(super) fn candidates(
        &mut self,
        outline: &Outline,
        indexes: impl IntoIterator<Item = usize>,
    ) -> Vec<Label> {
        indexes.into_iter().map(|index| self.candidate(outline, index)).collect()
    }

    pub(super) fn nearest(&mut self, outline: &Outline, name: &str) -> Vec<Label> {
        self.candidates(outline, names::nearest(outline, name, SUGGESTIONS))
    }

    /// Like [`Self::candidate`] for an element that may have no line. `hint` describes one that has no words.
    pub fn any_element(&mut self, outline: &Outline, key: Key, hint: &str) -> Label {
        if let Some(index) = outline.index_of(key) {
            return self.candidate(outline, index);
        }
        let inside = outline.spans.get(&key).map_or(&[][..], |span| &outline.lines[span.clone()]);
        let words: Vec<_> =
            inside.iter().map(|line| line.name.as_str()).filter(|name| !name.is_empty()).take(6).collect();
        let name = if words.is_empty() { clip(hint, 40).into() } else { words.join(" ") };
        Label {
            role: Role::Element,
            name,
            guessed: words.is_empty(),
            reference: Some(self.bare(key)),
            ..Label::default()
        }
    }
}
