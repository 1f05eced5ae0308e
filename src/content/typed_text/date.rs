//! Writes a date in the order that its field states.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::number::with_ascii_digits;

/// The letters that formats are written with. They count only where the three parts leave one reading.
const YEAR_LETTERS: &str = "yгaj年년";
const MONTH_LETTERS: &str = "mмμ月월";
const DAY_LETTERS: &str = "dдtjg日일";

/// What a field says of how its value is written.
#[derive(Default, Deserialize)]
pub struct FieldFormat {
    pub placeholder: String,
    pub pattern: String,
    /// Its label, its description and the like.
    pub hints: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Year,
    Month,
    Day,
}
use Unit::{Day, Month, Year};

/// One of a format's three parts, such as "DD", with what follows it.
struct Part {
    text: String,
    separator: String,
}

impl Part {
    fn width(&self) -> usize {
        self.text.chars().count()
    }

    fn is_one_of(&self, letters: &str) -> bool {
        self.text.starts_with(|c| letters.contains(c))
    }
}

pub(super) fn regex(source: &str) -> Regex {
    Regex::new(source).unwrap_or_else(|error| panic!("{error}"))
}

/// The text to type for a date that starts with its year. `None` if it is no such date, or the field states no
/// format. The error is the field's format, if that does not tell the day from the month.
pub fn date_for(text: &str, format: &FieldFormat) -> Result<Option<String>, String> {
    static DATE: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"^([0-9]{4})[-/.年]([0-9]{1,2})[-/.月]([0-9]{1,2})日?(?:[T ]([0-9]{1,2}:[0-9:]+))?$")
    });
    if !text.trim_start().starts_with(char::is_numeric)
        || text.len() > 60
        || !text.contains(['-', '/', '.', '年'])
    {
        return Ok(None);
    }
    let text = with_ascii_digits(text.trim());
    let Some(date) = DATE.captures(&text) else { return Ok(None) };
    let own = [&format.placeholder].into_iter().chain(&format.hints);
    let named = own.filter_map(|hint| Some((hint, named_parts(hint)?)));
    let shapes =
        [&format.placeholder, &format.pattern].into_iter().filter_map(|one| Some((one, shape(one)?)));
    let mut unclear = None;
    for (source, parts) in named.chain(shapes) {
        let same_either_way = date[2].trim_start_matches('0') == date[3].trim_start_matches('0');
        let Some(order) =
            order_of(&parts).or((same_either_way && parts[2].width() == 4).then_some([Day, Month, Year]))
        else {
            unclear.get_or_insert(source);
            continue;
        };
        let write = |(unit, part): (Unit, &Part)| {
            let digits = match unit {
                Year if part.width() == 2 => date[1][2..].to_owned(),
                Year => date[1].to_owned(),
                Month => format!("{:0>2}", &date[2]),
                Day => format!("{:0>2}", &date[3]),
            };
            digits + &part.separator
        };
        let time = date.get(4).map(|time| {
            let has_t = text.contains('T') && source.contains('T') && order[0] == Year;
            format!("{}{}", if has_t { "T" } else { " " }, time_for(time.as_str(), source))
        });
        return Ok(Some(order.into_iter().zip(&parts).map(write).chain(time).collect()));
    }
    unclear.map_or(Ok(None), |source| Err(source.trim().into()))
}

/// On a 12-hour clock, if the format ends in a place for AM or PM.
fn time_for(time: &str, format: &str) -> String {
    static HALF: LazyLock<Regex> = LazyLock::new(|| regex(r"(?i):(?:mm|ss) ?(?:aa?|am|\(a\|p\)m|am/pm|tt)$"));
    match time.split_once(':').and_then(|(hour, rest)| Some((hour.parse::<u32>().ok()?, rest))) {
        Some((hour, rest)) if HALF.is_match(format.trim()) => {
            format!("{:02}:{rest} {}", (hour + 11) % 12 + 1, if hour < 12 { "AM" } else { "PM" })
        }
        _ => time.into(),
    }
}

/// A format in letters, such as "ДД.ММ.ГГГГ" or "年/月/日", anywhere in a hint.
fn named_parts(hint: &str) -> Option<[Part; 3]> {
    let chars: Vec<_> = hint.to_lowercase().chars().collect();
    let runs: Vec<String> = chars
        .chunk_by(|a, b| a == b || !(a.is_alphanumeric() || b.is_alphanumeric()))
        .map(String::from_iter)
        .collect();
    let is_ideograph = |run: &str| run.starts_with(['年', '月', '日', '년', '월', '일']);
    let is_cased = |run: &str| run.starts_with(char::is_lowercase);
    let read = |start: usize| {
        let mut rest = runs[start..].iter().peekable();
        let parts = [0, 1, 2].map(|place| {
            let text = rest.next_if(|run| is_cased(run) || is_ideograph(run))?.clone();
            let unit = rest.next_if(|run| is_cased(&text) && is_ideograph(run));
            let mark = rest.next_if(|run| place < 2 && matches!(run.trim(), "" | "." | "/" | "-"));
            let mut separator: String = unit.into_iter().chain(mark).map(String::as_str).collect();
            // "年月日" is written with its units, and "年/月/日" without.
            if is_ideograph(&text)
                && mark.is_none()
                && runs.get(start + 1).is_some_and(|run| is_ideograph(run))
            {
                separator = text.clone();
            }
            Some(Part { text, separator })
        });
        let [Some(first), Some(second), Some(third)] = parts else { return None };
        let parts = [first, second, third];
        let ends_word = rest.next().is_none_or(|run| !is_cased(run) || run == "t");
        let starts_word = start == 0 || !is_cased(&runs[start - 1]);
        let widths = parts.each_ref().map(Part::width);
        let is_format = parts.iter().all(|part| is_ideograph(&part.text))
            || matches!(widths, [4, 1..=3, 1..=2] | [1..=3, 1..=3, 4] | [2, 2, 2]);
        (starts_word && ends_word && is_format).then_some(parts)
    };
    (0..runs.len()).find_map(read)
}

