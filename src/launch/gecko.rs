//! The settings that Firefox and the browsers built from it share.

use std::path::Path;
use std::{fs, io};

use serde_json::{Map, Value};

use super::{LaunchSettings, profile};
use crate::error::Result;

/// Without the second, a release build ignores `services.settings.server`.
pub const ENVIRONMENT: [(&str, &str); 2] =
    [("MOZ_CRASHREPORTER_DISABLE", "1"), ("MOZ_REMOTE_SETTINGS_DEVTOOLS", "1")];

/// Besides these, the browser applies settings of its own for automation, but only once it has started.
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
    // No spare processes, and no work on closed tabs or for the browser's own features. A session costs a third less.
    r#""browser.ml.enable", false"#,
    r#""browser.pagethumbnails.capturing_disabled", true"#,
    r#""browser.sessionstore.max_tabs_undo", 0"#,
    r#""browser.sessionstore.max_windows_undo", 0"#,
    r#""browser.toolbars.bookmarks.visibility", "never""#,
    r#""browser.translations.enable", false"#,
    r#""dom.ipc.processPrelaunch.enabled", false"#,
    r#""sidebar.revamp", false"#,
    // Every tab runs at full speed.
    r#""dom.ipc.processPriorityManager.enabled", false"#,
    r#""dom.min_background_timeout_value", 4"#,
    r#""dom.min_background_timeout_value_without_budget_throttling", 4"#,
    r#""dom.timeout.enable_budget_timer_throttling", false"#,
    r#""layout.throttled_frame_rate", 60"#,
    // The viewer is one of the browser's own pages, in which no script of ours runs.
    r#""devtools.jsonview.enabled", false"#,
    // A page that comes back from this cache announces no navigation's end.
    r#""browser.sessionhistory.max_total_viewers", 0"#,
    // No command ends a script, and a tab cannot be navigated while one runs.
    r#""dom.always_stop_slow_scripts", true"#,
    r#""dom.max_script_run_time", 10"#,
    r#""dom.max_script_run_time.require_critical_input", false"#,
];

/// The text of `user.js`. The shared preferences come last, so `chosen` cannot undo them.
pub fn user_js(chosen: &Map<String, Value>, headed: bool) -> String {
    let chosen = chosen.iter().map(|(name, value)| match value {
        Value::String(text) => format!("{}, {}", quoted(name), quoted(text)),
        other => format!("{}, {other}", quoted(name)),
    });
    let volume = format!(r#""media.volume_scale", "{}.0""#, u8::from(headed));
    let all = chosen.chain([volume]).chain(PREFERENCES.iter().map(|&line| line.to_owned()));
    all.map(|line| format!("user_pref({line});\n")).collect()
}

/// Keeps connections to the proxy, and under host rules turns off what a proxy cannot carry. A kept profile
/// remembers these, so they are always written.
pub fn fence(options: &LaunchSettings) -> Map<String, Value> {
    let ways = ["media.peerconnection.enabled", "network.http.http3.enable", "network.webtransport.enabled"];
    let proxied = [
        ("network.proxy.allow_hijacking_localhost", options.proxy.is_some()),
        ("network.proxy.failover_direct", false),
        ("network.proxy.allow_bypass", false),
    ];
    // Their requests can outlast a page, and then cannot be paused.
    let unguarded = [
        "dom.serviceWorkers.enabled",
        "beacon.enabled",
        "dom.fetchKeepalive.enabled",
        "security.csp.reporting.enabled",
    ];
    let all = ways.map(|name| (name, !options.is_fenced())).into_iter().chain(proxied);
    let all = all.chain(unguarded.map(|name| (name, !options.is_guarded)));
    all.map(|(name, on)| (name.into(), on.into())).collect()
}

/// Not JSON's quoting: `user.js` has no `\t`, `\b` or `\f`.
fn quoted(text: &str) -> String {
    let escaped = text.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        c if c.is_control() => format!("\\u{:04x}", u32::from(c)),
        c => c.into(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

/// False for a profile from elsewhere, which keeps its settings.
pub fn prepare(folder: &Path, user_js: &str) -> Result<bool> {
    let write = || -> io::Result<bool> {
        let is_own = profile::claim(folder)? || profile::is_own(folder);
        if is_own {
            fs::write(folder.join("user.js"), user_js)?;
        }
        Ok(is_own)
    };
    write().map_err(|cause| profile::unusable(folder, &cause))
}

#[cfg(test)]
mod tests {
    use super::*;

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

    #[test]
    fn no_text_ends_its_preference_early() {
        let chosen = [("a\"b".into(), "\");\n\t\\é".into())].into_iter().collect();
        assert_eq!(
            user_js(&chosen, false).lines().next(),
            Some(r#"user_pref("a\"b", "\");\u000a\u0009\\é");"#)
        );
    }
}
