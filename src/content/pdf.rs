//! The text of a PDF, page by page, and that text as a tree and as HTML.

use std::panic::{AssertUnwindSafe, catch_unwind};

use pdf_extract::{Document, PlainTextOutput, output_doc_page};
use serde::{Deserialize, Serialize};

use super::text::tidy;
use super::tree::Source;
use crate::engine::{AxNode, NodeId, Role};

pub const MOST_BYTES: usize = 64 << 20;
const MOST_TEXT_BYTES: usize = 16 << 20;
/// Readers accept this much before a file's header.
pub const HEADER_BYTES: usize = 1024;

/// Why some or all of a PDF's text is missing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Flaw {
    Unavailable,
    TooLarge,
    Password,
    Damaged,
    NoText,
    /// The pages of these numbers have no text layer.
    Pictures(Vec<usize>),
    DamagedPages(Vec<usize>),
    /// Time or memory ran out after so many pages.
    Unfinished {
        read: usize,
        pages: usize,
    },
}

/// What a parser sends, in this order. It may be stopped after any of them.
#[derive(Serialize, Deserialize)]
pub enum Parsed {
    Failed(Flaw),
    Pages(usize),
    /// `None` if the page is damaged.
    Page(Option<String>),
}

#[derive(Debug, Default)]
pub struct Pdf {
    failure: Option<Flaw>,
    page_count: Option<usize>,
    /// The paragraphs of each page that has been read, with their lines.
    pages: Vec<Option<Vec<String>>>,
    text_bytes: usize,
}

pub fn is_pdf(bytes: &[u8]) -> bool {
    memchr::memmem::find(&bytes[..bytes.len().min(HEADER_BYTES)], b"%PDF-").is_some()
}

/// Goes on while `send` is true. The parser panics on much that is malformed, and a file can make it take any
/// time or memory, so this belongs in a process of its own.
pub fn parse(bytes: &[u8], mut send: impl FnMut(Parsed) -> bool) {
    let unreadable = || memchr::memmem::find(bytes, b"/Encrypt").map_or(Flaw::Damaged, |_| Flaw::Password);
    let open = || {
        let mut document = Document::load_mem(bytes).map_err(|_| unreadable())?;
        if document.is_encrypted() {
            document.decrypt("").map_err(|_| Flaw::Password)?;
        }
        let numbers: Vec<u32> = document.get_pages().into_keys().collect();
        if numbers.is_empty() { Err(unreadable()) } else { Ok((document, numbers)) }
    };
    let (document, numbers) = match catch_unwind(open).unwrap_or(Err(Flaw::Damaged)) {
        Ok(opened) => opened,
        Err(flaw) => {
            send(Parsed::Failed(flaw));
            return;
        }
    };
    let text_of = |number| {
        let mut text = String::new();
        let read =
            AssertUnwindSafe(|| output_doc_page(&document, &mut PlainTextOutput::new(&mut text), number));
        Parsed::Page(matches!(catch_unwind(read), Ok(Ok(()))).then_some(text))
    };
    let _ = std::iter::once(Parsed::Pages(numbers.len())).chain(numbers.into_iter().map(text_of)).all(send);
}

/// Words that a line's end has divided are joined, and ligatures spelled out, so that a query finds them.
fn paragraphs(text: &str) -> Vec<String> {
    let mut all = vec![String::new()];
    for line in text.lines().map(tidy) {
        let line = [("ﬀ", "ff"), ("ﬁ", "fi"), ("ﬂ", "fl"), ("ﬃ", "ffi"), ("ﬄ", "ffl")]
            .iter()
            .fold(line, |line, (ligature, letters)| line.replace(ligature, letters));
        let Some(last) = all.last_mut().filter(|_| !line.is_empty()) else {
            all.push(String::new());
            continue;
        };
        let is_divided = last.strip_suffix('-').is_some_and(|start| start.ends_with(char::is_lowercase));
        if is_divided && line.starts_with(char::is_lowercase) {
            last.pop();
        } else if !last.is_empty() {
            last.push('\n');
        }
        last.push_str(&line);
    }
    all.retain(|paragraph| !paragraph.is_empty());
    all
}

impl Pdf {
    pub fn failed(flaw: Flaw) -> Self {
        Self { failure: Some(flaw), ..Self::default() }
    }

