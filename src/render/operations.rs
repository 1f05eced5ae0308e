//! What an action did, and how it fell short, in words.

use super::failure::refusal;
use super::lines::{self, label};
use crate::browser::failure::Alteration;
use crate::browser::outcome::{
    FieldContent, Movement, Operation, PickerStop, Place, ScrollMove, Shortfall, Stay, Withheld,
};
use crate::browser::page::replies::{DropPosition, ScrollPosition, Toggle, ToggleState};
use crate::content::text::{clip, count, quote_clipped};
use crate::content::tree::Label;
use crate::engine::{Button, Point};

const OPTIONS_LISTED: usize = 40;
pub(super) const AFTER_ALTERATION: &str = "Type another value, or go on if that one will do.";

pub(super) fn operation(operation: &Operation, target: Option<&Label>) -> String {
    let after =
        |word: &str| target.map(|target| format!(" {word} {}", lines::target(target))).unwrap_or_default();
    let target = target.map(lines::target).unwrap_or_default();
    match operation {
        Operation::Nothing => String::new(),
        Operation::Clicked { button, count, at } => {
            let verb = match (button, count) {
                (Button::Right, _) => "right-clicked",
                (Button::Middle, _) => "middle-clicked",
                (Button::Left, 1) => "clicked",
                (Button::Left, 2) => "double-clicked",
                (Button::Left, _) => "triple-clicked",
            };
            match at {
                Some(point) => format!("{verb} at {}{}", coordinates(*point), after("on")),
                None => format!("{verb} {target}"),
            }
        }
        Operation::AlreadyInState(toggle, state) => {
            format!("{target} is already {}; nothing changed", state_word(*toggle, *state))
        }
        Operation::Hovered { at: Some(point) } => {
            format!("hovered at {}{}", coordinates(*point), after("over"))
        }
        Operation::Hovered { at: None } => format!("hovered over {target}"),
        Operation::Pressed { key, count: 1 } => format!("pressed {key}{}", after("in")),
        Operation::Pressed { key, count } => format!("pressed {key} {count} times{}", after("in")),
        Operation::ValueSet => format!("set {target}"),
        Operation::SelectedText(text) => format!("selected the text {} in {target}", quote_clipped(text, 80)),
        Operation::Typed { cleared, submitted } => {
            let verb = if *cleared { "cleared" } else { "typed into" };
            format!("{verb} {target}{}", if *submitted { " and pressed Enter" } else { "" })
        }
        Operation::Selected(values) => format!("selected {} in {target}", options(values)),
        Operation::Uploaded { files } => format!("gave {} to {target}", count(*files, "file")),
        Operation::Dragged { from, position, to } => {
            let place = match position {
                DropPosition::Onto => "onto",
                DropPosition::Before => "before",
                DropPosition::After => "after",
            };
            let source = from.map_or(target, |point| format!("from {}", coordinates(point)));
            match to {
                Place::Element(destination) => format!("dragged {source} {place} {}", label(destination)),
                Place::Point(point) => format!("dragged {source} to {}", coordinates(*point)),
            }
        }
        Operation::Scrolled { moved, position } => {
            let position = position.map(scroll_position).unwrap_or_default();
            match moved {
                ScrollMove::ToTarget => format!("scrolled to {target}{position}"),
                ScrollMove::Pixels(distance) => format!("scrolled {distance} px{position}"),
                ScrollMove::AtEnd => format!("could not scroll further{position}"),
                ScrollMove::Unmeasured => {
                    format!("the page kept its position, and drew other content{position}")
                }
                ScrollMove::Wheel => format!("turned the wheel, as nothing here has a scroll bar{position}"),
                ScrollMove::Simulated => {
                    "the page was told of a scroll, but this engine has no layout, so there is no position"
                        .into()
                }
            }
        }
        Operation::Navigated(Movement::Opened { url }) => format!("opened {}", clip(url, 200)),
        Operation::Navigated(Movement::Back) => "went back".into(),
        Operation::Navigated(Movement::Forward) => "went forward".into(),
        Operation::Navigated(Movement::Reloaded) => "reloaded".into(),
        Operation::Stayed(why) => stay(*why).into(),
        Operation::Paused(time) => format!("waited {:.1} s", time.as_secs_f64()),
        Operation::ConditionsHeld { after } => format!("it holds, after {:.1} s", after.as_secs_f64()),
    }
}

