//! The CSV file of results. One run has it at a time, and only ever adds lines to it.

use std::collections::HashMap;
use std::fs::{File, OpenOptions, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::{FORMAT, RowState};
use crate::content::saved_text::{self, Flaw};
use crate::content::sheet;
use crate::error::{Error, Result};
use crate::flow::rows::{SEPARATORS, records};
use crate::policy::files::{Files, private_copy_of};

const COLUMNS: [&str; 5] = ["line", "row", "result", "detail", "key"];

/// The cells of [`COLUMNS`].
pub type Line = [String; 5];
type Lines = Vec<(usize, Line)>;

/// How the file is written. A spreadsheet may have saved it in its own way.
struct Dialect {
    separator: u8,
    /// For each of its columns, which of [`COLUMNS`] that is.
    columns: Vec<Option<usize>>,
    utf_16: Option<fn(u16) -> [u8; 2]>,
}

pub struct ResultsFile {
    path: PathBuf,
    file: Handle,
    dialect: Dialect,
    /// What must come before the next line: the header, or the end of a line that was cut off.
    lead: String,
    length: u64,
    /// Each with its line in the file, if it has been read.
    lines: Vec<(usize, Line)>,
}

/// Also gives what must come before a new line.
fn read(bytes: &[u8]) -> Result<(Dialect, String, Lines), Flaw> {
    // What jmcp reads of it is ASCII, whatever code page a spreadsheet has chosen.
    let text = saved_text::decode(bytes).unwrap_or_else(|_| {
        String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n")
    });
    let utf_16 = match bytes {
        [0xff, 0xfe, ..] | [1..=127, 0, ..] => Some(u16::to_le_bytes as fn(u16) -> [u8; 2]),
        [0xfe, 0xff, ..] | [0, 1..=127, ..] => Some(u16::to_be_bytes as _),
        _ => None,
    };
    if bytes.is_empty() {
        let dialect = Dialect { separator: b',', columns: (0..COLUMNS.len()).map(Some).collect(), utf_16 };
        // Without the byte order mark, Excel takes UTF-8 for the system's code page.
        return Ok((dialect, format!("\u{feff}{}\r\n", COLUMNS.join(",")), Vec::new()));
    }
    let quote = if text.matches('"').count() % 2 == 1 { "\"" } else { "" };
    let lead = if text.ends_with('\n') && quote.is_empty() { String::new() } else { format!("{quote}\r\n") };
    for separator in SEPARATORS {
        let head = records(&text, separator, 2).or_else(|_| records(&text, separator, 1)).unwrap_or_default();
        let column = |cell: &String| COLUMNS.iter().position(|name| cell.eq_ignore_ascii_case(name));
        let columns = |cells: &[String]| cells.iter().map(column).collect::<Vec<_>>();
        let is_header =
            |cells: &[String]| [Some(2), Some(4)].iter().all(|needed| columns(cells).contains(needed));
        let Some(at) = head.iter().position(|(_, cells)| is_header(cells)) else { continue };
        let columns = columns(&head[at].1);
        let line = |(number, cells): (usize, Vec<String>)| {
            let mut line = Line::default();
            columns
                .iter()
                .zip(cells)
                .for_each(|(column, cell)| column.iter().for_each(|&at| line[at] = cell.clone()));
            (number, line)
        };
        let all = records(&format!("{text}{quote}"), separator, usize::MAX)?;
        let lines = all.into_iter().skip(at + 1).map(line).collect();
        return Ok((Dialect { separator, columns, utf_16 }, lead, lines));
    }
    Err(Flaw::at(1, "it is no file of results. Choose another path with to"))
}

/// For a file that this run does not write to.
pub fn lines_in(bytes: &[u8]) -> Vec<(usize, Line)> {
    read(bytes).map(|(.., lines)| lines).unwrap_or_default()
}

impl ResultsFile {
    pub fn open(path: &Path) -> Result<Self> {
        let mut file = Self::lock(path)?;
        file.add_lost_lines()?;
        Ok(file)
    }

    /// A spreadsheet that had the file open during a run saves it without that run's lines, and a person may tidy it.
    /// So each line's result and key are also kept elsewhere. A file that has none of those keys is another one.
    fn add_lost_lines(&mut self) -> Result<()> {
        let copy = private_copy_of(&self.path)
            .and_then(|copy| std::fs::read_to_string(copy).ok())
            .unwrap_or_default();
        let known: Vec<_> = copy.lines().filter_map(|line| line.split_once('\t')).collect();
        let mut present = HashMap::<String, usize>::new();
        self.lines.iter().for_each(|(_, line)| *present.entry(line[4].clone()).or_default() += 1);
        if !known.iter().any(|(_, key)| present.contains_key(*key)) {
            return Ok(());
        }
        // The first lines of a key are taken for those that are there, whatever a person has made of their results.
        let is_lost = |(_, key): &&(&str, &str)| {
            present.get_mut(*key).and_then(|left| left.checked_sub(1).map(|less| *left = less)).is_none()
        };
        let line = |(result, key): &(&str, &str)| {
            ["", "", result, "The file had lost this line.", key].map(String::from)
        };
        let lost: Vec<_> = known.iter().filter(is_lost).map(line).collect();
        lost.into_iter().try_for_each(|line| self.append(line))
    }

    fn lock(path: &Path) -> Result<Self> {
        let unusable = |cause: io::Error| {
            Error::File(format!("Nothing was run. Cannot use {}: {cause}.", path.display()))
        };
        path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(unusable)?;
        let mut file =
            OpenOptions::new().read(true).append(true).create(true).open(path).map_err(unusable)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => {
                return Err(Error::File(format!(
                    "Nothing was run: another run is writing {}.",
                    path.display()
                )));
            }
            locked => locked.map_err(|error| unusable(error.into()))?,
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(unusable)?;
        let flawed = |flaw| Error::Input(format!("Nothing was run: {}, {flaw}.", path.display()));
        let (dialect, lead, lines) = read(&bytes).map_err(flawed)?;
        let file = Handle::from_file(file).map_err(unusable)?;
        Ok(Self { path: path.into(), file, dialect, lead, length: bytes.len() as u64, lines })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn lines(&self) -> &[(usize, Line)] {
        &self.lines
    }

    fn write(&mut self, lines: &[Line]) -> io::Result<()> {
        let mut csv = csv::WriterBuilder::new();
        let csv = csv.delimiter(self.dialect.separator).terminator(csv::Terminator::CRLF);
        let mut csv =
            csv.quote_style(csv::QuoteStyle::NonNumeric).from_writer(self.lead.clone().into_bytes());
        for line in lines {
            let cell =
                |column: &Option<usize>| column.map_or(String::new(), |at| sheet::inert(&line[at]).into());
            csv.write_record(self.dialect.columns.iter().map(cell))?;
        }
        let mut bytes = csv.into_inner().map_err(|error| error.into_error())?;
        if let Some(unit) = self.dialect.utf_16 {
            bytes = String::from_utf8_lossy(&bytes).encode_utf16().flat_map(unit).collect();
        }
        self.file.as_file().write_all(&bytes)?;
        (self.lead, self.length) = (String::new(), self.length + bytes.len() as u64);
        Ok(())
    }

    /// An editor that saves the file during a run puts an older copy in its place, and what that lacks is added again.
    fn restore(&mut self) -> Result<()> {
        let is_own = Handle::from_path(&self.path).is_ok_and(|now| now == self.file);
        if is_own && self.file.as_file().metadata().is_ok_and(|file| file.len() == self.length) {
            return Ok(());
        }
        let _ = self.file.as_file().unlock();
        let mut anew = Self::lock(&self.path)?;
        let kept: std::collections::HashSet<_> =
            anew.lines.iter().map(|(_, line)| (&line[2], &line[4])).collect();
        let lost =
            self.lines.iter().map(|(_, line)| line).filter(|line| !kept.contains(&(&line[2], &line[4])));
        let lost: Vec<_> = lost.cloned().collect();
        anew.write(&lost).map_err(|cause| self.unwritable(&cause))?;
        anew.lines = std::mem::take(&mut self.lines);
        *self = anew;
        Ok(())
    }

    fn unwritable(&self, cause: &io::Error) -> Error {
        Error::File(format!("The run has stopped, since {} cannot be written: {cause}.", self.path.display()))
    }

    pub fn append(&mut self, line: Line) -> Result<()> {
        self.restore()?;
        self.write(std::slice::from_ref(&line)).map_err(|cause| self.unwritable(&cause))?;
        self.lines.push((0, line));
        Ok(())
    }

    /// For waiting on another thread until the lines are on the disk.
    pub fn syncer(&self) -> impl FnOnce() -> Result<()> + Send + use<> {
        let (file, path) = (self.file.as_file().try_clone(), self.path.clone());
        move || {
            let synced = file.as_ref().map_err(|cause| cause.kind().into()).and_then(File::sync_data);
            synced.map_err(|cause| {
                Error::File(format!(
                    "The run has stopped, since {} cannot be written: {cause}.",
                    path.display()
                ))
            })
        }
    }
}

impl Drop for ResultsFile {
    fn drop(&mut self) {
        if self.length == 0 && Handle::from_path(&self.path).is_ok_and(|now| now == self.file) {
            let _ = std::fs::remove_file(&self.path);
        }
        if let Some(copy) = private_copy_of(&self.path).filter(|_| !self.lines.is_empty()) {
            let safe = |result: &str| {
                if result.parse().is_ok_and(|state: RowState| state != RowState::Again) {
                    result.to_owned()
                } else {
                    "started".into()
                }
            };
            let own =
                self.lines.iter().filter(|(_, line)| line[4].starts_with(FORMAT) && line[4].ends_with('.'));
            let kept: String = own.map(|(_, line)| format!("{}\t{}\n", safe(&line[2]), line[4])).collect();
            // Without it, only the file itself is known.
            let _ = Files::write(&copy, kept.as_bytes());
        }
        // A browser that is being started holds a copy of the descriptor for a moment.
        let _ = self.file.as_file().unlock();
    }
}
