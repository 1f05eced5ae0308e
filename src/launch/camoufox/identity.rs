//! The identity that jmcp makes up, and its file in a profile.

use std::io::{self, Write};
use std::num::NonZeroU32;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::system::System;
use super::{Settings, json_file};
use crate::error::{Error, Result};
use crate::launch::profile::{self, IDENTITY_FILE};

const FORMAT: u32 = 1;

/// What stays the same between launches. The browser's version and the window's size do not.
#[derive(Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct GeneratedIdentity {
    format: u32,
    system: System,
    cores: NonZeroU32,
    screen: (u32, u32),
    seeds: NoiseSeeds,
    fonts: Vec<String>,
}

/// Zero would turn the noise off.
#[derive(Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct NoiseSeeds {
    audio: NonZeroU32,
    canvas: NonZeroU32,
    font_spacing: NonZeroU32,
}

impl GeneratedIdentity {
    /// The one in `profile`. Where there is none, a new one is made and put there.
    pub fn kept_in(profile: &Path, viewport: (u32, u32)) -> Result<Self> {
        let file = profile.join(IDENTITY_FILE);
        if file.symlink_metadata().is_ok() {
            return Self::read(&file).map_err(|flaw| {
                Error::Start(format!(
                    "The identity in {} cannot be used: {flaw}. Restore the file, or delete it to get a new \
                     identity, which sites will see as another device.",
                    file.display()
                ))
            });
        }
        let identity = Self::random(System::host(), viewport)?;
        identity.write(profile).map_err(|cause| profile::unusable(profile, &cause))?;
        Ok(identity)
    }

    fn random(system: System, viewport: (u32, u32)) -> Result<Self> {
        let seed = || Ok(NonZeroU32::new(random_number()?).unwrap_or(NonZeroU32::MIN));
        let traits = system.traits();
        // The three smallest that fit, since the largest screens are rare.
        let screens: Vec<_> = screens_for(system, viewport).take(3).collect();
        Ok(Self {
            format: FORMAT,
            system,
            cores: one_of(traits.cores)?.and_then(NonZeroU32::new).unwrap_or(NonZeroU32::MIN),
            screen: one_of(&screens)?.unwrap_or_else(|| least_screen(system, viewport)),
            seeds: NoiseSeeds { audio: seed()?, canvas: seed()?, font_spacing: seed()? },
            fonts: traits.fonts.split(',').map(String::from).collect(),
        })
    }

    fn read(file: &Path) -> Result<Self, String> {
        let stored = json_file::read(file)?;
        match stored["format"].as_u64() {
            Some(format) if format != u64::from(FORMAT) => {
                Err(format!("it has format {format}, and this version of jmcp reads format {FORMAT}"))
            }
            _ => serde_json::from_value(stored).map_err(|cause| cause.to_string()),
        }
    }

    /// All or nothing, and never over one that another process has just written.
    fn write(&self, profile: &Path) -> io::Result<()> {
        let mut draft = tempfile::NamedTempFile::new_in(profile)?;
        writeln!(draft, "{}", serde_json::to_string_pretty(self)?)?;
        draft.persist_noclobber(profile.join(IDENTITY_FILE))?;
        Ok(())
    }

    /// Camoufox's keys, for a browser of that major `version`.
    pub fn config(&self, version: u32, viewport: (u32, u32)) -> Settings {
        let traits = self.system.traits();
        let user_agent = format!(
            "Mozilla/5.0 ({}; rv:{version}.0) Gecko/20100101 Firefox/{version}.0",
            traits.user_agent_comment
        );
        let (width, height) = self.screen_for(viewport);
        let (top_bar, bottom_bar) = traits.bars;
        // The inner size is left real: when it is made up, the browser never finishes setting a viewport.
        let keys = [
            ("navigator.userAgent", json!(user_agent)),
            ("navigator.appVersion", json!(format!("5.0 ({})", traits.family))),
            ("navigator.oscpu", json!(traits.oscpu)),
            ("navigator.platform", json!(traits.platform)),
            ("navigator.hardwareConcurrency", json!(self.cores)),
            ("navigator.maxTouchPoints", json!(0)),
            ("headers.User-Agent", json!(user_agent)),
            // The browser derives navigator.languages and Accept-Language from these.
            ("locale:language", json!("en")),
            ("locale:region", json!("US")),
            ("screen.width", json!(width)),
            ("screen.height", json!(height)),
            ("screen.availLeft", json!(0)),
            ("screen.availTop", json!(top_bar)),
            ("screen.availWidth", json!(width)),
            ("screen.availHeight", json!(height - top_bar - bottom_bar)),
            ("screen.colorDepth", json!(24)),
            ("screen.pixelDepth", json!(24)),
            ("window.screenX", json!(0)),
            ("window.screenY", json!(top_bar)),
            ("window.outerWidth", json!(viewport.0 + traits.frame.0)),
            ("window.outerHeight", json!(viewport.1 + traits.frame.1)),
            ("fonts", json!(self.fonts)),
            ("fonts:spacing_seed", json!(self.seeds.font_spacing)),
            ("audio:seed", json!(self.seeds.audio)),
            ("canvas:seed", json!(self.seeds.canvas)),
        ];
        keys.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
    }

