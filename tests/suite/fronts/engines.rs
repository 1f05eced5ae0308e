//! What holds across engines: the two sources of the tree agree, and the known gaps are kept true.

use std::panic::catch_unwind;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::harness::{Client, Reply, Site, gaps};

const TABLE_START: &str = "| Engine | Limit | Tests |\n|---|---|---|\n";

/// Their trees depend on time, or cannot be read without an answer to a dialog.
const NOT_COMPARABLE: [&str; 7] = [
    "dialogs/on_load",
    "navigation/scripted-redirect",
    "pointer/late_target",
    "refs/clock_in_row",
    "settling/bounce",
    "settling/late_app",
    "settling/restless",
];

fn fixtures() -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures");
    let files = std::fs::read_dir(&root)
        .unwrap()
        .flat_map(|folder| std::fs::read_dir(folder.unwrap().path()).unwrap());
    let name = |path: std::path::PathBuf| {
        Some(path.strip_prefix(&root).ok()?.to_str()?.strip_suffix(".html")?.to_owned())
    };
    files
        .filter_map(|file| name(file.unwrap().path()))
        .filter(|name| !NOT_COMPARABLE.contains(&name.as_str()))
        .collect()
}

#[test]
fn the_script_tree_equals_the_native_one_on_every_fixture() {
    let site = Site::start();
    let clients = ["native", "script"].map(|tree| Client::serve(&["--tree", tree]));
    let refs = regex::Regex::new(r"\[e\d+\]").unwrap();
    let tree = |client: &Client, name: &str| {
        client.call("goto", json!({"url": site.fixture(name)})).succeeded();
        let text = client.call("snapshot", json!({"max_chars": 0})).succeeded().text;
        refs.replace_all(text.split_once('\n').unwrap().1, "[e]").into_owned()
    };
    let names = fixtures();
    assert!(names.len() > 50, "the fixtures were not found");
    let differences = names.iter().filter_map(|name| {
        let (native, script) = std::thread::scope(|scope| {
            let script = scope.spawn(|| tree(&clients[1], name));
            (tree(&clients[0], name), script.join().unwrap())
        });
        let diff =
            similar::TextDiff::from_lines(&native, &script).unified_diff().context_radius(0).to_string();
        (native != script).then(|| format!("{name}:\n{diff}"))
    });
    let differences: Vec<_> = differences.collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

/// `UPDATE_DOCS=1` also writes the table, for the next run to pass.
#[test]
fn the_docs_list_the_known_gaps() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/engines.md");
    let page = std::fs::read_to_string(&path).unwrap();
    let rows = gaps::all()
        .into_iter()
        .map(|gap| format!("| {} | {} | {} |\n", gap.engine, gap.reason, gap.tests.len()));
    let wanted =
        format!("{}{TABLE_START}{}", page.split_once(TABLE_START).unwrap().0, rows.collect::<String>());
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &wanted).unwrap();
    }
    assert_eq!(page, wanted, "run the tests once with UPDATE_DOCS=1");
}

#[test]
fn each_known_gap_names_a_test_of_its_engine() {
    let listing = Command::new(std::env::current_exe().unwrap()).arg("--list").output().unwrap().stdout;
    let listing = String::from_utf8(listing).unwrap();
    for gap in gaps::all() {
        for (name, _) in gap.tests {
            assert!(listing.contains(&format!("::{}::{name}: test", gap.engine)), "{}: {name}", gap.engine);
        }
    }
}

#[test]
fn a_known_gap_passes_on_its_own_failure_alone() {
    let passes = |test: fn()| {
        catch_unwind(|| gaps::must_fail("any", "call failed: This ... renders nothing", test)).is_ok()
    };
    assert!(passes(|| panic!("the call failed:\n  This engine renders nothing.")));
    assert!(!passes(|| panic!("the call failed: No Lightpanda was found.")));
    assert!(!passes(|| panic!("renders nothing, and the call failed: This")));
    assert!(!passes(|| ()));
}

#[test]
fn a_false_success_is_no_known_gap() {
    let succeeds = || drop(Reply { ok: true, text: "clicked".into(), result: json!({}) }.failed());
    for expected in ["the call reported success", "clicked"] {
        assert!(catch_unwind(|| gaps::must_fail("any", expected, succeeds)).is_err(), "{expected}");
    }
}
