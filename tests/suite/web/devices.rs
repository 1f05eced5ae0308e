//! What pages are told of the device, the place and the network.

use serde_json::json;

use super::show;
use crate::harness::{Agent, Client, Route, Site, serving};

on_engines_with_layout!(a_launched_browser_has_a_mouse_and_a_screen, a_location_and_headers_are_given);
with_every_engine!(an_init_script_runs_before_the_page);

fn a_launched_browser_has_a_mouse_and_a_screen(a: &Agent) {
    show(a, "Desk");
    let facts = "[matchMedia('(hover: hover) and (pointer: fine)').matches, screen.height > innerHeight]";
    assert_eq!(a.evaluate(facts), json!([true, true]));
}

fn a_location_and_headers_are_given(a: &Agent) {
    let given = json!({"location": "38.72, -9.14", "headers": ["X-Barn: north door"]});
    a.ok("emulate", given).has("X-Barn").lacks("north door");
    a.ok("goto", json!({"url": format!("{}/headers", a.site.home)})).has("x-barn: north door");
    let place = "new Promise((found, failed) => navigator.geolocation.getCurrentPosition(found, failed))";
    assert_eq!(a.evaluate(&format!("{place}.then(({{ coords }}) => coords.latitude)")), 38.72);
    let state =
        "navigator.permissions.query({ name: 'notifications' }).then(({ state }) => state == 'granted')";
    for granted in [&["notifications"][..], &[]] {
        a.ok("emulate", json!({"permissions": granted, "headers": []}));
        assert_eq!(a.evaluate(state), !granted.is_empty());
    }
    a.ok("refresh", json!({})).lacks("x-barn");
    for wrong in ["location", "headers", "permissions", "device", "throttle"] {
        a.refused("emulate", json!({wrong: "91"})).has(wrong);
    }
}

fn an_init_script_runs_before_the_page(engine: &str) {
    let (site, folder) = (Site::start(), tempfile::tempdir().unwrap());
    let script = folder.path().join("first.js");
    std::fs::write(&script, "\u{feff}document.first = 'é';\r\n// No line end follows.").unwrap();
    let client = Client::start(serving(engine).arg("--init-script").arg(&script));
    client.call("goto", json!({"url": site.page("/", "<script>hit(document.first)</script>")})).succeeded();
    assert_eq!(site.hits(), ["é"]);
}

#[test]
fn chromium_is_a_usual_chrome_or_the_device_asked_for() {
    Agent::run("chromium", "chromium_is_a_usual_chrome_or_the_device_asked_for", |a| {
        let page = r#"<meta name=viewport content="width=device-width">
            <button onpointerup="hit(event.pointerType)" onclick="hit('click')">Next</button>"#;
        let facts = "[innerWidth, navigator.userAgentData.mobile, /Android/.test(navigator.userAgent)]";
        show(a, page);
        let usual = "[navigator.webdriver, /Headless/.test(navigator.userAgent), navigator.userAgentData.brands.length > 0]";
        assert_eq!(a.evaluate(usual), json!([false, false, true]));
        for (device, expected) in
            [("Pixel 7", json!([412, true, true])), ("desktop", json!([1280, false, false]))]
        {
            a.ok("emulate", json!({"device": device}));
            show(a, page);
            assert_eq!(a.evaluate(facts), expected);
            a.click("Next");
        }
        a.saw(&["touch", "click", "mouse", "click"]);
        a.ok("emulate", json!({"throttle": "3g"}));
        let took = "const start = performance.now(); await fetch('/headers'); performance.now() - start";
        assert!(a.evaluate(took).as_f64() > Some(500.0));
    });
}

#[test]
fn a_service_worker_obeys_routes_and_offline() {
    Agent::run("chromium", "a_service_worker_obeys_routes_and_offline", |a| {
        let worker = "onactivate = (event) => event.waitUntil(clients.claim());
            onfetch = (event) => event.respondWith(fetch(event.request))";
        a.site.route("/w.js", Route::body(worker).header("content-type", "text/javascript"));
        a.site.route("/rate", Route::body("live"));
        show(a, "Rates");
        a.evaluate("new Promise((ready) => { const all = navigator.serviceWorker; all.oncontrollerchange = () => ready(1); all.register('/w.js') })");
        let rate = || a.evaluate("fetch('/rate').then((response) => response.text(), () => 'failed')");
        assert_eq!(rate(), "live");
        a.ok("route", json!({"pattern": "/rate", "action": "fulfill", "body": "canned"}))
            .lacks("service worker");
        assert_eq!(rate(), "canned");
        a.ok("route", json!({"action": "clear"}));
        a.ok("emulate", json!({"offline": true}));
        assert_eq!(rate(), "failed");
    });
}
