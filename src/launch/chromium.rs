//! Starts Chromium, Chrome or Edge.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::{fs, io};

use super::process::{self, LaunchSettings, Process};
use super::{Scratch, address, find, profile};
use crate::error::Result;
use crate::os;
use crate::wire::transport::Transport;

const FLAGS: &[&str] = &[
    // No traffic that a page did not ask for.
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-client-side-phishing-detection",
    "--disable-component-extensions-with-background-pages",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-domain-reliability",
    "--disable-field-trial-config",
    "--disable-sync",
    "--metrics-recording-only",
    "--no-pings",
    // The updater and the account list connect in spite of those flags, unless their addresses lead nowhere.
    "--component-updater=url-source=about:blank",
    r#"--gaia-config-contents={"urls":{"list_accounts_url":{"url":"about:blank"}}}"#,
    // Nothing that waits for a person.
    "--disable-hang-monitor",
    "--disable-popup-blocking",
    "--disable-prompt-on-repost",
    "--disable-search-engine-choice-screen",
    "--hide-crash-restore-bubble",
    "--no-default-browser-check",
    "--no-first-run",
    "--no-service-autorun",
    "--no-startup-window",
    // Every tab runs at full speed, and takes input before its first paint.
    "--allow-pre-commit-input",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-ipc-flooding-protection",
    "--disable-renderer-backgrounding",
];

/// What a system needs besides.
fn system_flags(os: &str) -> &'static [&'static str] {
    match os {
        // A container's /dev/shm is too small for a large page.
        "linux" => &["--disable-dev-shm-usage"],
        // In an administrator's shell, Chrome would start itself anew and exit.
        "windows" => &["--do-not-de-elevate"],
        _ => &[],
    }
}

/// Without a window, pages are told that there is no pointer, and their hover styles never apply.
const WITH_MOUSE: &str =
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4";

/// Closes the ways around a proxy: UDP, and names that are looked up ahead.
const FENCE: &[&str] = &[
    "--disable-extensions",
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

const DISABLED_FEATURES: &[&str] = &[
    // These features contact Google's servers.
    "AutofillServerCommunication",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "Translate",
    // On macOS, a Chrome that is killed would leave a copy of itself.
    "MacAppCodeSignClone",
    // These load two hidden pages for each window, which slows the start and every navigation.
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxPopup",
];

/// Bubbles that no flag turns off.
const PREFERENCES: &str = r#"{
  "autofill": { "credit_card_enabled": false, "profile_enabled": false },
  "credentials_enable_service": false,
  "profile": { "password_manager_leak_detection": false },
  "translate": { "enabled": false }
}"#;

/// For a browser that somebody else starts, and that needs a window to do so.
pub(super) fn quiet_flags() -> Vec<&'static str> {
    FLAGS.iter().copied().filter(|flag| *flag != "--no-startup-window").collect()
}

/// Starts the browser, with no tab open. If it then fails to answer, [`Process::explain_failed_start`] says why.
pub async fn launch(options: &LaunchSettings) -> Result<(Transport, Process)> {
    launch_over(options, process::inherit_transport).await
}

async fn launch_over(
    options: &LaunchSettings,
    inherit_pipe: fn(&mut Command) -> io::Result<Option<Transport>>,
) -> Result<(Transport, Process)> {
    let program = find::chromium(options.browser_path.as_deref())?;
    let (mut command, scratch) = (Command::new(&program), Scratch::shared_with(&program)?);
    let profile = profile::folder(options, scratch.path());
    prepare(&profile).map_err(|cause| profile::unusable(&profile, &cause))?;
    command.args(arguments(options, &profile));
    command.env("MAC_CHROMIUM_TMPDIR", scratch.path()).env("BREAKPAD_DUMP_LOCATION", scratch.path());

    #[cfg(target_os = "linux")]
    if !options.headed
        && let Ok(path) = super::app_links::path_without_handlers(scratch.path())
    {
        command.env("PATH", path);
    }
    let pipe = inherit_pipe(&mut command).map_err(process::no_pipe)?;
    if let Some(pipe) = pipe {
        command.arg("--remote-debugging-pipe");
        // The end of the pipe closes a healthy browser, but not one that hangs.
        return Ok((pipe, Process::spawn(command, scratch)?.with_watchdog(1)));
    }
    command.arg("--remote-debugging-port=0");
    Process::spawn_with_port(command, scratch, || address::active_port(&profile).ok()).await
}

/// Sets up a new profile. One that a browser has used keeps its settings.
fn prepare(profile: &Path) -> io::Result<()> {
    if profile::claim(profile)? {
        fs::create_dir(profile.join("Default"))?;
        fs::write(profile.join("Default/Preferences"), PREFERENCES)?;
    }
    Ok(())
}

