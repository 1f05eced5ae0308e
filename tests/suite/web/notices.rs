//! Alerts and toasts that are gone before the tree is read, and requests that are no loading.

use serde_json::json;

use super::show;
use crate::harness::{Agent, Route};

on_every_engine!(
    a_notice_that_goes_between_calls_is_told_once,
    a_request_that_follows_another_is_awaited,
    logs_can_start_at_this_page,
    a_body_is_read_in_its_charset_or_as_utf_8,
);

fn a_notice_that_goes_between_calls_is_told_once(a: &Agent) {
    show(
        a,
        r#"<div id=region role=status></div><button>Next</button><script>
        const pause = () => new Promise((done) => setTimeout(done, 600));
        async function flash() {
            const toast = document.body.appendChild(document.createElement("div"));
            toast.style = "position: fixed; bottom: 0";
            toast.textContent = "Draft kept";
            region.textContent = "Import failed";
            await pause();
            toast.remove();
            region.textContent = "";
        }</script>"#,
    );
    a.evaluate("flash()");
    a.click("Next").has("came and went: \"Import failed\"").has("came and went: \"Draft kept\"");
    a.snapshot().lacks("Import failed");
}

fn a_request_that_follows_another_is_awaited(a: &Agent) {
    a.site.route("/one", Route::body("/two").after(50));
    a.site.route("/two", Route::body("Quote").after(150));
    show(
        a,
        r#"<button>Price it</button><p></p><script>let count = 0;
        const read = (url) => fetch(url).then((response) => response.text());
        document.querySelector("button").onclick = () =>
            read("/one").then(read).then((text) => (document.querySelector("p").textContent = `${text} ${++count}`));
        </script>"#,
    );
    for count in 1..=6 {
        a.click("Price it").has(&format!("Quote {count}"));
    }
}

fn logs_can_start_at_this_page(a: &Agent) {
    let old = a.site.page("/old", "<script>console.error('from before')</script>Old");
    a.ok("goto", json!({"url": old}));
    show(a, "<script>console.error('from now')</script>New");
    a.ok("console", json!({})).has(&format!("page {old}\nerror \"from before\"")).has("from now");
    a.ok("console", json!({"this_page": true})).has("from now").lacks("from before");
    a.ok("network_requests", json!({})).has("/old").has("\"new_page\":true");
    a.ok("network_requests", json!({"this_page": true})).has(&a.site.home).lacks("/old");
}

fn a_body_is_read_in_its_charset_or_as_utf_8(a: &Agent) {
    let text = |body: &[u8], kind| Route::body(body).header("content-type", kind);
    a.site.route("/bare", text("Grüße 東京".as_bytes(), "text/plain"));
    a.site.route("/named", text(b"Gr\xfc\xdfe", "application/x-note; charset=iso-8859-1"));
    a.site.route("/text", text(b"Gr\xfc\xdfe", "text/plain; charset=iso-8859-1"));
    show(a, "Letters");
    for (path, expected) in [("/bare", "Grüße 東京"), ("/named", "Grüße"), ("/text", "Grüße")] {
        a.evaluate(&format!("fetch('{path}').then((response) => response.text())"));
        let id = a.ok("network_requests", json!({"filter": path})).json()["requests"][0]["id"].clone();
        assert_eq!(a.ok("network_requests", json!({"id": id})).json()["response_body"], expected);
    }
}

#[test]
fn workers_and_event_streams_are_not_loading() {
    Agent::run("chromium", "workers_and_event_streams_are_not_loading", |a| {
        a.site.route("/w.js", Route::body("onconnect = () => {}").header("content-type", "text/javascript"));
        a.site.route(
            "/events",
            Route::body("data: open\n\n").header("content-type", "text/event-stream").endless(),
        );
        let page =
            "Ready<script>worker = new SharedWorker('/w.js'); events = new EventSource('/events')</script>";
        show(a, page).lacks("loading").lacks("streaming");
        a.ok("wait", json!({"loaded": true}));
    });
}
