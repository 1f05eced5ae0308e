//! Gets files to a browser that has another disk: a remote one, or one in a container or a snap.
//!
//! Given a path that it lacks, such a browser reports success and hands the page an empty file.

use std::io;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use tokio::fs::File;
use tokio::io::AsyncReadExt;

use crate::browser::page::PageHelper;
use crate::engine::{FrameId, NodeId};
use crate::error::{Error, Result};

const COMPARED_BYTES: u64 = 4 << 10;
/// Hosted browsers take messages of 1 MiB at least, and Base64 adds a third.
const CHUNK_BYTES: u64 = 512 << 10;
/// The page holds them all in its memory.
const MAX_BYTES: u64 = 256 << 20;

fn unreadable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::File(format!("Cannot read {}: {cause}.", path.display()))
}

fn size_of(path: &Path) -> u64 {
    path.metadata().map_or(0, |file| file.len())
}

/// The next bytes in Base64, and none at the end.
async fn next_chunk(file: &mut File, most: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.take(most).read_to_end(&mut bytes).await?;
    Ok(BASE64_STANDARD.encode(bytes))
}

/// Whether the browser finds at these paths what jmcp does. The largest file speaks for all.
pub async fn browser_can_read(helper: &PageHelper, frame: &FrameId, files: &[PathBuf]) -> Result<bool> {
    let Some(largest) = files.iter().max_by_key(|path| size_of(path)) else { return Ok(true) };
    let mut file = File::open(largest).await.map_err(unreadable(largest))?;
    let start = next_chunk(&mut file, COMPARED_BYTES).await.map_err(unreadable(largest))?;
    let document = helper.in_frame(frame);
    let probing = async {
        let probe = helper.native(frame, document.make_file_probe().await?).await?;
        helper.page().set_files(frame, probe, std::slice::from_ref(largest)).await?;
        document.probe_holds(size_of(largest), &start).await
    };
    Ok(probing.await.unwrap_or(false))
}

/// Puts the files' bytes in `input`, by the engine's id. The page gets untrusted events.
pub async fn send(helper: &PageHelper, frame: &FrameId, input: NodeId, files: &[PathBuf]) -> Result<()> {
    let sizes: Vec<_> = files.iter().map(|path| size_of(path)).collect();
    if sizes.iter().sum::<u64>() > MAX_BYTES {
        return Err(Error::Unsupported(format!(
            "The browser cannot read this machine's files, and at most {} MB can be sent to it at once.",
            MAX_BYTES >> 20
        )));
    }
    let document = helper.in_frame(frame);
    for (index, path) in files.iter().enumerate() {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let kind = mime_guess::from_path(path).first_raw().unwrap_or_default();
        let modified = path.metadata().and_then(|file| file.modified()).map_err(unreadable(path))?;
        let modified = modified.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis();
        document.begin_file(index, &name, kind, modified).await?;
        let mut file = File::open(path).await.map_err(unreadable(path))?;
        loop {
            match next_chunk(&mut file, CHUNK_BYTES).await.map_err(unreadable(path))?.as_str() {
                "" => break,
                chunk => document.extend_file(chunk).await?,
            }
        }
    }
    if helper.give_files(frame, input).await? != sizes {
        return Err(Error::Unsupported(
            "The browser cannot read this machine's files, and the input did not take their bytes.".into(),
        ));
    }
    Ok(())
}
