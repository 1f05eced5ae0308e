//! A Chromium that the test starts itself, as a user would start their own.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use crate::harness::eventually;

const FLAGS: &[&str] = &[
    "--headless",
    "--remote-debugging-port=0",
    "--no-first-run",
    "--password-store=basic",
    "--use-mock-keychain",
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--metrics-recording-only",
    "--disable-features=WebUIOmniboxAimPopup,WebUIOmniboxPopup",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
];

fn program() -> PathBuf {
    let commands =
        ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge"];
    let bundles = ["Chromium", "Google Chrome", "Microsoft Edge"]
        .map(|name| format!("/Applications/{name}.app/Contents/MacOS/{name}"));
    let mut candidates = commands.map(String::from).into_iter().chain(bundles);
    candidates.find_map(|name| which::which(name).ok()).expect("no Chromium is installed: run scripts/test")
}

/// Writes a script to give as `--browser-path`. In it, `$chromium` is the real browser and `$here` is `folder`.
pub fn stand_in(folder: &Path, script: &str) -> String {
    let (source, path) = (folder.join("browser.txt"), folder.join("browser"));
    let head = format!("#!/bin/bash\nchromium='{}' here='{}'", program().display(), folder.display());
    std::fs::write(&source, format!("{head}\n{script}\n")).unwrap();
    std::fs::set_permissions(&source, std::fs::Permissions::from_mode(0o700)).unwrap();
    // A file that this process wrote may still be open in another test's fork, and could then not be run.
    assert!(Command::new("cp").arg(source).arg(&path).status().unwrap().success());
    path.to_str().unwrap().into()
}

pub struct Chromium {
    pub profile: TempDir,
    pub port: u16,
    /// The root WebSocket.
    pub socket: String,
    process: Child,
}

impl Chromium {
    /// With one tab, at `url`.
    pub fn start(url: &str) -> Self {
        let profile = tempfile::tempdir().unwrap();
        let mut command = Command::new(program());
        command.args(FLAGS).arg(format!("--user-data-dir={}", profile.path().display()));
        // SAFETY: geteuid has no preconditions.
        command.args((unsafe { libc::geteuid() } == 0).then_some("--no-sandbox")).arg(url);
        command.env("TMPDIR", profile.path()).process_group(0).stdout(Stdio::null()).stderr(Stdio::null());
        let mut browser = Self { process: command.spawn().unwrap(), profile, port: 0, socket: String::new() };
        (browser.port, browser.socket) = eventually("the debug port", || {
            let text = std::fs::read_to_string(browser.profile.path().join("DevToolsActivePort")).ok()?;
            let (port, path) = text.split_once('\n')?;
            Some((port.parse().ok()?, format!("ws://127.0.0.1:{port}{}", path.trim())))
        });
        eventually("the first tab", || (browser.tab_urls() == [url]).then_some(()));
        browser
    }

    pub fn get(&self, path: &str) -> Value {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        stream.write_all(format!("GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n").as_bytes()).unwrap();
        let mut response = BufReader::new(stream);
        response.by_ref().lines().find(|line| line.as_ref().unwrap().is_empty());
        // The browser keeps the connection open, so the body ends where its JSON does.
        serde_json::Deserializer::from_reader(response).into_iter().next().unwrap().unwrap()
    }

    pub fn tab_urls(&self) -> Vec<String> {
        let targets = self.get("/json/list");
        let tabs = targets.as_array().unwrap().iter().filter(|target| target["type"] == "page");
        tabs.map(|tab| tab["url"].as_str().unwrap().into()).collect()
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        // SAFETY: kill has no preconditions. The group is the one made in `start`, whose leader is not yet reaped.
        unsafe { libc::kill(-(self.process.id() as i32), libc::SIGKILL) };
        let _ = self.process.wait();
    }
}