    /// A window that is too large for the identity's own screen is on a second one.
    fn screen_for(&self, viewport: (u32, u32)) -> (u32, u32) {
        let least = least_screen(self.system, viewport);
        let mut screens = [self.screen].into_iter().chain(screens_for(self.system, viewport));
        screens.find(|&screen| covers(screen, least)).unwrap_or(least)
    }
}

fn least_screen(system: System, (width, height): (u32, u32)) -> (u32, u32) {
    let traits = system.traits();
    (width + traits.frame.0, height + traits.frame.1 + traits.bars.0 + traits.bars.1)
}

fn screens_for(system: System, viewport: (u32, u32)) -> impl Iterator<Item = (u32, u32)> {
    let least = least_screen(system, viewport);
    system.traits().screens.iter().copied().filter(move |&screen| covers(screen, least))
}

fn covers(outer: (u32, u32), inner: (u32, u32)) -> bool {
    outer.0 >= inner.0 && outer.1 >= inner.1
}

fn random_number() -> Result<u32> {
    getrandom::u32().map_err(|cause| Error::Start(format!("Could not make up an identity: {cause}.")))
}

fn one_of<T: Copy>(choices: &[T]) -> Result<Option<T>> {
    Ok(choices.get(random_number()? as usize % choices.len().max(1)).copied())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_window_fits_its_screen_and_every_user_agent_its_system() {
        let viewports = [(1, 1), (1280, 720), (1920, 1080), (400, 3000), (16_384, 16_384)];
        for system in [System::Linux, System::Macos, System::Windows] {
            for (first, later) in
                viewports.into_iter().flat_map(|first| viewports.map(|later| (first, later)))
            {
                let config = GeneratedIdentity::random(system, first).unwrap().config(152, later);
                let number = |key: &str| u32::try_from(config[key].as_u64().unwrap()).unwrap();
                let size = |width, height| (number(width), number(height));
                let window = size("window.outerWidth", "window.outerHeight");
                let free = size("screen.availWidth", "screen.availHeight");
                assert!(covers(window, later) && covers(free, window), "{config:?}");
                assert!(number("screen.availTop") + free.1 <= number("screen.height"), "{config:?}");
                let user_agent = config["navigator.userAgent"].as_str().unwrap();
                assert_eq!(System::claimed_by(user_agent), system);
                assert!(user_agent.contains(config["navigator.oscpu"].as_str().unwrap()));
            }
        }
    }

    #[test]
    fn a_file_of_the_first_format_stays_readable() {
        let profile = tempfile::tempdir().unwrap();
        let stored = r#"{"format": 1, "system": "windows", "cores": 6, "screen": [1536, 900],
            "seeds": {"audio": 1, "canvas": 2, "font_spacing": 3}, "fonts": ["Arial"]}"#;
        std::fs::write(profile.path().join(IDENTITY_FILE), stored).unwrap();
        let config =
            GeneratedIdentity::kept_in(profile.path(), (1280, 720)).unwrap().config(152, (1280, 720));
        let shown =
            ["navigator.platform", "navigator.hardwareConcurrency", "screen.width", "canvas:seed", "fonts"];
        assert_eq!(json!(shown.map(|key| &config[key])), json!(["Win32", 6, 1536, 2, ["Arial"]]));
    }
}
