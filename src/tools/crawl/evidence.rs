//! Judges a page's links by their structure, in any language, for a crawl that is signed in.

use std::collections::{HashMap, HashSet};

use percent_encoding::percent_decode_str;
use scraper::{ElementRef, Html};
use url::Url;

use crate::browser::page::replies::CrawlLink;

/// Parameters that choose what is done.
const VERBS: [&str; 10] = ["a", "ac", "act", "action", "cmd", "do", "method", "mode", "op", "task"];
const PAGING: [&str; 9] =
    ["page", "paged", "pagenum", "pageno", "pagetoken", "pagefrom", "offset", "start", "cursor"];
/// A longer text is a title, which no control has. A Chinese character counts as three letters.
const MOST_LABEL_LETTERS: usize = 32;
/// Fewer different texts may be the states of a switch.
const LEAST_ROWS: usize = 3;
/// Fewer links that share an id or a parameter may be the things that can be done to it.
const LEAST_ROWS_UNDER_ID: usize = 8;
/// How many elements may lie between a link and its row.
const ROW_DEPTH: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    /// Something shows that it leads to a page to read.
    Page,
    /// Nothing speaks for or against it.
    Plain,
    /// It has the structure of a control. Another link or a sitemap may yet show that it is a page.
    Doubtful,
    /// Its words or its markup say that it acts.
    Action,
}

/// A segment of the path, whose name is empty, or a parameter.
type Part = (String, String);

fn parts(url: &Url) -> Vec<Part> {
    let route = super::frontier::route(url).and_then(|route| url.join(route.trim_start_matches('!')).ok());
    let mut parts = Vec::new();
    for url in std::iter::once(url).chain(&route) {
        let segments = url.path().split('/').filter(|segment| !segment.is_empty());
        parts.extend(segments.map(|one| (String::new(), percent_decode_str(one).decode_utf8_lossy().into())));
        let query = url.query_pairs().filter(|(name, _)| !name.starts_with("utm_"));
        parts.extend(query.map(|(name, value)| (name.to_lowercase(), value.into())));
    }
    parts
}

/// A number, a hash, a UUID or a code such as `A-1042`, but not a version such as `v2`.
fn is_id(value: &str) -> bool {
    let digits = value.bytes().filter(u8::is_ascii_digit).count();
    digits > 0 && digits == value.len() || digits >= 3 && !value.contains('.') && 3 * digits >= value.len()
}

fn is_label(text: &str) -> bool {
    text.chars().map(|letter| if letter >= '\u{2e80}' { 3 } else { 1 }).sum::<usize>() <= MOST_LABEL_LETTERS
}

