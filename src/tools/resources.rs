//! What a session holds, for a front that lists it. None of this starts a browser or opens a tab.

use std::path::Path;

use super::conceal::Concealer;
use crate::browser::Client;
use crate::browser::tab::TabName;
use crate::error::{Error, Result};
use crate::policy::files::Files;

const MAX_DOWNLOAD_BYTES: u64 = 10 << 20;

pub enum DownloadContent {
    Text(String),
    Binary(Vec<u8>),
}

pub fn tabs(client: &Client, session: Option<&str>) -> Vec<TabName> {
    let Some(session) = client.existing_session(session) else { return Vec::new() };
    let concealer = Concealer::new(&client.options, &session);
    let free = session.live_tabs().into_iter().filter(|tab| tab.state().hold().is_none());
    free.map(|tab| TabName { id: tab.id().into(), url: concealer.text(tab.url()) }).collect()
}

fn shown_name(concealer: &Concealer, path: &Path) -> String {
    concealer.text(path.file_name().unwrap_or_default().to_string_lossy().into())
}

pub fn download_names(client: &Client) -> Vec<String> {
    let Some(session) = client.existing_session(None) else { return Vec::new() };
    let concealer = Concealer::new(&client.options, &session);
    session.downloads().iter().map(|path| shown_name(&concealer, path)).collect()
}

/// `None` if the session has no download of that name. An error is its text.
pub fn download(
    client: &Client,
    session: Option<&str>,
    name: &str,
) -> Option<Result<DownloadContent, String>> {
    let session = client.existing_session(session)?;
    let concealer = Concealer::new(&client.options, &session);
    let path = session.downloads().into_iter().rfind(|path| shown_name(&concealer, path) == name)?;
    let bytes = if path.metadata().ok()?.len() > MAX_DOWNLOAD_BYTES {
        Err(Error::File(format!(
            "It is larger than {} MiB. It is at {}.",
            MAX_DOWNLOAD_BYTES >> 20,
            path.display()
        )))
    } else {
        Files::read(&path)
    };
    Some(match bytes.map(String::from_utf8) {
        Ok(Ok(text)) if !text.contains('\0') => Ok(DownloadContent::Text(concealer.text(text))),
        Ok(other) => Ok(DownloadContent::Binary(
            concealer.bytes(other.map_or_else(|error| error.into_bytes(), String::into_bytes)),
        )),
        Err(error) => Err(concealer.text(error.to_string())),
    })
}
