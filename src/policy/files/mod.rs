//! Which files a call may read and write, and writing them safely.

mod downloads;
mod ledger;
mod output;
mod owners;
mod uploads;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use tempfile::NamedTempFile;

pub use self::ledger::private_copy_of;
pub use self::output::OutputFile;
use self::owners::Owner;
pub use self::uploads::Upload;
use super::secrets::SecretStore;
use crate::content::saved_text;
use crate::error::{Error, Result};
use crate::os;

const MAX_PARSED_BYTES: u64 = 64 << 20;

/// The folders that are open to calls. Every path is judged after its links are resolved.
#[derive(Clone, Debug)]
pub struct Files {
    output_dir: Option<PathBuf>,
    /// Where relative paths start.
    working: PathBuf,
    roots: Vec<PathBuf>,
    withheld: Vec<PathBuf>,
    /// `None` where all callers are one user.
    owner: Option<Owner>,
}

impl Files {
    /// Opens the working folder and the temporary folder besides.
    pub fn new(output_dir: Option<PathBuf>, allowed: Vec<PathBuf>) -> Result<Self> {
        Ok(Self::confined(output_dir, allowed)?
            .for_caller(Path::new("."), &os::temporary_folders(std::env::consts::OS)))
    }

    /// For a caller that works in another folder, and that may open some more.
    pub fn for_caller(&self, working: &Path, allowed: &[PathBuf]) -> Self {
        let mut files = Self { working: resolve(working).unwrap_or_else(|_| working.into()), ..self.clone() };
        files.roots.extend(Some(files.working.clone()).filter(|working| !is_too_wide(working)));
        files.roots.extend(allowed.iter().filter_map(|path| resolve(path).ok()));
        files
    }

    /// Opens `output_dir` and `allowed` alone, for callers on other machines. None need exist yet.
    pub fn confined(output_dir: Option<PathBuf>, allowed: Vec<PathBuf>) -> Result<Self> {
        let configured = |path: PathBuf| {
            let path = os::expand_path(&path);
            resolve(&path).map_err(|cause| {
                Error::File(format!(
                    "Cannot use {}: {cause}. Check --output-dir and --allow-path.",
                    path.display()
                ))
            })
        };
        let output_dir = output_dir.map(configured).transpose()?;
        let mut roots = allowed.into_iter().map(configured).collect::<Result<Vec<_>>>()?;
        roots.extend(output_dir.clone());
        Ok(Self {
            output_dir,
            working: roots.first().cloned().unwrap_or_default(),
            roots,
            withheld: Vec::new(),
            owner: None,
        })
    }

    /// Closes a file or folder to calls, wherever it lies.
    pub fn withhold(&mut self, path: &Path) {
        self.withheld.extend(resolve(path).ok());
    }

    /// Reads a secrets file, and closes it to calls.
    pub fn read_secrets(&mut self, path: &Path) -> Result<SecretStore> {
        let path = os::expand_path(path);
        self.withhold(&path);
        SecretStore::open(path)
    }

    /// Reads the scripts that are to run in every page.
    pub fn read_scripts(paths: &[PathBuf]) -> Result<Arc<[String]>> {
        let read = |path: &PathBuf| {
            let bytes = Self::read(&os::expand_path(path))?;
            saved_text::decode(&bytes).map_err(|flaw| Error::Input(format!("{}, {flaw}.", path.display())))
        };
        paths.iter().map(read).collect()
    }

    /// An existing regular file that may be read.
    pub fn readable(&self, path: &str) -> Result<PathBuf> {
        regular(self.input(path)?)
    }

    /// An existing file or folder that may be read, by the name that a call gives.
    fn input(&self, path: &str) -> Result<PathBuf> {
        let path = os::expand_home(path);
        // An output of that name would have gone there.
        let output = self.output_dir.as_ref().map(|folder| folder.join(&path)).filter(|path| path.exists());
        self.existing(&path).or_else(|error| output.map_or(Err(error), |path| self.existing(&path)))
    }

    /// An existing file or folder that may be read.
    pub(super) fn existing(&self, path: &Path) -> Result<PathBuf> {
        let real = self.permitted(path)?;
        self.check_owner(&real)?;
        match real.metadata() {
            Ok(_) => Ok(real),
            Err(cause) => {
                Err(Error::File(format!("Cannot read {}: {cause}. Check the path.", real.display())))
            }
        }
    }

