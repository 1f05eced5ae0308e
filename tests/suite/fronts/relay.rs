//! Stands between jmcp and a browser, to record, change, hold or cut their traffic.
//!
//! Like a Chrome that asks its user, it serves the WebSocket and nothing else.

use std::sync::{Arc, Mutex};

use futures::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Notify, oneshot, watch};
use tungstenite::Message;

use crate::harness::Client;

const NOT_FOUND: &[u8] = b"HTTP/1.1 404 Not Found\r\nContent-Length:0\r\nContent-Type:text/html\r\n\r\n";

/// Gives what jmcp gets in place of a message from the browser.
pub type Rewrite = fn(String) -> Vec<String>;

/// Goes wrong once. Messages are counted from 0.
#[derive(Clone, Copy, Debug)]
#[allow(dead_code, reason = "tests/load plans them")]
pub enum Fault {
    /// That command gets an error, and never reaches the browser.
    Refuse(usize),
    /// That reply or event never reaches jmcp.
    Lose(usize),
}

struct Pause {
    after: &'static str,
    until: &'static str,
    has_begun: bool,
}

struct Shared {
    fault: Mutex<Option<Fault>>,
    upstream: String,
    rewrite_command: fn(String) -> String,
    rewrite: Rewrite,
    handshakes: Mutex<Vec<String>>,
    commands: Mutex<Vec<Value>>,
    holding: watch::Sender<bool>,
    pause: Mutex<Option<Pause>>,
    cut: Notify,
}

pub struct Relay {
    pub address: String,
    shared: Arc<Shared>,
    _stop: oneshot::Sender<()>,
}

impl Relay {
    pub fn start(upstream: &str) -> Self {
        Self::rewriting(upstream, |message| vec![message])
    }

    pub fn rewriting(upstream: &str, rewrite: Rewrite) -> Self {
        Self::between(upstream, |command| command, rewrite)
    }

    /// To the browser, the paths in jmcp's commands lead nowhere.
    pub fn with_another_disk(upstream: &str) -> Self {
        let elsewhere = |command: String| match command.contains("downloadPath") {
            true => command.replace(r#"","eventsEnabled""#, r#"/elsewhere","eventsEnabled""#),
            false => command.replace(r#""files":["/"#, r#""files":["/elsewhere/"#),
        };
        Self::between(upstream, elsewhere, |message| vec![message])
    }

    fn between(upstream: &str, rewrite_command: fn(String) -> String, rewrite: Rewrite) -> Self {
        let shared = Arc::new(Shared {
            fault: Mutex::default(),
            upstream: upstream.into(),
            rewrite_command,
            rewrite,
            handshakes: Mutex::default(),
            commands: Mutex::default(),
            holding: watch::Sender::default(),
            pause: Mutex::default(),
            cut: Notify::new(),
        });
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let (stop, stopped) = oneshot::channel();
        let serving = shared.clone();
        runtime.spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(serve(stream, serving.clone()));
            }
        });
        std::thread::spawn(move || runtime.block_on(stopped));
        Self { address, shared, _stop: stop }
    }

    /// A server that attaches through this relay.
    pub fn client(&self, flags: &[&str]) -> Client {
        Client::serve(&[&["--cdp-url", &self.address], flags].concat())
    }

    /// Gives the fault that was planned before, counted down, if it has not happened.
    #[allow(dead_code, reason = "tests/load plans them")]
    pub fn plan(&self, fault: Option<Fault>) -> Option<Fault> {
        std::mem::replace(&mut self.shared.fault.lock().unwrap(), fault)
    }

    /// Once, holds back the commands that follow the command `after` until the event `until` has come.
    pub fn pause(&self, after: &'static str, until: &'static str) {
        *self.shared.pause.lock().unwrap() = Some(Pause { after, until, has_begun: false });
    }

    pub fn hold_handshakes(&self, holding: bool) {
        self.shared.holding.send_replace(holding);
    }

    /// Drops the open connection without a closing frame.
    pub fn cut(&self) {
        self.shared.cut.notify_one();
    }

    /// The head of each WebSocket request, in lower case.
    pub fn handshakes(&self) -> Vec<String> {
        self.shared.handshakes.lock().unwrap().clone()
    }

    pub fn commands(&self) -> Vec<Value> {
        self.shared.commands.lock().unwrap().clone()
    }
}

impl Shared {
    fn is_paused(&self) -> bool {
        self.pause.lock().unwrap().as_ref().is_some_and(|pause| pause.has_begun)
    }

    fn advance_pause(&self, message: &str) {
        let mut pause = self.pause.lock().unwrap();
        pause.take_if(|pause| message.contains(pause.until));
        if let Some(pause) = pause.as_mut() {
            pause.has_begun |= message.contains(pause.after);
        }
    }

    fn strikes(&self, is_command: bool) -> bool {
        let mut fault = self.fault.lock().unwrap();
        match (&mut *fault, is_command) {
            (Some(Fault::Refuse(0)), true) | (Some(Fault::Lose(0)), false) => return fault.take().is_some(),
            (Some(Fault::Refuse(left)), true) | (Some(Fault::Lose(left)), false) => *left -= 1,
            _ => {}
        }
        false
    }
}

async fn serve(mut stream: TcpStream, shared: Arc<Shared>) -> anyhow::Result<()> {
    let mut buffer = [0; 4096];
    let length = stream.peek(&mut buffer).await?;
    let head = String::from_utf8_lossy(&buffer[..length]).to_lowercase();
    if !head.contains("upgrade: websocket") {
        stream.read_exact(&mut buffer[..length]).await?;
        return Ok(stream.write_all(NOT_FOUND).await?);
    }
    shared.handshakes.lock().unwrap().push(head);
    shared.holding.subscribe().wait_for(|holding| !holding).await?;
    let upstream = TcpStream::connect(&*url::Url::parse(&shared.upstream)?.socket_addrs(|| None)?).await?;
    upstream.set_nodelay(true)?;
    stream.set_nodelay(true)?;
    let (mut browser, _) = tokio_tungstenite::client_async(&shared.upstream, upstream).await?;
    let mut jmcp = tokio_tungstenite::accept_async(stream).await?;
    loop {
        tokio::select! {
            () = shared.cut.notified() => return Ok(()),
            message = jmcp.next(), if !shared.is_paused() => {
                let Some(Ok(Message::Text(text))) = message else { return Ok(()) };
                shared.advance_pause(&text);
                let command: Value = serde_json::from_str(&text)?;
                let refusal = json!({"id": command["id"], "error": {"code": -32000, "message": "injected"}});
                shared.commands.lock().unwrap().push(command);
                if shared.strikes(true) {
                    jmcp.send(Message::text(refusal.to_string())).await?;
                } else {
                    browser.send(Message::text((shared.rewrite_command)(text.to_string()))).await?;
                }
            }
            message = browser.next() => {
                let Some(Ok(Message::Text(text))) = message else { return Ok(()) };
                shared.advance_pause(&text);
                if shared.strikes(false) {
                    continue;
                }
                for text in (shared.rewrite)(text.to_string()) {
                    jmcp.send(Message::text(text)).await?;
                }
            }
        }
    }
}
