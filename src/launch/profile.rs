//! The folder in which a launched browser keeps its cookies and settings.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::process::LaunchSettings;
use crate::error::Error;
use crate::os;

/// Marks a profile that jmcp made.
const MARKER: &str = "jmcp-profile";
/// Holds Camoufox's identity.
pub const IDENTITY_FILE: &str = "jmcp-identity.json";

/// `--profile` as an absolute path, or else a place in `scratch`.
pub fn folder(options: &LaunchSettings, scratch: &Path) -> PathBuf {
    absolute(&options.profile.clone().unwrap_or_else(|| scratch.join("profile")))
}

/// A path from the command line, with `~` and the working folder filled in.
pub fn absolute(path: &Path) -> PathBuf {
    let path = os::expand_path(path);
    std::path::absolute(&path).unwrap_or(path)
}

/// Marks a new folder as jmcp's own, and says whether it was new. One that holds only an identity is.
pub fn claim(folder: &Path) -> io::Result<bool> {
    if !folder.exists() {
        os::private_folder(folder)?;
    }
    let is_new =
        fs::read_dir(folder)?.all(|entry| entry.is_ok_and(|entry| entry.file_name() == IDENTITY_FILE));
    if is_new {
        fs::write(folder.join(MARKER), "")?;
    }
    Ok(is_new)
}

pub fn is_own(folder: &Path) -> bool {
    folder.join(MARKER).exists()
}

pub fn unusable(folder: &Path, cause: &io::Error) -> Error {
    Error::Start(format!(
        "Could not use the profile {}: {cause}. Choose another --profile.",
        folder.display()
    ))
}

/// Fails if a browser has `--profile` open. Each engine leaves a link there that ends in its process id.
pub fn check_free(options: &LaunchSettings) -> Result<(), Error> {
    let Some(folder) = options.profile.as_deref().map(absolute) else { return Ok(()) };
    let holder = ["SingletonLock", "lock"].into_iter().find_map(|name| {
        let pid = fs::read_link(folder.join(name)).ok()?.to_str()?.rsplit(['-', '+']).next()?.parse().ok()?;
        // A browser that was killed leaves the link, and its id may have gone to another program.
        let is_browser = |name: &str| {
            ["chrom", "edge", "brave", "fox"].iter().any(|part| name.to_lowercase().contains(part))
        };
        os::describe(pid).filter(|process| is_browser(&process.name)).map(|process| (pid, process))
    });
    let Some((pid, browser)) = holder else { return Ok(()) };
    let starter = os::describe(browser.parent).filter(|_| browser.parent > 1);
    let starter =
        starter.map(|starter| format!(", started by {} (process {})", starter.name, browser.parent));
    Err(Error::Start(format!(
        "Another browser is using this profile: {} (process {pid}){}. Close it, choose another --profile, or \
         attach to it with --cdp-url.",
        browser.name,
        starter.unwrap_or_default()
    )))
}
