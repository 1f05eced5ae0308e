//! Tools that open pages.

use futures::FutureExt;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::arguments::{Call, arguments};
use super::{Outcome, Run, Tool};
use crate::browser::act::Move;
use crate::browser::{Actor, Answer, Session};
use crate::error::{Error, Result};
use crate::policy::urls;

pub const GOTO: Tool = Tool::new(
    "goto",
    "Open a URL in the current tab, or in a first one. Answers with the page's tree, whose refs such as [e3] the actions take.",
    "goto example.com",
    Run::Page(goto),
)
.opens(true);

pub const NAVIGATE: Tool =
    Tool { name: "navigate", about: "The same as goto.", example: "navigate example.com", ..GOTO };

pub const OPEN_TAB: Tool = Tool::new(
    "open_tab",
    "Open a URL in a new tab, which becomes the current one.",
    "open-tab example.com",
    Run::Session(|_, session, call| open_tab(session, call).boxed()),
)
.opens(true);

pub const BACK: Tool =
    Tool::new("back", "Go back one page.", "back", Run::Page(|actor, _| actor.go(Move::Back).boxed()));

pub const FORWARD: Tool = Tool::new(
    "forward",
    "Go forward one page.",
    "forward",
    Run::Page(|actor, _| actor.go(Move::Forward).boxed()),
);

pub const REFRESH: Tool = Tool::new(
    "refresh",
    "Load the page again.",
    "refresh",
    Run::Page(|actor, _| actor.go(Move::Reload).boxed()),
);

arguments!(Search { text: String });

pub const SEARCH: Tool = Tool::new(
    "search",
    "Search the web. Answers with titles, URLs and snippets, and leaves the tabs as they are.",
    "search 'caring for moss'",
    Run::Session(|_, session, call| search(session, call).boxed()),
)
.takes(Search::PARAMS, &["text"])
.reads();

fn goto(actor: &mut Actor, call: Call) -> Outcome<'_> {
    async move { actor.go(Move::To(call.url.ok_or_else(|| Error::Input("Give a url.".into()))?)).await }
        .boxed()
}

async fn open_tab(session: &Session, call: Call) -> Result<Answer> {
    let tab = session.open_tab()?;
    let outcome = tab.run(call.options.clone(), |actor| goto(actor, call)).await;
    if matches!(outcome, Err(Error::Navigation { .. } | Error::Refused(_))) {
        session.close_tab(&tab).await;
    }
    outcome
}

async fn search(session: &Session, call: Call) -> Result<Answer> {
    let Search { text } = call.parse()?;
    if text.trim().is_empty() {
        return Err(Error::Input("text is empty. Give the words to search for.".into()));
    }
    let query = utf8_percent_encode(text.trim(), NON_ALPHANUMERIC).to_string();
    let url = urls::parse(&call.options.search_url.replace("{query}", &query), &call.options.files)?;
    session.scratch_tab().run(call.options, |actor| actor.search(url).boxed()).await
}
