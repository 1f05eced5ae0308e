//! The answer of `extract`.

use std::path::Path;

use serde_json::{Value, json};

use super::json::without_nulls;
use super::{Data, Reply, Rows, failure};
use crate::browser::act::extract::{Extracted, Stop};
use crate::content::sheet;
use crate::content::text::{clip, quote_clipped};

/// Of a cell in the rows that only show what a file holds.
const SAMPLE_CHARS: usize = 200;

fn reason(stop: &Stop) -> String {
    match stop {
        Stop::Limit => "the limit was reached: resume gives more".into(),
        Stop::AnswerFull => "the answer is full: resume gives more, or start again with a path".into(),
        Stop::OutOfTime => "the call's time ran out: resume goes on".into(),
        Stop::MoreAhead => "there are more rows: all collects them".into(),
        Stop::SaysMore(text) => {
            format!("the page says {}, and no way on was found: name it with next", quote_clipped(text, 60))
        }
        Stop::FewerThanStated(total) => format!("the page states {total} rows, and no more were found"),
        Stop::BeganOnLaterPage => "it began after the first page".into(),
        Stop::Doubtful(name) => {
            format!("{} was not pressed. If it leads to more rows, give it as next", quote_clipped(name, 60))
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
        Stop::NoNewRows => "the control for more rows brought none".into(),
        Stop::RepeatedPage => "the next page repeats an earlier one".into(),
        Stop::PlaceLost => "the page has changed, and the place in its rows is lost: start again".into(),
        Stop::Failed(cause) => failure::reply(cause, false).text,
    }
}

pub(super) fn reply(Extracted { page, columns, mut rows, count, stopped, saved_to }: Extracted) -> Reply {
    if saved_to.is_some() {
        rows.iter_mut().flatten().for_each(|(_, text)| *text = clip(text, SAMPLE_CHARS).into_owned());
    }
    let objects: Vec<Value> = rows.iter().map(|row| sheet::object(&columns, row)).collect();
    let (complete, paused) = (stopped.is_none(), stopped.as_ref().is_some_and(Stop::is_pause));
    let stopped = stopped.as_ref().map(reason);
    let answer = without_nulls(json!({
        "columns": columns, "rows": objects, "count": count, "complete": complete, "stopped": stopped,
        "paused": paused.then_some(true), "saved_to": saved_to.as_deref().map(Path::to_string_lossy),
    }));
    let empty = columns.iter().map(|column| (column.clone(), String::new()));
    let rows = rows.into_iter().map(|row| empty.clone().chain(row).collect()).collect();
    let data = Data::Rows(Rows { columns, rows, count, complete, stopped, paused, saved_to });
    Reply::json(&answer).with_data(data).on_page(&page)
}
