//! Tools that open pages.

use futures::FutureExt;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::Call;
use super::schema::params;
use super::step::Turn;
use super::{Run, TabNeed, Tool};
use crate::browser::act::{self, Destination};
use crate::browser::answer::Body;
use crate::browser::failure::Result;
use crate::browser::outcome::Action;
use crate::browser::read;
use crate::error::Error;
use crate::policy::urls;

pub const GOTO: Tool = Tool::new(
    "goto",
    "Open a URL in the current tab, or in a first one. Answers with the page's tree, whose refs such as [e3] the actions take.",
    "goto example.com",
    Run::Action(|turn, call| goto(turn, call).boxed()),
)
.opens(true);

pub const NAVIGATE: Tool =
    Tool { name: "navigate", about: "The same as goto.", example: "navigate example.com", ..GOTO };

pub const OPEN_TAB: Tool = Tool {
    name: "open_tab",
    about: "Open a URL in a new tab, which becomes the current one.",
    example: "open-tab example.com",
    ..GOTO.in_tab(TabNeed::New)
};

pub const BACK: Tool = Tool::new(
    "back",
    "Go back one page.",
    "back",
    Run::Action(|turn, _| go(turn, Destination::Back).boxed()),
);

pub const FORWARD: Tool = Tool::new(
    "forward",
    "Go forward one page.",
    "forward",
    Run::Action(|turn, _| go(turn, Destination::Forward).boxed()),
);

pub const REFRESH: Tool = Tool::new(
    "refresh",
    "Load the page again.",
    "refresh",
    Run::Action(|turn, _| go(turn, Destination::Reload).boxed()),
);

#[derive(Deserialize, JsonSchema)]
struct Search {
    text: String,
}

pub const SEARCH: Tool = Tool::new(
    "search",
    "Search the web. Answers with titles, URLs and snippets, and leaves the tabs as they are.",
    "search 'caring for moss'",
    Run::Page(|turn, call| search(turn, call).boxed()),
)
.takes(params!(Search), &["text"])
.in_tab(TabNeed::Hidden);

async fn goto(mut turn: Turn<'_>, call: Call) -> Result<Action> {
    let url = call.url.ok_or_else(|| Error::Input("Give a url.".into()))?;
    let url = turn.prepare_to_open(url, &call.options).await?;
    act::navigate(&mut turn.context(), &Destination::Url(url)).await
}

async fn go(mut turn: Turn<'_>, to: Destination) -> Result<Action> {
    act::end_stuck_script(turn.parts.tree()).await;
    act::navigate(&mut turn.context(), &to).await
}

async fn search(mut turn: Turn<'_>, call: Call) -> Result<Body> {
    let Search { text } = call.parse()?;
    if text.trim().is_empty() {
        return Err(Error::Input("text is empty. Give the words to search for.".into()).into());
    }
    let query = utf8_percent_encode(text.trim(), NON_ALPHANUMERIC).to_string();
    let url = urls::parse(&call.options.search_url.replace("{query}", &query), &call.options.files)?;
    let host = url.host_str().unwrap_or_default().to_owned();
    if let Some(no_page) = turn.open_first(Some(url), &call.options).await? {
        return Ok(no_page);
    }
    Ok(Body::SearchResults(read::search_results(turn.parts.tree(), &host).await?))
}
