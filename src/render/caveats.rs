//! Why a page is not all there, and what a page has asked of the browser.

use crate::content::address::readable;
use crate::content::caveat::Caveat;
use crate::content::pdf::{Flaw, MOST_BYTES};
use crate::content::text::{clip, count, quote_clipped};
use crate::engine::PageRequest;

impl super::Facts {
    /// Whether the page looks like a bot check.
    pub fn is_bot_check(&self) -> bool {
        self.notes.contains(&caveat(&Caveat::Challenge))
    }
}

pub(super) fn caveat(caveat: &Caveat) -> String {
    match caveat {
        Caveat::Challenge => {
            "this is a bot check or a block page, not the site's content, and jmcp solves no CAPTCHA".into()
        }
        Caveat::Loading => "the page is still loading, so this is only its start: use wait".into(),
        Caveat::Fetching => {
            "the page is still waiting for a request, so content may be missing: use wait".into()
        }
        Caveat::PartOfList(list) => format!(
            "the list with {} draws only {} of about {} rows: scroll it for the others",
            quote_clipped(&list.first, 40),
            list.drawn,
            list.about
        ),
        Caveat::FramesUnread(frames) => {
            format!("{} past the limit could not be read", count(*frames, "frame"))
        }
        Caveat::BehindModal => "a modal dialog covers the page: close it to reach what is behind".into(),
        Caveat::Media(mime) if mime.starts_with("image/") => {
            format!("this address is an image ({}): screenshot shows it", clip(mime, 40))
        }
        Caveat::Media(mime) => {
            format!("this address is a file ({}), whose content cannot be read", clip(mime, 40))
        }
        Caveat::Pdf(flaw) => pdf_flaw(flaw),
        Caveat::Unseen(chars) => format!("{} is left out", unseen_text(*chars)),
        Caveat::Refresh { seconds, url: Some(url) } => {
            format!("after {seconds} s the page goes on to {}", clip(url, 200))
        }
        Caveat::Refresh { seconds, url: None } => format!("the page loads itself again after {seconds} s"),
    }
}

pub fn unseen_text(chars: usize) -> String {
    format!("unseen text of {}", count(chars, "character"))
}

fn pdf_flaw(flaw: &Flaw) -> String {
    let pages = |numbers: &[usize]| {
        let listed = numbers.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
        format!("{} ({})", count(numbers.len(), "page"), clip(&listed, 40))
    };
    match flaw {
        Flaw::Unavailable => {
            "this is a PDF whose file could not be had: it may be damaged or need a password".into()
        }
        Flaw::FetchedAgain => {
            "the browser did not give its copy of the PDF, so it was fetched again and may differ from what the tab shows".into()
        }
        Flaw::CutShort => "the PDF's file is cut short, so its end is missing".into(),
        Flaw::MissingPages(missing) => {
            format!("the PDF is damaged: {} could not be found, and the others are numbered anew", count(*missing, "page"))
        }
        Flaw::XfaForm => "this PDF is an XFA form, whose fields cannot be read".into(),
        Flaw::TooLarge => format!("this PDF is larger than {} MiB, and is not read", MOST_BYTES >> 20),
        Flaw::Password => "this PDF needs a password, so its text cannot be read".into(),
        Flaw::Damaged => "this PDF is damaged, and its text cannot be read".into(),
        Flaw::NoText => "this PDF has no text layer, as a scan has none: screenshot shows it".into(),
        Flaw::Pictures(numbers) => format!("the PDF has no text on {}, or only a few words over a picture", pages(numbers)),
        Flaw::DamagedPages(numbers) => format!("the PDF is damaged on {}, where text may be missing", pages(numbers)),
        Flaw::UndecodedPages(numbers) => format!(
            "some text on {} of the PDF could not be decoded, and is missing, wrong or given as \u{fffd}: screenshot shows it",
            pages(numbers)
        ),
        Flaw::Unfinished { read, pages } => format!(
            "only the first {read} of the PDF's {pages} pages could be read within the limits on time and memory"
        ),
    }
}

/// For after a sentence that says that something was not found.
pub(super) fn but(caveats: &[Caveat]) -> String {
    caveats.iter().map(|one| format!(" But {}.", caveat(one))).collect()
}

pub(super) fn page_request(request: &PageRequest) -> String {
    match request {
        PageRequest::App(url) => {
            format!("the page asked to open {} in another app", quote_clipped(&readable(url), 300))
        }
        PageRequest::Print => "the page asked to print: pdf saves it".into(),
        PageRequest::Passkey => "the page asked for a passkey, and jmcp has none: sign in another way".into(),
        PageRequest::Permission(name) if name == "geolocation" => {
            "the page asked for the location, and has no permission: emulate with location gives one".into()
        }
        PageRequest::Permission(name) => {
            format!(
                "the page asked for the permission {}: emulate with permissions grants it",
                quote_clipped(name, 40)
            )
        }
        PageRequest::Picker(what) => {
            format!("the page asked for {}, which jmcp cannot choose", clip(what, 40))
        }
        PageRequest::Copy(text) if text.is_empty() => "the page copied something other than text".into(),
        PageRequest::Copy(text) => format!("copied to the clipboard: {}", quote_clipped(text, 1000)),
    }
}
