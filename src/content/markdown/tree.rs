//! What is left of a page once everything that Markdown cannot say is gone.

#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    Text(String),
    Break,
    Image {
        url: String,
        alt: String,
    },
    Link(String),
    Strong,
    Emphasis,
    Strike,
    InlineCode,
    Paragraph,
    Heading(u8),
    /// Holds its source as text.
    Code {
        language: String,
    },
    Quote,
    Rule,
    /// Holds items.
    List,
    Item {
        marker: String,
    },
    /// Holds terms, then their meanings.
    Definition,
    Term,
    Meaning,
    /// Holds one header row, then the other rows.
    Table,
    Row {
        header: bool,
    },
    Cell,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Node {
    pub kind: Kind,
    pub children: Vec<Node>,
}

impl Node {
    pub fn new(kind: Kind, children: Vec<Node>) -> Self {
        Self { kind, children }
    }

    pub fn leaf(kind: Kind) -> Self {
        Self::new(kind, Vec::new())
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::leaf(Kind::Text(text.into()))
    }

    pub fn is_inline(&self) -> bool {
        use Kind::*;
        matches!(
            self.kind,
            Text(_) | Break | Image { .. } | Link(_) | Strong | Emphasis | Strike | InlineCode
        )
    }

    /// The source of a code block.
    pub fn source(&self) -> &str {
        match self.children.first() {
            Some(Node { kind: Kind::Text(source), .. }) => source,
            _ => "",
        }
    }

    /// Whether there is nothing to see in it.
    pub fn is_blank(&self) -> bool {
        match &self.kind {
            Kind::Text(text) => text.trim().is_empty(),
            Kind::Image { .. } | Kind::Rule => false,
            _ => self.children.iter().all(Node::is_blank),
        }
    }
}

/// The text of `nodes` without markup, on one line.
pub fn plain_text(nodes: &[Node]) -> String {
    let mut text = String::new();
    push_text(nodes, &mut text);
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// How many bytes of their text lie in links.
pub fn linked_size(nodes: &[Node]) -> usize {
    let of_one = |node: &Node| match node.kind {
        Kind::Link(_) => plain_text(&node.children).len(),
        _ => linked_size(&node.children),
    };
    nodes.iter().map(of_one).sum()
}

fn push_text(nodes: &[Node], out: &mut String) {
    for node in nodes {
        match &node.kind {
            Kind::Text(text) | Kind::Image { alt: text, .. } => out.push_str(text),
            _ => push_text(&node.children, out),
        }
        if !node.is_inline() || node.kind == Kind::Break {
            out.push(' ');
        }
    }
}

/// Gathers each run of inline nodes into a paragraph, and drops what is blank.
pub fn into_blocks(nodes: Vec<Node>) -> Vec<Node> {
    let mut blocks = Vec::new();
    let mut nodes = nodes.into_iter().peekable();
    while let Some(mut block) = nodes.next() {
        if block.is_inline() {
            block = Node::new(Kind::Paragraph, vec![block]);
            block.children.extend(std::iter::from_fn(|| nodes.next_if(Node::is_inline)));
        }
        if !block.is_blank() {
            blocks.push(block);
        }
    }
    blocks
}

/// Turns blocks into lines, for the places where Markdown allows no block.
pub fn into_inline(nodes: Vec<Node>) -> Vec<Node> {
    let mut inline = Vec::new();
    for block in into_blocks(nodes) {
        if !inline.is_empty() {
            inline.push(Node::leaf(Kind::Break));
        }
        match block.kind {
            Kind::Paragraph | Kind::Heading(_) | Kind::Term | Kind::Cell => inline.extend(block.children),
            Kind::Code { .. } => inline.extend(code_lines(block.source())),
            Kind::Row { .. } => inline.extend(joined(block.children, "; ")),
            Kind::Item { marker } => {
                inline.push(Node::text(marker + " "));
                inline.extend(into_inline(block.children));
            }
            _ => inline.extend(into_inline(block.children)),
        }
    }
    inline
}

fn code_lines(source: &str) -> Vec<Node> {
    source
        .lines()
        .flat_map(|line| [Node::leaf(Kind::Break), Node::new(Kind::InlineCode, vec![Node::text(line)])])
        .skip(1)
        .collect()
}

/// The contents of `nodes`, with `separator` between them.
pub fn joined(nodes: Vec<Node>, separator: &str) -> Vec<Node> {
    nodes
        .into_iter()
        .flat_map(|node| std::iter::once(Node::text(separator)).chain(node.children))
        .skip(1)
        .collect()
}

/// Replaces every node of an `unwanted` kind with its children.
pub fn unwrap_where(nodes: Vec<Node>, unwanted: &dyn Fn(&Kind) -> bool) -> Vec<Node> {
    let mut kept = Vec::with_capacity(nodes.len());
    for Node { kind, children } in nodes {
        let children = unwrap_where(children, unwanted);
        if unwanted(&kind) {
            kept.extend(children);
        } else {
            kept.push(Node::new(kind, children));
        }
    }
    kept
}
