//! What the real web does to a tab: prompts, notices, pages that are only partly there, and devices.

mod access;
mod devices;
mod files;
mod notices;
mod partial;
mod prompts;
mod volatile;

use serde_json::json;

use crate::harness::{Agent, Reply};

#[track_caller]
pub fn show(a: &Agent, html: &str) -> Reply {
    a.ok("goto", json!({"url": a.site.page("/", html)}))
}
