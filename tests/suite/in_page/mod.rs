//! Tables for the in-page helper: HTML in, and what the helper makes of it out.
//!
//! A page imports the helper's modules as they are in `src/`, and `fixtures/in_page/table.js` runs all the rows
//! of a table in it.

mod acting;
mod reading;
mod tree;

use serde_json::json;

use crate::harness::{Agent, Route};

/// A name, HTML in which one element has the id `it`, and what is expected of that element.
type Row = (&'static str, &'static str, &'static str);

/// `reading` names one of the `READINGS` in `table.js`.
#[track_caller]
fn check(a: &Agent, reading: &str, rows: &[Row]) {
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/browser/page/js")).unwrap() {
        let file = file.unwrap();
        let source =
            Route::body(std::fs::read(file.path()).unwrap()).header("content-type", "text/javascript");
        a.site.route(&format!("/helper/{}", file.file_name().display()), source);
    }
    let snippets: Vec<_> = rows.iter().map(|(_, html, _)| html).collect();
    a.site.route("/rows", Route::body(json!({"reading": reading, "rows": snippets}).to_string()));
    let page = a.site.page("/table", "<title>Table</title><p>Table");
    a.ok("goto", json!({"url": page}));
    if a.ok("health", json!({})).json()["engine"] == "lightpanda" {
        a.evaluate("document.documentElement.dataset.layout = 'none'");
    }
    let results = a.evaluate("import(location.origin + '/in_page/table.js').then((table) => table.run())");
    let results: Vec<String> = serde_json::from_value(results).unwrap();
    assert_eq!(results.len(), rows.len());
    let wrong = rows.iter().zip(results).filter(|((.., expected), found)| found != expected);
    let wrong: Vec<_> = wrong
        .map(|((name, html, expected), found)| format!("{name}: {found:?}, not {expected:?}, from {html}"))
        .collect();
    assert!(
        wrong.is_empty(),
        "wrong {reading} in {} of {} rows:\n{}",
        wrong.len(),
        rows.len(),
        wrong.join("\n")
    );
}
