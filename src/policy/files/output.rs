//! A file that a call is to write. It replaces only what jmcp wrote, unless the call says `overwrite`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::ledger::Ledger;
use super::{Files, Owner, draft, unwritable};
use crate::error::{Error, Result};

#[derive(Clone, Debug)]
pub struct OutputFile {
    path: PathBuf,
    overwrite: bool,
    ledger: Option<Ledger>,
    owner: Option<Owner>,
}

impl Files {
    /// Fails before any work is done for a file that could not be written.
    pub fn output(&self, path: &str, extensions: &[&str], overwrite: bool) -> Result<OutputFile> {
        self.output_at(self.writable(path, extensions)?, overwrite)
    }

    /// The same for a path that [`Self::writable`] has given.
    pub fn output_at(&self, path: PathBuf, overwrite: bool) -> Result<OutputFile> {
        OutputFile::for_owner(path, overwrite, self.owner.clone())
    }

    /// The same where `is_same_kind` can tell that a file holds something else, even if jmcp wrote that.
    pub fn output_of_kind(
        &self,
        path: &str,
        extensions: &[&str],
        overwrite: bool,
        is_same_kind: impl Fn(&[u8]) -> bool,
    ) -> Result<OutputFile> {
        let path = self.writable(path, extensions)?;
        if !overwrite
            && path.metadata().is_ok_and(|file| file.len() > 0)
            && !is_same_kind(&Self::read(&path)?)
        {
            return Err(Error::File(format!(
                "{} holds something else. Choose another path, or give overwrite to replace it.",
                path.display()
            )));
        }
        self.output_at(path, overwrite)
    }

    /// The same check, for a caller that does not know what kind of file will be written.
    pub fn check_replaceable(&self, path: &str) -> Result<()> {
        let path = self.output_path(path)?;
        if path.is_file() { self.output_at(path, false).map(drop) } else { Ok(()) }
    }
}

impl OutputFile {
    /// For a path that needs no other check.
    pub fn new(path: PathBuf, overwrite: bool) -> Result<Self> {
        Self::for_owner(path, overwrite, None)
    }

    fn for_owner(path: PathBuf, overwrite: bool, owner: Option<Owner>) -> Result<Self> {
        let path = super::resolve(&path).map_err(|cause| unwritable(&path, &cause))?;
        let file = Self { path, overwrite, ledger: Ledger::of_user(), owner };
        file.check().map(|()| file)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn allow_overwrite(&mut self) {
        self.overwrite = true;
    }

    /// There is no file, or an empty one such as `mktemp` makes.
    pub fn is_vacant(&self) -> bool {
        match self.path.metadata() {
            Ok(file) => file.is_file() && file.len() == 0,
            Err(_) => !self.path.is_symlink(),
        }
    }

    fn is_anothers(&self) -> bool {
        self.owner.as_ref().is_some_and(|owner| owner.is_anothers(&self.path))
    }

    /// The file holds what jmcp last wrote there, and not for another client.
    pub fn is_own(&self) -> bool {
        !self.is_anothers() && self.ledger.as_ref().is_some_and(|ledger| ledger.has(&self.path))
    }

    fn check(&self) -> Result<()> {
        if self.overwrite || self.is_vacant() || self.is_own() {
            return Ok(());
        }
        let why = match self.is_anothers() {
            true => "it was saved by another client, or over an earlier connection",
            false => "jmcp did not write it, or it has changed since",
        };
        Err(Error::File(format!(
            "{} was not replaced: {why}. Choose another path, or give overwrite to replace it.",
            self.path.display()
        )))
    }

    /// Where a part of this file goes, such as `rows.partial.csv`. A name that somebody else's file has is passed over.
    pub fn for_part(&self) -> Self {
        let mut number = 1;
        loop {
            let mut extension = std::ffi::OsString::from(match number {
                1 => "partial.".into(),
                _ => format!("partial-{number}."),
            });
            extension.push(self.path.extension().unwrap_or_default());
            let part = Self { path: self.path.with_extension(extension), overwrite: false, ..self.clone() };
            if !part.path.is_symlink() && part.check().is_ok() {
                return part;
            }
            number += 1;
        }
    }

    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        self.write_with(|file| file.write_all(bytes))
    }

    /// Writes the whole file or nothing. It checks again, since a file may have come or changed meanwhile.
    pub fn write_with(&self, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
        let draft = draft(&self.path, fill)?;
        let entry = self.ledger.as_ref().and_then(|ledger| {
            let entry = ledger.add(&self.path, draft.path());
            entry.inspect_err(|error| tracing::warn!(%error, "a written file was not noted")).ok()
        });
        self.check()?;
        self.owner.iter().try_for_each(|owner| owner.close_to_all(&self.path))?;
        draft.persist(&self.path).map_err(|failure| unwritable(&self.path, &failure.error))?;
        self.owner.iter().try_for_each(|owner| owner.claim(&self.path))?;
        self.ledger.iter().for_each(|ledger| ledger.prune(&self.path, entry.as_deref()));
        Ok(())
    }

    /// Leaves a file that has changed since jmcp wrote it.
    pub fn remove(&self) {
        if self.is_own() && fs::remove_file(&self.path).is_ok() {
            self.ledger.iter().for_each(|ledger| ledger.prune(&self.path, None));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file_in(folder: &Path, name: &str) -> OutputFile {
        OutputFile {
            path: folder.join(name),
            overwrite: false,
            ledger: Some(Ledger(folder.join("ledger"))),
            owner: None,
        }
    }

    #[test]
    fn only_what_was_last_written_at_that_path_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let (mut file, copy) = (file_in(folder.path(), "a.csv"), file_in(folder.path(), "b.csv"));
        fs::write(&file.path, "").unwrap();
        file.write(b"one").unwrap();
        file.write(b"two").unwrap();
        fs::copy(&file.path, &copy.path).unwrap();
        assert!(copy.write(b"three").is_err());
        for edited in ["one", "owt", "two more"] {
            fs::write(&file.path, edited).unwrap();
            assert!(file.write(b"three").unwrap_err().to_string().contains("overwrite"));
            file.remove();
            assert_eq!(fs::read_to_string(&file.path).unwrap(), edited);
        }
        file.allow_overwrite();
        file.write(b"four").unwrap();
        assert!(file.is_own());
    }

    #[test]
    fn a_file_that_comes_during_the_write_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let file = file_in(folder.path(), "a.csv");
        let fill = |draft: &mut File| fs::write(&file.path, "mine").and(draft.write_all(b"rows"));
        assert!(file.write_with(fill).is_err());
        assert_eq!(fs::read_to_string(&file.path).unwrap(), "mine");
    }

    #[test]
    fn a_part_passes_over_the_files_of_others() {
        let folder = tempfile::tempdir().unwrap();
        let file = OutputFile { overwrite: true, ..file_in(folder.path(), "a.b.csv") };
        file.for_part().write(b"part").unwrap();
        assert_eq!(file.for_part().path, folder.path().join("a.b.partial.csv"));
        fs::write(file.for_part().path, "edited").unwrap();
        assert_eq!(file.for_part().path, folder.path().join("a.b.partial-2.csv"));
    }
}
