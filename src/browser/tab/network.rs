//! A tab's requests, and which of them an action should wait for.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};

use tokio::time::Instant;

use crate::content::text::clip;
use crate::engine::{Headers, NetworkEvent, Request, RequestId, header, is_write};
use crate::policy::mask::Keystrokes;
use crate::timing::TIMING;

const MOST_MASKED: usize = 200;
const MAX_ENTRIES: usize = 1000;
const MOST_UNSENT: usize = 100;
const URL_CHARS: usize = 4000;
const HEADER_BYTES: usize = 8000;
/// Larger bodies are asked of the browser when they are wanted.
const KEPT_BODY_BYTES: usize = 4000;

pub struct Entry {
    /// What the agent calls it.
    pub number: u64,
    pub request: Request,
    pub status: Option<u16>,
    pub response_headers: Headers,
    pub mime: String,
    pub size: u64,
    pub failure: Option<String>,
    pub started: Instant,
    pub ended: Option<Instant>,
    /// It brought a top document.
    pub opens_page: bool,
    /// It was sent while a password was typed. What it carried is masked, and its answer is not to be shown.
    pub is_masked: bool,
    pub(super) cancelled: bool,
    pub answered: Option<Instant>,
    heard: Instant,
    shape: u64,
    /// The page made it while no action was under way.
    unprompted: bool,
    /// Whether its raw request and response headers have come.
    raw: [bool; 2],
}

impl Entry {
    /// Whether the page can show something new because of it.
    fn feeds_page(&self) -> bool {
        matches!(self.request.kind.as_str(), "fetch" | "xhr" | "script" | "stylesheet")
            && !self.request.for_worker
    }

    pub fn response_header(&self, wanted: &str) -> Option<&str> {
        header(&self.response_headers, wanted)
    }

    fn declared_length(&self) -> Option<u64> {
        self.response_header("content-length")?.parse().ok()
    }

    fn is_expected(&self, now: Instant) -> bool {
        let Some(answered) = self.answered else { return self.ended.is_none() };
        let complete = self.status == Some(204) || self.declared_length() == Some(self.size);
        let is_code = matches!(self.request.kind.as_str(), "script" | "stylesheet");
        let flowing = now - self.heard < TIMING.body_silence && now - answered < TIMING.body_flow;
        self.ended.is_none() && (is_code || (!complete && flowing && self.mime != "text/event-stream"))
    }

    pub fn is_write(&self) -> bool {
        is_write(&self.request.method)
    }

    pub fn has_failed(&self) -> bool {
        self.status.is_some_and(|status| status >= 400) || (self.failure.is_some() && !self.cancelled)
    }
}

#[derive(Default)]
pub struct NetworkLog {
    /// The addresses that were asked for while a password was typed, each with how it is shown.
    masked_urls: VecDeque<(String, String)>,
    entries: VecDeque<Entry>,
    /// How many there have ever been.
    pub total: u64,
    /// How many there had been before the top document's own.
    pub before_page: u64,
    /// Raw headers that came before their request.
    early: VecDeque<(RequestId, bool, Headers)>,
    /// The latest that the gate has refused. What the browser reports of them is jmcp's own answer.
    unsent: VecDeque<RequestId>,
}

impl NetworkLog {
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = &Entry> {
        self.entries.iter()
    }

    pub fn dropped(&self) -> u64 {
        self.total - self.entries.len() as u64
    }

    /// The last hop of that request.
    pub fn by_protocol_id(&self, id: &str) -> Option<&Entry> {
        self.entries.iter().rfind(|entry| entry.request.id == id)
    }

    /// A browser names a request that failed in the console, by then with the typing long over.
    pub fn mask_urls_in(&self, text: &mut String) {
        for (url, masked) in self.masked_urls.iter().rev() {
            if text.contains(url) {
                *text = text.replace(url, masked);
            }
        }
    }

    pub fn note_unsent(&mut self, id: RequestId) {
        self.unsent.drain(..self.unsent.len().saturating_sub(MOST_UNSENT));
        self.unsent.push_back(id);
    }

