//! What a session holds, for a front that lists it. None of this starts a browser or opens a tab.

use std::path::Path;

use super::conceal;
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
    let tabs = client.existing_session(session).map(|session| session.live_tabs()).unwrap_or_default();
    tabs.iter()
        .filter(|tab| tab.state().hold().is_none())
        .map(|tab| TabName {
            id: tab.id().into(),
            url: conceal::text(&client.options.secrets.now(), tab.url()),
        })
        .collect()
}

fn shown_name(client: &Client, path: &Path) -> String {
    conceal::text(
        &client.options.secrets.now(),
        path.file_name().unwrap_or_default().to_string_lossy().into(),
    )
}

pub fn download_names(client: &Client) -> Vec<String> {
    let paths = client.existing_session(None).map(|session| session.downloads()).unwrap_or_default();
    paths.iter().map(|path| shown_name(client, path)).collect()
}

/// `None` if the session has no download of that name. An error is its text.
pub fn download(
    client: &Client,
    session: Option<&str>,
    name: &str,
) -> Option<Result<DownloadContent, String>> {
    let path = client
        .existing_session(session)?
        .downloads()
        .into_iter()
        .rfind(|path| shown_name(client, path) == name)?;
    let secrets = &client.options.secrets.now();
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
        Ok(Ok(text)) if !text.contains('\0') => Ok(DownloadContent::Text(conceal::text(secrets, text))),
        Ok(other) => Ok(DownloadContent::Binary(conceal::bytes(
            secrets,
            other.map_or_else(|error| error.into_bytes(), String::into_bytes),
        ))),
        Err(error) => Err(conceal::text(secrets, error.to_string())),
    })
}
