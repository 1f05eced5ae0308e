//! Temporary folders, and the sweep for those that a killed jmcp has left.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::snap;
use crate::error::{Error, Result};
use crate::os;

const PREFIX: &str = "jmcp-";
/// Locked by its owner. A process id would mean nothing in another container that shares the folder.
const LOCK: &str = "jmcp-owner";

/// Owner-only, and removed when it is dropped.
pub struct Scratch {
    _lock: File,
    folder: TempDir,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        Self::under(None)
    }

    /// One that this browser can use too.
    pub fn shared_with(program: &Path) -> Result<Self> {
        Self::under(snap::shared_folder(program))
    }

    fn under(parent: Option<PathBuf>) -> Result<Self> {
        let make = || {
            let folder = match &parent {
                Some(parent) => {
                    fs::create_dir_all(parent).and_then(|()| TempDir::with_prefix_in(PREFIX, parent))?
                }
                None => os::scratch_folder(PREFIX)?,
            };
            os::private_folder(folder.path())?;
            // Under another name until it is locked, or a sweep could take it for abandoned.
            let (lock, unnamed) = tempfile::NamedTempFile::new_in(&folder)?.into_parts();
            if lock.try_lock().is_ok() {
                unnamed.persist(folder.path().join(LOCK))?;
            }
            io::Result::Ok(Self { _lock: lock, folder })
        };
        make().map_err(|cause| {
            Error::Start(match &parent {
                Some(parent) => {
                    format!("Could not make a folder for the snap in {}: {cause}.", parent.display())
                }
                None => {
                    format!("Could not make a folder for the browser: {cause}. Set TMPDIR to a writable one.")
                }
            })
        })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// Removes this user's scratch folders whose owner has gone.
pub fn sweep() {
    let entries =
        snap::shared_folders().chain([os::scratch_parent()]).flat_map(fs::read_dir).flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX)) {
        let is_own = entry.metadata().is_ok_and(|found| found.is_dir() && os::is_own(&found));
        if is_own && File::open(entry.path().join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok()) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
