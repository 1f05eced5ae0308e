//! Flow files and files of rows.

use serde_json::json;

use super::{Saved, shop};
use crate::fronts::cli::exits_with;
use crate::harness::{Client, Site, eventually};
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
    assert!(results.contains("\"'=Oak\",\"failed\"") && !results.contains('é'), "{results}");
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
