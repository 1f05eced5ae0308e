//! Gets the PDF that a tab shows, or that lies in a file, and its text.

mod parser;

use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use tokio::time::{Instant, sleep, timeout_at};

pub use self::parser::serve_if_asked;
use super::PageHelper;
use crate::browser::tab::TabState;
use crate::browser::tab::network::Entry;
use crate::content::pdf::{Flaw, HEADER_BYTES, MOST_BYTES, Parsed, Pdf, is_pdf};
use crate::driver::VIEWER_FILE;
use crate::engine::ResponseBody;
use crate::error::{Error, Result};
use crate::off_thread::off_thread;
use crate::timing::TIMING;

/// What [`VIEWER_FILE`] gives in place of a file that it does not have yet.
const STILL_ARRIVING: &str = "...";

/// The file of a tab's PDF.
pub struct File {
    pub bytes: Vec<u8>,
    /// The server may have answered otherwise than it did to the tab.
    pub is_fetched_again: bool,
}

/// The file of the top document, which is a PDF. A link may work only once, so the browser's own copy comes first.
pub async fn file(helper: &PageHelper, tab: &TabState) -> Result<File, Flaw> {
    let url = tab.read(|facts| without_fragment(&facts.navigation.url).to_owned());
    if let Some(bytes) = from_browser(helper, tab, &url).await {
        return Ok(File { bytes, is_fetched_again: false });
    }
    let was_posted = of_request(tab, &url, |entry| entry.request.method != "GET") == Some(true);
    if !was_posted && let Ok(Some(fetched)) = helper.in_top_frame().fetch_file(&url, MOST_BYTES).await {
        let bytes = off_thread(move || Ok(fetched.bytes())).await.ok().flatten().ok_or(Flaw::TooLarge)?;
        if is_pdf(&bytes) {
            return Ok(File { bytes, is_fetched_again: !url.starts_with("blob:") });
        }
    }
    Err(Flaw::Unavailable)
}

fn without_fragment(url: &str) -> &str {
    url.split('#').next().unwrap_or(url)
}

/// Reads the request that brought the document at `url`. A `blob:` has none.
fn of_request<T>(tab: &TabState, url: &str, read: impl FnOnce(&Entry) -> T) -> Option<T> {
    tab.read(|facts| {
        let entry = facts.network.documents_since(0).rfind(|entry| entry.opens_page);
        entry.filter(|entry| without_fragment(&entry.request.url) == url).map(read)
    })
}

async fn from_browser(helper: &PageHelper, tab: &TabState, url: &str) -> Option<Vec<u8>> {
    loop {
        let is_arriving =
            |entry: &Entry| entry.ended.is_none() && entry.started.elapsed() < TIMING.pdf_arrival;
        let was_arriving = of_request(tab, url, is_arriving) == Some(true);
        let id_if_whole = |entry: &Entry| {
            (entry.ended.is_some() && entry.failure.is_none()).then(|| entry.request.id.clone())
        };
        // Chromium gives the page that holds its viewer here.
        if let Some(id) = of_request(tab, url, id_if_whole).flatten()
            && let Ok(ResponseBody::Bytes(bytes)) = helper.page().response_body(&id).await
            && is_pdf(&bytes)
        {
            return Some(bytes);
        }
        let bytes = from_viewer(helper).await;
        if bytes.is_some() || !was_arriving {
            return bytes;
        }
    }
}

async fn from_viewer(helper: &PageHelper) -> Option<Vec<u8>> {
    let started = Instant::now();
    let mut deadline = started + TIMING.pdf_viewer;
    let file = loop {
        match timeout_at(deadline, helper.page().evaluate_in_viewer(VIEWER_FILE)).await.ok()? {
            // Chromium reports the request's end at once, so only its viewer knows that the file is on its way.
            Ok(answer) if answer == STILL_ARRIVING => {
                deadline = (Instant::now() + TIMING.pdf_viewer).min(started + TIMING.pdf_arrival);
            }
            Ok(file) if !file.is_empty() => break file,
            _ => {}
        }
        timeout_at(deadline, sleep(TIMING.wait_poll)).await.ok()?;
    };
    off_thread(move || Ok(BASE64_STANDARD.decode(file).ok())).await.ok().flatten()
}

pub(super) async fn of_tab(helper: PageHelper, tab: Arc<TabState>) -> Arc<Pdf> {
    let File { bytes, is_fetched_again } = match file(&helper, &tab).await {
        Ok(file) => file,
        Err(flaw) => return Arc::new(Pdf::failed(flaw)),
    };
    let mut pdf = parser::parse(bytes).await;
    if is_fetched_again {
        pdf.add(Parsed::Flaw(Flaw::FetchedAgain));
    }
    Arc::new(pdf)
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
