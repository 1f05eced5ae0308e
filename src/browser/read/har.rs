//! The request log as HAR 1.2, masked as it is for the agent.

use std::path::Path;
use std::time::SystemTime;

use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};
use url::Url;

use super::requests::{BODY_PATIENCE, matches};
use crate::browser::network::Entry;
use crate::browser::{Answer, Tab};
use crate::engine::Headers;
use crate::error::Result;
use crate::policy::files::Files;
use crate::policy::mask::Masker;

const MAX_BODY_BYTES: u64 = 1 << 20;
const ALL_BODIES_BYTES: usize = 32 << 20;
/// HAR's word for a figure that is not known.
const UNKNOWN: i32 = -1;

fn header<'a>(headers: &'a Headers, wanted: &str) -> &'a str {
    headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map_or("", |(_, value)| value)
}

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
            "redirectURL": masker.url(header(&entry.response_headers, "location")),
            "headersSize": UNKNOWN, "bodySize": UNKNOWN,
        },
        "cache": {},
        "timings": {"send": 0, "wait": wait, "receive": receive},
        "_resourceType": request.kind,
    });
    if request.has_body {
        let text = masker.body(request.body.as_deref().unwrap_or_default());
        record["request"]["postData"] =
            json!({"mimeType": header(&request.headers, "content-type"), "text": text});
    }
    if let Some(failure) = &entry.failure {
        record["response"]["_error"] = failure.as_str().into();
    }
    record
}

impl Tab {
    /// Has the bodies that are text, as far as the browser still holds them.
    pub async fn save_har(&self, filter: Option<&str>, path: &Path) -> Result<Answer> {
        let filter = filter.unwrap_or_default().trim().to_lowercase();
        let (masker, dropped) = self.live.read(|state| (state.masker.clone(), state.network.dropped()));
        let mut records: Vec<_> = self.live.read(|state| {
            let record = |one: &Entry| {
                let is_last_hop = state
                    .network
                    .by_protocol_id(&one.request.id)
                    .is_some_and(|last| last.number == one.number);
                let is_media = matches!(one.request.kind.as_str(), "image" | "font" | "media");
                let sent = one.request.has_body && one.request.body.is_none();
                let got = is_last_hop
                    && one.ended.is_some()
                    && !is_media
                    && (1..=MAX_BODY_BYTES).contains(&one.size);
                (entry(one, &masker), one.request.id.clone(), sent, got)
            };
            state.network.entries().filter(|one| matches(one, &masker, &filter)).map(record).collect()
        });
        let (page, mut room) = (self.page().await?, ALL_BODIES_BYTES);
        let mut readable = |body: Result<Vec<u8>>| {
            let text = String::from_utf8(body.ok()?).ok().filter(|text| !text.contains('\0'))?;
            room = room.checked_sub(text.len())?;
            Some(Value::from(masker.body(&text)))
        };
        let bodies = async {
            for (record, id, sent, got) in records.iter_mut().rev() {
                if *sent && let Some(text) = readable(page.request_body(id).await) {
                    record["request"]["postData"]["text"] = text;
                }
                if *got && let Some(text) = readable(page.response_body(id).await) {
                    record["response"]["content"]["text"] = text;
                }
            }
        };
        let _ = timeout_at(Instant::now() + 3 * BODY_PATIENCE, bodies).await;
        let count = records.len();
        let mut entries: Value = records.into_iter().map(|(record, ..)| record).collect();
        self.options().secrets.conceal_json(&mut entries, false);
        let creator = json!({"name": "jmcp", "version": env!("CARGO_PKG_VERSION")});
        let text = json!({"log": {"version": "1.2", "creator": creator, "entries": entries}}).to_string();
        Files::write(path, text.as_bytes())?;
        Ok(json!({"saved_to": path.to_string_lossy(), "size_bytes": text.len(), "entries": count, "dropped": dropped}).into())
    }
}
