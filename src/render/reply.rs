//! What a front gets for a call: the text for a model, and beside it the same facts for a program.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Data;
use crate::browser::outcome::{Note, Verdict};
use crate::browser::tab::{DownloadFate, PageInfo, SideEvent, Untold};
use crate::content::text::clip;
use crate::content::tree::{ChangeKind, Label};
use crate::error::{Error, ErrorKind};

/// An element's name may be all of a long text.
const NAME_CHARS: usize = 300;

#[derive(Debug, Default)]
pub struct Reply {
    /// The answer, or what went wrong.
    pub text: String,
    pub format: Format,
    pub facts: Facts,
    pub data: Data,
    /// The bytes and their MIME type.
    pub image: Option<(Vec<u8>, &'static str)>,
    /// The guard's question that the call has ended with, for a front that can put it to a person. Never for the agent.
    pub question: Option<Box<crate::policy::guards::Question>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Format {
    #[default]
    Text,
    Json,
    /// JSON about jmcp itself. An MCP client gets it as `structuredContent` too.
    OwnJson,
}

/// What `--json` prints beside `text` or `error`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Facts {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// Set exactly if the reply is an error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<ErrorKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<Element>,
    pub changes: Vec<Change>,
    pub notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<Page>,
    /// The elements that an error offers: other matches, the nearest names, or a cover and its controls.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<Element>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialog: Option<Dialog>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handoff: Option<Handoff>,
    /// A guard's question that is open.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval: Option<Handoff>,
    /// The ids of the tabs that the action opened.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub new_tabs: Vec<String>,
    /// Where its downloads were saved.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub downloads: Vec<String>,
    /// The steps of a batch that ran.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<StepFacts>,
    /// The numbers of those that did not, from 1.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps_not_run: Vec<usize>,
}

/// What a person has just been asked, and where they can do it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Handoff {
    pub link: String,
    pub message: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StepFacts {
    pub tool: String,
    pub text: String,
    #[serde(flatten)]
    pub facts: Facts,
}

/// An element of a page.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Element {
    /// Such as `e3`. Only what can be acted on has one.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// Its ARIA role. Empty for plain text.
    pub role: String,
    /// Its accessible name, or its text.
    pub name: String,
}

/// A line of the tree that an action changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Change {
    /// What became of it.
    pub kind: ChangeKind,
    /// The line as the tree prints it.
    pub text: String,
    /// Its ref, if it can be acted on.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
}

/// The page that a tab shows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Page {
    /// Such as `t1`.
    pub tab_id: String,
    /// Its address, with passwords masked.
    pub url: String,
    /// Its title.
    pub title: String,
    /// The HTTP status that it came with.
    pub status: Option<u16>,
}

/// A dialog that holds a tab until it is answered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Dialog {
    /// The tab in which to answer it.
    pub tab_id: String,
    /// `alert`, `confirm`, `prompt` or `beforeunload`.
    pub kind: String,
    /// What it says.
    pub message: String,
    /// The text that a prompt starts with.
    pub default_text: String,
}

impl Reply {
    pub fn text(text: String) -> Self {
        Self { text, ..Self::default() }
    }

    pub fn json(value: &Value) -> Self {
        Self { format: Format::Json, ..Self::text(value.to_string()) }
    }

    pub(super) fn with_data(self, data: Data) -> Self {
        Self { data, ..self }
    }

    pub(super) fn with_verdict(mut self, verdict: Verdict) -> Self {
        self.facts.verdict = Some(verdict);
        self
    }

    pub(super) fn on_page(mut self, page: &PageInfo) -> Self {
        self.facts.page = Some(page.into());
        self
    }

    pub(super) fn with_notes(mut self, notes: &[Note]) -> Self {
        self.facts.notes = notes.iter().map(super::notes::note).collect();
        self
    }

    /// Tells of the downloads that have ended since the answer was made. One that was not kept is a failure.
    pub fn add_downloads(&mut self, untold: Vec<Untold>) {
        for event in untold {
            let Untold::Event(SideEvent::Download { name, fate, began }) = event else { continue };
            match &fate {
                DownloadFate::Saved { path, .. } => self.facts.downloads.push(path.to_string_lossy().into()),
                DownloadFate::OnBrowsersMachine => {}
                DownloadFate::NotKept(_) | DownloadFate::Failed => self.facts.kind = Some(ErrorKind::File),
            }
            let note = super::notes::note(&Note::Side(SideEvent::Download { name, fate, began }));
            if self.format == Format::Text {
                self.text += &format!("\n{note}");
            }
            self.facts.notes.push(note);
        }
    }

    pub fn is_error(&self) -> bool {
        self.facts.kind.is_some()
    }
}

/// For what goes wrong in a front, before or after the call.
impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        Self {
            facts: Facts { kind: Some(error.kind()), ..Facts::default() },
            ..Self::text(error.to_string())
        }
    }
}

pub(super) fn ref_name(number: u64) -> String {
    format!("e{number}")
}

impl From<&Label> for Element {
    fn from(label: &Label) -> Self {
        Self {
            reference: label.reference.map(ref_name),
            role: label.role.to_string(),
            name: clip(&label.name, NAME_CHARS).into(),
        }
    }
}

impl From<&PageInfo> for Page {
    fn from(page: &PageInfo) -> Self {
        let PageInfo { tab_id, url, title, status } = page.clone();
        Self { tab_id, url, title: clip(&title, NAME_CHARS).into(), status }
    }
}
