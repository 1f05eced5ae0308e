//! Asks `dom_smoothie` which elements make up the article.
//!
//! Its own output is not used, because it drops code languages and much of a reference page.

use dom_smoothie::Readability;
use scraper::{ElementRef, Html};

use super::super::clean::{flat_text, is_unread};
use super::tag;

/// The time that `dom_smoothie` takes grows steeply with depth.
const MAX_SCORED_DEPTH: usize = 32;
const INDEX_ATTRIBUTE: &str = "data-index";

/// In document order. What is `left_out` has no say.
pub fn kept<'a>(page: ElementRef<'a>, left_out: &dyn Fn(ElementRef) -> bool) -> Vec<ElementRef<'a>> {
    let mut outline = Outline { html: String::new(), elements: Vec::new(), left_out };
    outline.push(page, 0);
    let extracted =
        Readability::new(outline.html, None, None).ok().and_then(|mut reader| reader.parse().ok());
    let extracted = Html::parse_fragment(extracted.as_ref().map_or("", |article| &article.content));
    let mut kept: Vec<usize> = (extracted.root_element().descendent_elements())
        .filter_map(|element| element.attr(INDEX_ATTRIBUTE)?.parse().ok())
        .collect();
    kept.sort_unstable();
    kept.into_iter().filter_map(|index| outline.elements.get(index).copied()).collect()
}

/// A shallow copy of the page in which every element carries its index in `elements`.
struct Outline<'a, 'b> {
    left_out: &'b dyn Fn(ElementRef) -> bool,
    html: String,
    elements: Vec<ElementRef<'a>>,
}

impl<'a> Outline<'a, '_> {
    fn push(&mut self, element: ElementRef<'a>, depth: usize) {
        if is_unread(element) || (self.left_out)(element) {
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
