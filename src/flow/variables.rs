//! Turns the texts of a recording into templates: values become variables, and what differs from run to run, gaps.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use super::gaps::{split_at, stands_in, with_gaps, without_codes};
use super::pattern;
use super::sensitive::usual_name;
use super::template::{self, Part, encode_for_url};
use crate::content::matching::{fold, has_words, is_unspaced, letters};
use crate::content::phrase::{Fragment, values_of};
use crate::content::text::quote_clipped;
use crate::error::{Error, Result};

/// A shorter value, or a number, turns up in other texts by chance.
const TELLING_CHARS: usize = 3;
/// Of a long text, the start is enough to know it by.
const TEXT_CHARS: usize = 120;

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
        // A digit of a code is in other texts by chance.
        let is_part_of_code =
            |variable: &Variable| variable.value.len() < 2 && self.hidden.contains(&variable.name);
        for variable in self.all.iter_mut().filter(|variable| applies(variable) && !is_part_of_code(variable))
        {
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
            parts.into_iter().flat_map(|part| with_gaps(part, &[], false)).collect()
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
        self.message(text, false)
    }

    /// For the words of a dialog. Its counts stay, since "Delete 250 records?" is another question than the recorded one.
    pub fn question(&mut self, text: &str) -> String {
        self.message(text, true)
    }

    fn message(&mut self, text: &str, keeps_counts: bool) -> String {
        // A variable that only a message has would change nothing in a run.
        let were_used: Vec<_> = self.all.iter().map(|variable| variable.is_used).collect();
        let parts = self.replace(vec![Part::text(text)], Variable::may_be_shown, str::to_owned, false);
        self.all.iter_mut().zip(were_used).for_each(|(variable, was_used)| variable.is_used = was_used);
        // A page has a small whole number by chance.
        let is_amount = |variable: &&Variable| {
            variable.entered == Some(true)
                && (keeps_counts || variable.value.len() > 1)
                && !variable.value.contains(char::is_alphabetic)
        };
        let amounts =
            self.all.iter().filter(is_amount).filter(|variable| !self.hidden.contains(&variable.name));
        let amounts: Vec<_> = amounts.map(|variable| (&variable.name, values_of(&variable.value))).collect();
        let parts = parts
            .into_iter()
            .flat_map(without_codes)
            .flat_map(|part| with_gaps(part, &amounts, keeps_counts));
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
            ("Проведено 2 из 2", "Проведено 2 из 2"),
            ("返回码：200 (星期六)", "返回码：200 ({{*}})"),
            ("已为张三提交订单1041", "已为{{WHO}}提交订单{{#}}"),
            ("Mossy {{PLANT}}", "Mossy {{{{PLANT}}"),
        ] {
            assert_eq!(vars.outcome(text), wanted);
        }
        assert_eq!(vars.identifying("Invoice 42", Variables::shows_count("Invoice 42")), "Invoice 42");
        assert_eq!(vars.identifying("Cart (2)", Variables::shows_count("Cart (2)")), "Cart ({{#}})");
        assert_eq!(vars.question("Delete 3 rows of order 17?"), "Delete 3 rows of order {{#}}?");
        assert_eq!(vars.route("/admin/moss/17/change/"), "/admin/{{*}}/{{#}}/change/");
        assert_eq!(vars.entered(vec![Part::text("admin")]), "{{USER}}");
        assert_eq!(
            vars.url("http://a/admin/?p=Moss", &["http://a/admin/".into()]),
            "http://a/admin/?p={{PLANT}}"
        );
    }
}
