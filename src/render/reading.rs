//! The answers of the tools that read, as far as they are not JSON.

use std::path::PathBuf;

use serde_json::json;

use super::lines::{all_states, label, listing, status_line};
use super::{ConsoleMessage, Data, Element, Level, Node, Reply, SavedFile, joined, notes};
use crate::browser::read::{Area, MarkdownPart, Screenshot, TreeScope, TreeView};
use crate::browser::tab::console::Messages;
use crate::content::address::readable;
use crate::content::search::Hit;
use crate::content::text::{
    ANSWER_CHARS, CUT_NOTE_CHARS, EFFECT_CHARS, Excerpt, clip, count, quote, quote_clipped,
};
use crate::content::tree::Listed;
use crate::engine;

/// A picture that was shrunk by more than this cannot be read.
const LEGIBLE_SCALE: f64 = 2.5;

/// Says of each item in turn whether it still fits into `room` characters, a line each.
pub(super) fn fitting(mut room: usize) -> impl FnMut(&str) -> bool {
    move |text| room.checked_sub(text.chars().count() + 1).map(|left| room = left).is_some()
}

pub(super) fn tree(view: &TreeView, lines: &[Listed], wants_data: bool) -> Reply {
    let tree = match &view.scope {
        _ if !lines.is_empty() => listing(lines),
        TreeScope::Page if notes::names_media(&view.notes) => String::new(),
        TreeScope::Page => "(The page shows nothing.)".into(),
        TreeScope::Element => "(It shows nothing.)".into(),
        TreeScope::Query(words) => no_match(words),
    };
    let data = if wants_data { nodes(view, lines) } else { Data::None };
    let text =
        joined([status_line(&view.page), tree].into_iter().chain(notes::in_brackets(&view.notes)), "\n");
    Reply::text(text).with_data(data).on_page(&view.page).with_notes(&view.notes)
}

pub(super) fn no_match(query: &str) -> String {
    format!("Nothing matches {}.", quote_clipped(query, 100))
}

fn nodes(view: &TreeView, lines: &[Listed]) -> Data {
    let (mut nodes, mut next_offset) = (Vec::new(), None);
    for listed in lines {
        match listed {
            Listed::Line(listed) => {
                let line = &view.outline.lines[listed.index];
                nodes.push(Node {
                    element: Element { name: line.name.clone(), ..(&line.label(listed.reference)).into() },
                    depth: listed.depth,
                    value: line.value.clone(),
                    states: all_states(line).collect(),
                    options: line.options.clone(),
                });
            }
            Listed::More { offset, .. } => next_offset = Some(*offset),
            _ => {}
        }
    }
    Data::Tree { nodes, next_offset }
}

pub(super) fn excerpt(Excerpt { text, chars_left, next_offset }: &Excerpt) -> String {
    if *chars_left == 0 {
        return text.clone();
    }
    let gap = if text.ends_with('\n') { "" } else { "\n" };
    format!("{text}{gap}… {chars_left} more characters: call again with offset={next_offset}")
}

pub(super) fn markdown(MarkdownPart { page, part, is_start, notes: all }: MarkdownPart) -> Reply {
    let status = page.status.filter(|&status| status >= 400 && is_start);
    let warning = status.map(|status| format!("(The server answered {status}.)"));
    let shown = match excerpt(&part) {
        empty if empty.trim().is_empty() && !notes::names_media(&all) => "(The page shows no text.)".into(),
        shown => shown,
    };
    let text = joined(warning.into_iter().chain(notes::in_brackets(&all)).chain([shown]), "\n\n");
    let next_offset = (part.chars_left > 0).then_some(part.next_offset);
    Reply::text(text)
        .with_data(Data::Markdown { text: part.text, next_offset })
        .on_page(&page)
        .with_notes(&all)
}

