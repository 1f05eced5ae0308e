use serde_json::json;

use super::remote::Remote;
use crate::harness::{Client, binary};

#[test]
fn a_go_juggler_mcp_file_works_as_windows_saves_it() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let text = "\u{feff}[log]\r\nlevel = \"info\"\r\n[serve]\r\naddr = \"http://localhost:9377\"\r\nsession = \"\"\r\n\
        transport = \"http\"\r\nhttp_addr = \":0\"\r\n";
    std::fs::write(&file, text).unwrap();
    let mut remote = Remote::run(binary().args(["serve", "-c"]).arg(file.path()));
    assert!(remote.said.contains("addr is ignored"), "{}", remote.said);
    remote.connect().call("goto", json!({"url": "about:blank"})).succeeded();
    assert!(remote.terminate().success());
}

#[test]
fn a_flag_wins_over_a_variable_and_that_over_the_usual_file() {
    let home = tempfile::tempdir().unwrap();
    std::fs::create_dir(home.path().join("jmcp")).unwrap();
    std::fs::write(
        home.path().join("jmcp/config.toml"),
        "tools = ['goto', 'back']\ntimeout = 5.5\nheaded = false",
    )
    .unwrap();
    std::fs::write(home.path().join("config.toml"), "never read").unwrap();
    let offered = |variable: &str, flags: &[&str]| {
        let mut command = binary();
        command.arg("serve").args(flags).env("JMCP_TOOLS", variable).env("XDG_CONFIG_HOME", home.path());
        let list = Client::start(command.current_dir(home.path())).request("tools/list", json!({})).message();
        list["result"]["tools"]
            .as_array()
            .unwrap()
            .iter()
            .map(|tool| tool["name"].clone())
            .collect::<Vec<_>>()
    };
    if cfg!(target_os = "linux") {
        assert_eq!(offered("", &[]), ["goto", "back"]);
    }
    assert_eq!(offered("click", &[]), ["click"]);
    assert_eq!(offered("click", &["--tools", "type"]), ["type"]);
}

#[test]
fn a_wrong_key_or_value_is_named_with_its_line() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for (text, said) in [
        ("\n[serve]\ntranspot = 'http'", "line 3: transpot is no key. Is it transport?"),
        ("headed = true\r\nengine = 'netscape'", "line 2: engine must be one of chromium"),
        ("timeout = -1", "line 1: timeout has a wrong value"),
        ("headed = 'often'", "line 1: headed must be true or false"),
        ("token = ['hush']", "line 1: token cannot be a TOML array"),
        ("session = 'a'\n[serve]\nsession = 'b'", "session is set twice"),
        ("\n\ntoken = hush", "line 3"),
    ] {
        std::fs::write(&file, text).unwrap();
        let refused = binary().args(["serve", "--config"]).arg(file.path()).output().unwrap();
        let errors = String::from_utf8_lossy(&refused.stderr);
        assert!(
            refused.status.code() == Some(2) && errors.contains(said) && !errors.contains("hush"),
            "{errors}"
        );
    }
}
