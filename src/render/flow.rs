//! The answers of `flow`.

use super::lines::status_line;
use super::{Reply, Wish, joined};
use crate::browser::answer::{Answer, Body, FlowAnswer, FlowRun, FlowStop, HeldRow, RowsRun, SentWrite};
use crate::browser::outcome::{Difference, RequestLine, Shortfall, Verdict};
use crate::content::phrase::Phrase;
use crate::content::text::{clip, count, quote_clipped};
use crate::content::tree::description::Description;
use crate::error::ErrorKind;
use crate::flow::results::RowState;
use crate::flow::{Composed, Observed, Step};

const FILES_LISTED: usize = 5;
const WORDS_QUOTED: usize = 3;
const LINES_LISTED: usize = 20;
const UNEXPECTED_DIALOG: &str = "Expected no such dialog.";

fn difference(difference: &Difference) -> String {
    let request = |line: &RequestLine| format!("{} {}", line.method, clip(&line.url, 120));
    let text = |text: &str| quote_clipped(text, 160);
    match difference {
        Difference::OtherPage { expected, actual } => {
            format!("Expected to reach {}, but the tab is at {}.", text(expected), text(actual))
        }
        Difference::ErrorStatus(status) => format!("Expected a page, but the server answered {status}."),
        Difference::RequestFailed(line) => {
            let fate = line.status.map_or("it failed".into(), |status| format!("it answered {status}"));
            format!("Expected {} to succeed, but {fate}.", request(line))
        }
        Difference::NotSent(wanted) => {
            format!("Expected the request {}, but the page did not send it.", text(wanted))
        }
        Difference::Unanswered(line) => format!("Expected an answer to {}, but none came.", request(line)),
        Difference::FormRefused => "Expected the form to be sent, but the browser refused it.".into(),
        Difference::TextAbsent(wanted) => format!("Expected {} to appear, but it did not.", text(wanted)),
        Difference::TextPresent(wanted) => format!("Expected {} to go, but it is still there.", text(wanted)),
        Difference::Unexpected(said) => format!("Expected no such message: {}.", quote_clipped(said, 300)),
        Difference::NoChange => "Expected the page to change, but it did not.".into(),
        Difference::NoDialog => "Expected a dialog, but none opened.".into(),
        Difference::NoTab => "Expected a new tab, but none opened.".into(),
        Difference::TabStillOpen => "Expected the tab to close, but it is open.".into(),
        Difference::NoDownload => "Expected a download, but none was saved.".into(),
        Difference::Incomplete => "Expected all rows, but got only some.".into(),
    }
}

/// With the app's own words.
pub(super) fn differs(found: &Difference, seen: &Observed) -> String {
    let is_told = |text: &String| matches!(found, Difference::Unexpected(said) if said == text);
    let mut texts: Vec<_> = seen
        .texts
        .iter()
        .filter(|new| !is_told(&new.text) && new.text.contains(char::is_alphabetic))
        .collect();
    texts.sort_by_key(|new| (!new.is_message(), new.kind));
    // Beside a notice, the rest of a page is noise.
    let has_notice = seen.texts.iter().any(|new| new.is_notice());
    texts.retain(|new| {
        new.is_notice() || !has_notice || (new.is_message() && seen.texts.len() <= 2 * WORDS_QUOTED)
    });
    let words = joined(
        texts
            .iter()
            .take(if has_notice { 3 * WORDS_QUOTED } else { WORDS_QUOTED })
            .map(|new| quote_clipped(&new.text, 300)),
        ", ",
    );
    if words.is_empty() { difference(found) } else { format!("{} The page says {words}.", difference(found)) }
}

pub(super) fn handled(found: &Difference) -> String {
    format!("{} The page showed the recorded outcome all the same.", difference(found))
}

fn sent(SentWrite { step, request }: &SentWrite) -> String {
    match request {
        Some(request) => format!("Step {step} had sent {}, so it may have taken effect.", clip(request, 120)),
        None => format!("Step {step} was done, and may have sent a write."),
    }
}

