//! Reduces parsed HTML to the tree: wrappers dissolve, and what a reader would not miss is dropped.

use scraper::ElementRef;
use url::Url;

use super::tree::{Kind, Node, into_blocks, into_inline, plain_text, unwrap_where};
use super::{code, table};

/// Every later step recurses over the tree, and a stack overflow cannot be caught.
const MAX_DEPTH: usize = 256;

const UNREAD_TAGS: &[&str] =
    &["script", "style", "template", "noscript", "head", "title", "desc", "datalist", "rp", "annotation"];
#[rustfmt::skip]
const BLOCK_TAGS: &[&str] = &[
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "dialog",
    "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5",
    "h6", "header", "hgroup", "hr", "iframe", "legend", "li", "main", "menu", "nav", "ol", "p", "pre",
    "search", "section", "summary", "table", "td", "th", "tr", "ul",
];
const PERMALINK_SIGNS: &str = "¶§#🔗⚓\u{200b}\u{fe0f} ";

/// Whether `word` is one of the space-separated `words`.
pub fn is_one_of(word: &str, words: &str) -> bool {
    words.split(' ').any(|candidate| candidate == word)
}

pub fn is_block(element: ElementRef) -> bool {
    BLOCK_TAGS.contains(&element.value().name())
}

/// Whether the element's text is not part of what the page says.
pub fn is_unread(element: ElementRef) -> bool {
    UNREAD_TAGS.contains(&element.value().name())
}

/// The text under `root`, with a line for each block. It does not recurse, so any depth is safe.
pub fn flat_text(root: ElementRef) -> String {
    enum Step<N> {
        Enter(N),
        EndLine,
    }
    let mut text = String::new();
    let mut steps: Vec<_> = root.children().rev().map(Step::Enter).collect();
    while let Some(step) = steps.pop() {
        let node = match step {
            Step::Enter(node) => node,
            Step::EndLine => {
                if !text.is_empty() && !text.ends_with('\n') {
                    text.push('\n');
                }
                continue;
            }
        };
        match ElementRef::wrap(node) {
            None => text.push_str(node.value().as_text().map_or("", |own| own)),
            Some(element) if is_unread(element) => {}
            Some(element) if element.value().name() == "br" => text.push('\n'),
            Some(element) => {
                let line_end = || is_block(element).then_some(Step::EndLine);
                steps.extend(line_end());
                steps.extend(node.children().rev().map(Step::Enter));
                steps.extend(line_end());
            }
        }
    }
    text
}

pub struct Cleaner {
    base: Option<Url>,
    pub keeps_links_within_page: bool,
    pub leaves_out: Box<dyn Fn(ElementRef) -> bool>,
}

impl Cleaner {
    pub fn new(base_url: &str) -> Self {
        Self {
            base: Url::parse(base_url).ok(),
            keeps_links_within_page: true,
            leaves_out: Box::new(|_| false),
        }
    }

    pub fn blocks(&self, root: ElementRef) -> Vec<Node> {
        into_blocks(self.element(root, 0))
    }

    pub fn children(&self, parent: ElementRef, depth: usize) -> Vec<Node> {
        if depth >= MAX_DEPTH {
            return vec![Node::text(flat_text(parent))];
        }
        let mut nodes = Vec::new();
        for child in parent.children() {
            if let Some(element) = ElementRef::wrap(child) {
                nodes.extend(self.element(element, depth + 1));
            } else if let Some(text) = child.value().as_text() {
                nodes.push(Node::text(text.replace('\u{a0}', " ")));
            }
        }
        nodes
    }

    fn element(&self, element: ElementRef, depth: usize) -> Vec<Node> {
        if is_unread(element) || (self.leaves_out)(element) {
            return Vec::new();
        }
        match element.value().name() {
            "pre" => vec![code::block(element)],
            "table" if depth < MAX_DEPTH => table::blocks(self, element, depth),
            _ => self.shape(element, self.children(element, depth)),
        }
    }

