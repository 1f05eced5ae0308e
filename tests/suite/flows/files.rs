//! Flow files, rows, recordings of Chrome's DevTools and exported tests.

use std::process::Command;

use serde_json::json;

use super::{FIRST_ORDER, Saved, record_order, shop};
use crate::fronts::cli::exits_with;
use crate::harness::{Agent, Client, Site, eventually};
use crate::shell::Shell;

const FORMAT_1: &str = include_str!("../../../fixtures/flows/format-1.json");

#[test]
fn rows_stop_at_a_failure_and_go_on_without_repeating() {
    let (site, shell) = (Site::start(), Shell::new());
    shop(&site, 2, &["Fern", "Reed"], 200);
    std::fs::write(shell.path("order.json"), FORMAT_1).unwrap();
    let base = format!("SITE={}", site.home);
    let run = |code, rows: &str, more: &[&str]| {
        std::fs::write(shell.path("rows.csv"), rows).unwrap();
        let words = [&["flow", "run", "order.json", "--rows", "rows.csv", "--vars", &base], more].concat();
        let (out, said) = exits_with(code, &mut shell.command(&words));
        out + &said
    };
    assert!(run(1, "plant;key\nFern;a\nReed\n", &[]).contains("line 3"));
    assert!(site.requests().is_empty());
    let said = run(1, "\u{feff}plant;key\r\nFern;\"a;é\"\r\n\r\n=Oak;b\r\nReed;c\r\n", &[]);
    assert!(said.contains("line 4") && said.contains("1 of 3 rows done"), "{said}");
    let results = std::fs::read_to_string(shell.path("rows.results.csv")).unwrap();
    assert!(
        results.contains("\"'=Oak\",\"failed\"") && results.contains("not run") && !results.contains('é'),
        "{results}"
    );
    assert!(
        run(0, "plant,key\nReed,c\nFern,a;é\n", &["--resume"]).contains("2 of 2 rows done, 1 of them before")
    );
    eventually("two orders", || {
        (site.hits() == ["Fern,{{as typed}},a;é", "Reed,{{as typed}},c"]).then_some(())
    });
}

#[test]
fn a_step_with_no_such_tool_is_not_exported() {
    let saved = Saved::holding(&FORMAT_1.replacen("\"click\"", "\"clik\"", 1));
    let export = json!({"action": "export", "path": saved.path(), "to": saved.path().with_extension("ts")});
    Client::serve(&[]).call("flow", export).failed().has("\"clik\" is not a tool");
}

#[test]
fn a_flow_keeps_secrets_and_the_servers_rules() {
    let (site, folder) = (Site::start(), tempfile::tempdir().unwrap());
    let path = |name| folder.path().join(name).to_str().unwrap().to_owned();
    std::fs::write(path("s.env"), "KEY=tulip-4471").unwrap();
    std::fs::write(path("rows.csv"), "PLANT\n{{KEY}}").unwrap();
    let (saved, base) = (Saved::holding(FORMAT_1), format!("SITE={}", site.home));
    let home = shop(&site, 1, &["Moss"], 200);
    let run = json!({"action": "run", "path": saved.path(), "vars": [base]});
    Client::serve(&["--tools", "flow,goto,click", "--secrets", &path("s.env")])
        .call("flow", run.clone())
        .failed()
        .has("step 3");
    assert!(site.requests().is_empty());
    let client = Client::serve(&["--secrets", &path("s.env")]);
    client
        .call(
            "flow",
            json!({"action": "run", "path": saved.path(), "vars": [base], "rows": path("rows.csv")}),
        )
        .failed()
        .has("names a secret");
    client.call("flow", run).succeeded();
    eventually("the order", || (site.hits() == ["Moss,{{as typed}},tulip-4471"]).then_some(()));
    client.call("goto", json!({"url": format!("{home}?token=sesame-9&q=tulip-4471")})).succeeded();
    client
        .call("flow", json!({"action": "save", "path": saved.path(), "overwrite": true}))
        .succeeded()
        .has("TOKEN");
    assert!(!saved.text().contains("tulip") && !saved.text().contains("sesame"), "{}", saved.text());
    client
        .call("flow", json!({"action": "save", "path": saved.path(), "vars": ["X=never"]}))
        .failed()
        .has("value of X");
    std::fs::write(path("other.json"), "[1]").unwrap();
    client.call("flow", json!({"action": "save", "path": path("other.json")})).failed().has("something else");
}

