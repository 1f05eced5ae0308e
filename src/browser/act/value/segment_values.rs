//! Which part of a date or time goes into which segment of a field.

use crate::browser::page::controls::Segment;
use crate::content::matching::fold;

#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Year,
    Month,
    Day,
    Hour,
    /// AM or PM.
    Period,
    Other,
}

impl Segment {
    /// Labels are in the page's language, so its limit decides where they do not.
    fn unit(&self) -> Unit {
        let says = |words: &[&str]| words.iter().any(|word| self.hint.contains(word));
        match self.max.map(|max| max as u32) {
            _ if says(&["am/pm", "meridiem", "period"])
                || ["am", "pm"].contains(&fold(&self.text).as_str()) =>
            {
                Unit::Period
            }
            _ if says(&["hour"]) => Unit::Hour,
            _ if says(&["year"]) => Unit::Year,
            _ if says(&["month"]) => Unit::Month,
            _ if says(&["day"]) => Unit::Day,
            Some(1000..) => Unit::Year,
            Some(28..=31) => Unit::Day,
            Some(12) => Unit::Month,
            _ => Unit::Other,
        }
    }

    pub(super) fn holds(&self, value: &str) -> bool {
        let Ok(number) = value.parse::<f64>() else {
            let (shown, value) = (fold(&self.text).replace('.', ""), fold(value));
            let is_empty = self.now.is_none() && !shown.contains(|c: char| c.is_ascii_digit());
            return if value.is_empty() {
                is_empty
            } else {
                !shown.is_empty() && (shown.starts_with(&value) || value.starts_with(&shown))
            };
        };
        let digits: String = self.text.chars().filter(char::is_ascii_digit).collect();
        digits.parse().ok().or(self.now) == Some(number)
    }

    /// AM and PM are each set by their first letter.
    pub(super) fn keys<'a>(&self, value: &'a str) -> impl Iterator<Item = char> + use<'a> {
        value.chars().take(if self.unit() == Unit::Period { 1 } else { usize::MAX })
    }
}

/// The runs of digits and of letters.
fn parts_of(text: &str) -> Vec<String> {
    let chars: Vec<_> = text.chars().collect();
    let runs = chars
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit() && a.is_alphabetic() == b.is_alphabetic());
    runs.map(String::from_iter).filter(|run| run.starts_with(char::is_alphanumeric) && run != "T").collect()
}

/// A value for each segment. A date that starts with its year goes by unit, and any other in the field's order.
pub(super) fn values_for(segments: &[Segment], text: &str) -> Option<Vec<String>> {
    let (units, mut parts): (Vec<_>, _) = (segments.iter().map(Segment::unit).collect(), parts_of(text));
    match &parts[..] {
        [] => return text.is_empty().then(|| vec![String::new(); segments.len()]),
        [code] if code.chars().count() == segments.len() => {
            return Some(code.chars().map(String::from).collect());
        }
        _ => {}
    }
    let [hour, period] = [Unit::Hour, Unit::Period].map(|unit| units.iter().position(|other| *other == unit));
    if let (Some(hour), Some(period)) = (hour, period)
        && parts.len() + 1 == units.len()
    {
        let at = hour - usize::from(period < hour);
        let of_day: u32 = parts[at].parse().ok().filter(|hour| *hour < 24)?;
        parts[at] = format!("{:02}", (of_day + 11) % 12 + 1);
        parts.insert(period, if of_day < 12 { "AM" } else { "PM" }.into());
    }
    if parts.len() != units.len() {
        return None;
    }
    const DATE: [Unit; 3] = [Unit::Year, Unit::Month, Unit::Day];
    let mut at = 0;
    while at < units.len() {
        let date: Vec<_> = units[at..].iter().take_while(|unit| DATE.contains(unit)).take(3).collect();
        if date.len() > 1 && parts[at].len() == 4 && parts[at].parse::<u32>().is_ok() {
            let written = parts[at..at + date.len()].to_vec();
            for (offset, unit) in date.iter().enumerate() {
                parts[at + offset] = written.get(DATE.iter().position(|other| other == *unit)?)?.clone();
            }
        }
        at += date.len().max(1);
    }
    Some(parts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_go_to_their_segments() {
        for (hints, text, expected) in [
            ("month day year", "12/31/2030", Some("12 31 2030")),
            ("day month year", "2030-12-31", Some("31 12 2030")),
            ("month day year hour minute am/pm", "2030-12-31T18:05", Some("12 31 2030 06 05 PM")),
            ("hour minute am/pm", "0:30", Some("12 30 AM")),
            ("hour minute am/pm", "7:30 pm", Some("7 30 pm")),
            ("month day year month day year", "2030-01-02 – 2030-03-04", Some("01 02 2030 03 04 2030")),
            ("a b c d", "7305", Some("7 3 0 5")),
            ("month day year", "next spring", None),
        ] {
            let segments: Vec<_> =
                hints.split(' ').map(|hint| Segment { hint: hint.into(), ..Segment::default() }).collect();
            assert_eq!(
                values_for(&segments, text).map(|values| values.join(" ")).as_deref(),
                expected,
                "{text}"
            );
        }
    }
}

#[cfg(test)]
mod fuzz {
    use proptest::prelude::*;

    use super::*;
    use crate::content::fuzzing::{damaged_text, seeded};

    const HINTS: &[&str] = &["year", "month", "day", "hour", "minute", "am/pm"];
    const SAMPLES: &[&str] = &["2030-12-31T18:05", "7:30 pm", "12/31/2030", "7305"];

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn each_segment_gets_one_value_or_the_text_is_refused(
            hints in prop::collection::vec(prop::sample::select(HINTS), 1..8),
            text in damaged_text(SAMPLES),
        ) {
            let segments: Vec<_> =
                hints.into_iter().map(|hint| Segment { hint: hint.into(), ..Segment::default() }).collect();
            prop_assert!(values_for(&segments, &text).is_none_or(|values| values.len() == segments.len()));
        }
    }
}
