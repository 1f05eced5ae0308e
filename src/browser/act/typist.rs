//! The ways of getting text into a field, from the quickest to the most like a person's.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::Typing;
use crate::browser::actor::Baseline;
use crate::browser::field::{Field, Kind, Reading, Trial};
use crate::browser::{Actor, keys};
use crate::content::tree::Key;
use crate::engine::Input;
use crate::error::{Error, Result};

/// Longer text is typed key by key only when nothing else gets it in.
const FEW_KEYS: usize = 200;
/// A browser lays a text area out again for each line that is inserted, which takes seconds for a thousand.
const MANY_LINES: usize = 50;
/// A framework may take a moment to show the text, or to move on to the next box.
const CATCH_UP: Duration = Duration::from_millis(150);

fn key_inputs(c: char) -> Vec<Input> {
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

pub fn chord(text: &str) -> Result<Vec<Input>> {
    Ok(keys::chord(text)?.into_iter().map(Input::Key).collect())
}

pub fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// One call's typing into one field. Every step gives `None` once the page is being left.
pub struct Typist<'a> {
    pub actor: &'a mut Actor,
    pub key: Key,
    pub field: &'a Field,
    /// The action that ends with the text, unless Enter is to follow.
    pub last_input_of: Option<Baseline>,
}

impl Typist<'_> {
    pub fn ask(
        &self,
        method: &'static str,
        options: Value,
    ) -> impl Future<Output = Result<Option<Reading>>> + use<> {
        let reading = self.actor.unless_leaving(self.actor.ask(self.key.doc, method, options));
        async { Ok(reading.await?.flatten()) }
    }

    pub async fn read(&mut self, done: bool) -> Result<Option<Reading>> {
        self.ask("readField", json!({"done": done})).await
    }

    async fn read_until(
        &mut self,
        mut reading: Reading,
        holds: impl Fn(&Reading) -> bool,
    ) -> Result<Option<Reading>> {
        let deadline = Instant::now() + CATCH_UP;
        while !holds(&reading) && Instant::now() < deadline {
            sleep(CATCH_UP / 15).await;
            let Some(next) = self.read(false).await? else { return Ok(None) };
            reading = next;
        }
        Ok(Some(reading))
    }

    async fn send(&mut self, events: &[Input]) -> Result<Option<Reading>> {
        self.actor.page.input(events).await?;
        self.read(false).await
    }

    async fn enter(&mut self, append: bool) -> Result<Option<Reading>> {
        self.enter_to_try(append, None).await
    }

    /// Focuses the field, with the caret at its end or all of it selected.
    pub async fn enter_to_try(&mut self, append: bool, first: Option<char>) -> Result<Option<Reading>> {
        // An engine that gives one tab the focus at a time does so with any input.
        self.actor.page.input(&[]).await?;
        let reading =
            self.ask("enterField", json!({"node": self.key.node, "append": append, "first": first})).await?;
        if !matches!(self.field.kind, Kind::Editor | Kind::Conduit)
            || self.field.scripted
            || !reading.as_ref().is_some_and(|reading| reading.held)
        {
            return Ok(reading);
        }
        // An editor keeps a selection of its own, and may have drawn only part of its text.
        let keys = match (append, self.field.mac) {
            (false, false) => "Control+a",
            (false, true) => "Meta+a",
            (true, false) => "Control+End",
            (true, true) => "Meta+ArrowDown",
        };
        self.send(&chord(keys)?).await
    }

    async fn clear(&mut self) -> Result<Option<Reading>> {
        match self.send(&chord("Backspace")?).await? {
            // Some fields put a default back, which the text must then replace.
            Some(reading) if self.field.kind == Kind::Line && !reading.text.is_empty() => {
                self.enter(false).await
            }
            other => Ok(other),
        }
    }

    async fn key_by_key(&mut self, text: &str, mut reading: Reading) -> Result<Option<Reading>> {
        for c in text.chars() {
            let Some(ready) = self.read_until(reading, |reading| !reading.full).await? else {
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
        start: Reading,
        wanted: &str,
        overwrites: bool,
    ) -> Result<Option<Reading>> {
        let mut chars = text.chars();
        let Some(first) = chars.next() else { return Ok(Some(start)) };
        let rest = chars.as_str();
        let opening = if start.trial == Some(Trial::Open) {
            self.send_on_trial(&[key_inputs(first), ending_in_a_key(rest)].concat()).await?
        } else {
            self.send(&key_inputs(first)).await?
        };
        let Some(mut reading) = opening else { return Ok(None) };
        if reading.trial == Some(Trial::Passed) || reading.text == wanted {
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
        // A page that echoes its field would show a secret but for its last character, which masking would miss.
        if self.field.secret && !self.actor.options().secrets.is_empty() {
            return self.at_once(rest).await;
        }
        self.send(&ending_in_a_key(rest)).await
    }

    /// No key goes down, so nothing is indented, closed or completed.
    async fn at_once(&mut self, mut text: &str) -> Result<Option<Reading>> {
        if self.field.kind == Kind::Area && text.lines().nth(MANY_LINES).is_some() {
            let (bulk, rest) = text.split_at(text.trim_end().rfind('\n').unwrap_or_default());
            if self.actor.ask::<bool>(self.key.doc, "prefill", json!({"text": bulk})).await? {
                text = rest;
            }
        }
        let release = text.chars().next_back().map(key_inputs).and_then(|mut events| events.pop());
        let release = release.filter(|event| matches!(event, Input::Key(_)));
        self.send(&[Input::Text(text.into())].into_iter().chain(release).collect::<Vec<_>>()).await
    }

    /// False if the page does not handle pasting itself.
    async fn paste(&mut self, text: &str) -> Result<bool> {
        let pasting = self.actor.ask::<bool>(self.key.doc, "paste", json!({"text": text}));
        Ok(self.actor.unless_leaving(pasting).await?.unwrap_or(true))
    }

    pub async fn put(&mut self, typing: &Typing, start: Reading, wanted: &str) -> Result<Option<Reading>> {
        let (mut text, kind) = (typing.text.as_str(), self.field.kind);
        // Not every engine holds inserted text to `maxlength`.
        let fits = self
            .field
            .max_length
            .and_then(|most| wanted.char_indices().nth(most))
            .map_or(wanted, |(end, _)| &wanted[..end]);
        if self.field.scripted {
            return self.ask("typeByScript", json!({"text": fits})).await;
        }
        if kind == Kind::Area {
            text = &text[..text.len().saturating_sub(wanted.len() - fits.len())];
        }
        let had_text = !start.text.trim().is_empty() || (kind != Kind::Editor && !start.text.is_empty());
        let clears =
            !typing.append && (had_text || kind == Kind::Conduit) && (text.is_empty() || kind == Kind::Line);
        // In a plain field the first key replaces the selection by itself.
        let overwrites = clears
            && kind == Kind::Line
            && !text.is_empty()
            && !typing.slowly
            && self.field.max_length.is_none();
        let Some(start) = (if clears && !overwrites { self.clear().await? } else { Some(start) }) else {
            return Ok(None);
        };
        let first = match kind {
            _ if text.is_empty() => Some(start.clone()),
            _ if typing.slowly => self.key_by_key(text, start.clone()).await?,
            Kind::Line => self.one_line(text, start.clone(), wanted, overwrites).await?,
            Kind::Conduit if text.contains('\n') && self.paste(text).await? => self.read(false).await?,
            _ => self.at_once(text).await?,
        };
        let field = self.field;
        let good = |reading: &Reading| {
            field.holds(reading, wanted) || (kind == Kind::Line && letters(&reading.text) == letters(wanted))
        };
        let Some(first) = first else { return Ok(None) };
        let Some(reading) = self.read_until(first, good).await? else { return Ok(None) };
        if good(&reading) || text.is_empty() || reading.full || reading.fields > 1 {
            return Ok(Some(reading));
        }
        self.try_again(typing, &start, reading, wanted).await
    }

    /// The first way did not get the text in as it is.
    async fn try_again(
        &mut self,
        typing: &Typing,
        start: &Reading,
        reading: Reading,
        wanted: &str,
    ) -> Result<Option<Reading>> {
        let text = typing.text.as_str();
        if reading.lost || !reading.held {
            let missing = wanted.strip_prefix(&reading.text).filter(|_| typing.append);
            return match self.enter(missing.is_some()).await? {
                Some(entered) if entered.held => self.at_once(missing.unwrap_or(wanted)).await,
                other => Ok(other),
            };
        }
        let untouched = reading.text == start.text && !reading.handled_key;
        if matches!(self.field.kind, Kind::Editor | Kind::Conduit)
            && (untouched || (!typing.append && text.contains('\n')))
        {
            self.enter(typing.append).await?;
            if self.paste(text).await? {
                return self.read(false).await;
            }
        }
        if untouched && !typing.slowly && self.field.kind != Kind::Line && text.len() <= FEW_KEYS {
            return self.key_by_key(text, reading).await;
        }
        Ok(Some(reading))
    }

    pub async fn set_value(&mut self, text: &str, label: &str) -> Result<()> {
        if self.actor.ask(self.key.doc, "setValue", json!({"node": self.key.node, "text": text})).await? {
            return Ok(());
        }
        let example = match self.field.input_type.as_str() {
            "date" => "2030-12-31",
            "time" => "23:59",
            "datetime-local" => "2030-12-31T23:59",
            "month" => "2030-12",
            "week" => "2030-W52",
            "color" => "#ff8800",
            _ => "42",
        };
        Err(Error::Refused(format!("Nothing was typed: {label} takes a value written like {example}.")))
    }
}
