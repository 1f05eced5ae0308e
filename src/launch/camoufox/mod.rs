//! Starts Camoufox with an identity, or Playwright's Firefox without one.

mod bundle;
mod chunks;
mod effective;
mod fingerprint;
mod fontconfig;
mod identity;
mod installed;
mod json_file;
mod system;

use std::process::Command;

use serde_json::{Map, Value, json};

use self::bundle::Bundle;
use self::effective::EffectiveIdentity;
pub use self::installed::{find, program};
use super::process::{self, LaunchSettings, Process};
use super::{Scratch, gecko, profile};
use crate::error::{Error, Result};
use crate::wire::transport::Transport;

/// Camoufox's flat configuration, or Firefox's preferences.
type Settings = Map<String, Value>;

/// Once Juggler listens, it prints each refused call with its parameters: typed text, cookies, passwords.
const OUTPUT_CUTOFFS: &[&str] = &["Juggler listening to the pipe", "ERROR: failed to call method"];

pub struct Launched {
    pub transport: Transport,
    pub process: Process,
    /// One line that says which identity is in force. `None` for a browser that takes none.
    pub identity: Option<String>,
    /// Whether it starts with a blank tab in the default context, as it does with a kept profile.
    pub has_first_tab: bool,
}

/// Starts the browser. If it then fails to answer, [`Process::explain_failed_start`] says why.
pub async fn launch(options: &LaunchSettings) -> Result<Launched> {
    let program = find(options.browser_path.as_deref())?;
    let mut command = Command::new(&program);
    let (transport, _childs_ends) = process::juggler_transport(&mut command).map_err(process::no_pipe)?;
    let scratch = Scratch::new()?;
    let profile = profile::folder(options, scratch.path());
    profile::claim(&profile).map_err(|cause| profile::unusable(&profile, &cause))?;

    chunks::clear_inherited(&mut command);
    let (identity, mut preferences, wanted) = match Bundle::of(&program)? {
        Some(bundle) => {
            let mut effective = EffectiveIdentity::choose(options, &bundle, &profile)?;
            effective.apply(&mut command, &bundle, scratch.path())?;
            (Some(effective.summary()), effective.default_preferences, effective.preferences)
        }
        None if options.fingerprint.is_some() => {
            return Err(Error::Start(format!(
                "{} has no properties.json, so it is not Camoufox and would ignore --fingerprint. Correct \
                 --browser-path, or leave --fingerprint out.",
                program.display()
            )));
        }
        None => (None, Settings::new(), Settings::new()),
    };
    let needs_own_profile = !wanted.is_empty();
    preferences.extend(wanted);
    let is_own = gecko::prepare(&profile, &user_js(preferences, options))?;
    if !is_own && !options.hosts.is_empty() {
        return Err(Error::Start(
            "--allow-host and --block-host need settings in the profile, and jmcp changes only profiles that it \
             made. Give --profile an empty folder."
                .into(),
        ));
    }
    if !is_own && needs_own_profile {
        return Err(Error::Start(
            "The --fingerprint file holds preferences, and jmcp changes only profiles that it made. Give \
             --profile an empty folder, or --fingerprint a flat config."
                .into(),
        ));
    }

    let has_first_tab = options.profile.is_some();
    let window: &[&str] = if options.headed { &["-wait-for-browser", "-foreground"] } else { &["-headless"] };
    command.arg("-no-remote").args(window).arg("-profile").arg(&profile).arg("-juggler-pipe");
    command.args(&options.args).arg(if has_first_tab { "about:blank" } else { "-silent" });
    command.envs(gecko::ENVIRONMENT);
    // The end of the pipe closes a healthy browser, but not one that hangs.
    let process = Process::spawn_with_cutoffs(command, scratch, OUTPUT_CUTOFFS)?.with_watchdog(1);
    Ok(Launched { transport, process, identity, has_first_tab })
}

fn user_js(mut chosen: Settings, options: &LaunchSettings) -> String {
    // Camoufox ships with none, which breaks back and forward. This is Firefox's own number.
    chosen.insert("browser.sessionhistory.max_entries".into(), json!(50));
    for (name, on) in gecko::fence(options) {
        // What an identity has turned off stays off.
        if chosen.get(&name) != Some(&json!(false)) || name.contains("proxy") {
            chosen.insert(name, on);
        }
    }
    gecko::user_js(&chosen, options.headed)
}
