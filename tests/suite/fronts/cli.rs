//! The command line.

use std::process::Command;

use serde_json::Value;

use super::mcp::tools;
use crate::browsing::closed_port::ClosedPort;
use crate::harness::{Client, Site, binary};

const REFERENCE: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/tools.md"));

/// Gives standard output and standard error.
#[track_caller]
pub fn exits_with(code: i32, command: &mut Command) -> (String, String) {
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(code), "{command:?}\n{out}{err}");
    (out, err)
}

#[test]
fn goto_prints_the_page_and_logs_elsewhere() {
    let site = Site::start();
    let (out, _) =
        exits_with(0, binary().args(["goto", &site.fixture("navigation/second"), "--log-level", "trace"]));
    let lines: Vec<_> = out.lines().skip(1).collect();
    assert_eq!(lines, ["heading \"Lighthouse\" level=1", "button \"Light the lamp\" [e1]"]);
}

#[test]
fn a_screenshot_goes_to_a_file_and_takes_the_viewport_flag() {
    let folder = tempfile::tempdir().unwrap();
    let words = ["--viewport", "500x400", "screenshot", "about:blank", "--json"];
    let (out, _) = exits_with(0, binary().args(words).current_dir(&folder));
    let saved: Value = serde_json::from_str(&out).unwrap();
    assert_eq!(image::image_dimensions(saved["saved_to"].as_str().unwrap()).unwrap(), (500, 400));
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn a_failed_tool_exits_with_1() {
    let words = ["goto", "about:blank", "--browser-path", "/no/such/browser"];
    let (out, err) = exits_with(1, binary().args(words));
    assert!(out.is_empty() && err.contains("/no/such/browser"), "{out}{err}");
    let (out, _) = exits_with(1, binary().args(words).arg("--json"));
    assert!(serde_json::from_str::<Value>(&out).unwrap()["error"].is_string(), "{out}");
}

#[test]
fn wrong_usage_exits_with_2_and_names_the_mistake() {
    for (words, mistake) in [
        ("", "Usage"),
        ("teleport", "teleport"),
        ("goto", "url"),
        ("goto about:blank surplus", "surplus"),
        ("links --limit many", "limit"),
        ("health --colour", "--colour"),
        ("health --timeout 0", "--timeout"),
        ("health --viewport wide", "--viewport"),
        ("serve --tools goto,teleport", "teleport"),
        ("serve --search-url http://127.0.0.1/", "{query}"),
    ] {
        let (out, err) = exits_with(2, binary().args(words.split_whitespace()));
        assert!(out.is_empty() && err.contains(mistake), "{words}: {out}{err}");
    }
}

#[test]
fn a_flag_on_either_side_of_the_subcommand_beats_its_variable() {
    for (variable, words, session) in [
        ("set", "close-session", "set"),
        ("", "close_session", "default"),
        ("set", "--session before close-session", "before"),
        ("set", "close_session --session after", "after"),
    ] {
        let (out, _) = exits_with(0, binary().env("JMCP_SESSION", variable).args(words.split(' ')));
        assert!(out.contains(&format!("\"{session}\"")), "{words}: {out}");
    }
}

#[test]
fn the_reference_in_the_docs_is_current() {
    let (out, _) = exits_with(0, binary().arg("reference"));
    assert!(out == REFERENCE, "run `jmcp reference > docs/tools.md`");
}

/// Splits as a shell would, for lines whose only quoting is single quotes around whole words.
fn shell_words(line: &str) -> Vec<&str> {
    let parts = line.split('\'').enumerate();
    parts
        .flat_map(|(at, part)| if at % 2 == 1 { vec![part] } else { part.split_whitespace().collect() })
        .collect()
}

#[test]
fn every_tools_example_parses() {
    let (folder, port) = (tempfile::tempdir().unwrap(), ClosedPort::reserve());
    let examples: Vec<_> = REFERENCE.lines().filter_map(|line| line.strip_prefix("    jmcp ")).collect();
    assert_eq!(examples.len(), tools(&Client::serve(&[])).len());
    for example in examples {
        // With no browser to be had, the examples' addresses are never opened.
        let search = format!("http://{}/?q={{query}}", port.address);
        let flags = ["--cdp-url", &port.address, "--search-url", &search];
        let output = binary().args(flags).args(shell_words(example)).current_dir(&folder).output().unwrap();
        let needs_background = String::from_utf8_lossy(&output.stderr).contains("Leave --once out");
        assert!(matches!(output.status.code(), Some(0 | 1)) || needs_background, "{example}: {output:?}");
    }
}
