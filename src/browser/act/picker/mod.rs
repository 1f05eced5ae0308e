//! Choosing a date, a time or a range in a picker. The goal is that its control shows that value.

mod calendar;
mod clock;

use tokio::time::{Instant, sleep};

use super::{Click, Context, Spot, click, keys};
use crate::browser::failure::Result;
use crate::browser::locate::{Element, Target};
use crate::browser::outcome::{Action, Finding, Note, Operation, Pace, PickerStop, Scope, Shortfall};
use crate::browser::page::FrameHelper;
use crate::browser::page::controls::{Calendar, PickerReading};
use crate::content::tree::{DocId, Key, Line};
use crate::content::typed_text::{FieldFormat, Moment, date_for, moments_in, shows_moments};
use crate::engine::{Abilities, NodeId};
use crate::error::{Error, ErrorKind};
use crate::policy::secrets::Secrets;
use crate::timing::TIMING;

#[derive(Clone, Copy)]
enum WayToClose {
    Blur,
    PressOutside,
    Escape,
    Opener,
}

struct Picker<'a> {
    cx: Context<'a>,
    doc: DocId,
    secrets: &'a Secrets,
    /// As it was last read.
    now: PickerReading,
    deadline: Instant,
}

pub(super) enum Picked {
    Over(Action),
    /// The field was clicked, and its picker could not take the value. It may take it as text.
    ToBeTyped(Action),
}

/// `None` if the text is no date or time, the target has no picker, or it is a field that says how to write the value.
pub(super) async fn pick(
    cx: &mut Context<'_>,
    target: &Target,
    text: &str,
    secrets: &Secrets,
) -> Result<Option<Picked>> {
    let Some(moments) = moments_in(text).filter(|_| cx.tree.helper().can(Abilities::LAYOUT)) else {
        return Ok(None);
    };
    let element = cx.locator().locate(target, Line::takes_text).await?;
    let Key { doc, node } = element.key;
    let Some(start) = cx.tree.in_document(doc).begin_picking(node).await? else { return Ok(None) };
    let is_editable = start.format.is_some();
    let is_one_end = start.is_pair && moments.len() == 1;
    let can_be_typed =
        |format: &FieldFormat| is_one_end || date_for(text, format).is_ok_and(|written| written.is_some());
    if start.format.as_ref().is_some_and(can_be_typed) {
        return Ok(None);
    }
    // Its picker would read the text in a format that is not known.
    let action = drive(cx, &element, start, &moments, secrets).await?;
    let has_stopped = match &action.finding {
        Finding::Missed(Shortfall::NotPicked { stop: PickerStop::NotOpened, .. }) => true,
        // What the picker has written shows that it takes dates as they are given.
        Finding::Missed(Shortfall::NotPicked { stop: PickerStop::NoTime, holds }) => {
            moments_in(holds).is_some_and(|held| held[0].date.is_some())
        }
        _ => false,
    };
    Ok(Some(if is_editable && has_stopped { Picked::ToBeTyped(action) } else { Picked::Over(action) }))
}

/// A date that was typed into a field with a picker is often only a preview, until that is confirmed or closed.
pub(super) async fn confirm_typed(
    cx: &mut Context<'_>,
    typed: Action,
    text: &str,
    secrets: &Secrets,
) -> Result<Action> {
    let is_date = moments_in(text).is_some() && cx.tree.helper().can(Abilities::LAYOUT);
    let Some(Key { doc, node }) = typed.subject.filter(|_| is_date && typed.is_reached()) else {
        return Ok(typed);
    };
    let start = cx.tree.tab().unless_leaving(cx.tree.in_document(doc).begin_picking(node)).await?.flatten();
    let Some(start) = start.filter(|start| !start.standing) else { return Ok(typed) };
    let may_be_opening = !typed.changed_only(Key { doc, node }, cx.tree);
    // The first end of a range leaves it open for the second.
    let (before, is_halfway) = (start.shown.clone(), start.is_at_start);
    let mut picker = Picker::new(cx, doc, start, secrets);
    let typed = Action { scope: Scope::Steps, ..typed };
    let outcome = async {
        picker.read_until(|now| !may_be_opening || now.calendar.is_some()).await?;
        if picker.now.calendar.is_none() && !picker.now.is_unreadable {
            return Ok(());
        }
        picker.confirm().await?;
        if is_halfway {
            return Ok(());
        }
        // A field shows what was typed until it is left, whatever its picker has made of that.
        picker.close().await?;
        picker.document().blur_focused().await?;
        picker.cx.after_input(&[]).await?;
        picker.read().await
    };
    match outcome.await {
        Ok(()) if picker.now.shown == before => Ok(typed),
        // It may add the seconds.
        Ok(()) if picker.now.shown.strip_prefix(&before) == Some(":00") => Ok(typed),
        Ok(()) => Ok(typed.missed(Shortfall::ValueNotReached { holds: picker.now.shown })),
        Err(failure) if failure.is_stale() => Ok(typed),
        Err(failure) => typed.stopped_by(failure),
    }
}

