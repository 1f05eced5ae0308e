//! A real browser for AI agents: an MCP server and a command line that speak the browser's own protocol.

mod browser;
mod cli;
mod content;
mod driver;
mod engine;
mod error;
mod launch;
mod mcp;
mod tools;
mod wire;

/// The entry point of the `jmcp` binary.
#[doc(hidden)]
pub use cli::main;
