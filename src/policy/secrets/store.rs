//! The secrets of a file that may change while the server runs.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;

use super::{FirstSites, Secret, Secrets, Usage};
use crate::error::{Error, Result};
use crate::policy::files::Files;

/// When a regular file was last written, and its length.
type Stamp = Option<(SystemTime, u64)>;

#[derive(Clone, Default)]
pub struct SecretStore {
    /// `None` for a pipe too, which can be read only once.
    path: Option<PathBuf>,
    last: Arc<Mutex<(Stamp, Arc<Secrets>)>>,
}

fn stamp(path: &Path) -> Stamp {
    let file = path.metadata().ok().filter(|file| file.is_file())?;
    Some((file.modified().ok()?, file.len()))
}

fn read(path: &Path) -> Result<Secrets> {
    Secrets::parse(&Files::read(path)?).map_err(|flaw| Error::Input(format!("{}, {flaw}.", path.display())))
}

impl From<Secrets> for SecretStore {
    fn from(secrets: Secrets) -> Self {
        Self { path: None, last: Arc::new(Mutex::new((None, Arc::new(secrets)))) }
    }
}

impl SecretStore {
    pub fn open(path: PathBuf) -> Result<Self> {
        let stamp = stamp(&path);
        let first_sites = FirstSites::of_file(stamp.and_then(|_| dunce::canonicalize(&path).ok()));
        let secrets = Secrets { usage: Arc::new(Usage { first_sites, ..Usage::default() }), ..read(&path)? };
        let last = Arc::new(Mutex::new((stamp, Arc::new(secrets))));
        Ok(Self { path: stamp.map(|_| path), last })
    }

    pub fn now(&self) -> Arc<Secrets> {
        self.last.lock().1.clone()
    }

    /// Reads the file again if it has changed. A value that has left it stays concealed, since a page may still hold it.
    pub fn refresh(&self) {
        let Some(path) = &self.path else { return };
        let (stamp, mut last) = (stamp(path), self.last.lock());
        if stamp == last.0 {
            return;
        }
        let mut secrets =
            read(path).unwrap_or_else(|error| Secrets { flaw: Some(error), ..Secrets::default() });
        secrets.usage = last.1.usage.clone();
        let gone = last.1.all.iter().filter(|old| secrets.all.iter().all(|new| new.value != old.value));
        let gone: Vec<_> = gone.map(|old| Secret::only_concealed(&old.name, &old.value)).collect();
        secrets.all.extend(gone);
        secrets.sort();
        *last = (stamp, Arc::new(secrets));
    }
}
