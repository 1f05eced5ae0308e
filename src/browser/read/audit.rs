//! A page's faults of layout and accessibility, its speed, and its errors.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::browser::failure::Result;
use crate::browser::locate::RefTable;
use crate::browser::outcome::RequestLine;
use crate::browser::page::audit::{Culprit, PageFault, Rule, Vital};
use crate::browser::page::{self, Look, Reach, TreeCache};
use crate::browser::tab::network::Entry;
use crate::browser::tab::{PageInfo, TabFacts};
use crate::content::caveat::Caveat;
use crate::content::tree::{DocId, Key, Label, Line, Outline};
use crate::engine::{Abilities, ConsoleMessage, Level, Role};

/// Of each rule, so many faults are named.
const EXAMPLES: usize = 4;
const REQUESTS_NAMED: usize = 2;
/// A quicker or a smaller request is not what makes a page slow.
const SLOW_REQUEST: Duration = Duration::from_millis(200);
const LARGE_REQUEST: u64 = 100_000;
/// These need a name to be of use to a screen reader.
const NAMED_ROLES: [Role; 16] = [
    Role::Button,
    Role::Link,
    Role::Textbox,
    Role::Searchbox,
    Role::Checkbox,
    Role::Radio,
    Role::Switch,
    Role::Combobox,
    Role::Listbox,
    Role::MenuItem,
    Role::Tab,
    Role::Slider,
    Role::SpinButton,
    Role::Date,
    Role::DateTime,
    Role::Clock,
];

#[derive(Clone, Copy, Debug)]
pub struct Checks {
    pub layout: bool,
    pub accessibility: bool,
    pub speed: bool,
    pub errors: bool,
}

#[derive(Debug)]
pub struct Faults {
    pub rule: Rule,
    pub total: usize,
    /// Each with its measures.
    pub examples: Vec<(Option<Label>, String)>,
}

#[derive(Debug)]
pub enum Metric {
    Unsupported,
    /// There has been nothing to measure.
    Absent,
    Measured {
        value: f64,
        culprits: Vec<Label>,
    },
}

#[derive(Debug)]
pub struct Speed {
    pub lcp: Metric,
    pub cls: Metric,
    pub inp: Metric,
    pub requests: usize,
    pub bytes: u64,
    pub slowest: Vec<(String, Duration)>,
    pub largest: Vec<(String, u64)>,
}

#[derive(Debug)]
pub struct Audit {
    pub page: PageInfo,
    pub checks: Checks,
    /// Worst first.
    pub faults: Vec<Faults>,
    pub speed: Option<Speed>,
    pub errors: Vec<ConsoleMessage>,
    pub failed_requests: Vec<RequestLine>,
    /// The engine has no layout, so sizes and colours were not judged.
    pub lacks_layout: bool,
    pub caveats: Vec<Caveat>,
}

/// The faults that the tree itself shows.
fn faults_of_tree(outline: &Outline) -> Vec<(DocId, PageFault)> {
    let fault = |line: &Line, rule, detail| {
        (
            line.key.doc,
            PageFault { rule, culprit: Some(Culprit { node: line.key.node, hint: String::new() }), detail },
        )
    };
    let is_unnamed = |&(at, line): &(usize, &Line)| {
        let is_by_content = matches!(line.role, Role::Button | Role::Link | Role::Tab | Role::MenuItem);
        let has_words = is_by_content
            && outline.lines[at + 1..line.end]
                .iter()
                .any(|inner| !inner.name.is_empty() && !inner.is_guessed());
        NAMED_ROLES.contains(&line.role) && (line.name.is_empty() || line.is_guessed()) && !has_words
    };
    let unnamed = outline.lines.iter().enumerate().filter(is_unnamed);
    let mut found: Vec<_> =
        unnamed.map(|(_, line)| fault(line, Rule::UnnamedControl, String::new())).collect();
    let headings: Vec<_> =
        outline.lines.iter().filter(|line| line.role == Role::Heading && line.level > 0).collect();
    let jumps = headings.windows(2).filter(|pair| pair[1].level > pair[0].level + 1);
    found.extend(jumps.map(|pair| {
        fault(pair[1], Rule::HeadingOrder, format!("level {} after {}", pair[1].level, pair[0].level))
    }));
    found
}

fn label(tree: &TreeCache, refs: &mut RefTable, doc: DocId, culprit: &Culprit) -> Label {
    refs.any_element(tree.outline(), Key { doc, node: culprit.node }, &culprit.hint)
}

