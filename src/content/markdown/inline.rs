//! Writes text, links and emphasis as Markdown. Prose gets no escapes, which a model does not need.

use std::borrow::Cow;

use super::tree::{Kind, Node};
use crate::content::address::readable;

/// A line break where Markdown allows none.
const LINE_BREAK_ENTITY: &str = "&#10;";

/// `nodes` with `line_break` for each break. The ends are not trimmed.
pub fn markdown(nodes: &[Node], line_break: char) -> String {
    let mut writer = Writer { out: String::new(), line_break };
    writer.nodes(nodes.iter());
    writer.out
}

struct Writer {
    out: String,
    line_break: char,
}

impl Writer {
    fn nodes<'a>(&mut self, nodes: impl Iterator<Item = &'a Node>) {
        let is_empty = |node: &Node| matches!(&node.kind, Kind::Text(text) if text.is_empty());
        let mut nodes = nodes.filter(|node| !is_empty(node)).peekable();
        while let Some(node) = nodes.next() {
            // Neighbours of one style are joined, since the marks between them would run together.
            let mut run = || -> Vec<&Node> {
                let alike = std::iter::from_fn(|| nodes.next_if(|next| next.kind == node.kind));
                std::iter::once(node).chain(alike).flat_map(|node| &node.children).collect()
            };
            match &node.kind {
                Kind::Text(text) => self.text(text),
                Kind::Break => self.white_space(self.line_break),
                Kind::Image { url, alt } => {
                    self.out.extend(["![", &on_one_line(alt), "](", &destination(&readable(url)), ")"]);
                }
                Kind::Link(url) => self.link(url, &node.children),
                Kind::Strong => self.styled("**", &run()),
                Kind::Emphasis => self.styled("*", &run()),
                Kind::Strike => self.styled("~~", &run()),
                Kind::InlineCode => self.code(&run().into_iter().filter_map(text_of).collect::<String>()),
                _ => self.out.push_str(&self.apart(&node.children.iter().collect::<Vec<_>>())),
            }
        }
    }

    /// The Markdown of `nodes` alone, for what goes between marks.
    fn apart(&self, nodes: &[&Node]) -> String {
        let mut inner = Self { out: String::new(), line_break: self.line_break };
        inner.nodes(nodes.iter().copied());
        inner.out
    }

    fn text(&mut self, text: &str) {
        for (index, word) in text.split(|c: char| c.is_ascii_whitespace()).enumerate() {
            if index > 0 {
                self.white_space(' ');
            }
            self.out.push_str(word);
        }
    }

    /// Spaces collapse to one, and line breaks to one blank line.
    fn white_space(&mut self, c: char) {
        let is_repeat = c == ' ' && self.out.ends_with(' ') || c == '\n' && self.out.ends_with("\n\n");
        if !is_repeat {
            self.out.push(c);
        }
    }

    /// A mark counts only next to a word, so white space moves outside it.
    fn styled(&mut self, mark: &str, children: &[&Node]) {
        let inner = self.apart(children);
        let (before, rest) = inner.split_at(inner.len() - inner.trim_start().len());
        let (words, after) = rest.split_at(rest.trim_end().len());
        before.chars().for_each(|c| self.white_space(c));
        if !words.is_empty() {
            self.out.extend([mark, words, mark, after]);
        }
    }

    fn code(&mut self, source: &str) {
        let source = source.trim_ascii().replace('\r', " ");
        if source.is_empty() {
            return;
        }
        let runs = || source.split(|c| c != '`').map(str::len);
        let (length, padding) = if source.starts_with('`') || source.ends_with('`') {
            (runs().max().unwrap_or(0) + 1, " ")
        } else {
            ((1..).find(|length| runs().all(|run| run != *length)).unwrap_or(1), "")
        };
        let mark = "`".repeat(length);
        self.out.extend([&mark, padding, &source, padding, &mark]);
    }

    fn link(&mut self, url: &str, children: &[Node]) {
        // Links cannot nest, so this one ends where another begins.
        let (own, rest) = children.split_at(children.iter().position(has_link).unwrap_or(children.len()));
        let shown = readable(url);
        if is_spelled_out(url, own) || is_spelled_out(&shown, own) {
            self.out.extend(["<", &shown, ">"]);
        } else {
            let label = markdown(own, self.line_break);
            self.out.extend(["[", &on_one_line(&label), "](", &destination(&shown), ")"]);
        }
        self.nodes(rest.iter());
    }
}

fn text_of(node: &Node) -> Option<&str> {
    if let Kind::Text(text) = &node.kind { Some(text) } else { None }
}

fn has_link(node: &Node) -> bool {
    matches!(node.kind, Kind::Link(_)) || node.children.iter().any(has_link)
}

/// Whether the label is the address itself, and one that may stand between `<` and `>`.
fn is_spelled_out(url: &str, label: &[Node]) -> bool {
    label.iter().try_fold(url, |rest, node| rest.strip_prefix(text_of(node)?)) == Some("")
        && !url.contains(|c: char| c.is_ascii_control() || " &<>".contains(c))
        && url::Url::parse(url).is_ok_and(|url| url.scheme().len() > 1)
}

fn on_one_line(text: &str) -> Cow<'_, str> {
    if !text.contains(['\r', '\n']) {
        return text.into();
    }
    text.replace("\r\n", "\n").replace(['\r', '\n'], LINE_BREAK_ENTITY).into()
}

fn destination(url: &str) -> Cow<'_, str> {
    let url = on_one_line(url);
    if url.starts_with('<') || url.bytes().any(|byte| byte == b' ' || byte.is_ascii_control()) {
        return format!("<{url}>").into();
    }
    url
}
