//! Screenshots of the viewport, the page or an element.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::json;

use super::off_thread;
use crate::browser::mirror::{Look, Reach};
use crate::browser::{Actor, Answer, Target};
use crate::content::image::{self, Format, Label, Picture};
use crate::content::text::EFFECT_CHARS;
use crate::content::tree::print::{Refs, Sheet};
use crate::content::tree::{DocId, Line};
use crate::engine::{Abilities, Capture, NodeId, Point, Rect};
use crate::error::{Error, Result};
use crate::policy::files::Files;

/// Browsers fail or hang on more.
const MAX_SIDE: f64 = 32_000.0;
const MAX_LABELS: usize = 400;

pub struct Shot {
    pub target: Option<Target>,
    pub full_page: bool,
    pub path: Option<PathBuf>,
    pub format: Format,
    pub quality: u8,
    pub max_width: Option<u32>,
    pub annotate: bool,
}

/// Both in the top document's coordinates.
#[derive(Deserialize)]
struct Viewport {
    view: Rect,
    page: Rect,
}

fn overlap(a: Rect, b: Rect) -> Option<Rect> {
    let (x, y) = (a.x.max(b.x), a.y.max(b.y));
    let (width, height) = ((a.x + a.width).min(b.x + b.width) - x, (a.y + a.height).min(b.y + b.height) - y);
    (width >= 1.0 && height >= 1.0).then_some(Rect { x, y, width, height })
}

impl Actor {
    pub async fn screenshot(&mut self, shot: Shot) -> Result<Answer> {
        self.world.require(Abilities::SCREENSHOTS)?;
        self.look(Look { reach: if shot.annotate { Reach::Whole } else { Reach::Known }, ..Look::default() })
            .await?;
        let element = match &shot.target {
            Some(target) => Some(self.locate(target, |_| true).await?),
            None => None,
        };
        if let Some(key) = element.as_ref().map(|element| element.key) {
            self.ask::<bool>(key.doc, "scrollToNode", json!({"node": key.node, "ifNeeded": true})).await?;
            self.await_scroll().await;
        }
        let Viewport { view, page } = self.ask(self.mirror.top.id, "viewport", json!({})).await?;
        let (wanted, what) = match element {
            Some(element) => {
                let area =
                    self.boxes(element.key.doc, &[element.key.node], false, view).await?.pop().flatten();
                let unseen = || {
                    Error::Refused(format!(
                        "{} is not visible, so there is nothing to capture.",
                        element.label
                    ))
                };
                (area.and_then(|area| overlap(area, page)).ok_or_else(unseen)?, element.label)
            }
            None if shot.full_page => (page, "the whole page".into()),
            None => (view, "the viewport".into()),
        };
        let area = Rect { width: wanted.width.min(MAX_SIDE), height: wanted.height.min(MAX_SIDE), ..wanted };
        let beyond_viewport = overlap(area, view) != Some(area);
        let (labels, legend) =
            if shot.annotate { self.labels(area, view, !beyond_viewport).await? } else { Default::default() };
        let as_it_comes =
            shot.format == Format::Jpeg && shot.max_width.is_none() && !shot.annotate && !beyond_viewport;
        let capture = Capture {
            clip: (area != view).then_some(area),
            beyond_viewport,
            jpeg_quality: as_it_comes.then_some(shot.quality),
        };
        let source = self.page.screenshot(capture).await?;
        let Shot { format, quality, max_width, path, .. } = shot;
        let inline = path.is_none();
        let request = image::Request { format, quality, max_width, inline, labels, area_width: area.width };
        let picture = off_thread(move || image::prepare(source, &request)).await?;
        let cut = (area != wanted).then(|| format!("Only the first {MAX_SIDE} px were captured."));
        match path {
            Some(path) => save(&path, &picture, cut, legend),
            None => Ok(present(picture, &what, area, cut, &legend)),
        }
    }

