//! The answers that a person has given for good. The file is read at each use, so that a change holds at once.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::content::hosts::Site;
use crate::content::saved_text;
use crate::error::{Error, Result};
use crate::policy::files::Files;

const FORMAT: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Never,
    Visit,
    /// Visits are allowed too.
    Write,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    sites: BTreeMap<String, Standing>,
}

#[derive(Clone, Debug)]
pub struct Remembered(PathBuf);

impl Remembered {
    pub fn of_user() -> Option<Self> {
        Some(Self(dirs::state_dir().or_else(dirs::data_local_dir)?.join("jmcp/approvals.json")))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn all(&self) -> Result<BTreeMap<String, Standing>> {
        let unreadable = |cause: &dyn std::fmt::Display| {
            Error::File(format!(
                "Cannot read the approvals in {}: {cause}. Mend or delete it.",
                self.0.display()
            ))
        };
        let text = match std::fs::read(&self.0) {
            Ok(bytes) => saved_text::decode(&bytes).map_err(|flaw| unreadable(&flaw))?,
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(BTreeMap::new()),
            Err(cause) => return Err(unreadable(&cause)),
        };
        match serde_json::from_str(&text).map_err(|cause| unreadable(&cause))? {
            Stored { format: FORMAT, sites } => Ok(sites),
            Stored { format, .. } => Err(unreadable(&format!("its format {format} is that of a later jmcp"))),
        }
    }

    /// A file that cannot be read allows nothing.
    pub(super) fn standing(&self, site: &Site) -> Option<Standing> {
        self.all().ok()?.remove(site.as_str())
    }

    pub fn change(&self, change: impl FnOnce(&mut BTreeMap<String, Standing>)) -> Result<()> {
        let mut sites = self.all()?;
        change(&mut sites);
        Files::write(
            &self.0,
            format!("{:#}\n", serde_json::json!(Stored { format: FORMAT, sites })).as_bytes(),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_not_understood_allows_nothing_and_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let (file, site) = (Remembered(folder.path().join("approvals.json")), Site::of_host("shop.example"));
        std::fs::write(&file.0, "\u{feff}{\"format\": 1,\r\n\"sites\": {\"shop.example\": \"write\"}}")
            .unwrap();
        assert_eq!(file.standing(&site), Some(Standing::Write));
        let later = r#"{"format": 2, "sites": {"shop.example": "write"}}"#;
        std::fs::write(&file.0, later).unwrap();
        assert_eq!(file.standing(&site), None);
        assert!(file.change(BTreeMap::clear).is_err());
        assert_eq!(std::fs::read_to_string(&file.0).unwrap(), later);
    }
}
