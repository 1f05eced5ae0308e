//! What one launch shows to pages: the identity that jmcp makes up, `--fingerprint`, or both.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use super::bundle::Bundle;
use super::fingerprint::Fingerprint;
use super::identity::GeneratedIdentity;
use super::system::System;
use super::{Settings, chunks, fontconfig};
use crate::error::{Error, Result};
use crate::launch::process::LaunchSettings;
use crate::launch::profile;

const USER_AGENT_KEYS: [&str; 2] = ["navigator.userAgent", "headers.User-Agent"];
/// With one of these, the browser waits for ever for a page to take the viewport's size.
const PAGE_SIZE_KEYS: [&str; 4] =
    ["window.innerWidth", "window.innerHeight", "document.body.clientWidth", "document.body.clientHeight"];
/// Prefixes of keys that must agree, so that a file which sets one of a group replaces all of it.
const GROUPS: [&[&str]; 2] = [
    &["screen.width", "screen.height", "screen.avail", "window.outer", "window.screen"],
    &["locale:", "navigator.language", "headers.Accept-Language"],
];

pub struct EffectiveIdentity {
    config: Settings,
    /// Those of the `--fingerprint` file.
    pub preferences: Settings,
    /// Those of the identity that jmcp makes up, which a profile from elsewhere goes without.
    pub default_preferences: Settings,
    source: String,
    /// What is not as its user would expect.
    caveats: Vec<String>,
}

impl EffectiveIdentity {
    pub fn choose(options: &LaunchSettings, bundle: &Bundle, profile: &Path) -> Result<Self> {
        let made_up = || made_up(options, bundle, profile);
        let Some(file) = options.fingerprint.as_deref().map(profile::absolute) else {
            let (identity, config, source) = made_up()?;
            let default_preferences = identity.preferences(&config);
            return Ok(Self {
                config,
                preferences: Settings::new(),
                default_preferences,
                source,
                caveats: Vec::new(),
            });
        };
        let Fingerprint { mut config, preferences, names_proxy } = Fingerprint::read(&file, bundle)?;
        if names_proxy && options.proxy.is_none() {
            return Err(Error::Start(format!(
                "The fingerprint {} was made for a proxy, and jmcp takes that only from --proxy. Give \
                 --proxy, or remove \"proxy\" from the file.",
                file.display()
            )));
        }
        let mut caveats = Vec::new();
        config.retain(|key, _| {
            let is_usable = bundle.reads(key) && !PAGE_SIZE_KEYS.contains(&key.as_str());
            caveats.extend((!is_usable).then(|| format!("{key} is left out")));
            is_usable
        });
        let mut source = format!("from {}", file.display());
        let mut default_preferences = Settings::new();
        if user_agent(&config).is_none() {
            let (identity, base, base_source) = made_up()?;
            config = laid_over(base, config);
            default_preferences = identity.preferences(&config);
            source = format!("{base_source}, with changes {source}");
        }
        caveats.extend(contradictions(&config, bundle.version, options.viewport));
        for caveat in &caveats {
            tracing::warn!("--fingerprint: {caveat}");
        }
        Ok(Self { config, preferences, default_preferences, source, caveats })
    }

    pub fn apply(&mut self, command: &mut Command, bundle: &Bundle, scratch: &Path) -> Result<()> {
        command.envs(chunks::split(chunks::CONFIG, &Value::from(self.config.clone()).to_string()));
        if System::host() == System::Linux {
            match fontconfig::write(&bundle.folder, self.system(), scratch)? {
                Some(file) => _ = command.env("FONTCONFIG_FILE", file),
                None => {
                    self.caveats.push("the fonts are this machine's, since the browser came with none".into())
                }
            }
        }
        Ok(())
    }

    pub fn summary(&self) -> String {
        let browser = match user_agent(&self.config).and_then(firefox_version) {
            Some(version) => format!("Firefox {version}"),
            None => "a custom user agent".into(),
        };
        let screen = size(&self.config, "screen.width", "screen.height")
            .map(|(width, height)| format!(", screen {width}x{height}"))
            .unwrap_or_default();
        let caveats: String = self.caveats.iter().map(|caveat| format!("; {caveat}")).collect();
        format!("{browser} on {}{screen}, {}{caveats}", self.system().traits().name, self.source)
    }

    fn system(&self) -> System {
        user_agent(&self.config).map_or_else(System::host, System::claimed_by)
    }
}

/// The profile's identity, its keys, and where it comes from. A temporary profile is new each time.
fn made_up(
    options: &LaunchSettings,
    bundle: &Bundle,
    profile: &Path,
) -> Result<(GeneratedIdentity, Settings, String)> {
    let identity = GeneratedIdentity::kept_in(profile, options.viewport)?;
    let mut config = identity.config(bundle.version, options.viewport);
    // Builds differ in which noise they have, but none goes without a user agent.
    config.retain(|key, _| bundle.reads(key) || key == USER_AGENT_KEYS[0]);
    config.iter().try_for_each(|(key, value)| bundle.check(key, value)).map_err(|flaw| {
        Error::Start(format!(
            "This Camoufox does not take the identity that jmcp makes: {flaw}. Give one with --fingerprint."
        ))
    })?;
    let source = match options.profile {
        Some(_) => format!("kept in {}", profile.join(profile::IDENTITY_FILE).display()),
        None => "generated for this launch".into(),
    };
    Ok((identity, config, source))
}

fn laid_over(mut base: Settings, changes: Settings) -> Settings {
    for group in GROUPS {
        let is_member = |key: &String| group.iter().any(|prefix| key.starts_with(prefix));
        if changes.keys().any(is_member) {
            base.retain(|key, _| !is_member(key));
        }
    }
    base.extend(changes);
    base
}

/// What a page could hold against the config.
fn contradictions(config: &Settings, version: u32, viewport: (u32, u32)) -> impl Iterator<Item = String> {
    let other_version = (user_agent(config).and_then(firefox_version) != Some(version))
        .then(|| format!("the browser is really Firefox {version}"));
    let small_window = size(config, "window.outerWidth", "window.outerHeight")
        .filter(|&(width, height)| width < viewport.0.into() || height < viewport.1.into())
        .map(|(width, height)| format!("its window of {width}x{height} is smaller than --viewport"));
    other_version.into_iter().chain(small_window)
}

fn user_agent(config: &Settings) -> Option<&str> {
    USER_AGENT_KEYS.iter().find_map(|&key| config.get(key)?.as_str())
}

fn firefox_version(user_agent: &str) -> Option<u32> {
    user_agent.rsplit_once("Firefox/")?.1.split('.').next()?.parse().ok()
}

fn size(config: &Settings, width: &str, height: &str) -> Option<(u64, u64)> {
    config.get(width)?.as_u64().zip(config.get(height)?.as_u64())
}
