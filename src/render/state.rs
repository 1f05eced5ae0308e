//! Answers about a session's cookies and storage, and what was left out of them.

use super::{Facts, Reply, joined};
use crate::browser::answer::{ClearedState, LoadedState};
use crate::content::state::{Omission, Part, Reason};
use crate::content::text::{clip, count, quote_clipped};
use crate::error::ErrorKind;

const NAMED: usize = 10;

fn reply(said: String, notes: Vec<String>, is_error: bool) -> Reply {
    let text = joined([said].into_iter().chain(notes.clone()), "\n");
    Reply {
        facts: Facts { kind: is_error.then_some(ErrorKind::NotApplied), notes, ..Facts::default() },
        ..Reply::text(text)
    }
}

pub(super) fn loaded(loaded: &LoadedState, is_error: bool) -> Reply {
    let mut notes = Vec::new();
    for (cookies, why) in [
        (&loaded.expired, "expired"),
        (&loaded.refused, "not taken by the browser"),
        (&loaded.unpartitioned, "loaded without partitionKey, so for every embedding site"),
    ] {
        let named: Vec<_> = cookies.iter().take(NAMED).map(|name| quote_clipped(name, 40)).collect();
        if !named.is_empty() {
            notes.push(format!("{} {why}: {}", count(cookies.len(), "cookie"), named.join(", ")));
        }
    }
    notes.extend(omissions("not loaded", &loaded.left_out));
    let said = format!(
        "loaded {} and the storage of {}. Pages that are open use them after refresh.",
        count(loaded.cookies, "cookie"),
        count(loaded.origins, "origin")
    );
    reply(said, notes, is_error)
}

pub(super) fn cleared(cleared: &ClearedState, is_error: bool) -> Reply {
    let said = format!(
        "cleared {} and the storage of {}",
        count(cleared.cookies, "cookie"),
        count(cleared.origins, "origin")
    );
    reply(said, omissions("not cleared", &cleared.left_out), is_error)
}

/// A line for each part and reason, which starts with `lead`.
pub(super) fn omissions(lead: &str, all: &[Omission]) -> Vec<String> {
    let mut groups: Vec<((Part, Reason), Vec<String>)> = Vec::new();
    for Omission { part, name, owner, reason } in all {
        let name = (!name.is_empty()).then(|| quote_clipped(name, 60));
        let owner = (!owner.is_empty()).then(|| format!("of {}", clip(owner, 200)));
        let which = joined(name.into_iter().chain(owner), " ");
        match groups.iter_mut().find(|(key, _)| *key == (*part, *reason)) {
            Some((_, named)) if named.contains(&which) => {}
            Some((_, named)) => named.push(which),
            None => groups.push(((*part, *reason), vec![which])),
        }
    }
    let line = |((part, reason), named): ((Part, Reason), Vec<String>)| {
        let more = named.len().checked_sub(NAMED + 1).map(|more| format!("and {} more", more + 1));
        let which = joined(named.into_iter().take(NAMED).chain(more), ", ");
        format!("{lead}: {}{}", joined([noun(part).into(), which], " "), why(reason))
    };
    groups.into_iter().map(line).collect()
}

fn noun(part: Part) -> &'static str {
    match part {
        Part::Cookie => "the cookies",
        Part::Storage => "the storage",
        Part::Local => "the localStorage",
        Part::Session => "the sessionStorage",
        Part::Database => "the IndexedDB",
        Part::Files => "the private file system (OPFS)",
        Part::Passkeys => "the passkeys",
        Part::HttpLogin => "the HTTP login",
        Part::Request => "the requests that were never sent:",
        Part::Settings => "the routes and the emulation",
    }
}

fn why(reason: Reason) -> &'static str {
    match reason {
        Reason::Unsupported => "",
        Reason::Unwritable => {
            ", where a value cannot go into a file, such as a key that is not extractable. --profile keeps it"
        }
        Reason::TooLarge => ", as it is too large. --profile keeps it",
        Reason::OtherVersion => ", as the session has another version of it. Load into a new session",
        Reason::Failed => ", as that failed in the browser or the file",
        Reason::OutOfTime => ", as time ran out",
        Reason::Busy => ", as that is busy or with a person",
        Reason::Left => ", if there is any, as its tab has gone elsewhere",
        Reason::OtherTab => " in an earlier tab, as it differs from that in a later one",
        Reason::UnknownPartition => ", as the browser does not tell which site's partition they are in",
        Reason::Unlisted => " of origins that this session has not opened lately, as no browser lists them",
    }
}
