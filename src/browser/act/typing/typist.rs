//! The ways of getting text into a field, from the quickest to the most like a person's.

use std::time::Duration;

use tokio::time::{Instant, sleep, timeout};

use super::Typing;
use super::judge::TextGoal;
use crate::browser::act::keys::{self, chord_inputs};
use crate::browser::act::press::send_chord;
use crate::browser::outcome::Baseline;
use crate::browser::page::field::{Field, FieldKind, FieldReading, FirstKeyProbe};
use crate::browser::page::{FrameHelper, TreeCache};
use crate::content::tree::Key;
use crate::content::typed_text::starts_beside;
use crate::engine::Input;
use crate::error::Result;
use crate::timing::TIMING;

/// Longer text is typed key by key only when nothing else gets it in.
const FEW_KEYS: usize = 200;
/// A browser lays a text area out again for each line that is inserted, which takes seconds for a thousand.
const MANY_LINES: usize = 50;

pub fn key_inputs(c: char) -> Vec<Input> {
    // As keys, a line break would submit the form and a tab would leave the field.
    if c.is_control() || c.len_utf16() > 1 {
        vec![Input::Text(c.into())]
    } else {
        keys::character(c).into_iter().map(Input::Key).collect()
    }
}

fn ending_in_a_key(text: &str) -> Vec<Input> {
    let mut chars = text.chars();
    let last = chars.next_back().map(key_inputs).unwrap_or_default();
    let inserted = Some(chars.as_str()).filter(|text| !text.is_empty()).map(|text| Input::Text(text.into()));
    inserted.into_iter().chain(last).collect()
}

/// One call's typing into one field. Every step gives `None` once the page is being left.
pub struct Typist<'a> {
    pub tree: &'a mut TreeCache,
    pub key: Key,
    pub field: &'a Field,
    /// The action that ends with the text, unless Enter is to follow.
    pub last_input_of: Option<Baseline>,
    /// The text is a secret. A page that echoes its field would show all but its last character unmasked.
    pub keeps_whole: bool,
    /// The field is to keep its text until that is sent.
    pub watches: bool,
    /// Called before the text goes in key by key, which shows the page each of its starts.
    pub before_keys: &'a (dyn Fn() + Sync),
}

