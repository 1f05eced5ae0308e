//! Enters each step that has worked in its session's journal.

use std::sync::{Arc, Weak};
use std::time::Duration;

use serde_json::Map;
use tokio::time::Instant;

use super::super::step::{Step, Turn};
use super::super::{TARGET, actions, emulate, navigation, reading, settings, tabs};
use crate::browser::answer::Body;
use crate::browser::locate::{ResolvedTargets, Target};
use crate::browser::outcome::{Action, Baseline, Finding, LateOutcome, Operation, Stay, StepStart, observe};
use crate::browser::page::{Look, TreeCache};
use crate::browser::tab::{Loss, TabFacts, TabState};
use crate::browser::{HIDDEN_TAB, Session};
use crate::content::matching::fold;
use crate::content::tree::signature::Signature;
use crate::content::tree::{Key, Line};
use crate::engine::{Role, States};
use crate::flow::{Dialog, Done, Entry, Observed, Record, Spot, commits, route_of, sensitive};
use crate::timing::TIMING;

const OF_THE_CALL: [&str; 3] = ["tab_id", "session", "overwrite"];
const OF_THE_ANSWER: [&str; 2] = ["query", "max_chars"];
const OF_THE_TARGETS: [&str; 7] =
    ["within", "nth", "to_ref", "to_selector", "to_name", "to_within", "to_nth"];

/// A step under way. If its input closes the tab it never ends, and is entered as it is dropped.
pub struct Recording {
    session: Weak<Session>,
    tab: Arc<TabState>,
    resolved: ResolvedTargets,
    step_start: StepStart,
    target: Option<Target>,
    /// `None` once it is entered, or if it is not to be.
    done: Option<Done>,
}

fn dialogs(facts: &TabFacts) -> Vec<Dialog> {
    let answered = facts.dialogs.answered.iter().cloned();
    answered
        .map(|(message, answer)| Dialog { message: Some(message), accept: answer.accept, text: answer.text })
        .collect()
}

pub fn entry(tab: &TabState, url: String, record: Record) -> Entry {
    let popup = tab.read(|facts| facts.side.popup.clone());
    Entry { tab: tab.id().into(), opener: tab.opener_id(), url, popup, record }
}

pub fn record_late_dialog(session: &Session, tab: &TabState) {
    if let Some(dialog) = tab.read(dialogs).pop() {
        session.journal.lock().add_dialog(tab.id(), dialog);
    }
}

pub fn record_closing(session: &Session, tab: &TabState) {
    let mut journal = session.journal.lock();
    if journal.entries().any(|entry| entry.tab == tab.id() || entry.popup.as_deref() == Some(tab.id())) {
        let done = Done { tool: tabs::CLOSE_TAB.name, ..Done::default() };
        journal.push(Entry { popup: None, ..entry(tab, String::new(), Record::Done(Box::new(done))) });
    }
}

/// Adds to the last step what has come of it since, if it was done in this tab.
fn amend_last_step(session: &Session, tree: &TreeCache, now: &Baseline) {
    let (flows, mut journal) = (session.flows.lock(), session.journal.lock());
    let last = flows.last_step.as_ref().filter(|(tab, _)| tab == tree.tab().id());
    if let Some(((_, late), seen)) = last.zip(journal.last_observed(tree.tab().id())) {
        late.amend(tree, now, seen);
    }
}

/// Watches the page of the last step until that has an outcome or has had its time, before the journal is used.
pub async fn catch_up(session: &Arc<Session>, limit: Duration) {
    let last = session
        .flows
        .lock()
        .last_step
        .as_ref()
        .and_then(|(id, late)| Some((session.live_tab(id)?, late.ended)));
    let Some((tab, ended)) = last else { return };
    loop {
        let looking = Turn::aside(session, &tab, limit, |turn| {
            Box::pin(async move {
                turn.parts.for_reading().0.refresh(Look::thorough()).await?;
                amend_last_step(&*turn.session()?, turn.parts.tree(), &Baseline::of(turn.parts.tree()));
                Ok(())
            })
        });
        // If it fails, what was seen at the time still holds.
        if looking.await.is_err()
            || ended.elapsed() > TIMING.flow_late_write
            || !session.journal.lock().awaits_outcome()
        {
            return;
        }
        tokio::time::sleep(TIMING.flow_late_poll).await;
    }
}

impl Recording {
    pub fn begin(turn: &mut Turn<'_>, Step { tool, call }: &Step) -> Self {
        let (tree, refs) = turn.parts.for_reading();
        let (tab, resolved) = (tree.tab().clone(), refs.resolved.clone());
        resolved.clear();
        let mut args = call.given.clone();
        args.retain(|name, _| {
            !(OF_THE_CALL.contains(&&**name) || tool.acts() && OF_THE_ANSWER.contains(&&**name))
        });
        args.extend(call.url.as_ref().map(|url| ("url".into(), url.as_str().into())));
        // A flow has its tabs by their numbers.
        let name = if tool.acts() && tool.opens_url() { navigation::GOTO.name } else { tool.name };
        Self {
            session: turn.session().as_ref().map(Arc::downgrade).unwrap_or_default(),
            step_start: StepStart::begin(&tab),
            target: call.target.clone(),
            done: call.is_journalled.then(|| Done { tool: name, args, ..Done::default() }),
            tab,
            resolved,
        }
    }

