//! The script that watches for the browser's own prompts, and its reports.

use super::fields::{messages, parse};
use super::own_scripts::named;
use crate::engine::{PageRequest, Setup};

const SOURCE: &str = include_str!("js/watch_prompts.js");

messages! {
    struct PromptReport {
        kind: String,
        detail: String,
    }
}

/// A function that takes the one to report through. `None` for a person's own browser, which is left as it is.
pub fn watcher(setup: &Setup) -> Option<String> {
    let unattended = !setup.shared_with_person;
    (setup.owned || unattended).then(|| named(&format!("(send) => ({SOURCE})(send, {unattended})")))
}

pub fn read_report(json: &str) -> Option<PageRequest> {
    let PromptReport { kind, detail } = parse(json).ok()?;
    Some(match kind.as_str() {
        "app" => PageRequest::App(detail),
        "print" => PageRequest::Print,
        "passkey" => PageRequest::Passkey,
        "permission" => PageRequest::Permission(detail),
        "picker" => PageRequest::Picker(detail),
        "copy" => PageRequest::Copy(detail),
        _ => return None,
    })
}

/// Whether the browser would hand this address to another program.
pub fn is_for_app(url: &str) -> bool {
    const OWN_SCHEMES: [&str; 10] =
        ["http", "https", "file", "data", "blob", "about", "javascript", "view-source", "edge", "filesystem"];
    url.split_once(':').is_some_and(|(scheme, _)| {
        !OWN_SCHEMES.contains(&scheme) && !scheme.starts_with("chrome") && !scheme.starts_with("moz-")
    })
}
