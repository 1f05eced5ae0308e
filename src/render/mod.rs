//! Typed answers as text and JSON, within their budgets.
//!
//! [`select`] chooses the lines of a tree that fit, which gives out refs. All else here is pure.

pub mod approval;
mod audit;
mod batch;
mod caveats;
pub mod crawl;
mod data;
mod effect;
mod failure;
mod flow;
mod folds;
pub mod json;
mod lines;
mod notes;
mod operations;
mod plan;
#[cfg(test)]
mod properties;
mod reading;
mod reply;
mod rows;
mod select;
mod select_changes;
mod select_page;
mod session;
mod state;

pub use self::caveats::unseen_text;
pub use self::data::{
    ConsoleMessage, Cookie, Crawled, Data, FailedUrl, Level, Node, RequestDetail, Rows, SavedFile,
};
pub use self::flow::row_detail;
pub use self::reply::{Change, Dialog, Element, Facts, Format, Handoff, Page, Reply, StepFacts};
pub use self::select::select;
use crate::browser::answer::{Answer, Body};
use crate::browser::failure::Result;
use crate::browser::outcome::Verdict;

/// What a reply is to hold besides its text and facts.
#[derive(Clone, Copy, Default)]
pub struct Wish {
    /// The tool is an action, so even its errors have a verdict.
    pub verdict: bool,
    /// Fill in [`Reply::data`].
    pub data: bool,
}

pub fn reply(outcome: Result<Answer>, wish: Wish) -> Reply {
    let answer = match outcome {
        Ok(answer) => answer,
        Err(failure) => return failure::reply(&failure, wish.verdict),
    };
    let opens_with_status_line = match &answer.body {
        Body::Action(report) => effect::opens_with_status_line(&report.effect),
        Body::Tree(_) => true,
        _ => false,
    };
    let is_error = answer.is_error();
    let Answer { body, lines, answered } = answer;
    let mut reply = match body {
        Body::Action(report) => effect::reply(&report, &lines),
        Body::Batch(batch) => batch::reply(*batch),
        Body::Waiting(waiting) => session::waiting(&waiting),
        Body::ClosedByAction(closed) => Reply::text(session::closed_tab(&closed)).with_verdict(Verdict::Done),
        Body::DialogPlanned { accept } => {
            Reply::text(session::dialog_planned(accept)).with_verdict(Verdict::Done)
        }
        Body::DialogAnswered => Reply::text("answered the dialog".into()).with_verdict(Verdict::Done),
        Body::Tree(view) => reading::tree(&view, &lines, wish.data),
        Body::Markdown(markdown) => reading::markdown(markdown),
        Body::Crawl(part, whole) => crawl::reply(part, *whole),
        Body::Rows(rows) => rows::reply(*rows),
        Body::Handoff(handoff) => session::handoff(handoff),
        Body::Audit(audit) => audit::reply(&audit),
        Body::Flow(answer) => flow::reply(*answer),
        Body::Screenshot { shot, saved_to } => reading::screenshot(*shot, saved_to),
        Body::SearchResults(hits) => reading::search_results(hits),
        Body::Console(messages) => reading::console(messages),
        Body::Structured(answer) => json::reply(answer),
        Body::Nothing => Reply::default(),
        Body::StateLoaded(loaded) => state::loaded(&loaded, is_error),
        Body::StateCleared(cleared) => state::cleared(&cleared, is_error),
        Body::TabClosed(closed) => Reply::text(session::tab_closed_as_asked(&closed)),
        Body::SessionClosed { name, tabs, unsent } => {
            let mut reply = Reply::text(session::session_closed(&name, &tabs));
            approval::add_unsent(&mut reply, &unsent);
            reply
        }
    };
    if !wish.data {
        reply.data = Data::None;
    }
    if let Some(answered) = answered {
        reply.facts.verdict.get_or_insert(Verdict::Done);
        if reply.format == Format::Text && !opens_with_status_line {
            reply.text = format!("{}\n{}", session::dialog_answered(&answered), reply.text);
        }
    }
    reply
}

/// Joins the parts that are not empty.
fn joined(parts: impl IntoIterator<Item = String>, between: &str) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(between)
}
