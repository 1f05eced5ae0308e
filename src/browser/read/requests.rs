//! The request log as the agent reads it, with credentials masked.

use std::time::Duration;

use serde_json::{Map, Value, json};
use tokio::time::timeout;

use super::paginate;
use crate::browser::network::Entry;
use crate::browser::{Answer, Tab};
use crate::content::text::{self, ANSWER_CHARS, clip};
use crate::engine::Headers;
use crate::error::{Error, Result};
use crate::policy::mask::Masker;

pub(super) const BODY_PATIENCE: Duration = Duration::from_secs(3);
const REQUEST_BODY_CHARS: usize = 4000;

fn summary(entry: &Entry, masker: &Masker, url_chars: usize) -> Value {
    let mut row = json!({
        "id": entry.number,
        "method": entry.request.method,
        "url": clip(&masker.url(&entry.request.url), url_chars),
        "status": entry.status,
        "type": entry.request.kind,
        "size": entry.size,
        "ms": entry.ended.map(|ended| (ended - entry.started).as_millis() as u64),
    });
    if let Some(failure) = &entry.failure {
        row["error"] = failure.as_str().into();
    }
    row
}

/// Part of the URL, or a method, type or status, or `failed`.
pub(super) fn matches(entry: &Entry, masker: &Masker, filter: &str) -> bool {
    let request = &entry.request;
    masker.url(&request.url).to_lowercase().contains(filter)
        || [&request.method, &request.kind].iter().any(|word| word.eq_ignore_ascii_case(filter))
        || entry.status.is_some_and(|status| status.to_string() == filter)
        || (filter == "failed" && entry.has_failed())
}

fn masked(headers: &Headers, masker: &Masker) -> Value {
    headers
        .iter()
        .map(|(name, value)| (name.clone(), clip(&masker.header(name, value), 500).into()))
        .collect::<Map<_, _>>()
        .into()
}

fn readable(body: Option<Vec<u8>>, masker: &Masker) -> String {
    match body.map(String::from_utf8) {
        Some(Ok(text)) if !text.contains('\0') => masker.body(&text),
        Some(Ok(binary)) => format!("({} bytes that are not text)", binary.len()),
        Some(Err(binary)) => format!("({} bytes that are not text)", binary.as_bytes().len()),
        None => "(not available: the browser keeps a body only once the page has read it, and while that page is open)".into(),
    }
}

impl Tab {
    pub fn requests(&self, filter: Option<&str>, offset: usize, limit: usize) -> Answer {
        let filter = filter.unwrap_or_default().trim().to_lowercase();
        self.live.read(|state| {
            let rows = state.network.entries().filter(|entry| matches(entry, &state.masker, &filter));
            let mut list = paginate(
                "requests",
                rows.map(|entry| summary(entry, &state.masker, 300)).collect(),
                offset,
                limit,
            );
            if state.network.dropped() > 0 {
                list["dropped"] = state.network.dropped().into();
            }
            list.into()
        })
    }

    /// `offset` counts characters of the response's body.
    pub async fn request(&self, number: u64, offset: usize) -> Result<Answer> {
        let masker = self.live.read(|state| state.masker.clone());
        let found = self.live.read(|state| {
            let entry = state.network.entries().find(|entry| entry.number == number)?;
            let mut detail = summary(entry, &masker, 2000);
            detail["request_headers"] = masked(&entry.request.headers, &masker);
            detail["response_headers"] = masked(&entry.response_headers, &masker);
            // The hops of a redirect share an id, under which only the last has a body.
            let last_hop =
                state.network.by_protocol_id(&entry.request.id).is_some_and(|last| last.number == number);
            let request = &entry.request;
            Some((
                detail,
                request.id.clone(),
                request.has_body.then(|| request.body.clone()),
                last_hop && entry.status.is_some(),
            ))
        });
        let unknown = || {
            Error::Input(format!(
                "There is no request with the id {number} in this tab's log. List them without id."
            ))
        };
        let ((mut detail, id, sent, has_response), page) = found.zip(self.open_page()).ok_or_else(unknown)?;
        if let Some(kept) = sent {
            let body = match kept {
                Some(kept) => Some(kept.into_bytes()),
                None => timeout(BODY_PATIENCE, page.request_body(&id)).await.ok().and_then(Result::ok),
            };
            detail["request_body"] = clip(&readable(body, &masker), REQUEST_BODY_CHARS).into();
        }
        if has_response {
            let body = readable(
                timeout(BODY_PATIENCE, page.response_body(&id)).await.ok().and_then(Result::ok),
                &masker,
            );
            let past_end =
                || Error::Input(format!("offset {offset} is past the end of the response's body."));
            let mut room = ANSWER_CHARS;
            loop {
                detail["response_body"] = text::page(&body, offset, room).ok_or_else(past_end)?.into();
                if detail.to_string().chars().count() <= ANSWER_CHARS || room < 1000 {
                    break;
                }
                room = room * 3 / 4;
            }
        }
        Ok(detail.into())
    }
}
