//! Starts Firefox.

use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{fs, io};

use serde_json::{Map, Value, json};
use url::Url;

use super::process::{self, LaunchOptions, Process};
use super::{address, find, platform};
use crate::error::{Error, Result};
use crate::wire::transport::{self, Transport};

const PORT_WAIT: Duration = Duration::from_secs(30);
/// Marks a profile that jmcp made.
const OWN_PROFILE: &str = "jmcp-profile";

/// Besides these, Firefox applies settings of its own for automation, but only once it has started.
const PREFERENCES: &[&str] = &[
    // No updates, telemetry or experiments.
    r#""app.normandy.enabled", false"#,
    r#""app.shield.optoutstudies.enabled", false"#,
    r#""app.update.auto", false"#,
    r#""app.update.disabledForTesting", true"#,
    r#""datareporting.healthreport.uploadEnabled", false"#,
    r#""datareporting.policy.dataSubmissionEnabled", false"#,
    r#""datareporting.usage.uploadEnabled", false"#,
    r#""extensions.getAddons.cache.enabled", false"#,
    r#""extensions.systemAddon.update.enabled", false"#,
    r#""extensions.update.enabled", false"#,
    r#""media.gmp-manager.updateEnabled", false"#,
    r#""media.gmp-manager.url", "data:,""#,
    r#""media.gmp-manager.chromium-update-url", "data:,""#,
    r#""telemetry.fog.test.localhost_port", -1"#,
    r#""toolkit.telemetry.enabled", false"#,
    r#""toolkit.telemetry.server", "data:,""#,
    r#""toolkit.telemetry.unified", false"#,
    // No other traffic that a page did not ask for.
    r#""browser.chrome.site_icons", false"#,
    r#""browser.newtabpage.enabled", false"#,
    r#""browser.region.network.url", """#,
    r#""browser.safebrowsing.blockedURIs.enabled", false"#,
    r#""browser.safebrowsing.downloads.enabled", false"#,
    r#""browser.safebrowsing.malware.enabled", false"#,
    r#""browser.safebrowsing.phishing.enabled", false"#,
    r#""browser.safebrowsing.provider.mozilla.updateURL", """#,
    r#""browser.topsites.contile.enabled", false"#,
    r#""dom.push.connection.enabled", false"#,
    r#""extensions.blocklist.enabled", false"#,
    r#""network.captive-portal-service.enabled", false"#,
    r#""network.connectivity-service.enabled", false"#,
    r#""network.dns.disablePrefetch", true"#,
    r#""network.http.speculative-parallel-limit", 0"#,
    r#""network.trr.mode", 5"#,
    r#""services.settings.server", "data:,#remote-settings-dummy/v1""#,
    // Nothing that waits for a person, or takes time to start.
    r#""browser.aboutwelcome.enabled", false"#,
    r#""browser.download.alwaysOpenPanel", false"#,
    r#""browser.newtab.preload", false"#,
    r#""browser.shell.checkDefaultBrowser", false"#,
    r#""browser.startup.homepage_override.mstone", "ignore""#,
    r#""browser.startup.page", 0"#,
    r#""dom.confirm_repost.testing.always_accept", true"#,
    r#""general.smoothScroll", false"#,
    r#""termsofuse.bypassNotification", true"#,
    // Every tab runs at full speed.
    r#""dom.ipc.processPriorityManager.enabled", false"#,
    r#""dom.min_background_timeout_value", 4"#,
    r#""dom.min_background_timeout_value_without_budget_throttling", 4"#,
    r#""dom.timeout.enable_budget_timer_throttling", false"#,
    r#""layout.throttled_frame_rate", 60"#,
    // A page that comes back from this cache announces no navigation's end.
    r#""browser.sessionhistory.max_total_viewers", 0"#,
    // No command ends a script, and a tab cannot be navigated while one runs.
    r#""dom.always_stop_slow_scripts", true"#,
    r#""dom.max_script_run_time", 10"#,
    r#""dom.max_script_run_time.require_critical_input", false"#,
];

