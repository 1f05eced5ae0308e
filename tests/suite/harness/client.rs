//! An MCP client for `jmcp serve`, which several threads can use at once.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use serde_json::{Value, json};

/// Keeps a launched Chromium from resolving anything but loopback.
pub const LOOPBACK_ONLY: &str = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1";

/// The binary under test, untouched by the settings of whoever runs the tests. `JMCP` names another build.
pub fn binary() -> Command {
    let path =
        std::env::var_os("JMCP").map_or_else(|| PathBuf::from(env!("CARGO_BIN_EXE_jmcp")), PathBuf::from);
    let mut command = Command::new(path);
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    for name in names.filter(|name| name.starts_with("JMCP_") || name == "CDP_URL") {
        command.env_remove(name);
    }
    command.env("JMCP_BROWSER_ARG", LOOPBACK_ONLY).env("XDG_CONFIG_HOME", env!("CARGO_TARGET_TMPDIR"));
    command.env("JMCP_ONCE", "true").env("XDG_STATE_HOME", env!("CARGO_TARGET_TMPDIR"));
    command
}

/// `jmcp serve` on that engine.
pub fn serving(engine: &str) -> Command {
    let mut command = binary();
    command.args(["serve", "--engine", engine]);
    if engine != "chromium" {
        command.env_remove("JMCP_BROWSER_ARG");
    }
    if engine == "firefox" {
        // Several that start at once on two cores can outlast the default.
        command.env("JMCP_TIMEOUT", "60");
    }
    if let Some(path) = std::env::var_os("CAMOUFOX_PATH").filter(|_| engine == "camoufox") {
        command.env("JMCP_BROWSER_PATH", path);
    }
    command
}

#[derive(Debug)]
pub struct Reply {
    pub ok: bool,
    pub text: String,
    /// The whole MCP result.
    pub result: Value,
}

impl Reply {
    #[track_caller]
    pub fn of(message: &Value) -> Self {
        let result = message.get("result").unwrap_or_else(|| panic!("a protocol error: {message}")).clone();
        let texts: Vec<_> =
            result["content"].as_array().unwrap().iter().filter_map(|part| part["text"].as_str()).collect();
        Self { ok: result["isError"] != true, text: texts.join("\n"), result }
    }

    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert!(self.ok, "the call failed: {}", self.text);
        self
    }

    #[track_caller]
    pub fn failed(self) -> Self {
        assert!(!self.ok, "the call reported success: {}", self.text);
        self
    }

    #[track_caller]
    pub fn has(self, part: &str) -> Self {
        assert!(self.text.contains(part), "{part:?} is missing from:\n{}", self.text);
        self
    }

    #[track_caller]
    pub fn lacks(self, part: &str) -> Self {
        assert!(!self.text.contains(part), "{part:?} should not be in:\n{}", self.text);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|_| panic!("not JSON: {}", self.text))
    }
}

type Waiting = Arc<Mutex<HashMap<u64, mpsc::Sender<Value>>>>;

/// A request that has been sent.
pub struct Sent {
    pub id: u64,
    answer: mpsc::Receiver<Value>,
}

impl Sent {
    /// The JSON-RPC message that answers it.
    #[track_caller]
    pub fn message(self) -> Value {
        self.answer.recv_timeout(Duration::from_secs(90)).expect("the server gave no answer")
    }

    #[track_caller]
    pub fn reply(self) -> Reply {
        Reply::of(&self.message())
    }
}

pub struct Client {
    pub process: Mutex<Child>,
    input: Arc<Mutex<Option<ChildStdin>>>,
    waiting: Waiting,
    last_id: AtomicU64,
}

impl Client {
    pub fn serve(flags: &[&str]) -> Self {
        Self::start(binary().arg("serve").args(flags))
    }

    pub fn start(command: &mut Command) -> Self {
        Self::unintroduced(command).introduced(json!({}))
    }

    /// `person` gets the parameters of each form that the server sends, and gives the result.
    pub fn with_person(command: &mut Command, person: impl Fn(&Value) -> Value + Send + 'static) -> Self {
        Self::spawn(command, person).introduced(json!({"elicitation": {}}))
    }

    fn introduced(self, capabilities: Value) -> Self {
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": capabilities, "clientInfo": {"name": "tests", "version": "1"}});
        self.request("initialize", hello).message();
        self.notify("notifications/initialized", json!({}));
        self
    }

    pub fn unintroduced(command: &mut Command) -> Self {
        Self::spawn(command, |_| json!({"action": "cancel"}))
    }

    fn spawn(command: &mut Command, person: impl Fn(&Value) -> Value + Send + 'static) -> Self {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (output, waiting) = (BufReader::new(process.stdout.take().unwrap()), Waiting::default());
        let input = Arc::new(Mutex::new(process.stdin.take()));
        let (answers, replies) = (waiting.clone(), input.clone());
        std::thread::spawn(move || {
            // Anything but JSON on standard output ends this thread, and with it every test that waits.
            for message in output.lines().map_while(|line| serde_json::from_str::<Value>(&line.ok()?).ok()) {
                if message["method"] == "elicitation/create" {
                    let reply =
                        json!({"jsonrpc": "2.0", "id": message["id"], "result": person(&message["params"])});
                    replies.lock().unwrap().iter_mut().for_each(|input| drop(writeln!(input, "{reply}")));
                } else if let Some(waiter) =
                    message["id"].as_u64().and_then(|id| answers.lock().unwrap().remove(&id))
                {
                    let _ = waiter.send(message);
                }
            }
            answers.lock().unwrap().clear();
        });
        Self { process: Mutex::new(process), input, waiting, last_id: AtomicU64::new(0) }
    }

    pub fn write_line(&self, line: &[u8]) {
        self.input.lock().unwrap().as_mut().unwrap().write_all(&[line, b"\n"].concat()).unwrap();
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.write_line(json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string().as_bytes());
    }

    pub fn request(&self, method: &str, params: Value) -> Sent {
        let id = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        let (waiter, answer) = mpsc::channel();
        self.waiting.lock().unwrap().insert(id, waiter);
        self.write_line(
            json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string().as_bytes(),
        );
        Sent { id, answer }
    }

    /// Sends a call without waiting for its answer.
    pub fn begin(&self, tool: &str, arguments: Value) -> Sent {
        self.request("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> Reply {
        self.begin(tool, arguments).reply()
    }

    /// Ends the server's input, and waits for it to exit.
    pub fn finish(&self) -> std::process::ExitStatus {
        self.input.lock().unwrap().take();
        self.process.lock().unwrap().wait().unwrap()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.finish();
    }
}
