//! Where a download is kept, and under which name.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{Files, resolve, unwritable};
use crate::error::{Error, Result};
use crate::os;

/// Leaves room for a counter within the 255 bytes that file systems allow.
const MAX_STEM_BYTES: usize = 200;
const MAX_EXTENSION_BYTES: usize = 20;

impl Files {
    /// The folder where downloads are kept, made if need be.
    fn download_folder(&self) -> Result<PathBuf> {
        if let Some(folder) = &self.output_dir {
            fs::create_dir_all(folder).map_err(|cause| unwritable(folder, &cause))?;
            return Ok(folder.clone());
        }
        let folder = std::env::temp_dir().join(format!("jmcp-downloads{}", os::user_suffix()));
        os::private_folder(&folder).and_then(|()| resolve(&folder)).map_err(|cause| {
            Error::File(format!("Cannot keep downloads in {}: {cause}. Set --output-dir.", folder.display()))
        })
    }

    /// Moves a finished download into the download folder, under a free name. Returns its path and size.
    pub fn keep_download(&self, staged: &Path, suggested_name: &str) -> Result<(PathBuf, u64)> {
        let size = staged.metadata().map(|found| found.len()).map_err(|cause| {
            Error::File(format!(
                "The download is not at {}: {cause}. A browser on another machine keeps its downloads there.",
                staged.display()
            ))
        })?;
        let folder = self.download_folder()?;
        let path = claim(&folder, suggested_name).map_err(|cause| unwritable(&folder, &cause))?;
        let kept = self.owner.iter().try_for_each(|owner| owner.claim(&path)).and_then(|()| {
            let moved = fs::rename(staged, &path).or_else(|_| move_by_copy(staged, &folder, &path));
            moved.map_err(|cause| unwritable(&path, &cause))
        });
        kept.inspect_err(|_| drop(fs::remove_file(&path)))?;
        Ok((path, size))
    }
}

/// Creates an empty file under the first free name, so that two downloads cannot pick the same one.
fn claim(folder: &Path, suggested_name: &str) -> io::Result<PathBuf> {
    let (stem, extension) = safe_name(suggested_name);
    for copy in 0..u16::MAX {
        let counter = if copy == 0 { String::new() } else { format!(" ({copy})") };
        let path = folder.join(format!("{stem}{counter}{extension}"));
        match File::create_new(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {}
            outcome => return outcome.map(|_| path),
        }
    }
    Err(io::ErrorKind::AlreadyExists.into())
}

/// The stem and dotted extension of a visible file name that is valid on every system.
fn safe_name(suggested: &str) -> (String, String) {
    let reorders_text = |c| matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    let name = suggested.rsplit(['/', '\\']).next().unwrap_or_default();
    let name = name.replace(|c: char| c.is_control() || reorders_text(c) || r#"<>:"|?*"#.contains(c), "_");
    let name = name.trim_matches(|c: char| c == '.' || c.is_whitespace());
    let dot = name.to_ascii_lowercase().rfind(".tar.").or_else(|| name.rfind('.'));
    let (stem, extension) =
        name.split_at(dot.filter(|dot| name.len() - dot <= MAX_EXTENSION_BYTES).unwrap_or(name.len()));
    let fitting = stem.char_indices().take_while(|(index, _)| *index < MAX_STEM_BYTES);
    let mut stem: String = fitting.map(|(_, c)| c).collect();
    if stem.is_empty() {
        stem.push_str("download");
    } else if is_windows_device(&stem) {
        stem.insert(0, '_');
    }
    (stem, extension.to_owned())
}

fn is_windows_device(stem: &str) -> bool {
    let first = stem.split('.').next().unwrap_or_default().trim_end().to_ascii_lowercase();
    let numbered = first.strip_suffix(|c: char| c.is_ascii_digit());
    matches!(first.as_str(), "con" | "prn" | "aux" | "nul") || matches!(numbered, Some("com" | "lpt"))
}

fn move_by_copy(from: &Path, folder: &Path, to: &Path) -> io::Result<()> {
    let copy = NamedTempFile::new_in(folder)?.into_temp_path();
    fs::copy(from, &copy)?;
    copy.persist(to)?;
    let _ = fs::remove_file(from);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::super::tests::fenced;
    use super::*;

    #[test]
    fn downloads_stay_in_the_folder_and_never_overwrite() {
        let (outer, files, open) = fenced();
        let staged = outer.path().join("staged");
        let long = (format!("{}.pdf", "я".repeat(300)), format!("{}.pdf", "я".repeat(100)));
        for (suggested, kept) in [
            ("a.csv", "a.csv"),
            ("a.csv", "a (1).csv"),
            ("../../a.csv", "a (2).csv"),
            ("b.tar.gz", "b.tar.gz"),
            (r"C:\x\b.tar.gz", "b (1).tar.gz"),
            ("..", "download"),
            (".bashrc", "bashrc"),
            ("NUL.txt", "_NUL.txt"),
            ("a:b\n\u{202E}.txt", "a_b__.txt"),
            (&long.0, &long.1),
        ] {
            fs::write(&staged, suggested).unwrap();
            let outcome = files.keep_download(&staged, suggested).unwrap();
            assert_eq!(outcome, (open.join(kept), suggested.len() as u64));
            assert!(!staged.exists());
        }
        assert_eq!(fs::read_to_string(open.join("a.csv")).unwrap(), "a.csv");
        assert!(files.keep_download(&staged, "gone.txt").is_err() && !open.join("gone.txt").exists());
    }

    #[test]
    fn a_move_between_file_systems_leaves_one_file() {
        let (outer, _, open) = fenced();
        let (from, to) = (outer.path().join("secret.txt"), claim(&open, "moved.txt").unwrap());
        move_by_copy(&from, &open, &to).unwrap();
        assert_eq!(fs::read_to_string(to).unwrap(), "secret");
        assert!(!from.exists() && fs::read_dir(open).unwrap().count() == 1);
    }
}
