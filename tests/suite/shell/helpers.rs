use serde_json::Value;

use crate::browsing::closed_port::ClosedPort;
use crate::fronts::browser_process::Chromium;
use crate::fronts::cli::exits_with;
use crate::harness::binary;

fn printed(words: &[&str]) -> String {
    exits_with(0, binary().args(words)).0
}

#[test]
fn every_subcommand_has_an_example() {
    let help = printed(&["--help"]);
    assert!(help.lines().count() <= 24, "{help}");
    assert!(printed(&["help", "flags"]).contains("--allow-host") && !help.contains("--allow-host"));
    let completions = printed(&["completions", "fish"]);
    let offered = completions.lines().filter(|line| line.contains("needs_command\" -f"));
    let mut names: Vec<_> =
        offered.filter_map(|line| line.split_once(" -a \"")?.1.split('"').next()).collect();
    names.retain(|name| !["help", "flags", "reference", "serve-commands", "verify-inside"].contains(name));
    assert!(names.len() > 40, "{completions}");
    for name in names {
        assert!(help.split([' ', ',', '\n']).any(|word| word == name), "{name}");
        assert!(printed(&[name, "--help"]).contains(&format!("\n  jmcp {name}")), "{name}");
    }
    assert!(
        ["bash", "zsh", "fish"]
            .iter()
            .all(|shell| printed(&["completions", shell]).contains("network-requests"))
    );
}

#[test]
fn a_clients_snippet_has_the_full_path_and_the_flags() {
    for (client, pointer) in [
        ("claude-desktop", "/mcpServers/jmcp/args"),
        ("claude-code", "/mcpServers/jmcp/args"),
        ("cursor", "/mcpServers/jmcp/args"),
        ("vscode", "/servers/jmcp/args"),
        ("opencode", "/mcp/jmcp/command"),
    ] {
        let snippet: Value =
            serde_json::from_str(&printed(&["config", client, "--headed", "--profile", "p"])).unwrap();
        let arguments = snippet.pointer(pointer).unwrap().to_string();
        assert!(
            arguments.contains(r#""serve","--headed","--profile=/"#)
                && snippet.to_string().contains("/jmcp\""),
            "{snippet}"
        );
    }
    let codex: toml::Table = printed(&["config", "codex"]).parse().unwrap();
    assert_eq!(codex["mcp_servers"]["jmcp"]["args"][0].as_str(), Some("serve"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_snippet_with_a_window_names_the_display() {
    let with_display =
        |words: &[&str]| exits_with(0, binary().env("DISPLAY", ":7").arg("config").args(words)).0;
    let cursor: Value = serde_json::from_str(&with_display(&["cursor", "--headed"])).unwrap();
    assert_eq!(cursor["mcpServers"]["jmcp"]["env"]["DISPLAY"], ":7");
    let codex: toml::Table = with_display(&["codex", "--headed"]).parse().unwrap();
    assert_eq!(codex["mcp_servers"]["jmcp"]["env"]["DISPLAY"].as_str(), Some(":7"));
    assert!(!with_display(&["cursor"]).contains("DISPLAY"));
}

#[test]
fn doctor_tries_each_engine_and_the_address() {
    let browser = Chromium::start("about:blank");
    let found: Value =
        serde_json::from_str(&printed(&["doctor", "--json", "--cdp-url", &browser.socket])).unwrap();
    let check =
        |name: &str| found["checks"].as_array().unwrap().iter().find(|check| check["name"] == name).unwrap();
    for (name, protocol) in [("chromium", "CDP"), ("firefox", "WebDriver BiDi"), ("--cdp-url", "CDP")] {
        assert!(check(name)["protocol"] == protocol && check(name)["version"].is_string(), "{found}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn doctor_gives_the_systems_own_commands_and_fails_only_if_nothing_works() {
    let (folder, port) = (tempfile::tempdir().unwrap(), ClosedPort::reserve());
    std::os::unix::fs::symlink("/bin/true", folder.path().join("pacman")).unwrap();
    let mut doctor = binary();
    doctor
        .args(["doctor", "--cdp-url", &port.address, "--browser-path", "/bin/false"])
        .envs(["PATH", "HOME", "XDG_CACHE_HOME"].map(|name| (name, folder.path())));
    let output = doctor.output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    // A Firefox in its usual place may still be found.
    assert_eq!(output.status.success(), said.contains("ok  firefox"), "{said}");
    assert!(
        said.contains("fix: sudo pacman -S python-pipx && pipx install lightpanda")
            && said.contains("--remote-debugging-port"),
        "{said}"
    );
}
