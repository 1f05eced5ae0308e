//! Reads a run's file of rows, and holds it against the flow's variables.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;

use super::run::Run;
use crate::content::saved_text::{self, Flaw};
use crate::content::text::quote_clipped;
use crate::error::{Error, Result};
use crate::flow::rows::key::RowKey;
use crate::flow::rows::{self, Row, Table};
use crate::policy::files::Files;

const CODE_PAGES: &str =
    "such as windows-1251 for Russian, gbk for Chinese or windows-1252 for Western languages";

pub struct RowFile {
    pub path: PathBuf,
    pub table: Table,
    /// One for each row.
    pub keys: Vec<RowKey>,
    /// The variables that it gives.
    pub columns: Vec<String>,
    /// Those that keep their defaults.
    pub defaults: Vec<String>,
}

pub fn flawed(path: &Path, flaw: Flaw) -> Error {
    Error::Input(format!("Nothing was run: {}, {flaw}.", path.display()))
}

fn decode(bytes: &[u8], encoding: Option<&str>) -> Result<String, Flaw> {
    let Some(label) = encoding else {
        let is_workbook = bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0");
        if is_workbook {
            return Err(Flaw::at(1, "it is a spreadsheet's own file. Save it as CSV"));
        }
        return saved_text::decode(bytes).map_err(|Flaw { line, what }| {
            Flaw::at(line, format!("{what}. If Excel has saved it in a Windows code page, you can also name that in encoding, {CODE_PAGES}"))
        });
    };
    let unknown =
        || Flaw::at(1, format!("{} is no encoding. Name one {CODE_PAGES}", quote_clipped(label, 40)));
    let encoding = Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(unknown)?;
    let is_utf_8 = !bytes.is_ascii() && Encoding::for_bom(bytes).is_none() && str::from_utf8(bytes).is_ok();
    if is_utf_8 && encoding != encoding_rs::UTF_8 {
        return Err(Flaw::at(
            1,
            format!("it is UTF-8, and would be misread as {}. Omit encoding", encoding.name()),
        ));
    }
    saved_text::decode_as(bytes, encoding)
}

impl RowFile {
    pub fn read(
        runner: &Run<'_>,
        given: &BTreeMap<String, String>,
        path: &str,
        encoding: Option<&str>,
    ) -> Result<Self> {
        let path = runner.call.options.files.readable(path)?;
        let is_json = path
            .extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("json") || end.eq_ignore_ascii_case("jsonl"));
        let table = decode(&Files::read(&path)?, encoding)
            .and_then(|text| rows::parse(&text, is_json, &Vec::from_iter(&runner.names)))
            .map_err(|flaw| flawed(&path, flaw))?;
        let columns: Vec<_> = table.rows.iter().take(1).flat_map(|row| row.values.keys().cloned()).collect();
        if let Some(name) = columns.iter().find(|name| given.contains_key(*name)) {
            return Err(Error::Input(format!(
                "Nothing was run: both vars and a column give {name}. Leave one out."
            )));
        }
        let with_default =
            runner.flow.vars.iter().filter_map(|(name, default)| Some((name, default.as_ref()?)));
        let fixed: Vec<_> = with_default
            .filter(|(name, _)| runner.names.contains(*name) && !columns.contains(name))
            .collect();
        let forgotten: Vec<_> = fixed
            .iter()
            .filter(|(name, _)| !given.contains_key(*name))
            .map(|(name, _)| name.as_str())
            .collect();
        if !forgotten.is_empty() && !table.unused.is_empty() {
            return Err(Error::Input(format!(
                "Nothing was run: no column of {} gives {}, and no variable takes the column {}. Rename the column. \
                 If all rows are to have the same value, give that in vars.",
                path.display(),
                forgotten.join(", "),
                quote_clipped(&table.unused.join(", "), 200)
            )));
        }
        let key = |row: &Row| {
            let fixed = fixed.iter().map(|&(name, default)| (name, given.get(name).unwrap_or(default)));
            RowKey::new(&row.values, fixed.chain(table.unused.iter().zip(&row.other_cells)))
        };
        let keys = table.rows.iter().map(key).collect();
        Ok(Self { path, table, keys, columns, defaults: forgotten.into_iter().map(String::from).collect() })
    }
}