fn step_notes(run: &FlowRun) -> impl Iterator<Item = String> {
    run.notes
        .iter()
        .take(FILES_LISTED)
        .map(|(step, note)| format!("Step {step}: {}", super::notes::note(note)))
}

fn described(target: &Description<Phrase>) -> String {
    let quoted = |head: &str, text: &Phrase| format!("{head}{}", quote_clipped(&text.to_string(), 80));
    let parts = target.role.iter().cloned();
    let parts = parts.chain(target.name.iter().chain(&target.text).map(|text| quoted("", text)));
    let parts = parts
        .chain(target.selector.iter().filter(|_| !target.names_lines()).map(|css| quote_clipped(css, 80)));
    let parts = parts.chain(target.label.iter().map(|text| quoted("after ", text)));
    let parts = parts.chain(target.row.iter().map(|text| quoted("in row ", text)));
    let parts = parts.chain(target.section.iter().map(|text| quoted("in ", text)));
    joined(parts.chain(target.frame.iter().map(|text| quoted("in frame ", text))), " ")
}

fn step_name(FlowStop { tool, target, .. }: &FlowStop) -> String {
    joined([(*tool).into()].into_iter().chain(target.as_ref().map(described)), " ")
}

fn stop_summary(stop: &FlowStop) -> String {
    let why = match stop.outcome.as_ref().map(|answer| &answer.body) {
        Err(failure) => super::failure::reply(failure, false).text,
        Ok(Body::Action(report)) => match &report.shortfall {
            Some(Shortfall::Differs(found, seen)) => differs(found, seen),
            _ => super::effect::reply(report, &[]).text,
        },
        Ok(Body::Waiting(open)) => {
            format!("{UNEXPECTED_DIALOG} It says {}.", quote_clipped(&open.dialog.dialog.message, 300))
        }
        Ok(_) => String::new(),
    };
    format!("step {}, {}. {}", stop.number, step_name(stop), why.lines().next().unwrap_or_default())
}

/// One line, for a file of results.
pub fn row_detail(run: &FlowRun) -> String {
    match &run.stop {
        Some(stop) => joined([stop_summary(stop)].into_iter().chain(run.sent.as_ref().map(sent)), " "),
        None => {
            joined(run.files.iter().map(|file| file.to_string_lossy().into()).chain(step_notes(run)), ", ")
        }
    }
}

fn stop_reply(stop: FlowStop, steps: usize) -> Reply {
    let (step, FlowStop { number, outcome, .. }) = (step_name(&stop), stop);
    let lead = match outcome.as_ref().map(|answer| &answer.body) {
        Ok(Body::Waiting(_)) => format!("{UNEXPECTED_DIALOG}\n"),
        Ok(Body::Rows(_)) => difference(&Difference::Incomplete) + "\n",
        _ => String::new(),
    };
    let mut reply = super::reply(outcome, Wish { verdict: true, data: false });
    reply.facts.kind.get_or_insert(if reply.facts.dialog.is_some() {
        ErrorKind::DialogOpen
    } else {
        ErrorKind::NotApplied
    });
    reply.facts.steps_not_run = (number + 1..=steps).collect();
    let text = format!("Stopped at step {number} of {steps}, {step}. {lead}{}", reply.text);
    Reply { facts: reply.facts, ..Reply::text(text) }.with_verdict(Verdict::Failed)
}

