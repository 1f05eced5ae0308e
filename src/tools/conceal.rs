//! The one place where secrets are taken out of all that leaves jmcp: replies, resources and HAR files.
//!
//! Each struct is taken apart by name, so a new field cannot be added without a decision here.

use serde_json::Value;

use crate::content::search::Hit;
use crate::flow::for_each_text;
use crate::policy::mask::Masker;
use crate::policy::secrets::Secrets;
use crate::render::{
    Change, ConsoleMessage, Data, Dialog, Element, Facts, Format, Handoff, Node, Page, Reply, StepFacts,
};

/// Changes a text so that it hides something.
type Hide<'a> = &'a dyn Fn(String) -> String;

pub(super) fn reply(secrets: &Secrets, reply: Reply) -> Reply {
    if secrets.is_empty() {
        reply
    } else {
        in_reply(&|text| secrets.conceal(text), |value| json(secrets, value), reply)
    }
}

/// For what a person has typed.
pub(super) fn typed(masker: &Masker, reply: Reply) -> Reply {
    let in_json = |mut value| {
        for_each_text(&mut value, &mut |text| *text = masker.text(text));
        value
    };
    if masker.has_passwords() { in_reply(&|text| masker.text(&text), in_json, reply) } else { reply }
}

fn in_reply(hide: Hide<'_>, in_json: impl Fn(Value) -> Value, mut reply: Reply) -> Reply {
    let Reply { text, format, facts, data, image: _ } = &mut reply;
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
    in_data(hide, data);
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

fn in_data(hide: Hide<'_>, data: &mut Data) {
    match data {
        Data::None => {}
        Data::Tree { nodes, next_offset: _ } => {
            for Node { depth: _, states: _, element, value, options } in nodes {
                in_element(hide, element);
                each(hide, options.iter_mut().chain([value]));
            }
        }
        Data::Markdown { text, next_offset: _ } => each(hide, [text]),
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
