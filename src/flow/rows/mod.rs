//! The file that gives a flow one run a row: CSV, or the JSON that `extract` writes.

mod checks;
pub mod key;

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use self::checks::Record;
use crate::content::saved_text::{Flaw, line_after};
use crate::content::sheet;

const MOST_ROWS: usize = 10_000;
pub(super) const SEPARATORS: [u8; 3] = [b',', b';', b'\t'];
/// A title may stand above the header.
const HEADER_AMONG: usize = 10;

#[derive(Debug, PartialEq)]
pub struct Row {
    pub line: usize,
    pub values: BTreeMap<String, String>,
    /// The cells of [`Table::unused`].
    pub other_cells: Vec<String>,
}

pub struct Table {
    pub rows: Vec<Row>,
    /// The columns that are no variables.
    pub unused: Vec<String>,
}

/// The first `most` records that are not empty, each with its line.
pub(super) fn records(text: &str, separator: u8, most: usize) -> Result<Vec<Record>, Flaw> {
    let mut reader = csv::ReaderBuilder::new();
    let mut reader =
        reader.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let (mut all, mut record, mut line, mut done) = (Vec::new(), csv::StringRecord::new(), 1, 0);
    while all.len() < most
        && reader.read_record(&mut record).map_err(|error| Flaw::at(line, error.to_string()))?
    {
        let source = &text.as_bytes()[done..reader.position().byte() as usize];
        let blank = source.iter().take_while(|byte| **byte == b'\n').count();
        let is_open = record.iter().any(|cell| cell.contains('\n'))
            && source.iter().filter(|byte| **byte == b'"').count() % 2 == 1;
        if is_open {
            return Err(Flaw::at(line + blank, "a quote is never closed"));
        }
        if record.iter().any(|cell| !cell.trim().is_empty()) {
            all.push((
                line + blank,
                record.iter().map(|cell| sheet::as_written(cell).trim().to_owned()).collect(),
            ));
        }
        (line, done) = (line + line_after(source) - 1, done + source.len());
    }
    Ok(all)
}

/// From the header on. That is the early record which has the most variables, under the separator that gives it.
fn csv_records(text: &str, is_variable: impl Fn(&String) -> bool) -> Result<Vec<Record>, Flaw> {
    // Excel's hint, which stands in the place of a first line.
    let hint = text.strip_prefix("sep=").and_then(|rest| rest.bytes().next());
    let mut best = (0, 0, b',', usize::from(hint.is_some()));
    for separator in hint.map_or(SEPARATORS.to_vec(), |hint| vec![hint]) {
        for (at, (_, cells)) in records(text, separator, HEADER_AMONG).unwrap_or_default().iter().enumerate()
        {
            let count = cells.iter().filter(|cell| is_variable(cell)).count();
            if count > best.0 || (count > 0 && (count, at) == (best.0, best.3) && cells.len() > best.1) {
                best = (count, cells.len(), separator, at);
            }
        }
    }
    Ok(records(text, hint.unwrap_or(best.2), usize::MAX)?.into_iter().skip(best.3).collect())
}

/// A list of objects, or an object on each line. An object's number stands for its line.
fn json_records(text: &str) -> Result<Vec<Record>, Flaw> {
    let wrong = |error: serde_json::Error| Flaw::at(error.line(), "it is no JSON list of objects");
    let objects: Vec<Map<String, Value>> = match text.trim_start().starts_with('[') {
        true => serde_json::from_str(text).map_err(wrong)?,
        false => {
            serde_json::Deserializer::from_str(text).into_iter().collect::<Result<_, _>>().map_err(wrong)?
        }
    };
    let header: Vec<_> = objects.first().into_iter().flat_map(|first| first.keys().cloned()).collect();
    let first_line = 1 + usize::from(text.trim_start().starts_with('['));
    let record = |(line, object): (usize, &Map<String, Value>)| {
        let cell = |name: &String| match object.get(name) {
            Some(Value::String(text)) => Ok(text.trim().to_owned()),
            Some(Value::Null) => Ok(String::new()),
            Some(plain @ (Value::Number(_) | Value::Bool(_))) => Ok(plain.to_string()),
            _ => Err(Flaw::at(line, format!("it has no text for {name:?}"))),
        };
        Ok((line, header.iter().map(cell).collect::<Result<_, _>>()?))
    };
    [Ok((1, header.clone()))].into_iter().chain((first_line..).zip(&objects).map(record)).collect()
}

