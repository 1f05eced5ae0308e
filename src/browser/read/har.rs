//! The request log as HAR 1.2, masked as it is for the agent.

use std::time::SystemTime;

use futures::TryFutureExt;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};
use url::Url;

use super::requests::{Payload, charset, matches};
use crate::browser::tab::TabState;
use crate::browser::tab::network::Entry;
use crate::engine::{Headers, Page, ResponseBody, header};
use crate::policy::mask::Masker;
use crate::timing::TIMING;

const MAX_BODY_BYTES: u64 = 1 << 20;
const ALL_BODIES_BYTES: usize = 32 << 20;
/// HAR's word for a figure that is not known.
const UNKNOWN: i32 = -1;

fn entry(entry: &Entry, masker: &Masker) -> Value {
    let headers = |headers: &Headers| -> Value {
        let lines = headers.iter().flat_map(|(name, value)| value.split('\n').map(move |line| (name, line)));
        lines.map(|(name, value)| json!({"name": name, "value": masker.header(name, value)})).collect()
    };
    let (request, url) = (&entry.request, masker.url(&entry.request.url));
    let query =
        |url: Url| url.query_pairs().map(|(name, value)| json!({"name": name, "value": value})).collect();
    let milliseconds = |from: Instant, to: Option<Instant>| to.map_or(0, |to| (to - from).as_millis() as u64);
    let wait = milliseconds(entry.started, entry.answered.or(entry.ended));
    let receive = entry.answered.map_or(0, |answered| milliseconds(answered, entry.ended));
    let started = SystemTime::now() - entry.started.elapsed();
    let mut record = json!({
        "startedDateTime": humantime::format_rfc3339_millis(started).to_string(),
        "time": wait + receive,
        "request": {
            "method": request.method, "url": url, "httpVersion": "", "cookies": [], "headers": headers(&request.headers),
            "queryString": Url::parse(&url).map_or(json!([]), query), "headersSize": UNKNOWN, "bodySize": UNKNOWN,
        },
        "response": {
            "status": entry.status.unwrap_or_default(), "statusText": "", "httpVersion": "", "cookies": [],
            "headers": headers(&entry.response_headers), "content": {"size": entry.size, "mimeType": entry.mime},
            "redirectURL": masker.url(entry.response_header("location").unwrap_or_default()),
            "headersSize": UNKNOWN, "bodySize": UNKNOWN,
        },
        "cache": {},
        "timings": {"send": 0, "wait": wait, "receive": receive},
        "_resourceType": request.kind,
    });
    if request.has_body {
        let text = masker.body(request.body.as_deref().unwrap_or_default());
        record["request"]["postData"] =
            json!({"mimeType": header(&request.headers, "content-type").unwrap_or_default(), "text": text});
    }
    if let Some(failure) = &entry.failure {
        record["response"]["_error"] = failure.as_str().into();
    }
    record
}

pub struct Har {
    pub entries: Vec<Value>,
    /// How many requests the log no longer holds.
    pub dropped: u64,
}

/// Has the bodies that are text, as far as the browser still holds them.
pub async fn har(tab: &TabState, page: &dyn Page, filter: Option<&str>, this_page: bool) -> Har {
    let filter = filter.unwrap_or_default().trim().to_lowercase();
    let (masker, dropped) = tab.read(|facts| (facts.masker.clone(), facts.network.dropped()));
    let mut records: Vec<_> = tab.read(|facts| {
        let record = |one: &Entry| {
            let is_last_hop =
                facts.network.by_protocol_id(&one.request.id).is_some_and(|last| last.number == one.number);
            let is_media = matches!(one.request.kind.as_str(), "image" | "font" | "media");
            let sent = one.request.has_body && one.request.body.is_none();
            let got = is_last_hop
                && !one.is_masked
                && one.ended.is_some()
                && !is_media
                && (1..=MAX_BODY_BYTES).contains(&one.size);
            (entry(one, &masker), one.request.id.clone(), sent, got.then(|| charset(&one.response_headers)))
        };
        let start = if this_page { facts.network.before_page } else { 0 };
        facts
            .network
            .entries()
            .filter(|one| one.number > start && matches(one, &masker, &filter))
            .map(record)
            .collect()
    });
    let mut room = ALL_BODIES_BYTES;
    let mut readable = |body: Payload| {
        let Payload::Text(text) = body else { return None };
        room = room.checked_sub(text.len())?;
        Some(Value::from(text))
    };
    let bodies = async {
        for (record, id, sent, got) in records.iter_mut().rev() {
            if *sent
                && let Some(text) = readable(
                    Payload::read(page.request_body(id).map_ok(ResponseBody::Bytes), None, &masker).await,
                )
            {
                record["request"]["postData"]["text"] = text;
            }
            if let Some(charset) = *got
                && let Some(text) = readable(Payload::read(page.response_body(id), charset, &masker).await)
            {
                record["response"]["content"]["text"] = text;
            }
        }
    };
    let _ = timeout_at(Instant::now() + 3 * TIMING.body_read, bodies).await;
    Har { entries: records.into_iter().map(|(record, ..)| record).collect(), dropped }
}
