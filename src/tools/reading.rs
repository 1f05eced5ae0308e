//! Tools that read a page.

use std::path::Path;

use futures::FutureExt;
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::Call;
use super::schema::params;
use super::step::Turn;
use super::{Run, Targets, Tool};
use crate::browser::answer::{Body, Paging, Saved, Structured};
use crate::browser::failure::Result;
use crate::browser::page::{self, Look};
use crate::browser::read::{self, Shot, TreeWish};
use crate::content::caveat::Caveat;
use crate::content::image::Format;
use crate::content::text::budget;
use crate::error::Error;
use crate::policy::files::OutputFile;

const LIST_LIMIT: usize = 50;
const JPEG_QUALITY: u8 = 85;

pub(super) fn paging(offset: usize, limit: Option<u32>) -> Paging {
    Paging { offset, limit: limit.map_or(LIST_LIMIT, |limit| limit as usize) }
}

#[derive(Deserialize, JsonSchema)]
struct SnapshotArguments {
    /// Only the lines with this text, role or state, with their rows. a|b finds either
    query: Option<String>,
    /// Only what can be acted on
    #[serde(default)]
    interactive: bool,
    /// Add x y width height, and drawn shapes with their colours
    #[serde(default)]
    boxes: bool,
    /// Omit the controls that each row repeats
    #[serde(default)]
    brief: bool,
    /// Also invisible text, marked
    #[serde(default)]
    unseen: bool,
    /// From a cut answer
    #[serde(default)]
    offset: usize,
    /// Default 20000; 0 for no limit
    max_chars: Option<usize>,
}

pub const SNAPSHOT: Tool = Tool::new(
    "snapshot",
    "The page, or one element of it, as a tree with refs. query is the cheap way to find something. Actions already answer with what changed.",
    "snapshot --query price",
    Run::Page(|turn, call| snapshot(turn, call).boxed()),
)
.takes(params!(SnapshotArguments), &[])
.targets(Targets::Maybe)
.reads();

async fn snapshot(turn: Turn<'_>, call: Call) -> Result<Body> {
    let SnapshotArguments { query, interactive, boxes, brief, unseen, offset, max_chars } = call.parse()?;
    let (tree, refs) = turn.parts.for_reading();
    let wish =
        TreeWish { target: call.target, query, interactive, boxes, brief, offset, budget: budget(max_chars) };
    let view = read::snapshot(tree.showing_unseen(unseen).0, refs, wish).await?;
    // The next outline will lack those texts again, which is no change.
    if !unseen {
        turn.parts.note_shown();
    }
    Ok(Body::Tree(Box::new(view)))
}

#[derive(Deserialize, JsonSchema)]
struct Links {
    /// Default 50
    #[schemars(range(min = 1))]
    limit: Option<u32>,
    #[serde(default)]
    offset: usize,
}

pub const LINKS: Tool = Tool::new(
    "links",
    "The page's links with their URLs, as JSON.",
    "links example.com --limit 20",
    Run::Page(|turn, call| links(turn, call).boxed()),
)
.takes(params!(Links), &[])
.opens(false);

async fn links(mut turn: Turn<'_>, call: Call) -> Result<Body> {
    let Links { limit, offset } = call.parse()?;
    if let Some(no_page) = turn.open_first(call.url, &call.options).await? {
        return Ok(no_page);
    }
    Ok(Structured::Links(read::links(turn.parts.for_reading().0).await?, paging(offset, limit)).into())
}

#[derive(Deserialize, JsonSchema)]
struct Screenshot {
    #[serde(default)]
    full_page: bool,
    /// Save to this file instead
    path: Option<String>,
    #[serde(default)]
    overwrite: bool,
    format: Option<Format>,
    /// For JPEG: 1 to 100, default 85
    #[schemars(range(min = 1, max = 100))]
    quality: Option<u32>,
    /// Scale down to this many pixels
    #[schemars(range(min = 1))]
    max_width: Option<u32>,
    /// Draw the refs on the image
    #[serde(default)]
    annotate: bool,
}

pub const SCREENSHOT: Tool = Tool::new(
    "screenshot",
    "An image of the viewport, the whole page or one element.",
    "screenshot example.com --full-page --path page.png",
    Run::Page(|turn, call| screenshot(turn, call).boxed()),
)
.takes(params!(Screenshot), &[])
.opens(false)
.targets(Targets::Maybe);