    /// A scroll inside a frame reaches the frames above it, and the screen, a frame or two later.
    async fn await_scroll(&mut self) {
        for _ in 0..2 {
            let drawn = self.ask::<serde_json::Value>(self.mirror.top.id, "pulse", json!({"frame": true}));
            let _ = tokio::time::timeout(std::time::Duration::from_millis(100), drawn).await;
        }
    }

    /// Each node's box in the top document's coordinates.
    async fn boxes(
        &mut self,
        doc: DocId,
        nodes: &[NodeId],
        on_top: bool,
        view: Rect,
    ) -> Result<Vec<Option<Rect>>> {
        let corners: Vec<Option<[Point; 2]>> =
            self.ask(doc, "corners", json!({"nodes": nodes, "onTop": on_top})).await?;
        let lifted = self.lift_all(doc, corners.iter().flatten().flatten().copied().collect()).await?;
        let mut lifted = lifted.chunks_exact(2).map(|pair| {
            let (x, y) = (pair[0].x.min(pair[1].x), pair[0].y.min(pair[1].y));
            Rect {
                x: x + view.x,
                y: y + view.y,
                width: (pair[1].x - pair[0].x).abs(),
                height: (pair[1].y - pair[0].y).abs(),
            }
        });
        Ok(corners.iter().map(|corners| corners.and_then(|_| lifted.next())).collect())
    }

    /// The refs to draw, and what each of them is.
    async fn labels(&mut self, area: Rect, view: Rect, on_top: bool) -> Result<(Vec<Label>, String)> {
        let outline = self.outline();
        let (mut labels, mut legend) = (Vec::new(), Sheet::new(EFFECT_CHARS));
        for doc in self.mirror.documents().iter().map(|document| document.id).collect::<Vec<_>>() {
            let lines: Vec<&Line> =
                outline.lines.iter().filter(|line| line.actionable && line.key.doc == doc).collect();
            let nodes: Vec<_> = lines.iter().map(|line| line.key.node).collect();
            let boxes = self.boxes(doc, &nodes, on_top, view).await.unwrap_or_default();
            let shown =
                lines.into_iter().zip(boxes).filter_map(|(line, place)| Some((line, overlap(place?, area)?)));
            for (line, Rect { x, y, width, height }) in shown.take(MAX_LABELS - labels.len()) {
                let number = self.refs.show(line);
                legend.add(&line.label(Some(number)));
                labels.push(Label {
                    text: format!("e{number}"),
                    x: x - area.x,
                    y: y - area.y,
                    width,
                    height,
                });
            }
        }
        Ok((labels, legend.text))
    }
}

fn save(path: &std::path::Path, picture: &Picture, cut: Option<String>, legend: String) -> Result<Answer> {
    Files::write(path, &picture.bytes)?;
    let format = picture.format;
    let mut saved = json!({"saved_to": path.to_string_lossy(), "size_bytes": picture.bytes.len(), "format": format.name(), "mime": format.mime()});
    for (name, text) in [("note", cut.unwrap_or_default()), ("refs", legend)] {
        if !text.is_empty() {
            saved[name] = text.into();
        }
    }
    Ok(saved.into())
}

fn present(picture: Picture, what: &str, area: Rect, cut: Option<String>, legend: &str) -> Answer {
    let mut text = format!("{}x{} {} of {what}", picture.width, picture.height, picture.format.name());
    let scale = area.width / f64::from(picture.width.max(1));
    if (scale - 1.0).abs() > 0.01 {
        text += &format!(", scaled from {:.0}x{:.0} CSS px", area.width, area.height);
    }
    if scale > 2.5 && area.height > area.width {
        text += ". To read it, scroll and capture the viewport, or give a path";
    }
    let text = [text, cut.unwrap_or_default(), legend.into()]
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join("\n");
    Answer { image: Some((picture.bytes, picture.format.mime())), ..text.into() }
}