fn arguments(options: &LaunchSettings, profile: &Path) -> Vec<OsString> {
    let mut flags: Vec<String> =
        FLAGS.iter().chain(system_flags(std::env::consts::OS)).map(|&flag| flag.to_owned()).collect();
    // Without its keychain, a profile from elsewhere could not decrypt its cookies and would drop them.
    if profile::is_own(profile) {
        flags.extend(["--password-store=basic", "--use-mock-keychain"].map(String::from));
    }
    if !options.headed {
        flags.extend(["--headless", "--hide-scrollbars", "--mute-audio", WITH_MOUSE].map(String::from));
    }
    flags.push("--disable-blink-features=AutomationControlled".into());
    if os::is_root() {
        flags.push("--no-sandbox".into());
    }
    if let (width @ 1.., height @ 1..) = options.viewport {
        flags.push(format!("--window-size={width},{height}"));
    }
    // Chromium reads only the last of a repeated flag, so the user's features join ours.
    let mut disabled = DISABLED_FEATURES.to_vec();
    for argument in &options.args {
        match argument.strip_prefix("--disable-features=") {
            Some(features) => disabled.push(features),
            None => flags.push(argument.clone()),
        }
    }
    if let Some(proxy) = &options.proxy {
        // Chromium's `socks5` already leaves names to the proxy.
        flags.push(format!("--proxy-server={}", proxy.trim_end_matches('/').replace("socks5h:", "socks5:")));
        flags.push("--proxy-bypass-list=<-loopback>".into());
    }
    if options.is_fenced() {
        flags.extend(FENCE.iter().map(|&flag| flag.to_owned()));
    }
    flags.push(format!("--disable-features={}", disabled.join(",")));
    let mut user_data = OsString::from("--user-data-dir=");
    user_data.push(profile);
    std::iter::once(user_data).chain(flags.into_iter().map(OsString::from)).collect()
}

#[cfg(test)]
mod tests {
    use futures::StreamExt;
    use serde_json::{Value, json};
    use std::time::Duration;

    use super::*;

    const PATIENCE: Duration = Duration::from_secs(60);

    fn offline() -> LaunchSettings {
        LaunchSettings {
            args: vec!["--host-resolver-rules=MAP * ~NOTFOUND".into()],
            ..LaunchSettings::default()
        }
    }

    /// The result, or `None` if the connection ends first.
    async fn call(transport: &mut Transport, method: &str, params: Value) -> Option<Value> {
        transport.outgoing.send(json!({ "id": 1, "method": method, "params": params }).to_string()).ok()?;
        loop {
            let message: Value = serde_json::from_str(&transport.incoming.next().await?.ok()?).unwrap();
            if message["id"] == 1 {
                return Some(message["result"].clone());
            }
        }
    }

    async fn tabs(transport: &mut Transport) -> usize {
        let found = call(transport, "Target.getTargets", json!({ "filter": [{ "type": "page" }] })).await;
        found.unwrap()["targetInfos"].as_array().unwrap().len()
    }

    #[tokio::test]
    async fn starts_empty_outlives_its_tabs_and_ends_with_the_pipe() {
        let (mut transport, process) = launch(&offline()).await.unwrap();
        assert_eq!(tabs(&mut transport).await, 0);
        for _ in 0..2 {
            let tab = call(&mut transport, "Target.createTarget", json!({ "url": "about:blank" })).await;
            assert_eq!(tabs(&mut transport).await, 1);
            call(&mut transport, "Target.closeTarget", tab.unwrap()).await.unwrap();
            while tabs(&mut transport).await > 0 {}
        }
        assert!(process.memory_mb().unwrap() > 20);
        drop(transport);
        process::wait_until(PATIENCE, || process.has_ended()).await;
        assert!(process.has_ended());
    }

    #[tokio::test]
    async fn a_kept_profile_starts_again_by_port_but_not_twice_at_once() {
        let folder = tempfile::tempdir().unwrap();
        let options = LaunchSettings { profile: Some(folder.path().join("kept ё")), ..offline() };
        for _ in 0..2 {
            let (mut transport, process) = launch_over(&options, |_| Ok(None)).await.unwrap();
            assert_eq!(tabs(&mut transport).await, 0);

            let (mut refused, second) = launch(&options).await.unwrap();
            assert_eq!(call(&mut refused, "Browser.getVersion", json!({})).await, None);
            let words = second.explain_failed_start().await;
            assert!(words.contains("Another browser is using this profile"), "{words}");

            call(&mut transport, "Browser.close", json!({})).await;
            process.stop(PATIENCE).await;
            assert!(folder.path().join("kept ё/Local State").exists());
        }
    }

    #[test]
    fn a_profile_from_elsewhere_keeps_its_settings_and_keychain() {
        let profile = tempfile::tempdir().unwrap();
        fs::write(profile.path().join("Local State"), "{}").unwrap();
        prepare(profile.path()).unwrap();
        assert_eq!(fs::read_dir(profile.path()).unwrap().count(), 1);
        assert!(!arguments(&offline(), profile.path()).contains(&"--use-mock-keychain".into()));
    }

    #[test]
    fn each_system_gets_its_own_flags() {
        let flags = ["linux", "macos", "windows"].map(|os| system_flags(os).join(" "));
        assert_eq!(flags, ["--disable-dev-shm-usage", "", "--do-not-de-elevate"]);
    }

    #[test]
    fn options_become_flags() {
        let options = LaunchSettings {
            args: vec!["--disable-features=Mine".into()],
            headed: true,
            proxy: Some("socks5://127.0.0.1:1080/".into()),
            viewport: (800, 600),
            ..LaunchSettings::default()
        };
        let line = format!("{:?}", arguments(&options, Path::new("p")));
        for part in [",Mine\"", "--proxy-server=socks5://127.0.0.1:1080\"", "--window-size=800,600"] {
            assert!(line.contains(part), "{line}");
        }
        assert!(!line.contains("--headless") && line.matches("--disable-features").count() == 1, "{line}");
    }
}
