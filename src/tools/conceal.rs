//! The one place where secrets are taken out of all that leaves jmcp: replies, resources and HAR files.
//!
//! Each struct is taken apart by name, so a new field cannot be added without a decision here.

use serde_json::Value;

use crate::content::search::Hit;
use crate::policy::secrets::Secrets;
use crate::render::{
    Change, ConsoleMessage, Data, Dialog, Element, Facts, Format, Node, Page, Reply, StepFacts,
};

pub(super) fn reply(secrets: &Secrets, mut reply: Reply) -> Reply {
    let Reply { text, format, facts, data, image: _ } = &mut reply;
    if secrets.is_empty() || *format == Format::OwnJson {
        return reply;
    }
    match (*format == Format::Json).then(|| serde_json::from_str(text).ok()).flatten() {
        Some(value) => *text = json(secrets, value).to_string(),
        None => each(secrets, [text]),
    }
    in_facts(secrets, facts);
    in_data(secrets, data);
    reply
}

pub(super) fn text(secrets: &Secrets, text: String) -> String {
    secrets.conceal(text)
}

pub(super) fn bytes(secrets: &Secrets, bytes: Vec<u8>) -> Vec<u8> {
    secrets.conceal_bytes(bytes)
}

pub(super) fn json(secrets: &Secrets, mut value: Value) -> Value {
    secrets.conceal_json(&mut value, false);
    value
}

fn each<'a>(secrets: &Secrets, texts: impl IntoIterator<Item = &'a mut String>) {
    texts.into_iter().for_each(|text| *text = secrets.conceal(std::mem::take(text)));
}

fn in_element(secrets: &Secrets, Element { reference: _, role: _, name }: &mut Element) {
    each(secrets, [name]);
}

fn in_facts(secrets: &Secrets, facts: &mut Facts) {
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
        downloads,
        steps,
    } = facts;
    target.iter_mut().chain(candidates).for_each(|element| in_element(secrets, element));
    each(
        secrets,
        changes.iter_mut().map(|Change { kind: _, reference: _, text }| text).chain(notes).chain(downloads),
    );
    if let Some(Page { tab_id: _, status: _, url, title }) = page {
        each(secrets, [url, title]);
    }
    if let Some(Dialog { tab_id: _, kind: _, message, default_text }) = dialog {
        each(secrets, [message, default_text]);
    }
    for StepFacts { tool: _, text, facts } in steps {
        each(secrets, [text]);
        in_facts(secrets, facts);
    }
}

fn in_data(secrets: &Secrets, data: &mut Data) {
    match data {
        Data::None => {}
        Data::Tree { nodes, next_offset: _ } => {
            for Node { depth: _, states: _, element, value, options } in nodes {
                in_element(secrets, element);
                each(secrets, options.iter_mut().chain([value]));
            }
        }
        Data::Markdown { text, next_offset: _ } => each(secrets, [text]),
        Data::Console(messages) => each(
            secrets,
            messages
                .iter_mut()
                .flat_map(|ConsoleMessage { level: _, uncaught: _, text, source }| [text, source]),
        ),
        Data::SearchResults(hits) => {
            each(secrets, hits.iter_mut().flat_map(|Hit { title, url, snippet }| [title, url, snippet]))
        }
    }
}
