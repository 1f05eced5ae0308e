//! Makes a flow out of a journal.

mod checks;
mod mending;

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::effects::SIGN_IN_FIELDS;
use super::file::{FORMAT, SETTINGS, for_each_text};
use super::journal::MOST_ENTRIES;
use super::outcome::{self, Manner};
use super::template::{self, Part};
use super::variables::Variables;
use super::{Dialog, Done, Entry, Flow, Journal, Observed, Record, Spot, Step, Values, describe, sensitive};
use crate::content::matching::{fold, has_words};
use crate::error::{Error, Result};
use crate::policy::mask::{MASK, Masker};
use crate::policy::secrets::Secrets;

/// The arguments whose texts a step puts into a page or a file's name.
const ENTERED: [&str; 4] = ["text", "values", "paths", "path"];

#[derive(Debug)]
pub struct Composed {
    pub flow: Flow,
    /// The numbers of the steps whose targets could not be described, and of those that go by position.
    pub undescribed: Vec<usize>,
    pub by_position: Vec<usize>,
    /// Of those that had another outcome in the last run, and now expect that.
    pub relearnt: Vec<usize>,
    /// What each variable was when the steps were done.
    pub values: BTreeMap<String, String>,
}

struct Composer<'a> {
    vars: Variables,
    secrets: &'a Secrets,
    /// The id of each tab, in the order of their numbers.
    tabs: Vec<String>,
    urls: Vec<String>,
    steps: Vec<Step>,
    /// The values of the run that replayed steps come from.
    replayed: Values<'a>,
    /// The names that steps have brought up on the present page.
    opened: Vec<String>,
    /// The step before was in a dialog, and left it open.
    was_in_dialog: bool,
    /// A password has been typed on the present page.
    has_password: bool,
    relearnt: Vec<usize>,
    /// Each with the index of the step that has brought it up.
    numbers_made: Vec<(usize, String)>,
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
        replayed: Values {
            vars: journal.vars.iter().map(|(name, (_, value))| (name.clone(), value.clone())).collect(),
            secrets,
        },
        opened: Vec::new(),
        was_in_dialog: false,
        has_password: false,
        relearnt: Vec::new(),
        numbers_made: Vec::new(),
    };
    let replayed = journal.vars.iter().map(|(name, (_, value))| (name, value));
    for (name, value) in replayed.chain(given) {
        composer.vars.add(name, value, journal.entries().any(|entry| enters(entry, value)));
    }
    let without_default = journal.vars.iter().filter(|(_, (default, _))| default.is_none());
    composer.vars.hidden.extend(without_default.map(|(name, _)| name.clone()));
    let entries: Vec<_> = journal.entries().collect();
    for (at, entry) in entries.iter().enumerate() {
        let later = &entries[at + 1..];
        if !composer.is_done_again(entry, later) && !composer.take_as_correction(entry) {
            composer.check_is_no_repeat(entry, &entries[..at], journal.is_mending)?;
            composer.add(entry, later.first().is_none_or(|next| opens_url(next)));
        }
    }
    if composer.steps.is_empty() {
        return Err(Error::Input(
            "The journal has no step yet. Do the chore with the other tools, then save.".into(),
        ));
    }
    let Composer { mut vars, mut steps, relearnt, numbers_made, .. } = composer;
    checks::each_value_has_one_field(&steps, given)?;
    checks::no_address_keeps_a_value(&steps, given)?;
    checks::no_step_names_a_new_record(&steps, &numbers_made)?;
    // A flow ends with its chore, which must not be passed over.
    steps.iter_mut().rev().take_while(|step| step.optional).for_each(|step| step.optional = false);
    if let Some(name) = given.keys().find(|name| !vars.is_used(name)) {
        return Err(Error::Input(format!(
            "Nothing was saved: no step typed, chose or named the value of {name}, or no other than for another variable."
        )));
    }
    steps.iter_mut().for_each(|step| conceal(step, secrets, typed));
    steps.iter_mut().for_each(|step| sensitive::hide_cards(step, &mut vars));
    let id = journal.flow.as_ref().and_then(|flow| flow.id.clone());
    let id = id.or_else(|| Some(uuid::Uuid::new_v4().simple().to_string()[..8].into()));
    let mut flow = Flow { format: FORMAT, id, steps, ..Flow::default() };
    for name in flow.names() {
        let earlier = journal.vars.get(&name).map(|(default, _)| default.clone());
        let default = given.get(&name).cloned().map(Some).or(earlier);
        let is_hidden = vars.hidden.contains(&name)
            || default
                .iter()
                .flatten()
                .any(|value| secrets.conceal(value.clone()) != *value || sensitive::is_private_value(value));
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
        relearnt,
        values: vars.values(),
        flow,
    })
}

