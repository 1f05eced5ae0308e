//! Downloads a browser into the user's cache, whole or not at all.

mod releases;

use std::env::consts::{ARCH, OS};
use std::fs::{self, File};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use data_encoding::HEXLOWER;
use http_body_util::BodyExt;
use hyper::body::Body;
use ring::digest;
use tokio::time::timeout;
use url::Url;

pub use self::releases::Release;
use crate::timing::TIMING;
use crate::wire::transport::{http, socket};

/// No version begins so, so no launch looks in it.
const UNFINISHED: &str = ".unfinished";

/// A browser that can be downloaded.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Installable {
    /// Chrome for Testing
    #[value(alias = "chrome")]
    Chromium,
    Camoufox,
}

impl Installable {
    pub fn title(self) -> &'static str {
        match self {
            Self::Chromium => "Chrome for Testing",
            Self::Camoufox => "Camoufox",
        }
    }

    /// It holds a folder for each version.
    fn folder(self) -> Option<PathBuf> {
        let name = match self {
            Self::Chromium => "chromium",
            Self::Camoufox => "camoufox",
        };
        Some(dirs::cache_dir()?.join("jmcp").join("browsers").join(name))
    }

    /// The program of the newest version that has been downloaded.
    pub fn installed(self) -> Option<PathBuf> {
        let program = self.program(OS, ARCH).ok()?;
        let versions =
            fs::read_dir(self.folder()?).ok()?.flatten().filter(|entry| entry.file_name() != UNFINISHED);
        let whole = versions.map(|entry| entry.path()).filter(|version| version.join(&program).is_file());
        Some(whole.max_by_key(|version| version_numbers(version))?.join(program))
    }

    /// Gives the program, and whether it is new. `progress` is told the bytes so far, and of how many.
    pub async fn install(
        self,
        release: &Release,
        progress: impl Fn(u64, Option<u64>),
    ) -> anyhow::Result<(PathBuf, bool)> {
        let folder = self.folder().context("There is no cache folder. Set HOME.")?;
        let (target, program) = (folder.join(&release.version), self.program(OS, ARCH)?);
        let unwritable = || format!("Could not write to {}", folder.display());
        fs::create_dir_all(&folder).with_context(unwritable)?;
        let lock = File::create(folder.join(".lock")).with_context(unwritable)?;
        let _turn = tokio::task::spawn_blocking(move || lock.lock().map(|()| lock)).await??;
        if target.join(&program).is_file() {
            return Ok((target.join(program), false));
        }
        let mut archive = tempfile::tempfile_in(&folder).with_context(unwritable)?;
        let failed = || format!("Could not download {} from {}", self.title(), socket::address(&release.url));
        save(&release.url, release.sha256.as_deref(), &mut archive, progress).await.with_context(failed)?;

        let unfinished = folder.join(UNFINISHED);
        // A killed run leaves the first, and the second has lost its program.
        let _ = [&unfinished, &target].map(fs::remove_dir_all);
        let unpacked = unpack(archive, &unfinished, &program, self == Self::Camoufox);
        if let Err(error) = unpacked.and_then(|()| Ok(fs::rename(&unfinished, &target)?)) {
            let _ = fs::remove_dir_all(unfinished);
            return Err(error.context(format!("Could not unpack {}", self.title())));
        }
        Ok((target.join(program), true))
    }
}

/// For ordering folders such as `152.0.4-beta.28`.
pub(super) fn version_numbers(folder: &Path) -> Vec<u64> {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    name.split(['.', '-']).filter_map(|part| part.parse().ok()).collect()
}

async fn save(
    url: &Url,
    sha256: Option<&str>,
    file: &mut impl Write,
    progress: impl Fn(u64, Option<u64>),
) -> anyhow::Result<()> {
    const STALLED: &str = "the server has stopped answering";
    let mut body = timeout(TIMING.download_stall, http::fetch(url)).await.context(STALLED)??.into_body();
    let (total, mut saved, mut hash) = (body.size_hint().exact(), 0, digest::Context::new(&digest::SHA256));
    while let Some(frame) = timeout(TIMING.download_stall, body.frame()).await.context(STALLED)? {
        let bytes = frame.context("it broke off")?.into_data().unwrap_or_default();
        file.write_all(&bytes)?;
        hash.update(&bytes);
        saved += bytes.len() as u64;
        progress(saved, total);
    }
    let hash = HEXLOWER.encode(hash.finish().as_ref());
    ensure!(sha256.is_none_or(|expected| expected.eq_ignore_ascii_case(&hash)), "its checksum is wrong");
    Ok(())
}

/// `lacks_modes`: the archive does not say which of its files are programs.
fn unpack(mut archive: File, folder: &Path, program: &Path, lacks_modes: bool) -> anyhow::Result<()> {
    archive.rewind()?;
    zip::ZipArchive::new(archive)?.extract(folder)?;
    ensure!(folder.join(program).is_file(), "the archive holds no {}", program.display());
    let root = if lacks_modes { folder.to_owned() } else { folder.join(program) };
    for entry in walkdir::WalkDir::new(root) {
        let entry = entry?;
        #[cfg(unix)]
        if entry.file_type().is_file() {
            fs::set_permissions(entry.path(), std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
        }
        #[cfg(not(unix))]
        drop(entry);
    }
    Ok(())
}
