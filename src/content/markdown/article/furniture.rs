//! The parts of a page that are about the site, and not the article.

use scraper::ElementRef;

use super::super::clean::is_one_of;
use super::tag;

const FEW_ELEMENTS: usize = 12;
/// Words in a class or an id.
const AROUND_ANY_TEXT: &str = "share shares sharing sharedaddy sharethis addthis social related recommended recommendations \
    recirculation recirc outbrain taboola newsletter subscribe subscription signup promo ad ads advert advertisement \
    advertising sponsored breadcrumb breadcrumbs sidebar trending popular cookie cookies consent popup modal paywall \
    donate donation cta yarpp";
const AROUND_AN_ARTICLE: &str = "comment comments disqus respond byline author authors bio dateline timestamp date meta \
    caption credit credits tags footer pagination teaser copyright disclaimer gallery slideshow carousel toolbar \
    readmore rating menu nav tooltip popover hovercard video player";

pub fn is_navigation(element: ElementRef) -> bool {
    tag(element) == "nav" || element.attr("role") == Some("navigation")
}

pub fn is_site_furniture(element: ElementRef) -> bool {
    let roles = "search banner contentinfo complementary";
    is_navigation(element) || element.attr("role").is_some_and(|role| is_one_of(role, roles))
}

/// Whether the element's classes or its id have one of `words`, however those are joined.
pub fn is_called(element: ElementRef, words: &str) -> bool {
    let names = element.value().classes().chain(element.value().id());
    // These say what the article is filed under, or what its page also has.
    let is_post = element.value().classes().any(|class| class == "hentry" || class.starts_with("type-"));
    let is_own = |name: &&str| {
        !is_post && !["tag-", "category-", "has-", "with-", "no-"].iter().any(|start| name.starts_with(start))
    };
    names.filter(is_own).any(|name| {
        let spaced: String = name
            .chars()
            .scan(false, |was_lower, letter| {
                let starts_word =
                    std::mem::replace(was_lower, letter.is_lowercase()) && letter.is_uppercase();
                Some(starts_word.then_some(' ').into_iter().chain(letter.to_lowercase()))
            })
            .flatten()
            .collect();
        spaced
            .split(|letter: char| !letter.is_alphabetic())
            .any(|word| !word.is_empty() && is_one_of(word, words))
    })
}

/// A section's id is made of its heading, and a highlighted token's class says what the token is.
fn has_telling_name(element: ElementRef) -> bool {
    let is_in_code = || {
        element.ancestors().filter_map(ElementRef::wrap).take(4).any(|one| is_one_of(tag(one), "pre code"))
    };
    !is_one_of(tag(element), "html body main h1 h2 h3 h4 h5 h6 dt dl pre code a td th tr table")
        && !is_in_code()
}

/// Left out of reference pages and threads too. Only classes count there, since ids are made of headings.
pub fn is_clutter(element: ElementRef) -> bool {
    is_site_furniture(element)
        || has_telling_name(element) && element.value().id().is_none() && is_called(element, AROUND_ANY_TEXT)
}

pub fn is_beside_article(element: ElementRef) -> bool {
    is_site_furniture(element)
        || is_one_of(tag(element), "aside footer figcaption button")
        || has_telling_name(element)
            && (is_called(element, AROUND_ANY_TEXT) || is_called(element, AROUND_AN_ARTICLE))
            && !quotes_a_post(element)
        || is_caption(element)
        || tag(element) == "article"
            && element.ancestors().filter_map(ElementRef::wrap).any(|outer| tag(outer) == "article")
}

fn quotes_a_post(element: ElementRef) -> bool {
    is_called(element, "embed") && element.child_elements().any(|child| tag(child) == "blockquote")
}

/// What stands beside a picture, in a wrapper that is called after that.
fn is_caption(element: ElementRef) -> bool {
    let has_picture =
        |one: ElementRef| one.descendent_elements().take(FEW_ELEMENTS).any(|inner| tag(inner) == "img");
    let is_frame = |parent: ElementRef| {
        parent.descendent_elements().nth(FEW_ELEMENTS).is_none()
            && (tag(parent) == "figure" || is_called(parent, "image img photo picture"))
            && has_picture(parent)
    };
    is_one_of(tag(element), "p div span small cite")
        && element.parent().and_then(ElementRef::wrap).is_some_and(is_frame)
        && !has_picture(element)
}
