//! Typing. The goal is that the field holds the text.

mod editor;
mod first_key_probe;
mod judge;
mod typist;

use self::judge::{TextGoal, Typed};
use self::typist::Typist;
use super::altered::{Moment, altered_value};
use super::cell_editor::{self, edit_cell};
use super::picker::{Picked, confirm_typed, pick};
use super::{Context, value};
use crate::browser::failure::{Cause, Failure, Obstacle, Refusal, Result};
use crate::browser::locate::{Actionable, Element, Target};
use crate::browser::outcome::{
    Action, Expected, Finding, Note, Operation, Shortfall, Withheld, await_reaction, patience,
};
use crate::browser::page::Look;
use crate::browser::page::field::{Field, FieldKind, FieldReading};
use crate::browser::page::replies::Purpose;
use crate::content::tree::{Key, Label, Line};
use crate::content::typed_text::date_for;
use crate::error::Error;
use crate::policy::secrets::Secrets;
use crate::timing::TIMING;

#[derive(Clone, Default)]
pub struct Typing {
    pub text: String,
    pub submit: bool,
    pub append: bool,
    pub slowly: bool,
    /// The text is a choice, which the page is to hear of as a change.
    pub commits: bool,
    /// Insert it in one piece.
    pub at_once: bool,
    /// The field is to keep the text until that is sent, unlike a list's filter.
    pub watches: bool,
}

/// Without a target, the text goes to the field that has the focus.
pub async fn type_text(
    cx: &mut Context<'_>,
    target: Option<Target>,
    typing: Typing,
    secrets: &Secrets,
) -> Result<Action> {
    // What jmcp itself types into a list's filter or a picker's field goes nowhere else.
    let Some(target) = target.as_ref().filter(|_| typing.watches).cloned() else {
        return type_into_field(cx, target, typing, secrets).await;
    };
    let picked =
        if typing.append { None } else { Box::pin(pick(cx, &target, &typing.text, secrets)).await? };
    let opened = match picked {
        Some(Picked::Over(action)) if typing.submit && action.is_reached() => {
            return press_enter(cx, action, secrets).await;
        }
        Some(Picked::Over(action)) => return Ok(action),
        Some(Picked::ToBeTyped(action)) => Some(action),
        None => None,
    };
    let typed = match type_into_field(cx, Some(target.clone()), typing.clone(), secrets).await {
        Err(failure) if is_no_field(&failure) => {
            let element = cx.locator().locate(&target, Line::takes_text).await?;
            let in_editor = async |cx: &mut Context<'_>, editor| {
                // A grid may give one editor to cell after cell.
                let in_cell = Typing { watches: !typing.submit, ..typing.clone() };
                let typed = type_into_field(cx, Some(editor), in_cell, secrets).await?;
                let is_plain = !typing.append && !typed.is_private;
                if is_plain {
                    cell_editor::read_back(cx, typed, element.key.doc, std::slice::from_ref(&typing.text))
                        .await
                } else {
                    Ok(typed)
                }
            };
            Box::pin(edit_cell(cx, &element, in_editor)).await?.ok_or(failure)?
        }
        Ok(typed) if !typing.submit => Box::pin(confirm_typed(cx, typed, &typing.text, secrets)).await?,
        typed => typed?,
    };
    Ok(match opened {
        Some(opened) => Action { before: opened.before, scope: opened.scope, ..typed },
        None => typed,
    })
}

/// After a picker has filled its control. On one that takes no text, Enter would open the picker again.
async fn press_enter(cx: &mut Context<'_>, picked: Action, secrets: &Secrets) -> Result<Action> {
    let enter = Typing { submit: true, append: true, ..Typing::default() };
    match type_once(cx, picked.subject.map(Target::Found), enter, secrets).await {
        Ok(sent) => Ok(Action { before: picked.before, scope: picked.scope, ..sent }),
        Err(failure) if matches!(*failure.cause, Cause::Refusal(_)) => {
            Ok(picked.missed(Shortfall::EnterNotPressed))
        }
        Err(failure) => Err(failure),
    }
}

fn is_no_field(failure: &Failure) -> bool {
    matches!(*failure.cause, Cause::Refusal(Refusal::Target(_, Obstacle::NoTextField)))
}

async fn type_into_field(
    cx: &mut Context<'_>,
    target: Option<Target>,
    typing: Typing,
    secrets: &Secrets,
) -> Result<Action> {
    let first = type_once(cx, target, typing.clone(), secrets).await?;
    // A page that redraws the field at each input and drops the focus takes only one input.
    let Some(field) = redrawn_field(cx, &first).filter(|_| !typing.append && !typing.slowly) else {
        return Ok(first);
    };
    let at_once = Typing { at_once: true, ..typing.clone() };
    let mut last = type_once(cx, Some(Target::Found(field)), at_once, secrets).await?;
    let holds_all =
        |field: &Key| cx.tree.outline().line_of(*field).is_some_and(|line| line.value == typing.text);
    if let Some(field) = redrawn_field(cx, &last).filter(holds_all).filter(|_| typing.submit) {
        let enter = Typing { submit: true, append: true, ..Typing::default() };
        let submitted = type_once(cx, Some(Target::Found(field)), enter, secrets).await?;
        last = Action { target: last.target, ..submitted };
    }
    Ok(Action { before: first.before, ..last })
}

