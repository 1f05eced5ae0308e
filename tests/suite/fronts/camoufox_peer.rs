//! A made-up Camoufox, whose program is `tests/juggler_peer.py`.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::{Client, Reply, binary};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/juggler_peer.py");

/// By type. Like a real build, it lacks one of the keys that jmcp would set: `canvas:seed`.
const KEYS: &[(&str, &str)] = &[
    ("str", "navigator.userAgent navigator.appVersion navigator.oscpu navigator.platform headers.User-Agent"),
    ("str", "locale:language locale:region navigator.language timezone"),
    ("uint", "navigator.hardwareConcurrency audio:seed fonts:spacing_seed screen.width screen.height"),
    ("uint", "screen.availWidth screen.availHeight window.outerWidth window.outerHeight window.innerWidth"),
    ("array", "fonts"),
];

pub struct Peer {
    folder: TempDir,
}

impl Peer {
    pub fn new() -> Self {
        // jmcp passes over a temporary folder whose path is too long for a socket.
        let peer = Self { folder: tempfile::tempdir_in("/tmp").unwrap() };
        symlink(SCRIPT, peer.path("camoufox-bin")).unwrap();
        fs::create_dir(peer.path("tmp")).unwrap();
        let entries = KEYS
            .iter()
            .flat_map(|(kind, keys)| keys.split(' ').map(move |key| json!({"property": key, "type": kind})));
        peer.write("properties.json", entries.collect::<Value>().to_string());
        peer.set_version("152.0.4");
        peer
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn set_version(&self, version: &str) {
        self.write("application.ini", format!("[App]\nVersion={version}\n"));
    }

    /// See the script for what `orders` can hold. They take effect at once.
    pub fn order(&self, orders: Value) {
        // The peer may be reading the file.
        self.write("orders.new", orders.to_string());
        std::fs::rename(self.path("orders.new"), self.path("orders.json")).unwrap();
    }

    /// `jmcp serve` in the peer's folder, with no browser named.
    pub fn server(&self) -> Command {
        let mut command = binary();
        command.arg("serve").current_dir(self.folder());
        command.env_remove("JMCP_BROWSER_ARG").env("TMPDIR", self.path("tmp"));
        command
    }

    pub fn command(&self, flags: &[&str]) -> Command {
        let mut command = self.server();
        command.args(["--engine", "camoufox", "--browser-path"]).arg(self.path("camoufox-bin")).args(flags);
        command
    }

    /// A server with one page open.
    #[track_caller]
    pub fn browse(&self, flags: &[&str]) -> Client {
        let client = Client::start(&mut self.command(flags));
        goto(&client, "first").succeeded();
        client
    }

    /// The error of a server that starts no browser.
    #[track_caller]
    pub fn refusal(&self, flags: &[&str]) -> Reply {
        let _ = fs::remove_file(self.path("launch.json"));
        let reply = goto(&Client::start(&mut self.command(flags)), "first").failed();
        assert!(!self.path("launch.json").exists(), "the browser was started: {}", reply.text);
        reply
    }

    /// What the last launch was given: see `record_launch` in the script.
    pub fn launch(&self) -> Value {
        serde_json::from_slice(&fs::read(self.path("launch.json")).unwrap()).unwrap()
    }

    /// The calls of the last launch, with an `error` after each that the peer refused.
    pub fn calls(&self) -> Vec<Value> {
        let text = fs::read_to_string(self.path("calls.jsonl")).unwrap();
        text.lines().map_while(|line| serde_json::from_str(line).ok()).collect()
    }

    pub fn errors(&self) -> String {
        self.calls().iter().filter_map(|call| call["error"].as_str()).collect()
    }

    #[track_caller]
    pub fn params_of(&self, method: &str) -> Value {
        let call = self.calls().into_iter().rfind(|call| call["method"] == method);
        call.unwrap_or_else(|| panic!("{method} was never called"))["params"].take()
    }
}

/// Nothing is fetched: the peer makes up a page that shows its own address.
pub fn goto(client: &Client, page: &str) -> Reply {
    client.call("goto", json!({"url": format!("http://127.0.0.1/{page}")}))
}

pub fn identity(client: &Client) -> String {
    client.call("health", json!({})).json()["identity"].as_str().unwrap_or_default().into()
}
