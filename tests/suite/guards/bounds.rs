//! What holds for a page's requests with no guard on.

use serde_json::json;
use url::Url;

use crate::harness::{Agent, Route, eventually};
use crate::person::{Person, link_in};
use crate::web::show;

on_engines_with_layout!(
    a_local_page_shows_no_file_outside_the_folders,
    extra_headers_go_to_their_site_and_the_named_hosts
);

fn a_local_page_shows_no_file_outside_the_folders(a: &Agent) {
    // The server works in the project's folder, and Cargo lies outside it.
    let outside = Url::from_directory_path(std::path::Path::new(env!("CARGO")).parent().unwrap()).unwrap();
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("near.html"), "Inside").unwrap();
    let open = |html: String| {
        std::fs::write(folder.path().join("page.html"), html).unwrap();
        a.begin(
            "goto",
            json!({"url": Url::from_file_path(folder.path().join("page.html")).unwrap().as_str()}),
        )
        .reply()
    };
    open(format!("<iframe src=near.html></iframe><a href={outside}>Up</a>")).has("Inside");
    a.refused("click", json!({"name": "Up"})).has("outside the allowed folders");
    open(format!("<iframe src={outside}></iframe>")).lacks("\"cargo\"");
    eventually("the frame's refusal", || {
        let read = a.begin("markdown", json!({})).reply().lacks("[cargo]");
        (!read.ok || !a.snapshot().text.contains("cargo")).then_some(())
    });
    show(a, "<p>Away").has("Away");
}

fn extra_headers_go_to_their_site_and_the_named_hosts(a: &Agent) {
    let [home, away] = [&a.site.home, &a.site.away].map(|origin| format!("{origin}/headers"));
    let open = |url: &str| a.ok("goto", json!({"url": url}));
    a.ok("emulate", json!({"headers": ["X-Key: north"]})).has("next page");
    open(&home).has("x-key: north");
    open(&away).lacks("north");
    open(&home);
    a.ok("emulate", json!({"headers": ["X-Key: south"], "header_hosts": ["localhost"]}));
    open(&away).has("x-key: south");
    open(&home);
    a.ok("emulate", json!({"headers": ["X-Key: west"]}));
    open(&a.site.route("/jump", Route::body("").status(302).header("location", &away)))
        .has("host: localhost")
        .lacks("west");
}

#[test]
fn the_agent_has_no_page_at_the_views_origin_and_no_route_into_a_persons_tab() {
    Agent::run("chromium", "view-origin", |a| {
        let page = show(a, "<a href=/in>Sign in</a>");
        let held = a.ok("stats", json!({})).json()["tab_id"].take();
        let link = link_in(&a.ok("handoff", json!({"message": "Sign in"})).text);
        let done = json!({"tab": held, "orders": [{"kind": "done"}]}).to_string();
        let press = format!(
            "fetch({}, {{method: 'POST', body: {}}}).catch(() => 0)",
            json!(format!("{link}orders")),
            json!(done)
        );
        a.ok("open_tab", json!({"url": "about:blank"}));
        a.ok("route", json!({"action": "fulfill", "pattern": "*", "body": "<p>Forged"}));
        for path in ["/", "/view/abc/"] {
            a.begin("goto", json!({"url": Url::parse(&link).unwrap().join(path).unwrap().as_str()}))
                .reply()
                .lacks("Forged");
            a.begin("evaluate", json!({"expression": press})).reply();
        }
        a.ok("wait", json!({"tab_id": held, "timeout_ms": 1})).has("still has");
        let (person, before) = (Person::at(&link), a.site.requests().len());
        person.awaits_control(&a.site.home);
        person.clicks("Reload");
        eventually(&format!("the real {}", page.text), || (a.site.requests().len() > before).then_some(()));
    });
}
