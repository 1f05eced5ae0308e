//! From a ref, a selector or a name to exactly one element.

use serde::Deserialize;
use serde_json::json;

use super::Actor;
use super::mirror::{Look, Reach};
use super::refs::Seen;
use crate::content::text::quote_clipped;
use crate::content::tree::{DocId, Key, Line, names};
use crate::engine::NodeId;
use crate::error::{Error, Result};

const CANDIDATES: usize = 8;

#[derive(Clone, Debug)]
pub enum Target {
    Ref(u64),
    Selector(String),
    Name(String),
}

impl Target {
    /// At most one of the three. `prefix` is what the arguments' names start with.
    pub fn from_arguments(
        prefix: &str,
        reference: Option<String>,
        selector: Option<String>,
        name: Option<String>,
    ) -> Result<Option<Self>> {
        match (reference, selector, name) {
            (None, None, None) => Ok(None),
            (Some(text), None, None) => Self::parse_ref(&text).map(Some).ok_or_else(|| {
                let text = quote_clipped(&text, 60);
                Error::Input(format!("{prefix}ref {text} is not a ref such as e12. For CSS use {prefix}selector, for text {prefix}name."))
            }),
            (None, Some(selector), None) => Ok(Some(Self::Selector(selector))),
            (None, None, Some(name)) => Ok(Some(Self::Name(name))),
            _ => Err(Error::Input(format!("Give only one of {prefix}ref, {prefix}selector and {prefix}name."))),
        }
    }

    pub fn parse_ref(text: &str) -> Option<Self> {
        let digits = text.trim().trim_start_matches(['@', '[']).trim_end_matches(']').strip_prefix('e')?;
        digits.parse().ok().filter(|_| digits.bytes().all(|byte| byte.is_ascii_digit())).map(Self::Ref)
    }
}

/// Which lines an action can work on. Among the matches of a name, they win.
pub type Suits = fn(&Line) -> bool;

#[derive(Clone, Debug)]
pub struct Element {
    pub key: Key,
    pub label: String,
    /// The words of a text that were named.
    pub words: String,
    /// Said in the effect when the ref led to a redrawn element.
    pub remark: Option<String>,
}

/// Why a target is no element yet. Worded only when the wait is over, since wording it gives out refs.
pub enum Miss {
    Nothing,
    Reworded { number: u64, seen: Seen, index: usize, may_be_ticking: bool },
}

impl Miss {
    pub fn may_pass(&self) -> bool {
        !matches!(self, Self::Reworded { may_be_ticking: false, .. })
    }
}

#[derive(Deserialize)]
pub struct Matches {
    nodes: Vec<NodeId>,
    total: usize,
    pub shown: bool,
}

type Found = Result<Result<Element, Miss>>;

impl Actor {
    /// Brings the mirror up to date, and looks for the target once.
    pub(super) async fn find(&mut self, target: &Target, suits: Suits, look: Look) -> Found {
        let reach = if matches!(target, Target::Name(_)) { Reach::Whole } else { look.reach };
        self.look(Look { reach, ..look }).await?;
        match target {
            Target::Ref(number) => self.find_ref(*number).await,
            Target::Selector(selector) => self.find_selector(selector).await,
            Target::Name(name) => self.find_name(name, suits),
        }
    }

    fn element(&mut self, key: Key, otherwise: String) -> Element {
        Element { key, label: self.label(key).unwrap_or(otherwise), words: String::new(), remark: None }
    }

    async fn find_ref(&mut self, number: u64) -> Found {
        let Some(record) = self.refs.get(number).cloned() else {
            let why = if self.refs.was_given(number) {
                "belongs to another tab, or to a page long left"
            } else {
                "has not been given out"
            };
            return Err(Error::Input(format!(
                "Ref e{number} {why}. Take a snapshot of this tab ({}) for its refs.",
                self.live.id
            )));
        };
        let key = record.key;
        let in_document =
            self.mirror.outline.line_of(key).is_some() || !self.mirror.reveal(key).await?.is_empty();
        let Some(seen) = record.seen else {
            let gone = || Error::Refused(format!("Ref e{number} is gone from the page. Take a snapshot."));
            return in_document.then(|| Ok(self.element(key, format!("[e{number}]")))).ok_or_else(gone);
        };
        let was = seen.label();
        let outline = self.outline();
        match outline.index_of(key).map(|index| (index, &outline.lines[index])) {
            Some((index, line)) if !seen.holds_for(line, &outline) => {
                return Ok(Err(Miss::Reworded {
                    number,
                    may_be_ticking: seen.may_be_ticking(line),
                    seen,
                    index,
                }));
            }
            _ if in_document => return Ok(Ok(self.element(key, format!("{was} [e{number}]")))),
            _ => {}
        }
        let same_document = self.mirror.document(key.doc).is_some();
        if same_document {
            self.look(Look { reach: Reach::Whole, ..Look::default() }).await?;
        }
        if let Some(key) = seen.redrawn(key, &self.mirror.outline).map(|line| line.key) {
            let remark = Some(format!(
                "e{number} had been re-rendered; the one element with its role, name and row was used"
            ));
            return Ok(Ok(Element { remark, ..self.element(key, was) }));
        }
        let why =
            if same_document { "is no longer on the page" } else { "belongs to a page that has been left" };
        Err(Error::Refused(format!(
            "Nothing was done: ref e{number} ({was}) {why}.{}",
            self.suggest(&seen.name)
        )))
    }

