//! A run for each row of a file. A row is on the disk before it may write, so none takes effect twice.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::super::conceal::Concealer;
use super::plan::{Plan, refused};
use super::row_file::{RowFile, flawed};
use super::run::Run;
use super::run_tabs::RunTabs;
use super::sign_in;
use crate::browser::answer::{FlowAnswer, FlowRun, HeldRow, RowsRun};
use crate::content::text::clip;
use crate::error::{Error, Result};
use crate::flow::results::{Line, Match, Owner, Results, ResultsFile, RowState, key_cell, lines_in};
use crate::flow::rows::Row;
use crate::flow::rows::key::column_key;
use crate::flow::{Effect, Values, digest, sensitive};
use crate::off_thread::off_thread;
use crate::policy::files::Files;
use crate::render;

const SUFFIX: &str = "results.csv";
const MOST_NEIGHBOURS: usize = 200;

pub struct RowsArguments {
    pub path: String,
    pub to: Option<String>,
    pub resume: bool,
    pub encoding: Option<String>,
}

/// One try of one row.
pub struct Attempt<'a> {
    file: &'a mut ResultsFile,
    /// Without its result and detail.
    line: Line,
    has_started: bool,
}

fn with_result(line: &Line, state: RowState, detail: String) -> Line {
    let [number, label, _, _, key] = line.clone();
    [number, label, <&str>::from(state).into(), detail, key]
}

impl Attempt<'_> {
    fn note(&mut self, state: RowState, detail: String) -> Result<()> {
        self.file.append(with_result(&self.line, state, detail))
    }

    /// To be called before each step that may write.
    pub async fn start(&mut self) -> Result<()> {
        if !std::mem::replace(&mut self.has_started, true) {
            self.note(RowState::Started, String::new())?;
            off_thread(self.file.syncer()).await?;
        }
        Ok(())
    }
}

struct Job<'a> {
    runner: &'a Run<'a>,
    given: BTreeMap<String, String>,
    rows: RowFile,
    effects: Vec<Effect>,
    owner: Owner,
}

