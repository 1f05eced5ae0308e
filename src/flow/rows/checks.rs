//! Finds the rows and cells that a spreadsheet has and that are no data to enter. A wrong guess only stops a run.

use std::sync::LazyLock;

use regex::Regex;

use super::key::number;
use crate::content::matching::fold;
use crate::content::saved_text::Flaw;
use crate::flow::pattern;

pub(super) type Record = (usize, Vec<String>);

static TOTAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^\W*(?:(?:grand |sub-?)?totals?|sum|summe|gesamt\w*|totale|totaal|suma|razem|toplam|всего|сумма|общий итог|",
        r"(?:итого?|всего)(?: .*)?|合计|总计|小计|共计|总和|总额|合計|總計|小計|총계|합계)\W*$"
    ))
});
static SHORTENED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^-?[0-9](?:[.,][0-9]{1,5})?E\+[0-9]{2}$"));
static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:#{3,}|#N/A|#Н/Д|#[A-ZА-Я]+(?:/0)?[!?])$|^\?{2}[? ]*$|^[^/=]*\?[\p{Latin}][^/=]*$|\u{fffd}")
});
/// What 10.5 becomes where the decimal sign is a comma.
static AS_DATE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:[0-9]{1,2}[-.] ?\p{L}{3}|\p{L}{3}[-. ][0-9]{2}|[0-9]{1,2}月[0-9]{1,2}日)$")
});

/// Whether a column of this row is the sum of all other rows, if there are `least` of them. With a `least` of one, the sum of
/// those just above it counts too.
fn sums_up(rows: &[Record], at: usize, least: usize) -> bool {
    (0..rows[at].1.len()).any(|column| {
        let value = |row: &Record| row.1.get(column).and_then(|cell| number(cell));
        let Some(total) = value(&rows[at]).filter(|total| *total != 0.0) else { return false };
        let is_total = |sum: f64| (sum - total).abs() < 0.006;
        let others: Vec<_> = rows
            .iter()
            .enumerate()
            .filter(|(other, _)| *other != at)
            .filter_map(|(_, row)| value(row))
            .collect();
        let above = rows[..at].iter().rev().filter_map(value).scan(0.0, |sum, one| {
            *sum += one;
            Some(*sum)
        });
        (others.len() >= least && is_total(others.iter().sum()))
            || (least < 2 && above.into_iter().any(is_total))
    })
}

fn is_totals(rows: &[Record], at: usize, used: &[usize]) -> bool {
    let (cells, is_last) = (&rows[at].1, at + 1 == rows.len());
    let is_named = cells.iter().any(|cell| cell.len() < 80 && TOTAL.is_match(&fold(cell)));
    if rows.len() < 2 || !(is_named || is_last || at == 0) {
        return false;
    }
    let others = || rows.iter().enumerate().filter(|(other, _)| *other != at).map(|(_, row)| &row.1);
    let lacks_value =
        used.iter().any(|&column| cells[column].is_empty() && others().all(|row| !row[column].is_empty()));
    match is_named {
        true => {
            lacks_value
                || sums_up(rows, at, 1)
                || (is_last && cells.iter().any(|cell| number(cell).is_some()))
        }
        // 1, 2 and 3 add up by chance.
        false => sums_up(rows, at, if lacks_value { 2 } else { 3 }) && (is_last || lacks_value),
    }
}

fn is_units(rows: &[Record], used: &[usize]) -> bool {
    let [(_, first), rest @ ..] = rows else { return false };
    let is_above_numbers = |&column: &usize| {
        let mut below = rest.iter().map(|row| &row.1[column]).filter(|cell| !cell.is_empty()).peekable();
        !first[column].is_empty() && below.peek().is_some() && below.all(|cell| number(cell).is_some())
    };
    !first.iter().any(|cell| cell.contains(|c: char| c.is_ascii_digit())) && used.iter().any(is_above_numbers)
}

/// `used` are the columns that give variables. Every row has a cell for each column of `header`.
pub(super) fn check(header: &[String], rows: &[Record], used: &[usize]) -> Result<(), Flaw> {
    if is_units(rows, used) {
        return Err(Flaw::at(
            rows[0].0,
            "it has words where the other rows have numbers, as a row of units does. Remove it",
        ));
    }
    let has_numbers: Vec<_> =
        used.iter().map(|&column| rows.iter().any(|row| number(&row.1[column]).is_some())).collect();
    for (at, (line, cells)) in rows.iter().enumerate() {
        if used.iter().all(|&column| fold(&cells[column]) == fold(&header[column])) {
            return Err(Flaw::at(*line, "it repeats the header. Remove it"));
        }
        if used.iter().all(|&column| cells[column].is_empty()) {
            return Err(Flaw::at(*line, "it has a value for no variable. Remove it"));
        }
        if is_totals(rows, at, used) {
            let what = "it looks like a row of totals. Remove it, or put it into a file of its own if it is one to run";
            return Err(Flaw::at(*line, what));
        }
        for (&column, &has_numbers) in used.iter().zip(&has_numbers) {
            let what = match &*cells[column] {
                cell if SHORTENED.is_match(cell) => "a long number that a spreadsheet has cut short",
                cell if ERROR.is_match(cell) => {
                    "an error of a spreadsheet, or letters that its encoding has lost"
                }
                cell if has_numbers && AS_DATE.is_match(cell) => {
                    "a number that a spreadsheet has made into a date"
                }
                _ => continue,
            };
            let remedy = "Enter it again as text, and save the file as CSV in UTF-8";
            return Err(Flaw::at(*line, format!("{:?} has {what}. {remedy}", header[column])));
        }
    }
    Ok(())
}