async fn screenshot(mut turn: Turn<'_>, call: Call) -> Result<Body> {
    const JPEG: &[&str] = &["jpg", "jpeg"];
    let Screenshot { full_page, path, overwrite, format, quality, max_width, annotate } = call.parse()?;
    let extension =
        path.as_ref().and_then(|path| Path::new(path).extension()?.to_str()).map(str::to_lowercase);
    let ends_in_jpeg = extension.is_some_and(|extension| JPEG.contains(&extension.as_str()));
    let format = format.unwrap_or(if ends_in_jpeg { Format::Jpeg } else { Format::Png });
    let extensions = if format == Format::Jpeg { JPEG } else { &["png"] };
    let file = path.map(|path| call.options.files.output(&path, extensions, overwrite)).transpose()?;
    if let Some(no_page) = turn.open_first(call.url, &call.options).await? {
        return Ok(no_page);
    }
    let (quality, inline) = (quality.map_or(JPEG_QUALITY, |quality| quality as u8), file.is_none());
    let (tree, refs) = turn.parts.for_reading();
    let shot = Shot { target: call.target, full_page, inline, format, quality, max_width, annotate };
    let shot = Box::new(read::screenshot(tree, refs, shot).await?);
    if let Some(file) = &file {
        file.write(&shot.picture.bytes)?;
    }
    Ok(Body::Screenshot { shot, saved_to: file.map(|file| file.path().into()) })
}

#[derive(Deserialize, JsonSchema)]
struct Evaluate {
    expression: String,
}

pub const EVALUATE: Tool = Tool::new(
    "evaluate",
    "Run JavaScript in the page: an expression, statements or a function. Promises are awaited.",
    "evaluate document.title",
    Run::Page(|turn, call| evaluate(turn, call).boxed()),
)
.takes(params!(Evaluate), &["expression"]);

async fn evaluate(turn: Turn<'_>, call: Call) -> Result<Body> {
    let Evaluate { expression } = call.parse()?;
    if expression.trim().is_empty() {
        return Err(Error::Input("expression is empty. Give the JavaScript to run.".into()).into());
    }
    let tree = turn.parts.tree();
    tree.tab().check_alive()?;
    Ok(Structured::Script(read::evaluate(&**tree.helper().page(), &expression).await?).into())
}

#[derive(Deserialize, JsonSchema)]
struct Pdf {
    path: String,
    #[serde(default)]
    overwrite: bool,
}

pub const PDF: Tool = Tool::new(
    "pdf",
    "Save the page as a PDF, or the PDF that the tab shows.",
    "pdf page.pdf",
    Run::Page(|turn, call| pdf(turn, call).boxed()),
)
.takes(params!(Pdf), &["path"]);

/// That a page is a bot check is a guess. So it is saved, but over no file, and the call fails with where it is.
pub fn save_bot_check(asked: &OutputFile, bytes: &[u8]) -> Error {
    let (file, kept) = if asked.is_vacant() {
        (asked.clone(), String::new())
    } else {
        (asked.for_part(), format!(", and {} was not replaced", asked.path().display()))
    };
    file.write(bytes).err().unwrap_or_else(|| {
        Error::Blocked(format!(
            "This looks like a bot check or a block page, not the site's content. It was saved to {}{kept}.",
            file.path().display()
        ))
    })
}

async fn pdf(turn: Turn<'_>, call: Call) -> Result<Body> {
    let Pdf { path, overwrite } = call.parse()?;
    let file = call.options.files.output(&path, &["pdf"], overwrite)?;
    turn.parts.tree().tab().check_alive()?;
    turn.check_worth_saving()?;
    let tree = turn.parts.for_reading().0;
    let page::pdf::File { bytes, is_fetched_again } =
        if tree.helper().in_top_frame().describe_document().await?.mime == "application/pdf" {
            let unavailable =
                |_| Error::File("The PDF's file could not be had from the browser, or is too large.".into());
            let found = page::pdf::file(tree.helper(), tree.tab()).await.map_err(unavailable)?;
            if !crate::content::pdf::is_pdf(&found.bytes) {
                return Err(
                    Error::File("What the server sent is no PDF, so nothing was saved.".into()).into()
                );
            }
            found
        } else {
            tree.refresh(Look::default()).await?;
            let is_bot_check = page::caveats(tree).await.contains(&Caveat::Challenge);
            let bytes = tree.helper().page().pdf().await?;
            if is_bot_check {
                return Err(save_bot_check(&file, &bytes).into());
            }
            page::pdf::File { bytes, is_fetched_again: false }
        };
    file.write(&bytes)?;
    Ok(Structured::Saved(
        file.path().into(),
        Saved::Pdf { size_bytes: bytes.len(), fetched_again: is_fetched_again },
    )
    .into())
}
