//! A real browser for AI agents: an MCP server and a command line that speak the browser's own protocol.
//!
//! The library opens pages and acts on them, and its answers are the text that the tools give. It needs a
//! tokio runtime.
//!
//! ```no_run
//! # async fn demo() -> Result<(), jmcp::Error> {
//! let browser = jmcp::Browser::launch().await?;
//! let tab = browser.open("example.com").await?;
//! println!("{}", tab.snapshot().await?);
//! println!("{}", tab.click("Learn more").await?);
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
#[cfg(test)]
mod fuzz;
mod launch;
mod mcp;
mod os;
mod policy;
mod timing;
mod tools;
mod wire;

pub use api::{Browser, Error, Tab};
/// The entry point of the `jmcp` binary.
#[doc(hidden)]
pub use cli::main;