    pub fn apply(&mut self, event: NetworkEvent, acting: bool, keystrokes: Option<&Keystrokes>) {
        let now = Instant::now();
        let id = match &event {
            NetworkEvent::Request(request) => &request.id,
            NetworkEvent::Response { id, .. }
            | NetworkEvent::RawHeaders { id, .. }
            | NetworkEvent::Data { id, .. }
            | NetworkEvent::Finished { id }
            | NetworkEvent::Failed { id, .. } => id,
        };
        let entry = self.entries.iter_mut().rfind(|entry| entry.request.id == *id);
        let is_unsent = self.unsent.contains(id);
        match (event, entry) {
            (NetworkEvent::Response { status: 204, .. } | NetworkEvent::Failed { .. }, Some(entry))
                if is_unsent =>
            {
                (entry.failure, entry.cancelled, entry.ended) = (Some("not sent".into()), true, Some(now));
            }
            (NetworkEvent::Request(request), _) => self.push(request, acting, keystrokes),
            (NetworkEvent::RawHeaders { id, response, headers }, _) => {
                self.take_raw(id, response, bounded(headers))
            }
            (NetworkEvent::Response { status, headers, mime, .. }, Some(entry)) => {
                (entry.status, entry.mime, entry.answered, entry.heard) =
                    (Some(status), mime, Some(now), now);
                if !entry.raw[1] {
                    entry.response_headers = bounded(headers);
                }
            }
            (NetworkEvent::Data { bytes, .. }, Some(entry)) => {
                (entry.size, entry.heard) = (entry.size.saturating_add(bytes), now)
            }
            (NetworkEvent::Finished { .. }, Some(entry)) => entry.ended = Some(now),
            (NetworkEvent::Failed { reason, cancelled, .. }, Some(entry)) => {
                // Chromium calls a request aborted when its empty body is not read.
                entry.failure = (!cancelled || entry.status.is_none()).then_some(reason);
                (entry.cancelled, entry.ended) = (cancelled, Some(now));
            }
            (_, None) => {}
        }
    }

    fn push(&mut self, mut request: Request, acting: bool, keystrokes: Option<&Keystrokes>) {
        if request.url.starts_with("data:") && request.kind != "document" {
            return;
        }
        let shape = shape_of(&request.method, &request.url, request.body.as_deref());
        request.url = clip(&request.url, URL_CHARS).into();
        request.body.take_if(|body| body.len() > KEPT_BODY_BYTES);
        request.headers = bounded(request.headers);
        let unmasked = keystrokes.and_then(|keys| {
            let url = request.url.clone();
            keys.mask_request(&mut request).then_some(url)
        });
        let is_masked = unmasked.is_some();
        self.masked_urls.drain(..self.masked_urls.len().saturating_sub(MOST_MASKED));
        self.masked_urls.extend(unmasked.map(|url| (url, request.url.clone())));
        if self.entries.len() >= MAX_ENTRIES {
            self.entries.pop_front();
        }
        self.total += 1;
        let now = Instant::now();
        self.entries.push_back(Entry {
            number: self.total,
            request,
            status: None,
            response_headers: Headers::new(),
            mime: String::new(),
            size: 0,
            failure: None,
            started: now,
            ended: None,
            opens_page: false,
            is_masked,
            cancelled: false,
            answered: None,
            heard: now,
            shape,
            unprompted: !acting,
            raw: [false; 2],
        });
        for (id, response, headers) in std::mem::take(&mut self.early) {
            self.take_raw(id, response, headers);
        }
    }

    /// The nth raw headers of an id belong to its nth hop.
    fn take_raw(&mut self, id: RequestId, response: bool, mut headers: Headers) {
        let side = usize::from(response);
        match self.entries.iter_mut().find(|entry| entry.request.id == id && !entry.raw[side]) {
            Some(entry) => {
                entry.raw[side] = true;
                if entry.is_masked && !response {
                    Keystrokes::mask_headers(&mut headers);
                }
                *(if response { &mut entry.response_headers } else { &mut entry.request.headers }) = headers;
            }
            None => {
                self.early.drain(..self.early.len().saturating_sub(16));
                self.early.push_back((id, response, headers));
            }
        }
    }

    /// The requests of a page that has been left report no end.
    pub fn leave_page(&mut self, new_document: Option<&str>) {
        // The first of its hops, if it was redirected.
        let own = self.entries.iter_mut().find(|entry| {
            Some(&*entry.request.id) == new_document
                && entry.number > self.before_page + u64::from(entry.opens_page)
        });
        self.before_page = own.map_or(self.total, |entry| {
            entry.opens_page = true;
            entry.number - 1
        });
        let left = self
            .entries
            .iter_mut()
            .filter(|entry| entry.ended.is_none() && Some(&*entry.request.id) != new_document);
        left.for_each(|entry| (entry.ended, entry.cancelled) = (Some(Instant::now()), true));
    }

