//! What Firefox shows to a page on each operating system.
//!
//! The names of the fonts and voices in `systems/` are those that the Camoufox project measured on stock systems.

use percent_encoding::{CONTROLS, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum System {
    Linux,
    Macos,
    Windows,
}

pub struct SystemTraits {
    pub name: &'static str,
    /// What Camoufox calls the system in the names of folders, and in `fonts/groups.json`.
    pub folder: &'static str,
    pub group_key: &'static str,
    /// The first part of the user agent's comment, which `navigator.appVersion` repeats.
    pub family: &'static str,
    pub user_agent_comment: &'static str,
    pub oscpu: &'static str,
    pub platform: &'static str,
    /// Common ones, from the smallest up.
    pub screens: &'static [(u32, u32)],
    /// The heights of the desktop's bars above and below the windows.
    pub bars: (u32, u32),
    /// What a window's borders and toolbars add to the width and height of its page.
    pub frame: (u32, u32),
    pub color_depth: u32,
    /// Families that come with the system, one on each line.
    pub fonts: &'static str,
    /// A line for each: language, name, and on macOS an identifier, separated by tabs.
    voices: &'static str,
    default_voice: &'static str,
}

const PC_SCREENS: &[(u32, u32)] =
    &[(1366, 768), (1600, 900), (1680, 1050), (1920, 1080), (1920, 1200), (2560, 1440), (3840, 2160)];

const LINUX: SystemTraits = SystemTraits {
    name: "Linux",
    folder: "linux",
    group_key: "lin",
    family: "X11",
    user_agent_comment: "X11; Linux x86_64",
    oscpu: "Linux x86_64",
    platform: "Linux x86_64",
    screens: PC_SCREENS,
    bars: (32, 0),
    frame: (0, 85),
    color_depth: 24,
    fonts: include_str!("systems/linux-fonts.txt"),
    voices: include_str!("systems/linux-voices.tsv"),
    default_voice: "English (America)",
};

const MACOS: SystemTraits = SystemTraits {
    name: "macOS",
    folder: "macos",
    group_key: "mac",
    family: "Macintosh",
    user_agent_comment: "Macintosh; Intel Mac OS X 10.15",
    oscpu: "Intel Mac OS X 10.15",
    platform: "MacIntel",
    screens: &[(1440, 900), (1470, 956), (1512, 982), (1728, 1117), (1920, 1080), (2560, 1440), (3840, 2160)],
    bars: (25, 0),
    frame: (0, 85),
    color_depth: 30,
    fonts: include_str!("systems/macos-fonts.txt"),
    voices: include_str!("systems/macos-voices.tsv"),
    default_voice: "Samantha",
};

const WINDOWS: SystemTraits = SystemTraits {
    name: "Windows",
    folder: "windows",
    group_key: "win",
    family: "Windows",
    user_agent_comment: "Windows NT 10.0; Win64; x64",
    oscpu: "Windows NT 10.0; Win64; x64",
    platform: "Win32",
    screens: PC_SCREENS,
    bars: (0, 48),
    frame: (16, 93),
    color_depth: 24,
    fonts: include_str!("systems/windows-fonts.txt"),
    voices: include_str!("systems/windows-voices.tsv"),
    default_voice: "Microsoft David - English (United States)",
};

impl System {
    pub fn host() -> Self {
        match std::env::consts::OS {
            "macos" => Self::Macos,
            "windows" => Self::Windows,
            _ => Self::Linux,
        }
    }

    pub fn claimed_by(user_agent: &str) -> Self {
        let is_named = |system: &Self| user_agent.contains(system.traits().family);
        [Self::Macos, Self::Windows].into_iter().find(is_named).unwrap_or(Self::Linux)
    }

    /// What `speechSynthesis.getVoices()` gives, as Camoufox takes it.
    pub fn voices(self) -> Vec<Value> {
        let voice = |line: &str| {
            let mut fields = line.split('\t');
            let (language, name) = (fields.next()?, fields.next()?);
            let uri = match self {
                Self::Linux => {
                    format!("speechd:{}?{language}", utf8_percent_encode(name, CONTROLS)).replace(' ', "%20")
                }
                Self::Macos => format!("osx:{}", fields.next()?),
                Self::Windows => format!("sapi:{name}?{language}"),
            };
            Some(json!({
                "lang": language,
                "name": name,
                "voiceUri": format!("urn:moz-tts:{uri}"),
                "isDefault": name == self.traits().default_voice,
                "isLocalService": true,
            }))
        };
        self.traits().voices.lines().filter_map(voice).collect()
    }

    pub fn traits(self) -> &'static SystemTraits {
        match self {
            Self::Linux => &LINUX,
            Self::Macos => &MACOS,
            Self::Windows => &WINDOWS,
        }
    }
}
