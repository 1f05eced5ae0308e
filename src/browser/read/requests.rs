//! The request log as the agent may read it, with credentials masked.

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use futures::TryFutureExt;
use serde::{Deserialize, Serialize};
use tokio::time::timeout;

use crate::browser::tab::TabState;
use crate::browser::tab::network::Entry;
use crate::content::address;
use crate::engine::{Headers, Page, ResponseBody, header};
use crate::error::{Error, Result};
use crate::off_thread::off_thread;
use crate::policy::mask::Masker;
use crate::timing::TIMING;

/// A request of a tab, with credentials masked.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Request {
    /// For [`Tab::request`](crate::Tab::request).
    pub id: u64,
    /// Such as `GET`.
    pub method: String,
    /// Its address.
    pub url: String,
    /// `None` until it is answered.
    pub status: Option<u16>,
    /// Such as `document`, `fetch` or `image`.
    #[serde(rename = "type")]
    pub kind: String,
    /// The bytes of the response so far.
    pub size: u64,
    /// How long it took. `None` while it is under way.
    #[serde(rename = "ms")]
    pub milliseconds: Option<u64>,
    /// It brought the page of its tab.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub new_page: bool,
    /// Why it failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Debug)]
pub struct RequestList {
    pub requests: Vec<Request>,
    /// How many the log no longer holds.
    pub dropped: u64,
}

#[derive(Debug)]
pub struct Exchange {
    pub summary: Request,
    pub request_headers: Headers,
    pub response_headers: Headers,
    pub request_body: Option<Payload>,
    pub response_body: Option<Payload>,
    /// The character of the response's body that is to be shown first.
    pub offset: usize,
}

#[derive(Debug)]
pub enum Payload {
    Text(String),
    Binary {
        bytes: usize,
    },
    /// The browser does not hold it.
    Unavailable,
}

impl Request {
    fn of(entry: &Entry, masker: &Masker) -> Self {
        Self {
            id: entry.number,
            method: entry.request.method.clone(),
            url: masker.readable_url(&entry.request.url),
            status: entry.status,
            kind: entry.request.kind.clone(),
            size: entry.size,
            milliseconds: entry.ended.map(|ended| (ended - entry.started).as_millis() as u64),
            error: entry.failure.clone(),
            new_page: entry.opens_page,
        }
    }
}

/// The charset that a message's `Content-Type` names.
pub(super) fn charset(headers: &Headers) -> Option<&'static Encoding> {
    let lower = header(headers, "content-type")?.to_ascii_lowercase();
    Encoding::for_label(
        lower.split_once("charset=")?.1.split(';').next()?.trim_matches([' ', '"']).as_bytes(),
    )
}

impl Payload {
    /// Decodes and masks on another thread, since a body may be large.
    pub(super) async fn read(
        reading: impl Future<Output = Result<ResponseBody>>,
        charset: Option<&'static Encoding>,
        masker: &Masker,
    ) -> Self {
        let Ok(Ok(body)) = timeout(TIMING.body_read, reading).await else { return Self::Unavailable };
        let masker = masker.clone();
        off_thread(move || Ok(Self::decode(body, charset, &masker))).await.unwrap_or(Self::Unavailable)
    }

    fn decode(body: ResponseBody, charset: Option<&'static Encoding>, masker: &Masker) -> Self {
        let bytes = match body {
            ResponseBody::Bytes(bytes) => bytes,
            ResponseBody::Decoded(text) => return Self::Text(masker.body(&decode_again(text, charset))),
        };
        match charset.unwrap_or(UTF_8).decode(&bytes) {
            (text, _, false) if !text.contains('\0') => Self::Text(masker.body(&text)),
            _ => Self::Binary { bytes: bytes.len() },
        }
    }
}

/// Undoes a browser's reading of each byte as a letter. It gives no way to get the bytes themselves.
fn decode_again(text: String, charset: Option<&'static Encoding>) -> String {
    let (bytes, _, has_other_letters) = WINDOWS_1252.encode(&text);
    let is_right = has_other_letters || charset == Some(UTF_8);
    let again = charset.unwrap_or(UTF_8).decode_without_bom_handling_and_without_replacement(&bytes);
    again.filter(|_| !is_right).map(String::from).unwrap_or(text)
}

/// Part of the URL, or a method, type or status, or `failed`.
pub(super) fn matches(entry: &Entry, masker: &Masker, filter: &str) -> bool {
    let request = &entry.request;
    address::contains(&masker.url(&request.url), filter)
        || [&request.method, &request.kind].iter().any(|word| word.eq_ignore_ascii_case(filter))
        || entry.status.is_some_and(|status| status.to_string() == filter)
        || (filter == "failed" && entry.has_failed())
}

pub fn requests(tab: &TabState, filter: Option<&str>, this_page: bool) -> RequestList {
    let filter = filter.unwrap_or_default().trim().to_lowercase();
    tab.read(|facts| {
        let start = if this_page { facts.network.before_page } else { 0 };
        let entries = facts
            .network
            .entries()
            .filter(|entry| entry.number > start && matches(entry, &facts.masker, &filter));
        let requests = entries.map(|entry| Request::of(entry, &facts.masker)).collect();
        RequestList { requests, dropped: facts.network.dropped().saturating_sub(start) }
    })
}

pub async fn request(
    tab: &TabState,
    page: Option<&dyn Page>,
    number: u64,
    offset: usize,
) -> Result<Exchange> {
    let masker = tab.read(|facts| facts.masker.clone());
    let masked = |headers: &Headers| {
        headers.iter().map(|(name, value)| (name.clone(), masker.header(name, value))).collect()
    };
    let found = tab.read(|facts| {
        let entry = facts.network.entries().find(|entry| entry.number == number)?;
        let request = &entry.request;
        let detail = Exchange {
            summary: Request::of(entry, &masker),
            request_headers: masked(&request.headers),
            response_headers: masked(&entry.response_headers),
            request_body: None,
            response_body: None,
            offset,
        };
        // The hops of a redirect share an id, under which only the last has a body.
        let is_last_hop = facts.network.by_protocol_id(&request.id).is_some_and(|last| last.number == number);
        Some((
            detail,
            request.id.clone(),
            request.has_body.then(|| request.body.clone()),
            is_last_hop && !entry.is_masked,
        ))
    });
    let unknown = || {
        Error::Input(format!(
            "There is no request with the id {number} in this tab's log. List them without id."
        ))
    };
    let ((mut detail, id, sent, shows_answer), page) = found.zip(page).ok_or_else(unknown)?;
    detail.request_body = match sent {
        Some(Some(kept)) => {
            Some(Payload::read(async { Ok(ResponseBody::Bytes(kept.into_bytes())) }, None, &masker).await)
        }
        Some(None) => {
            Some(Payload::read(page.request_body(&id).map_ok(ResponseBody::Bytes), None, &masker).await)
        }
        None => None,
    };
    if shows_answer && detail.summary.status.is_some() {
        detail.response_body =
            Some(Payload::read(page.response_body(&id), charset(&detail.response_headers), &masker).await);
    }
    if matches!(&detail.response_body, Some(Payload::Text(text)) if offset >= text.chars().count().max(1)) {
        return Err(Error::Input(format!("offset {offset} is past the end of the response's body.")));
    }
    Ok(detail)
}