impl Job<'_> {
    fn plan(&self, row: &Row) -> Result<Plan> {
        let place = format!("{}, line {}: ", self.rows.path.display(), row.line);
        let secrets = self.runner.call.options.secrets.now();
        // A file may come from a page, which must not be able to have a secret typed.
        if !secrets.is_empty() && row.values.values().any(|cell| secrets.are_asked_for(cell)) {
            return Err(refused(&Error::Input("a cell names a secret. Give that in vars".into()), &place));
        }
        let values = self.given.clone().into_iter().chain(row.values.clone()).collect();
        self.runner.plan(&values, 0).map_err(|error| refused(&error, &place))
    }

    /// Without secrets, card numbers, or the value of a variable that has no default.
    fn public(&self, row: &Row, text: String) -> String {
        let is_private = |name: &String| self.runner.flow.vars.get(name).is_none_or(Option::is_none);
        let private =
            row.values.iter().chain(&self.given).filter(|(name, value)| is_private(name) && value.len() > 3);
        let cards: Vec<_> = sensitive::card_numbers(&text).map(String::from).collect();
        let text = private
            .map(|(_, value)| value)
            .chain(&cards)
            .fold(text, |text, value| text.replace(value, "***"));
        Concealer::new(&self.runner.call.options, self.runner.session).text(text).replace(['\n', '\r'], " ")
    }

    fn line(&self, at: usize, id: &str, attempt: u32) -> Line {
        let row = &self.rows.table.rows[at];
        let shown = row
            .values
            .iter()
            .filter(|(name, _)| self.runner.flow.vars.get(*name).is_some_and(Option::is_some));
        let label = self.public(row, shown.map(|(_, value)| value.as_str()).collect::<Vec<_>>().join(" | "));
        let key = key_cell(id, attempt, &self.owner, &self.rows.keys[at]);
        [row.line.to_string(), clip(&label, 100).into(), String::new(), String::new(), key]
    }

    fn check_owner(&self, results: &Results, path: &Path) -> Result<()> {
        let Some(Owner { flow, columns }) = results.owner.as_ref().filter(|_| results.has_run_any()) else {
            return Ok(());
        };
        let why = match (&flow.id, self.owner.flow.continues(flow)) {
            (_, true) if *columns == self.owner.columns => return Ok(()),
            (_, true) => "was made with columns for other variables, so its rows cannot be told again".into(),
            (Some(id), false) if flow.name == self.owner.flow.name => format!(
                "belongs to an earlier flow of this name. If this one does the same chore, set its \"id\" to {id:?}"
            ),
            _ => "belongs to another flow. A flow that is mended must keep its file's name".into(),
        };
        Err(Error::Input(format!(
            "Nothing was run: {} {why}. To run all rows, whether or not they have run, give another path in to.",
            path.display()
        )))
    }

    /// A copy of the rows under another name would have results of its own, and so run again.
    fn check_neighbours(&self, own: &Path) -> Result<()> {
        let files = &self.runner.call.options.files;
        let entries = own.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
        let is_results =
            |path: &PathBuf| path != own && path.to_string_lossy().ends_with(&format!(".{SUFFIX}"));
        for path in entries.map(|entry| entry.path()).filter(is_results).take(MOST_NEIGHBOURS) {
            let bytes = files.readable(&path.to_string_lossy()).and_then(|path| Files::read(&path));
            let lines = lines_in(&bytes.unwrap_or_default());
            let Ok(results) = Results::read(&lines, &self.effects, &self.rows.columns) else { continue };
            let has_run = |found: &Match<'_>| matches!(found, Match::Known(item) if !item.state.may_run());
            if results.owner.as_ref().is_some_and(|owner| self.owner.flow.continues(&owner.flow))
                && let Some(at) = results.matches(&self.rows.keys).iter().position(has_run)
            {
                return Err(Error::Input(format!(
                    "Nothing was run: this flow has run the row at line {} before, as {} says. To go on with that, \
                     give it in to, with resume. To run all rows all the same, give {} in to.",
                    self.rows.table.rows[at].line,
                    path.display(),
                    own.display()
                )));
            }
        }
        Ok(())
    }

    fn doubt(&self, line_then: &str, column: Option<&String>) -> String {
        let names = self.rows.table.unused.iter().chain(&self.runner.names);
        let differing = column.and_then(|key| names.into_iter().find(|name| column_key(name) == *key));
        let how = differing.map_or("how its values are written".into(), |name| format!("{name:?}"));
        format!(
            "It differs only in {how} from a row that has run, which was at line {line_then} and is no longer there."
        )
    }

    /// If the row is finished by hand, it must not run again.
    fn watch_for_write(&self, path: &Path, line: Line, plan: &Plan) {
        let values = Values { vars: plan.vars.clone(), secrets: &self.runner.call.options.secrets.now() };
        let steps =
            self.runner.flow.steps.iter().zip(&self.effects).filter(|(_, effect)| **effect != Effect::Aside);
        let writes: Vec<_> =
            steps.flat_map(|(step, _)| &step.expect.sends).map(|send| values.path(send)).collect();
        let path = path.to_owned();
        self.runner.session.flows.lock().write_watcher = Some(Box::new(move |request| {
            let is_rows = writes.is_empty() || writes.iter().any(|write| write.matches(request));
            let line = with_result(
                &line,
                RowState::Sent,
                "After it had stopped, a later call sent its write.".into(),
            );
            is_rows && ResultsFile::open(&path).and_then(|mut file| file.append(line)).is_ok()
        }));
    }

    /// `open` has the index and the line of each row that is to run.
    async fn play(&self, open: Vec<(usize, Line)>, mut file: ResultsFile, told: &mut RowsRun) -> Result<()> {
        let (runner, session) = (self.runner, self.runner.session);
        sign_in::confirm(session).await;
        let mut tabs = RunTabs::new(session);
        for (at, line) in open {
            let row = &self.rows.table.rows[at];
            runner.call.meter.set(told.done, Some(told.total));
            let (plan, mut attempt) =
                (self.plan(row)?, Attempt { file: &mut file, line, has_started: false });
            let mut run = runner.play(&plan, &self.effects, &mut tabs, Some(&mut attempt)).await;
            let state = match (&run.stop, &run.sent) {
                (None, _) => RowState::Done,
                (Some(_), Some(_)) => RowState::Sent,
                (Some(_), None) => RowState::Failed,
            };
            attempt.note(state, self.public(row, render::row_detail(&run)))?;
            if state == RowState::Failed {
                self.watch_for_write(attempt.file.path(), attempt.line.clone(), &plan);
            }
            let mut files = std::mem::take(&mut told.last.files);
            files.append(&mut run.files);
            told.with_notes += usize::from(!run.notes.is_empty());
            (told.last, told.line) = (FlowRun { skipped: None, notes: Vec::new(), files, ..run }, row.line);
            if state != RowState::Done {
                break;
            }
            told.done += 1;
            tabs.end_row().await;
        }
        sign_in::note_cookies(session).await;
        off_thread(file.syncer()).await
    }
}

