//! Turns the texts of a recording into templates: values become variables, and what differs from run to run, gaps.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use super::sensitive::{is_credential, usual_name};
use super::template::{self, Part, encode_for_url};
use crate::content::matching::{fold, has_words, is_unspaced, letters};
use crate::content::phrase::{Fragment, UNSPACED, values_of};
use crate::content::text::quote_clipped;
use crate::error::{Error, Result};

/// A shorter value, or a number, turns up in other texts by chance.
const TELLING_CHARS: usize = 3;
/// Of a long text, the start is enough to know it by.
const TEXT_CHARS: usize = 120;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is fixed")
}

/// A number, id or time, or an English name of a month or a day.
static CHANGING: LazyLock<Regex> = LazyLock::new(|| {
    let word = format!(r"[\p{{L}}\d--{UNSPACED}]*\d[\p{{L}}\d--{UNSPACED}]*");
    let month = "Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|\
        Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?|Mon|Tue|Wed|Thu|Fri|Sat|Sun|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day";
    pattern(&format!(
        r"(?<id>\b[0-9a-fA-F]{{8}}(?:-[0-9a-fA-F]{{4}}){{3}}-[0-9a-fA-F]{{12}})|(?<number>\d{{1,3}}(?:\s\d{{3}})+\b(?:[.,]\d+)?|{word}(?:[-.,:/]{word})*)|\b(?:{month})\b\.?"
    ))
});
/// What follows a number and changes with it: a month before its year, the half of the day, or a counted noun.
static AFTER_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    let letter = format!(r"[\p{{L}}--{UNSPACED}]");
    pattern(&format!(
        r"^\s(?:(?<month>{letter}{{3,}}\.?),?\s\d{{4}}\b|(?<half>[apAP]\.?[mM]\b\.?)|(?<stem>{letter}{{3,}}?)(?<ending>s|ов|[аеиоуыьяй]{{0,2}})\b)"
    ))
});
/// "Cart (2)" and "3 open".
static COUNT: LazyLock<Regex> = LazyLock::new(|| pattern(r"\(\d[\d,.]*\)$|^\d[\d,.]* \p{L}"));

/// Each `NAME=value`.
pub fn parse_assignments(given: &[String]) -> Result<BTreeMap<String, String>> {
    let mut all = BTreeMap::new();
    for (number, text) in (1..).zip(given) {
        // The text may be a password, so it is not repeated.
        let wrong = || Error::Input(format!("Number {number} of vars is not NAME=value."));
        let (name, value) =
            text.split_once('=').filter(|(name, _)| template::is_name(name.trim())).ok_or_else(wrong)?;
        if all.insert(name.trim().to_owned(), value.to_owned()).is_some() {
            return Err(Error::Input(format!("vars sets {} twice.", quote_clipped(name, 60))));
        }
    }
    Ok(all)
}

struct Variable {
    name: String,
    value: String,
    /// A step types or chooses it, and whether that step has come.
    entered: Option<bool>,
    is_used: bool,
    /// A call has chosen its target by this very value.
    is_asked_for: bool,
}

impl Variable {
    fn is_telling(&self) -> bool {
        self.is_long() && self.value.contains(char::is_alphabetic)
    }

    /// Two Chinese characters are a whole name.
    fn is_long(&self) -> bool {
        self.value.chars().map(|c| 1 + usize::from(is_unspaced(c))).sum::<usize>() >= TELLING_CHARS
    }

    /// A number that was searched for names its record, though a page may write it otherwise in a message.
    fn may_name_target(&self) -> bool {
        self.may_be_shown() || (self.entered == Some(true) && (self.is_asked_for || self.is_long()))
    }

    /// Before it has been entered, a page has it only by chance.
    fn may_be_shown(&self) -> bool {
        self.entered.is_none_or(|has_been| has_been && self.is_telling())
    }
}

#[derive(Default)]
pub struct Variables {
    /// The longest value first.
    all: Vec<Variable>,
    /// The names whose values are never written.
    pub hidden: BTreeSet<String>,
}

/// Whether `value` stands in `text` as whole words. A script without spaces has no edges to go by.
fn stands_in(text: &str, value: &str) -> bool {
    let spaced = |text: &str| {
        text.chars().map(|c| if is_unspaced(c) { format!(" {c} ") } else { c.into() }).collect::<String>()
    };
    has_words(&spaced(text), spaced(value).trim())
}

