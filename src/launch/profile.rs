//! The folder in which a launched browser keeps its cookies and settings.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::platform;
use super::process::LaunchOptions;
use crate::error::Error;

/// Marks a profile that jmcp made.
const MARKER: &str = "jmcp-profile";
/// Holds Camoufox's identity.
pub const IDENTITY_FILE: &str = "jmcp-identity.json";

/// `--profile` as an absolute path, or else a place in `scratch`.
pub fn folder(options: &LaunchOptions, scratch: &Path) -> PathBuf {
    absolute(&options.profile.clone().unwrap_or_else(|| scratch.join("profile")))
}

/// A path from the command line, with `~` and the working folder filled in.
pub fn absolute(path: &Path) -> PathBuf {
    let path = path.to_str().map_or_else(|| path.to_owned(), platform::expand_home);
    std::path::absolute(&path).unwrap_or(path)
}

/// Marks a new folder as jmcp's own, and says whether it was new. One that holds only an identity is.
pub fn claim(folder: &Path) -> io::Result<bool> {
    if !folder.exists() {
        platform::private_folder(folder)?;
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
