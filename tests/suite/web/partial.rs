//! A part of a page says that it is one.

use serde_json::json;

use super::show;
use crate::harness::{Agent, Client, Route, Site};

on_every_engine!(a_bot_check_is_named, a_pending_refresh_is_told, a_long_text_can_be_searched);

mod with_layout {
    use super::*;

    on_engines_with_layout!(
        a_list_that_draws_only_some_rows_says_so,
        a_half_loaded_page_is_no_proof_of_absence,
        framesets_and_images_are_not_empty,
        a_full_page_has_lazy_content_and_names_what_it_lacks,
    );
}

fn a_bot_check_is_named(a: &Agent) {
    let page = "<title>Just a moment...</title><h1>Verify you are human</h1>";
    let url = a.site.route("/", Route::body(page).status(403));
    a.ok("goto", json!({"url": url})).has("bot check").has("no CAPTCHA");
    a.ok("markdown", json!({})).has("bot check");
}

fn a_pending_refresh_is_told(a: &Agent) {
    show(a, "<meta http-equiv=refresh content='600; URL=/next'>Thank you")
        .has(&format!("after 600 s the page goes on to {}/next", a.site.home));
}

fn a_long_text_can_be_searched(a: &Agent) {
    let items: Vec<_> = (0..20_000).map(|number| json!({"name": format!("bale {number}.")})).collect();
    let url =
        a.site.route("/", Route::body(json!(items).to_string()).header("content-type", "application/json"));
    let found = a.ok("markdown", json!({"url": url, "query": "17777."})).has("bale 17777.").text;
    assert!(found.len() < 3000, "{} characters", found.len());
    a.ok("snapshot", json!({"query": "bale 17777."})).has("bale 17777.");
}

fn a_list_that_draws_only_some_rows_says_so(a: &Agent) {
    a.open("web/virtual_list").has("of about 1000 rows: scroll");
    a.ok("snapshot", json!({"query": "Crate 700"})).has("Nothing matches").has("scroll it");
    a.refused("wait", json!({"text_gone": "Crate 700", "timeout_ms": 200}))
        .has("not in the part that was read");
    a.evaluate("document.body.prepend(Object.assign(document.createElement('p'), {textContent: 'Ждите'}))");
    a.snapshot().has("Ждите");
    a.evaluate("document.body.firstChild.remove()");
    a.ok("wait", json!({"text_gone": "Ждите"}));
    let whole: String = (0..200).map(|number| format!("<p>Crate {number}</p>")).collect();
    show(
        a,
        &format!(
            "<div style='height: 300px; overflow: auto'>{whole}</div><div style='height: 5000px'></div>End"
        ),
    )
    .lacks("scroll it");
    show(a, &format!("<!doctype html><style>html, body, div {{ height: 100% }}</style><div>{whole}</div>"))
        .lacks("scroll it");
}

fn a_half_loaded_page_is_no_proof_of_absence(a: &Agent) {
    let url = a.site.route("/", Route::body(format!("<h1>First half</h1>{}", " ".repeat(4096))).endless());
    a.ok("markdown", json!({"url": url, "query": "needle"})).has("still loading");
    a.refused("wait", json!({"text_gone": "needle", "timeout_ms": 200})).has("still loading");
    a.refused("wait", json!({"loaded": true, "timeout_ms": 200})).has("still loading");
}

fn square(colour: [u8; 3]) -> Route {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_pixel(8, 8, colour.into()).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    Route::body(bytes.into_inner()).header("content-type", "image/png")
}

fn framesets_and_images_are_not_empty(a: &Agent) {
    a.site.page("/work", "<h1>Open invoices</h1>");
    let url = a
        .site
        .route("/", Route::body("<frameset cols=200,*><frame src=about:blank><frame src=/work></frameset>"));
    a.ok("markdown", json!({"url": url})).has("Open invoices");
    a.ok("goto", json!({"url": a.site.route("/p", square([0; 3]))}))
        .has("is an image")
        .lacks("shows nothing");
}

fn a_full_page_has_lazy_content_and_names_what_it_lacks(a: &Agent) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("page.png");
    a.site.route("/green.png", square([0, 200, 0]));
    show(
        a,
        "<body style='margin: 0'><div style='height: 2000px'></div><img id=late width=99 height=99 style='display: block'>
        <script>new IntersectionObserver(([seen]) => seen.isIntersecting && (late.src = '/green.png')).observe(late)</script>",
    );
    a.ok("screenshot", json!({"full_page": true, "path": path})).lacks("\"note\"");
    assert_eq!(image::open(&path).unwrap().to_rgb8().get_pixel(50, 2050).0, [0, 200, 0]);
    assert_eq!(a.evaluate("scrollY"), 0);
    show(
        a,
        "<body style='margin: 0'><main style='height: 700px; overflow: auto'><div style='height: 1600px'>Top</div></main>",
    );
    a.ok("screenshot", json!({"full_page": true})).has("hides 900 px");
}

#[test]
fn frames_past_the_limit_are_named() {
    let (site, client) = (Site::start(), Client::serve(&[]));
    let frames: String =
        (0..52).map(|number| format!("<iframe srcdoc='Frame {number}.'></iframe>")).collect();
    client.call("goto", json!({"url": site.page("/", &frames)})).succeeded();
    client.call("snapshot", json!({})).succeeded().has("2 frames past the limit");
    client.call("wait", json!({"text_gone": "Frame 51.", "timeout_ms": 200})).failed().has("past the limit");
}
