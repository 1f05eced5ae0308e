//! A real browser for AI agents: an MCP server and a command line that speak the browser's own protocol.
//!
//! The library does all that the tools do to a tab, and gives their results as data. It needs a tokio runtime.
//!
//! ```no_run
//! use jmcp::{ClickOptions, TypeOptions, Verdict};
//!
//! # async fn demo() -> Result<(), jmcp::Error> {
//! let browser = jmcp::Browser::launch().await?;
//! let tab = browser.open("shop.example/search").await?;
//! tab.type_into("Search", "moss", TypeOptions::new()).await?;
//! let outcome = tab.click_on("Go", ClickOptions::new()).await?;
//! if outcome.verdict == Verdict::Done {
//!     outcome.changes.iter().for_each(|change| println!("{:?} {}", change.kind, change.text));
//! }
//! browser.close().await;
//! # Ok(())
//! # }
//! ```

#![warn(missing_docs)]

mod api;
mod browser;
mod cli;
mod content;
mod driver;
mod engine;
mod error;
mod flow;
#[cfg(test)]
mod fuzz;
mod launch;
#[cfg(test)]
mod layers;
mod mcp;
mod off_thread;
mod os;
mod policy;
mod render;
mod timing;
mod tools;
mod view;
mod wire;

pub use api::*;
pub use browser::TabEntry;
pub use browser::outcome::Verdict;
pub use browser::read::{Link, Request, Stats};
/// The entry point of the `jmcp` binary.
#[doc(hidden)]
pub use cli::main;
pub use content::search::Hit as SearchResult;
pub use content::tree::ChangeKind;
pub use error::ErrorKind;
pub use policy::guards::Choice;
pub use render::{
    Change, ConsoleMessage, Cookie, Crawled, Dialog, Element, FailedUrl, Level, Node, Page, RequestDetail,
    Rows, SavedFile,
};
