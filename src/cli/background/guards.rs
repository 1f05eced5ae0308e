//! The guards of the background browser, which outlast its process until `jmcp stop`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::settings::Digests;
use super::{Background, FixedFlags};
use crate::error::{Error, Result};
use crate::policy::files::Files;

/// The flags that a later server gets as the first had them.
const KEPT: [&str; 7] =
    ["allow_host", "block_host", "read_only", "confirm", "trust_host", "tools", "secrets"];
/// These can hold a password, so they are not stored. A later command must give them again.
const ASKED_AGAIN: [&str; 1] = ["proxy"];

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Guards {
    values: BTreeMap<String, String>,
    digests: Digests,
    /// The config files and profiles that any command has named.
    pub closed: BTreeSet<PathBuf>,
}

impl Guards {
    /// The flags that hold, as they are typed.
    pub fn flags(&self) -> Vec<String> {
        self.digests.keys().map(|id| FixedFlags::flag(id)).collect()
    }

    /// What a new server is started with. Fails if the command would loosen a guard.
    pub(super) fn add_to(&self, given: &FixedFlags) -> Result<FixedFlags> {
        let settings = given.with_missing(&self.values);
        let own = settings.digests();
        let other = self.digests.iter().filter(|(id, digest)| own.get(*id) != Some(digest));
        match other.map(|(id, _)| FixedFlags::flag(id)).collect::<Vec<_>>().join(", ") {
            flags if flags.is_empty() => Ok(settings),
            flags => Err(Error::Input(format!(
                "The background browser had another {flags}, which holds until `jmcp stop`, so nothing was done. \
                 Give the same again, or run `jmcp stop`."
            ))),
        }
    }

    pub(super) fn keep(&mut self, settings: &FixedFlags) {
        self.values = KEPT.iter().filter_map(|&id| Some((id.into(), settings.text(id)?.into()))).collect();
        self.digests = settings.digests();
        self.digests.retain(|id, _| KEPT.contains(&id.as_str()) || ASKED_AGAIN.contains(&id.as_str()));
    }
}

impl Background {
    fn guards_path(&self) -> PathBuf {
        self.folder.join("guards.json")
    }

    pub fn guards(&self) -> Result<Guards> {
        let unreadable = |cause: &dyn std::fmt::Display| {
            Error::Start(format!("Cannot read the background browser's guards: {cause}. Run `jmcp stop`."))
        };
        match fs::read(self.guards_path()) {
            Ok(bytes) => serde_json::from_slice(&bytes).map_err(|cause| unreadable(&cause)),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(Guards::default()),
            Err(cause) => Err(unreadable(&cause)),
        }
    }

    pub(super) fn change_guards(&self, change: impl FnOnce(&mut Guards)) -> Result<Guards> {
        let turn = self.lock_file("changing-guards")?;
        turn.lock().map_err(|cause| self.unusable(cause))?;
        let before = self.guards()?;
        let mut guards = before.clone();
        change(&mut guards);
        if guards != before {
            let bytes = serde_json::to_vec(&guards).map_err(|cause| self.unusable(cause.into()))?;
            Files::write(&self.guards_path(), &bytes)?;
        }
        Ok(guards)
    }

    /// Closes these to later commands too, and gives all that are closed.
    pub fn close_paths(&self, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let existing = paths.iter().filter(|path| Path::exists(path)).cloned();
        Ok(self.change_guards(|guards| guards.closed.extend(existing))?.closed.into_iter().collect())
    }

    pub(super) fn drop_guards(&self) {
        let _ = fs::remove_file(self.guards_path());
    }
}
