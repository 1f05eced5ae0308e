//! Browsers on other systems and other machines, and downloading one.

mod installing;
mod remote;
#[cfg(target_os = "linux")]
mod snap;

use serde_json::json;

use crate::harness::{Client, LOOPBACK_ONLY, Site, binary};

#[test]
fn shortcuts_follow_the_system_of_the_browser() {
    let on_macos = "--browser-arg=--user-agent=Mozilla/5.0 (Macintosh)";
    let client = Client::start(binary().args(["serve", on_macos, &format!("--browser-arg={LOOPBACK_ONLY}")]));
    let site = Site::start();
    let url = site.page("/", "<input aria-label=Note onkeydown='window.held = event.metaKey'>");
    client.call("goto", json!({"url": url})).succeeded();
    client.call("type", json!({"name": "Note", "text": "one two three"})).succeeded();
    let press = |key| client.call("press", json!({"key": key})).succeeded();
    press("Alt+Backspace").has("one two ").lacks("three");
    press("Control+a");
    press("Control+d").has("\"ne two ");
    press("ControlOrMeta+Shift+ArrowRight");
    let state = "[held, document.activeElement.selectionEnd]";
    assert_eq!(client.call("evaluate", json!({"expression": state})).json()["result"], json!([true, 7]));
}
