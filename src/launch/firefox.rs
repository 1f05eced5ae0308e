//! Starts Firefox.

use std::process::Command;

use serde_json::{Map, Value, json};

use super::process::{LaunchSettings, Process};
use super::{Scratch, address, find, gecko, profile};
use crate::engine::screen_for;
use crate::error::{Error, Result};
use crate::wire::transport::Transport;
use crate::wire::transport::proxy::Proxy;

/// Starts the browser with one blank tab. If it then fails to answer, [`Process::explain_failed_start`] says why.
pub async fn launch(options: &LaunchSettings) -> Result<(Transport, Process)> {
    let program = find::firefox(options.browser_path.as_deref())?;
    let (mut command, scratch) = (Command::new(&program), Scratch::shared_with(&program)?);
    let profile = profile::folder(options, scratch.path());
    let is_own = gecko::prepare(&profile, &preferences(options)?)?;
    if !is_own && options.proxy.is_some() {
        return Err(Error::Start(
            "Firefox keeps its proxy in the profile, and jmcp changes only profiles that it made. For --proxy, \
             --allow-host, --block-host and the guards, give --profile an empty folder."
                .into(),
        ));
    }
    command.args(["--no-remote", "--remote-debugging-port=0", "--profile"]).arg(&profile);
    // On Windows, the program is a launcher that would exit once the browser runs.
    command.args(cfg!(windows).then_some("--wait-for-browser"));
    command.args((!options.headed).then_some("--headless")).args(&options.args).arg("about:blank");
    command.envs(gecko::ENVIRONMENT);
    let (width, height) = screen_for(options.viewport);
    command.env("MOZ_HEADLESS_WIDTH", width.to_string()).env("MOZ_HEADLESS_HEIGHT", height.to_string());

    Process::spawn_with_port(command, scratch, || address::bidi_port(&profile).ok()).await
}

/// The text of `user.js`. A kept profile remembers these, so an option that is off is written too.
fn preferences(options: &LaunchSettings) -> Result<String> {
    let mut chosen = proxy_preferences(options.parsed_proxy()?)?;
    chosen.insert("remote.bidi.dismiss_file_pickers.enabled".into(), json!(!options.headed));
    chosen.insert("layout.testing.scrollbars.always-hidden".into(), json!(!options.headed));
    chosen.insert("ui.useOverlayScrollbars".into(), json!(u8::from(!options.headed)));
    chosen.extend(gecko::fence(options));
    chosen.extend(unattended_preferences(options.headed));
    Ok(gecko::user_js(&chosen, options.headed))
}

/// Without a window there is still a mouse, and nobody to answer a prompt.
fn unattended_preferences(headed: bool) -> impl Iterator<Item = (String, Value)> {
    const FINE_AND_HOVERING: u8 = 2 | 4;
    const DENY: u8 = 2;
    let pointers = ["ui.primaryPointerCapabilities", "ui.allPointerCapabilities"];
    let pointers = pointers.map(|name| (name.to_owned(), json!(FINE_AND_HOVERING)));
    let permissions = ["geo", "desktop-notification", "camera", "microphone"];
    let permissions =
        permissions.map(|name| (format!("permissions.default.{name}"), json!(if headed { 0 } else { DENY })));
    let apps = ["external-default", "external.mailto"];
    let apps = apps.map(|name| (format!("network.protocol-handler.{name}"), json!(headed)));
    pointers.into_iter().chain(permissions).chain(apps)
}

fn proxy_preferences(proxy: Option<Proxy>) -> Result<Map<String, Value>> {
    const MANUAL: u8 = 1;
    const SYSTEM: u8 = 5;
    let named = |(name, value): (&str, Value)| (format!("network.proxy.{name}"), value);
    let Some(proxy) = proxy else { return Ok([named(("type", json!(SYSTEM)))].into_iter().collect()) };
    let refusal = || {
        Error::Start(
            "Firefox takes --proxy as http://host:port, socks5://host:port or socks4://host:port, with no \
             user name or password."
                .into(),
        )
    };
    let url = Some(&proxy.url).filter(|_| !proxy.has_login()).ok_or_else(refusal)?;
    let host = url.host_str().ok_or_else(refusal)?.trim_matches(['[', ']']);
    let port = url.port_or_known_default();
    let (http, socks, version) = match url.scheme() {
        "http" => (host, "", 5),
        "socks" | "socks5" | "socks5h" => ("", host, 5),
        "socks4" => ("", host, 4),
        _ => return Err(refusal()),
    };
    let settings = [
        ("type", json!(MANUAL)),
        ("http", json!(http)),
        ("http_port", json!(port)),
        ("ssl", json!(http)),
        ("ssl_port", json!(port)),
        ("socks", json!(socks)),
        ("socks_port", json!(port)),
        ("socks_version", json!(version)),
        ("socks5_remote_dns", json!(true)),
    ];
    Ok(settings.into_iter().map(named).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_proxy(proxy: &str) -> Result<String> {
        preferences(&LaunchSettings { proxy: Some(proxy.into()), ..LaunchSettings::default() })
    }

    #[test]
    fn a_proxy_becomes_preferences_or_is_refused_without_its_password() {
        assert!(with_proxy("127.0.0.1:8080").unwrap().contains(r#"("network.proxy.ssl_port", 8080);"#));
        let socks = with_proxy("socks5://[::1]:9050/").unwrap();
        assert!(
            socks.contains(r#"proxy.socks", "::1")"#) && socks.contains(r#"proxy.http", "")"#),
            "{socks}"
        );
        for proxy in ["http://ann:hush@127.0.0.1:1", "ftp://127.0.0.1:1", "http://"] {
            assert!(!with_proxy(proxy).unwrap_err().to_string().contains("hush"));
        }
    }
}