    fn suggest(&mut self, name: &str) -> String {
        let nearest = names::nearest(&self.mirror.outline, name, 5);
        if nearest.is_empty() {
            " Take a snapshot to see what is there.".into()
        } else {
            format!(" Nearest:{}", self.list_lines(nearest))
        }
    }

    pub(super) async fn match_selector(&mut self, selector: &str) -> Result<Vec<(DocId, Matches)>> {
        let found = self.ask_all::<Option<Matches>>("select", json!({"selector": selector})).await?;
        let invalid = || {
            Error::Input(format!(
                "selector {} is not valid CSS. To go by text, use name.",
                quote_clipped(selector, 200)
            ))
        };
        found.into_iter().map(|(doc, matches)| Ok((doc, matches.ok_or_else(invalid)?))).collect()
    }

    async fn find_selector(&mut self, selector: &str) -> Found {
        let shown = quote_clipped(selector, 200);
        let mut found = self.match_selector(selector).await?;
        // What is hidden counts only when nothing is shown.
        let any_shown = found.iter().any(|(_, matches)| matches.shown);
        found.retain(|(_, matches)| matches.shown == any_shown);
        let total: usize = found.iter().map(|(_, matches)| matches.total).sum();
        let keys =
            found.iter().flat_map(|(doc, matches)| matches.nodes.iter().map(|&node| Key { doc: *doc, node }));
        let keys: Vec<_> = keys.take(CANDIDATES).collect();
        for &key in &keys {
            if self.mirror.document(key.doc).is_some_and(|document| !document.complete) {
                self.mirror.reveal(key).await?;
            }
        }
        match keys[..] {
            [] => Ok(Err(Miss::Nothing)),
            [key] => Ok(Ok(self.element(key, shown))),
            _ => {
                let list: String = keys.into_iter().map(|key| self.list_element(key, "")).collect();
                Err(Error::Refused(format!(
                    "selector {shown} matches {total} elements. Use one's ref, or narrow it:{list}"
                )))
            }
        }
    }

    /// Like [`Self::list_lines`] for an element that may have no line. `hint` describes one that has no words.
    pub(super) fn list_element(&mut self, key: Key, hint: &str) -> String {
        let outline = self.outline();
        if let Some(index) = outline.index_of(key) {
            return self.list_lines([index]);
        }
        let inside = outline.spans.get(&key).map_or(&[][..], |span| &outline.lines[span.clone()]);
        let words: Vec<_> =
            inside.iter().map(|line| line.name.as_str()).filter(|name| !name.is_empty()).take(6).collect();
        let name = if words.is_empty() {
            format!("~{}", quote_clipped(hint, 40))
        } else {
            quote_clipped(&words.join(" "), 120)
        };
        format!("\n  element {name} [e{}]", self.refs.bare(key))
    }

    fn find_name(&mut self, name: &str, suits: Suits) -> Found {
        let outline = self.outline();
        let found = names::find(&outline, 0..outline.lines.len(), name, suits);
        match found[..] {
            [] => Ok(Err(Miss::Nothing)),
            [one] => Ok(Ok(Element {
                words: name.trim().into(),
                ..self.element(one.key, quote_clipped(name, 80))
            })),
            _ => {
                let list = self.list_lines(found.iter().take(CANDIDATES).map(|named| named.index));
                let name = quote_clipped(name, 80);
                Err(Error::Refused(format!(
                    "name {name} matches {} elements. Use one's ref:{list}",
                    found.len()
                )))
            }
        }
    }

    pub(super) fn word_miss(&mut self, target: &Target, miss: Miss) -> Error {
        Error::Refused(match (miss, target) {
            (Miss::Reworded { number, seen, index, .. }, _) => {
                let row = seen
                    .row
                    .as_ref()
                    .map(|row| format!(" in row {}", quote_clipped(&row.text(), 80)))
                    .unwrap_or_default();
                let outline = self.outline();
                let same = |line: &Line| {
                    line.actionable
                        && line.role == seen.role
                        && line.row.is_some() == seen.row.is_some()
                        && seen.holds_for(line, &outline)
                };
                let elsewhere: Vec<_> =
                    (0..outline.lines.len()).filter(|&at| same(&outline.lines[at])).take(3).collect();
                let moved = if elsewhere.is_empty() {
                    String::new()
                } else {
                    format!("\nWhat you saw is now:{}", self.list_lines(elsewhere))
                };
                let (was, now) = (seen.label(), self.list_lines([index]));
                format!("Nothing was done: ref e{number} was {was}{row}, and now reads:{now}{moved}")
            }
            (Miss::Nothing, Target::Name(name)) => {
                format!("Nothing on the page has the name {}.{}", quote_clipped(name, 80), self.suggest(name))
            }
            (Miss::Nothing, Target::Selector(selector)) => {
                format!(
                    "Nothing matches the selector {}. Take a snapshot and use a ref.",
                    quote_clipped(selector, 200)
                )
            }
            (Miss::Nothing, Target::Ref(number)) => {
                format!("Ref e{number} is gone from the page. Take a snapshot.")
            }
        })
    }
}