pub(super) fn screenshot(
    Screenshot { picture, of, rect, cut_at, missing, legend }: Screenshot,
    saved_to: Option<PathBuf>,
) -> Reply {
    let cut = cut_at.map(|side| format!("Only the first {side} px were captured."));
    let lacks = [
        (missing.images > 0).then(|| format!("{} had not loaded.", count(missing.images, "image"))),
        (missing.scrolled_away > 0).then(|| {
            format!(
                "An area scrolls by itself and hides {} px: scroll it and capture again.",
                missing.scrolled_away
            )
        }),
    ];
    let cut = joined(cut.into_iter().chain(lacks.into_iter().flatten()), " ");
    let mut fits = fitting(EFFECT_CHARS);
    let legend = joined(legend.iter().map(label).filter(|line| fits(line)), "\n");
    let format = picture.format;
    if let Some(path) = saved_to {
        let mut saved = json!({
            "saved_to": path.to_string_lossy(), "size_bytes": picture.bytes.len(), "format": format.name(),
            "mime": format.mime(),
        });
        for (name, text) in [("note", cut), ("refs", legend)].into_iter().filter(|(_, text)| !text.is_empty())
        {
            saved[name] = text.into();
        }
        return Reply::json(&saved).with_data(Data::Saved(SavedFile { path, left_out: Vec::new() }));
    }
    let what = match &of {
        Area::Viewport => "the viewport".into(),
        Area::Page => "the whole page".into(),
        Area::Element(element) => label(element),
    };
    let mut text = format!("{}x{} {} of {what}", picture.width, picture.height, format.name());
    let scale = rect.width / f64::from(picture.width.max(1));
    if (scale - 1.0).abs() > 0.01 {
        text += &format!(", scaled from {:.0}x{:.0} CSS px", rect.width, rect.height);
    }
    if scale > LEGIBLE_SCALE && rect.height > rect.width {
        text += ". To read it, scroll and capture the viewport, or give a path";
    }
    Reply { image: Some((picture.bytes, format.mime())), ..Reply::text(joined([text, cut, legend], "\n")) }
}

pub(super) fn search_results(hits: Vec<Hit>) -> Reply {
    let entry = |(number, hit): (usize, &Hit)| {
        let snippet = if hit.snippet.is_empty() {
            String::new()
        } else {
            format!("\n   {}", quote_clipped(&hit.snippet, 400))
        };
        format!("{number}. {}\n   {}{snippet}", quote_clipped(&hit.title, 200), clip(&hit.url, 1000))
    };
    let all = joined((1..).zip(&hits).map(entry), "\n");
    let text =
        if hits.is_empty() { "No results. Try fewer or other words." } else { &clip(&all, ANSWER_CHARS - 1) };
    Reply::text(text.into()).with_data(Data::SearchResults(hits))
}

pub(super) fn console(Messages { newest, page_starts, earlier, dropped }: Messages) -> Reply {
    let messages: Vec<_> = newest.into_iter().map(console_message).collect();
    let mut fits = fitting(ANSWER_CHARS - 2 * CUT_NOTE_CHARS);
    let with_page = |(at, message)| match page_starts.iter().find(|(start, _)| *start == at) {
        Some((_, url)) => format!("page {}\n{}", clip(url, 200), console_line(message)),
        None => console_line(message),
    };
    let mut lines: Vec<_> =
        messages.iter().enumerate().rev().map(with_page).take_while(|line| fits(line)).collect();
    let earlier = earlier + messages.len() - lines.len();
    if earlier > 0 {
        lines.push(format!("… {}: raise limit, or choose a level", count(earlier, "earlier message")));
    }
    if dropped > 0 {
        lines.push(format!("… {} dropped", count(dropped, "older message")));
    }
    lines.reverse();
    let text = if lines.is_empty() { "No messages.".into() } else { lines.join("\n") };
    Reply::text(text).with_data(Data::Console(messages))
}

fn console_message(
    engine::ConsoleMessage { level, uncaught, text, source }: engine::ConsoleMessage,
) -> ConsoleMessage {
    let level = match level {
        engine::Level::Debug => Level::Debug,
        engine::Level::Info => Level::Info,
        engine::Level::Warning => Level::Warning,
        engine::Level::Error => Level::Error,
    };
    ConsoleMessage { level, uncaught, text, source: readable(&source) }
}

fn console_line(message: &ConsoleMessage) -> String {
    let level = match message.level {
        _ if message.uncaught => "uncaught",
        Level::Debug => "debug",
        Level::Info => "info",
        Level::Warning => "warning",
        Level::Error => "error",
    };
    format!("{level} {} {}", quote(&message.text), message.source.replace(char::is_control, ""))
        .trim_end()
        .into()
}
