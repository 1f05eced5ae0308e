//! Choosing from a list that the page draws itself, as a person would.

use super::drawn_list::DrawnList;
use super::matching::{exact, labels_by_likeness, named};
use super::paths::steps_of;
use crate::browser::act::{Click, Context};
use crate::browser::failure::{Cause, Obstacle, Result};
use crate::browser::locate::Element;
use crate::browser::outcome::{Action, Note, Operation, Pace, Scope, Shortfall};
use crate::browser::page::controls::Choice;
use crate::content::matching::{Fit, Wanted};
use crate::content::tree::{Label, Line, Outline};
use crate::engine::{NodeId, Role};
use crate::error::Error;
use crate::policy::secrets::Secrets;

/// If more has left the page than a chip and its button, it was more than an option that was switched off.
const LINES_OF_A_VALUE: usize = 4;

/// What a list says of the options that were clicked in it.
enum Reading {
    Chosen,
    NotChosen(Shortfall),
    Unreadable,
}

struct Chooser<'a> {
    list: DrawnList<'a>,
    label: &'a Label,
    secrets: &'a Secrets,
    /// The options that have been clicked, or were chosen already.
    chosen: Vec<Choice>,
    /// Its field held typed text, so what stands beside that may be suggestions.
    began_filtered: bool,
    /// What its control showed at first.
    shown_at_start: Vec<String>,
    /// The options that were reached by a path, and whose labels it showed at first. That may have been another's.
    doubtful: Vec<NodeId>,
}

pub(super) async fn select(
    cx: &mut Context<'_>,
    element: Element,
    values: &[String],
    secrets: &Secrets,
) -> Result<Action> {
    if values.is_empty() {
        return Err(Error::Input("values is empty. Name the options to choose.".into()).into());
    }
    let action = Action::new(cx.baseline_for_steps().await?, Operation::Nothing, cx.pace);
    let mut action = Action { scope: Scope::Steps, ..action.on(&element) };
    let (inputs, doc) = (cx.tree.tab().read(|facts| facts.inputs), element.key.doc);
    let start = cx.tree.in_document(doc).begin_choosing(element.key.node).await?;
    let start = start.ok_or_else(|| Obstacle::Gone.of(&element.label))?;
    if start.is_link {
        return Err(Obstacle::IsLink.of(&element.label));
    }
    let text_before = if start.open { String::new() } else { start.filter_text.clone() };
    let began_filtered = !start.filter_text.is_empty();
    let shown_at_start = start.shown.clone();
    let list = DrawnList::new(Context::new(cx.tree, cx.refs, Pace::Patient), doc, start);
    let mut chooser = Chooser {
        list,
        label: &element.label,
        secrets,
        chosen: Vec::new(),
        began_filtered,
        shown_at_start,
        doubtful: Vec::new(),
    };
    let outcome = chooser.choose_all(values).await;
    if outcome.as_ref().is_err_and(|failure| matches!(*failure.cause, Cause::Refusal(_))) {
        // The refusal says more than a failure to tidy up would.
        let _ = chooser.tidy(&text_before).await;
    }
    let applied: Vec<_> = chooser.chosen.iter().map(|option| option.label.clone()).collect();
    let has_doubts = !chooser.doubtful.is_empty();
    let awaits_button = matches!(outcome, Ok(Reading::NotChosen(Shortfall::NotConfirmed { .. })));
    action.notes.extend((chooser.list.now.open && !awaits_button).then_some(Note::ListLeftOpen));
    action.operation = Operation::Selected(applied.clone());
    match outcome {
        Ok(Reading::Chosen) => Ok(action.reached()),
        Ok(Reading::NotChosen(shortfall)) => Ok(action.missed(shortfall)),
        Ok(Reading::Unreadable) if !has_doubts && !action.left_a_trace(cx.tree) => {
            Ok(action.missed(Shortfall::NotChosen { missing: applied, applied: Vec::new() }))
        }
        Ok(Reading::Unreadable) => Ok(judge_unread(cx, action, applied)),
        Err(failure) if cx.tree.tab().read(|facts| facts.inputs == inputs) => Err(failure),
        // A choice may leave the page, or load it again.
        Err(failure) if failure.is_stale() && applied.len() == values.len() => {
            action.notes.clear();
            let action = cx.settled(action).await?;
            Ok(judge_unread(cx, action, applied))
        }
        Err(failure) => {
            action.notes.extend((!applied.is_empty()).then_some(Note::ChosenBefore(applied)));
            action.stopped_by(failure)
        }
    }
}