/// `names` are the flow's variables. A column has the name of one, in any case and with spaces for `_`.
pub fn parse(text: &str, is_json: bool, names: &[&String]) -> Result<Table, Flaw> {
    let variable = |column: &String| {
        let spelled = column.to_lowercase().split_whitespace().collect::<Vec<_>>().join("_");
        names.iter().find(|name| name.to_lowercase() == spelled)
    };
    let mut records =
        if is_json { json_records(text)? } else { csv_records(text, |cell| variable(cell).is_some())? };
    let (first, mut header) =
        (!records.is_empty()).then(|| records.remove(0)).ok_or_else(|| Flaw::at(1, "the file is empty"))?;
    header.truncate(header.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1));
    let columns: Vec<_> = header.iter().map(variable).collect();
    if records.is_empty() {
        return Err(Flaw::at(first, "there is no row under the header"));
    }
    if columns.iter().all(Option::is_none) {
        let known = names.iter().map(|name| name.as_str()).collect::<Vec<_>>().join(", ");
        let known = if known.is_empty() { "It has none: save it with vars" } else { &known };
        return Err(Flaw::at(first, format!("no column is named after a variable of the flow ({known})")));
    }
    if let Some(name) =
        columns.iter().flatten().find(|name| columns.iter().filter(|other| **other == Some(name)).count() > 1)
    {
        return Err(Flaw::at(first, format!("two columns are named {name}")));
    }
    let width = header.len();
    for (line, cells) in &records {
        if cells.len() < width || cells[width..].iter().any(|cell| !cell.is_empty()) {
            let hint = if cells.len() > width { ". Put a cell that has the separator in quotes" } else { "" };
            return Err(Flaw::at(
                *line,
                format!("it has {} cells, and the header {width}{hint}", cells.len()),
            ));
        }
    }
    if let Some((line, _)) = records.get(MOST_ROWS) {
        return Err(Flaw::at(*line, format!("{MOST_ROWS} rows are the most")));
    }
    let (used, unused): (Vec<_>, Vec<_>) = (0..width).partition(|&at| columns[at].is_some());
    checks::check(&header, &records, &used)?;
    let unused: Vec<_> = unused
        .into_iter()
        .filter(|&at| !header[at].is_empty() || records.iter().any(|row| !row.1[at].is_empty()))
        .collect();
    let row = |(line, cells): &Record| Row {
        line: *line,
        values: columns
            .iter()
            .zip(cells)
            .filter_map(|(name, cell)| Some(((**name.as_ref()?).clone(), cell.clone())))
            .collect(),
        other_cells: unused.iter().map(|&at| cells[at].clone()).collect(),
    };
    let name =
        |&at: &usize| if header[at].is_empty() { format!("column {}", at + 1) } else { header[at].clone() };
    Ok(Table { rows: records.iter().map(row).collect(), unused: unused.iter().map(name).collect() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Vec<(usize, Vec<String>)>, String> {
        let text = crate::content::saved_text::decode(text.as_bytes()).unwrap();
        let table = parse(&text, text.starts_with(['[', '{']), &[&"A".into(), &"B_C".into()])
            .map_err(|flaw| flaw.to_string())?;
        Ok(table.rows.into_iter().map(|row| (row.line, row.values.into_values().collect())).collect())
    }

    #[test]
    fn a_file_is_read_as_spreadsheets_save_it() {
        let wanted = Ok(vec![(2, vec!["1,5".into(), "x\ny".into()]), (6, vec!["2".into(), String::new()])]);
        assert_eq!(read("\u{feff}a;B c;;\r\n1,5;\"x\r\ny\";;\r\n\r\n;;;\r\n2;;;"), wanted);
        assert_eq!(read("A\tB_C\tOther\n1,5\t\"x\ny\"\tz\n\n\n2\t\tz\n"), wanted);
        assert_eq!(read("sep=|\nA|B_C\n1|2"), Ok(vec![(3, vec!["1".into(), "2".into()])]));
        assert_eq!(read("Orders, May\n\nA;B_C\n1;2"), Ok(vec![(4, vec!["1".into(), "2".into()])]));
    }

    #[test]
    fn what_extract_has_written_is_read_back() {
        let (columns, cells) = (["A".to_owned(), "B c".into()], ["@ann".to_owned(), "'=1".into()]);
        for extension in sheet::EXTENSIONS {
            let (row, mut out) = (columns.iter().cloned().zip(cells.clone()).collect(), Vec::new());
            sheet::write(&mut out, extension, &columns, [Ok(row)].into_iter()).unwrap();
            assert_eq!(read(&String::from_utf8(out).unwrap()).unwrap()[0].1, cells, "{extension}");
        }
    }

    #[test]
    fn rows_that_only_resemble_totals_are_run() {
        for rows in ["Ann,1\nBob,2\nCy,3", "Total,5\nShell,7", "Ann,5\nBob,5"] {
            assert!(read(&format!("A,B_C\n{rows}")).is_ok(), "{rows}");
        }
    }

    #[test]
    fn a_flaw_is_named_with_its_line() {
        for (text, start) in [
            ("A,B_C\n1,2\n\n1,2,3", "line 4: it has 3 cells"),
            ("A,B_C\n1,2\n1", "line 3: it has 1 cells"),
            ("A,B_C\n1,2\n1,\"2\n3,4\n", "line 3: a quote"),
            ("\nX,Y\n1,2", "line 2: no column"),
            ("A,a\n1,2", "line 1: two columns"),
            ("A,B_C\nAnn,1\nBob,2\nИтого:,3", "line 4: it looks like a row of totals"),
            ("A,B_C\nAnn,1\nBob,2\n,3", "line 4: it looks like a row of totals"),
            ("A;B_C\na;1,5\nb;2\nc;4\nYhteensä;7,50", "line 5: it looks like a row of totals"),
            ("A,B_C\n,руб.\nAnn,1", "line 2: it has words"),
            ("A,B_C\nAnn,1\nA,B_C\nBob,x", "line 3: it repeats"),
            ("A,B_C\nAnn,4.08178E+19", "line 2: \"B_C\" has a long number"),
            ("A;B_C\nAnn;7\nBob;10.май", "line 3: \"B_C\" has a number that"),
            ("A\n", "line 1: there is no row"),
        ] {
            assert!(read(text).is_err_and(|said| said.starts_with(start)), "{text:?}: {:?}", read(text));
        }
    }
}