/// `done` is what to say if it has not stopped, and `next` what to do if it has.
fn run_reply(run: FlowRun, done: String, next: String) -> Reply {
    let write = run.sent.as_ref().filter(|_| run.stop.is_some()).map(sent);
    let remarks: Vec<_> = step_notes(&run).chain(write).collect();
    let FlowRun { steps, page, files, skipped, stop, .. } = run;
    let skipped = skipped.map(|steps| {
        format!("Steps {} to {} were not needed: the session was signed in.", steps.start(), steps.end())
    });
    let files: Vec<_> = files.iter().map(|path| path.to_string_lossy().into_owned()).collect();
    let more = if files.len() > FILES_LISTED {
        format!(" and {} more", files.len() - FILES_LISTED)
    } else {
        String::new()
    };
    let saved = (!files.is_empty())
        .then(|| format!("saved {}{more}", files[..files.len().min(FILES_LISTED)].join(", ")));
    let notes = skipped.into_iter().chain(saved).chain(remarks);
    let mut reply = match (stop, &page) {
        (Some(stop), _) => {
            let reply = stop_reply(stop, steps);
            Reply { text: joined([reply.text.clone()].into_iter().chain(notes).chain([next]), "\n"), ..reply }
        }
        (None, page) => {
            let text = joined([done].into_iter().chain(notes).chain(page.as_ref().map(status_line)), "\n");
            Reply::text(text).with_verdict(Verdict::Done)
        }
    };
    reply.facts.downloads = files;
    reply.facts.page = page.as_ref().map(Into::into).or(reply.facts.page);
    reply
}

fn about_steps(numbers: &[usize], what: &str) -> Option<String> {
    let list: Vec<_> = numbers.iter().map(usize::to_string).collect();
    (!list.is_empty()).then(|| format!("Step {}: {what}.", clip(&list.join(", "), 100)))
}

fn saved(
    path: &std::path::Path,
    Composed { flow, undescribed, by_position, relearnt, .. }: Composed,
    scripts: usize,
) -> String {
    let needed: Vec<_> =
        flow.vars.iter().filter(|(_, default)| default.is_none()).map(|(name, _)| name.as_str()).collect();
    let numbers = |is_so: fn(&Step) -> bool| -> Vec<_> {
        (1..).zip(&flow.steps).filter(|(_, step)| is_so(step)).map(|(number, _)| number).collect()
    };
    let expected = relearnt.iter().flat_map(|number| &flow.steps[number - 1].expect.appears);
    let expected = joined(expected.map(|text| quote_clipped(text, 100)), ", ");
    let lines = [
        Some(format!("saved {} to {}", count(flow.steps.len(), "step"), path.display())),
        (!needed.is_empty())
            .then(|| format!("A run needs {} in vars or in the secrets file.", needed.join(", "))),
        about_steps(&undescribed, "the target has no words to be known by. Give it a selector in the file"),
        about_steps(&by_position, "it goes by position, which holds only while the layout does"),
        about_steps(
            &numbers(Step::is_unchecked_write),
            "it sends a write, but the page showed nothing to check. A refusal that shows nothing either would pass. \
             Add a wait for something that proves it, and save again",
        ),
        about_steps(
            &Vec::from_iter(
                flow.steps.last().filter(|step| step.expect.closes_tab).map(|_| flow.steps.len()),
            ),
            "it closes its tab, and nothing checks the result. Add a wait for the text that the other tab shows, and save again",
        ),
        about_steps(&numbers(|step| step.optional), "optional, since it only closed something"),
        about_steps(
            &relearnt,
            format!("it had another outcome in the last run, and now expects that. {expected}")
                .trim_end_matches([' ', '.']),
        ),
        (scripts > 0).then(|| format!("It lacks {} of evaluate.", count(scripts, "call"))),
    ];
    joined(lines.into_iter().flatten(), "\n")
}

