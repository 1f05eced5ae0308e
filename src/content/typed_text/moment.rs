//! Dates, times and ranges of them, as a caller writes them and as a picker shows them.

use std::sync::LazyLock;

use regex::Regex;

use super::date::regex;
use super::number::with_ascii_digits;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Date {
    pub year: u32,
    pub month: u32,
    /// `None` for a whole month.
    pub day: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Time {
    pub hour: u32,
    pub minute: u32,
    pub second: Option<u32>,
}

/// A date, a time, or both.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    pub date: Option<Date>,
    pub time: Option<Time>,
}

const TIME: &str = r"(?i)(上午|下午)? ?([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}))? ?(?:([ap])\.? ?m\b\.?)?";

fn times_in(text: &str) -> impl Iterator<Item = Time> {
    static TIMES: LazyLock<Regex> = LazyLock::new(|| regex(TIME));
    TIMES.captures_iter(text).map(|found| {
        let number = |at: usize| found.get(at).and_then(|digits| digits.as_str().parse::<u32>().ok());
        let hour = number(2).unwrap_or_default();
        let hour = match found.get(1).or(found.get(5)).map(|half| half.as_str()) {
            Some("下午" | "p" | "P") if hour <= 12 => hour % 12 + 12,
            Some(_) if hour <= 12 => hour % 12,
            _ => hour,
        };
        Time { hour, minute: number(3).unwrap_or_default(), second: number(4) }
    })
}

impl Time {
    pub fn read(text: &str) -> Option<Self> {
        times_in(text).next()
    }

    /// Seconds that one of them leaves out are none.
    pub fn is(self, other: Self) -> bool {
        let parts = |time: Self| (time.hour, time.minute, time.second.unwrap_or_default());
        parts(self) == parts(other)
    }
}

/// One moment or the two ends of a range, with dates that start with their year. `None` for any other text.
pub fn moments_in(text: &str) -> Option<Vec<Moment>> {
    static MOMENT: LazyLock<Regex> = LazyLock::new(|| {
        regex(concat!(
            r"^(?:([0-9]{4})[-/.年]([0-9]{1,2})(?:[-/.月]([0-9]{1,2})日?|月)?)?[T ,]*",
            r"((?i)[0-9]{1,2}:[0-9]{2}(?::[0-9]{2})? ?(?:[ap]m)?)?$"
        ))
    });
    static BETWEEN: LazyLock<Regex> = LazyLock::new(|| regex(r" +(?:-|to|/) +| *(?:[–—~至]|\.\.) *"));
    if text.len() > 80 || !text.trim_start().starts_with(char::is_numeric) {
        return None;
    }
    let moment = |part: &str| {
        let found = MOMENT.captures(part)?;
        let number = |at: usize| found.get(at).and_then(|digits| digits.as_str().parse::<u32>().ok());
        let date = number(1).zip(number(2)).map(|(year, month)| Date { year, month, day: number(3) });
        let time = found.get(4).and_then(|time| Time::read(time.as_str()));
        let is_valid = date.is_none_or(|date| {
            (1..=12).contains(&date.month) && date.day.is_none_or(|day| (1..=31).contains(&day))
        }) && time
            .is_none_or(|time| time.hour < 24 && time.minute < 60 && time.second < Some(60));
        (is_valid && (date.is_some() || time.is_some())).then_some(Moment { date, time })
    };
    let text = with_ascii_digits(text.trim());
    // ISO 8601 puts a slash between the ends.
    let parts: Vec<_> = match text.split_once('/').filter(|(start, _)| start.contains('-')) {
        Some((start, end)) => vec![start.trim(), end.trim()],
        None => BETWEEN.split(&text).collect(),
    };
    parts.into_iter().map(moment).collect::<Option<Vec<_>>>().filter(|all| all.len() <= 2)
}

