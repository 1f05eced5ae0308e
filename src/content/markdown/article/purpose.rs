//! What an element's tag, role, classes and id suggest that it is for.

use bitflags::bitflags;
use scraper::ElementRef;

use super::super::clean::is_one_of;

bitflags! {
    #[derive(Clone, Copy, Default, PartialEq)]
    pub struct Purpose: u32 {
        const NAVIGATION = 1;
        const HEADER = 1 << 1;
        const FOOTER = 1 << 2;
        const ASIDE = 1 << 3;
        const OVERLAY = 1 << 4;
        const CONTROL = 1 << 5;
        const SHARING = 1 << 6;
        const RELATED = 1 << 7;
        const PROMOTION = 1 << 8;
        const COMMENT = 1 << 9;
        const REVIEW = 1 << 10;
        const AUTHOR = 1 << 11;
        const METADATA = 1 << 12;
        const CAPTION = 1 << 13;
        const UNSEEN = 1 << 14;
        const THREAD = 1 << 15;
        const MAIN = 1 << 16;
        const ARTICLE = 1 << 17;
        const CODE = 1 << 18;
        const QUOTE = 1 << 19;
        const LIST = 1 << 20;
        const TABLE = 1 << 21;
        const HEADING = 1 << 22;
        const LINK = 1 << 23;
        const ITALIC = 1 << 24;
        const BODY = 1 << 25;
        const MARGIN = Self::NAVIGATION.bits() | Self::FOOTER.bits() | Self::ASIDE.bits();
        /// All from `NAVIGATION` to `UNSEEN`.
        const FURNITURE = (Self::UNSEEN.bits() << 1) - 1;
    }
}

const BODY_NAMES: &str =
    "richtext prose wysiwyg markdown entrycontent postcontent postbody articlecontent articlebody";

pub fn is_navigation(element: ElementRef) -> bool {
    element.value().name() == "nav" || element.attr("role") == Some("navigation")
}

pub fn is_site_furniture(element: ElementRef) -> bool {
    let roles = "search banner contentinfo complementary";
    is_navigation(element) || element.attr("role").is_some_and(|role| is_one_of(role, roles))
}

impl Purpose {
    /// What the tag and the role state.
    pub fn stated(element: ElementRef) -> Self {
        let of = |name| match name {
            "nav" | "navigation" | "search" | "menubar" => Self::NAVIGATION,
            "header" | "banner" => Self::HEADER,
            "footer" | "contentinfo" => Self::FOOTER,
            "aside" | "complementary" => Self::ASIDE,
            "dialog" | "alertdialog" | "tooltip" => Self::OVERLAY,
            "button" | "label" | "fieldset" => Self::CONTROL,
            "figcaption" => Self::CAPTION,
            "time" => Self::METADATA,
            "main" => Self::MAIN,
            "article" => Self::ARTICLE,
            "pre" | "code" => Self::CODE,
            "blockquote" => Self::QUOTE,
            "li" | "dl" => Self::LIST,
            "table" => Self::TABLE,
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "heading" => Self::HEADING,
            "a" if element.attr("href").is_some() => Self::LINK,
            "i" | "em" | "small" => Self::ITALIC,
            _ => Self::empty(),
        };
        of(element.value().name()) | element.attr("role").map_or(Self::empty(), of)
    }

    /// What the words in the classes and the id hint at.
    pub fn named(element: ElementRef) -> Self {
        // These say what a post is filed under, or what else its page has.
        let is_own = |name: &&str| {
            !["tag-", "category-", "has-", "with-", "no-"].iter().any(|start| name.starts_with(start))
                && !name.contains([':', '['])
        };
        // The id of an anchor, a section or a heading is made of its title.
        let is_titled = || {
            let mut opening = std::iter::once(element).chain(element.child_elements().take(2));
            opening.any(|one| Self::stated(one).contains(Self::HEADING) || one.value().name() == "dt")
        };
        let id = element.value().id().filter(|_| element.value().name() != "a" && !is_titled());
        let names = element.value().classes().chain(id).filter(is_own);
        let of_name =
            |name: String| name.split(' ').map(Self::of_word).collect::<Self>() | Self::of_name(&name);
        names.map(words).map(of_name).collect()
    }

    /// The names that publishing systems give to the text that an author wrote.
    fn of_name(words: &str) -> Self {
        let name = words.replace(' ', "");
        let is_body = BODY_NAMES.split(' ').any(|body| name.contains(body));
        if is_body { Self::BODY } else { Self::empty() }
    }

    fn of_word(word: &str) -> Self {
        match word.strip_suffix('s').unwrap_or(word) {
            "nav" | "navbar" | "navigation" | "menu" | "submenu" | "megamenu" | "breadcrumb"
            | "pagination" | "pager" | "toc" | "toolbar" | "skip" | "prev" | "next" => Self::NAVIGATION,
            "header" | "masthead" | "topbar" => Self::HEADER,
            "footer" | "copyright" | "signature" => Self::FOOTER,
            "sidebar" | "aside" | "rail" => Self::ASIDE,
            "cookie" | "consent" | "gdpr" | "popup" | "modal" | "dialog" | "drawer" | "tooltip"
            | "popover" | "dropdown" => Self::OVERLAY,
            "btn" | "button" | "form" | "filter" | "facet" | "sort" | "login" | "cart" | "action"
            | "control" | "respond" => Self::CONTROL,
            "share" | "sharing" | "social" | "follow" | "like" | "reaction" | "vote" => Self::SHARING,
            "related" | "recommended" | "recommendation" | "similar" | "trending" | "popular" | "recent"
            | "latest" | "upsell" | "teaser" | "excerpt" => Self::RELATED,
            "newsletter" | "subscribe" | "subscription" | "signup" | "promo" | "ad" | "advert"
            | "advertisement" | "sponsored" | "cta" | "donate" => Self::PROMOTION,
            "comment" | "commentlist" => Self::COMMENT,
            "review" | "testimonial" | "rating" => Self::REVIEW,
            "author" | "byline" | "bio" | "user" | "username" | "poster" | "profile" | "postprofile" => {
                Self::AUTHOR
            }
            "meta" | "date" | "time" | "timestamp" | "tag" | "stat" | "badge" => Self::METADATA,
            "caption" | "credit" | "gallery" | "slideshow" => Self::CAPTION,
            "sr" | "visually" | "visuallyhidden" => Self::UNSEEN,
            "forum" | "topic" | "discussion" | "question" | "answer" => Self::THREAD,
            _ => Self::empty(),
        }
    }
}

/// `shareBar`, `share-bar` and `share_bar` are all "share bar".
fn words(name: &str) -> String {
    let (mut words, mut follows_lower) = (String::new(), false);
    for letter in name.chars() {
        if follows_lower && letter.is_ascii_uppercase() {
            words.push(' ');
        }
        words.push(if letter.is_ascii_alphabetic() { letter.to_ascii_lowercase() } else { ' ' });
        follows_lower = letter.is_ascii_lowercase();
    }
    words
}
