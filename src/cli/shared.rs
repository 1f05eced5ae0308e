//! `jmcp view` and `jmcp serve --shared`, which use the background browser and start it if need be.

use serde_json::{Map, json};

use super::background::{Background, FixedFlags};
use super::flags::Flags;
use super::serve::tell_view;
use crate::browser::Options;
use crate::error::{Error, Result};
use crate::mcp::local::{self, Caller};
use crate::mcp::relay::relay;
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
    let connect = async || {
        let caller =
            Caller { closed: background.close_paths(&flags.private_paths())?, ..flags.caller(options) };
        caller.introduce(background.connect(settings).await?)
    };
    let first = connect().await?;
    if flags.serving.view {
        tell_view(&view(flags, options, settings).await?.text);
    }
    let (ask, mut asked) = tokio::sync::mpsc::unbounded_channel();
    let (give, given) = std::sync::mpsc::channel();
    let again = move || {
        let socket = ask.send(()).ok().and_then(|()| given.recv().ok());
        socket.unwrap_or_else(|| Err(Error::Lost("jmcp is ending.".into())))
    };
    let relaying =
        tokio::task::spawn_blocking(move || relay(std::io::stdin(), std::io::stdout(), first, again));
    while asked.recv().await.is_some() {
        let _ = give.send(connect().await);
    }
    Ok(relaying.await??)
}