pub async fn run(
    runner: &Run<'_>,
    given: BTreeMap<String, String>,
    arguments: RowsArguments,
) -> Result<FlowAnswer> {
    let RowsArguments { path, to, resume, encoding } = arguments;
    let rows = RowFile::read(runner, &given, &path, encoding.as_deref())?;
    let default = || rows.path.with_extension(SUFFIX).to_string_lossy().into();
    let results_path = runner.call.options.files.writable(&to.clone().unwrap_or_else(default), &["csv"])?;
    let owner = Owner { flow: runner.identity.clone(), columns: digest(&rows.columns.join(" "), 2) };
    let job = Job { effects: runner.effects(&given, &rows.columns), runner, given, rows, owner };

    runner.call.options.files.claim(&results_path)?;
    let mut file = ResultsFile::open(&results_path)?;
    // Runs in one session share its cookies, so they take turns.
    let _turn = runner.session.flow_turn.lock().await;
    let results = Results::read(file.lines(), &job.effects, &job.rows.columns)
        .map_err(|flaw| flawed(&results_path, flaw))?;
    job.check_owner(&results, &results_path)?;
    if to.is_none() && file.lines().is_empty() {
        job.check_neighbours(&results_path)?;
    }
    let (rows, mut numbers) = (&job.rows.table.rows, results.next_number()..);
    let mut new_line = |at| job.line(at, &numbers.next().unwrap_or_default().to_string(), 1);
    let (mut open, mut doubts, mut held, mut done) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for (at, found) in results.matches(&job.rows.keys).into_iter().enumerate() {
        match found {
            Match::New => open.push((at, new_line(at))),
            Match::Known(item) if item.state.may_run() => {
                open.push((at, job.line(at, &item.id, item.attempt + 1)))
            }
            Match::Known(item) if item.state == RowState::Done => done += 1,
            Match::Known(item) => held.push(HeldRow { line: rows[at].line, state: item.state }),
            Match::Doubtful(item, column) => {
                doubts.push(with_result(
                    &new_line(at),
                    RowState::Check,
                    job.doubt(&item.row_line, column.as_ref()),
                ));
                held.push(HeldRow { line: rows[at].line, state: RowState::Check });
            }
        }
    }
    if !resume && open.len() < rows.len() {
        return Err(Error::Input(format!(
            "Nothing was run: {} says that {} of these rows have run before, or may have. Give resume to run only \
             the others, or another path in to if all of them are to run again.",
            results_path.display(),
            rows.len() - open.len()
        )));
    }
    for (at, _) in &open {
        job.plan(&rows[*at])?;
        tokio::task::yield_now().await;
    }
    doubts.into_iter().try_for_each(|line| file.append(line))?;
    let mut told = RowsRun {
        total: rows.len(),
        done,
        done_before: done,
        held,
        results: results_path,
        unused_columns: job.rows.table.unused.clone(),
        defaults: job.rows.defaults.clone(),
        ..RowsRun::default()
    };
    job.play(open, file, &mut told).await?;
    Ok(FlowAnswer::RanRows(told))
}