fn opens_url(entry: &Entry) -> bool {
    match &entry.record {
        Record::Done(done) => done.tool != "wait" && done.args.contains_key("url"),
        Record::Replayed(_, step) | Record::Differed(_, step, _) => step.opens_url(),
    }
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
    /// Whether a click only got rid of something that came unasked, such as a banner. A run needs that only while it
    /// is there. What could be about the chore's own data is never taken for it.
    fn only_dismisses(&self, done: &Done, step: &Step) -> bool {
        let (seen, Some(Spot::Seen(signature, _))) = (&done.observed, &done.target) else { return false };
        let is_quiet =
            seen.page.is_none() && !seen.has_download && !seen.has_closed_tab && done.dialogs.is_empty();
        let has_brought =
            seen.texts.iter().any(|new| new.is_notice() || new.is_in_dialog || seen.closed_dialog.is_none());
        let is_harmless = seen.requests.is_empty() || (seen.was_in_dialog && !self.vars.is_any_used());
        done.tool == "click"
            && (seen.has_lost_target && is_quiet && !has_brought && is_harmless)
            && step.target.as_ref().is_some_and(|target| target.row.is_empty() || seen.was_in_dialog)
            && !self.opened.contains(&signature.name)
            && !(seen.was_in_dialog && self.was_in_dialog)
            && step.names().is_empty()
    }

    /// `is_final` says that its page is left after it, so that whatever it sends must have arrived.
    fn add(&mut self, entry: &Entry, is_final: bool) {
        // A setting is the session's, whichever tab it was made in.
        let is_setting = matches!(&entry.record, Record::Done(done) if SETTINGS.contains(&done.tool))
            || matches!(&entry.record, Record::Replayed(_, step) if step.is_setting());
        if !is_setting && !self.tabs.contains(&entry.tab) {
            self.enter_tab(entry);
        }
        let mut step = match &entry.record {
            Record::Done(done) => self.step(done, is_final),
            Record::Replayed(_, step) => self.replayed_step(step),
            Record::Differed(_, step, seen) => self.differed_step(step, seen),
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
        if let Some(step) = self.steps.iter_mut().rfind(is_opening) {
            step.expect.opens_tab = Some(number);
        } else if !opens_url(entry) && !entry.url.is_empty() {
            let mut step = Step::new("goto", json!({"url": self.url(&entry.url)}));
            step.set_tab(number);
            self.steps.push(step);
        }
    }

    /// A login or a token in it becomes a variable.
    fn url(&mut self, url: &str) -> String {
        let written = sensitive::url(url, &mut self.vars, |vars, plain| vars.url(plain, &self.urls));
        self.urls.push(url.into());
        written
    }

    fn entered(&mut self, text: &str, is_secret: bool, label: &str) -> String {
        match () {
            () if !self.secrets.is_empty() && self.secrets.are_asked_for(text) => {
                self.vars.entered(template::parse(text))
            }
            () if self.secrets.conceal(text.into()) != text => template::write(&[Part::text(text)]),
            () if !text.is_empty()
                && (is_secret || sensitive::is_credential(label, text) || sensitive::has_key(text)) =>
            {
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

    /// A step that chooses a record must bring up the heading that names it, though that may have been there before.
    /// A wait must find the whole line.
    fn expect_shown(&mut self, step: &mut Step, seen: &Observed) {
        let chooses_record =
            template::names_in(&json!([&step.target, step.args.get("url")]).to_string()).next().is_some();
        let is_telling = |text: &&String| {
            step.tool == "wait" || (chooses_record && step.expect.sends.is_empty() && self.vars.is_in(text))
        };
        let shown = seen.shown.iter().find(is_telling).map(|text| self.vars.outcome(text));
        step.expect.shows.extend(shown.filter(|text| !step.expect.appears.contains(text)));
    }

    fn entries_on_page(&self) -> usize {
        let on_page = self.steps.iter().rev().take_while(|step| step.expect.page.is_none());
        on_page.filter(|step| matches!(step.tool.as_str(), "type" | "select")).count()
    }

    fn step(&mut self, done: &Done, is_final: bool) -> Step {
        let mut step = Step::new(done.tool, Value::Object(done.args.clone()));
        step.target = done.target.as_ref().map(|spot| describe::target(spot, &mut self.vars));
        step.to = done.to.as_ref().map(|spot| describe::target(spot, &mut self.vars));
        for (name, value) in &mut step.args {
            for_each_text(value, &mut |text| *text = self.argument(done, name, text));
        }
        for Dialog { message, accept, text } in &done.dialogs {
            let asked = message.as_deref().unwrap_or_default();
            let message =
                message.as_ref().filter(|text| !text.is_empty()).map(|text| self.vars.question(text));
            let text = text.as_ref().map(|text| self.entered(text, false, asked));
            step.dialogs.push(Dialog { message, accept: *accept, text });
        }
        let (seen, is_tab) =
            (&done.observed, step.target.as_ref().is_some_and(|one| one.role.as_deref() == Some("tab")));
        let is_password = |text: &str| done.is_secret && sensitive::card_numbers(text).next().is_none();
        self.has_password |= done.args.get("text").and_then(Value::as_str).is_some_and(is_password);
        let manner = Manner {
            signs_in: self.has_password && self.entries_on_page() <= SIGN_IN_FIELDS,
            // A tab that is already chosen changes nothing.
            commits: step.commits() && !is_tab,
            delivers: matches!(done.tool, "upload" | "drag") || (is_final && step.target.is_some()),
            has_goal: done.args.contains_key("checked") || done.args.contains_key("expanded"),
        };
        step.optional = self.only_dismisses(done, &step);
        if !step.optional {
            step.expect = outcome::expect(seen, manner, &mut self.vars);
            self.expect_shown(&mut step, seen);
        } else {
            // Its words tell it from another dialog with the same button.
            let words =
                seen.gone_texts.iter().filter(|text| *text != field_name(done)).max_by_key(|text| text.len());
            step.expect.gone.extend(words.map(|text| self.vars.outcome(text)));
        }
        let made = checks::numbers_made(seen).filter(|_| !manner.signs_in);
        self.numbers_made.extend(made.map(|number| (self.steps.len(), number)));
        self.has_password &= seen.page.is_none();
        if seen.page.is_some() && !step.commits() {
            self.opened.clear();
        }
        // A dialog that comes while a field is being typed in has come unasked.
        let names = seen.texts.iter().filter(|new| step.commits() || !new.is_in_dialog);
        self.opened.extend(names.filter(|_| done.tool != "wait").map(|new| new.text.clone()));
        self.was_in_dialog = seen.was_in_dialog && !seen.has_lost_target;
        step
    }
}
