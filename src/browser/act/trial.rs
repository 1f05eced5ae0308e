//! Types a line in one round trip, and leaves it to the page's helper to check the first key.

use tokio::time::timeout;

use super::Typing;
use super::typist::Typist;
use crate::browser::field::{Kind, Reading, Trial};
use crate::browser::settle::FRAME_PATIENCE;
use crate::engine::{Abilities, Input};
use crate::error::Result;

/// The helper tells the middle of the text from a key by its having two characters or more.
const SHORTEST: usize = 4;

impl Typist<'_> {
    /// The key to try the field with, if the rest may be sent behind it.
    pub fn trial_key(&self, typing: &Typing) -> Option<char> {
        let (field, text) = (self.field, &typing.text);
        let suits = field.kind == Kind::Line
            && field.max_length.is_none()
            && !field.secret
            && !typing.slowly
            && text.chars().count() >= SHORTEST
            && !text.contains(char::is_control)
            && self.actor.world.can(Abilities::CANCELLABLE_TEXT)
            && self.actor.mirror.documents().len() == 1;
        text.chars().next().filter(|first| suits && first.len_utf16() == 1)
    }

    /// Reads the field back while the page is read for its reaction.
    pub async fn send_on_trial(&mut self, events: &[Input]) -> Result<Option<Reading>> {
        self.actor.page.input(events).await?;
        let Some(before) = self.last_input_of.take() else { return self.read(false).await };
        let drawn = timeout(2 * FRAME_PATIENCE, self.ask("readFieldOnceDrawn", serde_json::Value::Null));
        let (at_rest, drawn) = futures::join!(self.actor.was_at_rest(&before), drawn);
        let (at_rest, Ok(drawn)) = (at_rest?, drawn) else { return self.read(false).await };
        Ok(drawn?
            .map(|reading| Reading { at_rest: at_rest && reading.trial == Some(Trial::Passed), ..reading }))
    }
}