    /// Where a file may be written. The extension keeps a call from replacing a file of another kind.
    pub fn writable(&self, path: &str, extensions: &[&str]) -> Result<PathBuf> {
        let real = self.output_path(path)?;
        let extension = real.extension().unwrap_or_default();
        if !extensions.iter().any(|wanted| extension.eq_ignore_ascii_case(wanted)) {
            return Err(Error::Input(format!(
                "The path {} must end in .{}.",
                real.display(),
                extensions.join(" or .")
            )));
        }
        if real.exists() && !real.is_file() {
            return Err(Error::File(format!(
                "{} is not a regular file. Choose another path.",
                real.display()
            )));
        }
        Ok(real)
    }

    /// A folder that files may be written to. It need not exist yet.
    pub fn writable_folder(&self, path: &str) -> Result<PathBuf> {
        let real = self.output_path(path)?;
        if real.exists() && !real.is_dir() {
            return Err(Error::File(format!("{} is not a folder. Choose another path.", real.display())));
        }
        Ok(real)
    }

    /// For the files that jmcp parses.
    pub fn read(path: &Path) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        match File::open(path).and_then(|file| file.take(MAX_PARSED_BYTES + 1).read_to_end(&mut bytes)) {
            Ok(length) if length as u64 <= MAX_PARSED_BYTES => Ok(bytes),
            Ok(_) => {
                Err(Error::File(format!("{} is larger than {} MiB.", path.display(), MAX_PARSED_BYTES >> 20)))
            }
            Err(cause) => {
                Err(Error::File(format!("Cannot read {}: {cause}. Check the path.", path.display())))
            }
        }
    }

    /// Writes the whole file or nothing, whatever is there. A call's own output goes through [`OutputFile`].
    pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
        Self::write_with(path, |file| file.write_all(bytes))
    }

    /// The same for what is too large to hold.
    pub fn write_with(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
        draft(path, fill)?.persist(path).map(drop).map_err(|failure| unwritable(path, &failure.error))
    }

    fn output_path(&self, path: &str) -> Result<PathBuf> {
        self.permitted(&self.output_dir.clone().unwrap_or_default().join(os::expand_home(path)))
    }

    fn permitted(&self, path: &Path) -> Result<PathBuf> {
        let shown = format!("{:.300}", path.display().to_string());
        let real = resolve(&self.working.join(path)).map_err(|cause| {
            Error::Input(format!("The path \"{shown}\" is not usable: {cause}. Choose another."))
        })?;
        if self.withheld.iter().any(|withheld| real.starts_with(withheld)) {
            return Err(Error::Blocked(format!(
                "The path {shown} holds the server's secrets, config or profile."
            )));
        }
        if self.roots.iter().any(|root| real.starts_with(root)) {
            return Ok(real);
        }
        if self.roots.is_empty() {
            return Err(Error::Blocked(
                "This server has no folder for files. Start it with --output-dir or --allow-path.".into(),
            ));
        }
        let roots: Vec<_> = self.roots.iter().map(|root| root.display().to_string()).collect();
        Err(Error::Blocked(format!(
            "The path {shown} leads outside the allowed folders ({}). Use one of them, or start jmcp with \
             --allow-path.",
            roots.join(", ")
        )))
    }
}

/// A file beside `path` that is to take its place. Only its owner can read it, since it may hold credentials.
fn draft(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<NamedTempFile> {
    let write = || {
        let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
        fs::create_dir_all(folder)?;
        let mut file = NamedTempFile::new_in(folder)?;
        fill(file.as_file_mut()).map(|()| file)
    };
    write().map_err(|cause| unwritable(path, &cause))
}

fn regular(path: PathBuf) -> Result<PathBuf> {
    if !path.is_file() {
        return Err(Error::File(format!("{} is not a regular file. Name a file.", path.display())));
    }
    Ok(path)
}

/// Clients start servers in `/` or the home folder without meaning to share it.
fn is_too_wide(working: &Path) -> bool {
    let home = dirs::home_dir().and_then(|home| resolve(&home).ok());
    working.parent().is_none() || home.is_some_and(|home| home.starts_with(working))
}

/// The absolute path with no links in it. Its last parts need not exist.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut real = PathBuf::new();
    for component in std::path::absolute(path)?.components() {
        if component == Component::ParentDir {
            real.pop();
            continue;
        }
        real.push(component);
        match real.symlink_metadata() {
            // This fails for a link to nothing, which a write would otherwise follow unchecked.
            Ok(_) if matches!(component, Component::Normal(_)) => real = dunce::canonicalize(&real)?,
            Err(cause)
                if matches!(cause.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::InvalidFilename) =>
            {
                return Err(cause);
            }
            _ => {}
        }
    }
    Ok(real)
}

