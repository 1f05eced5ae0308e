//! HTML to Markdown for a reader that pays by the token.
//!
//! `clean` reduces the page to a small `tree`, `query` prunes that tree, and `render` and `inline`
//! write it out.

mod article;
mod clean;
mod code;
mod inline;
mod languages;
mod outline;
mod query;
mod ranking;
mod render;
mod table;
mod terms;
#[cfg(test)]
mod tests;
mod tree;

use scraper::{ElementRef, Html};

use crate::error::{Error, Result};
use clean::Cleaner;
pub use terms::normalise;
use tree::{Kind, Node};

/// Unoptimised, the deepest tree that `clean` lets through overflows the 2 MiB of an ordinary thread.
const STACK_BYTES: usize = 16 << 20;

/// Which part of the page to convert.
#[derive(Debug, Default)]
pub struct Options<'a> {
    /// The article alone, without the site around it.
    pub main: bool,
    /// Only the passages that match, best first.
    pub query: Option<&'a str>,
    /// Only the headings.
    pub outline: bool,
}

/// A page of a site without the menus and margins that all its pages have.
pub struct SitePage(Vec<Node>);

fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        thread.spawn_scoped(scope, work).map_err(failed)?.join().map_err(|_| failed("the converter stopped"))
    })
}

/// Converts `html`, resolving its links against `base_url`.
pub fn convert(html: &str, base_url: &str, options: &Options) -> Result<String> {
    on_large_stack(|| convert_on_this_stack(html, base_url, options))
}

impl SitePage {
    /// `label` heads each passage that is found in it.
    pub fn new(html: &str, base_url: &str, label: &str) -> Result<Self> {
        on_large_stack(|| {
            let mut cleaner = Cleaner::new(base_url);
            (cleaner.keeps_links_within_page, cleaner.leaves_out) =
                (false, Box::new(article::is_site_furniture));
            let title = Node::new(Kind::Heading(0), vec![Node::text(label)]);
            Self([vec![title], cleaner.blocks(Html::parse_document(html).root_element())].concat())
        })
    }

    /// The passages of all pages that match, best first. Empty if there are none.
    pub fn search(pages: Vec<Self>, query: &str) -> Result<String> {
        let blocks: Vec<_> = pages.into_iter().flat_map(|page| page.0).collect();
        on_large_stack(move || render::markdown(&query::passages(&blocks, query)))
    }
}

fn convert_on_this_stack(html: &str, base_url: &str, options: &Options) -> String {
    let document = Html::parse_document(html);
    let page = document.root_element();
    let query = options.query.map(str::trim).filter(|query| !query.is_empty());
    let text = selection(page, base_url, query, options);
    match query.filter(|query| is_in_hidden_text(page, query)) {
        Some(_) => format!(
            "(The words are in text that the page hides. Click the control before \"(hidden text: …)\" to read it.)\n\n{text}"
        ),
        None => text,
    }
}

/// `js/serialize.js` keeps the text of what may be a folded panel in an attribute.
fn is_in_hidden_text(page: ElementRef, query: &str) -> bool {
    let texts = page.descendent_elements().filter_map(|element| element.attr("data-hidden-text"));
    let blocks: Vec<_> = texts.map(|text| Node::new(Kind::Paragraph, vec![Node::text(text)])).collect();
    !blocks.is_empty() && !query::passages(&blocks, query).is_empty()
}

fn selection(page: ElementRef, base_url: &str, query: Option<&str>, options: &Options) -> String {
    if options.main {
        return main_content(page, base_url, query, options.outline);
    }
    let blocks = match query {
        None => Cleaner::new(base_url).blocks(page),
        Some(query) => {
            let passages = passages(page, base_url, query);
            if passages.is_empty() {
                return format!("Nothing on the page matches {query:?}. Try fewer or other words.");
            }
            passages
        }
    };
    if options.outline { outline::of(&blocks) } else { render::markdown(&blocks) }
}

/// The note is part of the text, so that a saved or crawled page has it too.
fn main_content(page: ElementRef, base_url: &str, query: Option<&str>, outline: bool) -> String {
    let mut cleaner = Cleaner::new(base_url);
    cleaner.keeps_links_within_page = query.is_none();
    let article = article::extract(page, &cleaner);
    let note: Vec<_> = article.note().into_iter().collect();
    let mut blocks = article.blocks;
    if let Some(query) = query {
        blocks = query::passages(&blocks, query);
        if blocks.is_empty() {
            return format!("Nothing in the main content matches {query:?}. Try other words, or omit main.");
        }
    }
    blocks.splice(0..0, note.clone());
    if outline {
        // The offsets count the note, as the text that they lead into starts with it.
        return format!("{}\n{}", render::markdown(&note), outline::of(&blocks)).trim_start().into();
    }
    render::markdown(&blocks)
}

fn passages(page: ElementRef, base_url: &str, query: &str) -> Vec<Node> {
    let mut cleaner = Cleaner::new(base_url);
    // An excerpt should be short, and links into the page it came from are much of its size.
    cleaner.keeps_links_within_page = false;
    // Menus and tables of contents repeat the page's own words, so they count only as a last resort.
    cleaner.leaves_out = Box::new(article::is_navigation);
    let content = cleaner.blocks(page);
    cleaner.leaves_out = Box::new(|_| false);
    let tries: [&dyn Fn() -> Vec<Node>; 3] =
        [&|| query::literal(&content, query), &|| query::literal(&cleaner.blocks(page), query), &|| {
            ranking::passages(&content, query)
        }];
    tries.iter().map(|find| find()).find(|found| !found.is_empty()).unwrap_or_default()
}

fn failed(reason: impl std::fmt::Display) -> Error {
    Error::Internal(format!("Could not write the page as Markdown: {reason}. Read it with snapshot instead."))
}
