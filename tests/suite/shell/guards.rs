//! What holds for later commands, and what a command of its own waits for.

use super::Shell;
use crate::fronts::cli::exits_with;
use crate::harness::{Route, Site, eventually};

#[test]
fn guards_outlast_the_idle_exit_until_stop() {
    let (shell, site) = (Shell::new(), Site::start());
    let (home, away) = (site.page("/", "Harbour"), site.away.clone());
    let refusal = |words: &[&str]| exits_with(1, &mut shell.command(words)).1;
    std::fs::write(shell.path("own.toml"), "token = \"hush\"\n").unwrap();
    let config = format!("file://{}", shell.path("own.toml").display());
    shell.run(&[
        "goto",
        &home,
        "--allow-host",
        "127.0.0.1",
        "--tools",
        "goto,snapshot",
        "--idle-timeout",
        "1",
    ]);
    assert!(refusal(&["-c", "own.toml", "goto", &config]).contains("config"));
    let has_card =
        || shell.path("").read_dir().unwrap().flatten().any(|entry| entry.path().join("card.json").exists());
    eventually("it exits", || (!has_card()).then_some(()));
    assert_eq!(shell.status()["guards"], serde_json::json!(["--allow-host", "--tools"]));
    let looser = exits_with(2, &mut shell.command(&["goto", &away, "--allow-host", "localhost"])).1;
    assert!(looser.contains("jmcp stop"), "{looser}");
    assert!(refusal(&["goto", &away]).contains("--allow-host"));
    assert!(refusal(&["evaluate", "1"]).contains("no tool"));
    assert!(refusal(&["goto", &config]).contains("config"));
    shell.run(&["stop"]);
    assert!(shell.run(&["goto", &away]).contains("Harbour"));
}

#[test]
fn a_command_of_its_own_keeps_its_download_or_fails() {
    let (shell, site) = (Shell::new(), Site::start());
    let archive = || {
        let body = Route::body(vec![0; 4096]).header("content-type", "application/zip");
        body.header("content-disposition", "attachment")
    };
    let slow = site.route("/slow.zip", archive().ending_after(5000));
    assert!(shell.run(&["goto", &slow, "--once", "--output-dir", "out"]).contains("downloaded"));
    assert_eq!(shell.path("out/slow.zip").metadata().unwrap().len(), 4096);
    let endless = site.route("/endless.zip", archive().endless());
    let said = exits_with(1, &mut shell.command(&["goto", &endless, "--once", "--timeout", "15"])).1;
    assert!(said.contains("given up"), "{said}");
}

#[test]
fn a_write_that_nobody_has_allowed_is_named_when_its_session_or_browser_ends() {
    let (shell, site) = (Shell::new(), Site::start());
    let page = site.page("/", "<button onclick=\"fetch('/pay', {method: 'POST'})\">Pay</button>");
    let ask = || {
        let opened = shell.run(&["goto", &page, "--confirm", "writes", "--idle-timeout", "5"]);
        assert!(shell.run(&["click", "--name", "Pay"]).contains("Not sent yet"));
        opened
    };
    ask();
    let closed = shell.run(&["close-session"]);
    assert!(closed.contains("not sent: POST"), "{closed}");
    ask();
    eventually("it exits", || {
        (shell.path("").read_dir().unwrap().flatten().all(|entry| !entry.path().join("card.json").exists()))
            .then_some(())
    });
    let opened = ask();
    assert!(opened.contains("never sent: \"POST"), "{opened}");
}
