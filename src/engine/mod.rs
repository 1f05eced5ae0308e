//! The seam between behaviour and protocols: the primitives that a driver supplies.
//!
//! Nothing here waits for a page, retries or judges an outcome. That is written once, in `browser`.

mod device;
mod event;
mod input;
mod interception;
pub mod keys;
mod node;
mod role;
mod settings;

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;

pub use self::device::*;
pub use self::event::*;
pub use self::input::*;
pub use self::interception::*;
pub use self::node::*;
pub use self::role::Role;
pub use self::settings::*;
use crate::error::{Error, Result};

pub type FrameId = Arc<str>;
pub type ContextId = String;

bitflags::bitflags! {
    /// What an engine really does, as opposed to reporting success for.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Abilities: u16 {
        /// [`Page::tree`] gives a whole and usable tree.
        const TREE = 1;
        /// Boxes and hit tests follow from real layout, and input reaches whatever is drawn.
        const LAYOUT = 1 << 1;
        const SCREENSHOTS = 1 << 2;
        /// A dialog holds its page until it is answered. Otherwise [`Page::answer_dialog`] answers the next one ahead.
        const DIALOGS = 1 << 3;
        /// [`Reply::closed_roots`] is filled in.
        const CLOSED_ROOTS = 1 << 4;
        /// [`Page::click_listeners`] works.
        const LISTENERS = 1 << 5;
        const PDF = 1 << 6;
        /// [`Page::emulate`] does more than set the viewport.
        const EMULATION = 1 << 7;
        /// The pages of a context share `localStorage`.
        const SHARED_STORAGE = 1 << 8;
        const COLOR_SCHEME = 1 << 9;
        /// [`Input::Text`] is announced by a trusted `beforeinput`, and cancelling that keeps it out.
        const CANCELLABLE_TEXT = 1 << 10;
        /// [`Page::drag_files`] works.
        const FILE_DRAGS = 1 << 11;
        /// Interception and emulation hold for the requests of service workers, if there are any.
        const WORKER_RULES = 1 << 12;
        /// With a device that has touch, a click is a tap.
        const TOUCH = 1 << 13;
        /// [`Page::set_files`] takes a folder for an input that asks for one.
        const FOLDERS = 1 << 14;
        /// A key that is never released has no effect on later input.
        const STATELESS_KEYS = 1 << 15;
    }
}

impl Abilities {
    /// The error for a call that needs this ability of an engine that lacks it.
    pub fn refusal(self) -> Error {
        let (lack, able) = match self {
            Self::TREE => ("has no usable tree of its own, so leave out --tree", "chromium"),
            Self::SCREENSHOTS => (
                "renders nothing, so there is no screenshot: read the page with snapshot or markdown",
                "chromium or firefox",
            ),
            Self::COLOR_SCHEME => ("cannot emulate color_scheme", "chromium"),
            Self::FOLDERS => ("cannot give a page a folder", "chromium"),
            Self::PDF => ("cannot print to PDF", "chromium or firefox"),
            Self::EMULATION => ("can emulate only width and height", "chromium"),
            _ => (
                "has no layout, so positions mean nothing: go by ref, selector or name",
                "chromium or firefox",
            ),
        };
        Error::Unsupported(format!("This engine {lack}. --engine {able} can do it."))
    }
}

#[derive(Clone, Debug)]
pub struct Identity {
    pub engine: &'static str,
    pub version: String,
}

/// What the user has set for every page, wherever the browser comes from.
#[derive(Clone, Debug, Default)]
pub struct PageOptions {
    /// Run in each document before its own scripts.
    pub init_scripts: Arc<[String]>,
    pub ignores_https_errors: bool,
    pub watched: Watched,
    /// Nothing leaves the browser unless an observer has allowed it, whatever [`Page::intercept`] says. That covers
    /// workers, popups and WebSockets. Only for an owned browser.
    pub is_guarded: bool,
}