pub(super) fn shortfall(missed: &Shortfall, target: Option<&Label>) -> String {
    let target = target.map(label).unwrap_or_default();
    let enter = |withheld: bool| if withheld { " Enter was not pressed." } else { "" };
    match missed {
        Shortfall::Differs(difference, seen) => super::flow::differs(difference, seen),
        Shortfall::Unsent(unsent) => super::approval::unsent(unsent),
        Shortfall::ClickIntercepted => format!("Something came in front of {target}, and got the click."),
        Shortfall::MovedBeforeRelease => format!(
            "{target} got the press but not the click, as it moved or was replaced before the release. If the press did not do what you wanted, click again."
        ),
        Shortfall::ClickLost => format!("{target} did not get the click. Try again."),
        Shortfall::WrongState(toggle, state) => {
            format!("{target} was clicked, but is still {}.", state_word(*toggle, *state))
        }
        Shortfall::ValueAltered(altered, withheld) => {
            let withheld = match withheld {
                Withheld::Nothing => String::new(),
                Withheld::Click => " The press was sent, but the click was kept from the page.".into(),
                Withheld::Enter => enter(true).into(),
                Withheld::Submission => " Enter was pressed, but no form was submitted.".into(),
            };
            format!("{}{withheld} {AFTER_ALTERATION}", alteration(altered))
        }
        Shortfall::FocusMoved { to, holds, enter_withheld } => format!(
            "The page moved the focus to {}, and nothing was typed there. {target} holds {}.{}",
            focus(to.as_ref()),
            field_content(holds),
            enter(*enter_withheld)
        ),
        Shortfall::TextNotTaken { holds, enter_withheld } => {
            format!(
                "{target} did not take the text as typed: it holds {}.{}",
                field_content(holds),
                enter(*enter_withheld)
            )
        }
        Shortfall::SelectionReverted(now) => format!("The page put {target} back to {}.", options(now)),
        Shortfall::SwitchedOff(labels) => format!(
            "The page no longer shows {}. It may have been chosen already, so that the click switched it off.",
            options(labels)
        ),
        Shortfall::NotChosen { missing, applied } if applied.is_empty() => {
            format!("{target} did not take the choice of {}.", options(missing))
        }
        Shortfall::NotChosen { missing, applied } => {
            format!(
                "{target} did not keep the choice of {}. It has chosen {}.",
                options(missing),
                options(applied)
            )
        }
        Shortfall::ValueNotReached { holds } => {
            format!("{target} did not take that value: it holds {}.", quote_clipped(holds, 80))
        }
        Shortfall::NotPicked { stop, holds } => {
            let why = match stop {
                PickerStop::NotOpened => "was clicked, and opened no calendar or clock that can be read",
                PickerStop::NoDate => "has a picker that did not come to offer that date",
                PickerStop::NoTime => "has a picker that does not offer that time",
            };
            format!("{target} {why}. It holds {}.", quote_clipped(holds, 80))
        }
        Shortfall::EnterNotPressed => {
            format!("{target} has the value from its picker. Enter was not pressed: click what sends it.")
        }
        Shortfall::PickerGone => {
            format!("{target} left the page while its picker was used, so it could not be read back.")
        }
        Shortfall::NoEditor => format!("{target} was double-clicked, and opened no field."),
        Shortfall::NotConfirmed { clicked, buttons } => format!(
            "Clicked {}, but {target} does not show that yet. What it opened is still open, with {}: finish there.",
            options(clicked),
            options(buttons)
        ),
        Shortfall::TextNotReached { text, is_at_end: true } => {
            format!("Scrolled to the end, and {} did not come.", quote_clipped(text, 80))
        }
        Shortfall::TextNotReached { text, is_at_end: false } => {
            format!(
                "{} has not come yet, and the time is up. Call this again to go on.",
                quote_clipped(text, 80)
            )
        }
        Shortfall::WrongPlace { after } => match after.as_deref() {
            None => format!(
                "{target} was dragged there, but the page did not put it into that list. If it must be held first, give hold_ms."
            ),
            Some("") => format!("{target} did not land there: it stands first in the list."),
            Some(words) => {
                format!("{target} did not land there: it stands after {}.", quote_clipped(words, 80))
            }
        },
        Shortfall::WrongSelection(text) => {
            format!("The page changed the selection in {target} to {}.", quote_clipped(text, 100))
        }
        Shortfall::ScrollUndone => "The page scrolled back to where it was.".into(),
        Shortfall::DownloadLost => "A download was lost, so there is no file.".into(),
        Shortfall::NoFileChooser => {
            format!(
                "Nothing was uploaded: {target} opened no file chooser when it was clicked, and takes no dropped files."
            )
        }
        Shortfall::TakesOneFile { given } => takes_one_file(&target, *given),
        Shortfall::TakesOneFolder => takes_one_folder(&target),
        Shortfall::NoPage(why) => format!("That address gave no page to read.\n{}", stay(*why)),
        Shortfall::MoveRefused(why) => {
            let said = refusal(why);
            let rest = said.strip_prefix("Nothing was ").and_then(|rest| rest.split_once([':', '.']));
            rest.map_or(said.clone(), |(_, rest)| format!("It stopped halfway:{rest}"))
        }
        Shortfall::MoveFailed(target, why) => shortfall(why, target.as_ref()),
    }
}

