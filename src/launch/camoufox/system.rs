//! What Firefox shows to a page on each operating system.

use serde::{Deserialize, Serialize};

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
    pub cores: &'static [u32],
    /// Common ones, from the smallest up.
    pub screens: &'static [(u32, u32)],
    /// The heights of the desktop's bars above and below the windows.
    pub bars: (u32, u32),
    /// What a window's borders and toolbars add to the width and height of its page.
    pub frame: (u32, u32),
    /// Families that come with the system, separated by commas.
    pub fonts: &'static str,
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
    cores: &[4, 8, 12, 16],
    screens: PC_SCREENS,
    bars: (32, 0),
    frame: (0, 85),
    // A page can fall back only on these, so the widely written scripts are all here.
    fonts: "DejaVu Sans,DejaVu Serif,DejaVu Sans Mono,Liberation Sans,Liberation Serif,Liberation Mono,\
            Arimo,Tinos,Cousine,Noto Sans,Noto Serif,Noto Color Emoji,Twemoji Mozilla,STIX Two Math,\
            Noto Sans Symbols,Noto Sans Symbols 2,Noto Sans SC,Noto Sans TC,Noto Sans JP,Noto Sans KR,\
            Noto Sans CJK SC,Noto Sans CJK TC,Noto Sans CJK JP,Noto Sans CJK KR,Noto Naskh Arabic,\
            Noto Sans Hebrew,Noto Sans Devanagari,Noto Sans Bengali,Noto Sans Gurmukhi,Noto Sans Gujarati,\
            Noto Sans Oriya,Noto Sans Tamil,Noto Sans Telugu,Noto Sans Kannada,Noto Sans Malayalam,\
            Noto Sans Sinhala,Noto Sans Thai,Noto Sans Lao,Noto Sans Khmer,Noto Sans Myanmar,\
            Noto Sans Georgian,Noto Sans Armenian,Noto Sans Ethiopic",
};

const MACOS: SystemTraits = SystemTraits {
    name: "macOS",
    folder: "macos",
    group_key: "mac",
    family: "Macintosh",
    user_agent_comment: "Macintosh; Intel Mac OS X 10.15",
    oscpu: "Intel Mac OS X 10.15",
    platform: "MacIntel",
    cores: &[8, 10, 12],
    screens: &[(1440, 900), (1470, 956), (1512, 982), (1728, 1117), (1920, 1080), (2560, 1440), (3840, 2160)],
    bars: (25, 0),
    frame: (0, 85),
    fonts: "Helvetica,Helvetica Neue,Lucida Grande,Geneva,Avenir,Avenir Next,Futura,Gill Sans,Optima,Arial,\
            Arial Black,Verdana,Tahoma,Trebuchet MS,Impact,Comic Sans MS,Times,Times New Roman,Georgia,\
            Palatino,Baskerville,Didot,Menlo,Monaco,Courier,Courier New,Apple Color Emoji,Apple Symbols,\
            Symbol,Zapf Dingbats,STIX Two Math,PingFang SC,PingFang TC,Hiragino Sans,Apple SD Gothic Neo,\
            Geeza Pro,Arial Hebrew,Kohinoor Devanagari,Kohinoor Bangla,Tamil Sangam MN,Thonburi,\
            Arial Unicode MS",
};

const WINDOWS: SystemTraits = SystemTraits {
    name: "Windows",
    folder: "windows",
    group_key: "win",
    family: "Windows",
    user_agent_comment: "Windows NT 10.0; Win64; x64",
    oscpu: "Windows NT 10.0; Win64; x64",
    platform: "Win32",
    cores: &[4, 8, 12, 16],
    screens: PC_SCREENS,
    bars: (0, 48),
    frame: (16, 93),
    fonts: "Segoe UI,Calibri,Candara,Corbel,Bahnschrift,Arial,Arial Black,Verdana,Tahoma,Trebuchet MS,Impact,\
            Comic Sans MS,Microsoft Sans Serif,Lucida Sans Unicode,Times New Roman,Georgia,Cambria,\
            Constantia,Palatino Linotype,Sylfaen,Consolas,Courier New,Lucida Console,Segoe UI Emoji,\
            Segoe UI Symbol,Twemoji Mozilla,Symbol,Wingdings,Webdings,Cambria Math,Microsoft YaHei,SimSun,\
            Microsoft JhengHei,Yu Gothic,MS Gothic,Malgun Gothic,Nirmala UI,Leelawadee UI,Myanmar Text,Ebrima",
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

    pub fn traits(self) -> &'static SystemTraits {
        match self {
            Self::Linux => &LINUX,
            Self::Macos => &MACOS,
            Self::Windows => &WINDOWS,
        }
    }
}
