//! Code blocks: their source, and the language that highlighters leave in their markup.

use scraper::ElementRef;

use super::clean::{flat_text, is_one_of};
use super::tree::{Kind, Node};

/// Longest first, where one is a prefix of another.
const LANGUAGE_PREFIXES: [&str; 5] =
    ["language-", "lang-", "highlight-source-", "highlight-text-", "highlight-"];
const NOT_LANGUAGES: &str = "default none text plain plaintext txt nohighlight container wrapper";
const WRAPPERS_SEARCHED: usize = 3;

pub fn block(pre: ElementRef) -> Node {
    let source = flat_text(pre).replace('\u{a0}', " ");
    let language = language(pre).unwrap_or_default();
    Node::new(Kind::Code { language }, vec![Node::text(source.trim_start_matches('\n').trim_end())])
}

fn language(pre: ElementRef) -> Option<String> {
    let inner = pre.child_elements().filter(|child| child.value().name() == "code");
    let wrappers = pre
        .ancestors()
        .filter_map(ElementRef::wrap)
        // A table that only holds the line numbers does not count as distance.
        .filter(|wrapper| !is_one_of(wrapper.value().name(), "td tr tbody table"))
        .take(WRAPPERS_SEARCHED)
        // On these, `lang-en` is the language of the prose.
        .take_while(|wrapper| !is_one_of(wrapper.value().name(), "html body main article"));
    inner.chain([pre]).chain(wrappers).find_map(declared_language)
}

fn declared_language(element: ElementRef) -> Option<String> {
    let attributes = ["data-lang", "data-language"].into_iter().filter_map(|name| element.attr(name));
    let classes = element.attr("class").unwrap_or_default();
    let prefixed = classes
        .split_ascii_whitespace()
        .filter_map(|class| LANGUAGE_PREFIXES.iter().find_map(|prefix| class.strip_prefix(prefix)));
    // MDN writes `brush: js`, and rustdoc a bare `rust`.
    let brush = classes.split_once("brush:").and_then(|(_, rest)| rest.trim_start().split([' ', ';']).next());
    let rustdoc = is_one_of("rust", classes).then_some("rust");
    attributes.chain(prefixed).chain(brush).chain(rustdoc).map(str::to_ascii_lowercase).find(|name| {
        (1..=24).contains(&name.len())
            && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "+#-_.".contains(letter))
            && !is_one_of(name, NOT_LANGUAGES)
    })
}
