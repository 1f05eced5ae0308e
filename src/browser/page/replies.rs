//! What the in-page helper answers with.

use std::collections::HashSet;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::{Deserialize, Serialize};

use super::field::Field;
use crate::content::caveat::VirtualList;
use crate::content::challenge;
use crate::content::state::{Contents, Omission};
use crate::content::tree::{Layer, Mark, UnseenUpdate};
use crate::engine::{AxNode, NodeId, Point, Rect, Role, States};

/// What a document says of itself besides its tree.
#[derive(Default, Deserialize)]
pub struct DocumentSummary {
    /// Differs from one document to the next.
    pub(super) token: String,
    /// Counts the times that its changes have been collected.
    pub number: u64,
    /// As [`Pulse::changes`] counts them.
    pub changes: u64,
    pub title: String,
    pub elements: usize,
    pub scripted: bool,
    #[serde(default, rename = "isPdf")]
    pub is_pdf: bool,
    pub focus: Option<NodeId>,
    /// The fields that kept a form from being sent, with the browser's words.
    pub invalid: Vec<(NodeId, String)>,
    /// The text that is selected.
    #[serde(default)]
    pub selection: String,
    /// Of what has last scrolled since the input.
    pub scrolled: Option<ScrollPosition>,
    /// The formatting in the editor that got the input has changed.
    #[serde(default)]
    pub reformatted: bool,
    /// The box of the element that was pressed, if it has moved or changed its size since.
    #[serde(default)]
    pub moved: Option<Rect>,
    /// The SVG picture that was pressed has changed.
    #[serde(default)]
    pub redrawn: bool,
    /// The input went to a canvas.
    #[serde(default, rename = "onCanvas")]
    pub on_canvas: bool,
    /// The latest, oldest first.
    #[serde(default)]
    pub notices: Vec<Notice>,
}

/// An alert or a toast.
#[derive(Clone, Deserialize)]
pub struct Notice {
    /// Counts up within a document.
    pub id: u64,
    pub text: String,
    pub gone: bool,
    pub alert: bool,
    /// The page has marked it as a notice. Otherwise it only floats as one does.
    pub live: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct DocumentFacts {
    pub loading: bool,
    pub mime: String,
    /// What a `meta` element says of when to go where.
    pub refresh: Option<String>,
    pub lists: Vec<VirtualList>,
    /// `None` for a page with too much on it to be a check for robots.
    pub check: Option<challenge::Signs>,
}

/// What a screenshot of the whole page would lack.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MissingContent {
    /// Those that are still loading.
    pub images: usize,
    /// The pixels that a large area with a scroll bar of its own hides.
    pub scrolled_away: u64,
}

#[derive(Deserialize)]
pub(super) struct CollectedChanges {
    #[serde(flatten)]
    pub summary: DocumentSummary,
    pub anew: bool,
    pub root: NodeId,
    pub damage: Option<Damage>,
    pub marks: Vec<MarkedNode>,
    #[serde(default)]
    pub unseen: UnseenUpdate,
    /// Elements that may have a closed shadow root.
    pub hosts: Vec<NodeId>,
    pub removed: Vec<String>,
    pub volatile: HashSet<NodeId>,
    pub modal: Option<Layer>,
    pub popup: Option<Layer>,
    #[serde(default, rename = "hasLongText")]
    pub has_long_text: bool,
}

#[derive(Deserialize)]
pub(super) struct MarkedNode {
    pub node: NodeId,
    #[serde(flatten)]
    pub mark: Mark,
}

/// Which nodes must be read again.
#[derive(Default, Deserialize)]
pub(super) struct Damage {
    /// With all that is under them.
    pub changed: Vec<NodeId>,
    /// The same, but only if they had been read.
    pub stale: Vec<NodeId>,
    /// By themselves. Every ancestor of a change is among them.
    pub touched: Vec<NodeId>,
    /// The rows that the changes lie in.
    pub rows: Vec<NodeId>,
    /// The number of elements under `changed`.
    pub size: usize,
    /// Some lie in a part that the page keeps replacing.
    pub redrawn: bool,
}

#[derive(Deserialize)]
pub struct Surroundings {
    /// A small element that holds the node and its row.
    pub subtree: Option<NodeId>,
    /// The elements around the node, innermost first.
    pub chain: Vec<NodeId>,
}

/// The nodes whose text or name may have some words.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NameCandidates {
    pub nodes: Vec<NodeId>,
    /// The elements of the document's frames, which may hold more.
    pub frames: Vec<NodeId>,
    /// Those that have other words besides were too many, and are left out.
    pub only_exact: bool,
}

/// A node of the helper's tree. It is sent as a list, without the trailing parts that are empty.
#[derive(Deserialize)]
pub struct ScriptNode(
    NodeId,
    Role,
    String,
    Vec<NodeId>,
    #[serde(default)] String,
    #[serde(default)] u8,
    #[serde(default)] u16,
    #[serde(default)] Vec<String>,
);

impl From<ScriptNode> for AxNode {
    fn from(ScriptNode(id, role, name, children, value, level, states, options): ScriptNode) -> Self {
        Self { id, role, name, value, level, states: States::from_bits_truncate(states), options, children }
    }
}

