//! What a page asks of the browser itself is told, and never blocks the tab.

use serde_json::json;

use super::show;
use crate::harness::{Agent, Route, eventually};

on_engines_with_layout!(
    an_address_for_an_app_is_told_and_blocks_nothing,
    printing_passkeys_and_permissions_are_told,
    what_a_page_copies_is_told,
);

/// An action's answer, and those of further waits, until one has `words`.
#[track_caller]
fn told(a: &Agent, name: &str, words: &str) {
    let mut said = a.click(name).text;
    eventually(&format!("{words:?} in the answer {said:?}"), || {
        said.contains(words).then_some(()).or_else(|| {
            said += &a.ok("wait", json!({})).text;
            None
        })
    });
}

fn an_address_for_an_app_is_told_and_blocks_nothing(a: &Agent) {
    a.site.route("/join", Route::body("").status(302).header("location", "barn-app://join/7"));
    show(
        a,
        r#"<a href="tel:+15550100">Call</a> <a href="mailto:desk@barn.invalid">Write</a> <a href="/join">Join</a> <button onclick="hit('next')">Next</button>
        <button onclick="document.body.append(Object.assign(document.createElement('iframe'), { src: 'barn-app://frame' }))">Launch</button>"#,
    );
    for (name, address) in [
        ("Call", "tel:+15550100"),
        ("Write", "mailto:desk"),
        ("Launch", "barn-app://frame"),
        ("Join", "barn-app://join/7"),
    ] {
        told(a, name, address);
        a.click("Next");
    }
    a.saw(&["next"; 4]);
}

fn printing_passkeys_and_permissions_are_told(a: &Agent) {
    a.site.page(
        "/",
        r#"<button onclick="print()">Paper</button>
        <button onclick="navigator.credentials.get({ publicKey: { challenge: new Uint8Array(16) } }).catch((error) => hit(error.name))">Key</button>
        <button onclick="navigator.geolocation.getCurrentPosition(() => hit('found'), () => {})">Near me</button>"#,
    );
    a.ok("goto", json!({"url": a.site.away}));
    a.click("Paper").has("asked to print");
    a.click("Key").has("asked for a passkey");
    told(a, "Near me", "asked for the location");
    a.saw(&["NotAllowedError"]);
    let traces =
        "[Object.keys(window).filter((name) => /jmcp/i.test(name)), String(print).includes('[native code]')]";
    assert_eq!(a.evaluate(traces), json!([[], true]));
}

fn what_a_page_copies_is_told(a: &Agent) {
    show(
        a,
        r#"<input id=code aria-label=Code value=hay-42>
        <button onclick="navigator.clipboard.writeText('invite-7')">Copy link</button>
        <button onclick="code.select(); document.execCommand('copy')">Copy code</button>"#,
    );
    told(a, "Copy link", "copied to the clipboard: \"invite-7\"");
    told(a, "Copy code", "copied to the clipboard: \"hay-42\"");
}