pub(super) fn reply(answer: FlowAnswer) -> Reply {
    match answer {
        FlowAnswer::Started => {
            Reply::text("The journal is empty. flow save writes the steps from here on.".into())
        }
        FlowAnswer::Saved { path, composed, scripts } => Reply::text(saved(&path, composed, scripts)),
        FlowAnswer::Exported { path, exported } => {
            let needs = Some(exported.environment.join(", ")).filter(|names| !names.is_empty());
            let lines = [
                Some(format!("wrote {}", path.display())),
                needs.map(|names| format!("It needs {names} in its environment.")),
                about_steps(&exported.left_out, "left out, since Playwright has nothing for it"),
                about_steps(&exported.failing, "fails the test until it is written by hand"),
            ];
            Reply::text(joined(lines.into_iter().flatten(), "\n"))
        }
        FlowAnswer::Ran(FlowRun {
            steps,
            stop: Some(FlowStop { number, outcome: outcome @ Ok(Answer { body: Body::Handoff(_), .. }), .. }),
            ..
        }) => {
            let mut reply = super::reply(outcome, Wish::default());
            let rest = if number < steps {
                format!(" After that, run the flow with from={}.", number + 1)
            } else {
                String::new()
            };
            reply.text = format!("Paused at step {number} of {steps}. {}{rest}", reply.text);
            reply.facts.steps_not_run = (number + 1..=steps).collect();
            reply
        }
        FlowAnswer::Ran(run) => {
            let done =
                format!("ran {} in {:.1} s", count(run.steps - run.from, "step"), run.took.as_secs_f64());
            let next = "The tab is left there. Finish by hand, or run with from; flow save then writes the mended flow.";
            run_reply(run, done, next.into())
        }
        FlowAnswer::RanRows(rows) => rows_reply(rows),
    }
}

fn held_rows(held: &[HeldRow]) -> impl Iterator<Item = String> {
    let reasons = [
        (RowState::Started, "A run was cut off while it may have been sending the write"),
        (RowState::Sent, "A run stopped after the write was sent"),
        (RowState::Check, "It may be a row that has run, written in another way"),
    ];
    reasons.into_iter().filter_map(|(state, why)| {
        let lines: Vec<_> =
            held.iter().filter(|row| row.state == state).map(|row| row.line.to_string()).collect();
        let more = lines
            .len()
            .checked_sub(LINES_LISTED)
            .filter(|more| *more > 0)
            .map(|more| format!("and {more} more"));
        let list = joined(lines.iter().take(LINES_LISTED).cloned().chain(more), ", ");
        (!lines.is_empty())
            .then(|| format!("Not run again: line {list}. {why} (\"{}\").", <&str>::from(state)))
    })
}

fn rows_reply(
    RowsRun { total, done, done_before, with_notes, held, line, last, results, unused_columns, defaults }: RowsRun,
) -> Reply {
    let earlier = if done_before > 0 { format!(", {done_before} of them before") } else { String::new() };
    let (has_stopped, was_sent) = (last.stop.is_some(), last.stop.is_some() && last.sent.is_some());
    let unused = Some(unused_columns.join(", ")).filter(|names| !names.is_empty());
    let advice = [
        (was_sent || !held.is_empty()).then_some(
            "A row that may have taken effect is never repeated unasked. A person must look it up in the app, and change \
             its last result to done, or to again if it is to run once more.",
        ),
        has_stopped.then_some(if was_sent { "resume goes on with the other rows." } else { "The row has sent no write. Mend it, and run again with resume." }),
    ];
    let lines = [
        Some(format!("{done} of {} done{earlier}. Results: {}", count(total, "row"), results.display())),
        unused.map(|names| format!("No variable has the column {}.", quote_clipped(&names, 100))),
        (!defaults.is_empty())
            .then(|| format!("All rows had the recorded value of {}.", defaults.join(", "))),
        (with_notes > 0).then(|| {
            format!(
                "In {} the page handled a request that went otherwise. See the results.",
                count(with_notes, "row")
            )
        }),
    ];
    let lines = lines
        .into_iter()
        .flatten()
        .chain(held_rows(&held))
        .chain(advice.into_iter().flatten().map(String::from));
    let summary = joined(lines, "\n");
    let mut reply = run_reply(last, summary.clone(), summary);
    if has_stopped {
        reply.text = format!("The row at line {line}: {}", reply.text);
    } else if !held.is_empty() {
        reply.facts.kind = Some(ErrorKind::NotApplied);
        reply = reply.with_verdict(Verdict::Failed);
    }
    reply
}
