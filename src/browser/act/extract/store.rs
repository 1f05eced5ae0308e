//! Where extracted rows go: into the answer, or through a temporary file into the one that was asked for.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};
use std::path::PathBuf;
use std::sync::Arc;

use crate::content::sheet::{self, Row};
use crate::content::text::ANSWER_CHARS;
use crate::error::{Error, Result};
use crate::off_thread::off_thread;
use crate::policy::files::OutputFile;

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
    /// Rows have come since the last save began.
    is_save_due: bool,
    pub(super) conceal: Conceal,
}

/// The columns are known only at the end, so the rows wait here, a line of JSON each.
#[derive(Clone)]
struct Spool {
    file: Arc<File>,
    asked: OutputFile,
    saved: Option<Saved>,
}

/// The file that the rows last went to.
#[derive(Clone)]
struct Saved {
    file: OutputFile,
    count: usize,
    is_part: bool,
}

impl Spool {
    /// A part replaces no file but one that this extraction wrote.
    fn file_for_part(&self) -> OutputFile {
        match &self.saved {
            Some(saved) if saved.is_part && saved.file.is_own() => saved.file.clone(),
            _ if self.asked.is_vacant() => self.asked.clone(),
            _ => self.asked.for_part(),
        }
    }

    fn save(&self, columns: &[String], count: usize, is_part: bool) -> Result<Saved> {
        let file = if is_part { self.file_for_part() } else { self.asked.clone() };
        let extension = file.path().extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let written = file.write_with(|out| {
            (&*self.file).rewind()?;
            let rows = BufReader::new(&*self.file).lines().map(|line| Ok(serde_json::from_str(&line?)?));
            sheet::write(BufWriter::new(out), &extension, columns, rows)
        });
        (&*self.file).seek(io::SeekFrom::End(0)).map_err(unusable).and(written)?;
        let is_superseded = |saved: &&Saved| saved.is_part && saved.file.path() != file.path();
        self.saved.iter().filter(is_superseded).for_each(|part| part.file.remove());
        Ok(Saved { file, count, is_part })
    }
}

fn unusable(cause: io::Error) -> Error {
    Error::File(format!("Cannot keep the rows in a temporary file: {cause}."))
}

impl Store {
    pub fn new(file: Option<OutputFile>, conceal: Conceal) -> Result<Self> {
        let spool =
            |asked| Ok(Spool { file: tempfile::tempfile().map_err(unusable)?.into(), asked, saved: None });
        let spool = file.map::<Result<_>, _>(spool).transpose()?;
        Ok(Self {
            columns: Vec::new(),
            count: 0,
            shown: Vec::new(),
            shown_chars: 0,
            spool,
            is_save_due: false,
            conceal,
        })
    }

    /// The file that was asked for.
    pub fn file(&mut self) -> Option<&mut OutputFile> {
        self.spool.as_mut().map(|spool| &mut spool.asked)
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
        self.is_save_due = true;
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
    fn saving(&self, is_part: bool) -> Option<impl FnOnce() -> Result<Saved> + use<>> {
        let (spool, count) = (self.spool.clone().filter(|_| self.count > 0)?, self.count);
        let is_saved =
            spool.saved.as_ref().is_some_and(|saved| saved.count == count && (is_part || !saved.is_part));
        let columns = self.columns.clone();
        (!is_saved).then_some(move || spool.save(&columns, count, is_part))
    }

    fn note_saved(&mut self, saved: Saved) {
        if let Some(spool) = &mut self.spool {
            spool.saved = Some(saved);
        }
    }

    /// `is_part` if the rows fall short of what was asked for. Gives the file that has them.
    pub async fn save(&mut self, is_part: bool) -> Result<Option<PathBuf>> {
        if let Some(saving) = self.saving(is_part) {
            self.is_save_due = false;
            self.note_saved(off_thread(saving).await?);
        }
        Ok(self.spool.as_ref().and_then(|spool| Some(spool.saved.as_ref()?.file.path().to_owned())))
    }

    /// For a call that is being dropped, after which the process may end.
    pub fn save_at_once(&mut self) {
        match self.saving(true).filter(|_| self.is_save_due).map(|saving| saving()) {
            Some(Ok(saved)) => self.note_saved(saved),
            Some(Err(error)) => tracing::warn!(%error, "the rows of a cancelled extraction were not saved"),
            None => {}
        }
    }
}
