use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use super::{Shell, signal};
use crate::fronts::cli::exits_with;
use crate::harness::{Route, Site, eventually, ref_of};

#[test]
fn commands_share_a_page_and_keep_their_own_folder_and_session() {
    let (shell, site) = (Shell::new(), Site::start());
    shell.run(&["health"]);
    assert_eq!(shell.status()["running"], false);
    let page =
        shell.run(&["goto", &site.page("/", "<button onclick=\"this.textContent = 'Lit'\">Light</button>")]);
    assert!(shell.run(&["click", &ref_of(&page, "Light")]).contains("Lit"));
    exits_with(1, &mut shell.command(&["snapshot", "--session", "other"]));
    std::fs::create_dir(shell.path("inner")).unwrap();
    exits_with(0, shell.command(&["screenshot", "--path", "a.png"]).current_dir(shell.path("inner")));
    assert!(shell.path("inner/a.png").exists());
    assert!(shell.run(&["status"]).contains(&format!("* t1 \"\" {}/", site.home)));
    assert!(shell.run(&["stop"]).contains("stopped"));
    let left: Vec<_> = shell
        .path("")
        .read_dir()
        .unwrap()
        .flatten()
        .filter(|entry| entry.file_name().to_string_lossy().contains("jmcp"))
        .collect();
    assert!(left.len() == 1 && left[0].metadata().unwrap().permissions().mode() & 0o077 == 0, "{left:?}");
    assert_eq!(shell.status()["running"], false);
}

#[test]
fn simultaneous_first_commands_start_one_browser() {
    let shell = Shell::new();
    let first =
        [(); 6].map(|()| shell.command(&["open-tab", "about:blank"]).stdout(Stdio::null()).spawn().unwrap());
    assert!(first.map(|mut command| command.wait().unwrap()).iter().all(|status| status.success()));
    assert_eq!(shell.status()["tabs"].as_array().unwrap().len(), 6);
}

#[test]
fn other_flags_or_another_version_are_refused_and_lose_no_tab() {
    let shell = Shell::new();
    shell.run(&["goto", "about:blank", "--viewport", "500x400", "--output-dir", "out"]);
    for flags in [["--viewport", "900x700"], ["--engine", "firefox"], ["--allow-host", "example.test"]] {
        let (_, said) = exits_with(2, shell.command(&["stats"]).args(flags));
        assert!(said.contains(flags[0]) && said.contains("jmcp stop"), "{said}");
    }
    let same = ["evaluate", "innerWidth", "--headless", "--timeout", "50", "--output-dir", "./out"];
    assert_eq!(shell.run(&same).trim(), r#"{"result":500}"#);

    let folder =
        shell.path("").read_dir().unwrap().flatten().find(|entry| entry.path().join("card.json").exists());
    let card = format!(r#"{{"pid": {}, "version": "0.0.1"}}"#, shell.status()["pid"]);
    std::fs::write(folder.unwrap().path().join("card.json"), card).unwrap();
    assert!(exits_with(1, &mut shell.command(&["stats"])).1.contains("jmcp 0.0.1"));
    assert_eq!(shell.status()["tabs"].as_array().unwrap().len(), 1);
    assert!(shell.run(&["stop"]).contains("stopped"));
}

#[test]
fn a_killed_server_is_told_of_and_replaced_and_an_idle_one_exits() {
    let shell = Shell::new();
    shell.run(&["goto", "about:blank"]);
    signal(shell.status()["pid"].as_u64().unwrap(), libc::SIGKILL);
    eventually("it is gone", || (shell.status()["running"] == false).then_some(()));
    let (_, said) = exits_with(0, &mut shell.command(&["goto", "about:blank", "--idle-timeout", "1"]));
    assert!(said.contains("tabs are gone"), "{said}");
    let has_card =
        || shell.path("").read_dir().unwrap().flatten().any(|entry| entry.path().join("card.json").exists());
    eventually("it exits", || (!has_card()).then_some(()));
}

#[test]
fn ctrl_c_cancels_the_call_and_keeps_the_tab() {
    let (shell, site) = (Shell::new(), Site::start());
    shell.run(&["goto", &site.route("/", Route::body("Harbour"))]);
    let forever = ["evaluate", "fetch('/hit?v=begun').then(() => new Promise(() => {}))", "--timeout", "600"];
    let mut waiting = shell.command(&forever).spawn().unwrap();
    eventually("the call begins", || site.hits().pop());
    signal(waiting.id().into(), libc::SIGINT);
    assert_eq!(waiting.wait().unwrap().code(), Some(130));
    assert!(shell.run(&["snapshot"]).contains("Harbour"));
}

/// Signs in with a session cookie and every storage, lets the browser exit, and looks at what the next one has.
fn outlasts_the_idle_exit(shell: &Shell, flags: &[&str]) {
    let site = Site::start();
    let sign_in = Route::body("")
        .status(302)
        .header("set-cookie", "sid=hush")
        .header("location", "/web/stored_login.html?in");
    shell.run(&[&["goto", &site.route("/in", sign_in), "--idle-timeout", "3"], flags].concat());
    let holds = || shell.run(&["wait", "--text", "holds 58a 127.0.0.1 127.0.0.1"]);
    holds();
    let has_card =
        || shell.path("").read_dir().unwrap().flatten().any(|entry| entry.path().join("card.json").exists());
    eventually("it exits", || (!has_card()).then_some(()));
    assert!(shell.run(&["goto", &format!("{}/headers", site.home)]).contains("sid=hush"));
    shell.run(&["goto", &site.fixture("web/stored_login")]);
    holds();
    shell.run(&["stop"]);
    let has_cookie =
        shell.run(&[&["goto", &format!("{}/headers", site.home)], flags].concat()).contains("sid=hush");
    assert_eq!(has_cookie, !flags.is_empty());
}

#[test]
fn logins_outlast_the_idle_exit_until_stop() {
    outlasts_the_idle_exit(&Shell::new(), &[]);
}

#[test]
fn a_profile_and_its_session_cookies_outlast_the_idle_exit_and_stop() {
    outlasts_the_idle_exit(&Shell::new(), &["--profile", "profile"]);
}
