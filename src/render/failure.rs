//! Why a call did not do what was asked, in words: what happened, then what to do next.

use super::caveats::but;
use super::lines::{label, row_suffix};
use super::operations::{AFTER_ALTERATION, alteration, focus, options, takes_one_file, takes_one_folder};
use super::session::{
    batch_ended, closed_tab, dialog_facts, held_up, numbers_not_run, open_dialog, tab_list,
};
use super::{Facts, Reply, joined};
use crate::browser::failure::{Cause, Failure, Interruption, Obstacle, Refusal, Stall, Unmet};
use crate::browser::outcome::Verdict;
use crate::content::text::{clip, count, quote_clipped};
use crate::content::tree::Label;

pub(super) fn reply(failure: &Failure, has_verdict: bool) -> Reply {
    let missed_goal =
        failure.after_input || matches!(*failure.cause, Cause::Interruption(Interruption::Unmet { .. }, _));
    let mut facts = Facts {
        verdict: has_verdict.then_some(if missed_goal { Verdict::Failed } else { Verdict::Refused }),
        kind: Some(failure.kind()),
        page: failure.page.as_deref().map(Into::into),
        ..Facts::default()
    };
    let text = match &*failure.cause {
        Cause::Error(error) => error.to_string(),
        Cause::Refusal(why) => {
            add_facts(why, &mut facts);
            refusal(why)
        }
        Cause::Interruption(why, progress) => {
            facts.steps_not_run = numbers_not_run(progress.as_ref());
            if let Interruption::HeldUp(open) = why {
                facts.dialog = Some(dialog_facts(open));
            }
            joined([interruption(why)].into_iter().chain(progress.as_ref().map(batch_ended)), "\n")
        }
    };
    Reply { facts, ..Reply::text(text) }
}

fn add_facts(refusal: &Refusal, facts: &mut Facts) {
    let (target, candidates): (_, Vec<_>) = match refusal {
        Refusal::RefGone { nearest: offered, .. }
        | Refusal::NoSuchName { nearest: offered, .. }
        | Refusal::NoSuchPlace { nearest: offered, .. }
        | Refusal::NotAmong { candidates: offered, .. }
        | Refusal::NotAsDescribed { candidates: offered, .. }
        | Refusal::AmbiguousName { candidates: offered, .. }
        | Refusal::AmbiguousSelector { candidates: offered, .. } => (None, offered.iter().collect()),
        Refusal::RefChanged { now, elsewhere, .. } => (Some(now), elsewhere.iter().collect()),
        Refusal::Target(target, Obstacle::Covered { cover, controls }) => {
            (Some(target), cover.iter().chain(controls).collect())
        }
        Refusal::Target(target, _) => (Some(target), Vec::new()),
        Refusal::DisabledAt { target, .. } => (target.as_ref(), Vec::new()),
        Refusal::ValueAltered(altered) => (None, altered.field.iter().collect()),
        Refusal::DialogOpen(open) => return facts.dialog = Some(dialog_facts(open)),
        _ => return,
    };
    facts.target = target.map(Into::into);
    facts.candidates = candidates.into_iter().map(Into::into).collect();
}

/// One under the other, with their rows.
fn list<'a>(labels: impl IntoIterator<Item = &'a Label>, indent: &str) -> String {
    labels.into_iter().map(|one| format!("\n{indent}{}{}", label(one), row_suffix(one))).collect()
}

fn suggest(nearest: &[Label]) -> String {
    if nearest.is_empty() {
        " Take a snapshot to see what is there.".into()
    } else {
        format!(" Nearest:{}", list(nearest, "  "))
    }
}