/// A format without letters: an example, a mask such as "__.__.____", or a pattern of digits.
fn shape(source: &str) -> Option<[Part; 3]> {
    static DIGITS: LazyLock<Regex> = LazyLock::new(|| regex(r"(?:\\d|\[0-9\])\{(?:[12],)?([24])\}"));
    static SHAPE: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"^[^0-9_]*([0-9_]{4}|[0-9_]{1,2})([-./])([0-9_]{1,2})([-./])([0-9_]{4}|[0-9_]{1,2})(?:$|[ $)])",
        )
    });
    let source = with_ascii_digits(source);
    let blanks =
        DIGITS.replace_all(&source, |found: &regex::Captures| if &found[1] == "4" { "____" } else { "__" });
    let plain = blanks.replace(['\\', '[', ']', '(', ')'], "");
    let [first, one, second, other, third] = SHAPE.captures(&plain)?.extract().1;
    let parts = [(first, one), (second, other), (third, "")]
        .map(|(text, separator)| Part { text: text.into(), separator: separator.into() });
    (parts[0].width() == 4 || parts[2].width() == 4).then_some(parts)
}

/// `None` if more than one order fits, or the month is wanted by its name.
fn order_of(parts: &[Part; 3]) -> Option<[Unit; 3]> {
    let is_year = |part: &Part| part.width() == 4;
    let is_month = |part: &Part| part.is_one_of(MONTH_LETTERS);
    let is_day = |part: &Part| part.is_one_of(DAY_LETTERS) || part.text.parse().is_ok_and(|day: u8| day > 12);
    let has_long_year = parts.iter().any(is_year);
    let fits = |order: &[Unit; 3]| {
        let [year, month, day] = [Year, Month, Day]
            .map(|unit| &parts[order.iter().position(|one| *one == unit).unwrap_or_default()]);
        if !has_long_year {
            return year.is_one_of(YEAR_LETTERS) && is_month(month) && is_day(day);
        }
        // The month follows a year that comes first, unless the format says otherwise.
        let is_usual = *order == [Year, Month, Day] && !is_month(day) && !month.is_one_of("dд");
        is_year(year)
            && month.width() < 3
            && day.width() < 3
            && (is_usual || is_month(month) || (is_day(day) && !is_month(day) && !is_day(month)))
    };
    let mut orders = [[Year, Month, Day], [Day, Month, Year], [Month, Day, Year], [Year, Day, Month]]
        .into_iter()
        .filter(fits);
    orders.next().filter(|_| orders.next().is_none())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(text: &str, placeholder: &str, pattern: &str, hint: &str) -> Result<Option<String>, String> {
        let (placeholder, pattern) = (placeholder.into(), pattern.into());
        date_for(text, &FieldFormat { placeholder, pattern, hints: vec![hint.into()] })
    }

    #[test]
    fn a_date_takes_the_order_of_its_placeholder() {
        for (placeholder, expected) in [
            ("ДД.ММ.ГГГГ", "05.12.2011"),
            ("TT.MM.JJJJ", "05.12.2011"),
            ("jj/mm/aaaa", "05/12/2011"),
            ("GG.AA.YYYY", "05.12.2011"),
            ("MM/DD/YYYY", "12/05/2011"),
            ("m/d/yyyy", "12/05/2011"),
            ("DD/MM/YY", "05/12/11"),
            ("DDMMYYYY", "05122011"),
            ("YYYY-MM-DD", "2011-12-05"),
            ("年/月/日", "2011/12/05"),
            ("年月日", "2011年12月05日"),
            ("格式yyyy年MM月dd日", "2011年12月05日"),
            ("e.g. 31.01.2030", "05.12.2011"),
            ("____/__/__", "2011/12/05"),
        ] {
            assert_eq!(
                written("2011-12-05", placeholder, "", ""),
                Ok(Some(expected.into())),
                "{placeholder}"
            );
        }
    }

    #[test]
    fn a_hint_settles_what_a_mask_leaves_open() {
        let date = written("2011-12-05T09:30", "__.__.____", "", "Выдан (дд.мм.гггг)");
        assert_eq!(date, Ok(Some("05.12.2011 09:30".into())));
    }

    #[test]
    fn an_order_that_is_not_stated_is_not_guessed() {
        for (placeholder, pattern) in [
            ("__.__.____", ""),
            ("01/02/2030", ""),
            ("ΧΧ/ΨΨ/ΩΩΩΩ", ""),
            ("DD MMM YYYY", ""),
            ("", r"\d{2}\.\d{2}\.\d{4}"),
        ] {
            assert!(written("2011-12-05", placeholder, pattern, "").is_err(), "{placeholder}{pattern}");
        }
    }

    #[test]
    fn other_texts_and_other_fields_are_left_alone() {
        assert_eq!(written("05.12.2011", "MM/DD/YYYY", "", ""), Ok(None));
        assert_eq!(written("2011-12-05", "Add a day", "", "Notes since 01.02.2020"), Ok(None));
    }
}