async fn drive(
    cx: &mut Context<'_>,
    element: &Element,
    start: PickerReading,
    moments: &[Moment],
    secrets: &Secrets,
) -> Result<Action> {
    let action = Action::new(cx.baseline_for_steps().await?, Operation::ValueSet, cx.pace);
    let mut action = Action { scope: Scope::Steps, ..action.on(element) };
    let (inputs, before) = (cx.tree.tab().read(|facts| facts.inputs), start.shown.clone());
    let mut picker = Picker::new(cx, element.key.doc, start, secrets);
    let outcome = picker.choose_all(moments).await;
    let _ = picker.document().watch_picked().await;
    let now = picker.now;
    let is_open = now.calendar.is_some() && !now.standing;
    Ok(match outcome {
        Ok(Ok(())) => match now.shows(moments) {
            Some(true) => {
                action.notes.extend(is_open.then_some(Note::PickerLeftOpen));
                action.reached()
            }
            None if now.standing || (now.shown != before && !is_open) => action.unread(),
            _ => action.missed(Shortfall::ValueNotReached { holds: now.shown }),
        },
        Ok(Err(stop)) => action.missed(Shortfall::NotPicked { stop, holds: now.shown }),
        Err(failure) if cx.tree.tab().read(|facts| facts.inputs == inputs) => return Err(failure),
        // A choice may leave the page, or take the control away.
        Err(failure) if failure.is_stale() => cx.settled(action).await?.missed(Shortfall::PickerGone),
        Err(failure) => action.stopped_by(failure)?,
    })
}

impl PickerReading {
    /// `None` if it does not say what it holds.
    fn shows(&self, moments: &[Moment]) -> Option<bool> {
        if !self.standing {
            return shows_moments(&self.in_numbers, moments);
        }
        let (start, end) = (moments.first()?.date?, moments.last()?.date?);
        let (first, last) = (self.chosen.first()?, self.chosen.last()?);
        // The start of a range may be on another page of the calendar.
        let shows_start =
            self.calendar.iter().flat_map(|calendar| &calendar.cells).any(|cell| cell.is(start));
        let is_whole =
            if shows_start { first.is(start) } else { self.chosen.len() > 1 || end.day == Some(1) };
        moments.iter().all(|moment| moment.time.is_none()).then_some(is_whole && last.is(end))
    }
}

impl<'a> Picker<'a> {
    fn new(cx: &'a mut Context<'_>, doc: DocId, now: PickerReading, secrets: &'a Secrets) -> Self {
        let cx = Context::new(cx.tree, cx.refs, Pace::Patient);
        Self { cx, doc, secrets, now, deadline: Instant::now() + TIMING.picker_limit }
    }

    fn document(&self) -> FrameHelper {
        self.cx.tree.in_document(self.doc)
    }

    fn target(&self, node: NodeId) -> Target {
        Target::Found(Key { doc: self.doc, node })
    }

    fn calendar(&self) -> Calendar {
        self.now.calendar.clone().unwrap_or_default()
    }

    async fn read(&mut self) -> Result<()> {
        let read = self.cx.tree.tab().unless_leaving(self.document().read_picker()).await?;
        self.now = read.flatten().ok_or(Error::Stale)?;
        Ok(())
    }

