//! Which files a call may replace, and what it does not save.

use std::fs::{read_to_string, write};

use serde_json::{Value, json};

use crate::harness::{Agent, Route, Site};
use crate::shell::Shell;

#[test]
fn every_tool_keeps_the_files_of_the_user() {
    Agent::run(
        "chromium",
        "no_file_of_the_user_is_replaced_unasked",
        no_file_of_the_user_is_replaced_unasked,
    );
}

#[test]
fn no_tool_saves_an_error_page() {
    Agent::run("chromium", "an_error_page_is_not_saved", an_error_page_is_not_saved);
}

fn list(from: u32, next: &str) -> String {
    let rows: String = (from..from + 4).map(|n| format!("<tr><td>Pot {n}<td>{n} kg")).collect();
    format!("<table><tr><th>Name<th>Weight{rows}</table>{next}")
}

const NEXT: &str = "<a rel=next href=/second>Next</a>";

fn no_file_of_the_user_is_replaced_unasked(a: &Agent) {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    a.ok("goto", json!({"url": a.site.page("/", &list(1, ""))}));
    for (tool, argument, name, mut arguments) in [
        ("extract", "path", "rows.csv", json!({})),
        ("markdown", "path", "page.md", json!({})),
        ("screenshot", "path", "page.png", json!({})),
        ("pdf", "path", "page.pdf", json!({})),
        ("state", "path", "login.json", json!({"action": "save"})),
        ("network_requests", "har_path", "log.har", json!({})),
        ("flow", "path", "flow.json", json!({"action": "save"})),
        ("flow", "to", "flow.spec.ts", json!({"action": "export", "path": at("flow.json")})),
    ] {
        arguments[argument] = json!(at(name));
        write(at(name), "mine").unwrap();
        a.refused(tool, arguments.clone()).has(name).has("overwrite");
        assert_eq!(read_to_string(at(name)).unwrap(), "mine");
        for overwrite in [true, false] {
            arguments["overwrite"] = overwrite.into();
            a.ok(tool, arguments.clone());
        }
    }
    write(at("page.md"), "edited").unwrap();
    let asked = a.site.requests().len();
    a.refused("markdown", json!({"url": a.site.page("/other", "Other"), "path": at("page.md")}));
    a.refused("flow", json!({"action": "run", "path": at("flow.json")})).has("page.md was not replaced");
    assert!(a.site.requests()[asked..].iter().all(|request| request.contains("favicon")));
    a.ok("flow", json!({"action": "run", "path": at("flow.json"), "overwrite": true}));
    assert!(read_to_string(at("page.md")).unwrap().contains("Pot 1"));
}

fn an_error_page_is_not_saved(a: &Agent) {
    let folder = tempfile::tempdir().unwrap();
    let url = a.site.route("/down", Route::body("<h1>Back soon</h1>").status(503));
    a.refused("markdown", json!({"url": url, "path": folder.path().join("a.md")})).has("answered 503");
    a.refused("pdf", json!({"path": folder.path().join("a.pdf")})).has("answered 503");
    a.ok("markdown", json!({})).has("Back soon");
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_part_goes_beside_an_earlier_file_until_it_is_complete() {
    let (shell, site) = (Shell::new(), Site::start());
    let url = site.page("/first", &list(1, NEXT));
    let lines = |name| read_to_string(shell.path(name)).map(|text| text.lines().count()).ok();
    let all = ["extract", &url, "--all", "--path", "rows.csv"];
    site.route("/second", Route::body("Down").status(500));
    shell.feed(1, &all, "");
    assert_eq!((lines("rows.csv"), lines("rows.partial.csv")), (Some(5), None));
    site.page("/second", &list(5, ""));
    shell.run(&[&all[..], &["--once"]].concat());
    assert_eq!(lines("rows.csv"), Some(9));

    site.route("/second", Route::body("Down").status(500));
    let (answer, complaint) = shell.feed(1, &all, "");
    let answer: Value = serde_json::from_str(&answer).unwrap();
    assert!(answer["saved_to"].as_str().unwrap().ends_with("rows.partial.csv"), "{answer}");
    assert!(complaint.contains("not complete"), "{complaint}");
    assert_eq!((lines("rows.csv"), lines("rows.partial.csv")), (Some(9), Some(5)));
    site.page("/second", &list(50, ""));
    shell.run(&["extract", "--resume"]);
    assert!(read_to_string(shell.path("rows.csv")).unwrap().contains("Pot 53"));
    assert_eq!(lines("rows.partial.csv"), None);
}

#[test]
fn a_list_of_urls_keeps_an_edited_file() {
    let (shell, site) = (Shell::new(), Site::start());
    let words = ["markdown", &site.page("/kiln", "<p>Hot</p>"), "--out", "pages"];
    let file = shell.run(&words).trim().to_owned();
    shell.run(&words);
    write(&file, "notes").unwrap();
    assert!(shell.feed(1, &words, "").1.contains("overwrite"));
    assert_eq!(read_to_string(&file).unwrap(), "notes");
    shell.run(&[&words[..], &["--overwrite"]].concat());
    assert_eq!(read_to_string(&file).unwrap().trim(), "Hot");
    site.page("/kiln", "<p>Verify you are human</p>");
    assert!(shell.feed(1, &words, "").1.contains("bot check"));
    assert_eq!(read_to_string(&file).unwrap().trim(), "Hot");
}
