//! JSON-RPC lines on a pair of streams. A bad line is answered, and the server carries on.

use std::collections::HashSet;
use std::io::{self, BufRead, Read, Write};
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot, watch};

use super::incoming::{self, INVALID_REQUEST, MAX_REQUEST_BYTES};

/// The ids, as JSON, of the requests that have not been answered.
type Unanswered = watch::Sender<HashSet<String>>;

pub struct Lines {
    incoming: mpsc::Receiver<ClientJsonRpcMessage>,
    outgoing: std::sync::mpsc::Sender<Value>,
}

/// The transport, and a future for the end of the input, after which answers are still awaited for `grace`.
/// Each stream has a thread of its own, so neither a client that does not read nor one that does not write
/// can hold up the rest.
pub fn open(
    input: impl Read + Send + 'static,
    mut output: impl Write + Send + 'static,
    grace: Duration,
) -> (Lines, impl Future<Output = ()>) {
    let (deliver, incoming) = mpsc::channel(16);
    let (outgoing, to_write) = std::sync::mpsc::channel::<Value>();
    let (end, ended) = oneshot::channel::<()>();
    let unanswered = Unanswered::default();
    let (refusals, asked, answered) = (outgoing.clone(), unanswered.clone(), unanswered.clone());
    let keep_open = deliver.clone();
    std::thread::spawn(move || {
        let _end = end;
        let mut input = io::BufReader::new(input);
        while let Some(line) = read_line(&mut input) {
            let delivered = match parse(line, &asked) {
                Ok(Some(message)) => deliver.blocking_send(message).is_ok(),
                Ok(None) => true,
                Err(refusal) => refusals.send(refusal).is_ok(),
            };
            if !delivered {
                break;
            }
        }
    });
    std::thread::spawn(move || {
        for message in to_write {
            let _ = output.write_all(format!("{message}\n").as_bytes()).and_then(|()| output.flush());
            if message.get("method").is_none() {
                answered.send_if_modified(|ids| ids.remove(&message["id"].to_string()));
            }
        }
    });
    let finished = async move {
        let _keep_open = keep_open;
        let _ = ended.await;
        let _ = tokio::time::timeout(grace, unanswered.subscribe().wait_for(HashSet::is_empty)).await;
    };
    (Lines { incoming, outgoing }, finished)
}

/// Of a line past the limit only the start is kept, as the error. `None` at the end of the input.
pub(super) fn read_line(input: &mut impl BufRead) -> Option<Result<Vec<u8>, Vec<u8>>> {
    let mut line = Vec::new();
    let read = input
        .by_ref()
        .take(MAX_REQUEST_BYTES as u64 + 1)
        .read_until(b'\n', &mut line)
        .ok()
        .filter(|&read| read > 0)?;
    if line.ends_with(b"\n") || read <= MAX_REQUEST_BYTES {
        return Some(Ok(line));
    }
    let tail = skip_line(input).ok()?;
    Some(Err([&line[..200], &line[line.len() - 100..], &tail].concat()))
}

/// Gives the last bytes of the line.
fn skip_line(input: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut tail = Vec::new();
    while input.by_ref().take(1 << 16).read_until(b'\n', &mut tail)? > 0 && !tail.ends_with(b"\n") {
        tail.drain(..tail.len().saturating_sub(100));
    }
    Ok(tail.split_off(tail.len().saturating_sub(100)))
}

/// The id of a request that is too large to parse, which clients put at one of its ends.
fn id_in(ends: &[u8]) -> Value {
    let text = String::from_utf8_lossy(ends);
    let after = text.split_once("\"id\"").and_then(|(_, rest)| rest.trim_start().strip_prefix(':'));
    after.and_then(|rest| serde_json::from_str(rest.split([',', '}']).next()?).ok()).unwrap_or_default()
}

/// The JSON in a line that is not blank, or the error to answer it with.
pub(super) fn read_value(line: Result<Vec<u8>, Vec<u8>>) -> Result<Option<Value>, Value> {
    let line = line.map_err(|ends| incoming::too_large(&id_in(&ends)))?;
    (!line.trim_ascii().is_empty()).then(|| incoming::parse(&line)).transpose()
}

/// The message in a line, or the error to answer it with.
fn parse(
    line: Result<Vec<u8>, Vec<u8>>,
    unanswered: &Unanswered,
) -> Result<Option<ClientJsonRpcMessage>, Value> {
    let Some(mut value) = read_value(line)? else { return Ok(None) };
    incoming::complete(&mut value, None);
    let (id, is_request) = (value["id"].clone(), value["method"].is_string() && !value["id"].is_null());
    let cancelled =
        (value["method"] == "notifications/cancelled").then(|| value["params"]["requestId"].to_string());
    let message = serde_json::from_value(value)
        .map_err(|_| incoming::refusal(&id, INVALID_REQUEST, "Not a JSON-RPC message of MCP."))?;
    unanswered.send_modify(|ids| {
        ids.extend(is_request.then(|| id.to_string()));
        cancelled.map(|id| ids.remove(&id));
    });
    Ok(Some(message))
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let queued = serde_json::to_value(message)
            .map_err(io::Error::other)
            .and_then(|message| self.outgoing.send(message).map_err(io::Error::other));
        std::future::ready(queued)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.incoming.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
