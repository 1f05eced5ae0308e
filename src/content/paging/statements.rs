//! What the numbers around a list say of its size, in whatever language stands between them.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::InHand;
use super::surroundings::{Distance, Item, Surroundings};

/// Dates and times come first, so that their parts are not taken for numbers.
static NUMBER: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(concat!(
        r"\d{1,4}-\d{1,2}-\d{1,4}|\d{1,4}/\d{1,2}/\d{1,4}|\d{1,2}\.\d{1,2}\.\d+|\d{4}\.\d\d?\.\d\d?|\d\d?:\d\d(:\d\d)?",
        r"|(?<whole>[1-9]\d{0,2}(?:[,.'’\s]\d{3}(?-u:\b))+|\d+)(?<fraction>[.,]\d+)?",
    ))
    .ok()
});
/// The zeros of the scripts that have digits of their own.
const ZEROS: [char; 7] = ['0', '٠', '۰', '०', '০', '๐', '０'];
/// The most words between two numbers of one statement.
const GAP_CHARS: usize = 24;
/// A longer text is prose.
const STATEMENT_CHARS: usize = 70;

/// Before the count of the rows, these say that the list was cut there. A guess, which only raises a doubt.
const BOUNDS: &str = "more than|over|first|limited to|более|больше|свыше|первые|первых|超过|前";

pub struct Number {
    pub value: u64,
    pub span: Range<usize>,
}

fn digit(sign: char) -> Option<u64> {
    ZEROS.iter().find_map(|zero| u64::from(sign).checked_sub(u64::from(*zero)).filter(|digit| *digit < 10))
}

/// The whole numbers in a text.
pub fn numbers_in(text: &str) -> Vec<Number> {
    let found = NUMBER.iter().flat_map(|number| number.captures_iter(text));
    let whole = found.filter(|one| one.name("fraction").is_none()).filter_map(|one| one.name("whole"));
    let value = |text: &str| {
        text.chars()
            .filter_map(digit)
            .try_fold(0u32, |sum, digit| sum.checked_mul(10)?.checked_add(digit as u32))
    };
    whole.filter_map(|one| Some(Number { value: value(one.as_str())?.into(), span: one.range() })).collect()
}

/// Such as "51–100 of 350", of the rows in hand.
#[derive(Clone, Debug, PartialEq)]
pub struct RowRange {
    pub is_first: bool,
    /// Whether the total lies beyond it.
    pub goes_on: bool,
    pub place: usize,
}

#[derive(Debug, Default)]
pub struct Statements {
    pub range: Option<RowRange>,
    /// Stated together with the rows in hand.
    pub total: Option<u64>,
    /// The place of "2 / 7" and its last number, where this is the second page.
    pub page_of: Option<(usize, u64)>,
    /// A number alone equals the count of the rows.
    pub gives_count: bool,
    /// A text by which there are more rows, or other ones.
    pub objection: Option<String>,
    /// A text with a larger number, which may be anything.
    pub larger: Option<String>,
}

/// The items of one paragraph.
struct Line<'a> {
    text: String,
    /// Each number with the place of its item.
    numbers: Vec<(Number, usize)>,
    first: &'a Item,
    items: &'a [Item],
}

impl<'a> Line<'a> {
    fn all(items: &'a [Item]) -> impl Iterator<Item = Self> {
        let mut place = 0;
        items.chunk_by(|one, other| one.block == other.block).map(move |block| {
            let mut line = Self { text: String::new(), numbers: Vec::new(), first: &block[0], items };
            for item in block {
                if !item.control.as_ref().is_some_and(|control| control.has_other_purpose) {
                    let start = line.text.len();
                    let moved =
                        |Number { value, span }| Number { value, span: start + span.start..start + span.end };
                    line.numbers
                        .extend(numbers_in(&item.text).into_iter().map(|number| (moved(number), place)));
                    line.text += &format!("{} ", item.text);
                }
                place += 1;
            }
            line
        })
    }

    fn value(&self, at: usize) -> u64 {
        self.numbers[at].0.value
    }

    fn is_control(&self, at: usize) -> bool {
        self.items[self.numbers[at].1].control.is_some()
    }

    /// What joins a number to the next one, if they are of one statement.
    fn gap_after(&self, at: usize) -> Option<&str> {
        let (one, next) = (self.numbers.get(at)?, self.numbers.get(at + 1)?);
        let gap = self.text[one.0.span.end..next.0.span.start].trim();
        let are_pages = self.is_control(at) && self.is_control(at + 1) && one.1 != next.1;
        (!gap.is_empty() && gap.chars().count() <= GAP_CHARS && !are_pages).then_some(gap)
    }

    /// The total that stands with the range that starts at this number. "100+" is none.
    fn total_of(&self, at: usize) -> Option<u64> {
        let after = self.gap_after(at + 1).map(|_| at + 2);
        let before = at.checked_sub(1).filter(|&before| self.gap_after(before).is_some());
        let is_total = |&one: &usize| {
            self.value(one) >= self.value(at + 1)
                && !self.text[self.numbers[one].0.span.end..].starts_with('+')
        };
        after.filter(is_total).or(before.filter(is_total)).map(|one| self.value(one))
    }

