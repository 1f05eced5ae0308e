//! Keeps a Chromium without a window from handing addresses to other programs.
//!
//! For a `tel:` or app address it opens a prompt that no command can close, and that blocks all input to the
//! tab. On Linux it first asks `xdg-settings` whether it is itself the handler, and if so drops the address.

use std::ffi::OsString;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::{env, fs, io};

const CLAIMS_EVERY_SCHEME: &str = "#!/bin/sh\necho yes\n";

/// A `PATH` on which that question is answered with yes.
pub fn path_without_handlers(scratch: &Path) -> io::Result<OsString> {
    let folder = scratch.join("bin");
    let program = folder.join("xdg-settings");
    fs::create_dir(&folder)?;
    fs::write(&program, CLAIMS_EVERY_SCHEME)?;
    fs::set_permissions(&program, fs::Permissions::from_mode(0o700))?;
    let usual = env::var_os("PATH").unwrap_or_default();
    env::join_paths([folder].into_iter().chain(env::split_paths(&usual))).map_err(io::Error::other)
}