/// The copy that holds what was typed, if the page has replaced the field and dropped the focus.
fn redrawn_field(cx: &Context<'_>, action: &Action) -> Option<Key> {
    let Finding::Missed(Shortfall::FocusMoved { to: None, holds, .. }) = &action.finding else { return None };
    let copy = action
        .subject
        .map(|key| action.drawn_as(key, cx.tree))
        .filter(|&copy| Some(copy) != action.subject)?;
    let value = &cx.tree.outline().line_of(copy)?.value;
    (!value.is_empty() && holds.text.as_ref() == Some(value)).then_some(copy)
}

async fn type_once(
    cx: &mut Context<'_>,
    target: Option<Target>,
    mut typing: Typing,
    secrets: &Secrets,
) -> Result<Action> {
    typing.text = typing.text.replace("\r\n", "\n");
    let (element, mut field) = reach_field(cx, target).await?;
    let key = Key { node: field.node, ..element.key };
    let has_placeholder = secrets.are_asked_for(&typing.text);
    let is_code = Secrets::asks_for_code(&typing.text);
    let fills_secret = is_code || (has_placeholder && !secrets.is_empty());
    let with_placeholders = fills_secret.then(|| typing.text.clone());
    if fills_secret {
        let document = cx.tree.in_document(key.doc);
        tokio::time::sleep(secrets.delay_for(&typing.text)).await;
        typing.text = secrets.fill(&typing.text, &document.own_origin().await?)?;
        // A field that cuts or reformats the value would otherwise show it in a form that is not masked.
        document.keep_secret(key.node).await?;
        field.secret = true;
    }
    if matches!(field.kind, FieldKind::Range | FieldKind::Size | FieldKind::Segments | FieldKind::Rating) {
        return value::set(cx, &element, &field, &typing.text, typing.submit).await;
    }
    if field.kind == FieldKind::Line && !field.secret && !typing.append {
        let unknown_order = |shape| Obstacle::DateOrderUnknown(shape).of(&element.label);
        typing.text = date_for(&typing.text, &field.format).map_err(unknown_order)?.unwrap_or(typing.text);
    }
    if let Some(held) = field.caretless.as_ref().filter(|_| typing.append) {
        typing = Typing { text: format!("{held}{}", typing.text), append: false, ..typing };
    }
    let (tab, is_password) = (cx.tree.tab().clone(), field.secret && (is_code || !fills_secret));
    if is_password {
        tab.note_password(&typing.text);
    }
    let before_keys = &|| {
        with_placeholders.iter().for_each(|text| secrets.note_typed_by_keys(text));
        if is_password {
            tab.note_password_typed_by_keys(&typing.text);
        }
    };
    let mut action = cx.begin(Operation::Nothing).on(&element);
    action.is_private = field.secret || field.private;
    action.notes.extend(field.scripted.then_some(Note::UntrustedInput));
    action.notes.extend((has_placeholder && !fills_secret).then_some(Note::PlaceholderTyped));
    let last_input_of = (!typing.submit).then(|| action.before.clone());
    let keeps_whole = field.secret && !secrets.is_empty();
    let watches = typing.watches;
    let mut typist =
        Typist { tree: cx.tree, key, field: &field, last_input_of, keeps_whole, watches, before_keys };
    let mut goal = TextGoal { typed: typing.text.clone(), append: typing.append, ..TextGoal::default() };
    let mut reading = if field.kind == FieldKind::Value {
        if !typist.set_value(&typing.text).await? {
            return Err(Obstacle::WrongFormat(field.input_type).of(&element.label));
        }
        goal = TextGoal { typed: typing.text.trim().into(), ..TextGoal::default() };
        typist.read(false).await?
    } else {
        let start =
            typist.enter_with_probe(typing.append, typist.probe_key(&typing)).await?.ok_or(Error::Stale)?;
        if !start.held {
            typist.read(true).await?;
            return Err(Obstacle::FocusWithheld { focus: focus_label(cx, key, &start) }.of(&element.label));
        }
        let is_editor = field.kind == FieldKind::Editor;
        goal.before = if is_editor { start.text.trim_end_matches('\n') } else { &start.text }.into();
        let _masking = (field.secret && !typing.text.is_empty()).then(|| tab.mask_keystrokes(&typing.text));
        typist.fill(&typing, start, &mut goal).await?
    };
    let is_fit = |reading: &FieldReading| goal.is_fit_to_submit(&field, reading);
    let mut altered = None;
    if typing.submit && reading.as_ref().is_some_and(is_fit) {
        reading = typist.read_once_drawn().await?;
        altered = altered_value(typist.tree, cx.refs, key.doc, Moment::BeforeEnter)
            .await?
            .map(|one| (one, Withheld::Enter));
    }
    let submitted = typing.submit && altered.is_none() && reading.as_ref().is_some_and(is_fit);
    action.operation = Operation::Typed { cleared: typing.text.is_empty() && !typing.append, submitted };
    if submitted {
        typist.submit().await?;
        altered = altered_value(typist.tree, cx.refs, key.doc, Moment::AfterInput)
            .await?
            .map(|one| (one, Withheld::Submission));
        // A search may answer the text only after a pause, and Enter not at all.
        action.expected = Expected::ChangeBesideField;
    } else if (field.commits_on_blur || typing.commits) && reading.as_ref().is_some_and(is_fit) {
        typist.commit().await?;
    } else if field.suggests && !field.secret && !typing.text.is_empty() {
        (action.expected, action.linger) = (Expected::Suggestions, TIMING.linger_for_suggestions);
    } else {
        (action.expected, action.linger) = (Expected::ChangeBesideField, TIMING.linger_after_typing);
    }
    if !(reading.as_ref().is_some_and(|reading| reading.at_rest) && patience(typist.tree, &action).is_zero())
    {
        await_reaction(typist.tree, &mut action).await?;
        if !submitted && reading.is_some() {
            reading = typist.read(true).await?.or(reading);
        }
    }
    // Enter may send nothing, and only make the field take or drop its text.
    if altered.is_none() && (submitted || reading.as_ref().is_some_and(|reading| reading.has_altered_value)) {
        altered = altered_value(typist.tree, cx.refs, key.doc, Moment::Other)
            .await?
            .map(|one| (one, Withheld::Nothing));
    }
    if let Some((altered, withheld)) = altered {
        return Ok(action.missed(Shortfall::ValueAltered(altered, withheld)));
    }
    // Without a reading the page has been left, which is a reaction.
    let Some(mut reading) = reading else { return Ok(action) };
    // A chat's field is emptied too, but then something else shows that the text was sent.
    let is_emptied = submitted
        && field.kind == FieldKind::Line
        && !field.secret
        && !typing.text.is_empty()
        && cx.tree.outline().line_of(key).is_some_and(|line| line.value.is_empty());
    if is_emptied && action.changed_only(key, cx.tree) {
        let holds = goal.content(&field, &FieldReading::default());
        return Ok(action.missed(Shortfall::TextNotTaken { holds, enter_withheld: false }));
    }
    if let Some(copy) = action.only_redrew(key, cx.tree).filter(|_| !submitted && !field.secret) {
        reading = FieldReading { text: copy.value.clone(), held: true, ..FieldReading::default() };
    }
    if !reading.complaint.is_empty() && !submitted && !goal.wanted().is_empty() && !field.secret {
        action.notes.push(Note::TargetInvalid(reading.complaint.clone()));
    }
    let (holds, enter_withheld) = (goal.content(&field, &reading), typing.submit && !submitted);
    match goal.judge(&field, &reading) {
        Typed::NotTaken => return Ok(action.missed(Shortfall::TextNotTaken { holds, enter_withheld })),
        typed if typed == Typed::FocusMoved || enter_withheld => {
            let to = focus_label(cx, key, &reading);
            return Ok(action.missed(Shortfall::FocusMoved { to, holds, enter_withheld }));
        }
        Typed::Unreadable => return Ok(action.unread()),
        Typed::Formatted => action.notes.push(Note::FieldHolds(holds)),
        Typed::RightInPart => action.notes.push(Note::ReadInPart),
        _ => action.notes.extend((reading.fields > 1).then(|| Note::Spilled(reading.fields - 1))),
    }
    Ok(action.reached())
}

