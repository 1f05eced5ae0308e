//! How a row is known again after its file has been sorted, filtered or saved by a spreadsheet.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::content::matching::letters;
use crate::content::text::tidy;
use crate::flow::{digest, sensitive};

const MOST_OTHER_COLUMNS: usize = 40;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is fixed")
}

static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?<sign>[-+]?)(?<before>\p{Sc}?)\s?(?<digits>[0-9]+(?:[.,'\s][0-9]+)*)\s?(?<after>[\p{Sc}%]?)$",
    )
});
static DATE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:([0-9]{1,4})([-./年])([0-9]{1,2})[-./月]([0-9]{1,4})日?)?[ T]?",
        r"(?:([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}))?(?: ?([AaPp])[Mm])?)?$"
    ))
});

/// Digests of a row's cells.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RowKey {
    /// Of the variables' cells as they are written.
    pub exact: String,
    /// Of their values, so that 10.50 is 10,5.
    pub same: String,
    /// Of what no spreadsheet changes. Rows that agree only in this may be one row, or two.
    pub like: String,
    /// For each column that is no variable, and each variable that is no column, of its name and its value.
    pub others: BTreeMap<String, String>,
}

/// A cell's value, and what is left of it in any format.
struct Forms {
    same: String,
    like: String,
}

/// The whole part and the fraction. A last group of three digits is a fraction only if `is_decimal` says so.
fn split_number(digits: &str, is_decimal: bool) -> Option<(String, &str)> {
    let (whole, fraction) = match digits.rfind(['.', ',']).map(|at| (&digits[..at], &digits[at..])) {
        Some((whole, rest)) if !whole.contains(&rest[..1]) && (rest.len() != 4 || is_decimal) => {
            (whole, &rest[1..])
        }
        _ => (digits, ""),
    };
    let groups: Vec<_> = whole.split(|c: char| !c.is_ascii_digit()).collect();
    let is_plain =
        groups[1..].iter().all(|group| group.len() == 3) && fraction.bytes().all(|c| c.is_ascii_digit());
    is_plain.then(|| (groups.concat().trim_start_matches('0').to_owned(), fraction.trim_end_matches('0')))
}

/// The value of a cell that is a number.
pub(super) fn number(cell: &str) -> Option<f64> {
    let found = NUMBER.captures(cell)?;
    let (whole, fraction) = split_number(found.name("digits")?.as_str(), false)?;
    format!("{}0{whole}.{fraction}0", &found["sign"]).parse().ok()
}

fn number_forms(cell: &str) -> Option<Forms> {
    let found = NUMBER.captures(cell)?;
    let (digits, sign) = (found.name("digits")?.as_str(), found["sign"].replace('+', ""));
    let ((whole, fraction), (grouped, rest)) = (split_number(digits, true)?, split_number(digits, false)?);
    let same = format!("{whole}.{fraction}");
    // A spreadsheet keeps 15 digits.
    let like = format!("{sign}{grouped:.15}/{}.{rest}", grouped.len());
    Some(Forms { same: format!("{sign}{same}{}{}", &found["before"], &found["after"]), like })
}

fn date_forms(cell: &str) -> Option<Forms> {
    let found = DATE.captures(cell).filter(|_| !cell.is_empty())?;
    let part = |at| found.get(at).and_then(|part| part.as_str().parse::<u32>().ok()).unwrap_or_default();
    let (first, second, third) = (part(1), part(3), part(4));
    let hour = match found.get(8).map(|half| half.as_str().eq_ignore_ascii_case("p")) {
        Some(is_afternoon) => part(5) % 12 + 12 * u32::from(is_afternoon),
        None => part(5),
    };
    let is_dotted = found.get(2).is_some_and(|sign| sign.as_str() == ".");
    let (year, month, day, is_sure) = match () {
        () if first > 31 => (first, second, third, true),
        () if is_dotted || first > 12 => (third, second, first, true),
        () => (third, first, second, second > 12 || first == second),
    };
    let minute = format!("{hour}:{}", part(6));
    Some(Forms {
        same: if is_sure {
            format!("{}-{month}-{day} {minute}:{}", year % 100, part(7))
        } else {
            cell.into()
        },
        like: format!("{}-{}-{} {minute}", year % 100, month.min(day), month.max(day)),
    })
}

fn forms(cell: &str) -> Forms {
    date_forms(cell).or_else(|| number_forms(cell)).unwrap_or_else(|| match &*letters(cell) {
        "true" | "истина" | "wahr" | "vrai" | "verdadero" => {
            Forms { same: "true".into(), like: "true".into() }
        }
        "false" | "ложь" | "falsch" | "faux" | "falso" => {
            Forms { same: "false".into(), like: "false".into() }
        }
        // A telephone number loses its plus and its spaces.
        digits if digits.bytes().all(|c| c.is_ascii_digit()) => {
            Forms { same: tidy(cell), like: number_forms(digits).map(|forms| forms.like).unwrap_or_default() }
        }
        plain => Forms { same: tidy(cell), like: plain.into() },
    })
}

/// The name by which [`RowKey::others`] has a column.
pub fn column_key(name: &str) -> String {
    digest(&letters(name), 2)
}

impl RowKey {
    pub fn new<'a>(
        values: &BTreeMap<String, String>,
        others: impl Iterator<Item = (&'a String, &'a String)>,
    ) -> Self {
        let all: Vec<_> = values.iter().map(|(name, cell)| (name, cell, forms(cell))).collect();
        // A row stays the same row when its password has changed.
        let lasting =
            all.iter().filter(|(name, cell, _)| all.len() == 1 || !sensitive::is_credential(name, cell));
        let other = |(name, cell): (&String, &String)| (column_key(name), digest(&forms(cell).like, 4));
        Self {
            exact: digest(&serde_json::json!(values).to_string(), 6),
            same: digest(
                &serde_json::Value::from_iter(all.iter().map(|(.., forms)| &*forms.same)).to_string(),
                6,
            ),
            like: digest(
                &serde_json::Value::from_iter(lasting.map(|(.., forms)| &*forms.like)).to_string(),
                6,
            ),
            others: others.take(MOST_OTHER_COLUMNS).map(other).collect(),
        }
    }

    /// The key of a column that both have, with different values.
    pub fn differing_column(&self, other: &Self) -> Option<&String> {
        let differs = |(name, value): &(&String, &String)| {
            other.others.get(*name).is_some_and(|theirs| theirs != *value)
        };
        self.others.iter().find(differs).map(|(name, _)| name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_keeps_its_value_through_a_spreadsheet() {
        for (one, other) in [
            ("10.50", "10,5"),
            ("1 200,00", "1200"),
            ("007", "7"),
            ("+4930", "4930"),
            ("2027-01-02", "02.01.2027"),
            ("2027-01-25 15:04:00", "1/25/27 3:04 PM"),
            ("2027-01-02", "2027/1/2"),
            ("true", "ИСТИНА"),
        ] {
            assert_eq!(forms(one).same, forms(other).same, "{one}");
        }
        for (one, other) in
            [("2027-01-02", "1/2/2027"), ("1,200", "1200"), ("1234567890123456789", "1234567890123450000")]
        {
            assert!(forms(one).same != forms(other).same && forms(one).like == forms(other).like, "{one}");
        }
        for (one, other) in [("10", "100"), ("1.5", "15"), ("-5", "5"), ("2027-01-02", "2027-01-03")] {
            assert_ne!(forms(one).like, forms(other).like, "{one}");
        }
    }
}
