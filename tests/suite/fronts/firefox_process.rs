//! A Firefox that the test starts itself, and a relay that can keep one command from it.

use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};

use futures::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::oneshot;

use crate::harness::{Client, eventually};

/// Whatever is not for loopback goes to a proxy that is not there.
const OFFLINE: &str = r#"
user_pref("app.normandy.enabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("network.proxy.allow_bypass", false);
user_pref("network.proxy.failover_direct", false);
user_pref("network.proxy.socks", "127.0.0.1");
user_pref("network.proxy.socks_port", PORT);
user_pref("network.proxy.type", 1);
user_pref("network.trr.mode", 5);
user_pref("toolkit.telemetry.enabled", false);
"#;

pub struct Firefox {
    pub profile: TempDir,
    pub port: u16,
    process: Child,
    _dead_end: tokio::net::TcpSocket,
}

impl Firefox {
    /// With one tab, at `url`.
    pub fn start(url: &str) -> Self {
        let (profile, dead_end) = (tempfile::tempdir().unwrap(), tokio::net::TcpSocket::new_v4().unwrap());
        dead_end.bind("127.0.0.1:0".parse().unwrap()).unwrap();
        let preferences = OFFLINE.replace("PORT", &dead_end.local_addr().unwrap().port().to_string());
        std::fs::write(profile.path().join("user.js"), preferences).unwrap();
        let names = ["firefox-esr", "firefox", "/Applications/Firefox.app/Contents/MacOS/firefox"];
        let program = names.into_iter().find_map(|name| which::which(name).ok());
        let mut command = Command::new(program.expect("no Firefox is installed: run scripts/test"));
        command.args(["--headless", "--no-remote", "--remote-debugging-port=0", "--profile"]);
        command
            .arg(profile.path())
            .arg(url)
            .env("TMPDIR", profile.path())
            .env("MOZ_CRASHREPORTER_DISABLE", "1");
        let process = command.process_group(0).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let mut browser = Self { profile, port: 0, process, _dead_end: dead_end };
        browser.port = eventually("the debug port", || {
            let text = std::fs::read(browser.profile.path().join("WebDriverBiDiServer.json")).ok()?;
            serde_json::from_slice::<Value>(&text).ok()?["ws_port"].as_u64()?.try_into().ok()
        });
        // The port opens long before the browser has started, and the first session waits for that.
        let stream = std::net::TcpStream::connect(("127.0.0.1", browser.port)).unwrap();
        let (mut socket, _) =
            tungstenite::client(format!("ws://127.0.0.1:{}/session", browser.port), stream).unwrap();
        for (method, params) in [("session.new", json!({"capabilities": {}})), ("session.end", json!({}))] {
            socket.send(json!({"id": 1, "method": method, "params": params}).to_string().into()).unwrap();
            socket.read().unwrap();
        }
        while socket.read().is_ok() {}
        browser
    }

    pub fn client(&self) -> Client {
        Client::serve(&["--cdp-url", &self.port.to_string()])
    }

    /// Kills the processes that hold this browser's web pages.
    #[cfg(target_os = "linux")]
    pub fn crash_pages(&self) {
        let listing = Command::new("ps").args(["-ax", "-o", "pgid=,pid=,comm="]).output().unwrap().stdout;
        for line in String::from_utf8_lossy(&listing).lines() {
            if let [group, pid, "Isolated", ..] = line.split_whitespace().collect::<Vec<_>>()[..]
                && group == self.process.id().to_string()
            {
                // SAFETY: kill has no preconditions, and the process is of the group made in `start`.
                unsafe { libc::kill(pid.parse().unwrap(), libc::SIGKILL) };
            }
        }
    }
}

impl Drop for Firefox {
    fn drop(&mut self) {
        // SAFETY: kill has no preconditions. The group is the one made in `start`, whose leader is not yet reaped.
        unsafe { libc::kill(-(self.process.id() as i32), libc::SIGKILL) };
        let _ = self.process.wait();
    }
}

pub struct BidiRelay {
    url: String,
    commands: Arc<Mutex<Vec<Value>>>,
    _stop: oneshot::Sender<()>,
}

impl BidiRelay {
    /// Serves one connection. Commands named `swallowed` never reach the browser.
    pub fn start(browser: &Firefox, swallowed: Option<&'static str>) -> Self {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("ws://{}/session", listener.local_addr().unwrap());
        let (commands, (stop, stopped)) = (Arc::default(), oneshot::channel());
        runtime.spawn(relay(listener, browser.port, swallowed, Arc::clone(&commands)));
        std::thread::spawn(move || runtime.block_on(stopped));
        Self { url, commands, _stop: stop }
    }

    pub fn client(&self, flags: &[&str]) -> Client {
        Client::serve(&[&["--cdp-url", &self.url], flags].concat())
    }

    pub fn commands(&self) -> Vec<Value> {
        self.commands.lock().unwrap().clone()
    }
}

async fn relay(
    listener: TcpListener,
    port: u16,
    swallowed: Option<&str>,
    commands: Arc<Mutex<Vec<Value>>>,
) -> anyhow::Result<()> {
    let (near, far) = (listener.accept().await?.0, TcpStream::connect(("127.0.0.1", port)).await?);
    near.set_nodelay(true)?;
    far.set_nodelay(true)?;
    let (mut browser, _) =
        tokio_tungstenite::client_async(format!("ws://127.0.0.1:{port}/session"), far).await?;
    let mut jmcp = tokio_tungstenite::accept_async(near).await?;
    loop {
        tokio::select! {
            Some(message) = jmcp.next() => {
                let message = message?;
                let command: Value = serde_json::from_str(message.to_text()?)?;
                commands.lock().unwrap().push(command.clone());
                if command["method"].as_str() != swallowed {
                    browser.send(message).await?;
                }
            }
            Some(message) = browser.next() => jmcp.send(message?).await?,
            else => return Ok(()),
        }
    }
}
