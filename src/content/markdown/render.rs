//! Writes the tree as Markdown through `htmd`, with handlers wherever its own pad or lose something.

use htmd::element_handler::{HandlerResult, Handlers};
use htmd::options::{HrStyle, LinkStyle, Options};
use htmd::{Element, HtmlToMarkdown};

use super::tree::{Kind, Node};

/// Stands in for each backslash that must survive. Those in `htmd`'s output are then all escapes, which a
/// model does not need. Unicode sets this code point aside for such internal use.
const BACKSLASH: &str = "\u{fdd0}";

pub fn markdown(blocks: &[Node]) -> std::io::Result<String> {
    let mut html = String::new();
    push_html(blocks, &mut html);
    let markdown = converter().convert(html.as_str())?;
    Ok(markdown.replace('\\', "").replace(BACKSLASH, "\\"))
}

fn converter() -> HtmlToMarkdown {
    let options = Options {
        hr_style: HrStyle::Dashes,
        link_style: LinkStyle::InlinedPreferAutolinks,
        ..Options::default()
    };
    let handlers: [(&str, Handler); 13] = [
        ("p", paragraph),
        ("br", |_, _| "\n".to_owned()),
        ("del", |inner, _| format!("~~{}~~", inner.trim())),
        ("pre", fenced_code),
        ("ul", |inner, _| block(inner)),
        ("li", item),
        ("dl", |inner, _| block(inner)),
        ("dt", |inner, _| format!("{}\n", one_line(inner, " "))),
        ("dd", |inner, _| hanging(":", inner)),
        ("table", |inner, _| block(inner)),
        ("tbody", |inner, _| inner.to_owned()),
        ("tr", row),
        ("td", cell),
    ];
    let mut builder = HtmlToMarkdown::builder().options(options);
    for (tag, handler) in handlers {
        builder = builder.add_handler(vec![tag], move |walker: &dyn Handlers, element: &Element| {
            let inner = walker.walk_children_content(element.node, element.context);
            Some(HandlerResult::from(handler(&inner, element)))
        });
    }
    builder.build()
}

/// Makes an element's Markdown from that of its children.
type Handler = fn(&str, &Element) -> String;

fn push_html(nodes: &[Node], html: &mut String) {
    for node in nodes {
        if let Kind::Text(text) = &node.kind {
            push_escaped(text, html);
            continue;
        }
        let tag = push_start_tag(node, html);
        match node.kind {
            Kind::Break | Kind::Rule | Kind::Image { .. } => continue,
            Kind::Code { .. } => {}
            // A Markdown heading ends with its line.
            Kind::Heading(_) => {
                let mut title = String::new();
                push_html(&node.children, &mut title);
                html.push_str(&title.replace("<br>", " "));
            }
            _ => push_html(&node.children, html),
        }
        html.extend(["</", tag, ">"]);
    }
}

fn push_start_tag(node: &Node, html: &mut String) -> &'static str {
    let columns;
    let (tag, attributes): (_, &[(&str, &str)]) = match &node.kind {
        Kind::Text(_) => ("span", &[]),
        Kind::Break => ("br", &[]),
        Kind::Image { url, alt } => ("img", &[("src", url), ("alt", alt)]),
        Kind::Link(url) => ("a", &[("href", url)]),
        Kind::Strong => ("strong", &[]),
        Kind::Emphasis => ("em", &[]),
        Kind::Strike => ("del", &[]),
        Kind::InlineCode => ("code", &[]),
        Kind::Paragraph => ("p", &[]),
        Kind::Heading(level) => {
            (["h1", "h2", "h3", "h4", "h5"].get(usize::from(*level) - 1).copied().unwrap_or("h6"), &[])
        }
        // As an attribute, the source is out of reach of the rules for text.
        Kind::Code { language } => ("pre", &[("data-language", language), ("data-source", node.source())]),
        Kind::Quote => ("blockquote", &[]),
        Kind::Rule => ("hr", &[]),
        Kind::List => ("ul", &[]),
        Kind::Item { marker } => ("li", &[("data-marker", marker)]),
        Kind::Definition => ("dl", &[]),
        Kind::Term => ("dt", &[]),
        Kind::Meaning => ("dd", &[]),
        Kind::Table => ("table", &[]),
        Kind::Row { header: true } => {
            columns = node.children.len().to_string();
            ("tr", &[("data-columns", &columns)])
        }
        Kind::Row { header: false } => ("tr", &[]),
        Kind::Cell => ("td", &[]),
    };
    html.extend(["<", tag]);
    for (name, value) in attributes {
        html.extend([" ", name, "=\""]);
        push_escaped(value, html);
        html.push('"');
    }
    html.push('>');
    tag
}

fn push_escaped(text: &str, html: &mut String) {
    for character in text.chars() {
        match character {
            '&' => html.push_str("&amp;"),
            '<' => html.push_str("&lt;"),
            '"' => html.push_str("&quot;"),
            '\\' => html.push_str(BACKSLASH),
            _ => html.push(character),
        }
    }
}

fn attribute(element: &Element, name: &str) -> String {
    element.node.attrs().get(name).unwrap_or_default().to_owned()
}

fn block(text: &str) -> String {
    format!("\n\n{}\n\n", text.trim_matches('\n'))
}

fn one_line(text: &str, separator: &str) -> String {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(separator)
}

fn paragraph(inner: &str, _: &Element) -> String {
    // The only escapes kept: prose that passed for a heading or a fence would change what follows it.
    let lines = inner.trim().lines().map(str::trim).map(|line| {
        let is_disguised = ["\\#", "\\`\\`\\`", "\\~\\~\\~"].iter().any(|start| line.starts_with(start));
        format!("{}{line}\n", if is_disguised { BACKSLASH } else { "" })
    });
    block(&lines.collect::<String>())
}

fn fenced_code(_: &str, pre: &Element) -> String {
    let source = attribute(pre, "data-source");
    let longest_run = source.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    block(&format!("{fence}{}\n{source}\n{fence}", attribute(pre, "data-language")))
}

fn item(inner: &str, item: &Element) -> String {
    let inner = inner.trim_matches('\n');
    // A sublist needs no blank line after the item's own text.
    let tight = inner
        .split_once("\n\n")
        .filter(|(first, rest)| !first.contains("```") && (rest.starts_with("- ") || rest.starts_with("1. ")))
        .map(|(first, rest)| format!("{first}\n{rest}"));
    hanging(&attribute(item, "data-marker"), tight.as_deref().unwrap_or(inner))
}

/// `text` after `marker`, its other lines indented to match.
fn hanging(marker: &str, text: &str) -> String {
    let indent = " ".repeat(marker.len() + 1);
    let mut lines = text.trim_matches('\n').lines();
    let mut out = format!("{marker} {}\n", lines.next().unwrap_or_default());
    for line in lines {
        out.extend([if line.is_empty() { "" } else { &indent }, line, "\n"]);
    }
    out
}

fn row(cells: &str, row: &Element) -> String {
    match attribute(row, "data-columns").parse() {
        Ok(columns) => format!("|{cells}\n{}|\n", "|-".repeat(columns)),
        Err(_) => format!("|{cells}\n"),
    }
}

fn cell(inner: &str, _: &Element) -> String {
    let text = one_line(inner, "<br>").replace('|', &format!("{BACKSLASH}|"));
    if text.is_empty() { " |".to_owned() } else { format!(" {text} |") }
}
