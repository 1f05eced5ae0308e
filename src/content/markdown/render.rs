//! Writes the blocks of the tree as Markdown.

use super::inline;
use super::tree::{Kind, Node};

pub fn markdown(blocks: &[Node]) -> String {
    let mut out = String::new();
    let mut follows_line = false;
    for node in blocks {
        let text = block(node);
        // These follow each other without a blank line.
        let is_line = matches!(node.kind, Kind::Item { .. } | Kind::Term | Kind::Meaning | Kind::Row { .. });
        if !out.is_empty() && !text.is_empty() {
            out.push_str(if follows_line && is_line { "\n" } else { "\n\n" });
        }
        out.push_str(&text);
        follows_line = is_line;
    }
    out
}

fn block(node: &Node) -> String {
    let children = &node.children;
    match &node.kind {
        Kind::Paragraph | Kind::Cell => paragraph(children),
        Kind::Heading(level) => {
            let heading =
                ["#".repeat(usize::from(*level)), inline::markdown(children, ' ').trim_ascii().into()];
            heading.join(" ").trim_ascii_end().into()
        }
        Kind::Code { language } => fenced_code(language, node.source()),
        Kind::Quote => {
            markdown(children).lines().map(|line| format!("> {line}")).collect::<Vec<_>>().join("\n")
        }
        Kind::Rule => "- - -".into(),
        Kind::List | Kind::Definition | Kind::Table => markdown(children),
        Kind::Item { marker } => item(marker, &markdown(children)),
        Kind::Term => escaped(&one_line(children, " ")).concat(),
        Kind::Meaning => hanging(":", &markdown(children)),
        Kind::Row { header } => row(children, *header),
        Kind::Text(_)
        | Kind::Break
        | Kind::Image { .. }
        | Kind::Link(_)
        | Kind::Strong
        | Kind::Emphasis
        | Kind::Strike
        | Kind::InlineCode => paragraph(std::slice::from_ref(node)),
    }
}

fn paragraph(nodes: &[Node]) -> String {
    let mut out = String::new();
    for line in inline::markdown(nodes, '\n').trim().lines() {
        out.extend(escaped(line.trim()));
        out.push('\n');
    }
    out.pop();
    out
}

/// The only escape in prose: a line that passed for a heading or a fence would change what follows it.
fn escaped(line: &str) -> [&str; 2] {
    let is_heading =
        line.starts_with('#') && line.trim_start_matches('#').chars().next().is_none_or(|c| c == ' ');
    // Code that holds two backticks in a row is itself set between three or more.
    let is_inline_code = || {
        let (mark, rest) = line.split_at(line.len() - line.trim_start_matches('`').len());
        rest.split_once(mark).is_some_and(|(code, _)| code.contains("``"))
    };
    let is_fence = line.starts_with("~~~") || line.starts_with("```") && !is_inline_code();
    [if is_heading || is_fence { "\\" } else { "" }, line]
}

fn one_line(nodes: &[Node], separator: &str) -> String {
    let text = inline::markdown(nodes, '\n');
    text.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(separator)
}

fn fenced_code(language: &str, source: &str) -> String {
    let longest_run = source.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", source.replace("\r\n", "\n").replace('\r', "\n"))
}

fn item(marker: &str, text: &str) -> String {
    // A sublist needs no blank line after the item's own text.
    let tight = text
        .split_once("\n\n")
        .filter(|(first, rest)| !first.contains("```") && (rest.starts_with("- ") || rest.starts_with("1. ")))
        .map(|(first, rest)| format!("{first}\n{rest}"));
    hanging(marker, tight.as_deref().unwrap_or(text))
}

/// `text` after `marker`, its other lines indented to match.
fn hanging(marker: &str, text: &str) -> String {
    let indent = " ".repeat(marker.len() + 1);
    let mut lines = text.lines();
    let mut out = format!("{marker} {}", lines.next().unwrap_or_default());
    for line in lines {
        out.extend(["\n", if line.is_empty() { "" } else { &indent }, line]);
    }
    out
}

fn row(cells: &[Node], is_header: bool) -> String {
    let mut out = String::from("|");
    for cell in cells {
        let text = one_line(&cell.children, "<br>").replace('|', "\\|");
        out.extend([if text.is_empty() { "" } else { " " }, &text, " |"]);
    }
    if is_header {
        out.extend(["\n", &"|-".repeat(cells.len()), "|"]);
    }
    out
}
