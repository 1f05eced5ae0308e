//! Makes a flow out of a journal.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::file::{FORMAT, SETTINGS, for_each_text};
use super::journal::MOST_ENTRIES;
use super::template::{self, Part};
use super::variables::Variables;
use super::{Dialog, Done, Entry, Flow, Journal, Record, Spot, Step, describe};
use crate::content::matching::{fold, has_words};
use crate::error::{Error, Result};
use crate::policy::mask::{self, MASK, Masker};
use crate::policy::secrets::Secrets;

/// The arguments whose texts a step puts into a page or a file's name.
const ENTERED: [&str; 4] = ["text", "values", "paths", "path"];

#[derive(Debug)]
pub struct Composed {
    pub flow: Flow,
    /// The numbers of the steps whose targets could not be described, and of those that go by position.
    pub undescribed: Vec<usize>,
    pub by_position: Vec<usize>,
}

struct Composer<'a> {
    vars: Variables,
    secrets: &'a Secrets,
    /// The id of each tab, in the order of their numbers.
    tabs: Vec<String>,
    urls: Vec<String>,
    steps: Vec<Step>,
}

fn field_name(done: &Done) -> &str {
    if let Some(Spot::Seen(signature, _)) = &done.target { &signature.name } else { "" }
}

fn enters(entry: &Entry, value: &str) -> bool {
    let Record::Done(done) = &entry.record else { return false };
    let mut entered = json!([
        ENTERED.map(|name| done.args.get(name).filter(|_| done.tool != "wait")),
        done.dialogs.iter().map(|dialog| &dialog.text).collect::<Vec<_>>()
    ]);
    let mut is_there = false;
    for_each_text(&mut entered, &mut |text| is_there |= has_words(&fold(text), &fold(value)));
    is_there
}

/// `given` are the variables to make, with the values that they had. `typed` knows what people have typed.
pub fn compose(
    journal: &Journal,
    given: &BTreeMap<String, String>,
    secrets: &Secrets,
    typed: &Masker,
) -> Result<Composed> {
    if journal.dropped > 0 {
        return Err(Error::Input(format!(
            "The journal holds {MOST_ENTRIES} steps or 4 MB, and its first {} are gone. Call flow start, and do the chore again.",
            journal.dropped
        )));
    }
    let mut composer = Composer {
        vars: Variables::default(),
        secrets,
        tabs: Vec::new(),
        urls: Vec::new(),
        steps: Vec::new(),
    };
    let replayed = journal.vars.iter().map(|(name, (_, value))| (name, value));
    for (name, value) in replayed.chain(given) {
        composer.vars.add(name, value, journal.entries().any(|entry| enters(entry, value)));
    }
    let without_default = journal.vars.iter().filter(|(_, (default, _))| default.is_none());
    composer.vars.hidden.extend(without_default.map(|(name, _)| name.clone()));
    let entries: Vec<_> = journal.entries().collect();
    for (at, entry) in entries.iter().enumerate() {
        if !is_done_again(entry, &entries[at + 1..]) {
            composer.add(entry);
        }
    }
    if composer.steps.is_empty() {
        return Err(Error::Input(
            "The journal has no step yet. Do the chore with the other tools, then save.".into(),
        ));
    }
    let Composer { vars, mut steps, .. } = composer;
    if let Some(name) = given.keys().find(|name| !vars.is_used(name)) {
        return Err(Error::Input(format!(
            "Nothing was saved: no step typed, chose or named the value of {name}, or no other than for another variable."
        )));
    }
    steps.iter_mut().for_each(|step| conceal(step, secrets, typed));
    let mut flow = Flow { format: FORMAT, steps, ..Flow::default() };
    for name in flow.names() {
        let earlier = journal.vars.get(&name).map(|(default, _)| default.clone());
        let default = given.get(&name).cloned().map(Some).or(earlier);
        let is_hidden = vars.hidden.contains(&name)
            || default.iter().flatten().any(|value| secrets.conceal(value.clone()) != *value);
        flow.vars.extend(if is_hidden { Some(None) } else { default }.map(|default| (name, default)));
    }
    let numbers = |is_so: fn(&Step) -> bool| {
        (1..).zip(&flow.steps).filter(|(_, step)| is_so(step)).map(|(number, _)| number).collect()
    };
    Ok(Composed {
        undescribed: numbers(|step| {
            step.target.iter().chain(&step.to).any(|target| *target == Default::default())
        }),
        by_position: numbers(|step| step.args.contains_key("x") || step.args.contains_key("to_x")),
        flow,
    })
}

fn is_done_again(entry: &Entry, later: &[&Entry]) -> bool {
    let Record::Differed(step) = &entry.record else { return false };
    let name = step.target.as_ref().and_then(|target| target.name.as_deref()).unwrap_or_default();
    later.iter().any(|entry| matches!(&entry.record, Record::Done(done) if done.tool == step.tool && field_name(done) == name))
}

/// A secret's value, wherever a page or a call had it, becomes its placeholder. What a person typed becomes a gap.
fn conceal(step: &mut Step, secrets: &Secrets, typed: &Masker) {
    let with_gaps = |text: &str| {
        text.split(MASK).map(|part| typed.text(part).replace(MASK, "{{*}}")).collect::<Vec<_>>().join(MASK)
    };
    let mut all = json!(step);
    let texts = all.as_object_mut().into_iter().flatten().filter(|(field, _)| *field != "tool");
    texts.for_each(|(_, value)| for_each_text(value, &mut |text| *text = secrets.conceal(with_gaps(text))));
    if let Ok(concealed) = serde_json::from_value(all) {
        *step = concealed;
    }
}