    async fn read_until(&mut self, is_ready: impl Fn(&PickerReading) -> bool) -> Result<()> {
        let deadline = Instant::now() + TIMING.linger;
        while !is_ready(&self.now) && Instant::now() < deadline {
            sleep(TIMING.actionability_poll).await;
            self.read().await?;
        }
        Ok(())
    }

    /// Whether the page has changed. What came of it is read from the picker, which may well redraw a cell between
    /// the press and the release.
    async fn press(&mut self, node: NodeId) -> Result<bool> {
        let spot = Spot::Target(self.target(node));
        let action = click(&mut self.cx, spot, Click::default()).await?;
        self.read().await?;
        Ok(action.left_a_trace(self.cx.tree))
    }

    async fn open(&mut self) -> Result<bool> {
        // The button beside a field that takes text could do anything.
        let most = if self.now.format.is_some() { 1 } else { usize::MAX };
        for opener in self.now.openers.clone().into_iter().take(most) {
            if self.now.calendar.is_none() {
                let has_reacted = self.press(opener).await?;
                self.read_until(|now| !has_reacted || now.calendar.is_some()).await?;
            }
        }
        Ok(self.now.calendar.is_some())
    }

    async fn choose_all(&mut self, moments: &[Moment]) -> Result<Result<(), PickerStop>> {
        let was_shown = self.now.shows(moments) == Some(true);
        // A click on the chosen day may take it back.
        for _ in 0..=usize::from(was_shown) {
            if !self.open().await? {
                return Ok(Err(PickerStop::NotOpened));
            }
            for moment in moments {
                if let Some(date) = moment.date
                    && !self.choose_date(date).await?
                {
                    return Ok(Err(PickerStop::NoDate));
                }
                if let Some(time) = moment.time
                    && !self.choose_time(time).await?
                {
                    return Ok(Err(PickerStop::NoTime));
                }
                if self.now.is_at_start && moments.len() > 1 {
                    self.confirm().await?;
                }
            }
            self.confirm().await?;
            self.read_until(|now| now.shows(moments) == Some(true)).await?;
            if self.now.shows(moments) == Some(true) {
                // Closing shows whether the value was more than a preview.
                self.close().await?;
                break;
            }
        }
        Ok(Ok(()))
    }

    /// Presses the picker's own OK, if it has one.
    async fn confirm(&mut self) -> Result<()> {
        // The picker may have been drawn anew since it was read.
        for is_last_try in [false, true] {
            let Some(button) = self.calendar().confirm.filter(|_| !self.now.standing) else { break };
            match self.press(button).await {
                Err(failure) if !is_last_try && failure.kind() == ErrorKind::Stale => self.read().await?,
                pressed => return pressed.map(drop),
            }
        }
        Ok(())
    }

    async fn close(&mut self) -> Result<()> {
        let is_open = |picker: &Self| picker.now.calendar.is_some() && !picker.now.standing;
        self.read().await?;
        // In a dialog, Escape may close that too.
        let ways = match self.now.in_dialog {
            true => [WayToClose::Blur, WayToClose::PressOutside, WayToClose::Opener, WayToClose::Escape],
            false => [WayToClose::Blur, WayToClose::PressOutside, WayToClose::Escape, WayToClose::Opener],
        };
        for way in ways {
            match (way, self.now.openers.first()) {
                _ if !is_open(self) => break,
                (WayToClose::Opener, Some(&opener)) => drop(self.press(opener).await),
                (WayToClose::Blur, _) => self.document().blur_focused().await?,
                (WayToClose::PressOutside, _) => self.document().press_beside_picker().await?,
                _ => self.cx.send(&keys::chord_inputs("Escape")?).await?,
            }
            self.cx.after_input(&[]).await?;
            self.read().await?;
        }
        Ok(())
    }

    /// False if the field does not take it.
    async fn fill(&mut self, field: NodeId, text: String) -> Result<bool> {
        let (target, typing) =
            (self.target(field), super::Typing { text, commits: true, ..Default::default() });
        let typed = Box::pin(super::type_text(&mut self.cx, Some(target), typing, self.secrets)).await?;
        self.read().await?;
        Ok(!matches!(typed.finding, Finding::Missed(_)))
    }
}