pub(super) fn refusal(refusal: &Refusal) -> String {
    match refusal {
        Refusal::UnknownRef { number, was_given, tab_id } => {
            let why = if *was_given {
                "belongs to another tab, or to a page long left"
            } else {
                "has not been given out"
            };
            format!("Ref e{number} {why}. Take a snapshot of this tab ({tab_id}) for its refs.")
        }
        Refusal::BareRefGone { number } => format!("Ref e{number} is gone from the page. Take a snapshot."),
        Refusal::RefGone { number, was, page_was_left, nearest } => {
            let why = if *page_was_left {
                "belongs to a page that has been left"
            } else {
                "is no longer on the page"
            };
            format!("Nothing was done: ref e{number} ({}) {why}.{}", label(was), suggest(nearest))
        }
        Refusal::RefChanged { number, was, now, elsewhere } => {
            let row =
                was.row.as_ref().map(|row| format!(" in row {}", quote_clipped(row, 80))).unwrap_or_default();
            let moved = if elsewhere.is_empty() {
                String::new()
            } else {
                format!("\nWhat you saw is now:{}", list(elsewhere, "  "))
            };
            format!(
                "Nothing was done: ref e{number} was {}{row}, and now reads:{}{moved}",
                label(was),
                list([now], "  ")
            )
        }
        Refusal::NoSuchName { name, nearest, caveats } => {
            format!(
                "Nothing on the page has the name {}.{}{}",
                quote_clipped(name, 80),
                but(caveats),
                suggest(nearest)
            )
        }
        Refusal::NoSuchPlace { words, nearest, caveats } => {
            format!(
                "No row, card or section has the words {}.{}{}",
                quote_clipped(words, 80),
                but(caveats),
                suggest(nearest)
            )
        }
        Refusal::NoSelectorMatch { selector, caveats } => {
            format!(
                "Nothing matches the selector {}.{} Take a snapshot and use a ref.",
                quote_clipped(selector, 200),
                but(caveats)
            )
        }
        Refusal::NotAmong { within, nth, total, are_elsewhere, candidates } => {
            let nth = nth.map(|nth| format!(" number {nth}")).unwrap_or_default();
            let place = within
                .as_ref()
                .map(|words| format!(" within {}", quote_clipped(words, 80)))
                .unwrap_or_default();
            let matches = if *are_elsewhere { "Elsewhere it matches" } else { "It matches" };
            let others = total
                .map_or("Nearest there".into(), |total| format!("{matches} {}", count(total, "element")));
            format!("There is no match{nth}{place}. {others}:{}", list(candidates, "  "))
        }
        Refusal::PersonHasTab { tab_id } => {
            format!(
                "Nothing was done: a person has tab {tab_id}. Call wait, which ends when they press Done, or work in another tab."
            )
        }
        Refusal::NotAsDescribed { total: 0, candidates, caveats, .. } => {
            format!("Its target is not on the page.{}{}", but(caveats), suggest(candidates))
        }
        Refusal::NotAsDescribed { total, of, candidates, .. } => {
            format!(
                "Its target fits {}, not {}:{}",
                count(*total, "element"),
                of.unwrap_or(1),
                list(candidates, "  ")
            )
        }
        Refusal::AmbiguousName { name, total, candidates } => {
            format!(
                "name {} matches {total} elements. Use one's ref, within or nth:{}",
                quote_clipped(name, 80),
                list(candidates, "  ")
            )
        }
        Refusal::AmbiguousSelector { selector, total, candidates } => format!(
            "selector {} matches {total} elements. Use one's ref, within or nth:{}",
            quote_clipped(selector, 200),
            list(candidates, "  ")
        ),
        Refusal::Target(target, why) => obstacle(&label(target), why),
        Refusal::DisabledAt { point, target } => {
            let on = target.as_ref().map(|target| format!(" on {}", label(target))).unwrap_or_default();
            format!("Nothing was done: ({}, {}) is{on}, which is disabled.", point.x, point.y)
        }
        Refusal::ValueAltered(altered) => {
            format!("Nothing was done. {} {AFTER_ALTERATION}", alteration(altered))
        }
        Refusal::NoEarlierPage => "There is no earlier page in this tab's history.".into(),
        Refusal::NoLaterPage => "There is no later page in this tab's history.".into(),
        Refusal::DialogOpen(open) => format!("Nothing was done: {}", open_dialog(open)),
        Refusal::NoDialog { tab_id } => format!("No dialog is open in tab {tab_id}."),
        Refusal::StepOpenedNoDialog => "The step before opened no dialog.".into(),
    }
}

