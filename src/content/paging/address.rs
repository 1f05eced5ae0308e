//! How the address of a link differs from that of its page.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use url::{Url, form_urlencoded};

/// Numbers of these names are no page numbers. A guess, which only keeps a link from being tried.
static NO_PAGE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let words = "sort(by)?|order(by)?|o|tab|(page)?size|limit|per.?page|rows|count|cat(egory)?|filter|type|stat(us|e)|lang|\
                 view|mode|year|month|week|day|del(ete)?|remove|trash|cancel|archive|logout|action|edit|confirm|vote|rat(e|ing)|step";
    Regex::new(&format!("(?i)^id$|[^x]_id$|(^|[_-])({words})($|[_-])")).ok()
});
/// A guess, which only raises a doubt or orders what is tried.
static PAGE: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?i)^(paged?|pg|page.?(no|num|number|index)|pagen_\d)$").ok());
static ADDED_NUMBER: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"(?i)^[/_-]*([a-z]*)[/_-]*([0-9]{1,9})(\.[a-z]{3,5})?/?$").ok());

fn matches(pattern: &Option<Regex>, text: &str) -> bool {
    pattern.as_ref().is_some_and(|pattern| pattern.is_match(text))
}

/// One number is all that differs. `None` is for an address without it.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub name: String,
    pub from: Option<u64>,
    pub to: Option<u64>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Relation {
    Same,
    Step(Step),
    /// The same page with other parameters.
    Related,
    Other,
}

impl Step {
    pub fn names_page(&self) -> bool {
        matches(&PAGE, &self.name)
    }

    pub fn may_be_page(&self) -> bool {
        self.names_page() || !matches(&NO_PAGE, &self.name)
    }

    /// By one page, or by the rows of this one. Pages may count from 0 or from 1, and so may rows.
    pub fn leads_on(&self, rows: u64) -> bool {
        match (self.from, self.to) {
            (Some(from), Some(to)) => to > from && (to - from == 1 || to - from == rows),
            (None, Some(to)) => to == 2 || (rows > 2 && (to == rows || to == rows + 1)),
            _ => false,
        }
    }

    pub fn leads_back(&self) -> bool {
        self.from.is_some_and(|from| from > self.to.unwrap_or(1))
    }
}

/// An app may keep its own address in the fragment.
fn parts(url: &Url) -> (String, BTreeMap<String, String>) {
    let route = url.fragment().filter(|text| text.starts_with(['/', '!']) || text.contains('='));
    let route = route.unwrap_or_default();
    let (path, query) =
        route.split_once('?').unwrap_or(if route.contains('=') { ("", route) } else { (route, "") });
    let pairs = url.query_pairs().chain(form_urlencoded::parse(query.as_bytes()));
    let pairs = pairs.filter(|(_, value)| !value.is_empty()).map(|(name, value)| (name.into(), value.into()));
    (format!("{}{path}", url.path()).trim_end_matches('/').into(), pairs.collect())
}

fn path_step(from: &str, to: &str) -> Option<Step> {
    let is_part = |c: char| c.is_ascii_alphanumeric();
    let start = from.bytes().zip(to.bytes()).take_while(|(one, other)| one == other).count();
    let start = from.get(..start)?.trim_end_matches(|c: char| c.is_ascii_digit()).len();
    let (from_rest, to_rest) = (&from[start..], &to[start..]);
    let end =
        from_rest.bytes().rev().zip(to_rest.bytes().rev()).take_while(|(one, other)| one == other).count();
    let end = from_rest.get(from_rest.len() - end..)?.trim_start_matches(is_part).len();
    let middle = |rest: &str| rest[..rest.len() - end].to_owned();
    let before =
        from[..start].trim_end_matches(|c| !is_part(c)).rsplit(|c| !is_part(c)).next().unwrap_or_default();
    let added = |text: &str| {
        let found = ADDED_NUMBER.as_ref()?.captures(text)?;
        Some((found[1].to_owned(), found[2].parse().ok()?))
    };
    match (middle(from_rest).as_str(), middle(to_rest).as_str()) {
        ("", to) => added(to).map(|(name, to)| Step { name, from: None, to: Some(to) }),
        (from, "") => added(from).map(|(name, from)| Step { name, from: Some(from), to: None }),
        (from, to) => {
            Some(Step { name: before.into(), from: Some(from.parse().ok()?), to: Some(to.parse().ok()?) })
        }
    }
}

pub fn relation(page: &Url, link: &Url) -> Relation {
    if (page.scheme(), page.host(), page.port()) != (link.scheme(), link.host(), link.port()) {
        return Relation::Other;
    }
    let ((path, query), (link_path, link_query)) = (parts(page), parts(link));
    if path != link_path {
        return match path_step(&path, &link_path) {
            Some(step) if query == link_query => Relation::Step(step),
            Some(_) => Relation::Related,
            None => {
                // A short address may stand for one with parameters.
                let path = percent_encoding::percent_decode_str(&path).decode_utf8_lossy();
                let names_page = |value: &String| value.len() > 3 && path.ends_with(&format!("/{value}"));
                if link_query.values().any(names_page) { Relation::Related } else { Relation::Other }
            }
        };
    }
    let mut names: Vec<_> = query
        .keys()
        .chain(link_query.keys())
        .filter(|name| query.get(*name) != link_query.get(*name))
        .collect();
    names.dedup();
    let number = |value: Option<&String>| value.map(|value| value.parse::<u32>().map(u64::from)).transpose();
    match names[..] {
        [] => Relation::Same,
        [name] => match (number(query.get(name)), number(link_query.get(name))) {
            (Ok(from), Ok(to)) => Relation::Step(Step { name: name.clone(), from, to }),
            _ => Relation::Related,
        },
        _ => Relation::Related,
    }
}

/// Whether the page was itself reached by the kind of place that its way on names.
pub fn has_cursor_of(page: &Url, link: &Url) -> bool {
    match relation(page, link) {
        Relation::Step(step) => step.from > Some(1),
        _ => {
            let own = parts(page).1;
            let changed: Vec<_> =
                parts(link).1.into_iter().filter(|(name, value)| own.get(name) != Some(value)).collect();
            matches!(&changed[..], [(name, _)] if own.contains_key(name))
        }
    }
}

/// Whether a parameter calls it a later page.
pub fn names_later_page(page: &Url) -> bool {
    parts(page).1.iter().any(|(name, value)| {
        let least = if name == "offset" {
            1
        } else if matches(&PAGE, name) {
            2
        } else {
            u64::MAX
        };
        value.parse().is_ok_and(|number: u64| number >= least)
    })
}