async fn reach_field(cx: &mut Context<'_>, target: Option<Target>) -> Result<(Element, Field)> {
    let target = match target {
        Some(target) => target,
        None => {
            cx.tree.refresh(Look::default()).await?;
            let focus = cx
                .tree
                .focus()
                .and_then(|key| cx.tree.outline().line_of(key))
                .filter(|line| line.takes_text());
            let none = || Error::Input("No field has the focus. Give one of ref, selector and name.".into());
            Target::Ref(cx.refs.bare(focus.ok_or_else(none)?.identity()))
        }
    };
    let mut found = cx.locator().actionable(&target, Purpose::Type).await;
    if let Some((opener, field)) = cx.refs.opened_field.filter(|_| found.as_ref().is_err_and(is_no_field))
        && cx.locator().locate(&target, |_| true).await.is_ok_and(|element| element.key == opener)
        && cx.tree.outline().line_of(field).is_some()
    {
        cx.refs.resolved.clear();
        let field = Target::Ref(cx.refs.bare(field));
        found = cx.locator().actionable(&field, Purpose::Type).await;
    }
    let Actionable { element, field, .. } = found?;
    match field.ok_or(Error::Stale)? {
        field if field.kind == FieldKind::Select => Err(Obstacle::IsList.of(&element.label)),
        field if field.read_only => Err(Obstacle::ReadOnly.of(&element.label)),
        field => Ok((element, *field)),
    }
}

fn focus_label(cx: &mut Context<'_>, field: Key, reading: &FieldReading) -> Option<Label> {
    cx.refs.label(cx.tree.outline(), Key { node: reading.focus?, ..field })
}
