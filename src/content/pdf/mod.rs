//! The text of a PDF, page by page, and that text as a tree and as HTML.
//!
//! `parse` opens the file. `glyphs`, `overlays`, `sight` and `fields` give what a page draws, and `layout` makes blocks of that with
//! `lines`, `words` and `tables`.

mod damage;
mod fields;
mod glyphs;
mod layout;
mod lines;
mod overlays;
mod parse;
mod sight;
mod tables;
#[cfg(test)]
mod tests;
mod words;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

pub use self::parse::parse;
use super::text::tidy;
use super::tree::Source;
use super::unseen;
use crate::engine::{AxNode, NodeId, Role};

pub const MOST_BYTES: usize = 64 << 20;
const MOST_TEXT_BYTES: usize = 16 << 20;
/// Readers accept this much before a file's header.
pub const HEADER_BYTES: usize = 1024;

/// Why some or all of a PDF's text is missing, or may not be what the tab shows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Flaw {
    Unavailable,
    /// The browser did not give its copy, so the server was asked a second time.
    FetchedAgain,
    TooLarge,
    Password,
    Damaged,
    /// The file stops before its end.
    CutShort,
    /// It says that it has so many more pages than were found.
    MissingPages(usize),
    /// Its pages only stand in for a form that is kept as XML.
    XfaForm,
    NoText,
    /// The pages of these numbers have no text layer, or only a few words on a picture.
    Pictures(Vec<usize>),
    DamagedPages(Vec<usize>),
    /// These pages have glyphs that do not say which letters they are.
    UndecodedPages(Vec<usize>),
    /// Time or memory ran out after so many pages.
    Unfinished {
        read: usize,
        pages: usize,
    },
}

