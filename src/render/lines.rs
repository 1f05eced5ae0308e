//! One line of a tree as text. Whatever the page wrote is quoted.

use std::fmt::Write;

use crate::browser::tab::PageInfo;
use crate::content::text::{count, quote_clipped};
use crate::content::tree::{ChangeKind, Label, Line, Listed};
use crate::engine::{Role, States};

pub const VALUE_CHARS: usize = 200;
const NAME_CHARS: usize = 300;
const LABEL_CHARS: usize = 60;
/// For the target of an action, which the agent has just named.
const TARGET_CHARS: usize = 40;
const OPTIONS_SHOWN: usize = 12;
/// Deeper lines are not indented further.
const MAX_INDENT: usize = 16;

pub fn status_line(page: &PageInfo) -> String {
    let status = page.status.map(|status| format!(" {status}")).unwrap_or_default();
    format!("tab_id={}{status} {} {}", page.tab_id, quote_clipped(&page.title, 200), page.url)
}

/// For a page whose title and HTTP status have been told.
pub fn short_status_line(page: &PageInfo) -> String {
    format!("tab_id={} {}", page.tab_id, page.url)
}

fn head(role: Role, name: &str, guessed: bool, reference: Option<u64>, name_chars: usize) -> String {
    let mut out = role.to_string();
    let gap = |out: &str| if out.is_empty() { "" } else { " " };
    if !name.is_empty() || (role == Role::Plain && reference.is_none()) {
        out += gap(&out);
        out += if guessed { "~" } else { "" };
        out += &quote_clipped(name, name_chars);
    }
    if let Some(number) = reference {
        let _ = write!(out, "{}[e{number}]", gap(&out));
    }
    out
}

/// Role, name and ref.
pub fn label(label: &Label) -> String {
    head(label.role, &label.name, label.guessed, label.reference, LABEL_CHARS)
}

pub fn target(label: &Label) -> String {
    head(label.role, &label.name, label.guessed, label.reference, TARGET_CHARS)
        + &if label.shows_row { row_suffix(label) } else { String::new() }
}

/// ` in row "…"`, if the row says more than the element does.
pub fn row_suffix(label: &Label) -> String {
    let row = label.row.as_ref().filter(|row| **row != label.name);
    row.map(|row| format!(" in row {}", quote_clipped(row, 48))).unwrap_or_default()
}

pub fn line(line: &Line, reference: Option<u64>, value_chars: usize) -> String {
    line_named(line, &line.name, reference, value_chars)
}

/// With `name` in place of its own.
pub fn line_named(line: &Line, name: &str, reference: Option<u64>, value_chars: usize) -> String {
    let name_chars = if line.actionable && line.pieces.is_empty() { NAME_CHARS } else { usize::MAX };
    let mut out = head(line.role, name, line.is_guessed(), reference, name_chars);
    if !line.title.is_empty() {
        let _ = write!(out, " title={}", quote_clipped(&line.title, LABEL_CHARS));
    }
    if line.level > 0 {
        let _ = write!(out, " level={}", line.level);
    }
    if !line.value.is_empty() {
        let _ = write!(out, " value={}", quote_clipped(&line.value, value_chars));
    }
    out.extend(all_states(line).map(|word| format!(" {word}")));
    if !line.options.is_empty() {
        let shown: Vec<_> =
            line.options.iter().take(OPTIONS_SHOWN).map(|option| quote_clipped(option, 60)).collect();
        let _ = write!(out, " options=[{}", shown.join(","));
        if line.options.len() > OPTIONS_SHOWN {
            let _ = write!(out, ",+{}", line.options.len() - OPTIONS_SHOWN);
        }
        out.push(']');
    }
    if !line.note.is_empty() {
        let _ = write!(out, " ({})", line.note);
    }
    out
}

fn state_words(states: States) -> impl Iterator<Item = String> {
    states.iter_names().map(|(name, _)| name.to_lowercase())
}

/// Those that are guessed are marked.
pub fn all_states(line: &Line) -> impl Iterator<Item = String> {
    state_words(line.states).chain(line.drawn.iter().map(|state| format!("~{state}")))
}

/// What stands before a line's text.
pub fn prefix(change: Option<ChangeKind>, depth: usize) -> String {
    let mark = match change {
        None => "",
        Some(ChangeKind::Added) => "+ ",
        Some(ChangeKind::Changed) => "~ ",
        Some(ChangeKind::Moved) => "> ",
        Some(ChangeKind::Removed) => "- ",
    };
    mark.to_owned() + &"  ".repeat(depth.min(MAX_INDENT))
}

pub fn listed(listed: &Listed) -> String {
    match listed {
        Listed::Line(line) => prefix(line.change, line.depth) + &line.text,
        Listed::ModalEnd => "(The modal dialog above covers the page below: close it first.)".into(),
        Listed::More { lines, offset } => {
            let amount = lines.map_or("more".into(), |lines| count(lines, "more line"));
            format!("… {amount}: snapshot offset={offset}, or search with query")
        }
        Listed::Fold(text) => text.clone(),
    }
}

pub fn listing(lines: &[Listed]) -> String {
    lines.iter().map(listed).collect::<Vec<_>>().join("\n")
}
