//! Typing into a field, with what it then holds read back, and pressing keys.

use std::time::Duration;

use serde_json::json;

use super::pointer::UNTRUSTED;
use super::typist::{Typist, chord, letters};
use crate::browser::aim::{Aimed, Purpose};
use crate::browser::field::{Field, Kind, Reading};
use crate::browser::mirror::Look;
use crate::browser::reaction::{Action, LINGER};
use crate::browser::target::Element;
use crate::browser::{Actor, Answer, Target};
use crate::content::text::{count, quote_clipped};
use crate::content::tree::{Key, Line};
use crate::error::{Error, Result};

#[derive(Default)]
pub struct Typing {
    pub text: String,
    pub submit: bool,
    pub append: bool,
    pub slowly: bool,
}

impl Actor {
    pub async fn press(&mut self, key: &str) -> Result<Answer> {
        let events = chord(key)?;
        self.look(Look { arming: true, ..Look::default() }).await?;
        let focus = self.mirror.focus();
        let place =
            focus.and_then(|key| self.label(key)).map(|label| format!(" in {label}")).unwrap_or_default();
        let action = Action {
            subject: focus,
            ..Action::new(self.begin_action(), format!("pressed {}{place}", key.trim()))
        };
        self.page.input(&events).await?;
        self.conclude(action).await
    }

    /// Without a target, the text goes to the field that has the focus.
    pub async fn type_text(&mut self, target: Option<Target>, mut typing: Typing) -> Result<Answer> {
        typing.text = typing.text.replace("\r\n", "\n");
        let (element, mut field) = self.reach_field(target).await?;
        let (key, label) = (Key { node: field.node, ..element.key }, &element.label);
        let asks_for_secret = self.options().secrets.are_asked_for(&typing.text);
        let has_secrets = !self.options().secrets.is_empty();
        if asks_for_secret && has_secrets {
            let origin: String = self.ask(key.doc, "ownOrigin", json!(null)).await?;
            typing.text = self.options().secrets.fill(&typing.text, &origin)?;
            // A field that cuts or reformats the value would otherwise show it in a form that is not masked.
            self.ask::<()>(key.doc, "keepSecret", json!({"node": key.node})).await?;
            field.secret = true;
        }
        if let Some(held) = field.caretless.as_ref().filter(|_| typing.append) {
            typing = Typing { text: format!("{held}{}", typing.text), append: false, ..typing };
        }
        if field.secret && !(asks_for_secret && has_secrets) {
            self.live.change(|state| state.masker.learn(&typing.text));
        }
        let verb = if typing.text.is_empty() && !typing.append { "cleared" } else { "typed into" };
        let mut action = Action::on(self.begin_action(), verb, &element);
        action.notes.extend(field.scripted.then(|| UNTRUSTED.into()));
        if asks_for_secret && !has_secrets {
            action.notes.push("{{…}} was typed as it stands, since jmcp has no --secrets".into());
        }
        let last_input_of = (!typing.submit).then(|| action.before.clone());
        let mut typist = Typist { actor: self, key, field: &field, last_input_of };
        let (before, wanted, mut reading) = if field.kind == Kind::Value {
            typist.set_value(&typing.text, label).await?;
            (String::new(), typing.text.trim().to_owned(), typist.read(false).await?)
        } else {
            let start =
                typist.enter_to_try(typing.append, typist.trial_key(&typing)).await?.ok_or(Error::Stale)?;
            if !start.held {
                typist.read(true).await?;
                let thief = self.name_focus(key, &start);
                return Err(Error::Refused(format!(
                    "Nothing was typed: the page keeps the focus from {label}. It is on {thief}."
                )));
            }
            let before = if field.kind == Kind::Editor {
                start.text.trim_end_matches('\n').into()
            } else {
                start.text.clone()
            };
            let wanted = if typing.append { format!("{before}{}", typing.text) } else { typing.text.clone() };
            let reading = typist.put(&typing, start, &wanted).await?;
            (before, wanted, reading)
        };
        let cut = |reading: &Reading| {
            !field.holds(reading, &wanted) && !letters(&reading.text).contains(&letters(&wanted))
        };
        let submits = typing.submit
            && reading.as_ref().is_some_and(|reading| !cut(reading) && (reading.held || reading.fields > 1));
        if submits {
            typist.read(true).await?;
            if field.scripted {
                typist.ask("enterByScript", json!({})).await?;
            } else {
                typist.actor.page.input(&chord("Enter")?).await?;
            }
            action.headline += " and pressed Enter";
        } else {
            (action.typed, action.suggests) =
                (true, field.suggests && !field.secret && !typing.text.is_empty());
            // Suggestion lists often wait 300 ms after the last key before they even ask.
            action.linger = LINGER + Duration::from_millis(if action.suggests { 180 } else { 40 });
        }
        if !(reading.as_ref().is_some_and(|reading| reading.at_rest)
            && typist.actor.patience(&action).is_zero())
        {
            typist.actor.await_reaction(&mut action).await?;
            if !submits && reading.is_some() {
                reading = typist.read(true).await?.or(reading);
            }
        }
        let Some(reading) = reading else { return self.tell(action) };
        if !reading.complaint.is_empty() && !submits && !wanted.is_empty() && !field.secret {
            action.notes.push(format!("validation: it says {}", quote_clipped(&reading.complaint, 200)));
        }
        let held = describe_content(&field, &reading, &wanted);
        let unsent = if typing.submit && !submits { " Enter was not pressed." } else { "" };
        if field.holds(&reading, &wanted) && unsent.is_empty() {
            if reading.fields > 1 {
                action.notes.push(format!("it went on into {}", count(reading.fields - 1, "more field")));
            }
        } else if reading.lost || (!reading.held && (cut(&reading) || !unsent.is_empty())) {
            let thief = self.name_focus(key, &reading);
            return self.tell_failure(format!("The page moved the focus to {thief}, and nothing was typed there. {label} holds {held}.{unsent}"), action);
        } else if reading.text == before || reading.text.is_empty() || !unsent.is_empty() {
            return self.tell_failure(
                format!("{label} did not take the text as typed: it holds {held}.{unsent}"),
                action,
            );
        } else {
            action.notes.push(format!("but it holds {held}"));
        }
        self.tell(action)
    }

