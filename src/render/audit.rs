//! The answer of `audit`: what is broken, then what is hard to use, then how fast it is.

use super::lines::{label, status_line};
use super::{Reply, joined, notes};
use crate::browser::outcome::Note;
use crate::browser::page::audit::Rule;
use crate::browser::read::{Audit, Checks, Faults, Metric, Speed};
use crate::content::address::readable;
use crate::content::text::{clip, count, quote_clipped};
use crate::content::tree::Label;

const ERRORS_NAMED: usize = 4;
const URL_CHARS: usize = 100;
/// Up to the first figure a metric is good, and from the second poor, as the Core Web Vitals have it.
const LCP_MS: [f64; 2] = [2500.0, 4000.0];
const CLS: [f64; 2] = [0.1, 0.25];
const INP_MS: [f64; 2] = [200.0, 500.0];

fn section(head: String, total: usize, lines: Vec<String>) -> String {
    let more = (total > lines.len()).then(|| format!("and {} more", total - lines.len()));
    let lines = lines.into_iter().chain(more).map(|line| format!("  {line}"));
    joined([head].into_iter().chain(lines), "\n")
}

fn faults(Faults { rule, total, examples }: &Faults) -> String {
    let (noun, what) = match rule {
        Rule::NoViewport => return "no <meta name=viewport>, so a phone shrinks the page".into(),
        Rule::NoTitle => return "the page has no <title>".into(),
        Rule::NoLanguage => return "<html> has no lang".into(),
        Rule::UnnamedControl => ("control", "without a name or label"),
        Rule::Overflow => ("element", "overflowing the viewport"),
        Rule::ImageWithoutText => ("image", "without alt text"),
        Rule::Contrast => ("text", "with poor contrast"),
        Rule::SmallTarget => ("target", "too small to tap (under 24 px, and close to another)"),
        Rule::HeadingOrder => ("heading", "skipping a level"),
    };
    let line = |(element, detail): &(Option<_>, String)| {
        let detail = if *rule == Rule::UnnamedControl { "no name".into() } else { detail.clone() };
        joined(element.iter().map(label).chain([detail]), ": ")
    };
    section(format!("{} {what}:", count(*total, noun)), *total, examples.iter().map(line).collect())
}

fn distinct(noun: &str, all: impl Iterator<Item = String>) -> String {
    let mut seen = std::collections::HashSet::new();
    let lines: Vec<_> = all.filter(|line| seen.insert(line.clone())).collect();
    if lines.is_empty() {
        return String::new();
    }
    section(
        format!("{}:", count(lines.len(), noun)),
        lines.len(),
        lines.into_iter().take(ERRORS_NAMED).collect(),
    )
}

/// The line, and whether the metric is poor.
fn metric(name: &str, metric: &Metric, [good, poor]: [f64; 2], absent: &str) -> (String, bool) {
    let Metric::Measured { value, culprits } = metric else {
        let why = if matches!(metric, Metric::Absent) { absent } else { "this engine does not measure it" };
        return (format!("{name}: {why}"), false);
    };
    let figure = if good < 1.0 { format!("{value:.3}") } else { format!("{value:.0} ms") };
    let grade = if *value <= good {
        ""
    } else if *value <= poor {
        " (needs work)"
    } else {
        " (poor)"
    };
    // A ref would read as a finding.
    let named = culprits
        .iter()
        .map(|one| label(&Label { reference: one.reference.filter(|_| *value > good), ..one.clone() }));
    (
        joined(
            [format!("{name} {figure}{grade}"), joined(named, ", ")],
            if good < 1.0 { ", moved: " } else { ": " },
        ),
        *value > poor,
    )
}

fn size(bytes: u64) -> String {
    if bytes < 1_000_000 {
        format!("{} kB", bytes.div_ceil(1000))
    } else {
        format!("{:.1} MB", bytes as f64 / 1e6)
    }
}

fn speed(speed: &Speed) -> Vec<(String, bool)> {
    let slowest = speed
        .slowest
        .iter()
        .map(|(url, took)| format!("\n  slowest: {} ms {}", took.as_millis(), clip(url, URL_CHARS)));
    let largest = speed
        .largest
        .iter()
        .map(|(url, bytes)| format!("\n  largest: {} {}", size(*bytes), clip(url, URL_CHARS)));
    let requests = format!(
        "{}, {} unpacked{}",
        count(speed.requests, "request"),
        size(speed.bytes),
        slowest.chain(largest).collect::<String>()
    );
    vec![
        metric("LCP", &speed.lcp, LCP_MS, "nothing was painted while the tab was in front"),
        metric("CLS", &speed.cls, CLS, ""),
        metric("INP", &speed.inp, INP_MS, "no interaction yet"),
        (requests, false),
    ]
}

pub(super) fn reply(audit: &Audit) -> Reply {
    let errors = audit.errors.iter().map(|error| {
        joined(
            [
                quote_clipped(error.text.lines().next().unwrap_or_default(), 160),
                clip(&readable(&error.source), URL_CHARS).into(),
            ],
            " at ",
        )
    });
    let failed = audit.failed_requests.iter().map(|request| {
        let fate = request
            .status
            .filter(|status| *status >= 400)
            .map(|status| status.to_string())
            .or(request.failure.clone());
        format!("{} {} {}", request.method, request.url, fate.unwrap_or_default())
    });
    let (poor, rest): (Vec<_>, Vec<_>) =
        audit.speed.iter().flat_map(speed).partition(|(_, is_poor)| *is_poor);
    let mut findings = vec![distinct("error", errors), distinct("failed request", failed)];
    findings.extend(poor.into_iter().map(|(line, _)| line).chain(audit.faults.iter().map(faults)));
    let Checks { layout, accessibility, errors, .. } = audit.checks;
    let is_of_layout =
        |faults: &Faults| matches!(faults.rule, Rule::Overflow | Rule::SmallTarget | Rule::NoViewport);
    let sound = [
        ("layout", layout && !audit.lacks_layout && !audit.faults.iter().any(is_of_layout)),
        ("accessibility", accessibility && audit.faults.iter().all(is_of_layout)),
        ("errors", errors && audit.errors.is_empty() && audit.failed_requests.is_empty()),
    ];
    let sound =
        joined(sound.into_iter().filter(|(_, is_sound)| *is_sound).map(|(name, _)| name.into()), ", ");
    let mut lines = vec![status_line(&audit.page)];
    lines.extend(audit.caveats.iter().map(|caveat| notes::note(&Note::Caveat(caveat.clone()))));
    lines.extend(
        audit
            .lacks_layout
            .then(|| "This engine has no layout, so sizes and colours were not checked.".into()),
    );
    lines.extend(findings.into_iter().chain(rest.into_iter().map(|(line, _)| line)));
    lines.extend((!sound.is_empty()).then(|| format!("nothing found: {sound}")));
    Reply::text(joined(lines, "\n")).on_page(&audit.page)
}
