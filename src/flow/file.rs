//! The flow file. Format 1 is a stored format: later releases may add to it, and must read it as it is.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Recorded, recorder, template};
use crate::content::saved_text;
use crate::content::tree::description::Description;

pub const FORMAT: u64 = 1;
/// The tools that are about the session, and need no tab.
pub(super) const SETTINGS: [&str; 3] = ["emulate", "route", "state"];
const MOST_STEPS: usize = 5000;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Flow {
    pub format: u64,
    /// Stays the same when the flow is mended, so that a file of results knows its flow.
    #[serde(default)]
    pub id: Option<String>,
    /// Each variable's default. One without must be given.
    #[serde(default)]
    pub vars: BTreeMap<String, Option<String>>,
    pub steps: Vec<Step>,
    /// It was read from a recording of Chrome's DevTools.
    #[serde(skip)]
    pub is_imported: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    pub tool: String,
    /// A remark for people.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// It is passed over while its target is not there.
    #[serde(default, skip_serializing_if = "is_default")]
    pub optional: bool,
    /// Tabs are numbered as the flow comes to them. Absent is the first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tab: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<Description<String>>,
    /// Where a drag ends.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<Description<String>>,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub args: Map<String, Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dialogs: Vec<Dialog>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub expect: Expect<String>,
    /// Only a step of an imported recording has it, and no file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recorded: Option<Recorded>,
}

/// One that a step opens, and its answer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dialog {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    pub accept: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

/// What must hold after a step. `T` is how texts are written: as in a file, or ready to match.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, bound(deserialize = "T: Deserialize<'de> + Default"))]
pub struct Expect<T> {
    /// The path that the tab has come to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<T>,
    /// The error status of a page that had one. Otherwise such a page is a difference.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    /// Requests, as `POST /path`, that must be sent and must not fail.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sends: Vec<T>,
    /// Requests that must not fail, if they are sent.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub requests: Vec<T>,
    /// Whole lines, cells or values of fields that must be new.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub appears: Vec<T>,
    /// Whole lines that must be there, new or not, such as the heading that says whose record is open.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shows: Vec<T>,
    /// If a new row has the first of these texts, it must have the others too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub row: Vec<T>,
    /// Alerts and messages that may come, and need not.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub allows: Vec<T>,
    /// Any other new text outside a list is a difference.
    #[serde(skip_serializing_if = "is_default")]
    pub nothing_else: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub gone: Vec<T>,
    /// The page changes in some way.
    #[serde(skip_serializing_if = "is_default")]
    pub changes: bool,
    /// The number that the tab which it opens gets.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opens_tab: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    pub closes_tab: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub download: bool,
    /// An extraction gets all rows.
    #[serde(skip_serializing_if = "is_default")]
    pub complete: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl<T> Expect<T> {
    pub fn map<U>(&self, path: impl Fn(&T) -> U, text: impl Fn(&T) -> U) -> Expect<U> {
        Expect {
            page: self.page.as_ref().map(&path),
            status: self.status,
            sends: self.sends.iter().map(&path).collect(),
            requests: self.requests.iter().map(&path).collect(),
            appears: self.appears.iter().map(&text).collect(),
            shows: self.shows.iter().map(&text).collect(),
            row: self.row.iter().map(&text).collect(),
            allows: self.allows.iter().map(&text).collect(),
            nothing_else: self.nothing_else,
            gone: self.gone.iter().map(&text).collect(),
            changes: self.changes,
            opens_tab: self.opens_tab,
            closes_tab: self.closes_tab,
            download: self.download,
            complete: self.complete,
        }
    }
}

/// Whether a call presses something, where others only fill in or look.
pub fn commits(tool: &str, args: &Map<String, Value>) -> bool {
    matches!(tool, "click" | "press") || args.get("submit").is_some_and(|flag| flag == true)
}

impl Step {
    pub fn new(tool: &str, args: Value) -> Self {
        Self { tool: tool.into(), args: args.as_object().cloned().unwrap_or_default(), ..Self::default() }
    }

    pub fn tab_number(&self) -> usize {
        self.tab.unwrap_or(1)
    }

    pub fn set_tab(&mut self, number: usize) {
        self.tab = Some(number).filter(|number| *number != 1);
    }

    pub fn is_setting(&self) -> bool {
        SETTINGS.contains(&self.tool.as_str())
    }

    /// Whether it loads a URL, and so needs no tab to be there.
    pub fn opens_url(&self) -> bool {
        self.tool != "wait" && self.args.contains_key("url")
    }

    pub fn commits(&self) -> bool {
        commits(&self.tool, &self.args)
    }

