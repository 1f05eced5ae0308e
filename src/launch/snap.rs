//! Browsers that are snaps, as Ubuntu's are. A snap has a `/tmp` of its own, so what it shares with jmcp
//! goes under `~/snap/NAME/common`.

use std::fs;
use std::path::{Path, PathBuf};

const COMMANDS: &str = "/snap/bin/";
const MAX_SCRIPT_BYTES: u64 = 16 << 10;

/// The snap that a program is the command of, or that it starts as a script.
pub fn name_of(program: &Path) -> Option<String> {
    let is_script = || program.metadata().is_ok_and(|file| file.len() <= MAX_SCRIPT_BYTES);
    let linked = || name_in(fs::read_link(program).ok()?.to_str()?);
    let started = || {
        let script = is_script().then(|| fs::read_to_string(program))?.ok()?;
        script.lines().filter(|line| line.trim_start().starts_with("exec ")).find_map(name_in)
    };
    name_in(program.to_str()?).or_else(linked).or_else(started)
}

fn name_in(text: &str) -> Option<String> {
    let (_, command) = text.split_once(COMMANDS)?;
    let name = command.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_').next()?;
    (!name.is_empty()).then(|| name.into())
}

/// The folder that both jmcp and this program can write to, if it is a snap.
pub fn shared_folder(program: &Path) -> Option<PathBuf> {
    Some(dirs::home_dir()?.join("snap").join(name_of(program)?).join("common"))
}

/// Those of every snap that this user has run.
pub fn shared_folders() -> impl Iterator<Item = PathBuf> {
    let snaps = dirs::home_dir().and_then(|home| fs::read_dir(home.join("snap")).ok());
    snaps.into_iter().flatten().flatten().map(|snap| snap.path().join("common"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_snap_is_known_by_its_command_or_by_the_script_that_starts_it() {
        let folder = tempfile::tempdir().unwrap();
        let script = |text: &str| {
            fs::write(folder.path().join("browser"), text).unwrap();
            name_of(&folder.path().join("browser"))
        };
        assert_eq!(name_of(Path::new("/var/lib/snapd/snap/bin/chromium.launcher")).unwrap(), "chromium");
        assert_eq!(script("#!/bin/sh\nexec /snap/bin/firefox \"$@\"\n").unwrap(), "firefox");
        assert_eq!(script("#!/bin/sh\n# Not /snap/bin/firefox\nexec /opt/firefox/firefox\n"), None);
    }
}
