//! What a number means, whichever way it is written.

/// The zeros of the scripts that have decimal digits of their own in common use.
const ZEROS: &str = "٠۰߀०০੦૦୦௦౦೦൦๐໐༠၀០᠐０";
/// So many digits or more are a telephone or account number, whose groups mean nothing.
const IDENTIFIER_DIGITS: usize = 7;

/// The text with ASCII for its digits, and for the signs and separators that go with them.
pub(super) fn with_ascii_digits(text: &str) -> String {
    let plain = |c: char| match c {
        _ if c.is_ascii() => c,
        '٫' | '．' => '.',
        '٬' | '，' => ',',
        '−' | '–' | '－' => '-',
        _ => {
            let digit = |zero| char::from_digit(u32::from(c).checked_sub(u32::from(zero))?, 10);
            ZEROS.chars().find_map(digit).unwrap_or(c)
        }
    };
    text.chars().map(plain).collect()
}

/// What a number such as "1,234.5" or "1.234,5" can mean, the English reading first.
pub fn numbers_meant(text: &str) -> Vec<f64> {
    readings(text).filter_map(|reading| reading.parse().ok()).collect()
}

/// Each with a point and without idle zeros. They are texts, as a float cannot tell long numbers apart.
fn readings(text: &str) -> impl Iterator<Item = String> {
    let (sign, text) = text.strip_prefix('-').map_or(("", text), |rest| ("-", rest));
    [(',', '.'), ('.', ',')].into_iter().filter_map(move |(grouping, point)| {
        let (whole, fraction) = text.split_once(point).unwrap_or((text, ""));
        let is_grouped_well = match whole.split(grouping).collect::<Vec<_>>()[..] {
            [first, ref middle @ .., last] => {
                (1..=3).contains(&first.len())
                    && !first.starts_with('0')
                    && middle.iter().all(|group| matches!(group.len(), 2 | 3))
                    && last.len() == 3
            }
            _ => true,
        };
        let whole = whole.replace(grouping, "");
        let digits = format!("{whole}{fraction}");
        (is_grouped_well && !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
            .then(|| format!("{sign}0{}.{}", whole.trim_start_matches('0'), fraction.trim_end_matches('0')))
    })
}

/// The one number in a text, without its currency or unit.
pub(super) struct Amount {
    written: String,
    /// Two for "1.500".
    readings: Vec<String>,
}

impl Amount {
    pub fn parse(text: &str) -> Option<Self> {
        let is_digit = |c: char| c.is_ascii_digit();
        let (first, last) = (text.find(is_digit)?, text.rfind(is_digit)?);
        let (before, after) = (&text[..first], &text[last + 1..]);
        // A point or a dash behind letters ends an abbreviation, or joins a code.
        let marks = before.rsplit(char::is_alphabetic).next().unwrap_or_default();
        let is_free = |mark: &[char]| marks.contains(mark) && (marks == before || !marks.starts_with(mark));
        let sign = if is_free(&['-']) || after.trim() == "-" { "-" } else { "" };
        let point = if marks.ends_with(['.', ',']) && is_free(&['.', ',']) { "0." } else { "" };
        let digits = text[first..=last].replace(|c: char| c.is_whitespace() || "'’".contains(c), "");
        let written = format!("{sign}{point}{digits}");
        let mut readings: Vec<_> = readings(&written).collect();
        readings.dedup();
        (!readings.is_empty()).then_some(Self { written, readings })
    }

    pub fn is_bare(&self) -> bool {
        self.written.bytes().all(|byte| byte.is_ascii_digit())
    }

    pub fn has_sign_or_fraction(&self) -> bool {
        self.written.starts_with('-') || self.written.matches(['.', ',']).count() > 0 && !self.is_grouped()
    }

    /// Whether all its separators can be those between thousands.
    fn is_grouped(&self) -> bool {
        let digits = self.written.replace(['.', ','], "");
        readings(&digits).any(|whole| self.readings.contains(&whole))
    }

    /// Whether `shown` is this amount, whichever of its readings was meant.
    pub fn is_same_as(&self, shown: &Self) -> bool {
        match &self.readings[..] {
            [only] => shown.readings.contains(only),
            _ => shown.written.strip_prefix(&self.written).is_some_and(|rest| {
                rest.is_empty()
                    || rest
                        .strip_prefix(['.', ','])
                        .is_some_and(|cents| cents.len() < 3 && cents.bytes().all(|b| b == b'0'))
            }),
        }
    }
}

/// Whether the digits of a date, a time or a version are still divided as they were typed.
pub(super) fn keeps_groups(shown: &str, typed: &str) -> bool {
    fn groups(text: &str) -> Vec<&str> {
        text.split(|c: char| !c.is_ascii_digit()).filter(|group| !group.is_empty()).collect()
    }
    let (theirs, own) = (groups(shown), groups(typed));
    let lengths: Vec<_> = own.iter().map(|group| group.len()).collect();
    let is_date =
        matches!(lengths[..], [4, 1..=2, 1..=2, ..] | [1..=2, 1..=2, 2 | 4, ..]) && !typed.starts_with('+');
    let is_identifier = !is_date && lengths.iter().sum::<usize>() >= IDENTIFIER_DIGITS;
    let is_same = |(one, other): (&&str, &&str)| one.trim_start_matches('0') == other.trim_start_matches('0');
    own.len() < 2
        || is_identifier
        || !typed.contains(['.', ',', ':', '/', '-', '年'])
        || theirs.windows(own.len()).any(|part| part.iter().zip(&own).all(is_same))
        || (theirs.len() == 1 && lengths.iter().all(|&length| length > 1) && !typed.contains(['.', ',']))
}