    async fn reach_field(&mut self, target: Option<Target>) -> Result<(Element, Field)> {
        let target = match target {
            Some(target) => target,
            None => {
                self.look(Look::default()).await?;
                let focus = self
                    .mirror
                    .focus()
                    .filter(|&key| self.mirror.outline.line_of(key).is_some_and(Line::takes_text));
                let none =
                    || Error::Input("No field has the focus. Give one of ref, selector and name.".into());
                Target::Ref(self.refs.bare(focus.ok_or_else(none)?))
            }
        };
        let Aimed { element, field, .. } = self.find_and_aim(&target, Purpose::Type).await?;
        let why = match field.ok_or(Error::Stale)? {
            field if field.kind == Kind::Select => "is a list. Use select.",
            field if field.read_only => "is read-only. If it has a picker, click it.",
            field => return Ok((element, *field)),
        };
        Err(Error::Refused(format!("Nothing was typed: {} {why}", element.label)))
    }

    fn name_focus(&mut self, field: Key, reading: &Reading) -> String {
        reading.focus.and_then(|node| self.label(Key { node, ..field })).unwrap_or("something else".into())
    }
}

/// What a field holds instead of `wanted`.
fn describe_content(field: &Field, reading: &Reading, wanted: &str) -> String {
    let (has, of) = (reading.text.chars().count(), wanted.chars().count());
    let cut = if wanted.starts_with(&reading.text) && has < of {
        format!(" (cut to {has} of {of} characters)")
    } else {
        String::new()
    };
    match () {
        () if has == 0 => "nothing".into(),
        () if field.secret => format!("a different text{cut}"),
        () => format!("{}{cut}", quote_clipped(&reading.text, 300)),
    }
}
