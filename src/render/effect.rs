//! An action's report: what was done, what to know, and what changed.

use super::lines::{label, listing, prefix, short_status_line, status_line};
use super::reply::ref_name;
use super::{Change, Facts, Reply, joined, notes, operations, reading};
use crate::browser::outcome::{Changes, Content, Effect, Note, Operation, Report, Verdict};
use crate::browser::tab::{DownloadFate, SideEvent};
use crate::content::text::{clip, quote_clipped};
use crate::content::tree::{ChangeKind, Listed};

pub(super) fn opens_with_status_line(effect: &Effect) -> bool {
    match &effect.content {
        Content::Page(_) | Content::Matches(_) => true,
        Content::Changes(changes) => changes.url_changed,
        Content::Omitted | Content::Leaving => false,
    }
}

/// The lines above the tree or the changes.
pub(super) fn head(report: &Report) -> Vec<String> {
    let effect = &report.effect;
    let line = if effect.keeps_title { short_status_line } else { status_line };
    let status = opens_with_status_line(effect).then(|| line(&effect.page));
    // A new page, or a shortfall, says more than the operation does.
    let tells_operation = report.shortfall.is_none() && !effect.is_new_page();
    let operation = tells_operation.then(|| operations::operation(&report.operation, report.target.as_ref()));
    status.into_iter().chain(operation).chain(effect.notes.iter().map(notes::note)).collect()
}

pub(super) fn reply(report: &Report, lines: &[Listed]) -> Reply {
    let (effect, head) = (&report.effect, head(report));
    let mut changes: Vec<_> = lines.iter().filter_map(change).collect();
    let told = match &effect.content {
        Content::Omitted => joined(head, "; "),
        Content::Leaving => {
            joined(head.into_iter().chain(["The new page has not arrived yet: use wait.".into()]), "\n")
        }
        Content::Page(_) if lines.is_empty() && notes::names_media(&effect.notes) => head.join("\n"),
        Content::Page(_) if lines.is_empty() => head.join("\n") + "\n(The page shows nothing.)",
        Content::Page(_) => format!("{}\n{}", head.join("\n"), listing(lines)),
        Content::Matches(matches) => {
            let nothing = (report.verdict == Verdict::Unchanged).then(|| "nothing changed".into());
            let found = if lines.is_empty() { reading::no_match(&matches.query) } else { listing(lines) };
            joined(head.into_iter().chain(nothing).chain([found]), "\n")
        }
        Content::Changes(found) => {
            let unread: Vec<_> = found.removed_unread.iter().map(|words| quote_clipped(words, 80)).collect();
            let removed = unread.iter().map(|text| prefix(Some(ChangeKind::Removed), 0) + text);
            // The new selection is the change, and a size is in no line.
            let is_told = matches!(report.operation, Operation::SelectedText(_) | Operation::ValueSet)
                && report.shortfall.is_none();
            let nothing =
                (found.diff.is_empty() && unread.is_empty() && !is_told).then(|| nothing_changed(found));
            let told = joined(head.into_iter().chain([listing(lines)]).chain(removed).chain(nothing), "\n");
            changes.extend(unread.into_iter().map(|text| Change {
                kind: ChangeKind::Removed,
                text,
                reference: None,
            }));
            told
        }
    };
    let shortfall = report.shortfall.as_ref();
    let why = shortfall.map(|shortfall| operations::shortfall(shortfall, report.target.as_ref()));
    let mut facts = Facts {
        verdict: Some(report.verdict),
        kind: shortfall.map(|shortfall| shortfall.kind()),
        target: report.target.as_ref().map(Into::into),
        changes,
        notes: effect.notes.iter().map(notes::note).collect(),
        page: Some((&effect.page).into()),
        ..Facts::default()
    };
    for note in &effect.notes {
        match note {
            Note::NewTab(tab) => facts.new_tabs.push(tab.id.clone()),
            Note::Side(SideEvent::Download { fate: DownloadFate::Saved { path, .. }, .. }) => {
                facts.downloads.push(path.to_string_lossy().into());
            }
            _ => {}
        }
    }
    Reply { facts, ..Reply::text(joined(why.into_iter().chain([told]), "\n")) }
}

fn change(listed: &Listed) -> Option<Change> {
    let Listed::Line(line) = listed else { return None };
    Some(Change { kind: line.change?, text: line.text.clone(), reference: line.reference.map(ref_name) })
}

fn nothing_changed(changes: &Changes) -> String {
    let is_quiet = !changes.has_page_notes && !changes.url_changed;
    let mut said = String::from(if is_quiet { "nothing changed" } else { "nothing else changed" });
    if let Some(at) = changes.diff.ticking {
        said +=
            &format!(", apart from what changes by itself: {}", label(&changes.new.lines[at].label(None)));
    }
    if let Some((request, status)) =
        changes.sent.as_ref().and_then(|request| Some((request, request.status?)))
    {
        said += &format!("; the page sent {} {} ({status})", request.method, clip(&request.url, 80));
    }
    said
}