/// Splits the text parts at each place where `value` stands as whole words.
fn split_at(parts: Vec<Part>, value: &str, with: &Part) -> Vec<Part> {
    let split = |part: Part| {
        let Part::Fixed(Fragment::Text(text)) = &part else { return vec![part] };
        let (mut parts, mut done) = (Vec::new(), 0);
        for (at, _) in text.match_indices(value) {
            let end = at + value.len();
            let width = |neighbour: Option<char>| neighbour.map_or(0, char::len_utf8);
            let around = at - width(text[..at].chars().next_back())..end + width(text[end..].chars().next());
            if stands_in(&text[around], value) {
                parts.extend([Part::text(&text[done..at]), with.clone()]);
                done = end;
            }
        }
        parts.push(Part::text(&text[done..]));
        parts
    };
    parts.into_iter().flat_map(split).collect()
}

/// A reference or a password that the app has made up becomes a gap.
fn without_codes(part: Part) -> Vec<Part> {
    let Part::Fixed(Fragment::Text(text)) = &part else { return vec![part] };
    if let Some((label, value)) = text.split_once([':', '：'])
        && !value.trim().is_empty()
        && !value.trim().contains(|c: char| c.is_whitespace() || is_unspaced(c))
        && is_credential(label, value.trim())
    {
        return vec![
            Part::text(text[..text.len() - value.trim_start().len()].as_ref()),
            Part::Fixed(Fragment::Anything),
        ];
    }
    let is_random = |word: &&str| {
        let humps = word
            .as_bytes()
            .windows(2)
            .filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
        let is_capitals = word.len() >= 6 && word.bytes().all(|letter| letter.is_ascii_uppercase());
        word.bytes().all(|letter| letter.is_ascii_alphabetic())
            && (humps.count() >= 3
                || (is_capitals && word.matches(['A', 'E', 'I', 'O', 'U', 'Y']).count() < 2))
    };
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(is_random);
    words.fold(vec![part.clone()], |parts, word| split_at(parts, word, &Part::Fixed(Fragment::Letters)))
}

/// `amounts` are the variables whose values are numbers.
fn with_gaps(part: Part, amounts: &[(&String, Vec<f64>)]) -> Vec<Part> {
    let Part::Fixed(Fragment::Text(text)) = &part else { return vec![part] };
    let (mut parts, mut done) = (Vec::new(), 0);
    let mut gap = |range: std::ops::Range<usize>, gap| {
        if range.start >= done {
            parts.extend([Part::text(&text[done..range.start]), gap]);
            done = range.end;
        }
    };
    let has_digit = text.contains(|c: char| c.is_ascii_digit());
    for found in CHANGING.captures_iter(text).filter(|_| has_digit) {
        let whole = found.get_match();
        match (found.name("id"), found.name("number")) {
            (None, None) => gap(whole.range(), Part::Fixed(Fragment::Letters)),
            // "0 errors" and "code 00" must stay so.
            _ if whole.as_str().bytes().all(|digit| digit == b'0') => {}
            _ => {
                let shown = values_of(whole.as_str());
                let is_it =
                    |(_, values): &&(&String, Vec<f64>)| values.iter().any(|value| shown.contains(value));
                let amount =
                    amounts.iter().find(is_it).filter(|_| !whole.as_str().contains(char::is_alphabetic));
                gap(
                    whole.range(),
                    amount.map_or(Part::Fixed(Fragment::Number), |(name, _)| Part::Name(format!("#{name}"))),
                );
                let is_id = text[..whole.start()].trim_end().ends_with(['#', '№']);
                let after = AFTER_NUMBER.captures(&text[whole.end()..]).filter(|_| !is_id);
                let open = after
                    .and_then(|after| after.name("month").or(after.name("half")).or(after.name("ending")));
                if let Some(open) = open {
                    gap(whole.end() + open.start()..whole.end() + open.end(), Part::Fixed(Fragment::Letters));
                }
            }
        }
    }
    parts.push(Part::text(&text[done..]));
    parts
}

impl Variables {
    /// `is_entered` says whether any step types or chooses a value.
    pub fn add(&mut self, name: &str, value: &str, is_entered: bool) {
        self.all.retain(|other| other.name != name);
        if !value.is_empty() {
            let entered = is_entered.then_some(false);
            self.all.push(Variable {
                name: name.into(),
                value: value.into(),
                entered,
                is_used: false,
                is_asked_for: false,
            });
            self.all.sort_by_key(|variable| std::cmp::Reverse(variable.value.len()));
        }
    }

    pub fn is_used(&self, name: &str) -> bool {
        self.all.iter().any(|variable| variable.name == name && variable.is_used)
    }

