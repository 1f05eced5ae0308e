//! The script that pauses WebSockets in a guarded browser, its reports, and the answers to them.

use std::sync::LazyLock;

use uuid::Uuid;

use super::fields::{messages, parse};
use super::own_scripts::named;
use crate::engine::{Decision, Interception, PausedRequest, RequestBody, RequestKind};

const SOURCE: &str = include_str!("js/guard_sockets.js");

static KEY: LazyLock<String> = LazyLock::new(|| Uuid::new_v4().simple().to_string());

messages! {
    struct SocketReport {
        id: u64,
        kind: String,
        url: String,
        text: String,
    }
}

/// A function that takes the one to report through. `ticket` is letters and digits, or empty.
pub fn guard(ticket: &str) -> String {
    named(&format!(r#"(report) => ({SOURCE})(report, "{}", "{ticket}")"#, *KEY))
}

/// What can be read of a binary message that is mostly text.
fn words_in(decoded: &str) -> Option<String> {
    let runs = decoded.split(|c: char| c.is_control() || c == char::REPLACEMENT_CHARACTER);
    let words = runs.filter(|run| run.len() > 3).collect::<Vec<_>>().join(" … ");
    (words.len() * 2 > decoded.len()).then(|| format!("binary data with: {words}"))
}

/// Puts a report to `decide`. `answer` gets the source of a function to call where the report came from.
pub fn answer_report(
    json: &str,
    in_frame: bool,
    decide: impl FnOnce(PausedRequest) -> Decision,
    answer: impl FnOnce(String) + Send + 'static,
) {
    let Ok(SocketReport { id, kind, url, text }) = parse(json) else { return };
    let (kind, body) = match kind.as_str() {
        "open" => (RequestKind::Socket, RequestBody::None),
        "text" => (RequestKind::Message, RequestBody::Text(text)),
        _ => (RequestKind::Message, words_in(&text).map_or(RequestBody::Unknown, RequestBody::Text)),
    };
    // The page can mislead the script's own check, and the browser would complete any other address.
    let decision = match url.starts_with("ws://") || url.starts_with("wss://") {
        true => {
            decide(PausedRequest { method: "GET".into(), url, body, kind, in_frame, ..Default::default() })
        }
        false => Decision::Now(Interception::Block),
    };
    decision.then(move |outcome| {
        // A page can read the source of a sloppy function that has called one of its own.
        answer(format!(r#"() => {{ "use strict"; answerSocket("{}", {id}, {}) }}"#, *KEY, outcome.passes()))
    });
}