impl Composer<'_> {
    fn add(&mut self, entry: &Entry) {
        // A setting is the session's, whichever tab it was made in.
        let is_setting = matches!(&entry.record, Record::Done(done) if SETTINGS.contains(&done.tool))
            || matches!(&entry.record, Record::Replayed(step) if step.is_setting());
        if !is_setting && !self.tabs.contains(&entry.tab) {
            self.enter_tab(entry);
        }
        let mut step = match &entry.record {
            Record::Done(done) => self.step(done),
            Record::Replayed(step) | Record::Differed(step) => (**step).clone(),
        };
        step.set_tab(if is_setting { 1 } else { self.number_of(&entry.tab) });
        step.expect.opens_tab = entry.popup.as_ref().map(|popup| self.number_of(popup));
        self.urls.push(entry.url.clone());
        self.steps.push(step);
    }

    fn number_of(&mut self, tab: &String) -> usize {
        if !self.tabs.contains(tab) {
            self.tabs.push(tab.clone());
        }
        1 + self.tabs.iter().position(|known| known == tab).unwrap_or_default()
    }

    /// Sees that some step brings the flow to the tab of `entry`.
    fn enter_tab(&mut self, entry: &Entry) {
        let opener = self.tabs.iter().position(|tab| Some(tab) == entry.opener.as_ref()).map(|at| at + 1);
        let number = self.number_of(&entry.tab);
        let is_opening =
            |step: &&mut Step| Some(step.tab_number()) == opener && step.expect.opens_tab.is_none();
        let opens_url = match &entry.record {
            Record::Done(done) => done.tool != "wait" && done.args.contains_key("url"),
            Record::Replayed(step) | Record::Differed(step) => step.opens_url(),
        };
        if let Some(step) = self.steps.iter_mut().rfind(is_opening) {
            step.expect.opens_tab = Some(number);
        } else if !opens_url && !entry.url.is_empty() {
            let mut step = Step::new("goto", json!({"url": self.url(&entry.url)}));
            step.set_tab(number);
            self.steps.push(step);
        }
    }

    /// A login or a token in it becomes a variable.
    fn url(&mut self, url: &str) -> String {
        let masked = Masker::default().url(url);
        let (mut rest, mut written) = (url, String::new());
        let mut between = masked.split(MASK).filter(|_| !url.contains(MASK)).peekable();
        while let (Some(before), Some(after)) = (between.next(), between.peek()) {
            let Some(tail) = rest.strip_prefix(before) else { break };
            let (value, tail) =
                tail.split_at(tail.find(after).filter(|_| !after.is_empty()).unwrap_or(tail.len()));
            let label =
                before.trim_end_matches('=').rsplit(['?', '&', '#']).next().filter(|_| before.ends_with('='));
            let value = percent_encoding::percent_decode_str(value).decode_utf8_lossy();
            written +=
                &(self.vars.url(before, &self.urls) + &self.vars.hide(&value, label.unwrap_or_default()));
            rest = tail;
        }
        written += &self.vars.url(rest, &self.urls);
        self.urls.push(url.into());
        written
    }

    fn entered(&mut self, text: &str, is_secret: bool, label: &str) -> String {
        match () {
            () if !self.secrets.is_empty() && self.secrets.are_asked_for(text) => {
                self.vars.entered(template::parse(text))
            }
            () if self.secrets.conceal(text.into()) != text => template::write(&[Part::text(text)]),
            () if !text.is_empty() && (is_secret || mask::is_secret_label(label)) => {
                self.vars.hide(text, label)
            }
            () => self.vars.entered(vec![Part::text(text)]),
        }
    }

    fn argument(&mut self, done: &Done, name: &str, text: &str) -> String {
        match (done.tool, name) {
            ("type", "text") => self.entered(text, done.is_secret, field_name(done)),
            ("wait", "url") => template::write(&[Part::text(text)]),
            (_, "url") => self.url(text),
            (_, "headers") => match text.split_once(':') {
                Some((header, value)) if Masker::default().header(header.trim(), value) != value => {
                    format!("{header}: {}", self.vars.hide(value.trim(), header))
                }
                _ => template::write(&[Part::text(text)]),
            },
            ("wait", "text" | "text_gone") | (_, "select_text") => self.vars.identifying_exactly(text),
            _ if ENTERED.contains(&name) => self.entered(text, false, ""),
            _ => template::write(&[Part::text(text)]),
        }
    }

    fn step(&mut self, done: &Done) -> Step {
        let mut step = Step::new(done.tool, Value::Object(done.args.clone()));
        step.target = done.target.as_ref().map(|spot| describe::target(spot, &mut self.vars));
        step.to = done.to.as_ref().map(|spot| describe::target(spot, &mut self.vars));
        for (name, value) in &mut step.args {
            for_each_text(value, &mut |text| *text = self.argument(done, name, text));
        }
        for Dialog { message, accept, text } in &done.dialogs {
            let asked = message.as_deref().unwrap_or_default();
            let message =
                message.as_ref().filter(|text| !text.is_empty()).map(|text| self.vars.outcome(text));
            let text = text.as_ref().map(|text| self.entered(text, false, asked));
            step.dialogs.push(Dialog { message, accept: *accept, text });
        }
        step.expect = describe::outcome(done, &mut self.vars);
        step
    }
}
