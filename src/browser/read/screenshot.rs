//! Screenshots of the viewport, the page or an element.

use tokio::time::{Instant, sleep};

use crate::browser::failure::{Obstacle, Result};
use crate::browser::locate::{Locator, RefTable, Target};
use crate::browser::page::replies::{MissingContent, Viewport};
use crate::browser::page::{Look, Reach, TreeCache};
use crate::content::image::{self, Format, Picture, Tag};
use crate::content::tree::{DocId, Label, Line};
use crate::engine::{Abilities, Capture, NodeId, Rect};
use crate::off_thread::off_thread;
use crate::timing::TIMING;

/// Browsers fail or hang on more.
const MAX_SIDE: f64 = 32_000.0;
const MAX_TAGS: usize = 400;

pub struct Shot {
    pub target: Option<Target>,
    pub full_page: bool,
    /// It goes into an answer rather than a file, so it must be small.
    pub inline: bool,
    pub format: Format,
    pub quality: u8,
    pub max_width: Option<u32>,
    pub annotate: bool,
}

#[derive(Debug)]
pub struct Screenshot {
    pub picture: Picture,
    pub of: Area,
    /// What was captured, in CSS pixels.
    pub rect: Rect,
    /// The length at which a side was cut off, if one was too long.
    pub cut_at: Option<f64>,
    pub missing: MissingContent,
    /// The refs that are drawn on it.
    pub legend: Vec<Label>,
}

#[derive(Debug)]
pub enum Area {
    Viewport,
    Page,
    Element(Label),
}

fn overlap(a: Rect, b: Rect) -> Option<Rect> {
    let (x, y) = (a.x.max(b.x), a.y.max(b.y));
    let (width, height) = ((a.x + a.width).min(b.x + b.width) - x, (a.y + a.height).min(b.y + b.height) - y);
    (width >= 1.0 && height >= 1.0).then_some(Rect { x, y, width, height })
}

pub async fn screenshot(tree: &mut TreeCache, refs: &mut RefTable, shot: Shot) -> Result<Screenshot> {
    let Shot { target, full_page, inline, format, quality, max_width, annotate } = shot;
    tree.helper().require(Abilities::SCREENSHOTS)?;
    tree.refresh(Look::reaching(if annotate { Reach::Whole } else { Reach::Known })).await?;
    let element = match &target {
        Some(target) => Some(Locator::new(tree, refs).locate(target, |_| true).await?),
        None => None,
    };
    if let Some(key) = element.as_ref().map(|element| element.key) {
        tree.in_document(key.doc).scroll_to_node(key.node, true).await?;
        await_scroll(tree).await;
    }
    let missing = if full_page && element.is_none() {
        load_lazy_content(tree).await?
    } else {
        MissingContent::default()
    };
    let Viewport { view, page } = tree.in_top().viewport().await?;
    let (wanted, of) = match element {
        Some(element) => {
            let rect = boxes(tree, element.key.doc, &[element.key.node], false, view).await?.pop().flatten();
            let rect = rect.and_then(|rect| overlap(rect, page));
            (rect.ok_or_else(|| Obstacle::NothingToCapture.of(&element.label))?, Area::Element(element.label))
        }
        None if full_page => (page, Area::Page),
        None => (view, Area::Viewport),
    };
    let rect = Rect { width: wanted.width.min(MAX_SIDE), height: wanted.height.min(MAX_SIDE), ..wanted };
    let beyond_viewport = overlap(rect, view) != Some(rect);
    let (tags, legend) =
        if annotate { tags(tree, refs, rect, view, !beyond_viewport).await } else { Default::default() };
    let as_it_comes = format == Format::Jpeg && max_width.is_none() && !annotate && !beyond_viewport;
    let capture = Capture {
        clip: (rect != view).then_some(rect),
        beyond_viewport,
        jpeg_quality: as_it_comes.then_some(quality),
    };
    let source = tree.helper().page().screenshot(capture).await?;
    let request = image::Request { format, quality, max_width, inline, labels: tags, area_width: rect.width };
    let picture = off_thread(move || image::prepare(source, &request)).await?;
    Ok(Screenshot { picture, of, rect, cut_at: (rect != wanted).then_some(MAX_SIDE), missing, legend })
}

/// Gives what the page still lacks afterwards.
async fn load_lazy_content(tree: &TreeCache) -> Result<MissingContent> {
    let (requests, began) = (tree.tab().read(|facts| facts.network.total), Instant::now());
    tree.in_top().pass_over_page(MAX_SIDE).await?;
    let deadline = Instant::now() + TIMING.lazy_content;
    loop {
        let is_fetching = tree.tab().read(|facts| facts.network.expected(requests, began).next().is_some());
        let missing = tree.in_top().missing_content().await?;
        if (missing.images == 0 && !is_fetching) || Instant::now() >= deadline {
            return Ok(missing);
        }
        sleep(TIMING.wait_poll).await;
    }
}

/// A scroll inside a frame reaches the frames above it, and the screen, a frame or two later.
async fn await_scroll(tree: &TreeCache) {
    for _ in 0..2 {
        let _ = tokio::time::timeout(TIMING.animation_frame, tree.in_top().pulse(true, false)).await;
    }
}

/// Each node's box in the top document's coordinates.
async fn boxes(
    tree: &TreeCache,
    doc: DocId,
    nodes: &[NodeId],
    on_top: bool,
    view: Rect,
) -> Result<Vec<Option<Rect>>> {
    let corners = tree.in_document(doc).corners(nodes, on_top).await?;
    let lifted = tree.lift_points(doc, corners.iter().flatten().flatten().copied().collect()).await?;
    let mut lifted = lifted.chunks_exact(2).map(|pair| Rect {
        x: pair[0].x.min(pair[1].x) + view.x,
        y: pair[0].y.min(pair[1].y) + view.y,
        width: (pair[1].x - pair[0].x).abs(),
        height: (pair[1].y - pair[0].y).abs(),
    });
    Ok(corners.iter().map(|corners| corners.and_then(|_| lifted.next())).collect())
}

/// The refs to draw, and what each of them is.
async fn tags(
    tree: &TreeCache,
    refs: &mut RefTable,
    rect: Rect,
    view: Rect,
    on_top: bool,
) -> (Vec<Tag>, Vec<Label>) {
    let (mut tags, mut legend) = (Vec::new(), Vec::new());
    for doc in tree.documents().iter().map(|document| document.id).collect::<Vec<_>>() {
        let lines: Vec<&Line> =
            tree.outline().lines.iter().filter(|line| line.actionable && line.key.doc == doc).collect();
        let nodes: Vec<_> = lines.iter().map(|line| line.key.node).collect();
        let boxes = boxes(tree, doc, &nodes, on_top, view).await.unwrap_or_default();
        let shown =
            lines.into_iter().zip(boxes).filter_map(|(line, place)| Some((line, overlap(place?, rect)?)));
        for (line, Rect { x, y, width, height }) in shown.take(MAX_TAGS - tags.len()) {
            let number = refs.show(line);
            legend.push(line.label(Some(number)));
            tags.push(Tag { text: format!("e{number}"), x: x - rect.x, y: y - rect.y, width, height });
        }
    }
    (tags, legend)
}