    /// Kept apart from `element` so that its many locals are not on the stack at every level.
    fn shape(&self, element: ElementRef, children: Vec<Node>) -> Vec<Node> {
        let block = |kind, children| vec![Node::new(kind, children)];
        match element.value().name() {
            "br" => vec![Node::leaf(Kind::Break)],
            "hr" => vec![Node::leaf(Kind::Rule)],
            "img" => self.image(element).into_iter().collect(),
            "input" => checkbox(element).into_iter().collect(),
            "a" => self.link(element, children),
            "b" | "strong" => styled(Kind::Strong, children),
            "i" | "em" => styled(Kind::Emphasis, children),
            "s" | "del" | "strike" => styled(Kind::Strike, children),
            "code" | "kbd" | "samp" | "tt" => inline_code(children),
            // Their boxes, not spaces in the source, keep these apart on the screen.
            "button" | "option" | "textarea" => {
                [vec![Node::text(" ")], children, vec![Node::text(" ")]].concat()
            }
            "blockquote" => block(Kind::Quote, into_blocks(children)),
            "ul" | "ol" | "menu" => block(Kind::List, items(element, children)),
            "li" => block(Kind::Item { marker: item_marker(element) }, into_blocks(children)),
            "dl" => definitions(children),
            "dt" => block(Kind::Term, self.title(children)),
            "dd" => block(Kind::Meaning, into_blocks(children)),
            name => match heading_level(name) {
                Some(level) => block(Kind::Heading(level), self.title(children)),
                // The empty paragraph ends the line even where the block itself is empty.
                None if is_block(element) => {
                    std::iter::once(Node::leaf(Kind::Paragraph)).chain(into_blocks(children)).collect()
                }
                None => children,
            },
        }
    }

    /// A heading or term stands out already, and its link to itself leads nowhere new.
    fn title(&self, children: Vec<Node>) -> Vec<Node> {
        unwrap_where(into_inline(children), &|kind| match kind {
            Kind::Link(url) => self.is_within_page(url),
            _ => matches!(kind, Kind::Strong | Kind::Emphasis),
        })
    }

    fn link(&self, element: ElementRef, children: Vec<Node>) -> Vec<Node> {
        let Some(url) = self.address(element, "href") else { return children };
        let within_page = self.is_within_page(&url);
        let is_sign = || plain_text(&children).chars().all(|sign| PERMALINK_SIGNS.contains(sign));
        if (within_page || url.contains('#') && !children.iter().all(Node::is_blank))
            && !has_image(&children)
            && is_sign()
        {
            return Vec::new();
        }
        if within_page && !self.keeps_links_within_page {
            return children;
        }
        if children.iter().all(Node::is_blank) {
            let label = element.attr("aria-label").or(element.attr("title"));
            return label.map_or(children, |label| vec![Node::new(Kind::Link(url), vec![Node::text(label)])]);
        }
        if children.iter().all(Node::is_inline) {
            return vec![Node::new(Kind::Link(url), children)];
        }
        link_around_blocks(url, into_blocks(children))
    }

    fn image(&self, element: ElementRef) -> Option<Node> {
        let alt = element.attr("alt").map(str::trim);
        match (self.address(element, "src"), alt) {
            // An empty `alt` is how a page marks decoration.
            (_, Some("")) => None,
            (Some(url), _) => Some(Node::leaf(Kind::Image { url, alt: alt.unwrap_or_default().to_owned() })),
            (None, _) => alt.map(Node::text),
        }
    }

    /// The attribute as an absolute URL, unless it is a payload that a reader cannot follow.
    fn address(&self, element: ElementRef, attribute: &str) -> Option<String> {
        let written = element.attr(attribute)?.trim();
        if written.is_empty() {
            return None;
        }
        match Url::options().base_url(self.base.as_ref()).parse(written) {
            Ok(url) if is_one_of(url.scheme(), "javascript data blob") => None,
            Ok(url) => Some(url.into()),
            Err(_) => Some(written.to_owned()),
        }
    }

    fn is_within_page(&self, url: &str) -> bool {
        let Some((page, fragment)) = url.split_once('#') else { return false };
        // Single-page applications keep their routes in the fragment.
        let is_route = fragment.starts_with(['/', '!']);
        let base = self.base.as_ref().and_then(|base| base.as_str().split('#').next());
        !is_route && (page.is_empty() || Some(page) == base)
    }
}

pub fn heading_level(tag: &str) -> Option<u8> {
    tag.strip_prefix('h')?.parse().ok().filter(|level| (1..=6).contains(level))
}

fn has_image(nodes: &[Node]) -> bool {
    nodes.iter().any(|node| matches!(node.kind, Kind::Image { .. }) || has_image(&node.children))
}

/// A Markdown link cannot span blocks, so a card's link goes on its heading, or else its first text.
fn link_around_blocks(url: String, mut blocks: Vec<Node>) -> Vec<Node> {
    let heading = blocks.iter().position(|block| matches!(block.kind, Kind::Heading(_)));
    let paragraph = || blocks.iter().position(|block| block.kind == Kind::Paragraph);
    match heading.or_else(paragraph).and_then(|index| blocks.get_mut(index)) {
        Some(block) => block.children = vec![Node::new(Kind::Link(url), std::mem::take(&mut block.children))],
        None => blocks.push(Node::new(Kind::Link(url.clone()), vec![Node::text(url)])),
    }
    blocks
}

