//! What the agent is told of the guards: a question that waits, and requests that were not sent.

use super::{Facts, Format, Handoff, Reply};
use crate::browser::outcome::Verdict;
use crate::browser::tab::Unsent;
use crate::content::text::{clip, count};
use crate::error::ErrorKind;
use crate::policy::guards::{Question, Reason};

const LINE_CHARS: usize = 160;

fn subject(question: &Question) -> String {
    let first = question.requests.first().map(|first| clip(&first.line, LINE_CHARS)).unwrap_or_default();
    match question.requests.len() {
        ..=1 => first.into(),
        all => format!("{first} and {}", count(all - 1, "other request")),
    }
}

fn with_link(question: &Question, link: String, text: String) -> Reply {
    let approval = Some(Handoff { link, message: question.title() });
    Reply { facts: Facts { approval, ..Facts::default() }, ..Reply::text(text) }
}

/// `is_new` unless a person has been asked it before.
pub fn waiting(question: Question, link: String, is_new: bool) -> Reply {
    let text = format!(
        "Not sent yet: {} waits for a person. Give them this link:\n{link}\nThen call wait, which gives the outcome.",
        subject(&question)
    );
    let reply = with_link(&question, link, text).with_verdict(Verdict::Waiting);
    Reply { question: is_new.then(|| question.into()), ..reply }
}

/// For a call that came while a question was open.
pub fn refusal(question: Question, link: String) -> Reply {
    let text = format!(
        "Nothing was done: {} waits for a person, at\n{link}\nCall wait for the outcome, or goto to give it up.",
        subject(&question)
    );
    let mut reply = with_link(&question, link, text).with_verdict(Verdict::Refused);
    reply.facts.kind = Some(ErrorKind::Person);
    reply
}

/// For a call that came after one that has a further question.
pub fn not_begun(waiting: Reply) -> Reply {
    let text = format!("Nothing was done, since an earlier call has not ended. {}", waiting.text);
    let facts = Facts { kind: Some(ErrorKind::Person), ..waiting.facts };
    Reply { facts, ..Reply::text(text) }.with_verdict(Verdict::Refused)
}

pub fn ended() -> Reply {
    ErrorKind::NotFound.error("That question has ended, and its outcome has been given.").into()
}

/// Tells the outcome of a call that had waited, for which nobody has called `wait`.
pub fn add_earlier(reply: &mut Reply, tool: &str, outcome: &Reply) {
    let how = if outcome.is_error() { "has failed" } else { "has ended" };
    let note = format!("The {tool} that waited for a person {how}: {}", outcome.text);
    match reply.format {
        Format::Text => {
            reply.text = format!("{note}\n\n{}", reply.text);
            reply.facts.notes.push(note);
        }
        _ => add_note(reply, note),
    }
}

fn add_note(reply: &mut Reply, note: String) {
    if reply.format == Format::Text {
        reply.text += &format!("\n({note})");
    } else if let (Format::Json, Ok(mut answer @ serde_json::Value::Object(_))) =
        (reply.format, serde_json::from_str(&reply.text))
    {
        let earlier = answer["guards"].as_str().map(|earlier| format!("{earlier}\n")).unwrap_or_default();
        answer["guards"] = (earlier + &note).into();
        reply.text = answer.to_string();
    }
    reply.facts.notes.push(note);
}

fn why(reason: &Reason) -> &str {
    match reason {
        Reason::ReadOnly => "jmcp is --read-only",
        Reason::Denied => "the person denied it",
        Reason::Unanswered => "no person allowed it",
        Reason::Unasked => {
            "the page seems to have made it by itself. If the page needs it, refresh asks a person"
        }
        Reason::GivenUp => "the page gave it up before the person allowed it",
        Reason::Aborted => "the page gave it up, though it may have left just before",
        Reason::Bounds(why) => why,
    }
}

/// For a step that has failed by it.
pub fn unsent(Unsent { line, reason }: &Unsent) -> String {
    let advice = match reason {
        Reason::GivenUp => {
            "Whatever the page says, repeat the action: the same request now needs no question"
        }
        Reason::Aborted => {
            "Check whether it took effect. If not, repeat it, and have the person allow changes for the session"
        }
        _ => "Do not try another way: tell your user",
    };
    let lead = if *reason == Reason::Aborted { "Probably not sent" } else { "Not sent" };
    format!("{lead}: {}, as {}. {advice}.", clip(line, LINE_CHARS), why(reason))
}

pub fn add_unsent(reply: &mut Reply, all: &[Unsent]) {
    for group in all.chunk_by(|one, next| one.reason == next.reason) {
        let lines: Vec<_> = group.iter().map(|one| clip(&one.line, LINE_CHARS / 2)).collect();
        add_note(reply, format!("not sent: {}, as {}", lines.join(", "), why(&group[0].reason)));
    }
}
