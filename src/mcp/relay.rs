//! Passes an agent's messages to the background browser and back. If that ends, the next request starts another.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::sync::mpsc::{self, Sender};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{incoming, lines, tool_result};
use crate::error::{Error, Result};
use crate::os::LocalStream;

const INTERNAL_ERROR: i32 = -32603;
/// The id under which a later server gets the agent's `initialize`.
const REPEATED: &str = "jmcp/repeated";
const CALL: &str = "tools/call";
const CANCELLED: &str = "notifications/cancelled";
const LOST_DURING_CALL: &str = "The background browser ended during the call, and its tabs with it. The call may have \
    taken effect. The next one starts another browser.";
const LOST_EARLIER: &str = "The background browser had ended, and another was started. Earlier tabs and refs are gone, \
    and you may be signed out.";

enum Event {
    /// A message, or the error to answer it with.
    FromAgent(Result<Value, Value>),
    AgentEnded,
    FromServer(Vec<u8>),
    ServerEnded,
}

/// What is needed of a server's message, which may be large.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Head {
    id: Value,
    method: Option<String>,
}

struct Relay<C, W> {
    connect: C,
    output: W,
    events: Sender<Event>,
    socket: Option<LocalStream>,
    /// The agent's `initialize`, and the notification that follows it.
    greeting: Vec<Value>,
    /// The id and method of each request that the server has not answered, by the id as JSON.
    unanswered: HashMap<String, (Value, String)>,
    /// The server's id of each of its own open requests, by the id that the agent knows. Every server counts from the
    /// same start, and a person's late answer to one must not pass for an answer to the next.
    asked: HashMap<u64, Value>,
    last_asked: u64,
    is_loss_untold: bool,
}

/// Blocks until `input` has ended and its requests are answered. `connect` gives each socket after `first`.
pub fn relay(
    input: impl Read + Send + 'static,
    output: impl Write,
    first: LocalStream,
    connect: impl FnMut() -> Result<LocalStream>,
) -> Result<()> {
    let (events, arrivals) = mpsc::channel();
    let from_agent = events.clone();
    std::thread::spawn(move || {
        let mut input = BufReader::new(input);
        while let Some(line) = lines::read_line(&mut input) {
            lines::read_value(line).transpose().map(|message| from_agent.send(Event::FromAgent(message)));
        }
        from_agent.send(Event::AgentEnded)
    });
    let mut relay = Relay {
        connect,
        output,
        events,
        socket: None,
        greeting: Vec::new(),
        unanswered: HashMap::new(),
        asked: HashMap::new(),
        last_asked: 0,
        is_loss_untold: false,
    };
    relay.attach(first)?;
    let mut has_ended = false;
    for event in arrivals {
        match event {
            Event::FromAgent(Ok(message)) => relay.pass_to_server(message),
            Event::FromAgent(Err(refusal)) => relay.tell(&refusal),
            Event::FromServer(line) => relay.pass_to_agent(line),
            Event::ServerEnded => relay.detach(),
            Event::AgentEnded => {
                has_ended = true;
                relay.socket.iter().for_each(|socket| drop(socket.shutdown(std::net::Shutdown::Write)));
            }
        }
        if has_ended && relay.socket.is_none() {
            break;
        }
    }
    Ok(())
}

impl<C: FnMut() -> Result<LocalStream>, W: Write> Relay<C, W> {
    fn attach(&mut self, socket: LocalStream) -> Result<()> {
        let unusable = |cause| Error::Start(format!("The background browser cannot be read: {cause}."));
        let (mut answers, events) =
            (BufReader::new(socket.try_clone().map_err(unusable)?), self.events.clone());
        std::thread::spawn(move || {
            let mut line = Vec::new();
            while answers.read_until(b'\n', &mut line).is_ok() && line.ends_with(b"\n") {
                let _ = events.send(Event::FromServer(std::mem::take(&mut line)));
            }
            events.send(Event::ServerEnded)
        });
        self.socket = Some(socket);
        self.greeting.iter().for_each(|message| self.send(message));
        Ok(())
    }

    /// No request is sent again, since it may have taken effect.
    fn detach(&mut self) {
        self.socket = None;
        let unanswered = std::mem::take(&mut self.unanswered);
        self.is_loss_untold = unanswered.values().all(|(_, method)| method != CALL);
        for (id, method) in unanswered.into_values() {
            self.fail(&id, &method, Error::Lost(LOST_DURING_CALL.into()));
        }
        for id in std::mem::take(&mut self.asked).into_keys() {
            self.tell(&json!({"jsonrpc": "2.0", "method": CANCELLED, "params": {"requestId": id}}));
        }
    }

    /// A socket that fails is reported by its reader.
    fn send(&self, message: &Value) {
        if let Some(mut socket) = self.socket.as_ref() {
            let _ = socket.write_all(format!("{message}\n").as_bytes());
        }
    }

    fn tell(&mut self, message: &Value) {
        self.write(format!("{message}\n").as_bytes());
    }

    fn write(&mut self, line: &[u8]) {
        let _ = self.output.write_all(line).and_then(|()| self.output.flush());
    }

    fn fail(&mut self, id: &Value, method: &str, error: Error) {
        self.tell(&match method {
            CALL => json!({"jsonrpc": "2.0", "id": id, "result": tool_result(error.into())}),
            _ => incoming::refusal(id, INTERNAL_ERROR, &error.to_string()),
        });
    }

