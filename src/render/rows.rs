//! The answer of `extract`.

use std::path::Path;

use serde_json::{Value, json};

use super::json::without_nulls;
use super::{Data, Reply, Rows, failure, lines, unseen_text};
use crate::browser::act::extract::{Extracted, Gap, Omissions, Stop};
use crate::content::paging::Doubt;
use crate::content::sheet;
use crate::content::text::{clip, quote_clipped};

/// Of a cell in the rows that only show what a file holds.
const SAMPLE_CHARS: usize = 200;
/// Of those that were left out.
const NAMED_LINES: usize = 4;

fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

fn doubt_reason(doubt: &Doubt, count: usize) -> String {
    match doubt {
        Doubt::BeganLater => "it began after the first page".into(),
        Doubt::FewerPages(pages) => {
            format!("the pager had {pages} pages, and the way on ended before the last")
        }
        Doubt::Skipped(page) => format!("a step led to page {page}, and left out those before it"),
        Doubt::TotalChanged { from, to } => {
            format!("the page's total went from {from} to {to}, so rows may be missing: start again")
        }
        Doubt::OtherTotal(total) => format!("the page states {total} rows, and {count} were read"),
        Doubt::Says(text) => format!("the page says {}, and no way on was found", quote_clipped(text, 80)),
        Doubt::Candidates => {
            "a control near the rows was not pressed. If it leads to more, give it as next".into()
        }
    }
}

fn left_out(omissions: &Omissions) -> Vec<String> {
    let Omissions {
        texts,
        blank_rows,
        hidden_rows,
        pinned_rows,
        unseen_chars,
        has_other_links,
        icon_columns,
        other_list,
    } = omissions;
    let rows = [
        (blank_rows, "empty row", "empty rows"),
        (hidden_rows, "hidden row", "hidden rows"),
        (
            pinned_rows,
            "row where it stands on a later page again",
            "rows where they stand on a later page again",
        ),
    ];
    let rows = rows
        .into_iter()
        .filter(|(count, ..)| **count > 0)
        .map(|(count, one, many)| counted(*count, one, many));
    let other = other_list.iter().map(|list| {
        format!(
            "another list of {}, from {}",
            counted(list.rows, "row", "rows"),
            quote_clipped(&list.first, 40)
        )
    });
    let further =
        texts.len().checked_sub(NAMED_LINES + 1).map(|rest| counted(rest + 1, "more line", "more lines"));
    (texts.iter().take(NAMED_LINES).map(|text| format!("the line {}", quote_clipped(text, 120))))
        .chain(further)
        .chain(icon_columns.iter().map(|name| format!("the icons in the column {}", quote_clipped(name, 40))))
        .chain(rows)
        .chain((*unseen_chars > 0).then(|| unseen_text(*unseen_chars)))
        .chain(has_other_links.then(|| "the links after a cell's first: fields can take them".into()))
        .chain(other)
        .collect()
}

fn reason(stop: &Stop, count: usize) -> String {
    match stop {
        Stop::Limit => "the limit was reached: resume gives more".into(),
        Stop::AnswerFull => "the answer is full: resume gives more, or start again with a path".into(),
        Stop::OutOfTime => "the call's time ran out: resume goes on".into(),
        Stop::MoreAhead => "there are more rows: all collects them".into(),
        Stop::Doubt(doubt) => doubt_reason(doubt, count),
        Stop::Shifted(rows) => {
            format!(
                "the list has shifted: {} on two pages, so others may be missing",
                counted(*rows, "row was", "rows were")
            )
        }
        Stop::OtherPage(heading) => format!(
            "the way on led to {}, which may be another list. If it is not, start again and name it with next",
            quote_clipped(heading, 60)
        ),
        Stop::WriteRefused(request) => format!(
            "a control was tried, and its {} was not sent. If it only brings more rows, give it as next",
            clip(request, 200)
        ),
        Stop::NoScrolling => {
            "this engine cannot scroll, which may bring more rows: use --engine chromium".into()
        }
        Stop::Gap(Gap::ClosedRows) => {
            "some rows are collapsed, and may hold others: expand them and start again".into()
        }
        Stop::Gap(Gap::LateContent) => {
            "the list gained rows or cells where it had been read: start again without url".into()
        }
        Stop::Message(text) => {
            format!("the control for more rows brought none, and the page says {}", quote_clipped(text, 80))
        }
        Stop::Gap(Gap::HiddenColumns) => {
            "the table draws only the columns in view: widen the window with emulate".into()
        }
        Stop::RequestFailed { url, status: Some(status) } => {
            format!("{} answered {status}: resume tries again", clip(url, 200))
        }
        Stop::RequestFailed { url, status: None } => {
            format!("{} did not answer: resume tries again", clip(url, 200))
        }
        Stop::Stalled(waited) => {
            format!("rows were still loading after {} s: resume waits again", waited.as_secs())
        }
        Stop::NoNewRows => "a control was pressed for more rows, and brought none".into(),
        Stop::RepeatedPage => "the next page repeats an earlier one".into(),
        Stop::PlaceLost => "the page has changed, and the place in its rows is lost: start again".into(),
        Stop::Failed(cause) => failure::reply(cause, false).text,
    }
}

pub(super) fn reply(extracted: Extracted) -> Reply {
    let Extracted { page, columns, mut rows, count, stopped, candidates, omissions, saved_to } = extracted;
    let (candidates, left_out) = (Vec::from_iter(candidates.iter().map(lines::label)), left_out(&omissions));
    let unless_empty = |texts: &[String]| (!texts.is_empty()).then(|| json!(texts));
    if saved_to.is_some() {
        rows.iter_mut().flatten().for_each(|(_, text)| *text = clip(text, SAMPLE_CHARS).into_owned());
    }
    let objects: Vec<Value> = rows.iter().map(|row| sheet::object(&columns, row)).collect();
    let (complete, paused) = (stopped.is_none(), stopped.as_ref().is_some_and(Stop::is_pause));
    let stopped = stopped.as_ref().map(|stop| reason(stop, count));
    let answer = without_nulls(json!({
        "columns": columns, "rows": objects, "count": count, "complete": complete, "stopped": stopped,
        "candidates": unless_empty(&candidates), "left_out": unless_empty(&left_out),
        "paused": paused.then_some(true), "saved_to": saved_to.as_deref().map(Path::to_string_lossy),
    }));
    let empty = columns.iter().map(|column| (column.clone(), String::new()));
    let rows = rows.into_iter().map(|row| empty.clone().chain(row).collect()).collect();
    let data =
        Data::Rows(Rows { columns, rows, count, complete, stopped, candidates, left_out, paused, saved_to });
    Reply::json(&answer).with_data(data).on_page(&page)
}
