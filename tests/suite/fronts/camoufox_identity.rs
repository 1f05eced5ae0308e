//! The identity that reaches Camoufox, as the scripted peer receives it.

use std::fs;

use serde_json::{Value, json};

use super::camoufox_peer::{Peer, goto, identity};
use crate::harness::Client;

const KEPT: &[&str] = &["--profile", "kept"];
const GIVEN: &[&str] = &["--fingerprint", "given.json"];
const ON_WINDOWS: &str = "Mozilla/5.0 (Windows NT 10.0; Win64; x64; rv:152.0) Gecko/20100101 Firefox/152.0";

/// The config that the browser got, and what `health` says of it.
#[track_caller]
fn launched(peer: &Peer, flags: &[&str]) -> (Value, String) {
    let line = identity(&peer.browse(flags));
    (peer.launch()["config"].take(), line)
}

#[test]
fn each_launch_gets_a_new_identity_that_fits_the_binary_and_the_viewport() {
    let peer = Peer::new();
    let (config, line) = launched(&peer, &["--viewport", "1700x900"]);
    let user_agent = config["navigator.userAgent"].as_str().unwrap();
    assert!(user_agent.ends_with("rv:152.0) Gecko/20100101 Firefox/152.0"), "{user_agent}");
    assert!(
        user_agent.contains(if cfg!(target_os = "macos") { "Macintosh" } else { "Linux" }),
        "{user_agent}"
    );
    assert_eq!(config["headers.User-Agent"], user_agent);
    let heights = ["window.outerHeight", "screen.availHeight", "screen.height"]
        .map(|key| config[key].as_u64().unwrap());
    assert!(config["window.outerWidth"] == 1700 && heights[0] > 900 && heights.is_sorted(), "{config}");
    assert!(config["fonts"][0].is_string() && config.get("canvas:seed").is_none(), "{config}");
    assert!(line.contains("Firefox 152") && line.contains("this launch"), "{line}");
    assert!(peer.calls().iter().all(|call| !call["method"].to_string().contains("Override")));
    assert_ne!(launched(&peer, &[]).0["audio:seed"], config["audio:seed"]);
}

#[test]
fn a_kept_identity_changes_only_its_version_when_the_browser_is_upgraded() {
    let peer = Peer::new();
    let (first, line) = launched(&peer, KEPT);
    assert!(line.contains("kept/jmcp-identity.json"), "{line}");
    assert_eq!(launched(&peer, KEPT).0, first);
    peer.set_version("156.0.1-beta.36");
    assert_eq!(launched(&peer, KEPT).0.to_string(), first.to_string().replace("152.0", "156.0"));
}