impl Typist<'_> {
    pub fn document(&self) -> FrameHelper {
        self.tree.in_document(self.key.doc)
    }

    pub async fn input(&self, events: &[Input]) -> Result<()> {
        self.tree.helper().page().input(events).await
    }

    async fn reading(
        &self,
        call: impl Future<Output = Result<Option<FieldReading>>>,
    ) -> Result<Option<FieldReading>> {
        Ok(self.tree.tab().unless_leaving(call).await?.flatten())
    }

    pub async fn read(&mut self, done: bool) -> Result<Option<FieldReading>> {
        self.reading(self.document().read_field(done)).await
    }

    pub async fn read_until(
        &mut self,
        mut reading: FieldReading,
        limit: Duration,
        holds: impl Fn(&FieldReading) -> bool,
    ) -> Result<Option<FieldReading>> {
        let deadline = Instant::now() + limit;
        while !holds(&reading) && Instant::now() < deadline {
            sleep(TIMING.typing_poll).await;
            let Some(next) = self.read(false).await? else { return Ok(None) };
            reading = next;
        }
        Ok(Some(reading))
    }

    pub async fn send(&mut self, events: &[Input]) -> Result<Option<FieldReading>> {
        self.input(events).await?;
        self.read(false).await
    }

    async fn enter(&mut self, append: bool) -> Result<Option<FieldReading>> {
        match self.enter_with_probe(append, None).await? {
            Some(reading) => self.place_editors_caret(append, reading).await,
            None => Ok(None),
        }
    }

    /// Focuses the field, with the caret at its end or all of it selected.
    pub async fn enter_with_probe(
        &mut self,
        append: bool,
        first: Option<char>,
    ) -> Result<Option<FieldReading>> {
        // An engine that gives one tab the focus at a time does so with any input.
        self.input(&[]).await?;
        let document = self.document();
        let enter = |first| document.enter_field(self.key.node, append, first, self.watches);
        // Such an app sets the field's text and selection when it begins to listen.
        if self.field.on_canvas {
            self.reading(enter(None)).await?;
            sleep(TIMING.canvas_field).await;
        }
        self.reading(enter(first)).await
    }

    async fn clear(&mut self) -> Result<Option<FieldReading>> {
        match self.send(&chord_inputs("Backspace")?).await? {
            // Some fields put a default back, which the text must then replace.
            Some(reading) if self.field.kind == FieldKind::Line && !reading.text.is_empty() => {
                self.enter(false).await
            }
            other => Ok(other),
        }
    }

    async fn key_by_key(&mut self, text: &str, mut reading: FieldReading) -> Result<Option<FieldReading>> {
        (self.before_keys)();
        for c in text.chars() {
            let Some(ready) =
                self.read_until(reading, TIMING.typing_catch_up, |reading| !reading.full).await?
            else {
                return Ok(None);
            };
            if ready.full || !ready.held {
                return Ok(Some(ready));
            }
            let Some(next) = self.send(&key_inputs(c)).await? else { return Ok(None) };
            reading = next;
        }
        Ok(Some(reading))
    }

    /// The first character goes in as a key, which shows whether the page wants keys. If not, the
    /// rest is inserted at once, and the last is a key again for those who listen for one.
    async fn one_line(
        &mut self,
        text: &str,
        start: FieldReading,
        wanted: &str,
        overwrites: bool,
    ) -> Result<Option<FieldReading>> {
        let mut chars = text.chars();
        let Some(first) = chars.next() else { return Ok(Some(start)) };
        let rest = chars.as_str();
        let opening = if start.probe == Some(FirstKeyProbe::Open) {
            self.send_behind_probe(&[key_inputs(first), ending_in_a_key(rest)].concat()).await?
        } else {
            self.send(&key_inputs(first)).await?
        };
        let Some(mut reading) = opening else { return Ok(None) };
        if reading.probe == Some(FirstKeyProbe::Passed) {
            return self.resend_dropped_key(rest, reading).await;
        }
        if reading.text == wanted {
            return Ok(Some(reading));
        }
        if overwrites && reading.held && reading.fields == 1 && !reading.text.chars().eq([first]) {
            // A mask has kept some of the old text, so start again from an empty field.
            self.enter(false).await?;
            self.clear().await?;
            let Some(again) = self.send(&key_inputs(first)).await? else { return Ok(None) };
            reading = again;
        }
        let overflows = self.field.max_length.is_some_and(|most| wanted.chars().count() > most);
        let odd = reading.fields > 1 || overflows || reading.text != wanted[..wanted.len() - rest.len()];
        if rest.is_empty() || !reading.held || reading.handled_key || (odd && text.len() <= FEW_KEYS) {
            return self.key_by_key(rest, reading).await;
        }
        if self.keeps_whole {
            return self.at_once(rest).await;
        }
        let Some(reading) = self.send(&ending_in_a_key(rest)).await? else { return Ok(None) };
        self.resend_dropped_key(rest, reading).await
    }

    /// Chromium drops the key that ends `text` if the page has opened a dialog by then.
    async fn resend_dropped_key(
        &mut self,
        text: &str,
        reading: FieldReading,
    ) -> Result<Option<FieldReading>> {
        let last = text.chars().next_back().map(key_inputs).unwrap_or_default();
        if !(reading.ends_in_insertion && reading.held && matches!(last.first(), Some(Input::Key(_)))) {
            return Ok(Some(reading));
        }
        // A passed probe may have lifted the guard on keys, which reading puts back.
        self.read(false).await?;
        self.send(&last).await
    }

    /// No key goes down, so nothing is indented, closed or completed.
    async fn at_once(&mut self, mut text: &str) -> Result<Option<FieldReading>> {
        if self.field.kind == FieldKind::Area && text.lines().nth(MANY_LINES).is_some() {
            let (bulk, rest) = text.split_at(text.trim_end().rfind('\n').unwrap_or_default());
            if self.document().prefill(bulk).await? {
                text = rest;
            }
        }
        let release = text.chars().next_back().map(key_inputs).and_then(|mut events| events.pop());
        let release = release.filter(|event| matches!(event, Input::Key(_)));
        self.send(&[Input::Text(text.into())].into_iter().chain(release).collect::<Vec<_>>()).await
    }

    /// False if the page does not handle pasting itself.
    async fn paste(&mut self, text: &str) -> Result<bool> {
        Ok(self.tree.tab().unless_leaving(self.document().paste(text)).await?.unwrap_or(true))
    }

    pub async fn put(
        &mut self,
        typing: &Typing,
        start: FieldReading,
        goal: &TextGoal,
    ) -> Result<Option<FieldReading>> {
        let (mut text, kind, wanted) = (typing.text.as_str(), self.field.kind, &goal.wanted()[..]);
        // Not every engine holds inserted text to `maxlength`.
        let fits = self
            .field
            .max_length
            .and_then(|most| wanted.char_indices().nth(most))
            .map_or(wanted, |(end, _)| &wanted[..end]);
        if self.field.scripted {
            return self.reading(self.document().type_by_script(fits)).await;
        }
        if kind == FieldKind::Area {
            text = &text[..text.len().saturating_sub(wanted.len() - fits.len())];
        }
        let had_text = !start.text.trim().is_empty() || (kind != FieldKind::Editor && !start.text.is_empty());
        let clears = !typing.append
            && (had_text || kind == FieldKind::HiddenInput)
            && (text.is_empty() || kind == FieldKind::Line);
        // In a plain field the first key replaces the selection by itself.
        let overwrites = clears
            && kind == FieldKind::Line
            && !text.is_empty()
            && !typing.slowly
            && self.field.max_length.is_none();
        let Some(start) = (if clears && !overwrites { self.clear().await? } else { Some(start) }) else {
            return Ok(None);
        };
        let first = match kind {
            _ if text.is_empty() => Some(start.clone()),
            _ if typing.slowly => self.key_by_key(text, start.clone()).await?,
            FieldKind::Line if !typing.at_once => {
                self.one_line(text, start.clone(), wanted, overwrites).await?
            }
            FieldKind::HiddenInput if text.contains('\n') && self.paste(text).await? => {
                self.read(false).await?
            }
            _ => self.at_once(text).await?,
        };
        let field = self.field;
        let is_taken = |reading: &FieldReading| goal.taken(field, reading).is_some();
        let Some(first) = first else { return Ok(None) };
        let Some(reading) = self.read_until(first, TIMING.typing_catch_up, is_taken).await? else {
            return Ok(None);
        };
        if is_taken(&reading) || text.is_empty() || reading.full || reading.fields > 1 {
            return Ok(Some(reading));
        }
        self.try_again(typing, &start, reading, wanted).await
    }

    /// The first way did not get the text in as it is.
    async fn try_again(
        &mut self,
        typing: &Typing,
        start: &FieldReading,
        reading: FieldReading,
        wanted: &str,
    ) -> Result<Option<FieldReading>> {
        let text = typing.text.as_str();
        // A page that has emptied the field and moved on may have used the text.
        if !reading.lost && !reading.held && reading.text.is_empty() {
            return Ok(Some(reading));
        }
        if reading.lost || !reading.held {
            let missing = wanted.strip_prefix(&reading.text).filter(|_| typing.append);
            return match self.enter(missing.is_some()).await? {
                Some(entered) if entered.held => self.at_once(missing.unwrap_or(wanted)).await,
                other => Ok(other),
            };
        }
        // An editor that shows no text may have taken it, so it gets it again only in place of what it has.
        let is_unreadable =
            self.field.kind == FieldKind::HiddenInput && reading.text.is_empty() && start.text.is_empty();
        // An editor may cancel a paste that it cannot read, as Firefox's made ones are to some.
        if self.field.kind == FieldKind::HiddenInput && reading.text == start.text && text.contains('\n') {
            if is_unreadable && typing.append {
                return Ok(Some(reading));
            }
            self.enter(typing.append).await?;
            return self.at_once(text).await;
        }
        if is_unreadable {
            return Ok(Some(reading));
        }
        let untouched = reading.text == start.text && !reading.handled_key;
        // `slowly` asks for the editor's shortcuts, which a paste would undo.
        if matches!(self.field.kind, FieldKind::Editor | FieldKind::HiddenInput)
            && (untouched || !(typing.append || typing.slowly))
        {
            self.enter(typing.append).await?;
            if self.paste(text).await? {
                return self.read(false).await;
            }
        }
        // A mask that goes by its own idea of the caret takes a whole value, as when it is pasted.
        // What has moved beside the field would be there twice.
        let is_garbled =
            !untouched && !wanted.starts_with(&reading.text) && !starts_beside(&reading.beside, wanted);
        if self.field.kind == FieldKind::Line && is_garbled && !typing.slowly {
            self.enter(false).await?;
            return self.at_once(wanted).await;
        }
        if untouched && !typing.slowly && self.field.kind != FieldKind::Line && text.len() <= FEW_KEYS {
            return self.key_by_key(text, reading).await;
        }
        Ok(Some(reading))
    }

    /// False, and nothing is changed, if the field does not take that value.
    pub async fn set_value(&mut self, text: &str) -> Result<bool> {
        self.document().set_value(self.key.node, text).await
    }

    pub async fn commit(&mut self) -> Result<()> {
        self.tree.tab().unless_leaving(self.document().commit_field()).await.map(drop)
    }

    /// The last reading before Enter. A page may cut the text as it draws it.
    pub async fn read_once_drawn(&mut self) -> Result<Option<FieldReading>> {
        let drawn = self.tree.tab().unless_leaving(self.document().pulse(true, true));
        let _ = timeout(TIMING.animation_frame, drawn).await;
        self.read(true).await
    }

    pub async fn submit(&mut self) -> Result<()> {
        if self.field.scripted {
            return self.tree.tab().unless_leaving(self.document().enter_by_script()).await.map(drop);
        }
        send_chord(self.tree, &chord_inputs("Enter")?).await
    }
}
