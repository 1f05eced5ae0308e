//! Editors, which keep a selection of their own, and terminals, which must get no key but the text's.

use super::Typing;
use super::judge::TextGoal;
use super::typist::{Typist, key_inputs};
use crate::browser::act::keys::chord_inputs;
use crate::browser::page::field::{FieldKind, FieldReading};
use crate::error::Result;
use crate::timing::TIMING;

impl Typist<'_> {
    /// Gets the text into a field that has just been entered.
    pub async fn fill(
        &mut self,
        typing: &Typing,
        start: FieldReading,
        goal: &mut TextGoal,
    ) -> Result<Option<FieldReading>> {
        if self.field.kind == FieldKind::HiddenInput && !self.field.scripted && !self.field.has_edit_context {
            let mut rest = typing.text.chars();
            goal.consumes_keys = self.field.terminal;
            // A terminal cancels even a plain key. An editor inserts it, and it then goes with the old text.
            let probe = typing
                .text
                .chars()
                .next()
                .filter(|c| !goal.consumes_keys && !typing.append && !c.is_control());
            if let Some(first) = probe {
                rest.next();
                let Some(probed) = self.send(&key_inputs(first)).await? else { return Ok(None) };
                goal.consumes_keys = probed.handled_key;
            }
            if goal.consumes_keys {
                return self.as_keys(rest.as_str(), goal).await;
            }
        }
        let Some(start) = self.place_editors_caret(typing.append, start).await? else { return Ok(None) };
        self.put(typing, start, goal).await
    }

    /// By key, since an editor may have drawn only part of its text.
    pub async fn place_editors_caret(
        &mut self,
        append: bool,
        reading: FieldReading,
    ) -> Result<Option<FieldReading>> {
        if !matches!(self.field.kind, FieldKind::Editor | FieldKind::HiddenInput)
            || self.field.scripted
            || !reading.held
        {
            return Ok(Some(reading));
        }
        let keys = match (append, self.field.mac) {
            (false, false) => "Control+a",
            (false, true) => "Meta+a",
            (true, false) => "Control+End",
            (true, true) => "Meta+ArrowDown",
        };
        self.send(&chord_inputs(keys)?).await
    }

    async fn as_keys(&mut self, text: &str, goal: &TextGoal) -> Result<Option<FieldReading>> {
        let mut events = Vec::new();
        for c in text.chars() {
            events.extend(match c {
                '\n' => chord_inputs("Enter")?,
                '\t' => chord_inputs("Tab")?,
                _ => key_inputs(c),
            });
        }
        let (field, Some(reading)) = (self.field, self.send(&events).await?) else { return Ok(None) };
        self.read_until(reading, TIMING.terminal_echo, |reading| goal.taken(field, reading).is_some()).await
    }
}
