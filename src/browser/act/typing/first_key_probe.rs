//! Types a line in one round trip, and leaves it to the page's helper to check the first key.

use tokio::time::timeout;

use super::Typing;
use super::typist::Typist;
use crate::browser::outcome::was_at_rest;
use crate::browser::page::field::{FieldKind, FieldReading, FirstKeyProbe};
use crate::engine::{Abilities, Input};
use crate::error::Result;
use crate::timing::TIMING;

/// The helper tells the middle of the text from a key by its having two characters or more.
const SHORTEST: usize = 4;

impl Typist<'_> {
    /// The key to probe the field with, if the rest may be sent behind it.
    pub fn probe_key(&self, typing: &Typing) -> Option<char> {
        let (field, text) = (self.field, &typing.text);
        let suits = field.kind == FieldKind::Line
            && field.max_length.is_none()
            && !field.secret
            && !field.commits_on_blur
            && !typing.slowly
            && !typing.at_once
            && text.chars().count() >= SHORTEST
            && !text.contains(char::is_control)
            && self.tree.helper().can(Abilities::CANCELLABLE_TEXT)
            && self.tree.documents().len() == 1;
        text.chars().next().filter(|first| suits && first.len_utf16() == 1)
    }

    /// Reads the field back while the page is read for its reaction.
    pub async fn send_behind_probe(&mut self, events: &[Input]) -> Result<Option<FieldReading>> {
        self.input(events).await?;
        let Some(before) = self.last_input_of.take() else { return self.read(false).await };
        let tab = self.tree.tab().clone();
        let drawn =
            timeout(2 * TIMING.animation_frame, tab.unless_leaving(self.document().read_field_once_drawn()));
        let (at_rest, drawn) = futures::join!(was_at_rest(self.tree, &before), drawn);
        let (at_rest, Ok(drawn)) = (at_rest?, drawn) else { return self.read(false).await };
        let has_passed = |reading: &FieldReading| reading.probe == Some(FirstKeyProbe::Passed);
        Ok(drawn?
            .flatten()
            .map(|reading| FieldReading { at_rest: at_rest && has_passed(&reading), ..reading }))
    }
}
