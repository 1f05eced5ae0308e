//! `jmcp serve --transport http`, and a client that sends exactly the headers that it is given.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{Reply, binary};

pub const STREAMS: (&str, &str) = ("Accept", "application/json, text/event-stream");

pub struct Remote {
    pub process: Child,
    pub address: String,
    /// What it printed up to its address.
    pub said: String,
}

pub struct Response {
    pub status: u16,
    /// In lower case.
    pub head: String,
    body: BufReader<TcpStream>,
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    /// The next JSON-RPC message, from a stream or a plain body.
    pub fn message(&mut self) -> Value {
        let mut lines = self.body.by_ref().lines().map(Result::unwrap);
        lines
            .find_map(|line| serde_json::from_str(line.trim_start_matches("data:")).ok())
            .expect("no message")
    }
}

impl Remote {
    pub fn start(flags: &[&str]) -> Self {
        Self::run(binary().args(["serve", "--transport", "http", "--http-addr", "127.0.0.1:0"]).args(flags))
    }

    pub fn run(command: &mut Command) -> Self {
        let mut process = command.stdin(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let (mut errors, mut said) = (BufReader::new(process.stderr.take().unwrap()), String::new());
        while !said.contains("/mcp") {
            assert!(errors.read_line(&mut said).unwrap() > 0, "it did not listen: {said}");
        }
        std::thread::spawn(move || std::io::copy(&mut errors, &mut std::io::sink()));
        let address = said.split_once("at http://").unwrap().1.split('/').next().unwrap().into();
        Self { process, address, said }
    }

    /// HTTP/1.0 keeps a stream's body free of chunk marks.
    pub fn send(&self, line: &str, headers: &[(&str, &str)], body: &str) -> Response {
        let host = headers.iter().all(|(name, _)| *name != "Host").then_some(("Host", &*self.address));
        let headers: String =
            headers.iter().chain(&host).map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let mut socket = TcpStream::connect(&self.address).unwrap();
        socket.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        let request = format!("{line} HTTP/1.0\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len());
        socket.write_all(request.as_bytes()).unwrap();
        let mut body = BufReader::new(socket);
        let head: Vec<_> =
            body.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        Response { status: head[0][9..12].parse().unwrap(), head: head.join("\n").to_lowercase(), body }
    }

    pub fn ask(&self, headers: &[(&str, &str)], method: &str, params: Value) -> Response {
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        self.send("POST /mcp", headers, &message.to_string())
    }

    pub fn connect(&self) -> Connected<'_> {
        let id = self.ask(&[], "initialize", json!({})).header("mcp-session-id").unwrap().into();
        Connected { remote: self, id }
    }

    pub fn terminate(&mut self) -> std::process::ExitStatus {
        if self.process.try_wait().unwrap().is_none() {
            // SAFETY: kill has no preconditions, and the child is not yet reaped.
            unsafe { libc::kill(self.process.id() as i32, libc::SIGTERM) };
        }
        self.process.wait().unwrap()
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        self.terminate();
    }
}

pub struct Connected<'a> {
    remote: &'a Remote,
    pub id: String,
}

impl Connected<'_> {
    pub fn header(&self) -> (&str, &str) {
        ("Mcp-Session-Id", &self.id)
    }

    pub fn ask(&self, method: &str, params: Value) -> Value {
        self.remote.ask(&[self.header()], method, params).message()
    }

    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> Reply {
        Reply::of(&self.ask("tools/call", json!({"name": tool, "arguments": arguments})))
    }
}
