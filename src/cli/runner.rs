//! Runs a tool for a command: in the background browser, or in one of the command's own.

use std::io::{IsTerminal, Read};
use std::process::ExitCode;

use serde_json::{Map, Value};

use super::background::{Background, FixedFlags};
use super::output::{self, report};
use super::whole_extraction;
use crate::browser::Client;
use crate::browser::tab::Meter;
use crate::error::{Error, Result};
use crate::mcp::approval::showing_link;
use crate::mcp::local::Caller;
use crate::render::Reply;
use crate::tools::{self, CallOptions, TabChoice, Tool};

pub enum Runner {
    Own(Client),
    Shared { background: Background, settings: FixedFlags, caller: Caller },
}

impl Runner {
    /// Starts the background browser if need be. It fails where no call could work.
    pub async fn prepare(&self) -> Result<()> {
        match self {
            Self::Own(_) => Ok(()),
            Self::Shared { background, settings, .. } => background.connect(settings).await.map(drop),
        }
    }

    /// An error is the command's. The tool's own is in the reply. `aside` runs it in a hidden tab.
    pub async fn call(
        &self,
        tool: &'static Tool,
        arguments: Map<String, Value>,
        aside: bool,
        meter: Meter,
    ) -> Result<Reply> {
        match self {
            Self::Own(client) => {
                let tab = if aside { TabChoice::Hidden } else { TabChoice::Usual };
                let options =
                    CallOptions { tab, asker: Some(showing_link(&meter)), meter, ..CallOptions::default() };
                Ok(tools::call_with(client, tool.name, arguments.into(), options).await)
            }
            Self::Shared { background, settings, caller } => {
                // A later `jmcp wait` could not finish these, and at a terminal the person is there.
                let stays = aside
                    || tool.name == whole_extraction::TOOL && whole_extraction::wants_all(&arguments)
                    || std::io::stderr().is_terminal();
                let (socket, caller) =
                    (background.connect(settings).await?, Caller { aside, stays, ..caller.clone() });
                let calling =
                    tokio::task::spawn_blocking(move || caller.call(socket, tool.name, arguments, &meter));
                calling.await.map_err(|error| Error::Internal(error.to_string()))
            }
        }
    }

    /// A browser of the command's own ends with it, so its downloads are awaited.
    async fn call_to_end(
        &self,
        tool: &'static Tool,
        arguments: Map<String, Value>,
        meter: &Meter,
    ) -> Result<Reply> {
        let call = |arguments| self.call(tool, arguments, false, meter.clone());
        let reply = if tool.name == whole_extraction::TOOL {
            whole_extraction::run(call, arguments).await?
        } else {
            call(arguments).await?
        };
        Ok(if let Self::Own(client) = self { tools::await_downloads(client, reply).await } else { reply })
    }

    pub async fn run(
        &self,
        tool: &'static Tool,
        mut arguments: Map<String, Value>,
        json: bool,
    ) -> Result<ExitCode> {
        suit_a_shell(tool, &mut arguments);
        tools::check(tool, arguments.clone())?;
        if tool.name == "handoff" && matches!(self, Self::Own(_)) {
            return Err(Error::Input(
                "The browser of --once would end before a person could use it. Leave --once out.".into(),
            ));
        }
        let wants_all = tool.name == whole_extraction::TOOL && whole_extraction::wants_all(&arguments);
        let meter = Meter::with_notices();
        let outcome = tokio::select! {
            outcome = self.call_to_end(tool, arguments, &meter) => outcome?,
            never = output::spinner(tool.name, &meter) => match never {},
        };
        // A script must not take the link for what it was to read.
        let lacks_result = outcome.facts.approval.is_some() && !outcome.is_error() && !tool.acts();
        let shortfall = wants_all.then(|| whole_extraction::shortfall(&outcome)).flatten();
        let shortfall =
            shortfall.or(lacks_result.then(|| "There is no result until a person has answered.".into()));
        let code = report(outcome, json, !matches!(tool.name, "markdown" | "search" | "console"));
        Ok(shortfall.inspect(|why| output::complain(why)).map_or(code, |_| ExitCode::FAILURE))
    }
}

fn suit_a_shell(tool: &Tool, arguments: &mut Map<String, Value>) {
    let text = |name| arguments.get(name).and_then(Value::as_str);
    let (name, value) = match tool.name {
        // A terminal cannot show the image.
        "screenshot" if text("path").is_none() => {
            let extension = if text("format").is_some_and(|format| format.starts_with(['j', 'J'])) {
                "jpg"
            } else {
                "png"
            };
            (
                "path",
                format!(
                    "screenshot-{}.{extension}",
                    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis()
                )
                .into(),
            )
        }
        // A pager or a file wants the whole page.
        "markdown"
            if text("max_chars").is_none()
                && text("crawl").and(text("query")).is_none()
                && !std::io::stdout().is_terminal() =>
        {
            ("max_chars", 0.into())
        }
        _ => return,
    };
    arguments.insert(name.into(), value);
}

/// On another thread, so that Ctrl-C is heard meanwhile.
pub async fn read_input() -> Result<Vec<u8>> {
    let read = || {
        let mut bytes = Vec::new();
        std::io::stdin().read_to_end(&mut bytes).map(|_| bytes)
    };
    let outcome = tokio::task::spawn_blocking(read).await.map_err(Into::into).and_then(|read| read);
    outcome.map_err(|cause| Error::File(format!("Cannot read standard input: {cause}.")))
}
