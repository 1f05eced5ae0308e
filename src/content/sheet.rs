//! Rows of texts as CSV, JSON and JSON Lines.

use std::borrow::Cow;
use std::io::{self, Write};

use serde_json::{Map, Value};

/// The name of each field's column, and its text.
pub type Row = Vec<(String, String)>;

pub const EXTENSIONS: [&str; 3] = ["csv", "json", "jsonl"];

/// Gives each new column of `row` a place after the one that it follows there.
pub fn add_columns(columns: &mut Vec<String>, row: &Row) {
    let mut next = 0;
    for (name, _) in row {
        next = match columns.iter().position(|known| known == name) {
            Some(at) => at + 1,
            None => {
                columns.insert(next, name.clone());
                next + 1
            }
        };
    }
}

fn cells<'a>(columns: &'a [String], row: &'a Row) -> impl Iterator<Item = &'a str> {
    columns.iter().map(|column| row.iter().find(|(name, _)| name == column).map_or("", |(_, text)| text))
}

/// With every column, in their order.
pub fn object(columns: &[String], row: &Row) -> Value {
    columns.iter().cloned().zip(cells(columns, row).map(Value::from)).collect::<Map<_, _>>().into()
}

/// A spreadsheet would run a text that starts with one of these signs. A signed amount can call nothing.
fn would_run(text: &str) -> bool {
    let is_amount = text.strip_prefix(['-', '+']).is_some_and(|rest| {
        let digits = rest.trim_start_matches(['$', '€', '£', '¥']).trim_end_matches(['%', '€', ' ']);
        digits.chars().all(|sign| sign.is_ascii_digit() || ".,".contains(sign))
    });
    text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) && !is_amount
}

/// A text that looks guarded already is guarded again, so that [`as_written`] gives it back.
pub fn inert(text: &str) -> Cow<'_, str> {
    if would_run(text.trim_start_matches('\'')) { format!("'{text}").into() } else { text.into() }
}

/// The text of a cell of a CSV file, without the apostrophe that keeps a spreadsheet from running it.
pub fn as_written(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| would_run(text.trim_start_matches('\''))).unwrap_or(cell)
}

/// In the format of one of [`EXTENSIONS`].
pub fn write(
    mut out: impl Write,
    extension: &str,
    columns: &[String],
    rows: impl Iterator<Item = io::Result<Row>>,
) -> io::Result<()> {
    if extension == "csv" {
        // Without the byte order mark, Excel takes UTF-8 for the system's code page.
        out.write_all("\u{feff}".as_bytes())?;
        // Where the list separator is a semicolon, an unquoted one would start a cell.
        let mut csv = csv::WriterBuilder::new()
            .terminator(csv::Terminator::CRLF)
            .quote_style(csv::QuoteStyle::NonNumeric)
            .from_writer(out);
        csv.write_record(columns.iter().map(|name| inert(name).into_owned()))?;
        for row in rows {
            csv.write_record(cells(columns, &row?).map(|text| inert(text).into_owned()))?;
        }
        return csv.flush();
    }
    let (start, between, end) = if extension == "json" { ("[\n", ",\n", "\n]\n") } else { ("", "", "") };
    let line_end = if extension == "json" { "" } else { "\n" };
    out.write_all(start.as_bytes())?;
    for (at, row) in rows.enumerate() {
        write!(out, "{}{}{line_end}", if at == 0 { "" } else { between }, object(columns, &row?))?;
    }
    out.write_all(end.as_bytes())?;
    out.flush()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_spreadsheet_would_run_is_guarded() {
        for text in ["=1+1", "+SUM(A1)", "-2+3", "@cmd", " \t=A1", "-1e3|x", "＝1"] {
            assert_eq!(inert(text), format!("'{text}"));
        }
        for text in ["-2", "+1.5%", "-$1,200.00", "-", "a=b", ""] {
            assert_eq!(inert(text), text);
        }
    }

    #[test]
    fn a_late_column_stands_beside_its_neighbour_in_every_format() {
        let row =
            |fields: &[(&str, &str)]| fields.iter().map(|&(a, b)| (a.into(), b.into())).collect::<Row>();
        let rows = [row(&[("A", "1"), ("B", "x\"\ny")]), row(&[("A", "2"), ("A URL", "u"), ("B", "")])];
        let mut columns = Vec::new();
        rows.iter().for_each(|row| add_columns(&mut columns, row));
        let written = |extension| {
            let mut out = Vec::new();
            write(&mut out, extension, &columns, rows.iter().cloned().map(Ok)).unwrap();
            String::from_utf8(out).unwrap()
        };
        assert_eq!(
            written("csv"),
            "\u{feff}\"A\",\"A URL\",\"B\"\r\n1,\"\",\"x\"\"\ny\"\r\n2,\"u\",\"\"\r\n"
        );
        let all: Vec<Value> = serde_json::from_str(&written("json")).unwrap();
        assert_eq!(all[0], serde_json::json!({"A": "1", "A URL": "", "B": "x\"\ny"}));
        assert_eq!(written("jsonl"), format!("{}\n{}\n", all[0], all[1]));
    }
}
