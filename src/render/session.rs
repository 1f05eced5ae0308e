//! Answers about tabs, dialogs and sessions, rather than about a page.

use super::{Dialog, Facts, Handoff, Reply, joined};
use crate::browser::answer::{AnsweredDialog, HeldByPerson, Waiting};
use crate::browser::failure::{ClosedTab, OpenDialog};
use crate::browser::outcome::Verdict;
use crate::browser::tab::{Progress, TabName};
use crate::content::text::{clip, count, quote_clipped};

const MESSAGE_CHARS: usize = 1500;
const DEFAULT_TEXT_CHARS: usize = 200;

pub(super) fn waiting(waiting: &Waiting) -> Reply {
    let Waiting { page, dialog, is_elsewhere, progress } = waiting;
    let text = if *is_elsewhere {
        [held_up(dialog), progress.as_ref().map(batch_ended).unwrap_or_default()]
    } else {
        [open_dialog(dialog), progress.as_ref().map(batch_waits).unwrap_or_default()]
    };
    let facts = Facts {
        dialog: Some(dialog_facts(dialog)),
        steps_not_run: numbers_not_run(progress.as_ref()),
        ..Facts::default()
    };
    Reply { facts, ..Reply::text(joined(text, "\n")) }.with_verdict(Verdict::Waiting).on_page(page)
}

pub(super) fn open_dialog(OpenDialog { tab, dialog }: &OpenDialog) -> String {
    let mut said = match dialog.kind.as_str() {
        "beforeunload" => {
            "the page asks whether to leave it, as changes may be unsaved (beforeunload dialog)".into()
        }
        kind => format!("{kind} dialog {} is open", quote_clipped(&dialog.message, MESSAGE_CHARS)),
    };
    if !dialog.default_text.is_empty() {
        said += &format!(" with the text {}", quote_clipped(&dialog.default_text, DEFAULT_TEXT_CHARS));
    }
    format!("{said}. Tab {} waits until you answer with the dialog tool.", tab.id)
}

pub(super) fn held_up(open: &OpenDialog) -> String {
    format!("This tab is held up by tab_id={} {}, where the {}", open.tab.id, open.tab.url, open_dialog(open))
}

pub(super) fn dialog_facts(OpenDialog { tab, dialog }: &OpenDialog) -> Dialog {
    Dialog {
        tab_id: tab.id.clone(),
        kind: dialog.kind.clone(),
        message: clip(&dialog.message, MESSAGE_CHARS).into(),
        default_text: clip(&dialog.default_text, DEFAULT_TEXT_CHARS).into(),
    }
}

fn answer_word(accept: bool) -> &'static str {
    if accept { "accepted" } else { "dismissed" }
}

pub(super) fn dialog_answered(answered: &AnsweredDialog) -> String {
    format!("{} the {} dialog", answer_word(answered.accepted), answered.kind)
}

pub(super) fn dialog_planned(accept: bool) -> String {
    format!(
        "This engine cannot keep a dialog open, so none was answered. The next one will be {}: now do what opens it.",
        answer_word(accept)
    )
}

pub(super) fn numbers_not_run(progress: Option<&Progress>) -> Vec<usize> {
    progress.into_iter().flat_map(Progress::not_run).map(|(number, _)| number).collect()
}

/// `None` if every step has begun.
pub(super) fn steps_not_run(progress: &Progress) -> Option<String> {
    let mut steps = progress.not_run();
    let (first, tool) = steps.next()?;
    Some(
        steps.last().map_or(format!("step {first} ({tool})"), |(last, _)| format!("steps {first} to {last}")),
    )
}

fn step_under_way(progress: &Progress) -> String {
    match progress.step.checked_sub(1).and_then(|index| progress.tools.get(index)) {
        Some(tool) => format!("in step {} ({tool})", progress.step),
        None => "before its first step".into(),
    }
}

fn batch_waits(progress: &Progress) -> String {
    let rest =
        steps_not_run(progress).map(|steps| format!(" Not run yet: {steps}, which the answer sets going."));
    format!("The batch waits {}.{}", step_under_way(progress), rest.unwrap_or_default())
}

pub(super) fn batch_ended(progress: &Progress) -> String {
    let rest = steps_not_run(progress).map(|steps| format!(", so {steps} did not run"));
    format!("The batch ended {}{}.", step_under_way(progress), rest.unwrap_or_default())
}

pub(super) fn tab_list(tabs: &[TabName]) -> String {
    tabs.iter().map(|tab| format!("{} ({})", tab.id, tab.url)).collect::<Vec<_>>().join(", ")
}

pub(super) fn closed_tab(ClosedTab { tab, current }: &ClosedTab) -> String {
    let rest =
        current.as_ref().map_or("No tab is left.".into(), |id| format!("The current tab is now {id}."));
    format!("Tab {} ({}) has closed. {rest}", tab.id, tab.url)
}

pub(super) fn tab_closed_as_asked(ClosedTab { tab, current }: &ClosedTab) -> String {
    let rest = current.as_ref().map_or("no tab is left".into(), |id| format!("the current tab is now {id}"));
    format!("closed tab {} ({}); {rest}", tab.id, tab.url)
}

pub(super) fn session_closed(name: &str, tabs: &[String]) -> String {
    let ids = if tabs.is_empty() { String::new() } else { format!(": {}", tabs.join(", ")) };
    format!("closed session {} with {}{ids}", quote_clipped(name, 80), count(tabs.len(), "tab"))
}

pub(super) fn handoff(HeldByPerson { tab_id, message, link, has_window, waited }: HeldByPerson) -> Reply {
    let text = match (waited, &link) {
        (Some(waited), link) => {
            let link = link.as_ref().map(|link| format!("\nTheir link: {link}")).unwrap_or_default();
            format!("The person still has tab {tab_id} after {} s. Call wait again.{link}", waited.as_secs())
        }
        (None, link) => format!(
            "A person now has tab {tab_id}. Give them this link:\n{}\n{}Then call wait, which ends when they press Done.",
            link.as_deref().unwrap_or_default(),
            if has_window {
                "They can also work in the browser's window, and press Done at the link. "
            } else {
                ""
            }
        ),
    };
    let mut reply = Reply::text(text).with_verdict(Verdict::Waiting);
    reply.facts.handoff = link.filter(|_| waited.is_none()).map(|link| Handoff { link, message });
    reply
}
