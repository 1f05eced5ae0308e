//! Both ends of MCP on the background browser's socket. A command is one stateless request on a
//! connection of its own, and hanging up cancels it.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use rmcp::model::MetaObject;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{Context, Server};
use crate::browser::{Client, Options};
use crate::error::{Error, ErrorKind, Result};
use crate::os::LocalStream;
use crate::render::{Facts, Format, Reply};
use crate::tools::TabChoice;

const CALLER: &str = "jmcp/caller";
const IS_JSON: &str = "jmcp/isJson";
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

    /// Blocks until the answer has come.
    pub fn call(&self, socket: LocalStream, tool: &str, arguments: Map<String, Value>) -> Reply {
        self.exchange(socket, tool, arguments).unwrap_or_else(Reply::from)
    }

    fn exchange(&self, mut socket: LocalStream, tool: &str, arguments: Map<String, Value>) -> Result<Reply> {
        let caller = serde_json::to_value(self)
            .map_err(|_| Error::Input("The working folder's name is not Unicode. Add --once.".into()))?;
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
            "io.modelcontextprotocol/clientInfo": {"name": "jmcp", "version": env!("CARGO_PKG_VERSION")},
            CALLER: caller,
        });
        let params = json!({"name": tool, "arguments": arguments, "_meta": meta});
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        let mut line = String::new();
        let exchange = socket
            .write_all(format!("{request}\n").as_bytes())
            .and_then(|()| BufReader::new(socket).read_line(&mut line));
        let mut reply: Value = exchange.ok().and_then(|_| serde_json::from_str(&line).ok()).ok_or_else(|| {
            Error::Lost("The background browser ended during the call, and its tabs with it. The next command starts another.".into())
        })?;
        if let Some(refusal) = reply["error"]["message"].as_str() {
            return Err(Error::Refused(refusal.into()));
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

/// Returns when the command has hung up. All commands share the default session of `shared`.
pub async fn serve(socket: LocalStream, shared: Arc<Client>) -> anyhow::Result<()> {
    let server = Server { is_local: true, ..Server::new(shared.browser.clone()) };
    let _ = server.client.set(shared);
    server.serve_lines(socket.try_clone()?, socket, Duration::ZERO).await
}