fn obstacle(target: &str, obstacle: &Obstacle) -> String {
    let not_done = |why: &str| format!("Nothing was done: {target} {why}");
    let not_typed = |why: &str| format!("Nothing was typed: {target} {why}");
    let not_selected = |why: String| format!("Nothing was selected: {target} {why}.");
    match obstacle {
        Obstacle::Covered { cover, controls } => not_done(&format!(
            "is covered. Dismiss the cover first:{}{}",
            list(cover, "  "),
            list(controls, "    ")
        )),
        Obstacle::Disabled => not_done("is disabled. The page may want something else done first."),
        Obstacle::Hidden => not_done("is not visible. Open what holds it first: a menu, a tab or a section."),
        Obstacle::Clipped => not_done(
            "is out of view, and scrolling does not bring it in. Open, pan or page what holds it first.",
        ),
        Obstacle::Crowded => not_done("is filled by controls of its own. Name the one that is meant."),
        Obstacle::Gone => not_done("has left the page. Take a snapshot."),
        Obstacle::Moving => not_done("keeps moving. Try again, or click by x and y."),
        Obstacle::CoveredOnApproach => {
            format!("Nothing was done: something else comes under the pointer whenever it nears {target}.")
        }
        Obstacle::StateUnknown { state, looks } => {
            let looks =
                if looks.is_empty() { String::new() } else { format!(" It looks ~{}.", looks.join(" ~")) };
            format!(
                "Nothing was done: the page does not state whether {target} is {state}.{looks} Use a plain click, without {state}."
            )
        }
        Obstacle::SeveralToggles(state) => {
            not_done(&format!("holds several controls that can be {state}. Name the one that is meant."))
        }
        Obstacle::DateOrderUnknown(shape) => not_typed(&format!(
            "takes a date like {}, which does not tell the day from the month. Write it as the page does.",
            quote_clipped(shape, 60)
        )),
        Obstacle::NoTextField => not_done("is no text field. If clicking it opens one, click it first."),
        Obstacle::IsList => not_typed("is a list. Use select."),
        Obstacle::ReadOnly => {
            not_typed("is read-only. If it has a picker, give a date as 2030-12-31, or use select.")
        }
        Obstacle::FocusWithheld { focus: holder } => {
            format!(
                "Nothing was typed: the page keeps the focus from {target}. It is on {}.",
                focus(holder.as_ref())
            )
        }
        Obstacle::WrongFormat(input_type) => {
            not_typed(&format!("takes a value written like {}.", example(input_type)))
        }
        Obstacle::OutOfRange { min, max } => {
            let bound =
                |word, bound: &Option<f64>| bound.map(|bound| format!(" {word} {bound}")).unwrap_or_default();
            not_typed(&format!("takes a value{}{}.", bound("from", min), bound("up to", max)))
        }
        Obstacle::TakesSegments(names) => {
            not_typed(&format!("takes a value for each of {}.", options(names)))
        }
        Obstacle::NoSuchText(text) => {
            not_selected(format!("does not show the text {}", quote_clipped(text, 80)))
        }
        Obstacle::TakesOneValue { given } => not_selected(format!("takes one of values, not {given}")),
        Obstacle::TakesOneFile { given } => takes_one_file(target, *given),
        Obstacle::TakesOneFolder => takes_one_folder(target),
        Obstacle::OptionDisabled(name) => {
            format!("{target} has its option {} disabled.", quote_clipped(name, 80))
        }
        Obstacle::OptionLooksChosen(name) => format!(
            "{target} draws its option {} as ~checked, and does not state it. A click might switch it off, so none was made.",
            quote_clipped(name, 80)
        ),
        Obstacle::IsLink => not_selected("is a link, and no list. Name the list itself".into()),
        Obstacle::NoSuchOption { wanted, options: all } => {
            not_selected(format!("has no option {}. It has {}", quote_clipped(wanted, 80), options(all)))
        }
        Obstacle::OptionNotOffered { wanted, offered }
            if offered.iter().filter(|one| *one == wanted).count() > 1 =>
        {
            format!(
                "{target} has several options {}. Open it, and click one by its ref.",
                quote_clipped(wanted, 80)
            )
        }
        Obstacle::OptionNotOffered { wanted, offered } => {
            format!(
                "{target} offers no option {}. It offers {}.",
                quote_clipped(wanted, 80),
                options(offered)
            )
        }
        Obstacle::NothingToScrollTo => not_done("is not visible."),
        Obstacle::NothingToCapture => format!("{target} is not visible, so there is nothing to capture."),
    }
}

fn example(input_type: &str) -> &'static str {
    match input_type {
        "date" => "2030-12-31",
        "time" => "23:59",
        "datetime-local" => "2030-12-31T23:59",
        "month" => "2030-12",
        "week" => "2030-W52",
        "color" => "#ff8800",
        "size" => "300px",
        _ => "42",
    }
}

fn interruption(interruption: &Interruption) -> String {
    match interruption {
        Interruption::HeldUp(open) => held_up(open),
        Interruption::TimedOut { limit, stall } => {
            let why = match stall {
                Stall::Loading { url } => format!("{} is still loading. Use wait, or goto another address", clip(url, 300)),
                Stall::BusyScript => "the page is not responding, as a script is busy. navigate or close_tab ends it".into(),
                Stall::Silence => {
                    "the connection to the browser is silent. If it stays so, it is given up and goto makes a new one".into()
                }
                Stall::Unknown => {
                    "the page responds, but this call did not finish. Take a snapshot to see where things stand".into()
                }
            };
            format!("Gave up after {} s: {why}.", limit.as_secs_f64())
        }
        Interruption::Taken => {
            "A person took the tab during the call. Call wait, which ends when they press Done.".into()
        }
        Interruption::StepTimedOut => "The call's time ran out during it.".into(),
        Interruption::Unmet { waited, condition, caveats } => {
            let shown = |text: &str| quote_clipped(text, 100);
            let why = match condition {
                Unmet::Loading => "the page is still loading".into(),
                Unmet::Url { actual, wanted } => format!("the URL is {actual}, without {}", shown(wanted)),
                Unmet::TextAbsent(text) => format!("the text {} has not appeared", shown(text)),
                Unmet::TextPresent(text) => format!("the text {} is still there", shown(text)),
                Unmet::TextMayBeThere(text) => {
                    format!("the text {} is not in the part that was read", shown(text))
                }
                Unmet::Downloading(name) => format!("the download {} is still under way", shown(name)),
                Unmet::Selector(selector) => format!("nothing visible matches {}", shown(selector)),
            };
            format!(
                "Timed out after {:.1} s: {why}.{} Take a snapshot, or wait again.",
                waited.as_secs_f64(),
                but(caveats)
            )
        }
        Interruption::Closed(closed) => closed_tab(closed),
        Interruption::Crashed(tab) => {
            format!("The page in tab {} ({}) has crashed. refresh loads it again.", tab.id, tab.url)
        }
        Interruption::BrowserLost(tabs) => {
            format!(
                "The browser exited or the connection to it was lost, and with it {}. goto starts afresh.",
                tab_list(tabs)
            )
        }
    }
}
