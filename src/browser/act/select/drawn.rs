//! A list that the page draws itself, which is opened and clicked as a person would.

use crate::browser::act::{Click, Context, Spot, Typing, click, type_text};
use crate::browser::failure::{Cause, Obstacle, Result};
use crate::browser::locate::{Element, Target};
use crate::browser::outcome::{Action, Deed, Finding, Pace, Scope, Shortfall};
use crate::browser::page::{Look, Reach};
use crate::content::text::fold;
use crate::content::tree::{Key, Line, Outline};
use crate::engine::States;
use crate::error::Error;
use crate::policy::secrets::Secrets;

fn is_option(line: &Line) -> bool {
    matches!(line.role.as_str(), "option" | "radio" | "treeitem") || line.role.starts_with("menuitem")
}

pub(super) async fn select(
    cx: &mut Context<'_>,
    list: Element,
    values: &[String],
    secrets: &Secrets,
) -> Result<Action> {
    if values.is_empty() {
        return Err(Error::Input("values is empty. Name the options to choose.".into()).into());
    }
    let action = Action::new(cx.baseline_for_steps().await?, Deed::Selected(values.into()), cx.pace);
    let action = Action { scope: Scope::Steps, target: Some(list.label.clone()), ..action };
    let inputs = cx.tree.tab().read(|facts| facts.inputs);
    let moves = &mut Context::new(cx.tree, cx.refs, Pace::Patient);
    for (done, value) in values.iter().enumerate() {
        match click_option(moves, &list, value, done > 0, secrets).await {
            Ok(None) => {}
            Ok(Some(shortfall)) => return Ok(action.missed(shortfall)),
            Err(failure) if moves.tree.tab().read(|facts| facts.inputs == inputs) => return Err(failure),
            Err(mut failure) => match *failure.cause {
                Cause::Refusal(refusal) => {
                    return Ok(action.missed(Shortfall::MoveRefused(Box::new(refusal))));
                }
                other => {
                    *failure.cause = other;
                    return Err(failure);
                }
            },
        }
    }
    Ok(action.reached())
}

fn shortfall_of(action: Action) -> Option<Shortfall> {
    let Finding::Missed(shortfall) = action.finding else { return None };
    Some(Shortfall::MoveFailed(action.target, Box::new(shortfall)))
}

/// A list as it was before it was opened, which tells its options from the rest of the page.
struct Unopened<'a> {
    outline: &'a Outline,
    key: Key,
    was_open: bool,
    holds_options: bool,
}

impl Unopened<'_> {
    fn offered<'a>(&self, now: &'a Outline) -> Vec<&'a Line> {
        let inside = now.spans.get(&self.key).cloned().unwrap_or_default();
        let is_offered = |(at, line): &(usize, &Line)| {
            if self.holds_options {
                return inside.contains(at) && is_option(line);
            }
            line.key != self.key
                && (!self.outline.spans.contains_key(&line.key) || (self.was_open && is_option(line)))
        };
        let mut lines: Vec<_> =
            now.lines.iter().enumerate().filter(is_offered).map(|(_, line)| line).collect();
        if lines.iter().any(|line| is_option(line)) {
            lines.retain(|line| is_option(line));
        }
        lines
    }

    fn find<'a>(&self, now: &'a Outline, value: &str) -> Option<&'a Line> {
        let lines = self.offered(now);
        let exact = lines.iter().find(|line| line.name == value);
        exact.or_else(|| lines.iter().find(|line| fold(&line.name) == fold(value))).copied()
    }
}

async fn click_option(
    cx: &mut Context<'_>,
    list: &Element,
    value: &str,
    adding: bool,
    secrets: &Secrets,
) -> Result<Option<Shortfall>> {
    cx.tree.refresh(Look::reaching(Reach::Whole)).await?;
    let before = cx.tree.outline().clone();
    let own = before.line_of(list.key);
    let span = before.spans.get(&list.key).cloned().unwrap_or_default();
    let unopened = Unopened {
        outline: &before,
        key: list.key,
        was_open: own.is_some_and(|line| line.states.contains(States::EXPANDED)),
        holds_options: before.lines[span].iter().any(is_option),
    };
    let opener = Target::Ref(match own {
        Some(line) => cx.refs.show(line),
        None => cx.refs.bare(list.key),
    });
    if !unopened.was_open && !unopened.holds_options {
        if let Some(shortfall) =
            shortfall_of(click(cx, Spot::Target(opener.clone()), Click::default()).await?)
        {
            return Ok(Some(shortfall));
        }
        // Opening a list may reword it, which is no reason to refuse its ref.
        cx.tree.outline().line_of(list.key).map(|line| cx.refs.show(line));
    }
    let offered = unopened.offered(cx.tree.outline()).iter().map(|line| line.name.clone()).collect();
    if unopened.find(cx.tree.outline(), value).is_none() && own.is_some_and(|line| line.role != "button") {
        // A list that takes no filter text refuses it, and then has no such option either.
        let _ =
            type_text(cx, Some(opener), Typing { text: value.into(), ..Typing::default() }, secrets).await;
    }
    let outline = cx.tree.outline().clone();
    let Some(option) = unopened.find(&outline, value) else {
        return Err(Obstacle::OptionNotOffered { wanted: value.into(), offered }.of(&list.label));
    };
    let multiple = option.parent.is_some_and(|at| outline.lines[at].states.contains(States::MULTIPLE));
    if (multiple || unopened.holds_options) && option.states.intersects(States::SELECTED | States::CHECKED) {
        return Ok(None);
    }
    let keep_others =
        if adding && unopened.holds_options { vec!["ControlOrMeta".into()] } else { Vec::new() };
    let option = Spot::Target(Target::Ref(cx.refs.show(option)));
    Ok(shortfall_of(click(cx, option, Click::default().with_modifiers(&keep_others)?).await?))
}
