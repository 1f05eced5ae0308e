//! A session's steps that worked. It stays in memory, and holds what was typed as it was typed.

use std::collections::{BTreeMap, VecDeque};

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

use super::{Dialog, Identity, Step, commits};
use crate::content::tree::new_texts::{NewText, TextKind};
use crate::content::tree::signature::Signature;
use crate::engine::is_write;

pub const MOST_ENTRIES: usize = 1000;
const MOST_BYTES: usize = 4 << 20;

/// The part of a URL that says which page it is: its path, and a fragment that is a route.
pub fn route_of(url: &str) -> String {
    let Ok(url) = url::Url::parse(url) else { return String::new() };
    let path = if url.cannot_be_a_base() { url.scheme() } else { url.path() };
    let route = url.fragment().filter(|fragment| fragment.starts_with(['/', '!']));
    let route = route.map(|route| format!("#{}", route.split('?').next().unwrap_or_default()));
    percent_decode_str(&format!("{path}{}", route.unwrap_or_default())).decode_utf8_lossy().into()
}

/// What a step was aimed at.
#[derive(Clone, Debug)]
pub enum Spot {
    /// With the words by which the call chose among several, if any.
    Seen(Box<Signature>, Option<String>),
    /// The element has no line, and the call gave this.
    Selector(String),
    Unknown,
}

/// What a step led to, in the page's own words.
#[derive(Clone, Debug, Default)]
pub struct Observed {
    /// The route of the page that it came to.
    pub page: Option<String>,
    pub status: Option<u16>,
    /// The method and route of each request to the page's own site that has not failed.
    pub requests: Vec<(String, String)>,
    pub texts: Vec<NewText>,
    /// The page's first headings, or the lines that have the text which was waited for.
    pub shown: Vec<String>,
    /// The texts that are nowhere on the page any more.
    pub gone_texts: Vec<String>,
    pub closed_dialog: Option<String>,
    /// Where its target stood, and whether that has gone.
    pub was_in_dialog: bool,
    pub has_lost_target: bool,
    pub is_new_page: bool,
    pub has_changed: bool,
    pub has_closed_tab: bool,
    pub has_download: bool,
    pub is_complete: bool,
}

impl Observed {
    pub fn has_write(&self) -> bool {
        self.requests.iter().any(|(method, _)| is_write(method))
    }
}

/// A call that worked.
#[derive(Clone, Debug, Default)]
pub struct Done {
    pub tool: &'static str,
    pub args: Map<String, Value>,
    pub target: Option<Spot>,
    pub to: Option<Spot>,
    /// Its text went into a field for a password, a card or a one-time code.
    pub is_secret: bool,
    pub dialogs: Vec<Dialog>,
    pub observed: Observed,
}

#[derive(Clone, Debug)]
pub enum Record {
    Done(Box<Done>),
    /// A flow's own step with its index, kept as its file has it.
    Replayed(usize, Box<Step>),
    /// One whose input was sent, with what came of it instead. It is dropped if it is done again.
    Differed(usize, Box<Step>, Box<Observed>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub tab: String,
    pub opener: Option<String>,
    /// Where the tab was before.
    pub url: String,
    /// The tab that the step opened.
    pub popup: Option<String>,
    pub record: Record,
}

#[derive(Clone, Default)]
pub struct Journal {
    /// Each with its rough size.
    entries: VecDeque<(Entry, usize)>,
    /// How many of the first steps there was no room for.
    pub dropped: usize,
    /// How many scripts were run. They are no steps, and may have changed the page.
    pub scripts: usize,
    /// The flow that its steps were last saved as, or come from.
    pub flow: Option<Identity>,
    /// That flow's run has stopped, so what follows mends it.
    pub is_mending: bool,
    /// The variables of the flows that were replayed: the default of each, and its value in the run.
    pub vars: BTreeMap<String, (Option<String>, String)>,
}

impl Entry {
    fn bytes(&self) -> usize {
        let Record::Done(done) = &self.record else { return self.url.len() };
        let lookalikes =
            |spot: &Spot| if let Spot::Seen(signature, _) = spot { signature.lookalikes.len() } else { 0 };
        let lookalikes: usize = done.target.iter().chain(&done.to).map(lookalikes).sum();
        let texts: usize = done
            .observed
            .texts
            .iter()
            .map(|new| &new.text)
            .chain(&done.observed.shown)
            .map(String::len)
            .sum();
        let args = serde_json::json!(done.args).to_string().len();
        self.url.len() + lookalikes * 4 * size_of::<usize>() + args + texts
    }
}

impl Journal {
    pub fn push(&mut self, entry: Entry) {
        let bytes = entry.bytes();
        self.entries.push_back((entry, bytes));
        while self.entries.len() > MOST_ENTRIES
            || self.entries.iter().map(|(_, bytes)| bytes).sum::<usize>() > MOST_BYTES
        {
            self.entries.pop_front();
            self.dropped += 1;
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().map(|(entry, _)| entry)
    }

    /// What the last step led to, if that was done by hand in this tab.
    pub fn last_observed(&mut self, tab: &str) -> Option<&mut Observed> {
        match self.entries.back_mut().filter(|(entry, _)| entry.tab == tab)? {
            (Entry { record: Record::Done(done), .. }, _) => Some(&mut done.observed),
            _ => None,
        }
    }

    /// Whether the last step is a press that has only a text or only a write so far. A page may hold its write back
    /// so that it can be undone, or get its result in a queue.
    pub fn awaits_outcome(&self) -> bool {
        let Some((Entry { record: Record::Done(done), .. }, _)) = self.entries.back() else { return false };
        let seen = &done.observed;
        let has_text = seen.texts.iter().any(|new| {
            new.kind != TextKind::Name && !new.is_unsteady && new.text.contains(char::is_alphanumeric)
        });
        commits(done.tool, &done.args)
            && seen.page.is_none()
            && if seen.has_write() { !has_text } else { has_text && seen.requests.is_empty() }
    }

    /// Forgets a flow's steps from this index on, which are about to run again.
    pub fn forget_from(&mut self, from: usize) {
        self.entries.retain(
            |(entry, _)| !matches!(entry.record, Record::Replayed(at, _) | Record::Differed(at, ..) if at >= from),
        );
    }

    /// Adds a key to the password that the last step typed. False if that typed none.
    pub fn extend_password(&mut self, tab: &str, key: &str) -> bool {
        let last = self.entries.back_mut().filter(|(entry, _)| entry.tab == tab);
        let Some((Entry { record: Record::Done(done), .. }, _)) = last else { return false };
        let Some(Value::String(text)) = done.args.get_mut("text").filter(|_| done.is_secret) else {
            return false;
        };
        text.push_str(key);
        true
    }

    /// For a dialog that opened after its step had been answered.
    pub fn add_dialog(&mut self, tab: &str, dialog: Dialog) {
        match self.entries.iter_mut().rfind(|(entry, _)| entry.tab == tab).map(|(entry, _)| &mut entry.record)
        {
            Some(Record::Done(done)) => done.dialogs.push(dialog),
            Some(Record::Replayed(_, step) | Record::Differed(_, step, _)) => {
                step.dialogs.push(Dialog { message: None, ..dialog })
            }
            None => {}
        }
    }
}
