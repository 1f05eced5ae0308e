//! What calls take. Each type is sent as the arguments of its tool.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::browser::locate;
use crate::render::Element;
use crate::render::json::merged;

/// Which element is meant. A text converts to a ref if it looks like one, and otherwise to a name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// Such as `e3`, from a tree or an outcome.
    Ref(String),
    /// CSS, through frames and open shadow roots.
    Selector(String),
    /// An accessible name or visible text.
    Name(String),
    /// Made by [`Target::within`] and [`Target::nth`].
    #[non_exhaustive]
    Among {
        /// A name or a selector.
        of: Box<Target>,
        /// Text of what holds it, or a ref.
        within: Option<String>,
        /// From 1.
        nth: Option<u32>,
    },
}

impl Target {
    /// The one element that this CSS matches.
    pub fn selector(css: &str) -> Self {
        Self::Selector(css.into())
    }

    /// The one element of this name, even if the name looks like a ref.
    pub fn name(text: &str) -> Self {
        Self::Name(text.into())
    }

    /// The match in the row, card, section or dialog that has this text or this ref.
    #[must_use]
    pub fn within(self, holder: &str) -> Self {
        Self::Among { of: Box::new(self), within: Some(holder.into()), nth: None }
    }

    /// This one of several matches, from 1.
    #[must_use]
    pub fn nth(self, number: u32) -> Self {
        Self::Among { of: Box::new(self), within: None, nth: Some(number) }
    }

    /// `prefix` is what the argument's name starts with.
    pub(super) fn argument(self, prefix: &str) -> Value {
        let (name, text) = match self {
            Self::Ref(text) => ("ref", text),
            Self::Selector(text) => ("selector", text),
            Self::Name(text) => ("name", text),
            Self::Among { of, within, nth } => {
                let within = within.map(|within| json!({format!("{prefix}within"): within}));
                let nth = nth.map(|nth| json!({format!("{prefix}nth"): nth}));
                return merged([of.argument(prefix)].into_iter().chain(within).chain(nth)).into();
            }
        };
        json!({format!("{prefix}{name}"): text})
    }
}

impl From<&str> for Target {
    fn from(text: &str) -> Self {
        if locate::Target::parse_ref(text).is_some() { Self::Ref(text.into()) } else { Self::name(text) }
    }
}

impl From<&Element> for Target {
    fn from(element: &Element) -> Self {
        element.reference.clone().map_or_else(|| Self::name(&element.name), Self::Ref)
    }
}

/// Where a file is saved. A path converts to one that replaces only a file that jmcp wrote, and that has not changed since.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SavePath {
    path: PathBuf,
    overwrite: bool,
}

impl SavePath {
    /// Replaces whatever file is there.
    pub fn overwrite(path: impl AsRef<Path>) -> Self {
        Self { overwrite: true, ..path.into() }
    }

    /// `name` is the argument that takes the path.
    pub(super) fn arguments(self, name: &str) -> Value {
        json!({name: self.path.to_string_lossy(), "overwrite": self.overwrite})
    }
}

impl<P: AsRef<Path>> From<P> for SavePath {
    fn from(path: P) -> Self {
        Self { path: path.as_ref().into(), overwrite: false }
    }
}

/// Declares enums whose variants are sent as their names in lower case.
macro_rules! choices {
    ($($(#[$doc:meta])* $name:ident { $($variant:ident),* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
        #[serde(rename_all = "lowercase")]
        #[non_exhaustive]
        #[allow(missing_docs)]
        pub enum $name { $($variant),* }
    )*};
}

choices! {
    /// A mouse button.
    Button { Left, Right, Middle }
    /// A key that is held during a click.
    Modifier { Control, Shift, Alt, Meta }
    /// Which way to scroll.
    Direction { Up, Down, Left, Right }
    /// Where a drag ends, beside its destination.
    DropPosition { Onto, Before, After }
    /// The format of a screenshot.
    ImageFormat { Png, Jpeg }
    /// What `prefers-color-scheme` matches.
    ColorScheme { Light, Dark }
}

/// Declares builders whose methods set the tool's arguments of the same names.
macro_rules! options {
    ($($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default)]
        #[must_use]
        pub struct $name(pub(super) Map<String, Value>);

        impl $name {
            /// With nothing set.
            pub fn new() -> Self {
                Self::default()
            }

            $($(#[$field_doc])*
            pub fn $field(mut self, value: $type) -> Self {
                self.0.insert(stringify!($field).into(), json!(value));
                self
            })*
        }
    )*};
}

