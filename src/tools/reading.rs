//! Tools that read a page.

use std::path::Path;

use futures::FutureExt;

use super::arguments::{Call, Within, arguments, choice};
use super::{Run, Targets, Tool};
use crate::browser::read::{Shot, Snapshot};
use crate::browser::{Actor, Answer, Tab};
use crate::content::image::Format;
use crate::content::text::budget;
use crate::engine::Level;
use crate::error::{Error, Result};

const LIST_LIMIT: usize = 50;

type Limit = Within<1, { u32::MAX }>;

fn or_default(limit: Option<Limit>) -> usize {
    limit.map_or(LIST_LIMIT, |limit| limit.0 as usize)
}

async fn open_first(actor: &mut Actor, call: &Call) -> Result<()> {
    match call.url.clone() {
        Some(url) => actor.visit(url).await,
        None => Ok(()),
    }
}

arguments!(SnapshotArguments {
    /// Show only the lines with this text, with their rows and ancestors
    query: Option<String>,
    /// Show only what can be acted on
    interactive: Option<bool>,
    /// Where a cut answer said to go on
    offset: Option<usize>,
    /// Default 20000; 0 for no limit
    max_chars: Option<usize>,
});

pub const SNAPSHOT: Tool = Tool::new(
    "snapshot",
    "The page, or one element of it, as a tree with refs. query is the cheap way to find something. Actions already answer with what changed.",
    "snapshot --query price",
    Run::Page(|actor, call| snapshot(actor, call).boxed()),
)
.takes(SnapshotArguments::PARAMS, &[])
.targets(Targets::Maybe)
.reads();

async fn snapshot(actor: &mut Actor, call: Call) -> Result<Answer> {
    let SnapshotArguments { query, interactive, offset, max_chars } = call.parse()?;
    let (interactive, offset) = (interactive.unwrap_or_default(), offset.unwrap_or_default());
    actor
        .snapshot(Snapshot { target: call.target, query, interactive, offset, budget: budget(max_chars) })
        .await
}

arguments!(Markdown {
    /// Only the article
    main: Option<bool>,
    /// Only the sections with this text
    query: Option<String>,
    /// Where a cut answer said to go on
    offset: Option<usize>,
    /// Default 20000; 0 for no limit
    max_chars: Option<usize>,
});

pub const MARKDOWN: Tool = Tool::new(
    "markdown",
    "The rendered page, or one element of it, as Markdown. With url and query it finds a fact in one call.",
    "markdown example.com --main",
    Run::Page(|actor, call| markdown(actor, call).boxed()),
)
.takes(Markdown::PARAMS, &[])
.opens(false)
.targets(Targets::Maybe)
.reads();

async fn markdown(actor: &mut Actor, call: Call) -> Result<Answer> {
    let Markdown { main, query, offset, max_chars } = call.parse()?;
    open_first(actor, &call).await?;
    actor
        .markdown(
            call.target.as_ref(),
            main.unwrap_or_default(),
            query,
            offset.unwrap_or_default(),
            budget(max_chars),
        )
        .await
}

arguments!(Links {
    /// Default 50
    limit: Option<Limit>,
    offset: Option<usize>,
});

pub const LINKS: Tool = Tool::new(
    "links",
    "The page's links with their URLs, as JSON.",
    "links example.com --limit 20",
    Run::Page(|actor, call| links(actor, call).boxed()),
)
.takes(Links::PARAMS, &[])
.opens(false)
.reads();

async fn links(actor: &mut Actor, call: Call) -> Result<Answer> {
    let Links { limit, offset } = call.parse()?;
    open_first(actor, &call).await?;
    actor.links(offset.unwrap_or_default(), or_default(limit)).await
}

choice!(ImageFormat(Format) {
    "png" => Format::Png,
    "jpeg" => Format::Jpeg,
});

arguments!(Screenshot {
    full_page: Option<bool>,
    /// Save to this file instead of answering with the image
    path: Option<String>,
    format: Option<ImageFormat>,
    /// For JPEG: 1 to 100, default 85
    quality: Option<Within<1, 100>>,
    /// Scale down to this many pixels
    max_width: Option<Limit>,
    /// Draw the refs on the image
    annotate: Option<bool>,
});

pub const SCREENSHOT: Tool = Tool::new(
    "screenshot",
    "An image of the viewport, the whole page or one element.",
    "screenshot example.com --full-page --path page.png",
    Run::Page(|actor, call| screenshot(actor, call).boxed()),
)
.takes(Screenshot::PARAMS, &[])
.opens(false)
.targets(Targets::Maybe);

