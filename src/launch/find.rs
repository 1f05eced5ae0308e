//! Where browsers are installed.

use std::env::consts::OS;
use std::path::{Path, PathBuf};

use super::install::Installable;
use super::snap;
use crate::error::{Error, Result};
use crate::os;

const COMMANDS: &[&str] = &[
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "microsoft-edge",
    "microsoft-edge-stable",
    "msedge",
];

/// The program that `given` names, or else the first of `candidates` that is installed. Each is a command
/// on PATH or a path. `missing` words the error for when none is.
pub fn program(
    given: Option<&Path>,
    candidates: impl IntoIterator<Item = PathBuf>,
    missing: impl FnOnce() -> String,
) -> Result<PathBuf> {
    if let Some(given) = given {
        return named(given);
    }
    let installed = candidates.into_iter().filter_map(|candidate| which::which(candidate).ok());
    // A snap starts slowly, and cannot read most folders.
    installed.min_by_key(|program| snap::name_of(program).is_some()).ok_or_else(|| Error::Start(missing()))
}

/// The program that `given` names, or else what `jmcp install` fetched, or the first Chromium, Chrome or Edge.
pub fn chromium(given: Option<&Path>) -> Result<PathBuf> {
    let commands = COMMANDS.iter().map(PathBuf::from);
    program(
        given,
        Installable::Chromium.installed().into_iter().chain(commands).chain(usual_places(OS)),
        || {
            format!(
                "No Chromium, Chrome or Edge was found. Run `jmcp install`, install one with {}, name one with \
             --browser-path, or attach to a running one with --cdp-url.",
                install_command(OS)
            )
        },
    )
}

/// The program that `given` names, or else an installed Firefox.
pub fn firefox(given: Option<&Path>) -> Result<PathBuf> {
    let commands = ["firefox", "firefox-esr"].map(PathBuf::from);
    // The program in a Firefox bundle is not named after the bundle.
    let bundled = given.map(|given| given.join("Contents/MacOS/firefox")).filter(|path| path.exists());
    program(bundled.as_deref().or(given), commands.into_iter().chain(firefox_places(OS)), || {
        let install = match OS {
            "macos" => "`brew install --cask firefox`",
            "windows" => "`winget install Mozilla.Firefox`",
            _ => "your package manager (Debian: `sudo apt-get install firefox-esr`)",
        };
        format!("No Firefox was found. Install it with {install}, or name it with --browser-path.")
    })
}

/// Takes a path, a command on PATH, or a macOS application bundle.
fn named(given: &Path) -> Result<PathBuf> {
    let mut path = given.to_str().map_or_else(|| given.to_owned(), os::expand_home);
    if let Some(name) = path.file_stem().filter(|_| path.is_dir()) {
        path = path.join("Contents/MacOS").join(name);
    }
    which::which(&path).or_else(|_| which::which(Path::new(".").join(&path))).map_err(|_| {
        let cause = if given.exists() { "is not a program that can be run" } else { "does not exist" };
        Error::Start(format!(
            "The browser {} {cause}. Correct --browser-path, or leave it out to use an installed browser.",
            given.display()
        ))
    })
}

/// MCP clients often start their servers with a bare PATH.
fn under_usual_roots(os: &str, programs: &[&str]) -> Vec<PathBuf> {
    let roots: Vec<PathBuf> = match os {
        "macos" => vec!["/Applications".into(), os::expand_home("~/Applications")],
        "windows" => ["LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"]
            .into_iter()
            .filter_map(std::env::var_os)
            .map(PathBuf::from)
            .chain([r"C:\Program Files".into(), r"C:\Program Files (x86)".into()])
            .collect(),
        _ => vec!["/usr/bin".into(), "/usr/local/bin".into(), "/opt".into(), "/snap/bin".into()],
    };
    programs.iter().flat_map(|program| roots.iter().map(move |root| root.join(program))).collect()
}

fn usual_places(os: &str) -> Vec<PathBuf> {
    let programs: &[&str] = match os {
        "macos" => &[
            "Chromium.app/Contents/MacOS/Chromium",
            "Google Chrome.app/Contents/MacOS/Google Chrome",
            "Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
        ],
        "windows" => &[
            r"Chromium\Application\chrome.exe",
            r"Google\Chrome\Application\chrome.exe",
            r"Microsoft\Edge\Application\msedge.exe",
        ],
        _ => &["chromium", "chromium-browser", "google/chrome/chrome", "microsoft/msedge/msedge"],
    };
    under_usual_roots(os, programs)
}

fn firefox_places(os: &str) -> Vec<PathBuf> {
    let programs: &[&str] = match os {
        "macos" => {
            &["Firefox.app/Contents/MacOS/firefox", "Firefox Developer Edition.app/Contents/MacOS/firefox"]
        }
        "windows" => &[r"Mozilla Firefox\firefox.exe", r"Firefox Developer Edition\firefox.exe"],
        _ => &["firefox", "firefox-esr", "firefox/firefox"],
    };
    under_usual_roots(os, programs)
}

fn install_command(os: &str) -> &'static str {
    const LINUX: &[(&str, &str)] = &[
        ("/usr/bin/apt-get", "`sudo apt-get install chromium`"),
        ("/usr/bin/dnf", "`sudo dnf install chromium`"),
        ("/usr/bin/pacman", "`sudo pacman -S chromium`"),
        ("/usr/bin/zypper", "`sudo zypper install chromium`"),
        ("/sbin/apk", "`apk add chromium`"),
    ];
    match os {
        "macos" => "`brew install --cask google-chrome`",
        "windows" => "`winget install Google.Chrome`",
        _ => LINUX
            .iter()
            .find(|(manager, _)| Path::new(manager).exists())
            .map_or("your package manager", |(_, command)| command),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_given_program_is_never_replaced_by_an_installed_one() {
        let program = std::env::current_exe().unwrap();
        assert_eq!(chromium(Some(&program)).unwrap(), program);
        let folder = tempfile::tempdir().unwrap();
        for (path, cause) in
            [(&*folder.path().join("none"), "does not exist"), (folder.path(), "not a program")]
        {
            let text = chromium(Some(path)).unwrap_err().to_string();
            assert!(text.contains(path.to_str().unwrap()) && text.contains(cause), "{text}");
        }
    }

    #[test]
    fn each_system_has_places_for_firefox() {
        for (os, place) in
            [("linux", "/usr/bin/firefox-esr"), ("macos", "Firefox.app"), ("windows", "firefox.exe")]
        {
            assert!(format!("{:?}", firefox_places(os)).contains(place), "{os}");
        }
    }

    #[test]
    fn each_system_has_places_for_all_three_browsers() {
        for os in ["linux", "macos", "windows"] {
            let places = format!("{:?}", usual_places(os)).to_lowercase();
            assert!(["chromium", "google", "edge"].iter().all(|name| places.contains(name)), "{places}");
        }
    }
}
