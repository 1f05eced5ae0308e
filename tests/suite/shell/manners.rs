use std::process::Stdio;

use serde_json::Value;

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
