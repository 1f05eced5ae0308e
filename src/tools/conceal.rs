//! The one place where secrets and unseen characters are taken out of all that leaves jmcp: replies, resources and saved files.
//!
//! Each struct is taken apart by name, so a new field cannot be added without a decision here.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Value, json};

use crate::browser::read::{Link, Request, Stats};
use crate::browser::{Options, Session, TabEntry};
use crate::content::search::Hit;
use crate::content::unseen;
use crate::flow::for_each_text;
use crate::policy::mask::Masker;
use crate::policy::secrets::Secrets;
use crate::render::*;

/// Changes a text so that it hides something.
type Hide<'a> = &'a dyn Fn(String) -> String;

/// Comes first, since a secret with an override in it would not be found, and would be whole once that is dropped.
fn printable(mut reply: Reply) -> Reply {
    let Reply { text, format, facts, data, .. } = &mut reply;
    each(if *format == Format::Text { &unseen::printable } else { &unseen::printable_json }, [text]);
    in_facts(&unseen::printable, facts);
    // A program that asks for a body or a script's value needs it as it is.
    if !matches!(data, Data::Script(_) | Data::Request(_)) {
        in_data(&unseen::printable, |value| value, data);
    }
    reply
}

pub(super) fn reply(secrets: &Secrets, reply: Reply) -> Reply {
    let reply = printable(reply);
    if secrets.is_empty() {
        reply
    } else {
        in_reply(&|text| secrets.conceal(text), |value| json(secrets, value), reply)
    }
}

/// For what a person has typed.
pub(super) fn typed(masker: &Masker, reply: Reply) -> Reply {
    let in_json = |value| typed_in_json(masker, value);
    if masker.has_passwords() { in_reply(&|text| masker.text(&text), in_json, reply) } else { reply }
}

fn in_reply(hide: Hide<'_>, in_json: impl Fn(Value) -> Value, mut reply: Reply) -> Reply {
    let Reply { text, format, facts, data, image: _, question: _ } = &mut reply;
    if *format == Format::OwnJson {
        return reply;
    }
    match ((*format == Format::Json).then(|| serde_json::from_str(text).ok()).flatten(), &facts.handoff) {
        (Some(value), _) => *text = in_json(value).to_string(),
        // A short secret may be part of a link's key by chance.
        (None, Some(Handoff { link, .. })) => {
            *text = text.split(link).map(|part| hide(part.into())).collect::<Vec<_>>().join(link)
        }
        (None, None) => each(hide, [text]),
    }
    in_facts(hide, facts);
    in_data(hide, in_json, data);
    reply
}

/// For what leaves jmcp other than in a reply. It hides the secrets, and what people have typed in the session so far.
#[derive(Clone)]
pub(super) struct Concealer {
    secrets: Arc<Secrets>,
    typed: Masker,
}

impl Concealer {
    pub fn new(options: &Options, session: &Session) -> Self {
        Self { secrets: options.secrets.now(), typed: session.typed.lock().masker.clone() }
    }

    pub fn text(&self, text: String) -> String {
        let text = self.secrets.conceal(unseen::printable(text));
        if self.typed.has_passwords() { self.typed.text(&text) } else { text }
    }

    pub fn bytes(&self, bytes: Vec<u8>) -> Vec<u8> {
        let bytes = self.secrets.conceal_bytes(bytes);
        if self.typed.has_passwords() { self.typed.bytes(&bytes) } else { bytes }
    }

    pub fn json(&self, value: Value) -> Value {
        typed_in_json(&self.typed, json(&self.secrets, value))
    }

    pub fn reply(&self, shown: Reply) -> Reply {
        typed(&self.typed, reply(&self.secrets, shown))
    }
}

fn json(secrets: &Secrets, mut value: Value) -> Value {
    secrets.conceal_json(&mut value, false);
    value
}

fn typed_in_json(masker: &Masker, mut value: Value) -> Value {
    for_each_text(&mut value, &mut |text| *text = masker.text(text));
    value
}

fn each<'a>(hide: Hide<'_>, texts: impl IntoIterator<Item = &'a mut String>) {
    texts.into_iter().for_each(|text| *text = hide(std::mem::take(text)));
}

fn in_element(hide: Hide<'_>, Element { reference: _, role: _, name }: &mut Element) {
    each(hide, [name]);
}

