//! A run for each row of a file. The results are on disk before and after each, so no finished row is forgotten.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::super::conceal;
use super::run::{Run, refused};
use crate::browser::answer::{FlowAnswer, FlowRun};
use crate::content::saved_text::Flaw;
use crate::content::text::clip;
use crate::error::{Error, Result};
use crate::flow::rows::{self, DONE, Row, RowResult};
use crate::off_thread::off_thread;
use crate::policy::files::Files;
use crate::render;

const NOT_RUN: &str = "not run";
/// It stays so if the run is cut off.
const STARTED: &str = "started";
const FAILED: &str = "failed";

fn flawed(path: &Path, flaw: Flaw) -> Error {
    Error::Input(format!("Nothing was run: {}, {flaw}.", path.display()))
}

async fn write(path: &Path, results: &[RowResult]) -> Result<()> {
    let (path, results) = (path.to_owned(), results.to_vec());
    off_thread(move || Files::write_with(&path, |file| rows::write_results(file, &results))).await
}

pub async fn run(
    runner: &Run<'_>,
    given: BTreeMap<String, String>,
    path: &str,
    to: Option<String>,
    resume: bool,
) -> Result<FlowAnswer> {
    let (flow, files, secrets) =
        (runner.flow, &runner.call.options.files, &runner.call.options.secrets.now());
    let (path, names) = (files.readable(path)?, flow.names());
    let table =
        rows::parse(&Files::read(&path)?, &Vec::from_iter(&names)).map_err(|flaw| flawed(&path, flaw))?;
    let to = to.unwrap_or_else(|| path.with_extension("results.csv").to_string_lossy().into());
    let results_path = files.writable(&to, &["csv"])?;
    if results_path.metadata().is_ok_and(|file| file.len() > 0)
        && rows::finished(&Files::read(&results_path)?).is_err()
    {
        return Err(Error::File(format!(
            "{} holds something else. Choose another path.",
            results_path.display()
        )));
    }
    let finished = match resume {
        true if results_path.exists() => {
            rows::finished(&Files::read(&results_path)?).map_err(|flaw| flawed(&results_path, flaw))?
        }
        _ => HashSet::new(),
    };
    let plan = |row: &Row| {
        let place = format!("{}, line {}: ", path.display(), row.line);
        // A file may come from a page, which must not be able to have a secret typed.
        if !secrets.is_empty() && row.values.values().any(|cell| secrets.are_asked_for(cell)) {
            return Err(refused(&Error::Input("a cell names a secret. Give that in vars".into()), &place));
        }
        runner
            .plan(&given.clone().into_iter().chain(row.values.clone()).collect(), 0)
            .map_err(|error| refused(&error, &place))
    };
    let is_open = |row: &&Row| !finished.contains(&row.key);
    for row in table.rows.iter().filter(is_open) {
        plan(row)?;
        tokio::task::yield_now().await;
    }
    let result_of = |row: &Row| {
        let public = row.values.iter().filter(|(name, _)| flow.vars.get(*name).is_some_and(Option::is_some));
        let label = public.map(|(_, value)| value.as_str()).collect::<Vec<_>>().join(" | ");
        let (label, result) = (conceal::text(secrets, label), if is_open(&row) { NOT_RUN } else { DONE });
        RowResult {
            line: row.line,
            label: clip(&label, 100).into(),
            result,
            detail: String::new(),
            key: row.key.clone(),
        }
    };
    let mut results: Vec<_> = table.rows.iter().map(result_of).collect();
    let (total, done_before) = (results.len(), results.iter().filter(|row| row.result == DONE).count());
    let (mut last, mut line, mut done) = (FlowRun::default(), 0, done_before);
    for (at, row) in table.rows.iter().enumerate().filter(|(_, row)| is_open(row)) {
        runner.call.meter.set(done, Some(total));
        results[at].result = STARTED;
        write(&results_path, &results).await?;
        let (mut run, opened) = runner.play(&plan(row)?, 0, |_| {}).await;
        let saved: Vec<_> = run.files.iter().map(|file| file.to_string_lossy()).collect();
        (results[at].result, results[at].detail) = match &run.stop {
            Some(stop) => (FAILED, conceal::text(secrets, render::stop_summary(stop))),
            None => (DONE, saved.join(", ")),
        };
        run.files.splice(..0, last.files);
        (last, line) = (FlowRun { skipped: None, ..run }, row.line);
        if last.stop.is_some() {
            break;
        }
        done += 1;
        // A cancel while the tabs close must not forget the row.
        if !opened.is_empty() {
            write(&results_path, &results).await?;
        }
        for tab in opened {
            runner.session.close_tab(&tab).await;
        }
    }
    write(&results_path, &results).await?;
    Ok(FlowAnswer::RanRows {
        total,
        done,
        done_before,
        line,
        last,
        results: results_path,
        unused_columns: table.unused,
    })
}
