//! Whether what a field shows is the text that was typed, but for its formatting.

mod date;
mod moment;
mod number;

pub use self::date::{FieldFormat, date_for};
pub use self::moment::{Date, Moment, Time, moments_in, shows_moments};
pub use self::number::numbers_meant;
use self::number::{Amount, keeps_groups, with_ascii_digits};
use super::matching::is_unspaced;
pub use super::matching::letters;

/// A mask may add a token of up to so many letters and digits at each end: a dialling code, a unit, a scheme.
const AFFIX_CHARS: usize = 5;
/// Digits before a number shorter than this are no dialling code: they make it another number.
const PHONE_DIGITS: usize = 7;
/// What an editor's shortcuts are written with.
const MARKUP: &str = "*_~`#>-+=[]";

/// A text without white space, with plain quotes and dashes, in lower case.
fn squeezed(text: &str) -> String {
    let plain = |c| match c {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        '–' | '—' | '\u{2212}' => '-',
        other => other,
    };
    let is_drawn = |c: &char| {
        !c.is_whitespace() && !matches!(c, '\u{200b}' | '\u{200e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
    };
    text.replace('…', "...").chars().filter(is_drawn).map(plain).flat_map(char::to_lowercase).collect()
}

fn is_subsequence(part: impl IntoIterator<Item = char>, whole: &str) -> bool {
    let mut rest = whole.chars();
    part.into_iter().all(|c| rest.any(|other| other == c))
}

fn tokens(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|token| !token.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// The letters beside a number.
fn unit(text: &str) -> String {
    letters(text).replace(|c: char| c.is_ascii_digit(), "")
}

/// Whether a one-line field shows `typed` in another case, with other separators, or in a mask.
pub fn is_reformatted(shown: &str, typed: &str) -> bool {
    let (shown, typed) = (&with_ascii_digits(shown), &with_ascii_digits(typed));
    if let Some(amount) = Amount::parse(typed) {
        let other = Amount::parse(shown);
        match other.as_ref().map(|other| amount.is_same_as(other)) {
            Some(true) if unit(typed).is_empty() || unit(typed) == unit(shown) => {
                return unit(shown).chars().count() <= AFFIX_CHARS;
            }
            Some(true) => {}
            // Bare digits may be a code or a telephone number, which a mask can group as it likes.
            _ if amount.is_bare() && !other.is_some_and(|other| other.has_sign_or_fraction()) => {}
            _ => return false,
        }
    } else if !keeps_groups(shown, typed) {
        return false;
    }
    let has_words = tokens(typed).iter().any(|token| token.chars().all(char::is_alphabetic));
    let is_word = |token: &String| token.chars().all(|c| c.is_alphabetic() && !is_unspaced(c));
    let are_joined = |pair: &[String]| pair.iter().all(is_word) && !tokens(shown).contains(&pair[0]);
    if tokens(typed).windows(2).any(are_joined) {
        return false;
    }
    let separators = if has_words { "-" } else { "-/.,:()+" };
    let symbols = squeezed(typed);
    let symbols = symbols.chars().filter(|c| !c.is_alphanumeric() && !separators.contains(*c));
    let (shown_tokens, wanted) = (tokens(shown), letters(typed));
    let unpadded = |tokens: &[String]| {
        tokens.iter().map(|token| token.trim_start_matches('0').to_owned()).collect::<Vec<_>>()
    };
    let is_affix = |tokens: &[String]| tokens.len() <= 2 && tokens.concat().chars().count() <= AFFIX_CHARS;
    let is_unit =
        |tokens: &[String]| is_affix(tokens) && !tokens.concat().contains(|c| matches!(c, '1'..='9'));
    let is_prefix = |tokens: &[String]| is_unit(tokens) || (is_affix(tokens) && wanted.len() >= PHONE_DIGITS);
    // A further word beside typed words is a rest of the old text, not a mask.
    let has_further_word = has_words && shown.split_whitespace().count() > typed.split_whitespace().count();
    let holds = |(start, end): (usize, usize)| {
        let Some(own) = shown_tokens.get(start..shown_tokens.len().saturating_sub(end)) else { return false };
        (own.concat() == wanted || unpadded(own) == unpadded(&tokens(typed)))
            && is_prefix(&shown_tokens[..start])
            && (!has_further_word || start + end == 0)
            && is_unit(&shown_tokens[start + own.len()..])
            && (!wanted.is_empty() || start + end == 0 || typed.is_empty())
    };
    is_subsequence(symbols, &squeezed(shown))
        && (0..=2).flat_map(|start| (0..=2).map(move |end| (start, end))).any(holds)
}

/// Whether the start of `typed` now stands in the texts `beside` a field, as tags or a path do, and the rest in it.
pub fn has_moved_beside(shown: &str, beside: &[String], typed: &str) -> bool {
    let (typed, shown) = (letters(typed), letters(shown));
    let Some(moved) = typed.strip_suffix(&shown) else { return false };
    let left = beside.iter().fold(moved, |left, text| left.strip_prefix(&letters(text)).unwrap_or(left));
    left.is_empty() && !moved.is_empty()
}

/// Whether one of the texts `beside` a field is the start of `typed`.
pub fn starts_beside(beside: &[String], typed: &str) -> bool {
    let typed = letters(typed);
    beside.iter().map(|text| letters(text)).any(|text| !text.is_empty() && typed.starts_with(&text))
}

/// Whether an editor shows `typed`, less the marks that it has turned into formatting.
pub fn is_formatted_by_shortcuts(shown: &str, typed: &str) -> bool {
    let unnumbered = |text: &str| -> String {
        let line = |line: &str| {
            let rest = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
            squeezed(rest.strip_prefix(". ").or(rest.strip_prefix(") ")).unwrap_or(line))
        };
        text.lines().map(line).collect()
    };
    let (shown, typed) = (unnumbered(shown), unnumbered(typed));
    let words = |text: &str| text.chars().filter(|c| !MARKUP.contains(*c)).collect::<String>();
    words(&shown) == words(&typed) && is_subsequence(shown.chars(), &typed)
}

/// Whether two texts differ only in case, in typographic marks and in white space within their lines.
pub fn has_same_lines(shown: &str, typed: &str) -> bool {
    let lines = |text: &str| {
        let indent = |line: &str| line.chars().take_while(|c| c.is_whitespace()).count();
        text.lines()
            .map(|line| (indent(line), squeezed(line)))
            .filter(|(_, line)| !line.is_empty())
            .collect::<Vec<_>>()
    };
    lines(shown) == lines(typed)
}

/// Whether an editor that draws only some of its lines shows the end of `typed`.
pub fn shows_end(shown: &str, typed: &str) -> bool {
    let last = typed.lines().map(squeezed).rfind(|line| !line.is_empty()).unwrap_or_default();
    squeezed(shown).ends_with(&last)
}

/// Whether each line that is drawn is part of `typed`.
pub fn shows_only(shown: &str, typed: &str) -> bool {
    let typed = squeezed(typed);
    shown.lines().all(|line| typed.contains(&squeezed(line)))
}

/// How often `typed` stands in a screen, whose lines may wrap.
pub fn times_shown(shown: &str, typed: &str) -> usize {
    squeezed(shown).matches(&squeezed(typed)).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formatting_is_told_from_loss() {
        for (typed, shown, expected) in [
            ("ab12 3cd", "AB12 3CD", true),
            ("204613", "20/46/13", true),
            ("7700900123", "+44 7700 900123", true),
            ("(555) 010-2030", "5550102030", true),
            ("1/2/2030", "01/02/2030", true),
            ("007", "7", true),
            ("1234.50", "$1,234.5", true),
            ("1234.5", "1.234,50 €", true),
            ("12", "12.00 kg", true),
            ("My Title", "my-title", true),
            ("4242", "4242 ____", true),
            ("1500", "1 500 ₽", true),
            ("1500", "1.500", true),
            ("1,500", "$1,500.00", true),
            ("1 500,5", "1500.50", true),
            ("0.500", "0.5", true),
            ("-40", "−40 °C", true),
            ("١٢٫٥", "12.50", true),
            ("１５００", "1,500", true),
            ("612345678", "+34 612 345 678", true),
            ("8-999-123-45-67", "8 (999) 123-4567", true),
            ("12/30", "12 / 30", true),
            ("2011-12-05", "2011/12/05", true),
            ("1.500", "1500", false),
            ("1.500", "1.5", false),
            ("1.500", "1,500", false),
            ("12,50", "1250", false),
            ("12,50", "1 250", false),
            ("1250", "12.50", false),
            ("-40", "40", false),
            ("−40", "40", false),
            ("-40 C", "40 C", false),
            ("40", "$-40", false),
            ("1 500,50", "150 050", false),
            ("١٢٫٥", "١٢٥", false),
            ("１２．５", "１２５", false),
            ("1.05", "1.5", false),
            ("5 kg", "5 lb", false),
            ("1.2.3", "123", false),
            ("1:30", "13:0", false),
            ("2011-12-05", "20.11.1205", false),
            ("2011-12-05 10:30", "20.11.1205 10:30", false),
            ("1/12/2030", "11/22/030", false),
            ("12.5", "125", false),
            ("-5", "5", false),
            ("5", "50", false),
            ("5", "5.5", false),
            ("5", "-5", false),
            ("new", "old new", false),
            ("example.org", "https://example.org", true),
            ("44702", "44102", false),
            ("care.py", "carepy", false),
            ("care.py", "ycare.p", false),
            ("C++", "C", false),
            ("Анна-Мария Ли", "АннаМарияЛи", false),
            ("new", "oldnew", false),
            ("new", "Mill Lane new", false),
            ("ABCDE", "ABC", false),
            ("Zoë", "Zo", false),
            ("👍", "", false),
        ] {
            assert_eq!(is_reformatted(shown, typed), expected, "{typed} as {shown}");
        }
    }

    #[test]
    fn moved_text_must_be_all_there_and_in_order() {
        let beside = |texts: &str| texts.split('|').map(String::from).collect::<Vec<_>>();
        assert!(has_moved_beside("care.py", &beside("src|/"), "src/care.py"));
        assert!(has_moved_beside("", &beside("oak|×|ash|×"), "oak,ash,"));
        assert!(!has_moved_beside("ycare.p", &beside("src|/"), "src/care.py"));
        assert!(!has_moved_beside("", &beside("seven is no number"), "seven"));
    }

    #[test]
    fn shortcuts_take_only_their_marks() {
        assert!(is_formatted_by_shortcuts("Moss\nmist\nrain", "# Moss\n1. **mist**\n- rain"));
        assert!(!is_formatted_by_shortcuts("mist\nrain\nrain", "- mist\nrain"));
        assert!(!is_formatted_by_shortcuts("f(a))", "f(a)"));
    }
}
