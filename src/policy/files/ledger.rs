//! Which files jmcp has written, known to all of a user's processes.
//!
//! An entry is an empty file, named by the hash of a path and by the size and hash of what was written there. So it
//! needs no lock and gives nothing away. A lost entry costs only a refusal.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use data_encoding::HEXLOWER;
use ring::digest::{Context, Digest, SHA256, digest};

use crate::os;

/// Entries are spread over 256 folders, each of which forgets its oldest beyond this.
const ENTRIES_PER_FOLDER: usize = 400;
const HASH_BYTES: usize = 16;

#[derive(Clone, Debug)]
pub(super) struct Ledger(pub PathBuf);

pub(super) fn hex(hash: Digest) -> String {
    HEXLOWER.encode(&hash.as_ref()[..HASH_BYTES])
}

fn content_hash(path: &Path) -> io::Result<String> {
    let (mut file, mut hash, mut buffer) = (File::open(path)?, Context::new(&SHA256), vec![0; 1 << 16]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hex(hash.finish())),
            length => hash.update(&buffer[..length]),
        }
    }
}

pub(super) fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// Where the user's processes may keep what they need to know of a file that people edit.
pub fn private_copy_of(path: &Path) -> Option<PathBuf> {
    let ledger = Ledger::of_user()?;
    Some(ledger.0.join("copies").join(ledger.place(path).1))
}

impl Ledger {
    /// In the temporary folder for a user whose home cannot be written to.
    pub fn of_user() -> Option<Self> {
        let lasting = dirs::state_dir().or_else(dirs::data_local_dir).map(|base| base.join("jmcp/written"));
        let temporary = std::env::temp_dir().join(format!("jmcp-written{}", os::user_suffix()));
        lasting.into_iter().chain([temporary]).find(|folder| os::private_folder(folder).is_ok()).map(Self)
    }

    /// The folder that holds the entry of `path`, and how the entry's name starts.
    fn place(&self, path: &Path) -> (PathBuf, String) {
        let key = hex(digest(&SHA256, path.as_os_str().as_encoded_bytes()));
        (self.0.join(&key[..2]), key)
    }

    /// Whether the file holds what jmcp last wrote there.
    pub fn has(&self, path: &Path) -> bool {
        let ((folder, key), Ok(file)) = (self.place(path), path.metadata()) else { return false };
        // The size spares reading a large file that cannot be it.
        let start = format!("{key}-{}-", file.len());
        entries(&folder).any(|entry| entry.file_name().to_string_lossy().starts_with(&start))
            && content_hash(path).is_ok_and(|hash| folder.join(start + &hash).exists())
    }

    /// Notes that what `draft` holds is about to be at `path`. Gives the entry.
    pub fn add(&self, path: &Path, draft: &Path) -> io::Result<PathBuf> {
        let (folder, key) = self.place(path);
        let entry = folder.join(format!("{key}-{}-{}", draft.metadata()?.len(), content_hash(draft)?));
        fs::create_dir_all(&folder)?;
        File::create(&entry)?;
        Ok(entry)
    }

    /// Drops the entries of `path` other than `kept`, and the oldest of a folder that is full.
    pub fn prune(&self, path: &Path, kept: Option<&Path>) {
        let (folder, key) = self.place(path);
        let (mut dropped, mut others): (Vec<_>, Vec<_>) = entries(&folder)
            .filter(|entry| Some(&*entry.path()) != kept)
            .partition(|entry| entry.file_name().to_string_lossy().starts_with(&key));
        if let Some(excess @ 1..) = others.len().checked_sub(ENTRIES_PER_FOLDER) {
            others.sort_by_cached_key(|entry| entry.metadata().and_then(|entry| entry.modified()).ok());
            dropped.extend(others.drain(..excess));
        }
        dropped.iter().for_each(|entry| drop(fs::remove_file(entry.path())));
    }
}