    /// It sends a write, and nothing tells that from a refusal.
    pub fn is_unchecked_write(&self) -> bool {
        let Expect { sends, appears, gone, page, download, closes_tab, opens_tab, .. } = &self.expect;
        let is_checked = !appears.is_empty() || !gone.is_empty() || page.is_some() || opens_tab.is_some();
        !(sends.is_empty() || is_checked || *download || *closes_tab)
    }

    /// The variables and secrets that it uses.
    pub fn names(&self) -> Vec<String> {
        let mut names = Vec::new();
        let mut all = serde_json::to_value(Self { note: None, ..self.clone() }).unwrap_or_default();
        for_each_text(&mut all, &mut |text| names.extend(template::names_in(text)));
        names
    }
}

pub fn for_each_text(value: &mut Value, visit: &mut impl FnMut(&mut String)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| for_each_text(item, visit)),
        Value::Object(fields) => fields.values_mut().for_each(|field| for_each_text(field, visit)),
        _ => {}
    }
}

impl Flow {
    /// A flow file, or a recording of Chrome's DevTools. The error says where and what.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let text = saved_text::decode(bytes).map_err(|flaw| flaw.to_string())?;
        let at_line = |error: serde_json::Error| {
            let said = error.to_string();
            format!(
                "line {}: {}",
                error.line(),
                said.rsplit_once(" at line ").map_or(&*said, |(what, _)| what)
            )
        };
        let value: Value = serde_json::from_str(&text).map_err(|error| match error.is_eof() {
            _ if text.trim().is_empty() => "it is empty".into(),
            _ => format!("{}. It must be JSON", at_line(error)),
        })?;
        let flow = match (value.get("format"), value["steps"][0].get("type")) {
            (Some(format), _) if *format == FORMAT => serde_json::from_str(&text).map_err(at_line)?,
            (Some(format), _) => return Err(format!("its format is {format}, and this jmcp reads {FORMAT}")),
            (None, Some(_)) => recorder::import(&value)?,
            (None, None) => return Err("it is neither a flow nor a recording of Chrome's DevTools".into()),
        };
        flow.check().map(|()| flow)
    }

    fn check(&self) -> Result<(), String> {
        if !(1..=MOST_STEPS).contains(&self.steps.len()) {
            return Err(format!("it must have 1 to {MOST_STEPS} steps"));
        }
        if let Some(name) = self.vars.keys().find(|name| !template::is_name(name)) {
            return Err(format!("the variable {name:?} must be named with letters, digits and _"));
        }
        let mut tabs = vec![1];
        for (number, step) in (1..).zip(&self.steps) {
            let wrong = |why: &str| Err(format!("step {number}: {why}"));
            for target in step.target.iter().chain(&step.to) {
                if !target.names_lines() && target.selector.is_none() {
                    return wrong("its target needs a role, a name, a text or a selector");
                }
                if target.nth == Some(0) {
                    return wrong("nth counts from 1");
                }
            }
            if step.recorded.is_some() && !self.is_imported {
                return wrong("recorded is no field of a step");
            }
            if step.optional && step.target.is_none() {
                return wrong("an optional step needs a target, by which it is known whether it is needed");
            }
            if let Some(name) =
                ["ref", "to_ref", "tab_id", "session"].iter().find(|name| step.args.contains_key(**name))
            {
                return wrong(&format!("{name} means nothing in a later run"));
            }
            if !tabs.contains(&step.tab_number()) && !step.opens_url() {
                return wrong(&format!("no earlier step opens tab {}", step.tab_number()));
            }
            tabs.extend(step.expect.opens_tab.into_iter().chain(step.tab));
        }
        Ok(())
    }

    /// The variables and secrets that it uses, each once.
    pub fn names(&self) -> std::collections::BTreeSet<String> {
        self.steps.iter().flat_map(Step::names).collect()
    }

    /// With a line for each step, so that a change to one is one line of a diff.
    pub fn to_text(&self) -> String {
        fn spaced(value: &Value) -> String {
            let list = |items: Vec<String>| items.join(", ");
            match value {
                Value::Array(items) => format!("[{}]", list(items.iter().map(spaced).collect())),
                Value::Object(fields) => {
                    let field =
                        |(name, value): (&String, _)| format!("{}: {}", Value::from(&**name), spaced(value));
                    format!("{{{}}}", list(fields.iter().map(field).collect()))
                }
                other => other.to_string(),
            }
        }
        let steps: Vec<_> = self.steps.iter().map(|step| spaced(&serde_json::json!(step))).collect();
        let vars = spaced(&serde_json::json!(self.vars));
        let id =
            self.id.as_ref().map(|id| format!("  \"id\": {},\n", Value::from(&**id))).unwrap_or_default();
        format!(
            "{{\n  \"format\": {FORMAT},\n{id}  \"vars\": {vars},\n  \"steps\": [\n    {}\n  ]\n}}\n",
            steps.join(",\n    ")
        )
    }
}