fn in_facts(hide: Hide<'_>, facts: &mut Facts) {
    let Facts {
        verdict: _,
        kind: _,
        new_tabs: _,
        steps_not_run: _,
        target,
        changes,
        notes,
        page,
        candidates,
        dialog,
        handoff,
        // Its link must stay whole, and its message was concealed when it was made.
        approval: _,
        downloads,
        steps,
    } = facts;
    target.iter_mut().chain(candidates).for_each(|element| in_element(hide, element));
    each(
        hide,
        changes.iter_mut().map(|Change { kind: _, reference: _, text }| text).chain(notes).chain(downloads),
    );
    if let Some(Page { tab_id: _, status: _, url, title }) = page {
        each(hide, [url, title]);
    }
    if let Some(Dialog { tab_id: _, kind: _, message, default_text }) = dialog {
        each(hide, [message, default_text]);
    }
    each(hide, handoff.iter_mut().map(|Handoff { link: _, message }| message));
    for StepFacts { tool: _, text, facts } in steps {
        each(hide, [text]);
        in_facts(hide, facts);
    }
}

fn in_map(hide: Hide<'_>, map: &mut BTreeMap<String, String>) {
    *map = std::mem::take(map).into_iter().map(|(name, value)| (hide(name), hide(value))).collect();
}

fn in_path(hide: Hide<'_>, path: &mut PathBuf) {
    let shown = hide(path.to_string_lossy().into());
    if shown != path.to_string_lossy() {
        *path = shown.into();
    }
}

fn in_request(hide: Hide<'_>, request: &mut Request) {
    let Request { id: _, status: _, kind: _, size: _, milliseconds: _, new_page: _, method, url, error } =
        request;
    each(hide, [method, url].into_iter().chain(error));
}

fn in_data(hide: Hide<'_>, in_json: impl Fn(Value) -> Value, data: &mut Data) {
    match data {
        Data::None | Data::Script(None) => {}
        Data::Script(Some(value)) => *value = in_json(json!({"result": value}))["result"].take(),
        Data::Rows(Rows {
            count: _,
            complete: _,
            paused: _,
            columns,
            rows,
            stopped,
            candidates,
            left_out,
            saved_to,
        }) => {
            each(hide, columns.iter_mut().chain(stopped).chain(candidates).chain(left_out));
            rows.iter_mut().for_each(|row| in_map(hide, row));
            saved_to.iter_mut().for_each(|path| in_path(hide, path));
        }
        Data::Links(links) => each(hide, links.iter_mut().flat_map(|Link { url, text }| [url, text])),
        Data::Requests(requests) => requests.iter_mut().for_each(|request| in_request(hide, request)),
        Data::Request(detail) => {
            let RequestDetail { request, request_headers, response_headers, request_body, response_body } =
                detail;
            in_request(hide, request);
            [request_headers, response_headers].into_iter().for_each(|headers| in_map(hide, headers));
            each(hide, request_body.iter_mut().chain(response_body));
        }
        Data::Cookies(cookies) => {
            for Cookie {
                expires: _,
                http_only: _,
                secure: _,
                same_site: _,
                name,
                domain,
                path,
                partition_key,
            } in cookies
            {
                each(hide, [name, domain, path].into_iter().chain(partition_key));
            }
        }
        Data::Saved(SavedFile { path, left_out }) => {
            in_path(hide, path);
            each(hide, left_out);
        }
        Data::Tabs(tabs) => each(
            hide,
            tabs.iter_mut().flat_map(|TabEntry { tab_id: _, current: _, url, title }| [url, title]),
        ),
        Data::Stats(Stats { tab_id: _, refs_count: _, url, visited_urls }) => {
            each(hide, visited_urls.iter_mut().chain([url]))
        }
        Data::Tree { nodes, next_offset: _ } => {
            for Node { depth: _, states: _, element, value, options } in nodes {
                in_element(hide, element);
                each(hide, options.iter_mut().chain([value]));
            }
        }
        Data::Markdown { text, next_offset: _ } => each(hide, [text]),
        Data::Crawl { crawled, text, next_offset: _ } => {
            let Crawled {
                forbidden: _,
                pages,
                failed,
                partial,
                unused_lists,
                not_reached,
                not_followed,
                not_sent,
                saved_to,
                passages,
            } = &mut **crawled;
            each(hide, pages.iter_mut().flat_map(|Page { tab_id: _, status: _, url, title }| [url, title]));
            let failures = failed.iter_mut().chain(partial).chain(unused_lists);
            each(hide, failures.flat_map(|FailedUrl { status: _, url, reason }| [url, reason]));
            each(
                hide,
                not_reached.iter_mut().chain(not_followed).chain(not_sent).chain(passages).chain([text]),
            );
            saved_to.iter_mut().for_each(|path| in_path(hide, path));
        }
        Data::Console(messages) => each(
            hide,
            messages
                .iter_mut()
                .flat_map(|ConsoleMessage { level: _, uncaught: _, text, source }| [text, source]),
        ),
        Data::SearchResults(hits) => {
            each(hide, hits.iter_mut().flat_map(|Hit { title, url, snippet }| [title, url, snippet]))
        }
    }
}
