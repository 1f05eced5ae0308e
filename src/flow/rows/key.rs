//! How a row is known again after its file has been sorted, filtered or saved by a spreadsheet.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;
use std::time::{Duration, UNIX_EPOCH};

use regex::Regex;

use crate::content::matching::letters;
use crate::content::text::tidy;
use crate::flow::{digest, pattern, sensitive};

const MOST_OTHER_COLUMNS: usize = 40;
/// A spreadsheet's numbers for the days from 1970 to 2070.
const DAY_OF_1970: f64 = 25_569.0;
const DAYS: Range<f64> = DAY_OF_1970..62_094.0;
const MONTHS: [&str; 12] = [
    "jan янв",
    "feb фев",
    "mar мар mär",
    "apr апр",
    "may ма mai",
    "jun июн",
    "jul июл",
    "aug авг",
    "sep сен",
    "oct окт okt",
    "nov ноя",
    "dec дек dez",
];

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

static NAMED_MONTH: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^([0-9]{1,2})[-. ]+(\p{L}{3,9})[-. ]+([0-9]{2}|[0-9]{4})(?: ?г\.?)?$"));

/// Digests of a row's cells.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RowKey {
    /// Of the variables' cells as they are written.
    pub exact: String,
    /// Of their values, so that 10.50 is 10,5.
    pub same: String,
    /// Of what no spreadsheet changes. Rows that agree only in this may be one row, or two.
    pub like: String,
    /// The same, with 1.500 read as a fraction.
    pub near: String,
    /// For each column that is no variable, and each variable that is no column, of its name and its value.
    pub others: BTreeMap<String, String>,
}

/// A cell's value, and what is left of it in any format.
struct Forms {
    same: String,
    like: String,
    near: String,
}

impl Forms {
    fn new(same: String, like: String) -> Self {
        Self { same, near: like.clone(), like }
    }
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
    let bracketed =
        cell.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).map(|inner| format!("-{inner}"));
    let found = NUMBER.captures(bracketed.as_deref().unwrap_or(cell))?;
    let (digits, sign) = (found.name("digits")?.as_str(), found["sign"].replace('+', ""));
    let (as_fraction, as_group) = (split_number(digits, true)?, split_number(digits, false)?);
    let same = if as_fraction == as_group { format!("{}.{}", as_group.0, as_group.1) } else { digits.into() };
    // A spreadsheet keeps 15 digits, shows two decimals, and has a date as the number of its day.
    let kept = |(whole, fraction): &(String, &str)| match format!("0{whole}.{fraction}0").parse::<f64>() {
        Ok(value) if &found["after"] == "%" => format!("{sign}{:.2}", value / 100.0 + 1e-9),
        Ok(day) if fraction.is_empty() && sign.is_empty() && DAYS.contains(&day) => {
            let date =
                httpdate::fmt_http_date(UNIX_EPOCH + Duration::from_secs_f64((day - DAY_OF_1970) * 86_400.0));
            date.get(5..16).and_then(date_forms).map(|forms| forms.like).unwrap_or_default()
        }
        Ok(value) if whole.len() < 13 => format!("{sign}{:.2}", value + 1e-9),
        _ => format!("{sign}{whole:.15}/{}", whole.len()),
    };
    // 0042 may be another account than 42.
    let zeros = digits
        .split(['.', ','])
        .next()
        .filter(|whole| whole.len() > 1 && whole.starts_with('0'))
        .map_or(0, str::len);
    let same = format!("{sign}{same}/{zeros}{}{}", &found["before"], &found["after"]);
    Some(Forms { same, like: kept(&as_group), near: kept(&as_fraction) })
}

/// As `d.m.y`, if it has the name of a month between its day and its year.
fn with_month_as_number(cell: &str) -> Option<String> {
    let found = NAMED_MONTH.captures(cell)?;
    let name = found[2].to_lowercase();
    let month = MONTHS.iter().position(|names| names.split(' ').any(|start| name.starts_with(start)))?;
    Some(format!("{}.{}.{}", &found[1], month + 1, &found[3]))
}

fn date_forms(cell: &str) -> Option<Forms> {
    let numbered = with_month_as_number(cell);
    let found = DATE.captures(numbered.as_deref().unwrap_or(cell)).filter(|_| !cell.is_empty())?;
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
    Some(Forms::new(
        if is_sure { format!("{}-{month}-{day} {minute}:{}", year % 100, part(7)) } else { cell.into() },
        format!("{}-{}-{} {minute}", year % 100, month.min(day), month.max(day)),
    ))
}

fn forms(cell: &str) -> Forms {
    date_forms(cell).or_else(|| number_forms(cell)).unwrap_or_else(|| match &*letters(cell) {
        "true" | "истина" | "wahr" | "vrai" | "verdadero" => Forms::new("true".into(), "true".into()),
        "false" | "ложь" | "falsch" | "faux" | "falso" => Forms::new("false".into(), "false".into()),
        // A telephone number loses its plus and its spaces.
        digits if digits.bytes().all(|c| c.is_ascii_digit()) => {
            Forms::new(tidy(cell), number_forms(digits).map(|forms| forms.like).unwrap_or_default())
        }
        plain => Forms::new(tidy(cell), plain.into()),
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
        let lasting: Vec<_> = all
            .iter()
            .filter(|(name, cell, _)| all.len() == 1 || !sensitive::is_credential(name, cell))
            .collect();
        let of_all = |forms: Vec<&String>| digest(&serde_json::json!(forms).to_string(), 6);
        let other = |(name, cell): (&String, &String)| (column_key(name), digest(&forms(cell).like, 4));
        Self {
            exact: digest(&serde_json::json!(values).to_string(), 6),
            same: of_all(all.iter().map(|(.., forms)| &forms.same).collect()),
            like: of_all(lasting.iter().map(|(.., forms)| &forms.like).collect()),
            near: of_all(lasting.iter().map(|(.., forms)| &forms.near).collect()),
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
            ("+4930", "4930"),
            ("2027-01-02", "02.01.2027"),
            ("2027-01-25 15:04:00", "1/25/27 3:04 PM"),
            ("2027-01-02", "2027/1/2"),
            ("true", "ИСТИНА"),
            ("2027-01-13", "13.янв.27"),
            ("-15", "(15.00)"),
        ] {
            assert_eq!(forms(one).same, forms(other).same, "{one}");
        }
        for (one, other) in [
            ("2027-01-02", "1/2/2027"),
            ("1,200", "1200"),
            ("007", "7"),
            ("0.15", "15%"),
            ("2027-01-13", "46400"),
            ("1500", "1 500,00 ₽"),
            ("1234567890123456789", "1234567890123450000"),
        ] {
            assert!(forms(one).same != forms(other).same && forms(one).like == forms(other).like, "{one}");
        }
        assert_eq!(forms("10.456").near, forms("10.46").near);
        assert_ne!(forms("1,500").same, forms("1.5").same);
        for (one, other) in [("10", "100"), ("1.5", "15"), ("-5", "5"), ("2027-01-02", "2027-01-03")] {
            assert_ne!(forms(one).like, forms(other).like, "{one}");
        }
    }
}