/// Starts the browser with one blank tab. If it then fails to answer, [`Process::last_words`] says why.
pub async fn launch(options: &LaunchOptions) -> Result<(Transport, Process)> {
    let mut command = Command::new(find::firefox(options.browser_path.as_deref())?);
    let scratch = process::scratch_folder()?;
    let profile = options.profile.clone().unwrap_or_else(|| scratch.path().join("profile"));
    let profile = profile.to_str().map_or_else(|| profile.clone(), platform::expand_home);
    let profile = std::path::absolute(&profile).unwrap_or(profile);
    let is_own = prepare(&profile, &preferences(options)?).map_err(|cause| {
        Error::Start(format!(
            "Could not use the profile {}: {cause}. Choose another --profile.",
            profile.display()
        ))
    })?;
    if !is_own && options.proxy.is_some() {
        return Err(Error::Start(
            "Firefox keeps its proxy in the profile, and jmcp changes only profiles that it made. Set the \
             proxy in that profile, or give --profile an empty folder."
                .into(),
        ));
    }
    command.args(["--no-remote", "--remote-debugging-port=0", "--profile"]).arg(&profile);
    command.args((!options.headed).then_some("--headless")).args(&options.args).arg("about:blank");
    // Without the second, a release build ignores `services.settings.server`.
    command.env("MOZ_CRASHREPORTER_DISABLE", "1").env("MOZ_REMOTE_SETTINGS_DEVTOOLS", "1");

    let stale = address::bidi_port(&profile).ok();
    let process = Process::spawn(command, scratch)?.tethered();
    let published = || address::bidi_port(&profile).ok().filter(|url| Some(url) != stale.as_ref());
    process::wait_until(PORT_WAIT, || published().is_some() || process.has_ended()).await;
    match published() {
        Some(url) => Ok((transport::websocket(url.as_str(), &[]).await?, process)),
        None => Err(Error::Start(process.last_words().await)),
    }
}

/// False for a profile from elsewhere, which keeps its settings.
fn prepare(profile: &Path, preferences: &str) -> io::Result<bool> {
    if !profile.exists() {
        platform::private_folder(profile)?;
    }
    let is_own = profile.join(OWN_PROFILE).exists() || fs::read_dir(profile)?.next().is_none();
    if is_own {
        fs::write(profile.join(OWN_PROFILE), "")?;
        fs::write(profile.join("user.js"), preferences)?;
    }
    Ok(is_own)
}

/// The text of `user.js`. A kept profile remembers these, so an option that is off is written too.
fn preferences(options: &LaunchOptions) -> Result<String> {
    let mut chosen = proxy_preferences(options.proxy.as_deref())?;
    chosen.insert("remote.bidi.dismiss_file_pickers.enabled".into(), json!(!options.headed));
    chosen.insert("layout.testing.scrollbars.always-hidden".into(), json!(!options.headed));
    chosen.insert("ui.useOverlayScrollbars".into(), json!(u8::from(!options.headed)));
    chosen.insert("media.volume_scale".into(), json!(if options.headed { "1.0" } else { "0.0" }));
    let chosen = chosen.iter().map(|(name, value)| format!("\"{name}\", {value}"));
    let all = PREFERENCES.iter().map(|&line| line.to_owned()).chain(chosen);
    Ok(all.map(|line| format!("user_pref({line});\n")).collect())
}

fn proxy_preferences(proxy: Option<&str>) -> Result<Map<String, Value>> {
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
    let spelled = if proxy.contains("://") { proxy.into() } else { format!("http://{proxy}") };
    let url = Url::parse(&spelled).ok().filter(|_| !proxy.contains('@')).ok_or_else(refusal)?;
    let host = url.host_str().ok_or_else(refusal)?.trim_matches(['[', ']']);
    let port = url.port_or_known_default().unwrap_or(1080);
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
        // Otherwise Firefox goes around a proxy that fails.
        ("failover_direct", json!(false)),
        ("allow_bypass", json!(false)),
    ];
    Ok(settings.into_iter().map(named).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_proxy(proxy: &str) -> Result<String> {
        preferences(&LaunchOptions { proxy: Some(proxy.into()), ..LaunchOptions::default() })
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

    #[test]
    fn only_a_profile_made_here_is_written_to() {
        let folder = tempfile::tempdir().unwrap();
        let own = folder.path().join("own");
        for text in ["first", "second"] {
            assert!(prepare(&own, text).unwrap());
            assert_eq!(fs::read_to_string(own.join("user.js")).unwrap(), text);
        }
        assert!(!prepare(folder.path(), "text").unwrap());
        assert!(!folder.path().join("user.js").exists());
    }
}