/// What a driver needs to know before it opens pages.
#[derive(Clone, Debug)]
pub struct Setup {
    /// An expression that gives the function behind [`Page::call`].
    pub helper_script: &'static str,
    pub pages: PageOptions,
    /// `None` leaves pages at the size of their window.
    pub viewport: Option<(u32, u32)>,
    /// Whether jmcp started the browser. Somebody else's keeps its settings, and its tabs are left alone.
    pub owned: bool,
    /// Whether a person may be using the pages too.
    pub shared_with_person: bool,
    /// Where the browser puts downloads until they are complete.
    pub download_staging: PathBuf,
}

/// A tab that jmcp did not open.
#[derive(Clone, Debug)]
pub struct ForeignTab {
    pub id: String,
    pub url: String,
    pub title: String,
}

#[async_trait]
pub trait Engine: Send + Sync {
    fn identity(&self) -> Identity;
    fn is_connected(&self) -> bool;
    /// Returns once the browser itself has answered in any way, whatever its pages are doing.
    async fn ping(&self);
    /// Ends a connection that has gone silent, without waiting for its other end.
    fn abandon(&self);
    /// Whether pages without a context get somebody's logins. If not, no two sessions have cause to share them.
    fn has_profile(&self) -> bool {
        true
    }
    /// An isolated set of cookies and storage.
    async fn new_context(&self) -> Result<ContextId>;
    async fn close_context(&self, context: &ContextId) -> Result<()>;
    /// Here and below, no context means the browser's own profile.
    async fn cookies(&self, context: Option<&ContextId>) -> Result<Vec<Cookie>>;
    async fn set_cookies(&self, context: Option<&ContextId>, cookies: &[Cookie]) -> Result<()>;
    async fn clear_cookies(&self, context: Option<&ContextId>) -> Result<()>;
    /// Opens a blank page.
    async fn open_page(
        &self,
        context: Option<&ContextId>,
        observer: Arc<dyn Observer>,
    ) -> Result<Arc<dyn Page>>;
    /// The tabs of the browser's own profile that jmcp does not drive. Attaches to none of them.
    async fn foreign_tabs(&self) -> Result<Vec<ForeignTab>>;
    async fn adopt_page(&self, id: &str, observer: Arc<dyn Observer>) -> Result<Arc<dyn Page>>;
    /// Closes an owned browser, and only lets go of any other.
    async fn leave(&self);
}

/// What the helper function returned.
#[derive(Debug, Default)]
pub struct Reply {
    pub json: String,
    pub nodes: Vec<NodeId>,
    /// The closed shadow roots that `nodes` host.
    pub closed_roots: Vec<NodeId>,
}

pub enum Evaluated {
    Value(String),
    /// The source did not compile, so none of it ran.
    SyntaxError(String),
}

pub enum ResponseBody {
    Bytes(Vec<u8>),
    /// The browser has decoded it. Chromium without a charset, and Firefox with any but UTF-8, take each byte for a letter.
    Decoded(String),
}

/// A step in dragging files from outside the browser.
#[derive(Clone, Copy, Debug)]
pub enum FileDrag {
    Enter,
    Drop,
    Cancel,
}

#[derive(Clone, Copy, Debug)]
pub struct Capture {
    /// In the top document's coordinates. `None` is the viewport.
    pub clip: Option<Rect>,
    pub beyond_viewport: bool,
    /// `None` asks for PNG.
    pub jpeg_quality: Option<u8>,
}

/// The viewport as it was drawn.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    pub jpeg_base64: String,
    /// Its width and height in the pixels that input is given in.
    pub size: Point,
}

/// Must not block.
pub type FrameSink = Box<dyn Fn(Frame) + Send>;

#[async_trait]
pub trait Page: Send + Sync {
    fn abilities(&self) -> Abilities;
    fn main_frame(&self) -> FrameId;
    /// Whether the browser runs on macOS, which need not be where jmcp does.
    fn is_on_macos(&self) -> bool {
        cfg!(target_os = "macos")
    }

    /// Starts a navigation. One that is known to have failed is an error; events tell the rest.
    async fn navigate(&self, url: &str) -> Result<()>;
    /// Starts a move through history. False if there is no such entry.
    async fn traverse(&self, delta: i32) -> Result<bool>;
    async fn reload(&self) -> Result<()>;
    async fn title(&self) -> Result<String>;

