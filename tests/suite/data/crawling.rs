//! `markdown` with `crawl`.

use serde_json::json;

use crate::harness::{Agent, Route, eventually};

on_every_engine!(a_crawl_keeps_to_the_rules_and_says_what_it_left);

fn text(body: &str) -> Route {
    Route::body(body).header("content-type", "text/plain")
}

fn a_crawl_keeps_to_the_rules_and_says_what_it_left(a: &Agent) {
    let (site, folder) = (&a.site, tempfile::tempdir().unwrap());
    site.route("/robots.txt", text("User-agent: *\nDisallow: /docs/drafts"));
    site.route(
        "/sitemap.xml",
        text(&format!("<urlset><url><loc>{}/docs/kiln</loc></url></urlset>", site.home)),
    );
    site.page("/docs/kiln", "<h1>Firing</h1><p>The kiln fires at 1,240 degrees.</p>");
    site.page("/docs/clay", "<h1>Clay</h1><p>It is dug in spring.</p><a href=./#top>Up</a>");
    site.route("/docs/gone", text("Gone").status(404));
    let links = ["clay", "clay#wet", "gone", "drafts", "logout", "../shop"]
        .map(|to| format!("<a href={to}>A link</a> "));
    let url = site.page("/docs/", &links.concat());
    a.ok(
        "markdown",
        json!({"url": url, "crawl": 9, "query": "how hot is the kiln fired?", "path": folder.path()}),
    )
    .has("Read 3 pages")
    .has("1 failed: /docs/gone (404). robots.txt forbids 1. Not followed: 1 link")
    .has("/docs/kiln > Firing")
    .has("1,240 degrees")
    .lacks("spring");
    assert!(std::fs::read_to_string(folder.path().join("docs-clay.md")).unwrap().contains("dug in spring"));
    let asked = |part| site.requests().iter().filter(|one| one.contains(part)).count();
    assert_eq!(["clay", "drafts", "logout", "shop"].map(asked), [1, 0, 0, 0]);
    a.ok("markdown", json!({"url": url, "crawl": 1})).has("3 known pages not reached");
    a.ok("list_tabs", json!({})).lacks("/docs");
    a.refused("markdown", json!({"url": url, "under": url})).has("goes with crawl");
}

#[test]
fn a_page_that_answers_429_is_asked_for_again() {
    Agent::run("chromium", "a_page_that_answers_429_is_asked_for_again", |a| {
        a.site.route("/busy", text("Slow down").status(429).header("retry-after", "1"));
        let sent = a.begin("markdown", json!({"url": a.site.page("/", "<a href=/busy>On</a>"), "crawl": 5}));
        eventually("the first try", || {
            a.site.requests().iter().any(|one| one.contains("/busy")).then_some(())
        });
        a.site.page("/busy", "<p>Here now</p>");
        sent.reply().has("Read 2 pages").lacks("failed");
    });
}