options! {
    /// How to click.
    ClickOptions {
        /// The left one unless set.
        button: Button,
        /// 2 for a double click, and at most 3.
        count: u32,
        /// Keys to hold.
        modifiers: &[Modifier],
        /// Click only if that is needed to reach this state, and read it back.
        checked: bool,
        /// Click only if that is needed to open or close it, and read that back.
        expanded: bool,
        /// Select this text inside the target instead of clicking.
        select_text: &str,
    }
    /// How to drag. It needs a start, `target` or `x` and `y`, and an end, `to` or `to_x` and `to_y`.
    DragOptions {
        /// Of the point to start at, in CSS pixels of the viewport.
        x: f64,
        /// Of the point to start at.
        y: f64,
        /// Of the point to end at.
        to_x: f64,
        /// Of the point to end at.
        to_y: f64,
        /// Onto the destination unless set.
        position: DropPosition,
        /// A pause after the press.
        hold_ms: u32,
    }
    /// How to type.
    TypeOptions {
        /// Press Enter afterwards.
        submit: bool,
        /// Keep what the field holds.
        append: bool,
        /// One key at a time.
        slowly: bool,
    }
    /// How to scroll. With only a target, that is brought into view.
    ScrollOptions {
        /// Down unless set.
        direction: Direction,
        /// In pixels. Most of a screen unless set.
        amount: u32,
    }
    /// What to wait for. All that is set must hold together. With nothing set, it is what is still loading.
    WaitOptions {
        /// Until this text is shown.
        text: &str,
        /// Until this text is not.
        text_gone: &str,
        /// Until something visible matches this CSS.
        selector: &str,
        /// Until the URL holds this, in which `*` stands for anything.
        url: &str,
        /// Until nothing is loading, downloads included.
        loaded: bool,
    }
    /// Which part of the tree to read.
    TreeOptions {
        /// Only the lines with this text, with their rows and ancestors.
        query: &str,
        /// Only what can be acted on.
        interactive: bool,
        /// Add where each line is drawn, and list drawn shapes.
        boxes: bool,
        /// Leave out the controls that each row repeats.
        brief: bool,
        /// Also the text that a person cannot see, marked.
        unseen: bool,
        /// The line to start at.
        offset: usize,
        /// The most characters of text. There is no limit unless set.
        max_chars: usize,
    }
    /// Which part of the page to give as Markdown.
    MarkdownOptions {
        /// Only the article.
        main: bool,
        /// Only the passages with this text, or that best answer this question.
        query: &str,
        /// Only the headings, with each section's size.
        outline: bool,
        /// Also the text that a person cannot see, marked.
        unseen: bool,
        /// Follow links, and read at most this many pages.
        crawl: u32,
        /// The URL that a crawl stays under. The page's folder unless set.
        under: &str,
        /// Crawl with the session's cookies, storage and headers.
        signed_in: bool,
        /// The `.md` file to save to, or the folder for a crawl's pages.
        path: &str,
        /// Replace a file even if jmcp did not write it, or it has changed since.
        overwrite: bool,
        /// The character to start at.
        offset: usize,
        /// The most characters. There is no limit unless set.
        max_chars: usize,
    }
    /// Which rows to collect, and where to put them.
    ExtractOptions {
        /// Columns of one's own, each `name=css` or `name=css@attribute`.
        fields: &[&str],
        /// Go on through scrolling, "load more" and next pages.
        all: bool,
        /// The control for more rows, if it is not found.
        next: &str,
        /// The most rows.
        limit: u32,
        /// The `.csv`, `.json` or `.jsonl` file to save to.
        path: &str,
        /// Replace a file even if jmcp did not write it, or it has changed since.
        overwrite: bool,
        /// Go on where the tab's last extraction stopped.
        resume: bool,
        /// Also the text that a person cannot see, marked.
        unseen: bool,
    }
    /// What to capture, and how.
    ScreenshotOptions {
        /// The whole page instead of the viewport.
        full_page: bool,
        /// PNG unless set, or unless a path says JPEG.
        format: ImageFormat,
        /// From 1 to 100, for JPEG.
        quality: u8,
        /// Scale down to this many pixels.
        max_width: u32,
        /// Draw the refs on the image.
        annotate: bool,
    }
    /// What a blocked request is answered with instead.
    Response {
        /// 200 unless set.
        status: u16,
        /// Empty unless set.
        body: &str,
        /// Guessed from the body unless set.
        content_type: &str,
    }
    /// What the pages see. What is not set stays as it is.
    Emulation {
        /// Of the viewport, in CSS pixels.
        width: u32,
        /// Of the viewport, in CSS pixels.
        height: u32,
        /// Light or dark.
        color_scheme: ColorScheme,
        /// Such as `de-DE`.
        locale: &str,
        /// Such as `Europe/Berlin`.
        timezone: &str,
        /// The whole header.
        user_agent: &str,
        /// Whether every request fails.
        offline: bool,
        /// `phone`, `tablet`, `desktop`, or a model such as `Pixel 7`.
        device: &str,
        /// Latitude and longitude, such as `38.72,-9.14`.
        location: &str,
        /// All that are to be granted, such as `camera`.
        permissions: &[&str],
        /// All that go with the requests to the tab's site, each as `Name: value`.
        headers: &[&str],
        /// The other hosts that get `headers`, such as `*.example.com`.
        header_hosts: &[&str],
        /// `slow-3g`, `3g`, `4g` or `none`.
        throttle: &str,
    }
}

/// Gives each of these builders a target.
macro_rules! targeted {
    ($($name:ident),*) => {$(
        impl $name {
            /// The element to work on.
            pub fn target(self, target: impl Into<Target>) -> Self {
                let others = self.0.into_iter().filter(|(name, _)| {
                    !crate::tools::TARGET.contains(&name.as_str()) && name != "within" && name != "nth"
                });
                Self(merged([Value::from_iter(others), target.into().argument("")]))
            }
        }
    )*};
}

targeted!(DragOptions, ScrollOptions, TreeOptions, MarkdownOptions, ExtractOptions, ScreenshotOptions);

impl DragOptions {
    /// The element to end at.
    pub fn to(self, target: impl Into<Target>) -> Self {
        Self(merged([self.0.into(), target.into().argument("to_")]))
    }

    /// Points to pass, each as `(x, y)`.
    pub fn via(mut self, points: &[(f64, f64)]) -> Self {
        self.0.insert("via".into(), points.iter().map(|(x, y)| format!("{x},{y}")).collect());
        self
    }
}

impl WaitOptions {
    /// How long to wait: 10 s unless set. With no condition, this is a pause.
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.0.insert("timeout_ms".into(), json!(limit.as_millis().min(u32::MAX.into()) as u32));
        self
    }
}
