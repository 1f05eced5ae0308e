use std::process::Stdio;

use serde_json::{Value, json};

use super::Shell;
use crate::harness::Site;

#[test]
fn piped_markdown_is_whole_and_a_closed_pipe_is_quiet() {
    let (shell, site) = (Shell::new(), Site::start());
    let url = site.page("/", &format!("{}<p>The end", "<p>Filler for a long page.".repeat(4000)));
    let whole = shell.run(&["markdown", &url]);
    assert!(whole.ends_with("The end\n") && !whole.contains('\x1b'));
    let mut cut = shell.command(&["markdown"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(cut.stdout.take());
    let output = cut.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn batch_reads_a_file_or_standard_input() {
    let shell = Shell::new();
    let steps = [
        r#"{"tool":"goto","args":{"url":"about:blank"}}"#,
        r#"{"tool":"evaluate","args":{"expression":"6*7"}}"#,
    ];
    std::fs::write(shell.path("steps.json"), format!("\u{feff}[{}]\r\n", steps.join(",\r\n"))).unwrap();
    assert!(shell.run(&["batch", "steps.json"]).contains("42"));
    assert!(shell.feed(0, &["batch"], &steps.join("\n")).0.contains("42"));
    assert!(shell.feed(2, &["batch", "-"], "[\n{]").1.contains("line 2"));
}

#[test]
fn batch_takes_command_lines() {
    let (shell, site) = (Shell::new(), Site::start());
    let form = "<input aria-label='Full name' id=who><label><input type=checkbox id=box> Agree</label>
        <button onclick='hit(who.value + box.checked)'>Save</button>";
    let lines = format!(
        "\u{feff}# Sign up\r\ngoto {}\r\n\r\njmcp type 'Full name' \"Kim O'Hara\" # quoted\r\nclick Agree --checked true\r\nclick Save",
        site.page("/", form)
    );
    std::fs::write(shell.path("steps.txt"), lines).unwrap();
    shell.run(&["batch", "steps.txt"]);
    shell.run(&["click", "Agree", "--checked", "false"]);
    assert!(
        shell
            .run(&["batch", "type 'Full name' --append true", "click Save", "click Save"])
            .contains("1-3. done")
    );
    for (wrong, why) in
        [("click O'Hara", "quote"), ("clack Save", "no command"), ("click Save --fast", "--fast")]
    {
        let said = shell.feed(2, &["batch"], &format!("click Save\n{wrong}")).1;
        assert!(said.contains("line 2") && said.contains(why), "{said}");
    }
    shell.run(&["batch", "type 'Full name' #fd7e14", "click Save"]);
    assert_eq!(site.hits(), ["Kim O'Haratrue", "Kim O'Haratruefalse", "Kim O'Haratruefalse", "#fd7e14false"]);
}

#[test]
fn many_urls_are_read_with_the_sessions_cookies_and_a_bad_one_stops_nothing() {
    let (shell, site) = (Shell::new(), Site::start());
    let home = site.page("/", "<script>document.cookie = 'user=kim'</script>");
    shell.run(&["goto", &home]);
    let urls = [
        format!("{}/headers", site.home),
        "not a url".into(),
        format!("{}/none", site.home),
        site.fixture("navigation/second"),
    ];
    let (lines, errors) = shell.feed(1, &["markdown"], &format!("# list\r\n{}\r\n\r\n", urls.join("\r\n")));
    let records: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(records.iter().map(|record| record["url"].as_str().unwrap()).collect::<Vec<_>>(), urls);
    for (record, (field, part)) in records.iter().zip([
        ("markdown", "user=kim"),
        ("error", "not valid"),
        ("error", "404"),
        ("markdown", "Lighthouse"),
    ]) {
        assert!(record[field].to_string().contains(part), "{record}");
    }
    assert_eq!(errors.lines().count(), 2);
    let paths = shell.run(&["markdown", &urls[3], &urls[3], "--out", "pages"]);
    let saved: Vec<_> =
        paths.lines().map(|path| std::fs::read_to_string(shell.path(path)).unwrap()).collect();
    assert!(
        saved.len() == 2
            && saved[1].contains("Lighthouse")
            && shell.path("pages").read_dir().unwrap().count() == 2
    );
    let tabs = shell.status()["tabs"].take();
    assert!(tabs[0]["url"] == *home && tabs[1].is_null(), "{tabs}");
}

#[test]
fn json_gives_the_verdict_and_its_facts_through_the_background_browser() {
    let (shell, site) = (Shell::new(), Site::start());
    let page = "<title>Depot</title><button onclick=\"note.textContent = 'Sent'\">Send</button>\
        <button>Idle</button><a href=#1>Twin</a><a href=#2>Twin</a><p id=note>";
    let url = site.page("/", page);
    let run = |status, words: &[&str]| -> Value {
        serde_json::from_str(&shell.feed(status, &[words, &["--json"]].concat(), "").0).unwrap()
    };
    let page = json!({"tab_id": "t1", "url": url, "title": "Depot", "status": 200});
    assert_eq!(run(0, &["goto", &url])["page"], page);
    assert_eq!(
        run(0, &["click", "Send"]),
        json!({
            "text": "clicked button \"Send\" [e1]\n+ \"Sent\"", "verdict": "done",
            "target": {"ref": "e1", "role": "button", "name": "Send"},
            "changes": [{"kind": "added", "text": "\"Sent\"", "ref": null}], "notes": [], "page": page,
        })
    );
    assert_eq!(run(0, &["click", "Idle"])["verdict"], "unchanged");
    let refused = run(1, &["click", "Twin"]);
    assert_eq!(
        [&refused["verdict"], &refused["kind"], &refused["candidates"][1]["ref"]],
        ["refused", "ambiguous", "e4"]
    );
    assert!(refused["error"].is_string() && refused.get("text").is_none());
    assert_eq!(run(0, &["evaluate", "6 * 7"]), json!({"result": 42}));
}

#[test]
fn the_offered_tools_hold_for_later_commands_and_their_steps() {
    let shell = Shell::new();
    shell.run(&["goto", "about:blank", "--tools", "goto,batch"]);
    for words in [&["evaluate", "6*7"], &["batch", r#"[{"tool":"evaluate","args":{"expression":"6*7"}}]"#]] {
        assert!(shell.feed(1, words, "").1.contains("There is no tool \"evaluate\""));
    }
    assert_eq!(shell.status()["running"], true);
}

#[test]
fn a_batch_is_refused_only_if_no_step_has_acted() {
    let (shell, site) = (Shell::new(), Site::start());
    let url = site.page("/", "<a href=/>Home</a><button onclick=\"textContent = 'Lit'\">Light</button>");
    shell.run(&["goto", &url]);
    for (step, verdict) in [
        ("network-requests", "refused"),
        ("links", "refused"),
        ("wait --text Home", "refused"),
        (&format!("markdown {url}"), "failed"),
        ("evaluate 1", "failed"),
        ("click Light", "failed"),
    ] {
        let (out, _) = shell.feed(1, &["batch", "--json"], &format!("{step}\nclick e9999"));
        let answer: serde_json::Value = serde_json::from_str(&out).unwrap();
        assert_eq!(
            (&answer["verdict"], &answer["steps"][1]["tool"]),
            (&verdict.into(), &"click".into()),
            "{out}"
        );
    }
}