fn unwritable(path: &Path, cause: &io::Error) -> Error {
    Error::File(format!(
        "Could not write {}: {cause}. Check its permissions and the free space.",
        path.display()
    ))
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;

    /// A folder holding `secret.txt` and `open/`, of which only the latter is allowed.
    pub(super) fn fenced() -> (TempDir, Files, PathBuf) {
        let outer = tempfile::tempdir().unwrap();
        let open = resolve(&outer.path().join("open")).unwrap();
        fs::create_dir(&open).unwrap();
        fs::write(outer.path().join("secret.txt"), "secret").unwrap();
        (
            outer,
            Files {
                output_dir: Some(open.clone()),
                working: open.clone(),
                roots: vec![open.clone()],
                withheld: Vec::new(),
                owner: None,
            },
            open,
        )
    }

    #[test]
    fn reads_only_regular_files_inside() {
        let (_outer, files, open) = fenced();
        fs::write(open.join("a.txt"), "").unwrap();
        let read = |name: &str| files.readable(open.join(name).to_str().unwrap());
        assert_eq!(read("./a.txt").unwrap(), open.join("a.txt"));
        // Outside, a file that exists and one that does not are refused alike.
        for name in ["../secret.txt", "../none.txt", "none/../../secret.txt", "../open2/a.txt"] {
            assert!(read(name).unwrap_err().to_string().contains("--allow-path"), "{name}");
        }
        for name in ["", "none.txt", "a\0.txt"] {
            assert!(read(name).is_err(), "{name}");
        }
    }

    #[test]
    fn relative_paths_start_at_the_working_folder_unless_it_is_too_wide() {
        let files = Files::new(None, Vec::new()).unwrap();
        let working = resolve(Path::new(".")).unwrap();
        assert_eq!(files.readable("Cargo.toml").unwrap(), working.join("Cargo.toml"));
        assert_eq!(files.writable("a.png", &["png"]).unwrap(), working.join("a.png"));
        for wide in ["/", "~"] {
            assert!(is_too_wide(&resolve(&os::expand_home(wide)).unwrap()));
        }
    }

    #[test]
    fn writes_under_the_output_folder_with_the_right_extension() {
        let (_outer, files, open) = fenced();
        let path = files.writable("new/shot.PNG", &["jpg", "png"]).unwrap();
        assert_eq!(path, open.join("new").join("shot.PNG"));
        for bytes in [&b"first"[..], b"2nd"] {
            Files::write(&path, bytes).unwrap();
            assert_eq!(fs::read(&path).unwrap(), bytes);
        }
        for name in ["notes.txt", "png", "", "../shot.png", "new/../../shot.png"] {
            assert!(files.writable(name, &["png"]).is_err(), "{name}");
        }
        assert!(Files::write(&open.join("new"), b"over a folder").is_err());
        assert_eq!(fs::read_dir(&open).unwrap().count(), 1, "a failed write left a file");
    }

    #[cfg(unix)]
    #[test]
    fn links_are_judged_by_where_they_lead() {
        let (outer, files, open) = fenced();
        fs::write(open.join("notes.txt"), "").unwrap();
        for (name, target) in [
            ("up", outer.path().to_owned()),
            ("secret.png", outer.path().join("secret.txt")),
            ("dangling.png", outer.path().join("new.png")),
            ("notes.png", open.join("notes.txt")),
        ] {
            std::os::unix::fs::symlink(target, open.join(name)).unwrap();
        }
        for name in ["up/a.png", "none/../up/a.png", "secret.png", "dangling.png", "notes.png"] {
            assert!(files.writable(name, &["png"]).is_err(), "{name}");
        }
        assert!(files.readable(open.join("secret.png").to_str().unwrap()).is_err());
        assert_eq!(files.readable(open.join("notes.png").to_str().unwrap()).unwrap(), open.join("notes.txt"));
    }
}