fn styled(style: Kind, children: Vec<Node>) -> Vec<Node> {
    if !children.iter().all(Node::is_inline) || children.iter().all(Node::is_blank) {
        return children;
    }
    let children = unwrap_where(children, &|kind| *kind == style);
    vec![Node::new(style, children)]
}

fn inline_code(children: Vec<Node>) -> Vec<Node> {
    if !children.iter().all(Node::is_inline) || children.iter().all(Node::is_blank) {
        return children;
    }
    let code = Node::new(Kind::InlineCode, vec![Node::text(plain_text(&children))]);
    match children.as_slice() {
        [Node { kind: link @ Kind::Link(_), .. }] => vec![Node::new(link.clone(), vec![code])],
        _ => vec![code],
    }
}

fn checkbox(input: ElementRef) -> Option<Node> {
    let mark = if input.attr("checked").is_some() { "[x] " } else { "[ ] " };
    input.attr("type")?.eq_ignore_ascii_case("checkbox").then(|| Node::text(mark))
}

pub fn number(element: ElementRef, attribute: &str) -> Option<i64> {
    element.attr(attribute)?.trim().parse().ok()
}

/// The item's own number if it has one. `items` numbers the rest.
fn item_marker(item: ElementRef) -> String {
    number(item, "value").map_or_else(|| "-".to_owned(), |value| format!("{value}."))
}

/// `kind` is a list's `type`. Text refers to an item by its letter or its Roman numeral.
fn numeral(number: i64, kind: Option<&str>) -> String {
    const ROMAN: [(i64, &str); 9] =
        [(100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")];
    let (mut text, mut rest) = (String::new(), number);
    match kind {
        Some("a" | "A") if number > 0 => {
            while rest > 0 {
                text.insert(0, char::from(b'a' + ((rest - 1) % 26) as u8));
                rest = (rest - 1) / 26;
            }
        }
        Some("i" | "I") if (1..400).contains(&number) => {
            for (value, letters) in ROMAN {
                text += &letters.repeat((rest / value) as usize);
                rest %= value;
            }
        }
        _ => return number.to_string(),
    }
    if matches!(kind, Some("A" | "I")) { text.to_uppercase() } else { text }
}

fn items(list: ElementRef, children: Vec<Node>) -> Vec<Node> {
    let is_item = |node: &Node| matches!(node.kind, Kind::Item { .. });
    let count = children.iter().filter(|child| is_item(child)).count() as i64;
    let (first, step) = if list.attr("reversed").is_some() { (count, -1) } else { (1, 1) };
    let mut next = number(list, "start").unwrap_or(first);

    let mut items: Vec<Node> = Vec::new();
    for run in children.chunk_by(|left, right| !is_item(left) && !is_item(right)) {
        let (own_number, blocks) = match run {
            [Node { kind: Kind::Item { marker }, children }] => {
                (marker.trim_end_matches('.').parse().ok(), children.clone())
            }
            // Pages often put a sublist after its item rather than inside it.
            stray => match (items.last_mut(), into_blocks(stray.to_vec())) {
                (_, blocks) if blocks.is_empty() => continue,
                (Some(previous), blocks) => {
                    previous.children.extend(blocks);
                    continue;
                }
                (None, blocks) => (None, blocks),
            },
        };
        let number = own_number.unwrap_or(next);
        next = number.saturating_add(step);
        let marker = if list.value().name() == "ol" {
            format!("{}.", numeral(number, list.attr("type")))
        } else {
            "-".to_owned()
        };
        items.push(Node::new(Kind::Item { marker }, blocks));
    }
    into_blocks(items)
}

/// One block for each group of terms and their meanings, so that a query can pick one.
fn definitions(children: Vec<Node>) -> Vec<Node> {
    let mut groups: Vec<Node> = Vec::new();
    for part in into_blocks(children) {
        let starts_group = |group: &Node| {
            part.kind == Kind::Term && group.children.last().is_some_and(|last| last.kind != Kind::Term)
        };
        match groups.last_mut() {
            Some(group) if !starts_group(group) => group.children.push(part),
            _ => groups.push(Node::new(Kind::Definition, vec![part])),
        }
    }
    groups
}