    fn pass_to_server(&mut self, mut message: Value) {
        let (id, method) = (message["id"].clone(), message["method"].as_str().map(String::from));
        let is_response = message.get("result").or(message.get("error")).is_some();
        match method.as_deref() {
            None if is_response => match id.as_u64().and_then(|id| self.asked.remove(&id)) {
                Some(own) => message["id"] = own,
                None => return,
            },
            // It must not undo `jmcp stop`.
            Some("ping") if self.socket.is_none() && !id.is_null() => {
                return self.tell(&json!({"jsonrpc": "2.0", "id": id, "result": {}}));
            }
            Some(method) if !id.is_null() => {
                if self.socket.is_none()
                    && let Err(error) = (self.connect)().and_then(|socket| self.attach(socket))
                {
                    return self.fail(&id, method, error);
                }
                self.unanswered.insert(id.to_string(), (id, method.into()));
                if method == "initialize" {
                    self.greeting = vec![message.clone()];
                    self.greeting[0]["id"] = REPEATED.into();
                }
            }
            Some("notifications/initialized") if self.greeting.len() == 1 => {
                self.greeting.push(message.clone())
            }
            Some(CANCELLED) => drop(self.unanswered.remove(&message["params"]["requestId"].to_string())),
            _ => {}
        }
        self.send(&message);
    }

    fn pass_to_agent(&mut self, line: Vec<u8>) {
        let Head { id, method } = serde_json::from_slice(&line).unwrap_or_default();
        let whole = || serde_json::from_slice::<Value>(&line).unwrap_or_default();
        match method.as_deref() {
            None if id == REPEATED => {}
            None => {
                let is_call =
                    self.unanswered.remove(&id.to_string()).is_some_and(|(_, method)| method == CALL);
                if is_call && self.is_loss_untold { self.tell_with_loss(whole()) } else { self.write(&line) }
            }
            Some(_) if !id.is_null() => {
                let mut request = whole();
                self.last_asked += 1;
                self.asked.insert(self.last_asked, id);
                request["id"] = self.last_asked.into();
                self.tell(&request);
            }
            Some(CANCELLED) => {
                let mut notice = whole();
                let known = self.asked.extract_if(|_, own| *own == notice["params"]["requestId"]).next();
                if let Some((id, _)) = known {
                    notice["params"]["requestId"] = id.into();
                    self.tell(&notice);
                }
            }
            Some(_) => self.write(&line),
        }
    }

    fn tell_with_loss(&mut self, mut response: Value) {
        if let Some(content) = response.pointer_mut("/result/content").and_then(Value::as_array_mut) {
            content.push(json!({"type": "text", "text": LOST_EARLIER}));
            self.is_loss_untold = false;
        }
        self.tell(&response);
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    struct End(BufReader<LocalStream>);

    impl End {
        fn pair() -> (Self, LocalStream) {
            let (own, other) = LocalStream::pair().unwrap();
            (Self(BufReader::new(own)), other)
        }

        fn send(&mut self, message: Value) {
            writeln!(self.0.get_mut(), "{message}").unwrap();
        }

        fn next(&mut self) -> Value {
            serde_json::from_str(&self.0.by_ref().lines().next().unwrap().unwrap()).unwrap()
        }
    }

    #[test]
    fn nothing_that_was_meant_for_a_lost_server_reaches_the_next() {
        let [(mut agent, stdio), (mut first, socket), (mut second, later)] = [(); 3].map(|()| End::pair());
        let mut sockets = vec![Ok(later), Err(Error::Start("No browser.".into()))];
        let connect = move || sockets.pop().unwrap();
        let running = std::thread::spawn(move || relay(stdio.try_clone().unwrap(), stdio, socket, connect));
        agent.send(json!({"id": 1, "method": "initialize"}));
        assert_eq!(first.next()["id"], 1);
        first.send(json!({"id": 1, "result": {}}));
        assert_eq!(agent.next()["id"], 1);
        agent.send(json!({"id": 2, "method": CALL}));
        assert_eq!(first.next()["id"], 2);
        first.send(json!({"id": 0, "method": "elicitation/create"}));
        let question = agent.next()["id"].take();
        drop(first);
        assert_eq!(agent.next()["result"]["isError"], true);
        assert_eq!(agent.next()["params"]["requestId"], question);
        agent.send(json!({"id": 3, "method": "ping"}));
        assert_eq!(agent.next()["result"], json!({}));
        agent.send(json!({"id": 4, "method": "tools/list"}));
        assert_eq!(agent.next()["error"]["message"], "No browser.");

        agent.send(json!({"id": 5, "method": CALL}));
        assert_eq!(second.next()["method"], "initialize");
        assert_eq!(second.next()["id"], 5);
        second.send(json!({"id": REPEATED, "result": {}}));
        second.send(json!({"id": 0, "method": "elicitation/create"}));
        let next_question = agent.next()["id"].take();
        agent.send(json!({"id": question, "result": "late"}));
        agent.send(json!({"id": next_question, "result": "meant"}));
        assert_eq!(second.next(), json!({"id": 0, "result": "meant"}));
        drop((agent, second));
        running.join().unwrap().unwrap();
    }
}