#[test]
fn a_damaged_identity_stops_the_launch_and_is_left_alone() {
    let peer = Peer::new();
    for (text, flaw) in [("", "not JSON"), (r#"{"format": 1}"#, "system"), (r#"{"format": 2}"#, "format 2")] {
        peer.write("kept/jmcp-identity.json", text);
        peer.refusal(KEPT).has("kept/jmcp-identity.json").has(flaw).has("delete it");
        assert_eq!(fs::read_to_string(peer.path("kept/jmcp-identity.json")).unwrap(), text);
    }
}

#[test]
fn a_long_config_arrives_whole_and_without_inherited_chunks() {
    let peer = Peer::new();
    let config = json!({"navigator.userAgent": ON_WINDOWS, "fonts": ["字体😀".repeat(7000)]});
    let as_powershell_saves_it = format!("\u{feff}{config}");
    peer.write(
        "given.json",
        as_powershell_saves_it.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    let inherited =
        ["CAMOU_CONFIG", "CAMOU_CONFIG_1", "CAMOU_CONFIG_4", "CAMOU_PREFS_1"].map(|name| (name, "{"));
    // No --engine: the fingerprint implies it.
    let client =
        Client::start(peer.server().arg("--browser-path").arg(peer.folder()).args(GIVEN).envs(inherited));
    goto(&client, "first").succeeded();
    let launch = peer.launch();
    assert_eq!(launch["environment"], json!(["CAMOU_CONFIG_1", "CAMOU_CONFIG_2", "CAMOU_CONFIG_3"]));
    assert!(launch["config"] == config);
    let line = identity(&client);
    assert!(line.contains("Firefox 152 on Windows") && line.contains("given.json"), "{line}");
}

#[test]
fn a_config_without_a_user_agent_is_laid_over_the_identity() {
    let peer = Peer::new();
    let (mut expected, _) = launched(&peer, KEPT);
    peer.write("given.json", r#"{"timezone": "Europe/Paris", "navigator.language": "fr-FR"}"#);
    expected.as_object_mut().unwrap().retain(|key, _| !key.starts_with("locale:"));
    (expected["timezone"], expected["navigator.language"]) = (json!("Europe/Paris"), json!("fr-FR"));
    assert_eq!(launched(&peer, &[KEPT, GIVEN].concat()).0, expected);
}

#[test]
fn the_output_of_launch_options_gives_config_and_preferences() {
    let peer = Peer::new();
    let config = json!({"navigator.userAgent": ON_WINDOWS, "timezone": "Asia/Tokyo"});
    let text = config.to_string();
    let (head, rest) = text.split_at(30);
    let options = json!({
        "executable_path": "/elsewhere/camoufox-bin", "args": [], "headless": false,
        "env": {"CAMOU_CONFIG_2": rest, "CAMOU_CONFIG_1": head, "CAMOU_PREFS_1": r#"{"early": 1}"#, "CAMOU_OTHER": "x"},
        "firefox_user_prefs": {"webgl.force-enabled": true, "browser.sessionhistory.max_entries": 0},
    });
    peer.write("given.json", options.to_string());
    assert_eq!(launched(&peer, GIVEN).0, config);
    let launch = peer.launch();
    assert_eq!(launch["environment"], json!(["CAMOU_CONFIG_1"]));
    for preference in [r#"("early", 1)"#, r#"("webgl.force-enabled", true)"#, r#"max_entries", 50)"#] {
        assert!(launch["user_js"].as_str().unwrap().contains(preference), "{preference}");
    }

    peer.write("kept/prefs.js", "");
    peer.refusal(&[KEPT, GIVEN].concat()).has("only profiles that it made");
}

#[test]
fn health_names_what_a_fingerprint_gets_wrong() {
    let peer = Peer::new();
    let old = ON_WINDOWS.replace("152", "135");
    let config = json!({"navigator.userAgent": old, "window.innerWidth": 780, "window.outerWidth": 800, "window.outerHeight": 600});
    peer.write("given.json", config.to_string());
    let (config, line) = launched(&peer, GIVEN);
    assert!(config["navigator.userAgent"] == old && config.get("window.innerWidth").is_none(), "{config}");
    for part in ["Firefox 135", "really Firefox 152", "window.innerWidth is left out", "800x600 is smaller"] {
        assert!(line.contains(part), "{line}");
    }
}

#[test]
fn a_bad_fingerprint_stops_the_launch_and_names_its_flaw() {
    let peer = Peer::new();
    peer.refusal(GIVEN).has("given.json").has("cannot be read");
    let good = r#""CAMOU_CONFIG_1": "{\"timezone\": \"UTC\"}""#;
    for (text, flaw) in [
        ("{\n\"timezone\": hush}", "line 2"),
        (r#"["hush"]"#, "not a JSON object"),
        ("{}", "sets nothing"),
        (r#"{"navigator.useragent": "hush"}"#, r#"properties.json, but "navigator.userAgent" is"#),
        (r#"{"screen.width": "hush"}"#, r#""screen.width" must be a whole number"#),
        (r#"{"timezone": null}"#, r#""timezone" must be a string"#),
        (r#"{"env": {"TOKEN": "hush"}}"#, "no CAMOU_CONFIG_1"),
        (r#"{"env": {"CAMOU_CONFIG_1": "{\"hush"}}"#, "do not join into JSON"),
        (r#"{"env": {"CAMOU_CONFIG_1": "{\"colour\": \"hush\"}"}}"#, r#""colour" is not a key"#),
        (
            &format!(r#"{{"env": {{{good}}}, "firefox_user_prefs": {{"odd": ["hush"]}}}}"#),
            r#"preference "odd""#,
        ),
        (&format!(r#"{{"env": {{{good}}}, "proxy": {{"password": "hush"}}}}"#), "--proxy"),
    ] {
        peer.write("given.json", text);
        peer.refusal(GIVEN).has("given.json").has(flaw).lacks("hush");
    }
}

#[test]
fn a_fingerprint_goes_with_no_other_engine_and_no_attaching() {
    for other in [["--engine", "firefox"], ["--cdp-url", "kept"]] {
        let output = Peer::new().server().args(GIVEN).args(other).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(said.contains("--fingerprint") && said.contains(other[0]), "{said}");
        assert_eq!(output.status.code(), Some(2));
    }
}

#[test]
fn playwrights_firefox_gets_no_identity_and_camoufox_never_goes_without() {
    let peer = Peer::new();
    fs::remove_file(peer.path("properties.json")).unwrap();
    peer.refusal(&[]).has("no properties.json");

    fs::rename(peer.path("camoufox-bin"), peer.path("firefox")).unwrap();
    let serve = |flags| {
        Client::start(peer.server().args(["--engine", "camoufox", "--browser-path", "./firefox"]).args(flags))
    };
    goto(&serve(GIVEN), "first").failed().has("would ignore --fingerprint");
    let client = serve(&[]);
    goto(&client, "first").succeeded();
    assert_eq!(peer.launch()["environment"], json!([]));
    assert!(!identity(&client).contains("Firefox 152"));
}

#[cfg(target_os = "linux")]
#[test]
fn fontconfig_names_the_fonts_of_the_system_claimed() {
    let peer = Peer::new();
    assert!(launched(&peer, &[]).1.contains("fonts are this machine's"));
    for system in ["linux", "windows"] {
        peer.write(&format!("fonts/{system}/a.ttf"), "");
        peer.write(
            &format!("fontconfig/{system}/fonts.conf"),
            format!("<fontconfig><!--{system}--></fontconfig>"),
        );
    }
    peer.write("given.json", json!({"navigator.userAgent": ON_WINDOWS}).to_string());
    for (flags, system) in [(&[][..], "linux"), (GIVEN, "windows")] {
        assert!(!launched(&peer, flags).1.contains("fonts"));
        let folder = peer.path("fonts").join(system);
        let expected =
            format!("<fontconfig><!--{system}-->\n<dir>{}</dir>\n</fontconfig>\n", folder.display());
        assert_eq!(peer.launch()["fonts_conf"], expected);
    }
}
