//! Whose each file is, on a server whose clients are strangers to each other.
//!
//! A file that a client saves or downloads has a record in the user's state folder, so a restart opens nothing. A file
//! without one was put there by whoever runs the server, and is for all.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use ring::digest::{SHA256, digest};

use super::ledger::{Ledger, entries, hex};
use super::{Files, unwritable};
use crate::error::{Error, Result};

/// Who a call is made for: its client, and the session that it names.
#[derive(Clone, Debug)]
pub(super) struct Owner {
    /// Hashes, since a session's name is what opens it.
    keys: Vec<String>,
    folder: Option<PathBuf>,
}

fn folder() -> Option<PathBuf> {
    Some(Ledger::of_user()?.0.join("owners"))
}

impl Owner {
    fn record(&self, path: &Path) -> io::Result<PathBuf> {
        let folder = self.folder.as_ref().ok_or(io::Error::other("there is no state folder"))?;
        Ok(folder.join(hex(digest(&SHA256, path.as_os_str().as_encoded_bytes()))))
    }

    /// So is a file whose record cannot be read.
    pub fn is_anothers(&self, path: &Path) -> bool {
        match self.record(path).and_then(fs::read_to_string) {
            Ok(record) => {
                let mut keys = record.lines().next().unwrap_or_default().split(' ');
                path.exists() && !keys.any(|key| self.keys.iter().any(|own| own == key))
            }
            Err(cause) => cause.kind() != ErrorKind::NotFound,
        }
    }

    fn write_record(&self, path: &Path, keys: &[String]) -> Result<()> {
        let record = self.record(path).map_err(|cause| unwritable(path, &cause))?;
        Files::write(&record, format!("{}\n{}", keys.join(" "), path.display()).as_bytes())
    }

    pub fn claim(&self, path: &Path) -> Result<()> {
        self.write_record(path, &self.keys)
    }

    /// While a file is replaced, neither the old content nor the new may go to the wrong client.
    pub fn close_to_all(&self, path: &Path) -> Result<()> {
        self.write_record(path, &[])
    }
}

impl Files {
    /// For a caller that is known by these names. What it saves is closed to a caller that has none of them.
    pub fn owned_by(&self, names: &[&str]) -> Self {
        let keys = names.iter().map(|name| hex(digest(&SHA256, name.as_bytes()))).collect();
        Self { owner: Some(Owner { keys, folder: folder() }), ..self.clone() }
    }

    /// A folder's listing would give away the names of the files in it.
    pub(super) fn check_owner(&self, real: &Path) -> Result<()> {
        let Some(owner) = &self.owner else { return Ok(()) };
        let what = match owner.is_anothers(real) {
            true => "was saved",
            false if entries(real).any(|entry| owner.is_anothers(&entry.path())) => {
                "holds files that were saved"
            }
            false => return Ok(()),
        };
        Err(Error::Blocked(format!(
            "{} {what} by another client of this server, or over an earlier connection. A file that was saved in a \
             named session is open to the calls that name that session.",
            real.display()
        )))
    }

    /// For a file that a call reads and adds to.
    pub fn claim(&self, real: &Path) -> Result<()> {
        self.check_owner(real)?;
        self.owner.iter().try_for_each(|owner| owner.claim(real))
    }

    /// Drops the records of files that have been deleted from these folders.
    pub fn forget_deleted(&self) {
        for record in folder().iter().flat_map(|folder| entries(folder)) {
            let text = fs::read_to_string(record.path()).unwrap_or_default();
            let path = Path::new(text.split_once('\n').unwrap_or_default().1);
            if self.roots.iter().any(|root| path.starts_with(root)) && matches!(path.try_exists(), Ok(false))
            {
                let _ = fs::remove_file(record.path());
            }
        }
    }
}