/// What a parser sends, in this order. It may be stopped after any of them.
#[derive(Serialize, Deserialize)]
pub enum Parsed {
    Flaw(Flaw),
    Pages(usize),
    Page(Page),
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Page {
    blocks: Vec<Block>,
    /// What a reader cannot see on it.
    unseen: String,
    is_damaged: bool,
    is_undecoded: bool,
    is_picture: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Block {
    /// With its line breaks.
    Paragraph(String),
    /// Every row has a cell for every column.
    Table(Vec<Vec<String>>),
}

#[derive(Debug, Default)]
pub struct Pdf {
    /// Those of the whole file.
    flaws: Vec<Flaw>,
    page_count: Option<usize>,
    /// Those that have been read.
    pages: Vec<Page>,
    text_bytes: usize,
}

pub fn is_pdf(bytes: &[u8]) -> bool {
    memchr::memmem::find(&bytes[..bytes.len().min(HEADER_BYTES)], b"%PDF-").is_some()
}

impl Block {
    fn texts(&self) -> Vec<&str> {
        match self {
            Self::Paragraph(text) => vec![text],
            Self::Table(rows) => rows.iter().flatten().map(String::as_str).collect(),
        }
    }
}

/// Each row, and whether it is the header. A table that goes on from an earlier page may have none.
fn with_header(rows: &[Vec<String>]) -> impl Iterator<Item = (&[String], bool)> {
    rows.iter().enumerate().map(|(at, row)| (&row[..], at == 0 && tables::is_header(row)))
}

impl Pdf {
    pub fn failed(flaw: Flaw) -> Self {
        Self { flaws: vec![flaw], ..Self::default() }
    }

    /// False once it can take no more.
    pub fn add(&mut self, parsed: Parsed) -> bool {
        match parsed {
            Parsed::Flaw(flaw) => self.flaws.push(flaw),
            Parsed::Pages(count) => self.page_count = Some(count),
            Parsed::Page(page) => {
                self.text_bytes += page.unseen.len()
                    + page.blocks.iter().flat_map(Block::texts).map(|text| text.len() + 1).sum::<usize>();
                if self.text_bytes <= MOST_TEXT_BYTES {
                    self.pages.push(page);
                }
            }
        }
        self.text_bytes <= MOST_TEXT_BYTES
    }

    pub fn flaws(&self) -> Vec<Flaw> {
        let mut flaws = self.flaws.clone();
        let Some(pages) = self.page_count else {
            // The parser ended before it had opened the file.
            if flaws.iter().all(|flaw| *flaw == Flaw::FetchedAgain) {
                flaws.push(Flaw::Damaged);
            }
            return flaws;
        };
        let numbers = |wanted: fn(&Page) -> bool| {
            let numbers = (1..).zip(&self.pages).filter(|(_, page)| wanted(page)).map(|(number, _)| number);
            Some(numbers.collect::<Vec<usize>>()).filter(|numbers| !numbers.is_empty())
        };
        let pictures = numbers(|page| {
            (page.blocks.is_empty() || page.is_picture) && !page.is_damaged && !page.is_undecoded
        });
        let of_pages = [
            (self.pages.len() < pages).then_some(Flaw::Unfinished { read: self.pages.len(), pages }),
            numbers(|page| page.is_damaged).map(Flaw::DamagedPages),
            numbers(|page| page.is_undecoded).map(Flaw::UndecodedPages),
            pictures
                .map(|numbers| if numbers.len() == pages { Flaw::NoText } else { Flaw::Pictures(numbers) }),
        ];
        flaws.extend(of_pages.into_iter().flatten());
        flaws
    }

    /// The heading and the blocks of each page that has or had text. The heading names a loss, because it goes with
    /// the text into a file, an excerpt or a crawl.
    fn sections(&self, shows_unseen: bool) -> impl Iterator<Item = (String, Cow<'_, [Block]>)> {
        let count = self.page_count.unwrap_or_default();
        (1..).zip(&self.pages).filter_map(move |(number, page): (usize, _)| {
            let mut blocks = Cow::from(&page.blocks);
            if shows_unseen && !page.unseen.is_empty() {
                blocks.to_mut().push(Block::Paragraph(unseen::mark(&page.unseen)));
            }
            let loss = match page {
                Page { is_damaged: true, .. } => " (damaged)",
                Page { is_undecoded: true, .. } => " (not all decoded)",
                _ if blocks.is_empty() => return None,
                Page { is_picture: true, .. } => " (mostly a picture, which is not read)",
                _ => "",
            };
            Some((format!("Page {number} of {count}{loss}"), blocks))
        })
    }

    pub fn chars_left_out(&self, shows_unseen: bool) -> usize {
        self.pages.iter().filter(|_| !shows_unseen).map(|page| page.unseen.chars().count()).sum()
    }

    pub fn start(&self, chars: usize) -> String {
        let texts = self.pages.iter().flat_map(|page| &page.blocks).flat_map(Block::texts);
        tidy(&texts.flat_map(|text| text.chars().chain([' '])).take(chars).collect::<String>())
    }

    pub fn html(&self, shows_unseen: bool) -> String {
        let element = |tag: &str, text: &str| {
            format!("<{tag}>{}</{tag}>", html_escape::encode_text(text).replace('\n', "<br>"))
        };
        let mut html = String::new();
        for (heading, blocks) in self.sections(shows_unseen) {
            html += &element("h2", &heading);
            for block in &*blocks {
                match block {
                    Block::Paragraph(text) => html += &element("p", text),
                    Block::Table(rows) => {
                        html += "<table>";
                        for (row, is_header) in with_header(rows) {
                            html += "<tr>";
                            html.extend(
                                row.iter().map(|cell| element(if is_header { "th" } else { "td" }, cell)),
                            );
                        }
                        html += "</table>";
                    }
                }
            }
        }
        html
    }

    /// Its nodes have no elements behind them.
    pub fn source(&self, shows_unseen: bool) -> Source {
        let mut nodes = Nodes::default();
        let mut children = Vec::new();
        for (heading, blocks) in self.sections(shows_unseen) {
            children.push(nodes.add(AxNode {
                role: Role::Heading,
                name: heading,
                level: 2,
                ..AxNode::default()
            }));
            children.extend(blocks.iter().map(|block| nodes.block(block)));
        }
        let mut source =
            Source { root: nodes.add(AxNode { children, ..AxNode::default() }), ..Source::default() };
        source.insert(nodes.0);
        source
    }
}

#[derive(Default)]
struct Nodes(Vec<AxNode>);

impl Nodes {
    fn add(&mut self, node: AxNode) -> NodeId {
        let id = NodeId(-1 - self.0.len() as i64);
        self.0.push(AxNode { id, ..node });
        id
    }

    fn parent(&mut self, role: Role, children: Vec<NodeId>) -> NodeId {
        self.add(AxNode { role, children, ..AxNode::default() })
    }

    fn with_text(&mut self, role: Role, text: &str) -> NodeId {
        let text = self.add(AxNode { role: Role::Text, name: text.replace('\n', " "), ..AxNode::default() });
        self.parent(role, vec![text])
    }

    fn block(&mut self, block: &Block) -> NodeId {
        match block {
            Block::Paragraph(text) => self.with_text(Role::Paragraph, text),
            Block::Table(rows) => {
                let row = |(row, is_header): (&[String], bool)| {
                    let role = if is_header { Role::ColumnHeader } else { Role::Cell };
                    let cells = row.iter().map(|cell| self.with_text(role, cell)).collect();
                    self.parent(Role::Row, cells)
                };
                let rows = with_header(rows).map(row).collect();
                self.parent(Role::Table, rows)
            }
        }
    }
}