fn letters(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn parameters(parts: &[Part]) -> impl Iterator<Item = &Part> {
    parts.iter().filter(|(name, _)| !name.is_empty())
}

fn path(parts: &[Part]) -> Vec<&str> {
    parts.iter().filter(|(name, _)| name.is_empty()).map(|(_, segment)| segment.as_str()).collect()
}

/// It has a query, or is like `/order/7/receive` or `/order/receive/7`. The first `skipped` segments are the crawl's folder.
fn has_shape_of_action(parts: &[Part], skipped: usize) -> bool {
    parameters(parts).next().is_some()
        || match path(parts)[..] {
            [.., id, verb] if is_id(id) => !is_id(verb) && verb.split(['-', '_']).count() <= 3,
            ref path @ [.., id] => is_id(id) && path.len() > skipped + 2,
            [] => false,
        }
}

/// Its only parameter is the name that the link gives, as in a wiki, or the number in that name.
fn is_named(parts: &[Part], text: &str) -> bool {
    let [(name, value)] = parameters(parts).collect::<Vec<_>>()[..] else { return false };
    let has_number = || is_id(value) && text.split(|c: char| !c.is_alphanumeric()).any(|word| word == value);
    !VERBS.contains(&name.as_str())
        && (value.contains(char::is_alphabetic) && letters(value) == letters(text)
            || name == "id" && has_number())
}

/// It is the address of the page that it is on, with another page number.
fn turns_page(parts: &[Part], here: &[Part], text: &str) -> bool {
    let is_paging = |(name, value): &Part| {
        PAGING.contains(&name.as_str()) || name == "p" && value == text && is_id(value)
    };
    let added: Vec<_> = parameters(parts).filter(|part| !here.contains(part) && !part.1.is_empty()).collect();
    match path(parts)[..] {
        [.., "page", number] if is_id(number) => added.is_empty(),
        ref own => own == path(here) && !added.is_empty() && added.into_iter().all(is_paging),
    }
}

/// The addresses that the markup of a page speaks for.
#[derive(Default)]
struct Marked {
    in_navigation: HashSet<String>,
    titles: HashSet<String>,
}

fn is_title(link: ElementRef, around: &[ElementRef]) -> bool {
    let text = |element: &ElementRef| letters(&element.text().collect::<String>());
    let is_heading = |element: &ElementRef| matches!(element.value().name().as_bytes(), [b'h', b'1'..=b'6']);
    let own = text(&link);
    let is_link = |node: Option<ElementRef>| node.is_some_and(|element| element.value().name() == "a");
    // A row of nothing but links may be a menu of actions.
    let has_plain_text = |row: &ElementRef| {
        row.descendants().any(|node| {
            node.value().as_text().is_some_and(|text| text.contains(char::is_alphanumeric))
                && !node.ancestors().any(|outer| is_link(ElementRef::wrap(outer)))
        })
    };
    let row = around.iter().take(ROW_DEPTH).find(|outer| is_row(outer) || outer.value().name() == "li");
    let starts = |row: &ElementRef| {
        let first = row.text().map(letters).find(|text| text.contains(char::is_alphabetic));
        first.is_some_and(|first| own.contains(&first)) && has_plain_text(row)
    };
    !own.is_empty()
        && (link.descendent_elements().any(|inner| is_heading(&inner))
            || around.iter().any(|outer| is_heading(outer) && text(outer) == own)
            || row.is_some_and(starts))
}

fn is_row(element: &ElementRef) -> bool {
    matches!(element.value().name(), "tr" | "article") || element.attr("role") == Some("row")
}

impl Marked {
    fn of(html: &str) -> Self {
        let (document, mut marked) = (Html::parse_document(html), Self::default());
        for link in document.root_element().descendent_elements() {
            let Some(url) = link.attr("href").and_then(|href| Url::parse(href).ok()) else { continue };
            let around: Vec<_> = link.ancestors().filter_map(ElementRef::wrap).collect();
            let is_navigation = |outer: &ElementRef| {
                outer.value().name() == "nav" || outer.attr("role") == Some("navigation")
            };
            let is_menu = |outer: &ElementRef| outer.attr("role") == Some("menu") || is_row(outer);
            if around.iter().any(is_navigation) && !around.iter().any(is_menu) {
                marked.in_navigation.insert(url.into());
            } else if link.attr("title").is_some_and(|title| is_named(&parts(&url), title))
                || is_title(link, &around)
            {
                marked.titles.insert(url.into());
            }
        }
        marked
    }
}

/// For each link, whether its text repeats in links that differ in one part, and whether it varies with that part.
fn compare_rows(addresses: &[Vec<Part>], links: &[(Url, CrawlLink)]) -> Vec<(bool, bool)> {
    let mut columns: HashMap<_, Vec<usize>> = HashMap::new();
    for (link, parts) in addresses.iter().enumerate() {
        for (at, (name, _)) in parts.iter().enumerate() {
            columns.entry((&parts[..at], name, &parts[at + 1..])).or_default().push(link);
        }
    }
    let mut found = vec![(false, false); links.len()];
    for ((before, name, after), column) in columns.into_iter().filter(|(_, column)| column.len() > 1) {
        let (value, text) = (
            |link: usize| addresses[link][before.len()].1.as_str(),
            |link: usize| links[link].1.text.as_str(),
        );
        let mut values: HashMap<&str, HashSet<&str>> = HashMap::new();
        for &link in &column {
            values.entry(text(link)).or_default().insert(value(link));
        }
        let rows = values.values().filter(|values| values.len() == 1).flatten().collect::<HashSet<_>>().len();
        let shares_id = before.iter().chain(after).any(|(name, value)| !name.is_empty() || is_id(value));
        for link in column {
            let is_list = match () {
                () if VERBS.contains(&name.as_str()) || shares_id && !is_id(value(link)) => false,
                () if shares_id && is_label(text(link)) => rows >= LEAST_ROWS_UNDER_ID,
                () => rows >= LEAST_ROWS,
            };
            let is_document =
                name.is_empty() && links[link].0.path().ends_with(".html") && !is_id(value(link));
            let is_shared = values[text(link)].len() > 1;
            found[link].0 |= is_shared && is_label(text(link)) && !is_document;
            found[link].1 |= !is_shared && is_list && !text(link).is_empty();
        }
    }
    found
}

/// A verdict for each of the links of the page at `here`, which shows `html`.
pub fn judge(links: &[(Url, CrawlLink)], html: &str, here: &Url, under: &Url) -> Vec<Verdict> {
    let (marked, here, skipped) = (Marked::of(html), parts(here), parts(under).len());
    let addresses: Vec<_> = links.iter().map(|(url, _)| parts(url)).collect();
    // Each row's address may have a signature beside its id.
    let mut queries: HashMap<_, HashSet<_>> = HashMap::new();
    for ((_, link), parts) in links.iter().zip(&addresses) {
        queries.entry((path(parts), &link.text)).or_default().insert(parts);
    }
    let verdict = |(((url, link), parts), (repeats, varies)): ((&(Url, CrawlLink), &Vec<Part>), _)| {
        let (url, text) = (url.as_str(), &link.text);
        // One segment cannot say both what is done and to what.
        let is_bare = parts.len() <= skipped + 1 && parameters(parts).next().is_none();
        let repeats = repeats && !is_bare;
        match () {
            () if marked.in_navigation.contains(url) || turns_page(parts, &here, text) => Verdict::Page,
            () if repeats || is_label(text) && queries[&(path(parts), text)].len() > 1 => Verdict::Doubtful,
            () if varies || marked.titles.contains(url) || is_named(parts, text) => Verdict::Page,
            () if has_shape_of_action(parts, skipped) => Verdict::Doubtful,
            () => Verdict::Plain,
        }
    };
    links.iter().zip(&addresses).zip(compare_rows(&addresses, links)).map(verdict).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The texts of the links that are left. `@` stands for the site.
    fn doubtful(html: &str) -> String {
        let (html, here) = (html.replace('@', "http://a.test/"), Url::parse("http://a.test/list").unwrap());
        let link = |link: ElementRef| {
            let (url, text) = (link.attr("href")?.to_owned(), link.text().collect());
            Some((Url::parse(&url).ok()?, CrawlLink { url, text, is_button: false, is_marked_action: false }))
        };
        let links: Vec<_> =
            Html::parse_document(&html).root_element().descendent_elements().filter_map(link).collect();
        let verdicts = judge(&links, &html, &here, &here.join("/").unwrap());
        let left = links.iter().zip(verdicts).filter(|(_, verdict)| *verdict == Verdict::Doubtful);
        left.map(|((_, link), _)| link.text.as_str()).collect()
    }

    #[test]
    fn a_link_with_the_shape_of_an_action_needs_evidence() {
        for (html, left) in [
            ("<a href='@i?id=3&x=1'>A</a><a href='@i?id=3&x=2'>B</a><a href='@i?id=3&x=3'>C</a>", "ABC"),
            ("<li><a href=@o/7/a>A</a><li><a href=@o/7/b>B</a><li><a href=@o/7/c>C</a>", "ABC"),
            ("<a href='@?n=oak&x=a'>A</a><a href='@?n=oak&x=b'>B</a><a href='@?n=oak&x=c'>C</a>", "ABC"),
            ("<a href=@?do=a>A</a><a href=@?do=b>B</a><a href=@?do=c>C</a>", "ABC"),
            ("<a href=@o/take/7>A</a><a href=@#/o/7/take>B</a><a href=@o/7>C</a><a href=@help>D</a>", "AB"),
            ("<a href=@w?id=x>A</a><a href=@w?id=y>B</a><a href=@w?id=z>C</a>", ""),
            ("<a href=@w?title=Old_kiln title='Old kiln'>A</a><a href=@o?id=7>Order 7</a>", ""),
            ("<a href=@list?page=2>A</a><a href=@list?rate=2>2</a><a href='@list?page=2&hide=1'>C</a>", "2C"),
            (
                "<nav><a href=@?tab=a>A</a><p role=menu><a href=@?x=1>B</a></nav><h2><a href=@?t=4>C</a></h2>",
                "B",
            ),
            ("<table><tr><td><a href=@o/7/show>A</a><td>Paid<td><a href=@o/7/take>B</a></table>", "B"),
        ] {
            assert_eq!(doubtful(html), left, "{html}");
        }
    }

    #[test]
    fn a_text_that_each_row_repeats_is_a_control() {
        for address in ["done/#", "posts/p#/lift", "i?id=#&sign=x#"] {
            let row = |id| format!("<tr><td><a href='@{}'>A</a><td>Paid", address.replace('#', id));
            assert_eq!(
                doubtful(&format!("<table>{}</table>", ["1", "2"].map(row).concat())),
                "AA",
                "{address}"
            );
        }
        assert_eq!(doubtful("<nav><a href=@a/intro>A</a><a href=@b/intro>A</a></nav>"), "");
    }
}
