//! The answers of `flow`.

use super::lines::status_line;
use super::{Reply, Wish, joined};
use crate::browser::answer::{Answer, Body, FlowAnswer, FlowRun, FlowStop};
use crate::browser::outcome::{Difference, RequestLine, Verdict};
use crate::content::phrase::Phrase;
use crate::content::text::{clip, count, quote_clipped};
use crate::content::tree::description::Description;
use crate::error::ErrorKind;
use crate::flow::Composed;

const FILES_LISTED: usize = 5;
const UNEXPECTED_DIALOG: &str = "Expected no such dialog.";

pub(super) fn difference(difference: &Difference) -> String {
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
        Difference::NoChange => "Expected the page to change, but it did not.".into(),
        Difference::NoDialog => "Expected a dialog, but none opened.".into(),
        Difference::NoTab => "Expected a new tab, but none opened.".into(),
        Difference::TabStillOpen => "Expected the tab to close, but it is open.".into(),
        Difference::NoDownload => "Expected a download, but none was saved.".into(),
        Difference::Incomplete => "Expected all rows, but got only some.".into(),
    }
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

/// One line, for a file of results.
pub fn stop_summary(stop: &FlowStop) -> String {
    let why = match stop.outcome.as_ref().map(|answer| &answer.body) {
        Err(failure) => super::failure::reply(failure, false).text,
        Ok(Body::Action(report)) => super::effect::reply(report, &[]).text,
        Ok(Body::Waiting(_)) => UNEXPECTED_DIALOG.into(),
        Ok(_) => String::new(),
    };
    format!("step {}, {}. {}", stop.number, step_name(stop), why.lines().next().unwrap_or_default())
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
fn run_reply(
    FlowRun { steps, page, files, skipped, stop, .. }: FlowRun,
    done: String,
    next: String,
) -> Reply {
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
    let notes = skipped.into_iter().chain(saved);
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
    Composed { flow, undescribed, by_position }: Composed,
    scripts: usize,
) -> String {
    let needed: Vec<_> =
        flow.vars.iter().filter(|(_, default)| default.is_none()).map(|(name, _)| name.as_str()).collect();
    let lines = [
        Some(format!("saved {} to {}", count(flow.steps.len(), "step"), path.display())),
        (!needed.is_empty())
            .then(|| format!("A run needs {} in vars or in the secrets file.", needed.join(", "))),
        about_steps(&undescribed, "the target has no words to be known by. Give it a selector in the file"),
        about_steps(&by_position, "it goes by position, which holds only while the layout does"),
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
            let done = format!("ran {} in {:.1} s", count(run.steps, "step"), run.took.as_secs_f64());
            let next = "The tab is left there. Finish by hand, or run with from; flow save then writes the mended flow.";
            run_reply(run, done, next.into())
        }
        FlowAnswer::RanRows { total, done, done_before, line, last, results, unused_columns } => {
            let earlier =
                if done_before > 0 { format!(", {done_before} of them before") } else { String::new() };
            let unused = Some(unused_columns.join(", ")).filter(|names| !names.is_empty());
            let unused =
                unused.map(|names| format!("\nNo variable has the column {}.", quote_clipped(&names, 100)));
            let summary = format!(
                "{done} of {} done{earlier}. Results: {}{}",
                count(total, "row"),
                results.display(),
                unused.unwrap_or_default()
            );
            let next = format!("{summary}\nMend the row or mark it done there, and run again with resume.");
            let mut reply = run_reply(last, summary, next);
            if reply.is_error() {
                reply.text = format!("The row at line {line}: {}", reply.text);
            }
            reply
        }
    }
}
