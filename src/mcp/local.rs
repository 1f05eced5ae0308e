//! Both ends of MCP on the background browser's socket. A command is one stateless request on a
//! connection of its own, and hanging up cancels it. An agent of `serve --shared` keeps its connection.

use std::io::{BufRead, BufReader, Cursor, Read, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use rmcp::model::MetaObject;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::incoming::MAX_REQUEST_BYTES;
use super::{Context, Server};
use crate::browser::tab::Meter;
use crate::browser::{Client, Options};
use crate::error::{Error, ErrorKind, Result};
use crate::os::LocalStream;
use crate::render::{Facts, Format, Reply};
use crate::timing::TIMING;
use crate::tools::TabChoice;

const CALLER: &str = "jmcp/caller";
const IS_JSON: &str = "jmcp/isJson";
/// Asked for as a tool is, it gives the live view's link.
pub const VIEW: &str = "view";
/// The one field of the first line that `serve --shared` sends.
const AGENT: &str = "jmcp/agent";
const FACTS: &str = "jmcp/facts";

/// What may differ from one command to the next.
#[derive(Clone, Serialize, Deserialize)]
pub struct Caller {
    pub working: PathBuf,
    pub allowed: Vec<PathBuf>,
    pub timeout: Duration,
    pub session: Option<String>,
    pub search_url: String,
    /// The config files and profiles of this command and of earlier ones.
    #[serde(default)]
    pub closed: Vec<PathBuf>,
    /// The call runs in a hidden tab of its own.
    pub aside: bool,
    /// The call stays for the answer to a guard's question, whose link it shows meanwhile.
    #[serde(default)]
    pub stays: bool,
}

impl Caller {
    pub(super) fn of(context: &Context) -> Option<Self> {
        Self::deserialize(context.meta.get(CALLER)?).ok()
    }

    pub(super) fn beside(self, client: &Client) -> Client {
        let Self { working, allowed, timeout, session, search_url, closed, .. } = self;
        let mut files = client.options.files.for_caller(&working, &allowed);
        closed.iter().for_each(|path| files.withhold(path));
        client.sibling(Arc::new(Options { files, timeout, session, search_url, ..(*client.options).clone() }))
    }

    pub fn tab_choice(&self) -> TabChoice {
        if self.aside { TabChoice::Hidden } else { TabChoice::Usual }
    }

    /// Makes `socket` an agent's, on which MCP is then spoken.
    pub fn introduce(&self, mut socket: LocalStream) -> Result<LocalStream> {
        writeln!(socket, "{}", Value::from_iter([(AGENT, self.to_json()?)]))
            .map_err(|cause| Error::Lost(format!("The background browser has ended: {cause}.")))?;
        Ok(socket)
    }

    fn to_json(&self) -> Result<Value> {
        serde_json::to_value(self)
            .map_err(|_| Error::Input("The working folder's name is not Unicode. Add --once.".into()))
    }

    /// Blocks until the answer has come.
    pub fn call(
        &self,
        socket: LocalStream,
        tool: &str,
        arguments: Map<String, Value>,
        meter: &Meter,
    ) -> Reply {
        self.exchange(socket, tool, arguments, meter).unwrap_or_else(Reply::from)
    }

    fn exchange(
        &self,
        mut socket: LocalStream,
        tool: &str,
        arguments: Map<String, Value>,
        meter: &Meter,
    ) -> Result<Reply> {
        let caller = self.to_json()?;
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
            "io.modelcontextprotocol/clientInfo": {"name": "jmcp", "version": env!("CARGO_PKG_VERSION")},
            "progressToken": 1,
            CALLER: caller,
        });
        let params = json!({"name": tool, "arguments": arguments, "_meta": meta});
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        let sent = socket.write_all(format!("{request}\n").as_bytes());
        let lines = BufReader::new(socket).lines().map_while(|line| line.ok());
        let mut messages = lines.map_while(|line| serde_json::from_str::<Value>(&line).ok());
        let is_reply = |message: &Value| {
            let number = |name| message["params"][name].as_f64().map(|number| number as usize);
            number("progress").inspect(|done| meter.set(*done, number("total")));
            message["params"]["message"].as_str().map(|notice| meter.tell(notice.into()));
            message.get("method").is_none()
        };
        let mut reply = sent.ok().and_then(|()| messages.find(is_reply)).ok_or_else(|| {
            Error::Lost("The background browser ended during the call, and its tabs with it. The next command starts another.".into())
        })?;
        if let Some(refusal) = reply["error"]["message"].as_str() {
            return Err(Error::Input(refusal.into()));
        }
        let result = reply["result"].take();
        let text = result["content"][0]["text"].as_str().unwrap_or_default().to_owned();
        let mut facts = Facts::deserialize(&result["_meta"][FACTS]).unwrap_or_default();
        if result["isError"] == true {
            facts.kind.get_or_insert(ErrorKind::Other);
        }
        let format = if result["_meta"][IS_JSON] == true { Format::Json } else { Format::Text };
        Ok(Reply { format, facts, ..Reply::text(text) })
    }
}

/// What a command needs of a reply besides its text.
pub(super) fn remarks(reply: &Reply) -> MetaObject {
    MetaObject(Map::from_iter([
        (IS_JSON.into(), (reply.format != Format::Text).into()),
        (FACTS.into(), json!(reply.facts)),
    ]))
}

/// Returns when the command has hung up. All commands share the default session of `shared`, and each agent has its own.
pub async fn serve(socket: LocalStream, shared: Arc<Client>) -> anyhow::Result<()> {
    let mut input = BufReader::new(socket.try_clone()?);
    let (first, input) = tokio::task::spawn_blocking(move || {
        let mut line = Vec::new();
        input.by_ref().take(MAX_REQUEST_BYTES as u64).read_until(b'\n', &mut line).map(|_| (line, input))
    })
    .await??;
    let agent = serde_json::from_slice::<Value>(&first)
        .ok()
        .and_then(|line| Caller::deserialize(line.get(AGENT)?).ok());
    let server = Server { is_local: agent.is_none(), ..Server::new(shared.browser.clone()) };
    let Some(agent) = agent else {
        let _ = server.client.set(shared);
        return server.serve_lines(Cursor::new(first).chain(input), socket, Duration::ZERO).await;
    };
    let own = Client::connected(&shared.browser);
    let _ = server.client.set(Arc::new(agent.beside(&own)));
    server.serve_lines(input, socket, TIMING.answers_after_input_ends).await
}