    /// False once it can take no more.
    pub fn add(&mut self, parsed: Parsed) -> bool {
        match parsed {
            Parsed::Failed(flaw) => self.failure = Some(flaw),
            Parsed::Pages(count) => self.page_count = Some(count),
            Parsed::Page(text) => {
                self.text_bytes += text.as_ref().map_or(0, String::len);
                if self.text_bytes <= MOST_TEXT_BYTES {
                    self.pages.push(text.as_deref().map(paragraphs));
                }
            }
        }
        self.text_bytes <= MOST_TEXT_BYTES
    }

    pub fn flaws(&self) -> Vec<Flaw> {
        let (None, Some(pages)) = (&self.failure, self.page_count) else {
            return vec![self.failure.clone().unwrap_or(Flaw::Damaged)];
        };
        let numbers = |wanted: fn(&Option<Vec<String>>) -> bool| -> Vec<usize> {
            (1..).zip(&self.pages).filter(|(_, page)| wanted(page)).map(|(number, _)| number).collect()
        };
        let (damaged, pictures) =
            (numbers(Option::is_none), numbers(|page| page.as_ref().is_some_and(Vec::is_empty)));
        if pictures.len() == pages {
            return vec![Flaw::NoText];
        }
        let flaws = [
            (self.pages.len() < pages).then_some(Flaw::Unfinished { read: self.pages.len(), pages }),
            (!damaged.is_empty()).then_some(Flaw::DamagedPages(damaged)),
            (!pictures.is_empty()).then_some(Flaw::Pictures(pictures)),
        ];
        flaws.into_iter().flatten().collect()
    }

    /// The heading and the paragraphs of each page that has text.
    fn sections(&self) -> impl Iterator<Item = (String, &[String])> {
        let count = self.page_count.unwrap_or_default();
        let numbered = (1..).zip(&self.pages).filter_map(move |(number, page): (usize, _)| {
            Some((format!("Page {number} of {count}"), page.as_deref()?))
        });
        numbered.filter(|(_, paragraphs)| !paragraphs.is_empty())
    }

    pub fn start(&self, chars: usize) -> String {
        let letters =
            self.sections().flat_map(|(_, paragraphs)| paragraphs).flat_map(|text| text.chars().chain([' ']));
        tidy(&letters.take(chars).map(|letter| if letter == '\n' { ' ' } else { letter }).collect::<String>())
    }

    pub fn html(&self) -> String {
        let mut html = String::new();
        for (heading, paragraphs) in self.sections() {
            html.extend(["<h2>", &heading, "</h2>"]);
            for paragraph in paragraphs {
                html.extend(["<p>", &html_escape::encode_text(paragraph).replace('\n', "<br>"), "</p>"]);
            }
        }
        html
    }

    /// Its nodes have no elements behind them.
    pub fn source(&self) -> Source {
        let mut nodes = Vec::new();
        let mut add = |node: AxNode| {
            let id = NodeId(-1 - nodes.len() as i64);
            nodes.push(AxNode { id, ..node });
            id
        };
        let mut children = Vec::new();
        for (heading, paragraphs) in self.sections() {
            children.push(add(AxNode { role: Role::Heading, name: heading, level: 2, ..AxNode::default() }));
            for paragraph in paragraphs {
                let text =
                    add(AxNode { role: Role::Text, name: paragraph.replace('\n', " "), ..AxNode::default() });
                children.push(add(AxNode {
                    role: Role::Paragraph,
                    children: vec![text],
                    ..AxNode::default()
                }));
            }
        }
        let mut source = Source { root: add(AxNode { children, ..AxNode::default() }), ..Source::default() };
        source.insert(nodes);
        source
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn divided_words_are_whole_again() {
        assert_eq!(
            paragraphs("\n\nThe conﬁgu-\nration of X-\nRay\n\n\n1-\n2"),
            ["The configuration of X-\nRay", "1-\n2"]
        );
    }

    #[test]
    fn each_page_that_is_missing_is_accounted_for() {
        let mut pdf = Pdf::default();
        assert_eq!(pdf.flaws(), [Flaw::Damaged]);
        pdf.add(Parsed::Pages(5));
        for page in [Some("a <b>"), None, Some(" ")] {
            pdf.add(Parsed::Page(page.map(String::from)));
        }
        assert_eq!(
            pdf.flaws(),
            [Flaw::Unfinished { read: 3, pages: 5 }, Flaw::DamagedPages(vec![2]), Flaw::Pictures(vec![3])]
        );
        assert_eq!(pdf.html(), "<h2>Page 1 of 5</h2><p>a &lt;b&gt;</p>");
    }
}
