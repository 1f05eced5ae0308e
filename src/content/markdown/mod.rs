//! HTML to Markdown for a reader that pays by the token.
//!
//! `clean` reduces the page to a small `tree`, `query` prunes that tree, and `render` and `inline`
//! write it out.

mod article;
mod clean;
mod code;
mod inline;
mod query;
mod render;
mod table;
#[cfg(test)]
mod tests;
mod tree;

use scraper::{ElementRef, Html};

use crate::error::{Error, Result};
use clean::Cleaner;
use tree::Node;

/// Unoptimised, the deepest tree that `clean` lets through overflows the 2 MiB of an ordinary thread.
const STACK_BYTES: usize = 16 << 20;

/// Which part of the page to convert.
#[derive(Debug, Default)]
pub struct Options<'a> {
    /// The article alone, without the site around it.
    pub main: bool,
    /// Only the passages that match, best first.
    pub query: Option<&'a str>,
}

/// Converts `html`, resolving its links against `base_url`.
pub fn convert(html: &str, base_url: &str, options: &Options) -> Result<String> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        let work = thread.spawn_scoped(scope, || convert_on_this_stack(html, base_url, options));
        work.map_err(failed)?.join().map_err(|_| failed("the converter stopped"))
    })
}

fn convert_on_this_stack(html: &str, base_url: &str, options: &Options) -> String {
    let document = Html::parse_document(html);
    let page = document.root_element();
    let blocks = match options.query.map(str::trim).filter(|query| !query.is_empty()) {
        None if options.main => article::blocks(page, Cleaner::new(base_url)),
        None => Cleaner::new(base_url).blocks(page),
        Some(query) => {
            let passages = passages(page, base_url, query, options.main);
            if passages.is_empty() {
                let place = if options.main { "in the main content" } else { "on the page" };
                return format!("Nothing {place} matches {query:?}. Try fewer or other words.");
            }
            passages
        }
    };
    render::markdown(&blocks)
}

fn passages(page: ElementRef, base_url: &str, query: &str, main: bool) -> Vec<Node> {
    let mut cleaner = Cleaner::new(base_url);
    // An excerpt should be short, and links into the page it came from are much of its size.
    cleaner.keeps_links_within_page = false;
    if main {
        return query::passages(&article::blocks(page, cleaner), query);
    }
    // Menus and tables of contents repeat the page's own words, so they count only as a last resort.
    cleaner.leaves_out = Box::new(article::is_navigation);
    let passages = query::passages(&cleaner.blocks(page), query);
    if !passages.is_empty() {
        return passages;
    }
    cleaner.leaves_out = Box::new(|_| false);
    query::passages(&cleaner.blocks(page), query)
}

fn failed(reason: impl std::fmt::Display) -> Error {
    Error::Refused(format!("Could not write the page as Markdown: {reason}. Read it with snapshot instead."))
}