    /// A variable without a default for `value`: the one that has it, or a new one named after `label`.
    pub fn hide(&mut self, value: &str, label: &str) -> String {
        // Two groups of a card's digits may be equal by chance.
        let is_same = |known: &&Variable| {
            known.value == value && (value.len() > 4 || !known.is_used || !self.hidden.contains(&known.name))
        };
        let name = self.all.iter().find(is_same).map(|known| known.name.clone()).unwrap_or_else(|| {
            let words: Vec<_> =
                label.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
            let stem = words[..words.len().min(3)].join("_").to_uppercase();
            let is_usable = stem.is_ascii() && stem.starts_with(char::is_alphabetic);
            let stem = if is_usable { stem } else { usual_name(label, value).into() };
            let names = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
            names.into_iter().find(|name| self.all.iter().all(|other| other.name != *name)).unwrap_or(stem)
        });
        self.add(&name, value, true);
        self.hidden.insert(name.clone());
        self.note_entered(&name, None);
        template::write(&[Part::Name(name)])
    }

    /// A value that is not telling is replaced only where it is the whole text.
    fn replace(
        &mut self,
        mut parts: Vec<Part>,
        applies: impl Fn(&Variable) -> bool,
        spell: fn(&str) -> String,
        splits_numbers: bool,
    ) -> Vec<Part> {
        for variable in self.all.iter_mut().filter(|variable| applies(variable)) {
            let (name, value) = (Part::Name(variable.name.clone()), spell(&variable.value));
            if matches!(&parts[..], [Part::Fixed(Fragment::Text(text))] if fold(text) == fold(&value)) {
                parts = vec![name.clone()];
            } else if variable.is_telling()
                || variable.entered.is_none()
                || (splits_numbers && variable.is_long())
            {
                parts = split_at(parts, &value, &name);
            }
            variable.is_used |= parts.contains(&name);
        }
        parts
    }

    /// For what a step types, chooses or uploads. `parts` may hold secrets.
    pub fn entered(&mut self, parts: Vec<Part>) -> String {
        let parts = self.replace(parts, |_| true, str::to_owned, false);
        let is_there = |variable: &&mut Variable| parts.contains(&Part::Name(variable.name.clone()));
        self.all.iter_mut().filter(is_there).for_each(|variable| variable.entered = Some(true));
        template::write(&parts)
    }

    fn naming(&mut self, text: &str) -> Vec<Part> {
        let mut parts = self.replace(vec![Part::text(text)], Variable::may_name_target, str::to_owned, true);
        if let Some(Part::Fixed(Fragment::Text(last))) = parts.last_mut()
            && let Some((end, _)) = last.char_indices().nth(TEXT_CHARS)
        {
            last.truncate(last[..end].rfind(' ').unwrap_or(end));
            parts.push(Part::Fixed(Fragment::Anything));
        }
        parts
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.all.iter().any(|variable| variable.may_be_shown() && stands_in(text, &variable.value))
    }

    /// The same for a text that a target may be known by.
    pub fn names_with(&self, text: &str) -> bool {
        self.all.iter().any(|variable| variable.may_name_target() && stands_in(text, &variable.value))
    }

    pub fn has_more_than_values(&self, text: &str) -> bool {
        let rest = self.all.iter().fold(text.to_owned(), |text, variable| text.replace(&variable.value, ""));
        rest.contains(char::is_alphabetic)
    }

    /// Whether a text is made of a value, as a slug is.
    pub fn resembles(&self, text: &str) -> bool {
        let text = letters(text);
        self.all.iter().any(|variable| {
            variable.is_telling() && variable.may_be_shown() && text == letters(&variable.value)
        })
    }

    /// Notes the words by which a call chose its target.
    pub fn note_asked(&mut self, words: &str) {
        self.all.iter_mut().for_each(|variable| variable.is_asked_for |= variable.value == words);
    }

    pub fn values(&self) -> BTreeMap<String, String> {
        self.all.iter().map(|variable| (variable.name.clone(), variable.value.clone())).collect()
    }

    pub fn is_any_used(&self) -> bool {
        self.all.iter().any(|variable| variable.is_used)
    }

    /// For a value that a replayed step has entered, or that has been typed in its place by hand.
    pub fn note_entered(&mut self, name: &str, instead: Option<&str>) {
        if let Some(value) = instead {
            self.add(name, value, true);
        }
        let own = self.all.iter_mut().filter(|variable| variable.name == name);
        own.for_each(|variable| (variable.is_used, variable.entered) = (true, Some(true)));
    }

    /// Whether a text has a number that reads as a count.
    pub fn shows_count(text: &str) -> bool {
        COUNT.is_match(text)
    }

    /// For a text that a target is known by. Its numbers stay, unless they only accompany a variable or count.
    pub fn identifying(&mut self, text: &str, has_count: bool) -> String {
        let parts = self.naming(text);
        let has_gaps = parts.iter().any(|part| matches!(part, Part::Name(_))) || has_count;
        template::write(&if has_gaps {
            parts.into_iter().flat_map(|part| with_gaps(part, &[])).collect()
        } else {
            parts
        })
    }

