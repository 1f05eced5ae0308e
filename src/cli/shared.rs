//! `jmcp view` and `jmcp serve --shared`, which use the background browser and start it if need be.

use serde_json::{Map, json};

use super::background::{Background, FixedFlags};
use super::flags::Flags;
use super::serve::tell_view;
use crate::browser::Options;
use crate::error::{Error, Result};
use crate::mcp::local::{self, Caller};
use crate::off_thread::off_thread;
use crate::render::Reply;

pub async fn view(flags: &Flags, options: &Options, settings: &FixedFlags) -> Result<Reply> {
    if flags.once {
        return Err(Error::Input("view shows the background browser, so leave --once out.".into()));
    }
    let (socket, caller) = (Background::new()?.connect(settings).await?, flags.caller(options));
    off_thread(move || Ok(caller.call(socket, local::VIEW, Map::new(), &Default::default()))).await
}

pub async fn print_view(flags: &Flags, options: &Options, settings: &FixedFlags) -> Result<Reply> {
    let reply = view(flags, options, settings).await?;
    Ok(if flags.json && !reply.is_error() { Reply::json(&json!({"link": reply.text})) } else { reply })
}

pub async fn serve(flags: &Flags, options: &Options, settings: &FixedFlags) -> anyhow::Result<()> {
    if flags.serving.is_remote() {
        return Err(Error::Input(
            "--shared is for standard input. Over HTTP, all clients share a browser already.".into(),
        )
        .into());
    }
    let background = Background::new()?;
    let caller = Caller { closed: background.close_paths(&flags.private_paths())?, ..flags.caller(options) };
    let socket = background.connect(settings).await?;
    if flags.serving.view {
        tell_view(&view(flags, options, settings).await?.text);
    }
    tokio::task::spawn_blocking(move || caller.relay(socket)).await?
}