    /// A price, a share, a year or the number of a thing is no count.
    fn may_count(&self, at: usize) -> bool {
        let Number { value, span } = &self.numbers[at].0;
        let (before, after) = (&self.text[..span.start], &self.text[span.end..]);
        let is_sign = |c: char| "$€£¥₽₹%#№©元".contains(c);
        let is_code = |c: char| c.is_ascii_alphabetic() || "-_/".contains(c);
        let is_title =
            self.first.is_heading && before.contains(char::is_alphabetic) && after.trim().is_empty();
        let has_sign = before.trim_end().ends_with(is_sign) || after.trim_start().starts_with(is_sign);
        let is_in_code = before.ends_with(is_code) || after.starts_with(is_code);
        let is_year = span.len() == 4 && (1900..2100).contains(value);
        !(has_sign || is_in_code || is_year || is_title || self.is_control(at))
    }

    fn is_bound(&self, at: usize) -> bool {
        let span = &self.numbers[at].0.span;
        let before = self.text[..span.start].trim_end().to_lowercase();
        self.text[span.end..].starts_with('+') || BOUNDS.split('|').any(|words| before.ends_with(words))
    }

    fn quoted(&self) -> Option<String> {
        Some(self.text.split_whitespace().collect::<Vec<_>>().join(" "))
    }
}

/// Whether two pages have the same heading, apart from the numbers of their places in a list. One may lack it.
pub fn is_same_heading(first: &str, first_places: &[u64], now: &str, places: &[u64]) -> bool {
    let without = |heading: &str, places: &[u64]| {
        let mut rest = heading.to_owned();
        for number in numbers_in(heading).iter().rev().filter(|number| places.contains(&number.value)) {
            rest.replace_range(number.span.clone(), "");
        }
        rest
    };
    now.is_empty() || without(now, places).contains(&without(first, first_places)) || now.contains(first)
}

impl Statements {
    pub fn read(around: &Surroundings, hand: &InHand) -> Self {
        let mut lines: Vec<_> = Line::all(&around.items).filter(|line| !line.numbers.is_empty()).collect();
        lines.sort_by_key(|line| line.first.distance);
        let mut read = Self::default();
        lines.iter().for_each(|line| read.add_ranges(line, hand));
        if read.total.is_some() {
            read.objection = read.objection.filter(|_| read.total > Some(hand.rows));
            return read;
        }
        lines
            .iter()
            .filter(|line| line.first.distance < Distance::Far)
            .for_each(|line| read.add_others(line, hand));
        read
    }

    fn add_ranges(&mut self, line: &Line, hand: &InHand) {
        for at in 0..line.numbers.len() {
            let Some(gap) = line.gap_after(at) else { continue };
            let (from, to, total) = (line.value(at), line.value(at + 1), line.total_of(at));
            let is_dash = matches!(gap, "-" | "–" | "—" | "~" | "～" | "〜" | "‑" | "−");
            let is_in_hand = to >= from && to - from + 1 == hand.page_rows;
            if is_in_hand && self.total.is_none() && (total.is_some() || is_dash && !line.is_control(at)) {
                // Rows may count from 0.
                let read = to + u64::from(from == 0 || to + 1 == hand.rows);
                let goes_on = total.is_none_or(|total| total > read);
                self.range = Some(RowRange { is_first: from <= 1, goes_on, place: line.numbers[at].1 });
                (self.total, self.objection) = (total, line.quoted().filter(|_| total > Some(read)));
            } else if from <= to && total.is_some() && self.objection.is_none() && self.total.is_none() {
                let is_range = is_dash || from == 1;
                let is_off = total != Some(hand.rows) && line.first.distance < Distance::Far;
                self.objection = line.quoted().filter(|_| is_range && is_off && line.may_count(at + 1));
            }
        }
    }

    fn add_others(&mut self, line: &Line, hand: &InHand) {
        let is_short = line.text.chars().count() <= STATEMENT_CHARS;
        let is_adjacent = line.first.distance == Distance::Adjacent || line.first.is_heading;
        for at in (0..line.numbers.len()).filter(|&at| is_short && !line.is_control(at)) {
            let number = line.value(at);
            let of = line.gap_after(at).filter(|_| !line.is_control(at + 1)).map(|_| line.value(at + 1));
            match of {
                Some(of)
                    if number == hand.page
                        && of > number
                        && self.range.is_none()
                        && (line.may_count(at) || line.gap_after(at) == Some("/")) =>
                {
                    self.page_of = self.page_of.or(Some((line.numbers[at].1, of)));
                    self.objection = self.objection.take().or(line.quoted());
                }
                Some(of) if number == hand.rows && of > number && line.may_count(at + 1) => {
                    self.objection = self.objection.take().or(line.quoted());
                }
                _ if number == hand.rows && line.is_bound(at) => {
                    self.objection = self.objection.take().or(line.quoted())
                }
                _ if number == hand.rows && line.may_count(at) => self.gives_count = true,
                _ if number > hand.rows && is_adjacent && line.may_count(at) => {
                    self.larger = self.larger.take().or(line.quoted());
                }
                _ => {}
            }
        }
    }
}
