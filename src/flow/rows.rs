//! The CSV file that gives a flow one run a row, and the file of those runs' results.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::content::saved_text::{self, Flaw, line_after};
use crate::content::sheet;

const MOST_ROWS: usize = 10_000;
const SEPARATORS: [u8; 3] = [b',', b';', b'\t'];
const RESULT_COLUMNS: [&str; 5] = ["line", "row", "result", "detail", "key"];
pub const DONE: &str = "done";

#[derive(Debug, PartialEq)]
pub struct Row {
    pub line: usize,
    pub values: BTreeMap<String, String>,
    /// Stays the same when rows around it are added, changed or sorted.
    pub key: String,
}

/// The records that are not empty, each with its line.
fn records(bytes: &[u8]) -> Result<Vec<(usize, Vec<String>)>, Flaw> {
    let text = saved_text::decode(bytes)?;
    // Excel's hint, which stands in the place of a first line.
    let hint = text.strip_prefix("sep=").and_then(|rest| rest.bytes().next());
    let head = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let commonest =
        SEPARATORS.into_iter().rev().max_by_key(|sign| head.bytes().filter(|byte| byte == sign).count());
    let mut reader = csv::ReaderBuilder::new();
    let reader = reader.delimiter(hint.or(commonest).unwrap_or(b',')).has_headers(false).flexible(true);
    let mut reader = reader.from_reader(text.as_bytes());
    let (mut all, mut record, mut line, mut done) = (Vec::new(), csv::StringRecord::new(), 1, 0);
    while reader.read_record(&mut record).map_err(|error| Flaw::at(line, error.to_string()))? {
        let source = &text.as_bytes()[done..reader.position().byte() as usize];
        let blank = source.iter().take_while(|byte| **byte == b'\n').count();
        let is_open = record.iter().any(|cell| cell.contains('\n'))
            && source.iter().filter(|byte| **byte == b'"').count() % 2 == 1;
        if is_open {
            return Err(Flaw::at(line + blank, "a quote is never closed"));
        }
        if record.iter().any(|cell| !cell.trim().is_empty()) && (done > 0 || hint.is_none()) {
            all.push((line + blank, record.iter().map(|cell| cell.trim().to_owned()).collect()));
        }
        (line, done) = (line + line_after(source) - 1, done + source.len());
    }
    Ok(all)
}

pub struct Table {
    pub rows: Vec<Row>,
    /// The columns that are no variables.
    pub unused: Vec<String>,
}

/// `names` are the flow's variables. A column has the name of one, in any case and with spaces for `_`.
pub fn parse(bytes: &[u8], names: &[&String]) -> Result<Table, Flaw> {
    let mut records = records(bytes)?.into_iter();
    let (first, header) = records.next().ok_or_else(|| Flaw::at(1, "the file is empty"))?;
    let variable = |column: &String| {
        names.iter().find(|name| name.to_lowercase() == column.to_lowercase().replace(' ', "_"))
    };
    let columns: Vec<_> = header.iter().map(variable).collect();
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
    let width = header.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
    let (mut rows, mut repeats) = (Vec::new(), HashMap::<String, usize>::new());
    for (line, cells) in records {
        if cells.len() < width || cells[width..].iter().any(|cell| !cell.is_empty()) {
            let hint = if cells.len() > width { ". Put a cell that has the separator in quotes" } else { "" };
            return Err(Flaw::at(
                line,
                format!("it has {} cells, and the header {width}{hint}", cells.len()),
            ));
        }
        if rows.len() == MOST_ROWS {
            return Err(Flaw::at(line, format!("{MOST_ROWS} rows are the most")));
        }
        let values: BTreeMap<_, _> = columns
            .iter()
            .zip(cells)
            .filter_map(|(name, cell)| Some(((**name.as_ref()?).clone(), cell)))
            .collect();
        let digest =
            ring::digest::digest(&ring::digest::SHA256, serde_json::json!(values).to_string().as_bytes());
        let hash: String = digest.as_ref()[..6].iter().map(|byte| format!("{byte:02x}")).collect();
        let repeat = repeats.entry(hash.clone()).and_modify(|count| *count += 1).or_insert(1);
        rows.push(Row { line, values, key: format!("k{hash}-{repeat}") });
    }
    if rows.is_empty() {
        return Err(Flaw::at(first, "there is no row under the header"));
    }
    let unused = header.iter().zip(&columns).filter(|(name, used)| used.is_none() && !name.is_empty());
    Ok(Table { rows, unused: unused.map(|(name, _)| name.clone()).collect() })
}

/// How one row's run has ended, or that it has not.
#[derive(Clone)]
pub struct RowResult {
    pub line: usize,
    /// A value by which a person knows the row.
    pub label: String,
    pub result: &'static str,
    pub detail: String,
    pub key: String,
}

pub fn write_results(out: impl std::io::Write, results: &[RowResult]) -> std::io::Result<()> {
    let columns = RESULT_COLUMNS.map(String::from);
    let row = |RowResult { line, label, result, detail, key }: &RowResult| {
        Ok(columns
            .iter()
            .cloned()
            .zip([line.to_string(), label.clone(), (*result).into(), detail.clone(), key.clone()])
            .collect())
    };
    sheet::write(out, "csv", &columns, results.iter().map(row))
}

/// The keys of the rows that a file of results gives as done.
pub fn finished(bytes: &[u8]) -> Result<HashSet<String>, Flaw> {
    let records = records(bytes)?;
    let column = |name: &str| records.first()?.1.iter().position(|cell| cell.eq_ignore_ascii_case(name));
    let (result, key) =
        column("result").zip(column("key")).ok_or_else(|| Flaw::at(1, "it is no file of results"))?;
    let done = records
        .iter()
        .filter(|(_, cells)| cells.get(result).is_some_and(|cell| cell.eq_ignore_ascii_case(DONE)));
    Ok(done.filter_map(|(_, cells)| cells.get(key).cloned()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Vec<(usize, Vec<String>)>, String> {
        let table = parse(text.as_bytes(), &[&"A".into(), &"B_C".into()]).map_err(|flaw| flaw.to_string())?;
        Ok(table.rows.into_iter().map(|row| (row.line, row.values.into_values().collect())).collect())
    }

    #[test]
    fn a_file_is_read_as_spreadsheets_save_it() {
        let wanted = Ok(vec![(2, vec!["1,5".into(), "x\ny".into()]), (6, vec!["2".into(), String::new()])]);
        assert_eq!(read("\u{feff}a;B c;;\r\n1,5;\"x\r\ny\";;\r\n\r\n;;;\r\n2;;;"), wanted);
        assert_eq!(read("A\tB_C\tOther\n1,5\t\"x\ny\"\tz\n\n\n2\t\tz\n"), wanted);
        assert_eq!(read("sep=|\nA|B_C\n1|2"), Ok(vec![(3, vec!["1".into(), "2".into()])]));
    }

    #[test]
    fn a_flaw_is_named_with_its_line() {
        for (text, start) in [
            ("A,B_C\n1,2\n\n1,2,3", "line 4: it has 3 cells"),
            ("A,B_C\n1,2\n1", "line 3: it has 1 cells"),
            ("A,B_C\n1,2\n1,\"2\n3,4\n", "line 3: a quote"),
            ("\nX,Y\n1,2", "line 2: no column"),
            ("A,a\n1,2", "line 1: two columns"),
            ("A\n", "line 1: there is no row"),
        ] {
            assert!(read(text).is_err_and(|said| said.starts_with(start)), "{text:?}: {:?}", read(text));
        }
    }
}