    /// For a text that a tool looks for, which knows no gaps.
    pub fn identifying_exactly(&mut self, text: &str) -> String {
        template::write(&self.replace(vec![Part::text(text)], Variable::may_name_target, str::to_owned, true))
    }

    /// For a text that a step brought up or took away.
    pub fn outcome(&mut self, text: &str) -> String {
        let parts = self.replace(vec![Part::text(text)], Variable::may_be_shown, str::to_owned, false);
        // A page has a small whole number by chance.
        let is_amount = |variable: &&Variable| {
            variable.entered == Some(true)
                && variable.value.len() > 1
                && !variable.value.contains(char::is_alphabetic)
        };
        let amounts =
            self.all.iter().filter(is_amount).filter(|variable| !self.hidden.contains(&variable.name));
        let amounts: Vec<_> = amounts.map(|variable| (&variable.name, values_of(&variable.value))).collect();
        let parts = parts.into_iter().flat_map(without_codes).flat_map(|part| with_gaps(part, &amounts));
        template::write(&parts.collect::<Vec<_>>())
    }

    /// For a URL's route. A segment that is made of a value is anything, since sites spell those as they like.
    pub fn route(&self, route: &str) -> String {
        let part = |segment: &str| {
            let is_value = |variable: &Variable| {
                variable.entered != Some(false)
                    && !segment.is_empty()
                    && letters(segment) == letters(&variable.value)
            };
            let is_token =
                segment.len() >= 16 && segment.contains(char::is_uppercase) && !segment.contains([' ', '.']);
            match () {
                () if is_token || self.all.iter().any(is_value) => Part::Fixed(Fragment::Anything),
                () if segment.contains(|c: char| c.is_ascii_digit()) => Part::Fixed(Fragment::Number),
                () => Part::text(segment),
            }
        };
        route.split('/').map(|segment| template::write(&[part(segment)])).collect::<Vec<_>>().join("/")
    }

    /// For a URL that a step opens. `earlier` are those that came before, whose words are the site's own.
    pub fn url(&mut self, url: &str, earlier: &[String]) -> String {
        if let Some(base) =
            self.all.iter_mut().find(|one| one.value.contains("://") && url.starts_with(&one.value))
        {
            base.is_used = true;
            let (name, rest) =
                (template::write(&[Part::Name(base.name.clone())]), url[base.value.len()..].to_owned());
            return name + &self.url(&rest, earlier);
        }
        let applies = |variable: &Variable| {
            let is_sites =
                variable.entered.is_some() && earlier.iter().any(|url| has_words(url, &variable.value));
            variable.may_name_target() && !is_sites
        };
        let mut parts = vec![Part::text(url)];
        for spell in [encode_for_url, |value: &str| encode_for_url(value).replace("%20", "+")] {
            parts = self.replace(parts, applies, spell, true);
        }
        template::write(&parts)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_differs_between_runs_is_left_out() {
        let mut vars = Variables::default();
        vars.add("PLANT", "Moss", false);
        vars.add("USER", "admin", true);
        vars.add("SUM", "12,5", true);
        vars.note_entered("SUM", None);
        vars.add("WHO", "张三", false);
        for (text, wanted) in [
            ("Order #17 for Moss: 2 items", "Order #{{#}} for {{PLANT}}: {{#}} item{{~}}"),
            ("On Mon, 4 May 2026, 3:10 pm by admin", "On {{~}}, {{#}} {{~}} {{#}}, {{#}} {{~}} by admin"),
            (
                "2 января 2027: 3 строки на 1 200,50, ошибок 0",
                "{{#}} {{~}} {{#}}: {{#}} строк{{~}} на {{#}}, ошибок 0",
            ),
            ("Booking QXKZPL APPROVED for 12.50", "Booking {{~}} APPROVED for {{#SUM}}"),
            ("Temporary password: tulip", "Temporary password: {{*}}"),
            ("已为张三提交订单1041", "已为{{WHO}}提交订单{{#}}"),
            ("Mossy {{PLANT}}", "Mossy {{{{PLANT}}"),
        ] {
            assert_eq!(vars.outcome(text), wanted);
        }
        assert_eq!(vars.identifying("Invoice 42", Variables::shows_count("Invoice 42")), "Invoice 42");
        assert_eq!(vars.identifying("Cart (2)", Variables::shows_count("Cart (2)")), "Cart ({{#}})");
        assert_eq!(vars.route("/admin/moss/17/change/"), "/admin/{{*}}/{{#}}/change/");
        assert_eq!(vars.entered(vec![Part::text("admin")]), "{{USER}}");
        assert_eq!(
            vars.url("http://a/admin/?p=Moss", &["http://a/admin/".into()]),
            "http://a/admin/?p={{PLANT}}"
        );
    }
}