#[test]
fn a_flawed_file_is_named_before_anything_runs() {
    let client = Client::serve(&[]);
    for (text, said) in [
        (FORMAT_1.replace("\"format\": 1", "\"format\": 2"), "format is 2"),
        (FORMAT_1.replace("\"row\"", "\"rwo\""), "line 6: unknown field `rwo`"),
        (FORMAT_1.replace("last-of-type\"}}", "last-of-type\"}},"), "line 11"),
        (FORMAT_1.replace("\"type\"", "\"tpye\""), "step 3"),
        (
            json!({"steps": [{"type": "navigate", "url": "about:blank"}, {"type": "customStep"}]})
                .to_string(),
            "step 2",
        ),
    ] {
        let saved = Saved::holding(&text);
        let run =
            json!({"action": "run", "path": saved.path(), "vars": ["SITE=http://127.0.0.1:9", "KEY=k"]});
        client.call("flow", run).failed().has("Nothing was run").has(said);
    }
    assert_eq!(client.call("health", json!({})).json()["connected"], false);
}

#[test]
fn a_recording_of_the_devtools_runs_and_can_be_saved_as_a_flow() {
    Agent::run("chromium", "recorder", |a| {
        let url = a.site.page(
            "/",
            "<select id=size><option value=s>Small<option value=l>Large</select><input aria-label=Note id=note>
            <button>Send</button><button id=b onclick=hit([size.value,note.value])>Send</button>",
        );
        let recording = json!({"title": "Order", "steps": [
            {"type": "navigate", "url": url, "assertedEvents": [{"type": "navigation", "url": url}]},
            {"type": "change", "value": "l", "selectors": [["#size"], ["xpath///select"]], "target": "main"},
            {"type": "change", "value": "so{{on}}", "selectors": [["aria/Note"], ["#renamed"]]},
            {"type": "keyDown", "key": "Shift"}, {"type": "keyDown", "key": "A"}, {"type": "keyUp", "key": "Shift"},
            {"type": "click", "selectors": [["aria/Send[role=\"button\"]"], ["pierce/#b"]], "offsetX": 1, "offsetY": 1},
        ]});
        Saved::holding(&recording.to_string()).run(a, &[]).succeeded();
        Saved::from(a, &["SIZE=l"]).run(a, &["SIZE=Small"]).succeeded();
        a.saw(&["l,so{{on}}A", "s,so{{on}}A"]);
    });
}

#[test]
fn an_exported_test_passes_under_playwright_and_fails_where_the_flow_would() {
    Agent::run("chromium", "export", |a| {
        let saved = record_order(a);
        let odd = r#"\"); throw 1 //`${0}*/"#;
        std::fs::write(saved.path(), saved.text().replace("by Friday", odd)).unwrap();
        let file = |name| saved.folder.path().join(name);
        a.ok("flow", json!({"action": "export", "path": saved.path(), "to": file("order.spec.ts")}))
            .has("KEY");
        let browser = ["chromium", "chromium-browser", "google-chrome"]
            .into_iter()
            .find_map(|name| which::which(name).ok());
        let launch = json!({"executablePath": browser, "channel": browser.is_none().then_some("chrome")});
        let launch = serde_json::Value::from_iter(
            launch.as_object().unwrap().clone().into_iter().filter(|(_, value)| !value.is_null()),
        );
        std::fs::write(
            file("playwright.config.js"),
            format!("module.exports = {}", json!({"use": {"launchOptions": launch}})),
        )
        .unwrap();
        let modules = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/js-check/node_modules");
        let playwright = |code| {
            let mut command = Command::new(format!("{modules}/.bin/playwright"));
            command.arg("test").current_dir(&saved.folder).envs([
                ("NODE_PATH", modules),
                ("KEY", "k"),
                ("FLOW_PLANT", "Fern"),
            ]);
            exits_with(code, &mut command).0
        };
        playwright(0);
        shop(&a.site, 1, &["Fern", "Moss"], 409);
        assert!(playwright(1).contains("POST /save"));
        a.saw(&[FIRST_ORDER, &format!("Fern,{},k", &odd[1..])]);
    });
}
