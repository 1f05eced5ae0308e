//! Searching, against a stand-in for the search engine. Its address is a flag, so each test has a server.

use serde_json::json;

use crate::harness::{Client, Route, Site};

#[test]
fn results_have_titles_real_urls_and_snippets() {
    let site = Site::start();
    let client =
        Client::serve(&["--search-url", &format!("{}?q={{query}}", site.fixture("reading/results"))]);
    client
        .call("search", json!({"text": "moss&ferns#1"}))
        .succeeded()
        .has("Caring for moss")
        .has("https://moss.example/care?page=2")
        .has("Keep it damp and shaded.")
        .has("https://ferns.example/")
        .lacks("uddg")
        .lacks("Sponsored");
    assert_eq!(site.requests(), ["GET /reading/results.html?q=moss%26ferns%231"]);
    assert_eq!(client.call("list_tabs", json!({})).json()["tabs"], json!([]));
}

#[test]
fn a_block_page_is_told_from_no_results() {
    let site = Site::start();
    let client = Client::serve(&["--search-url", &format!("{}/find?q={{query}}", site.home)]);
    let answer_to = |route| {
        site.route("/find", route);
        client.call("search", json!({"text": "moss"}))
    };
    answer_to(Route::body("<div class=no-results>Nothing</div>")).succeeded().has("No results");
    answer_to(Route::body("<form id=challenge-form>Pick the ducks</form>")).failed().has("blocked");
    answer_to(Route::body("Slow down").status(429)).failed().has("blocked");
    answer_to(Route::body("<h1>Some other page</h1>")).failed().has("goto").lacks("blocked");
}