    /// What the page has asked for since there were `total` requests at time `at`, polling aside.
    pub fn since(&self, total: u64, at: Instant) -> impl Iterator<Item = &Entry> {
        let new = self.entries.iter().filter(move |entry| entry.number > total && entry.feeds_page());
        new.filter(move |entry| !self.is_routine(entry, at))
    }

    /// The documents that have been asked for since there were `total` requests.
    pub fn documents_since(&self, total: u64) -> impl DoubleEndedIterator<Item = &Entry> {
        self.entries.iter().filter(move |entry| entry.number > total && entry.request.kind == "document")
    }

    /// Whether the page has asked for anything at all since then, polling aside.
    pub fn any_since(&self, total: u64, at: Instant) -> bool {
        self.entries.iter().any(|entry| entry.number > total && !self.is_routine(entry, at))
    }

    /// When the last of [`Self::since`], or of the documents asked for since then, came in.
    pub fn last_answer(&self, total: u64, at: Instant) -> Option<Instant> {
        self.documents_since(total).chain(self.since(total, at)).filter_map(|entry| entry.ended).max()
    }

    /// Those of [`Self::since`] whose answer is still to come.
    pub fn expected(&self, total: u64, at: Instant) -> impl Iterator<Item = &Entry> {
        self.open(Some((total, at)))
    }

    /// The same. With `None`, those that any action has started.
    pub(super) fn open(&self, since: Option<(u64, Instant)>) -> impl Iterator<Item = &Entry> {
        let now = Instant::now();
        let open = self.entries.iter().filter(move |entry| entry.feeds_page() && entry.is_expected(now));
        open.filter(move |entry| match since {
            Some((total, at)) => entry.number > total && !self.is_routine(entry, at),
            None => !entry.unprompted,
        })
    }

    /// The new requests that the page reads piece by piece, as it does a chat's answer. An `EventSource` never ends.
    pub fn streaming(&self, total: u64) -> impl Iterator<Item = &Entry> {
        let open = |entry: &&Entry| {
            entry.ended.is_none() && entry.answered.is_some() && entry.declared_length().is_none()
        };
        self.entries
            .iter()
            .filter(move |entry| {
                entry.number > total
                    && entry.size > 0
                    && matches!(entry.request.kind.as_str(), "fetch" | "xhr")
            })
            .filter(open)
    }

    /// Whether the page has made such a request before while no action was under way, as it does a heartbeat.
    pub fn is_background(&self, entry: &Entry) -> bool {
        let is_like = |earlier: &Entry| earlier.shape == entry.shape && earlier.number < entry.number;
        entry.unprompted && self.entries.iter().any(|earlier| earlier.unprompted && is_like(earlier))
    }

    /// Whether the page would have made this request without the action at time `at`.
    fn is_routine(&self, entry: &Entry, at: Instant) -> bool {
        let (mut repeats, mut unprompted) = (0, 0);
        for earlier in self
            .entries
            .iter()
            .filter(|earlier| earlier.shape == entry.shape && earlier.number < entry.number)
        {
            if earlier.started >= at {
                repeats += usize::from(earlier.ended.is_some_and(|ended| ended <= entry.started));
            } else if earlier.ended.is_none_or(|ended| ended > at)
                && earlier.answered.is_none_or(|answered| answered > at)
            {
                unprompted += 2;
            } else {
                unprompted += usize::from(earlier.unprompted);
            }
        }
        let is_data = matches!(entry.request.kind.as_str(), "fetch" | "xhr");
        is_data && (repeats >= 3 || (unprompted >= 2 && entry.started > at + TIMING.prompt_request))
    }
}

/// Equal for requests that differ only in counters and timestamps.
pub(super) fn shape_of(method: &str, url: &str, body: Option<&str>) -> u64 {
    let mut hasher = DefaultHasher::new();
    let bytes = [method, url].into_iter().chain(body).flat_map(|part| part.bytes().take(2000));
    bytes.filter(|byte| !byte.is_ascii_digit()).for_each(|byte| byte.hash(&mut hasher));
    hasher.finish()
}

fn bounded(headers: Headers) -> Headers {
    let mut room = HEADER_BYTES;
    let clipped =
        headers.into_iter().map(|(name, value)| (name, clip(&value, HEADER_BYTES / 4).into_owned()));
    clipped
        .filter(|(name, value)| room.checked_sub(name.len() + value.len()).map(|left| room = left).is_some())
        .collect()
}