/// Whether a picker's text, with its months as numbers, has these moments. The order of a date's parts is not known,
/// so this holds only for a date that was chosen in a calendar. `None` if the text has no date or time.
pub fn shows_moments(shown: &str, moments: &[Moment]) -> Option<bool> {
    static TIMES: LazyLock<Regex> = LazyLock::new(|| regex(TIME));
    let shown = with_ascii_digits(shown);
    let (times, rest) = (Vec::from_iter(times_in(&shown)), TIMES.replace_all(&shown, " "));
    let numbers: Vec<u32> = rest.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse).collect();
    if times.is_empty() && numbers.is_empty() {
        return None;
    }
    let wanted: Vec<_> = moments.iter().filter_map(|moment| moment.time).collect();
    let is_shown = |(wanted, shown): (&Time, &Time)| {
        wanted.is(Time { second: wanted.second.and(shown.second), ..*shown })
    };
    let has_times =
        wanted.is_empty() || (wanted.len() == times.len() && wanted.iter().zip(&times).all(is_shown));
    let dates: Vec<_> = moments.iter().filter_map(|moment| moment.date).collect();
    let awaits_its_end = shown.trim_end().ends_with(['-', '–', '—', '~']);
    Some(has_times && has_dates(&numbers, &dates) && !awaits_its_end)
}

fn has_dates(numbers: &[u32], dates: &[Date]) -> bool {
    let sorted = |mut numbers: Vec<u32>| {
        numbers.sort_unstable();
        numbers
    };
    // A year may have two digits, and the present one is often left out.
    let is_date = |numbers: &[u32], date: &Date, may_lack: usize| {
        let (year, month, day) = (Some(date.year), Some(date.month), date.day);
        let forms = [
            [year, month, day],
            [Some(date.year % 100), month, day],
            [None, month, day],
            [year, None, day],
            [None, None, day],
        ];
        let is_form = |form: &[Option<u32>; 3]| {
            sorted(form.iter().flatten().copied().collect()) == sorted(numbers.into())
        };
        forms[..3 + may_lack].iter().any(is_form)
    };
    match dates {
        [date] => is_date(numbers, date, 0),
        // "3 – 9 May 2030" names its month once.
        [start, end] => (1..numbers.len()).map(|at| numbers.split_at(at)).any(|(first, last)| {
            let may_lack = if (start.year, start.month) == (end.year, end.month) { 2 } else { 0 };
            (is_date(first, start, may_lack) && is_date(last, end, 0))
                || (is_date(first, start, 0) && is_date(last, end, may_lack))
        }),
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_picker_shows_a_moment_in_any_order_and_no_other() {
        for (text, shown, expected) in [
            ("2030-03-04", "04.03.2030", Some(true)),
            ("2030-03-04", "3 4, 30", Some(true)),
            ("2030-03-04", "2030年3月4日 00:00", Some(true)),
            ("2030-03-04", "2031-03-04", Some(false)),
            ("2030-03-04", "2030-03-05", Some(false)),
            ("2030-03-04", "2030-03-04 – 2030-03-09", Some(false)),
            ("2030-03-04", "Tomorrow", None),
            ("2030-03", "3 2030", Some(true)),
            ("2030-03-04T18:05", "03/04/2030 06:05 PM", Some(true)),
            ("2030-03-04 18:05", "03/04/2030 06:05 AM", Some(false)),
            ("2030-03-04 18:05", "03/04/2030", Some(false)),
            ("13:07:30", "13:07", Some(false)),
            ("1:07 pm", "13:07:00", Some(true)),
            ("2030-05-03 – 2030-05-09", "3 – 9 5 2030", Some(true)),
            ("2030-05-03/2030-06-09", "2030-05-03 – 2030-06-09", Some(true)),
            ("2030-05-03 - 2030-06-09", "2030-05-03 – ", Some(false)),
            ("2030-05-03 to 2030-05-03", "2030-05-03 – ", Some(false)),
        ] {
            assert_eq!(shows_moments(shown, &moments_in(text).unwrap()), expected, "{text} as {shown}");
        }
    }

    #[test]
    fn other_texts_are_no_moments() {
        for text in ["", "42", "04.03.2030", "2030-13-01", "25:00", "2030-01-01 – soon", "1:00 - 2:00 - 3:00"]
        {
            assert_eq!(moments_in(text), None, "{text}");
        }
    }
}
