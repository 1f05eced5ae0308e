//! Moving between pages and reading them.

mod audit;
mod bad_input;
pub mod closed_port;
mod evaluate;
mod keys_and_scrolling;
mod main_content;
mod navigation;
mod network;
mod screenshot;
mod search;
mod snapshot;
mod tabs;
mod text;
