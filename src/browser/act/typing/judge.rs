//! Compares what a field holds with what was typed.

use crate::browser::outcome::FieldContent;
use crate::browser::page::field::{Field, FieldKind, FieldReading};
use crate::content::typed_text::{
    has_moved_beside, has_same_lines, is_formatted_by_shortcuts, is_reformatted, shows_end, shows_only,
    times_shown,
};

/// What a field must hold.
#[derive(Default)]
pub struct TextGoal {
    pub before: String,
    pub typed: String,
    /// The text comes after what was there.
    pub append: bool,
    /// The field takes keys as input to a program, which may or may not show them.
    pub consumes_keys: bool,
}

#[derive(Debug, PartialEq)]
pub enum Typed {
    AsWanted,
    /// The field holds the text in another form, or has moved it beside itself.
    Formatted,
    /// The part that an editor draws is right.
    RightInPart,
    /// The keys were taken, and nothing shows them.
    Unreadable,
    FocusMoved,
    NotTaken,
}

/// Editors keep blank lines and spaces in ways of their own. Indentation counts.
fn lines_of(text: &str) -> Vec<String> {
    let plain = text.replace('\u{a0}', " ").replace(['\u{200b}', '\u{feff}'], "");
    plain.lines().map(str::trim_end).filter(|line| !line.is_empty()).map(String::from).collect()
}

impl TextGoal {
    pub fn wanted(&self) -> String {
        if self.append { format!("{}{}", self.before, self.typed) } else { self.typed.clone() }
    }

    /// How the field holds the text, if it does.
    pub fn taken(&self, field: &Field, reading: &FieldReading) -> Option<Typed> {
        let (shown, wanted) = (reading.text.as_str(), self.wanted());
        let is_new = || {
            self.typed.lines().all(|line| {
                times_shown(shown, line) > times_shown(&self.before, line)
                    || (shown != self.before && shows_end(shown, line))
            })
        };
        let is_right_in_part = || {
            reading.partial && shows_end(shown, &self.typed) && (self.append || shows_only(shown, &wanted))
        };
        match field.kind {
            _ if self.consumes_keys => is_new().then_some(Typed::AsWanted),
            FieldKind::Editor | FieldKind::HiddenInput if lines_of(shown) == lines_of(&wanted) => {
                Some(Typed::AsWanted)
            }
            FieldKind::Editor | FieldKind::HiddenInput if is_right_in_part() => Some(Typed::RightInPart),
            // Its lines may wrap, and it may draw a prompt or a status bar.
            FieldKind::HiddenInput => {
                let keeps_old = !self.append
                    && !self.before.is_empty()
                    && times_shown(shown, &self.before) > times_shown(&wanted, &self.before);
                let is_there = if self.append { is_new() } else { times_shown(shown, &wanted) > 0 };
                let has_closers =
                    [')', ']', '}'].iter().any(|&c| shown.matches(c).count() > wanted.matches(c).count());
                // The key that told it from a terminal must have gone with the old text.
                let doubled: String = wanted.trim_start().chars().take(1).chain(wanted.chars()).collect();
                let keeps_probe =
                    !self.append && times_shown(shown, &doubled) > times_shown(&self.before, &doubled);
                (is_there && !keeps_old && !has_closers && !keeps_probe).then_some(Typed::AsWanted)
            }
            FieldKind::Editor => {
                let is_formatted = has_same_lines(shown, &wanted)
                    || (reading.formatted && is_formatted_by_shortcuts(shown, &wanted));
                is_formatted.then_some(Typed::Formatted)
            }
            _ if shown == wanted => Some(Typed::AsWanted),
            // No other form of a password is the same password.
            _ if field.input_type == "password" => None,
            _ => {
                let own = shown.strip_suffix(&reading.completion).unwrap_or(shown);
                let is_formatted = [shown, own].iter().any(|shown| is_reformatted(shown, &wanted))
                    || has_moved_beside(shown, &reading.beside, &wanted);
                is_formatted.then_some(Typed::Formatted)
            }
        }
    }

    /// Whether Enter would send what was typed.
    pub fn is_fit_to_submit(&self, field: &Field, reading: &FieldReading) -> bool {
        !matches!(self.judge(field, reading), Typed::FocusMoved | Typed::NotTaken)
            && (reading.held || reading.fields > 1)
    }

    pub fn judge(&self, field: &Field, reading: &FieldReading) -> Typed {
        match self.taken(field, reading) {
            Some(taken) => taken,
            None if reading.lost || !reading.held => Typed::FocusMoved,
            None if self.consumes_keys && reading.text == self.before => Typed::Unreadable,
            None if field.kind == FieldKind::HiddenInput
                && !field.scripted
                && reading.text.is_empty()
                && self.before.is_empty() =>
            {
                Typed::Unreadable
            }
            None => Typed::NotTaken,
        }
    }

    pub fn content(&self, field: &Field, reading: &FieldReading) -> FieldContent {
        let wanted = self.wanted();
        let (chars, of) = (reading.text.chars().count(), wanted.chars().count());
        FieldContent {
            text: (!field.secret).then(|| reading.text.clone()),
            chars,
            cut_from: (wanted.starts_with(&reading.text) && chars < of).then_some(of),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judged(kind: FieldKind, goal: &TextGoal, shown: &str, partial: bool) -> Typed {
        let reading = FieldReading { text: shown.into(), held: true, partial, ..FieldReading::default() };
        goal.judge(&Field { kind, ..Field::default() }, &reading)
    }

    #[test]
    fn an_editor_must_drop_its_old_text_and_add_nothing() {
        let goal = TextGoal { before: "old".into(), typed: "f(\n  a)".into(), ..TextGoal::default() };
        for kind in [FieldKind::Editor, FieldKind::HiddenInput] {
            assert_eq!(judged(kind, &goal, "f(\n  a)\n", false), Typed::AsWanted);
            assert_eq!(judged(kind, &goal, "  a)", true), Typed::RightInPart);
            for shown in ["oldf(\n  a)", "ff(\n  a)", "f(\n  a))", "  a)", "old"] {
                assert_eq!(judged(kind, &goal, shown, false), Typed::NotTaken, "{shown}");
            }
        }
    }

    #[test]
    fn a_terminal_echoes_the_text_or_nothing() {
        let goal =
            TextGoal { before: "$ ls\n$".into(), typed: "ls".into(), consumes_keys: true, append: false };
        let verdicts = ["$ ls\n$ ls", "$ ls\n$", "$ ls\n$ l"]
            .map(|shown| judged(FieldKind::HiddenInput, &goal, shown, false));
        assert_eq!(verdicts, [Typed::AsWanted, Typed::Unreadable, Typed::NotTaken]);
    }
}