    /// Calls the helper function in the frame's isolated world, installing it first if need be.
    /// It gets `request` and then the nodes, with `null` for those that are gone.
    async fn call(&self, frame: &FrameId, request: String, nodes: &[NodeId]) -> Result<Reply>;
    /// Runs the function `part` in the frame's isolated world, with the helper as its argument.
    async fn extend_helper(&self, frame: &FrameId, part: &'static str) -> Result<()>;
    /// Runs `source` in the page's own world, and passes its value to the function `finish`,
    /// which returns a string or a promise of one.
    async fn evaluate(&self, source: &str, finish: &'static str) -> Result<Evaluated>;
    /// Calls `function` where the browser's PDF viewer runs, and gives the text that it returns.
    async fn evaluate_in_viewer(&self, function: &'static str) -> Result<String> {
        let (Evaluated::Value(text) | Evaluated::SyntaxError(text)) = self.evaluate("({})", function).await?;
        Ok(text)
    }
    /// Ends a script that does not return.
    async fn interrupt(&self) -> Result<()>;

    /// Only with [`Abilities::TREE`].
    async fn tree(&self, _: &FrameId, _: TreePart<'_>) -> Result<Vec<AxNode>> {
        Err(Abilities::TREE.refusal())
    }
    /// The elements under `document` that listen for a press or a click. Only with [`Abilities::LISTENERS`].
    async fn click_listeners(&self, _: &FrameId, _document: NodeId) -> Result<Vec<NodeId>> {
        Ok(Vec::new())
    }
    async fn content_frame(&self, frame: &FrameId, owner: NodeId) -> Result<Option<FrameId>>;

    /// Sends trusted input, in order, and returns once the page has handled it.
    async fn input(&self, events: &[Input]) -> Result<()>;
    async fn set_files(&self, frame: &FrameId, input: NodeId, paths: &[PathBuf]) -> Result<()>;
    /// Only with [`Abilities::FILE_DRAGS`].
    async fn drag_files(&self, _: FileDrag, _at: Point, _paths: &[PathBuf]) -> Result<()> {
        Err(Abilities::FILE_DRAGS.refusal())
    }
    /// While on, a file chooser is an [`Event::FileChooser`] instead of a window.
    async fn catch_file_choosers(&self, on: bool) -> Result<()>;
    async fn answer_dialog(&self, accept: bool, text: Option<&str>) -> Result<()>;
    /// For an engine that takes its answers in advance: the last one no longer counts as given.
    fn forget_answer(&self) {}

    async fn screenshot(&self, capture: Capture) -> Result<Vec<u8>>;
    /// Sends a picture whenever the page is drawn anew, until it is called with `None`. False if the engine cannot.
    async fn screencast(&self, _: Option<FrameSink>) -> Result<bool> {
        Ok(false)
    }
    async fn request_body(&self, request: &RequestId) -> Result<Vec<u8>>;
    async fn response_body(&self, request: &RequestId) -> Result<ResponseBody>;

    /// While on, each request of the page and its frames waits for [`Observer::interception`].
    async fn intercept(&self, on: bool) -> Result<()>;
    /// Closes the ways out that [`Page::intercept`] does not see, for the documents to come: new windows, WebSocket
    /// messages, service workers and what is sent on leaving. Only an engine that intercepts each hop of a redirect has it.
    async fn confine(&self) -> Result<()> {
        Err(Error::Unsupported(
            "This engine cannot stop a redirect before it is followed, so it does not crawl. --engine chromium, firefox or \
             lightpanda can do it."
                .into(),
        ))
    }
    /// From now on that origin's password challenges get this answer, and those of others get none.
    async fn offer_login(&self, login: &Login) -> Result<()>;
    /// May hold for the other pages of its context too.
    async fn emulate(&self, emulation: &Emulation) -> Result<()>;
    /// Only with [`Abilities::PDF`].
    async fn pdf(&self) -> Result<Vec<u8>> {
        Err(Abilities::PDF.refusal())
    }

    async fn close(&self) -> Result<()>;
    /// Stops driving the page and leaves it open.
    async fn release(&self);
}
