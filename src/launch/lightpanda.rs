//! Starts Lightpanda.

use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::process::{self, LaunchSettings, Process};
use super::{Scratch, find};
use crate::error::{Error, Result};
use crate::os;
use crate::timing::TIMING;

const FLAGS: &[&str] = &[
    "--disable-metrics",
    // Each tab takes a connection.
    "--cdp-max-connections",
    "2000",
    // A longer command would close its connection.
    "--cdp-max-message-size",
    "16777216",
    // No command ends a script. This limit closes such a script's tab.
    "--watchdog-ms",
    "10000",
    // jmcp has limits of its own, and a long poll must not look like a failure.
    "--http-timeout",
    "0",
];

pub fn find(given: Option<&Path>) -> Result<PathBuf> {
    find::program(given, ["lightpanda".into(), os::expand_home("~/.local/bin/lightpanda")], || {
        "Lightpanda was not found. Install it with `pipx install lightpanda`, or name it with --browser-path."
            .into()
    })
}

/// Gives the URL of its WebSocket.
pub async fn launch(options: &LaunchSettings) -> Result<(String, Process)> {
    for (flag, given) in [("--headed", options.headed), ("--profile", options.profile.is_some())] {
        if given {
            return Err(Error::Unsupported(format!(
                "Lightpanda cannot do {flag}. Leave it out, or use --engine chromium or firefox."
            )));
        }
    }
    let mut command = Command::new(find(options.browser_path.as_deref())?);
    let free = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|listener| listener.local_addr());
    let address =
        free.map_err(|cause| Error::Start(format!("Could not find a free port for Lightpanda: {cause}.")))?;
    command.args(["serve", "--host", "127.0.0.1", "--port", &address.port().to_string()]).args(FLAGS);
    if let Some(proxy) = &options.proxy {
        command.arg("--http-proxy").arg(proxy).env_remove("NO_PROXY").env_remove("no_proxy");
    }
    command.args(&options.args).env("LIGHTPANDA_DISABLE_TELEMETRY", "true");
    let process = Process::spawn(command, Scratch::new()?)?.with_watchdog(0);
    process::wait_until(TIMING.lightpanda_port, || {
        process.has_ended() || TcpStream::connect(address).is_ok()
    })
    .await;
    Ok((format!("ws://{address}/"), process))
}