pub(super) fn takes_one_file(target: &str, given: usize) -> String {
    format!("Nothing was uploaded: {target} takes one file, not {given}.")
}

pub(super) fn takes_one_folder(target: &str) -> String {
    format!("Nothing was uploaded: {target} takes one folder.")
}

pub(super) fn focus(element: Option<&Label>) -> String {
    element.map_or("something else".into(), label)
}

pub(super) fn field_content(content: &FieldContent) -> String {
    let cut = content
        .cut_from
        .map(|of| format!(" (cut to {} of {of} characters)", content.chars))
        .unwrap_or_default();
    match &content.text {
        _ if content.chars == 0 => "nothing".into(),
        None => format!("a different text{cut}"),
        Some(text) => format!("{}{cut}", quote_clipped(text, 300)),
    }
}

pub(super) fn options(names: &[String]) -> String {
    let shown: Vec<_> = names.iter().take(OPTIONS_LISTED).map(|name| quote_clipped(name, 60)).collect();
    match names.len() - shown.len() {
        _ if shown.is_empty() => "none".into(),
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

pub(super) fn alteration(Alteration { field, texts }: &Alteration) -> String {
    let field = field.as_ref().map_or("a field that was typed into".into(), label);
    match texts {
        Some([was, now]) => {
            format!(
                "The page changed {field} from {} to {}.",
                quote_clipped(was, 100),
                quote_clipped(now, 100)
            )
        }
        None => format!("The page changed the text in {field}."),
    }
}

fn state_word(toggle: Toggle, state: ToggleState) -> &'static str {
    match (toggle, state) {
        (_, ToggleState::On) => toggle.name(),
        (Toggle::Checked, ToggleState::Off) => "unchecked",
        (Toggle::Expanded, ToggleState::Off) => "collapsed",
        (_, ToggleState::Mixed) => "mixed",
        (_, ToggleState::Several | ToggleState::Unknown) => "in an unknown state",
    }
}

fn stay(why: Stay) -> &'static str {
    match why {
        Stay::Declined => "stayed on the page",
        Stay::Download => "that address is a download",
        Stay::SameAddress => "the address is the same",
    }
}

fn coordinates(Point { x, y }: Point) -> String {
    format!("({x}, {y})")
}

pub(super) fn scroll_position(ScrollPosition { at, most, sideways }: ScrollPosition) -> String {
    // A chat that starts at its bottom, or a page that runs from the right, counts backwards.
    let (axis, start, end, ahead) = match (sideways, at < 0) {
        (true, false) => ("x", "left edge", "right edge", "to the right"),
        (true, true) => ("x", "right edge", "left edge", "to the left"),
        (false, false) => ("y", "top", "bottom", "below"),
        (false, true) => ("y", "bottom", "top", "above"),
    };
    let rest = match most - at.abs() {
        _ if most == 0 => return String::new(),
        ..=1 => format!("at the {end}, no more {ahead}"),
        left if at == 0 => format!("at the {start}, {left} px more {ahead}"),
        left => format!("{left} px more {ahead}"),
    };
    format!(": {axis}={at} of {most}, {rest}")
}