    pub fn step_start(&self) -> &StepStart {
        &self.step_start
    }

    /// Puts descriptions in the place of the arguments that name the targets.
    fn describe_targets(&self, done: &mut Done) {
        let spot = |prefix: &str, is_it: &dyn Fn(&Target) -> bool| {
            let given = |name: &str| Some(done.args.get(&format!("{prefix}{name}"))?.as_str()?.to_owned());
            TARGET.iter().any(|name| given(name).is_some()).then(|| match self.resolved.signature(is_it) {
                Some(signature) => Spot::Seen(Box::new(signature), given("within")),
                None => given("selector").map_or(Spot::Unknown, Spot::Selector),
            })
        };
        let is_own = |target: &Target| Some(target) == self.target.as_ref();
        let (target, to) = (spot("", &is_own), spot("to_", &|target| !is_own(target)));
        // Text went to the field that had the focus, or to the one that its target had opened.
        let is_unnamed = done.tool == actions::TYPE.name && !matches!(target, Some(Spot::Seen(..)));
        let field = self.resolved.signature(|_| is_unnamed);
        done.target = field.map(|field| Spot::Seen(Box::new(field), None)).or(target);
        done.to = to;
        done.args.retain(|name, _| !TARGET.contains(&&**name) && !OF_THE_TARGETS.contains(&&**name));
    }

    fn enter(&self, mut done: Done, observed: Observed) {
        let text =
            done.args.get("text").and_then(|text| text.as_str()).unwrap_or_default().replace("\r\n", "\n");
        done.is_secret |= self.tab.read(|facts| facts.masker.is_password(&text));
        (done.dialogs, done.observed) = (self.tab.read(dialogs), observed);
        if let Some(session) = self.session.upgrade() {
            session.journal.lock().push(entry(
                &self.tab,
                self.step_start.url.clone(),
                Record::Done(Box::new(done)),
            ));
        }
    }

    /// Whether or not it has worked, an action may have changed the account or finished a row.
    fn note_effects(&self, session: &Session, action: &Action) {
        let mut flows = session.flows.lock();
        if self.done.is_some() {
            flows.disturb_sign_in();
            // A press may switch the account behind the same cookie.
            let is_press = self
                .done
                .as_ref()
                .is_some_and(|done| commits(done.tool, &done.args) || done.tool == actions::SELECT.name);
            flows.sign_in.take_if(|_| action.is_private || is_press);
        }
        let writes: Vec<_> = self.tab.read(|facts| {
            let new =
                facts.network.entries().rev().take_while(|entry| entry.number > self.step_start.requests);
            let writes = new.filter(|entry| flows.write_watcher.is_some() && entry.is_write());
            writes.map(|entry| format!("{} {}", entry.request.method, route_of(&entry.request.url))).collect()
        });
        flows.write_watcher.take_if(|watcher| writes.iter().any(|write| watcher(write)));
    }

