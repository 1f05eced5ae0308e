//! Where extracted rows go: into the answer, or through a temporary file into the one that was asked for.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::PathBuf;
use std::sync::Arc;

use crate::content::sheet::{self, Row};
use crate::content::text::ANSWER_CHARS;
use crate::error::{Error, Result};
use crate::off_thread::off_thread;
use crate::policy::files::Files;

const SAMPLE_ROWS: usize = 3;
/// What JSON adds to a field.
const FIELD_CHARS: usize = 6;

pub type Conceal = Box<dyn Fn(String) -> String + Send + Sync>;

pub struct Store {
    pub columns: Vec<String>,
    pub count: usize,
    /// The rows for the next answer.
    shown: Vec<Row>,
    shown_chars: usize,
    spool: Option<Spool>,
    conceal: Conceal,
}

/// The columns are known only at the end, so the rows wait here, a line of JSON each.
struct Spool {
    file: Arc<File>,
    path: PathBuf,
    /// How many rows `path` has.
    saved: Option<usize>,
}

fn unusable(cause: io::Error) -> Error {
    Error::File(format!("Cannot keep the rows in a temporary file: {cause}."))
}

impl Store {
    pub fn new(path: Option<PathBuf>, conceal: Conceal) -> Result<Self> {
        let spool =
            |path| Ok(Spool { file: tempfile::tempfile().map_err(unusable)?.into(), path, saved: None });
        let spool = path.map::<Result<_>, _>(spool).transpose()?;
        Ok(Self { columns: Vec::new(), count: 0, shown: Vec::new(), shown_chars: 0, spool, conceal })
    }

    pub fn path(&self) -> Option<&PathBuf> {
        self.spool.as_ref().map(|spool| &spool.path)
    }

    /// Whether the answer, if that is where the rows go, can take this one too.
    pub fn has_room_for(&self, row: &Row) -> bool {
        self.spool.is_some()
            || self.shown.is_empty()
            || self.shown_chars + self.chars_of(row) < ANSWER_CHARS * 9 / 10
    }

    fn chars_of(&self, row: &Row) -> usize {
        let names = self.columns.iter().map(|name| name.len() + FIELD_CHARS);
        names.chain(row.iter().map(|(_, text)| text.chars().count())).sum()
    }

    pub fn push(&mut self, row: Row) -> Result<()> {
        let row: Row =
            row.into_iter().map(|(name, text)| ((self.conceal)(name), (self.conceal)(text))).collect();
        if let Some(spool) = &self.spool {
            (&*spool.file).write_all(format!("{}\n", serde_json::json!(row)).as_bytes()).map_err(unusable)?;
        }
        sheet::add_columns(&mut self.columns, &row);
        self.count += 1;
        if self.spool.is_none() || self.count <= SAMPLE_ROWS {
            self.shown_chars += self.chars_of(&row);
            self.shown.push(row);
        }
        Ok(())
    }

    /// With a file these are the same few in every answer.
    pub fn take_shown(&mut self) -> Vec<Row> {
        self.shown_chars = 0;
        if self.spool.is_some() { self.shown.clone() } else { std::mem::take(&mut self.shown) }
    }

    /// What brings the file up to date, if it is not. No rows at all replace no file.
    fn saving(&mut self) -> Option<impl FnOnce() -> Result<()> + use<>> {
        let spool = self.spool.as_mut().filter(|spool| self.count > spool.saved.unwrap_or(0))?;
        spool.saved = Some(self.count);
        let (file, path, columns) = (spool.file.clone(), spool.path.clone(), self.columns.clone());
        Some(move || {
            let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
            let written = Files::write_with(&path, |out| {
                (&*file).rewind()?;
                let rows = BufReader::new(&*file).lines().map(|line| Ok(serde_json::from_str(&line?)?));
                sheet::write(BufWriter::new(out), &extension, &columns, rows)
            });
            (&*file).seek(io::SeekFrom::End(0)).map_err(unusable).and(written)
        })
    }

    pub async fn save(&mut self) -> Result<()> {
        let Some(saving) = self.saving() else { return Ok(()) };
        let outcome = off_thread(saving).await;
        if let (Err(_), Some(spool)) = (&outcome, &mut self.spool) {
            spool.saved = None;
        }
        outcome
    }

    /// For a call that is being dropped, after which the process may end.
    pub fn save_at_once(&mut self) {
        if let Some(Err(error)) = self.saving().map(|saving| saving()) {
            tracing::warn!(%error, "the rows of a cancelled extraction were not saved");
        }
    }
}
