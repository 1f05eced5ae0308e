//! Serving over HTTP, the config file, and browsers from a WebDriver server.

mod access;
mod clients;
mod config;
mod grid;
mod protocol;
pub mod remote;
