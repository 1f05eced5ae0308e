//! Where `jmcp install` and `camoufox fetch` put the browser.

use std::cmp::Reverse;
use std::env::consts::OS;
use std::fs;
use std::path::{Path, PathBuf};

use super::json_file;
use crate::error::Result;
use crate::launch::install::{Installable, version_numbers};
use crate::launch::{find, profile};

/// What a folder given as `--browser-path` may hold: Camoufox, or Playwright's Firefox.
const PROGRAMS_IN_A_FOLDER: [&str; 3] = ["Contents/MacOS/camoufox", "Contents/MacOS/firefox", "firefox"];

/// The program that `given` names or holds, or else the installed Camoufox.
pub fn find(given: Option<&Path>) -> Result<PathBuf> {
    let inside = given.map(profile::absolute).and_then(|folder| {
        let mut programs =
            [program(OS)].into_iter().chain(PROGRAMS_IN_A_FOLDER).map(|name| folder.join(name));
        programs.find(|path| path.is_file())
    });
    let fetched = dirs::cache_dir().map(|cache| fetched(OS, &cache)).unwrap_or_default();
    // Plain `camoufox` on the PATH is the Python package's command.
    let candidates =
        Installable::Camoufox.installed().into_iter().chain(fetched).chain(["camoufox-bin".into()]);
    find::program(inside.as_deref().or(given), candidates, || {
        "No Camoufox was found. Run `jmcp install camoufox`, or the Python package's `camoufox fetch`, or name \
         it with --browser-path."
            .into()
    })
}

pub fn program(os: &str) -> &'static str {
    match os {
        "macos" => "Camoufox.app/Contents/MacOS/camoufox",
        "windows" => "camoufox.exe",
        _ => "camoufox-bin",
    }
}

/// The active build, the others from the newest down, and the one build of packages before 0.5.
fn fetched(os: &str, cache: &Path) -> Vec<PathBuf> {
    let root = cache.join(if os == "windows" { "camoufox/camoufox/Cache" } else { "camoufox" });
    let config = json_file::read(&root.join("config.json")).unwrap_or_default();
    let active = config["active_version"].as_str().map(|relative| root.join(relative));
    let mut builds: Vec<_> =
        children(&root.join("browsers")).iter().flat_map(|source| children(source)).collect();
    builds.sort_by_cached_key(|build| Reverse(version_numbers(build)));
    let folders = active.into_iter().chain(builds).chain([root]);
    folders.map(|folder| folder.join(program(os))).filter(|path| path.is_file()).collect()
}

fn children(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_active_build_comes_before_the_newest_and_the_old_layout() {
        for (os, root, program) in [
            ("linux", "camoufox", "camoufox-bin"),
            ("macos", "camoufox", "Camoufox.app/Contents/MacOS/camoufox"),
            ("windows", "camoufox/camoufox/Cache", "camoufox.exe"),
        ] {
            let cache = tempfile::tempdir().unwrap();
            let root = cache.path().join(root);
            let install = |folder: &str| {
                let path = root.join(folder).join(program);
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                fs::write(&path, "").unwrap();
                Some(path)
            };
            let first = || fetched(os, cache.path()).into_iter().next();
            let configure = |text: &str| fs::write(root.join("config.json"), text).unwrap();
            assert_eq!(first(), None);
            assert_eq!(install(""), first());
            let older = install("browsers/official/152.0.4-beta.9");
            let newer = install("browsers/other/152.0.4-beta.28-0a1b2c3d");
            assert_eq!(first(), newer);
            configure(r#"{"active_version": "browsers/official/152.0.4-beta.9"}"#);
            assert_eq!(first(), older);
            for useless in [r#"{"active_version": "browsers/official/removed"}"#, "{", "[]"] {
                configure(useless);
                assert_eq!(first(), newer);
            }
        }
    }
}
