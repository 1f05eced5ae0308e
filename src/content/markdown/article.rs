//! Finds the article in a page.
//!
//! `dom_smoothie` only says where the article is. Its own output is not used, because it drops code
//! languages and much of a reference page.

use std::collections::HashSet;

use dom_smoothie::Readability;
use scraper::{ElementRef, Html};

use super::clean::{Cleaner, flat_text, heading_level, is_one_of, is_unread};
use super::tree::{Kind, Node};

/// The time that `dom_smoothie` takes grows steeply with depth.
const MAX_SCORED_DEPTH: usize = 32;
const INDEX_ATTRIBUTE: &str = "data-index";

struct Article<'a> {
    root: ElementRef<'a>,
    /// Children of the root that are not part of the article.
    outside: Vec<ElementRef<'a>>,
}

/// The article's blocks, or the whole page's if it has no article.
pub fn blocks(page: ElementRef, mut cleaner: Cleaner) -> Vec<Node> {
    let Article { root, outside } = landmark(page)
        .map(|root| Article { root, outside: Vec::new() })
        .or_else(|| best_scored(page))
        .unwrap_or(Article { root: page, outside: Vec::new() });
    let outside: HashSet<_> = outside.iter().map(|element| element.id()).collect();
    cleaner.leaves_out =
        Box::new(move |element| is_site_furniture(element) || outside.contains(&element.id()));

    let mut blocks = cleaner.blocks(root);
    if !blocks.iter().any(|block| block.kind == Kind::Heading(1)) {
        let before = page.descendent_elements().take_while(|element| *element != root);
        let title = before.filter(|element| tag(*element) == "h1").last();
        blocks.splice(0..0, title.map(|title| cleaner.blocks(title)).unwrap_or_default());
    }
    if blocks.is_empty() {
        cleaner.leaves_out = Box::new(|_| false);
        return cleaner.blocks(page);
    }
    blocks
}

fn tag<'a>(element: ElementRef<'a>) -> &'a str {
    element.value().name()
}

pub fn is_navigation(element: ElementRef) -> bool {
    tag(element) == "nav" || element.attr("role") == Some("navigation")
}

fn is_site_furniture(element: ElementRef) -> bool {
    let roles = "search banner contentinfo complementary";
    is_navigation(element) || element.attr("role").is_some_and(|role| is_one_of(role, roles))
}

fn text_size(element: ElementRef) -> usize {
    flat_text(element).split_whitespace().map(str::len).sum()
}

/// The elements under `root` that are `wanted` and not inside another such.
fn outermost<'a>(root: ElementRef<'a>, wanted: impl Fn(ElementRef) -> bool) -> Vec<ElementRef<'a>> {
    let mut found = Vec::new();
    let mut pending: Vec<_> = root.child_elements().collect();
    while let Some(element) = pending.pop() {
        if wanted(element) {
            found.push(element);
        } else {
            pending.extend(element.child_elements());
        }
    }
    found
}

fn landmark(page: ElementRef) -> Option<ElementRef> {
    let mains = outermost(page, |element| tag(element) == "main" || element.attr("role") == Some("main"));
    let main = mains.into_iter().max_by_key(|main| text_size(*main)).filter(|main| text_size(*main) > 0);
    let scope = main.unwrap_or(page);
    // A lone article that is a small part of its surroundings is a teaser.
    let least_size = text_size(scope) / if main.is_some() { 2 } else { 5 };
    match outermost(scope, |element| tag(element) == "article").as_slice() {
        [article] if text_size(*article) > least_size => Some(*article),
        _ => main,
    }
}

fn best_scored(page: ElementRef) -> Option<Article> {
    let mut outline = Outline::default();
    outline.push(page, 0);
    let extracted = Readability::new(outline.html, None, None).ok()?.parse().ok()?;
    let extracted = Html::parse_fragment(&extracted.content);
    let mut kept: Vec<usize> = (extracted.root_element().descendent_elements())
        .filter_map(|element| element.attr(INDEX_ATTRIBUTE)?.parse().ok())
        .collect();
    kept.sort_unstable();

    let first = lineage(*outline.elements.get(*kept.first()?)?);
    let last = lineage(*outline.elements.get(*kept.last()?)?);
    let shared = first.iter().zip(&last).take_while(|(left, right)| left == right).count();
    if let Some(section) = first.iter().take(shared).find(|ancestor| is_one_section_of_many(**ancestor)) {
        let root = section.parent().and_then(ElementRef::wrap)?;
        return Some(Article {
            root,
            outside: root.child_elements().filter(|child| is_margin(*child)).collect(),
        });
    }

    let root = *first.get(shared.checked_sub(1)?)?;
    let children: Vec<_> = root.child_elements().collect();
    let position = |line: &[ElementRef]| children.iter().position(|child| Some(child) == line.get(shared));
    let span = position(&first).unwrap_or(0)..=position(&last).unwrap_or(children.len());
    let is_outside = |(index, child): &(usize, ElementRef)| {
        is_margin(*child) || !span.contains(index) && is_one_of(tag(*child), "div form")
    };
    let outside = children.iter().copied().enumerate().filter(is_outside).map(|(_, child)| child).collect();
    Some(Article { root, outside })
}

fn is_margin(element: ElementRef) -> bool {
    is_one_of(tag(element), "aside footer")
}

/// The element's ancestors from the top down, then itself.
fn lineage(element: ElementRef) -> Vec<ElementRef> {
    let mut line: Vec<_> = element.ancestors().filter_map(ElementRef::wrap).collect();
    line.reverse();
    line.push(element);
    line
}

/// Scoring picks the wordiest section of a reference page, though its siblings belong just as much.
fn is_one_section_of_many(element: ElementRef) -> bool {
    let is_titled = |section: ElementRef| {
        section.child_elements().any(|child| heading_level(tag(child)).is_some() || tag(child) == "dt")
    };
    let is_alike =
        |other: ElementRef| tag(other) == tag(element) && other.attr("class") == element.attr("class");
    let has_kind = tag(element) != "div" || element.attr("class").is_some();
    let mut siblings = element.prev_siblings().chain(element.next_siblings()).filter_map(ElementRef::wrap);
    has_kind && is_titled(element) && siblings.any(|sibling| is_alike(sibling) && is_titled(sibling))
}

/// A shallow copy of the page in which every element carries its index in `elements`.
#[derive(Default)]
struct Outline<'a> {
    html: String,
    elements: Vec<ElementRef<'a>>,
}

impl<'a> Outline<'a> {
    fn push(&mut self, element: ElementRef<'a>, depth: usize) {
        if is_unread(element) {
            return;
        }
        self.html.push_str(&format!("<{} {INDEX_ATTRIBUTE}={}", tag(element), self.elements.len()));
        self.elements.push(element);
        for name in ["class", "id", "role", "href"] {
            if let Some(value) = element.attr(name) {
                self.html.extend([" ", name, "=\"", &value.replace('"', ""), "\""]);
            }
        }
        self.html.push('>');
        if depth >= MAX_SCORED_DEPTH {
            self.push_text(&flat_text(element));
        } else {
            for child in element.children() {
                match ElementRef::wrap(child) {
                    Some(child) => self.push(child, depth + 1),
                    None => self.push_text(child.value().as_text().map_or("", |text| text)),
                }
            }
        }
        // The parser reads `</br>` as a second break.
        if tag(element) != "br" {
            self.html.extend(["</", tag(element), ">"]);
        }
    }

    fn push_text(&mut self, text: &str) {
        self.html.push_str(&text.replace('<', "&lt;"));
    }
}
