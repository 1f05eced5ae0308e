//! Gets the PDF that a tab shows, or that lies in a file, and its text.

mod parser;

use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use tokio::time::{sleep, timeout};

pub use self::parser::serve_if_asked;
use super::PageHelper;
use crate::browser::tab::TabState;
use crate::content::pdf::{Flaw, HEADER_BYTES, MOST_BYTES, Pdf, is_pdf};
use crate::driver::VIEWER_FILE;
use crate::error::{Error, Result};
use crate::off_thread::off_thread;
use crate::timing::TIMING;

/// The file of the top document, which is a PDF.
pub async fn bytes(helper: &PageHelper, tab: &TabState) -> Result<Vec<u8>, Flaw> {
    let (url, was_posted) = tab.read(|facts| {
        let request =
            facts.network.documents_since(0).rfind(|entry| entry.opens_page).map(|entry| &entry.request);
        (facts.navigation.url.clone(), request.is_some_and(|request| request.method != "GET"))
    });
    // The viewer starts slowly, so it is asked only for what cannot be fetched again.
    if !was_posted && let Ok(Some(fetched)) = helper.in_top_frame().fetch_file(&url, MOST_BYTES).await {
        let bytes = off_thread(move || Ok(fetched.bytes())).await.ok().flatten().ok_or(Flaw::TooLarge)?;
        if is_pdf(&bytes) {
            return Ok(bytes);
        }
    }
    let from_viewer = async {
        loop {
            match helper.page().evaluate_in_viewer(VIEWER_FILE).await {
                Ok(file) if !file.is_empty() => break file,
                _ => sleep(TIMING.wait_poll).await,
            }
        }
    };
    let file = timeout(TIMING.pdf_viewer, from_viewer).await.map_err(|_| Flaw::Unavailable)?;
    off_thread(move || Ok(BASE64_STANDARD.decode(file).ok())).await.ok().flatten().ok_or(Flaw::Unavailable)
}

pub(super) async fn of_tab(helper: PageHelper, tab: Arc<TabState>) -> Arc<Pdf> {
    Arc::new(match bytes(&helper, &tab).await {
        Ok(bytes) => parser::parse(bytes).await,
        Err(flaw) => Pdf::failed(flaw),
    })
}

/// `None` if the file is no PDF.
pub async fn of_file(path: PathBuf) -> Result<Option<Pdf>> {
    let read = move || {
        let mut bytes = Vec::new();
        let reading = std::fs::File::open(&path).and_then(|mut file| {
            file.by_ref().take(HEADER_BYTES as u64).read_to_end(&mut bytes)?;
            let rest = if is_pdf(&bytes) { MOST_BYTES as u64 } else { 0 };
            file.take(rest).read_to_end(&mut bytes)
        });
        reading
            .map(|_| bytes)
            .map_err(|cause| Error::File(format!("Cannot read {}: {cause}.", path.display())))
    };
    let bytes = off_thread(read).await?;
    Ok(if is_pdf(&bytes) { Some(parser::parse(bytes).await) } else { None })
}