/// Faults with the same measures are likely one rule of a style sheet, so each example has others.
fn grouped(tree: &TreeCache, refs: &mut RefTable, found: Vec<(DocId, PageFault)>) -> Vec<Faults> {
    let mut all = BTreeMap::new();
    for (doc, PageFault { rule, culprit, detail }) in found {
        let faults = all.entry(rule).or_insert(Faults { rule, total: 0, examples: Vec::new() });
        faults.total += 1;
        let is_repeat =
            matches!(rule, Rule::Contrast) && faults.examples.iter().any(|(_, other)| *other == detail);
        if faults.examples.len() < EXAMPLES && !is_repeat {
            faults.examples.push((culprit.map(|culprit| label(tree, refs, doc, &culprit)), detail));
        }
    }
    all.into_values().collect()
}

/// The browser asks for an icon by itself, whether or not the page has one.
fn requests_of_page(facts: &TabFacts) -> impl Iterator<Item = &Entry> {
    let network = &facts.network;
    network
        .entries()
        .filter(|entry| entry.number > network.before_page && !entry.request.url.ends_with("/favicon.ico"))
}

async fn speed(tree: &TreeCache, refs: &mut RefTable) -> Result<Speed> {
    let vitals = tree.in_top().vitals().await?;
    let mut metric = |name: &str, vital: Option<Vital>| match vital {
        _ if !tree.helper().can(Abilities::LAYOUT) || vitals.measured.iter().all(|one| one != name) => {
            Metric::Unsupported
        }
        None => Metric::Absent,
        Some(Vital { value, culprits, gone }) => {
            let gone = (culprits.is_empty() && !gone.is_empty()).then(|| Label::text(&gone));
            let there = culprits.iter().map(|culprit| label(tree, refs, tree.top().id, culprit));
            Metric::Measured { value, culprits: there.chain(gone).collect() }
        }
    };
    let (lcp, cls, inp) = (metric("lcp", vitals.lcp), metric("cls", vitals.cls), metric("inp", vitals.inp));
    Ok(tree.tab().read(|facts| {
        let url = |entry: &Entry| facts.masker.readable_url(&entry.request.url);
        let timed =
            requests_of_page(facts).filter_map(|entry| Some((url(entry), entry.ended? - entry.started)));
        let sized = requests_of_page(facts).map(|entry| (url(entry), entry.size));
        Speed {
            lcp,
            cls,
            inp,
            requests: requests_of_page(facts).count(),
            bytes: requests_of_page(facts).map(|entry| entry.size).sum(),
            slowest: greatest(timed, SLOW_REQUEST),
            largest: greatest(sized, LARGE_REQUEST),
        }
    }))
}

fn greatest<T: Ord + Copy>(all: impl Iterator<Item = (String, T)>, least: T) -> Vec<(String, T)> {
    let mut found: Vec<_> = all.filter(|(_, amount)| *amount >= least).collect();
    found.sort_by_key(|(_, amount)| std::cmp::Reverse(*amount));
    found.truncate(REQUESTS_NAMED);
    found
}

fn trouble(facts: &TabFacts) -> (Vec<ConsoleMessage>, Vec<RequestLine>) {
    let mut errors = facts.console.newest(Level::Error, usize::MAX, true).newest;
    // The browser logs each failed request as well.
    errors.retain(|error| !error.text.starts_with("Failed to load resource"));
    errors.sort_by_key(|error| !error.uncaught);
    let failed = requests_of_page(facts).filter(|entry| entry.has_failed());
    (errors, failed.map(|entry| RequestLine::of(entry, &facts.masker)).collect())
}

pub async fn audit(tree: &mut TreeCache, refs: &mut RefTable, checks: Checks) -> Result<Audit> {
    tree.refresh(Look { reach: Reach::Whole, ..Look::thorough() }).await?;
    let (has_layout, mut found) = (tree.helper().can(Abilities::LAYOUT), Vec::new());
    let speed = if checks.speed { Some(speed(tree, refs).await?) } else { None };
    if checks.layout && has_layout {
        found.extend(tree.in_top().audit_layout().await?.into_iter().map(|fault| (tree.top().id, fault)));
    }
    if checks.accessibility {
        found.extend(faults_of_tree(tree.outline()));
        for (doc, faults) in tree.in_every_document(|frame| frame.audit_document()).await? {
            found.extend(faults.into_iter().map(|fault| (doc, fault)));
        }
    }
    let (errors, failed_requests) = if checks.errors { tree.tab().read(trouble) } else { Default::default() };
    Ok(Audit {
        page: tree.page_info(),
        checks,
        faults: grouped(tree, refs, found),
        speed,
        errors,
        failed_requests,
        lacks_layout: !has_layout && (checks.layout || checks.accessibility),
        caveats: page::caveats(tree)
            .await
            .into_iter()
            .filter(|caveat| caveat.hides_content() && !matches!(caveat, Caveat::Unseen(_)))
            .collect(),
    })
}
