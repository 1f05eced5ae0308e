//! The flags of the background browser, which outlast its process until `jmcp stop`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::settings::Digests;
use super::{Background, FixedFlags};
use crate::error::{Error, Result};
use crate::policy::files::Files;

/// A later server gets every flag as the last had it. These guards it cannot be given in another way.
const KEPT: [&str; 7] =
    ["allow_host", "block_host", "read_only", "confirm", "trust_host", "tools", "secrets"];
/// Nor these, which say whose logins the calls use and which way they go.
const BINDING: [&str; 5] = ["profile", "cdp_url", "cdp_header", "webdriver_url", "proxy"];
/// Each of these chooses a browser with logins of its own.
const SOURCES: [&str; 3] = ["profile", "cdp_url", "webdriver_url"];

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

    /// All flags that the next server gets, as they are typed.
    pub fn kept_flags(&self) -> Vec<String> {
        let ids: BTreeSet<_> = self.values.keys().chain(self.digests.keys()).collect();
        ids.into_iter().map(|id| FixedFlags::flag(id)).collect()
    }

    /// What a new server is started with. Fails if the command would loosen a guard, or leave logins behind.
    pub(super) fn add_to(&self, given: &FixedFlags, has_logins: bool) -> Result<FixedFlags> {
        let settings = given.with_missing(&self.values);
        let own = settings.digests();
        let changed =
            self.digests.keys().map(String::as_str).filter(|&id| own.get(id) != self.digests.get(id));
        let has_source = has_logins || SOURCES.iter().any(|&id| self.digests.contains_key(id));
        let added = SOURCES
            .into_iter()
            .filter(|&id| has_source && own.contains_key(id) && !self.digests.contains_key(id));
        match changed.chain(added).map(FixedFlags::flag).collect::<Vec<_>>().join(", ") {
            flags if flags.is_empty() => Ok(settings),
            flags => Err(Error::Input(format!(
                "The background browser had another {flags}, which holds until `jmcp stop`, so nothing was done. \
                 Leave that out to go on as before, or run `jmcp stop`."
            ))),
        }
    }

    pub(super) fn keep(&mut self, settings: &FixedFlags) {
        self.digests = settings.digests();
        self.values =
            self.digests.keys().filter_map(|id| Some((id.clone(), settings.text(id)?.into()))).collect();
        // One that is not Unicode cannot be stored, so it must be given again.
        self.digests.retain(|id, _| {
            KEPT.contains(&id.as_str()) || BINDING.contains(&id.as_str()) || !self.values.contains_key(id)
        });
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