    pub fn end_action(mut self, tree: &TreeCache, action: &Action) {
        let Some(session) = self.session.upgrade() else { return };
        self.note_effects(&session, action);
        if let Some(done) = &self.done {
            // What a wait has brought is the outcome of the step before it.
            let now = (done.tool == actions::WAIT.name).then(|| Baseline::of(tree));
            amend_last_step(&session, tree, now.as_ref().unwrap_or(&action.before));
            session.flows.lock().last_step = None;
        }
        let was_refused = tree.documents().iter().any(|document| !document.summary.invalid.is_empty())
            && matches!(action.operation, Operation::Clicked { .. } | Operation::Pressed { .. });
        let has_worked = !matches!(action.finding, Finding::Missed(_))
            && !matches!(action.operation, Operation::Stayed(Stay::Declined))
            && action.check_arrival(tree).is_ok()
            && !was_refused;
        let Some(mut done) = self.done.take().filter(|_| has_worked && self.tab.id() != HIDDEN_TAB) else {
            return;
        };
        done.is_secret |= action.is_private;
        if done.tool != actions::WAIT.name {
            self.describe_targets(&mut done);
        }
        let before = action.subject.and_then(|key| action.before.outline.line_of(key));
        let after = action.subject.and_then(|key| tree.outline().line_of(key));
        match (&action.operation, before, after) {
            // A click on an option of a native list.
            (Operation::Selected(values), ..) if done.tool == actions::CLICK.name => {
                (done.tool, done.args) =
                    (actions::SELECT.name, Map::from_iter([("values".into(), values.clone().into())]));
            }
            (Operation::Clicked { at: Some(_), .. }, Some(line), _)
                if line.actionable
                    && !line.name.is_empty()
                    && !matches!(line.role, Role::Canvas | Role::Slider) =>
            {
                done.target = Signature::of(&action.before.outline, line.key, "")
                    .map(|seen| Spot::Seen(Box::new(seen), None));
                done.args.retain(|name, _| name != "x" && name != "y");
            }
            // A box that is already as wanted must not be switched back.
            (Operation::Clicked { .. }, Some(was), Some(now))
                if (was.states ^ now.states).intersects(States::CHECKED | States::PRESSED)
                    && done.args.is_empty() =>
            {
                done.args.insert(
                    "checked".into(),
                    now.states.intersects(States::CHECKED | States::PRESSED).into(),
                );
            }
            // The same for a panel. A list is closed whenever a page opens.
            (Operation::Clicked { .. }, Some(was), Some(now))
                if (was.states ^ now.states).contains(States::EXPANDED | States::COLLAPSED)
                    && !was.takes_text()
                    && was.role != Role::Combobox
                    && done.args.is_empty() =>
            {
                done.args.insert("expanded".into(), now.states.contains(States::EXPANDED).into());
            }
            (Operation::Pressed { key, .. }, _, Some(field))
                if key.chars().count() == 1
                    && (field.states.contains(States::FILLED)
                        || (field.takes_text() && sensitive::is_credential(&field.name, key))) =>
            {
                return self.enter_password_key(tree, field.key, key);
            }
            _ => {}
        }
        let mut seen = observe(tree, &self.step_start, Some(action));
        let may_write = done.target.is_some() || done.tool == actions::PRESS.name;
        if done.tool == actions::WAIT.name {
            let awaited = done.args.get("text").and_then(|text| text.as_str()).map(fold);
            let texts = tree.outline().lines.iter().flat_map(Line::texts);
            let found =
                texts.filter(|text| awaited.as_ref().is_some_and(|awaited| fold(text).contains(awaited)));
            seen.shown = found.min_by_key(|text| text.len()).map(String::from).into_iter().collect();
        }
        // The page as it was takes much memory if it is large.
        if may_write && (seen.has_write() || !tree.is_large()) {
            let late = LateOutcome {
                step_start: self.step_start.clone(),
                before: action.before.clone(),
                ended: Instant::now(),
            };
            session.flows.lock().last_step = Some((self.tab.id().into(), late));
        }
        self.enter(done, seen);
    }

    /// A password that is pressed key by key is kept as if it had been typed.
    fn enter_password_key(&self, tree: &TreeCache, field: Key, key: &str) {
        if self
            .session
            .upgrade()
            .is_some_and(|session| session.journal.lock().extend_password(self.tab.id(), key))
        {
            return;
        }
        let target = Signature::of(tree.outline(), field, "").map(|seen| Spot::Seen(Box::new(seen), None));
        let args = Map::from_iter([("text".into(), key.into())]);
        self.enter(
            Done { tool: actions::TYPE.name, args, target, is_secret: true, ..Done::default() },
            Observed::default(),
        );
    }

    /// For a tool that is no action. It is a step if it writes or loads a file or changes a setting.
    pub fn end_read(mut self, tree: &TreeCache, body: &Body) {
        let Some(mut done) = self.done.take().filter(|_| !matches!(body, Body::Action(_))) else { return };
        let Some(session) = self.session.upgrade() else { return };
        if done.tool == reading::EVALUATE.name {
            session.journal.lock().scripts += 1;
            session.flows.lock().sign_in = None;
        }
        if done.args.contains_key("url") {
            let mut flows = session.flows.lock();
            flows.disturb_sign_in();
            flows.last_step = None;
        } else {
            amend_last_step(&session, tree, &Baseline::of(tree));
        }
        let is_resumed = done.args.get("resume").is_some_and(|flag| flag == true);
        let is_setting =
            [emulate::EMULATE.name, settings::ROUTE.name].contains(&done.tool) && !done.args.is_empty();
        let opens_url = done.args.contains_key("url") && !is_resumed && !done.args.contains_key("crawl");
        let mut observed =
            if opens_url { observe(tree, &self.step_start, None) } else { Observed::default() };
        if is_setting || (done.args.contains_key("path") && !is_resumed) {
            if done.args.contains_key("ref") {
                self.describe_targets(&mut done);
            }
            observed.is_complete =
                matches!(body, Body::Rows(rows) if rows.stopped.as_ref().is_none_or(|stop| stop.is_pause()));
            self.enter(done, Observed { page: None, ..observed });
        } else if opens_url && self.tab.id() != HIDDEN_TAB {
            done.args.retain(|name, _| name == "url");
            self.enter(Done { tool: navigation::GOTO.name, ..done }, observed);
        }
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        let has_closed =
            self.tab.read(|facts| facts.lost == Some(Loss::Closed) && facts.inputs != self.step_start.inputs);
        if let Some(mut done) = self.done.take().filter(|_| has_closed) {
            self.describe_targets(&mut done);
            self.enter(done, Observed { has_closed_tab: true, ..Observed::default() });
        }
        // They hold whole outlines.
        self.resolved.clear();
    }
}