/// For a list that does not say what it holds. A click switches off an option that was on, and the same page then
/// shows its label less often than before.
fn judge_unread(cx: &Context<'_>, action: Action, clicked: Vec<String>) -> Action {
    let (old, new) = (&action.before.outline, cx.tree.outline());
    let is_comparable = cx.tree.tab().read(|facts| facts.navigation.url == action.before.url)
        && old.gaps.is_empty()
        && new.gaps.is_empty()
        && old.lines.len() <= new.lines.len() + LINES_OF_A_VALUE * clicked.len();
    let has_lost = |label: &String| {
        let wanted = Wanted::new(label);
        let times = |outline: &Outline| {
            let texts = outline.lines.iter().filter(|line| line.role != Role::Option).flat_map(Line::texts);
            texts.filter(|text| wanted.fit(text).is_some()).count()
        };
        is_comparable && times(new) < times(old)
    };
    let lost: Vec<_> = clicked.into_iter().filter(has_lost).collect();
    if lost.is_empty() { action.unread() } else { action.missed(Shortfall::SwitchedOff(lost)) }
}

impl Chooser<'_> {
    async fn choose_all(&mut self, values: &[String]) -> Result<Reading> {
        for value in values {
            if let Some(shortfall) = self.choose(value).await? {
                self.list.close(&self.chosen, self.secrets).await?;
                return Ok(Reading::NotChosen(shortfall));
            }
        }
        self.read_back().await
    }

    /// The option that a value names, and whether it does so as a path.
    async fn find(&mut self, value: &str, was_held: bool) -> Result<Result<(Choice, bool), Obstacle>> {
        self.list.open().await?;
        let (steps, options) = (steps_of(value), &self.list.now.options);
        // Looking for the whole label would open every branch.
        let starts_at_branch = steps.as_ref().is_some_and(|steps| {
            exact(options, value).is_none()
                && exact(options, steps[0]).is_some_and(|first| first.is_branch || first.in_tree)
        });
        let whole = if starts_at_branch { None } else { self.list.find(value, self.secrets).await? };
        let not_offered = |offered| Obstacle::OptionNotOffered {
            wanted: value.into(),
            offered: labels_by_likeness(offered, value),
        };
        Ok(match (whole, steps) {
            (Some(_), _) if named(&self.list.now.options, value, Fit::Start).len() > 1 => {
                Err(not_offered(&self.list.now.options))
            }
            (Some(option), _) => Ok((option, false)),
            (None, Some(steps)) if !was_held => self.list.follow(&steps).await?.map(|option| (option, true)),
            _ => Err(not_offered(&self.list.known)),
        })
    }

    async fn choose(&mut self, value: &str) -> Result<Option<Shortfall>> {
        let shown_before = self.list.now.shown.clone();
        let was_held = !self.began_filtered && self.list.now.shows_value(value);
        let (option, is_path) = match self.find(value, was_held).await? {
            Ok(found) => found,
            // Many lists no longer offer what is chosen.
            Err(_) if was_held => {
                self.chosen.push(Choice { label: value.into(), ..Choice::default() });
                return Ok(None);
            }
            Err(obstacle) => return Err(obstacle.of(self.label)),
        };
        if is_path && self.list.now.shows(&option, &[]) {
            self.doubtful.push(option.node);
        }
        // The end of a path may read as that of another.
        let was_shown = !is_path && shown_before.contains(&option.label);
        // Some lists mark the option under the pointer as selected, even where several can be.
        let now = &self.list.now;
        if now
            .is_chosen_behind(&option)
            .or((was_shown && option.looks_ticked).then_some(true))
            .or(now.is_certainly_chosen(&option))
            .unwrap_or(was_shown && option.chosen == Some(true))
        {
            self.chosen.push(option);
            return Ok(None);
        }
        if option.looks_ticked {
            return Err(Obstacle::OptionLooksChosen(option.label).of(self.label));
        }
        if option.disabled {
            return Err(Obstacle::OptionDisabled(option.label).of(self.label));
        }
        let adds = self.list.now.standing && !self.chosen.is_empty() && option.tick_box.is_none();
        let how = Click::default()
            .with_modifiers(&Vec::from_iter(adds.then(|| "ControlOrMeta".into())), &self.list.cx)?;
        self.chosen.push(option.clone());
        let missed = self.list.click(option.tick_box.unwrap_or(option.node), how).await;
        if missed.as_ref().is_err_and(|failure| !failure.is_stale()) {
            self.chosen.pop();
        }
        let missed = missed?;
        self.list.await_shown(&option).await?;
        // A list that chooses at the press has closed before the release.
        let was_pressed = matches!(&missed, Some(Shortfall::MoveFailed(_, how)) if matches!(**how, Shortfall::MovedBeforeRelease));
        // A list closes when it takes a choice, unless it has boxes.
        let now = &self.list.now;
        let is_ignored =
            now.open && now.shown == self.shown_at_start && now.is_certainly_chosen(&option).is_none();
        if is_ignored && self.doubtful.contains(&option.node) {
            return Ok(Some(Shortfall::NotChosen { missing: vec![value.into()], applied: Vec::new() }));
        }
        if missed.is_some() && !(was_pressed && self.list.now.shows(&option, &self.list.known)) {
            return Ok(missed);
        }
        // The list did not say that the option was chosen, and the click has switched it off.
        let is_off = !self.list.now.shows(&option, &self.list.known)
            && self.list.now.is_certainly_chosen(&option) != Some(true);
        if was_shown
            && is_off
            && let Some(again) = self.list.find(&option.label, self.secrets).await?
        {
            return self.list.click(again.node, how).await;
        }
        Ok(None)
    }

    /// What the list says of each chosen option while it is open.
    fn marks(&self) -> Vec<Option<bool>> {
        self.chosen.iter().map(|option| self.list.now.is_certainly_chosen(option)).collect()
    }

    async fn read_back(&mut self) -> Result<Reading> {
        let (now, while_open) = (&self.list.now, self.marks());
        // Closing it would drop a choice that waits for its button.
        let is_shown = |option: &Choice| now.shows(option, &self.list.known);
        if now.open
            && !now.buttons.is_empty()
            && now.shown == self.shown_at_start
            && !self.chosen.iter().all(is_shown)
        {
            let clicked = self.chosen.iter().map(|option| option.label.clone()).collect();
            return Ok(Reading::NotChosen(Shortfall::NotConfirmed { clicked, buttons: now.buttons.clone() }));
        }
        self.list.close(&self.chosen, self.secrets).await?;
        let (now, known) = (&self.list.now, &self.list.known);
        let read = |(option, mark): (&Choice, Option<bool>)| {
            let is_stale = self.doubtful.contains(&option.node) && now.shown == self.shown_at_start;
            now.is_certainly_chosen(option)
                .or((now.shows(option, known) && !is_stale).then_some(true))
                .or(mark)
        };
        let mut states: Vec<_> = self.chosen.iter().zip(while_open).map(read).collect();
        let is_other = |other: &&Choice| self.chosen.iter().all(|option| option.label != other.label);
        let shows_another = known.iter().filter(is_other).any(|other| now.shows_value(&other.label));
        // A control that shows a count, or nothing, may still mark its options.
        if states.contains(&None)
            && self.chosen.iter().any(|option| option.chosen.is_some())
            && !now.standing
            && self.list.open().await.is_ok()
        {
            for (state, option) in states.iter_mut().zip(&self.chosen) {
                let listed = self.list.now.listed(option).filter(|_| !self.doubtful.contains(&option.node));
                *state = state.or(listed.and_then(|listed| listed.chosen));
            }
            self.list.close(&self.chosen, self.secrets).await?;
        }
        let labels = |wanted: bool| -> Vec<_> {
            let is_wanted = |state: Option<bool>| state.or(shows_another.then_some(false)) == Some(wanted);
            self.chosen
                .iter()
                .zip(&states)
                .filter(|(_, state)| is_wanted(**state))
                .map(|(option, _)| option.label.clone())
                .collect()
        };
        let (applied, missing) = (labels(true), labels(false));
        Ok(match () {
            () if !missing.is_empty() => Reading::NotChosen(Shortfall::NotChosen { missing, applied }),
            () if applied.len() == self.chosen.len() => Reading::Chosen,
            () => Reading::Unreadable,
        })
    }

    async fn tidy(&mut self, text_before: &str) -> Result<()> {
        self.list.close(&self.chosen, self.secrets).await?;
        if self.chosen.is_empty() { self.list.restore_text(text_before, self.secrets).await } else { Ok(()) }
    }
}
