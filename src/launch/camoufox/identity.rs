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
    /// An identity from before these were made has none, and so stays the device that sites know.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    hardware: Option<Hardware>,
}

/// With it come the system's voices, and the preferences of a desktop.
#[derive(Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Hardware {
    color_depth: u32,
    microphones: u32,
    cameras: u32,
    speakers: u32,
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
            cores: common_core_count(std::thread::available_parallelism().map_or(0, usize::from)),
            screen: one_of(&screens)?.unwrap_or_else(|| least_screen(system, viewport)),
            seeds: NoiseSeeds { audio: seed()?, canvas: seed()?, font_spacing: seed()? },
            fonts: traits.fonts.lines().map(String::from).collect(),
            hardware: Some(Hardware {
                color_depth: traits.color_depth,
                microphones: 1,
                cameras: 1,
                speakers: 1,
            }),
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
        let color_depth = self.hardware.as_ref().map_or(24, |hardware| hardware.color_depth);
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
            ("screen.colorDepth", json!(color_depth)),
            ("screen.pixelDepth", json!(color_depth)),
            ("window.screenX", json!(0)),
            ("window.screenY", json!(top_bar)),
            ("window.outerWidth", json!(viewport.0 + traits.frame.0)),
            ("window.outerHeight", json!(viewport.1 + traits.frame.1)),
            ("fonts", json!(self.fonts)),
            ("fonts:spacing_seed", json!(self.seeds.font_spacing)),
            ("audio:seed", json!(self.seeds.audio)),
            ("canvas:seed", json!(self.seeds.canvas)),
        ];
        let devices = self.hardware.iter().flat_map(|hardware| {
            [
                ("mediaDevices:enabled", json!(true)),
                ("mediaDevices:micros", json!(hardware.microphones)),
                ("mediaDevices:webcams", json!(hardware.cameras)),
                ("mediaDevices:speakers", json!(hardware.speakers)),
                ("voices", json!(self.system.voices())),
                ("voices:blockIfNotDefined", json!(true)),
            ]
        });
        keys.into_iter().chain(devices).map(|(key, value)| (key.to_owned(), value)).collect()
    }

    /// Firefox's own settings that a page can tell, for the `config` that is in force.
    pub fn preferences(&self, config: &Settings) -> Settings {
        let parts =
            ["locale:language", "locale:script", "locale:region"].map(|key| config.get(key)?.as_str());
        let locale =
            Some(parts.into_iter().flatten().collect::<Vec<_>>().join("-")).filter(|tag| !tag.is_empty());
        let preferences = [
            ("intl.locale.requested", json!(locale.as_deref().unwrap_or("en-US"))),
            ("ui.useOverlayScrollbars", json!(1)),
            ("webgl.force-enabled", json!(true)),
        ];
        preferences
            .into_iter()
            .filter(|_| self.hardware.is_some())
            .map(|(name, value)| (name.into(), value))
            .collect()
    }

    /// A window that is too large for the identity's own screen is on a second one.
    fn screen_for(&self, viewport: (u32, u32)) -> (u32, u32) {
        let least = least_screen(self.system, viewport);
        let mut screens = [self.screen].into_iter().chain(screens_for(self.system, viewport));
        screens.find(|&screen| covers(screen, least)).unwrap_or(least)
    }
}

/// A page can measure the cores, so this is the machine's own count, rounded down to one that desktops have.
fn common_core_count(real: usize) -> NonZeroU32 {
    let count =
        [32, 28, 24, 22, 20, 18, 16, 14, 12, 10, 8, 6].into_iter().find(|&count| count as usize <= real);
    NonZeroU32::new(count.unwrap_or(4)).unwrap_or(NonZeroU32::MIN)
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
    fn a_new_identity_has_its_systems_fonts_voices_and_devices() {
        for (system, fonts, depth, uri) in [
            (System::Linux, 274, 24, "urn:moz-tts:speechd:English%20(America)?en-US"),
            (System::Macos, 369, 30, "urn:moz-tts:osx:com.apple.voice.compact.en-US.Samantha"),
            (System::Windows, 125, 24, "urn:moz-tts:sapi:Microsoft David - English (United States)?en-US"),
        ] {
            let identity = GeneratedIdentity::random(system, (1280, 720)).unwrap();
            let config = identity.config(152, (1280, 720));
            assert!(config["fonts"].as_array().unwrap().len() >= fonts);
            assert!(config["screen.colorDepth"] == depth && config["mediaDevices:micros"] == 1);
            let defaults =
                config["voices"].as_array().unwrap().iter().filter(|voice| voice["isDefault"] == true);
            assert_eq!(defaults.map(|voice| &voice["voiceUri"]).collect::<Vec<_>>(), [uri]);
            assert_eq!(identity.preferences(&config)["intl.locale.requested"], "en-US");
        }
        assert_eq!([2, 7, 16, 96].map(|real| common_core_count(real).get()), [4, 6, 16, 32]);
    }

    #[test]
    fn a_file_of_the_first_format_stays_readable() {
        let profile = tempfile::tempdir().unwrap();
        let stored = r#"{"format": 1, "system": "windows", "cores": 6, "screen": [1536, 900],
            "seeds": {"audio": 1, "canvas": 2, "font_spacing": 3}, "fonts": ["Arial"]}"#;
        std::fs::write(profile.path().join(IDENTITY_FILE), stored).unwrap();
        let identity = GeneratedIdentity::kept_in(profile.path(), (1280, 720)).unwrap();
        let config = identity.config(152, (1280, 720));
        assert!(config.len() == 25 && identity.preferences(&config).is_empty(), "{config:?}");
        let shown =
            ["navigator.platform", "navigator.hardwareConcurrency", "screen.width", "canvas:seed", "fonts"];
        assert_eq!(json!(shown.map(|key| &config[key])), json!(["Win32", 6, 1536, 2, ["Arial"]]));
    }
}
