//! The ways in (MCP and the command line) and the ways out (launched and attached browsers).

mod attaching;
pub mod browser_process;
mod camoufox;
mod camoufox_identity;
mod camoufox_peer;
mod camoufox_real;
pub mod cli;
mod engines;
mod firefox;
mod firefox_process;
mod launching;
mod lightpanda;
mod mcp;
mod protocol;
pub mod relay;