#[derive(Clone, Copy, Default, Deserialize)]
pub struct Pulse {
    /// Counts the mutations since the action.
    pub changes: u64,
    /// One came while this pulse waited for a frame.
    pub stirred: bool,
    pub animating: bool,
    pub parsing: bool,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ContentStart {
    /// The URL's fragment names it.
    pub is_fragment: bool,
    /// It is the first paragraph of a story, far below its title.
    #[serde(default)]
    pub is_story: bool,
    /// The element to start at, and those that follow it.
    pub nodes: Vec<NodeId>,
    /// The main headings from there on.
    pub headings: Vec<String>,
}

#[derive(Deserialize)]
pub struct SelectorMatches {
    /// The first few.
    pub nodes: Vec<NodeId>,
    pub total: usize,
    /// False if all matches are hidden.
    pub shown: bool,
}

/// What an input of Chrome's Recorder comes to.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", tag = "use")]
pub enum RecordedUse {
    Plain,
    /// The step before has done it, or the page is that way already.
    Nothing,
    /// A click that must land this far from the element's corner.
    Point {
        x: f64,
        y: f64,
    },
    Choose,
    Tick {
        on: bool,
    },
    Scroll {
        by: i64,
        sideways: bool,
        page: bool,
    },
}

/// What a target is checked for.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    Press,
    Hover,
    /// The start of a drag.
    Grab,
    Type,
}

#[derive(Deserialize)]
#[serde(tag = "state", rename_all = "lowercase")]
pub enum Actionability {
    Ready(Ready),
    Covered {
        /// From the overlay down to what the pointer would hit.
        cover: Vec<NodeId>,
        /// Describes a cover that has no words.
        hint: String,
    },
    Gone,
    Hidden,
    /// It is drawn where no scrolling brings it into view.
    Clipped,
    /// Controls of its own fill all of it.
    Crowded,
    Disabled,
    Moving,
    /// It is checked for typing, and takes no text.
    Unfit,
}

#[derive(Deserialize)]
pub struct Ready {
    pub point: Point,
    /// It may be on the move, which only a second look can tell.
    pub unsteady: bool,
    /// A field that was typed into has changed since.
    #[serde(default, rename = "hasAlteredValue")]
    pub has_altered_value: bool,
    /// The engine's own pointer cannot reach it.
    #[serde(default)]
    pub scripted: bool,
    /// What would take the text, when it is checked for typing.
    pub field: Option<Box<Field>>,
    /// The label of the target, if it is an option of a native drop-down.
    pub option: Option<String>,
}

/// A state that a click switches.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Toggle {
    Checked,
    Expanded,
}

impl Toggle {
    /// The name of the state, and of the argument that asks for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Checked => "checked",
            Self::Expanded => "expanded",
        }
    }
}

/// What the page states of a [`Toggle`].
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ToggleState {
    On,
    Off,
    Mixed,
    /// The target holds more than one control that has this state.
    Several,
    Unknown,
}

/// What the page saw of a press.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PressReport {
    pub hovered: bool,
    pub pressed: bool,
    /// The click event reached the target.
    pub clicked: bool,
    /// No click came, as the press made the target go, change its state, or open something over itself.
    pub took_press: bool,
    /// The rest of the click is being kept from the page.
    pub held: bool,
    /// Leaving the field that had the focus changed the page, and the press had not.
    pub blur_changed_page: bool,
    /// It began on something else, and was kept from the page.
    pub blocked: bool,
    /// It began on something else, too late to be kept from the page.
    pub strayed: bool,
}

#[derive(Deserialize)]
pub struct HitTest {
    /// Innermost first.
    pub chain: Vec<NodeId>,
    pub disabled: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MouseEventInit {
    pub button: u8,
    pub alt_key: bool,
    pub ctrl_key: bool,
    pub meta_key: bool,
    pub shift_key: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DropPosition {
    #[default]
    Onto,
    Before,
    After,
}

#[derive(Deserialize)]
pub struct NativeList {
    pub node: NodeId,
    pub multiple: bool,
    /// It is a text field with a `datalist`.
    #[serde(default)]
    pub suggests: bool,
    pub options: Vec<NativeOption>,
}

#[derive(Deserialize)]
pub struct NativeOption {
    pub label: String,
    pub value: String,
    pub disabled: bool,
    pub selected: bool,
}

#[derive(Deserialize)]
pub struct FileInput {
    pub node: NodeId,
    pub wish: FileWish,
    pub disabled: bool,
}

#[derive(Clone, Copy, Deserialize)]
pub struct FileWish {
    pub multiple: bool,
    pub folder: bool,
}

#[derive(Deserialize)]
pub struct Scrolled {
    /// The position before.
    pub from: i64,
    pub distance: f64,
    /// Nothing here has a scroll bar, but the page may answer the wheel at this point.
    pub wheel: Option<Point>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct ScrollPosition {
    pub at: i64,
    pub most: i64,
    pub sideways: bool,
}

/// Both in the top document's coordinates.
#[derive(Deserialize)]
pub struct Viewport {
    pub view: Rect,
    pub page: Rect,
}

/// Part of what a document gives, or the element of a frame that has more of it.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum Part<T> {
    Frame(NodeId),
    Own(T),
}

#[derive(Deserialize)]
pub struct ShownHtml {
    pub html: String,
    /// How many characters it leaves out because a person cannot see them.
    pub unseen: usize,
}

#[derive(Deserialize)]
pub struct Link {
    pub url: String,
    pub text: String,
}

#[derive(Deserialize)]
pub struct Fetched {
    pub status: u16,
    /// In Base64. `None` if it is too large.
    body: Option<String>,
}

impl Fetched {
    pub fn bytes(&self) -> Option<Vec<u8>> {
        BASE64_STANDARD.decode(self.body.as_ref()?).ok()
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CrawlFacts {
    pub links: Vec<CrawlLink>,
    pub has_password_field: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CrawlLink {
    pub url: String,
    pub text: String,
    pub is_button: bool,
    /// Its markup has it ask for confirmation, or send a method other than GET.
    pub is_marked_action: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FoundStorage {
    pub contents: Contents,
    pub left_out: Vec<Omission>,
}
