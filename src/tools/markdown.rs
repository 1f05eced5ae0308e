//! The tool that gives a page, a PDF or a site as Markdown.

use std::path::PathBuf;

use futures::FutureExt;
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::Call;
use super::conceal::Concealer;
use super::reading::save_bot_check;
use super::schema::params;
use super::step::Turn;
use super::{Run, Targets, Tool, crawl};
use crate::browser::answer::Body;
use crate::browser::failure::Result;
use crate::browser::outcome::Note;
use crate::browser::page::pdf;
use crate::browser::read::{self, MarkdownPart, Shown};
use crate::content::caveat::Caveat;
use crate::content::markdown::{self, Options};
use crate::content::pdf::Flaw;
use crate::content::text::{budget, count};
use crate::error::Error;
use crate::off_thread::off_thread;
use crate::render;

/// The default budget of a query in a PDF or a site, where a common word has matches without end.
const SEARCH_CHARS: usize = 2600;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Arguments {
    /// Only the article
    #[serde(default)]
    pub main: bool,
    /// Only the passages with this text, or that answer this question
    pub query: Option<String>,
    /// Only the headings, with sizes and offsets
    #[serde(default)]
    outline: bool,
    /// Also invisible text, marked
    #[serde(default)]
    pub unseen: bool,
    /// Follow links, to at most this many pages
    #[schemars(range(min = 1, max = 10_000))]
    pub crawl: Option<u32>,
    /// URL to crawl under; default the page's folder
    pub under: Option<String>,
    /// Crawl with the session's logins
    #[serde(default)]
    pub signed_in: bool,
    /// Save to this .md file, or a crawl to this folder
    pub path: Option<String>,
    #[serde(default)]
    pub overwrite: bool,
    /// From a cut answer
    #[serde(default)]
    offset: usize,
    /// Default 20000; 0 for no limit
    max_chars: Option<usize>,
}

pub const MARKDOWN: Tool = Tool::new(
    "markdown",
    "The rendered page, one element of it, a PDF or a site as Markdown. With url and query it finds a fact in one call.",
    "markdown example.com --main",
    Run::Page(|turn, call| markdown(turn, call).boxed()),
)
.takes(params!(Arguments), &[])
.opens(false)
.targets(Targets::Maybe);

impl Arguments {
    fn check(&self, call: &Call) -> Result<(), Error> {
        let wrong = match self.crawl {
            None if self.under.is_some() => "under goes with crawl, which is the most pages to read.",
            Some(_) if self.outline || call.target.is_some() => "crawl takes no outline and no target.",
            _ if self.outline && self.query.is_some() => "Give outline or query, not both.",
            _ => return Ok(()),
        };
        Err(Error::Input(wrong.into()))
    }

    fn budget(&self, is_large: bool) -> usize {
        budget(self.max_chars.or((is_large && self.query.is_some()).then_some(SEARCH_CHARS)))
    }
}

/// Some engines and servers make a download of a PDF.
fn download_in(no_page: &Body) -> Option<PathBuf> {
    let Body::Action(report) = no_page else { return None };
    read::downloaded(report)
}

/// Opens the call's URL and reads it. The error within is the answer for an address that brought no page.
async fn read(
    turn: &mut Turn<'_>,
    call: &Call,
    with_notes: bool,
    unseen: bool,
) -> Result<Result<Shown, Body>> {
    let is_pdf_file = |url: &&url::Url| url.scheme() == "file" && url.path().to_lowercase().ends_with(".pdf");
    let (mut file, mut no_page) =
        (call.url.as_ref().filter(is_pdf_file).and_then(|url| url.to_file_path().ok()), None);
    if file.is_none() {
        no_page = turn.open_first(call.url.clone(), &call.options).await?;
        file = no_page.as_ref().and_then(download_in);
    }
    if let Some(path) = file {
        return Ok(match (pdf::of_file(path.clone()).await?, no_page) {
            (None, Some(no_page)) => Err(no_page),
            (None, None) => return Err(Error::Input(format!("{} is not a PDF.", path.display())).into()),
            (Some(pdf), _) => Ok(Shown::of_pdf(&pdf, turn.parts.tree().page_info(), unseen)),
        });
    }
    if let Some(no_page) = no_page {
        return Ok(Err(no_page));
    }
    let (tree, refs) = turn.parts.for_reading();
    Ok(Ok(read::shown(tree, refs, call.target.as_ref(), with_notes, unseen).await?))
}

async fn markdown(mut turn: Turn<'_>, call: Call) -> Result<Body> {
    let arguments: Arguments = call.parse()?;
    arguments.check(&call)?;
    if arguments.crawl.is_some() {
        let (page, crawl, files) = crawl::run(&mut turn, &call, &arguments).await?;
        let (whole, budget) = (render::crawl::text(&crawl, &files), arguments.budget(true));
        let part = MarkdownPart::of(&whole, arguments.offset, budget, page, Vec::new())?;
        return Ok(Body::Crawl(part, Box::new(crawl)));
    }
    let file = arguments
        .path
        .as_ref()
        .map(|path| call.options.files.output(path, &["md"], arguments.overwrite))
        .transpose()?;
    let with_notes = arguments.offset == 0 || file.is_some();
    let Shown { page, html, url, is_pdf, notes } =
        match read(&mut turn, &call, with_notes, arguments.unseen).await? {
            Ok(shown) => shown,
            Err(no_page) => return Ok(no_page),
        };
    // A PDF may have come as a download, which left the tab on an earlier page.
    if file.is_some() && (!is_pdf || call.url.is_none()) {
        turn.check_worth_saving()?;
    }
    let is_unread = |note: &Note| {
        matches!(
            note,
            Note::Caveat(Caveat::Pdf(Flaw::Unavailable | Flaw::Damaged | Flaw::Password | Flaw::TooLarge))
        )
    };
    if file.is_some() && notes.iter().any(is_unread) {
        return Err(Error::File(
            "The PDF could not be read, so nothing was saved. Omit path to see why.".into(),
        )
        .into());
    }
    let (budget, concealer) = (arguments.budget(is_pdf), Concealer::new(&call.options, &*turn.session()?));
    let Arguments { main, query, outline, offset, .. } = arguments;
    let is_bot_check = notes.iter().any(|note| matches!(note, Note::Caveat(Caveat::Challenge)));
    let told = off_thread(move || {
        let whole = markdown::convert(
            &html,
            &url,
            &Options { main: main && !is_pdf, query: query.as_deref(), outline },
        )?;
        let Some(file) = file else { return Ok(whole) };
        let text = concealer.text(whole.clone()) + "\n";
        if is_bot_check {
            return Err(save_bot_check(&file, text.as_bytes()));
        }
        file.write(text.as_bytes())?;
        Ok(format!("Saved {} to {}", count(whole.chars().count(), "character"), file.path().display()))
    });
    Ok(Body::Markdown(MarkdownPart::of(&told.await?, offset, budget, page, notes)?))
}
