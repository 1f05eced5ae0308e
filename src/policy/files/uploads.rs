//! The files and folders that a call gives to a page.

use std::path::{Path, PathBuf};

use super::Files;
use crate::error::{Error, Result};

const MAX_FILES: usize = 5000;

pub struct Upload {
    /// As they were named, with links resolved.
    pub paths: Vec<PathBuf>,
    /// With the files under each folder in its place.
    pub files: Vec<PathBuf>,
}

impl Upload {
    pub fn has_folder(&self) -> bool {
        self.paths != self.files
    }
}

impl Files {
    /// Every file under a folder must be one that may be read, since the page gets them all.
    pub fn upload(&self, names: &[String]) -> Result<Upload> {
        let (mut paths, mut files) = (Vec::new(), Vec::new());
        for name in names {
            let path = self.input(name)?;
            let before = files.len();
            self.collect(&path, &mut files)?;
            if files.len() == before {
                return Err(Error::File(format!("The folder {} holds no file.", path.display())));
            }
            paths.push(path);
        }
        Ok(Upload { paths, files })
    }

    fn collect(&self, path: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
        for entry in walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name() {
            let entry =
                entry.map_err(|cause| Error::File(format!("Cannot read {}: {cause}.", path.display())))?;
            let real = self.existing(entry.path())?;
            if entry.file_type().is_dir() {
                continue;
            }
            if files.len() == MAX_FILES {
                return Err(Error::Input(format!(
                    "paths holds more than {MAX_FILES} files. Upload fewer at a time."
                )));
            }
            files.push(super::regular(real)?);
        }
        Ok(())
    }
}