async fn screenshot(actor: &mut Actor, call: Call) -> Result<Answer> {
    const JPEG: &[&str] = &["jpg", "jpeg"];
    let Screenshot { full_page, path, format, quality, max_width, annotate } = call.parse()?;
    let extension =
        path.as_ref().and_then(|path| Path::new(path).extension()?.to_str()).map(str::to_lowercase);
    let implied = if extension.is_some_and(|extension| JPEG.contains(&extension.as_str())) {
        Format::Jpeg
    } else {
        Format::Png
    };
    let format = format.map_or(implied, |format| format.0);
    let extensions = if format == Format::Jpeg { JPEG } else { &["png"] };
    let path = path.map(|path| actor.options().files.writable(&path, extensions)).transpose()?;
    open_first(actor, &call).await?;
    let shot = Shot {
        target: call.target,
        full_page: full_page.unwrap_or_default(),
        path,
        format,
        quality: quality.map_or(85, |quality| quality.0 as u8),
        max_width: max_width.map(|width| width.0),
        annotate: annotate.unwrap_or_default(),
    };
    actor.screenshot(shot).await
}

arguments!(Evaluate { expression: String });

pub const EVALUATE: Tool = Tool::new(
    "evaluate",
    "Run JavaScript in the page: an expression, statements or a function. Promises are awaited.",
    "evaluate document.title",
    Run::Page(|actor, call| evaluate(actor, call).boxed()),
)
.takes(Evaluate::PARAMS, &["expression"]);

async fn evaluate(actor: &mut Actor, call: Call) -> Result<Answer> {
    let Evaluate { expression } = call.parse()?;
    if expression.trim().is_empty() {
        return Err(Error::Input("expression is empty. Give the JavaScript to run.".into()));
    }
    actor.evaluate(&expression).await
}

arguments!(Requests {
    /// Part of the URL, a method, a type, a status, or "failed"
    filter: Option<String>,
    /// Default 50
    limit: Option<Limit>,
    offset: Option<usize>,
    /// One request, with its headers and bodies
    id: Option<usize>,
    /// Save them to this .har file instead
    har_path: Option<String>,
});

pub const NETWORK_REQUESTS: Tool = Tool::new(
    "network_requests",
    "The tab's requests, oldest first. Credentials and cookies are masked.",
    "network-requests --filter failed",
    Run::Tab(|_, tab, call| requests(tab, call).boxed()),
)
.takes(Requests::PARAMS, &[])
.reads();

async fn requests(tab: &Tab, call: Call) -> Result<Answer> {
    let Requests { filter, limit, offset, id, har_path } = call.parse()?;
    if let Some(path) = har_path {
        return tab.save_har(filter.as_deref(), &call.options.files.writable(&path, &["har"])?).await;
    }
    match id {
        Some(id) => tab.request(id as u64, offset.unwrap_or_default()).await,
        None => Ok(tab.requests(filter.as_deref(), offset.unwrap_or_default(), or_default(limit))),
    }
}

choice!(Least(Level) {
    "debug" => Level::Debug,
    "log" => Level::Info,
    "info" => Level::Info,
    "warning" => Level::Warning,
    "error" => Level::Error,
});

arguments!(Console {
    /// This level and worse
    level: Option<Least>,
    /// The newest so many; default 50
    limit: Option<Limit>,
});

pub const CONSOLE: Tool = Tool::new(
    "console",
    "The tab's console messages and uncaught errors, with their source.",
    "console --level error",
    Run::Tab(|_, tab, call| console(tab, call).boxed()),
)
.takes(Console::PARAMS, &[])
.reads();

async fn console(tab: &Tab, call: Call) -> Result<Answer> {
    let Console { level, limit } = call.parse()?;
    Ok(tab.console(level.map_or(Level::Debug, |level| level.0), or_default(limit)).into())
}

arguments!(Pdf { path: String });

pub const PDF: Tool = Tool::new(
    "pdf",
    "Save the page as a PDF.",
    "pdf page.pdf",
    Run::Page(|actor, call| pdf(actor, call).boxed()),
)
.takes(Pdf::PARAMS, &["path"]);

async fn pdf(actor: &mut Actor, call: Call) -> Result<Answer> {
    let path = actor.options().files.writable(&call.parse::<Pdf>()?.path, &["pdf"])?;
    actor.pdf(&path).await
}
