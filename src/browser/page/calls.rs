//! A typed call for each method of the in-page helper. `js/invoke.js` has the other end.

use std::collections::HashSet;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::PageHelper;
use super::audit::*;
use super::controls::*;
use super::field::{AlteredValue, FieldReading};
use super::replies::*;
use super::rows::*;
use crate::content::state::{Contents, Omission, Scope};
use crate::content::tree::Guess;
use crate::engine::{FrameId, NodeId, Point};
use crate::error::{Error, Result};
use crate::flow::RecordedInput;

/// The helper in one frame. A call borrows nothing, and is sent when it is first polled.
#[derive(Clone)]
pub struct FrameHelper {
    helper: PageHelper,
    /// `None` if the document has gone.
    frame: Option<FrameId>,
}

impl FrameHelper {
    pub(super) fn new(helper: PageHelper, frame: Option<FrameId>) -> Self {
        Self { helper, frame }
    }

    async fn call<T: DeserializeOwned + Send + 'static>(self, method: Method, options: Value) -> Result<T> {
        self.helper.call(&self.frame.ok_or(Error::Stale)?, method, options).await
    }
}

/// Declares [`Method`], and for each method with a signature a call whose arguments become its options.
macro_rules! methods {
    ($($variant:ident = $name:literal $(=> $(#[$doc:meta])* $call:ident($($argument:ident: $type:ty),*) -> $result:ty)?;)*) => {
        #[derive(Clone, Copy)]
        pub(super) enum Method { $($variant,)* }

        impl Method {
            #[cfg(test)]
            const ALL: &[Self] = &[$(Self::$variant),*];

            pub(super) fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }

        // Each argument's name also names its type in `Options`.
        #[allow(non_camel_case_types)]
        impl FrameHelper {$($(
            $(#[$doc])*
            pub fn $call(&self, $($argument: $type),*) -> impl Future<Output = Result<$result>> + use<> {
                #[derive(Serialize)]
                #[serde(rename_all = "camelCase")]
                struct Options<$($argument),*> { $($argument: $argument),* }
                self.clone().call(Method::$variant, json!(Options { $($argument),* }))
            }
        )?)*}
    };
}

methods! {
    // These translate between the engine's ids and the helper's, so `PageHelper` makes them itself.
    CollectChanges = "collectChanges";
    AdoptRoots = "adoptRoots";
    NoteListeners = "noteListeners";
    Echo = "echo";
    AsksForFolder = "asksForFolder";
    GiveFiles = "giveFiles";

    // The tree
    ReadTree = "readTree" => read_tree(nodes: &[NodeId], depth: u32) -> Vec<ScriptNode>;
    Surroundings = "surroundings" => surroundings(node: NodeId) -> Surroundings;
    NameCandidates = "nameCandidates" =>
        /// `None` if they are more than `most`.
        name_candidates(name: &str, most: usize) -> Option<NameCandidates>;
    ContentStart = "contentStart" =>
        /// Its nodes hold about `chars` characters.
        content_start(chars: usize) -> ContentStart;
    Guess = "guess" => guess(nodes: &[NodeId]) -> Vec<Guess>;
    VisibleTexts = "visibleTexts" =>
        /// For each node, all that a person reads on it, and then each line of that.
        visible_texts(nodes: &[NodeId]) -> Vec<Vec<String>>;
    BelongsTo = "belongsTo" =>
        /// False if the control is that of the item beside the one with the words.
        belongs_to(words: NodeId, control: NodeId) -> bool;
    VisibleListeners = "visibleListeners" => visible_listeners() -> HashSet<NodeId>;
    AwaitQueuedTasks = "awaitQueuedTasks" => await_queued_tasks() -> ();
    Pulse = "pulse" =>
        /// `frame` waits until the page has been drawn again. With `since_input`, a frame since the last input will do.
        pulse(frame: bool, since_input: bool) -> Pulse;

    // Finding and pointing
    Select = "select" =>
        /// `None` if it is no valid selector.
        match_selector(selector: &str, most: usize) -> Option<SelectorMatches>;
    CheckActionability = "checkActionability" =>
        /// `words` narrows a text to that part of it. `scroll` asks for the nth way of scrolling first.
        check_actionability(node: NodeId, purpose: Purpose, words: &str, scroll: Option<u32>) -> Actionability;
    Glance = "glance" =>
        /// The same without scrolling, for a target that may yet be refused.
        glance(node: NodeId, purpose: Purpose) -> Actionability;
    Lift = "lift" =>
        /// Takes a point out of the frame in `owner`, and checks that nothing covers it here.
        lift(owner: NodeId, point: Point) -> Actionability;
    LiftAll = "liftAll" => lift_all(owner: NodeId, points: &[Point]) -> Vec<Point>;
    Corners = "corners" =>
        /// With `on_top`, a node that is covered has none.
        corners(nodes: &[NodeId], on_top: bool) -> Vec<Option<[Point; 2]>>;
    Under = "under" =>
        /// `None` outside the viewport.
        hit_test(point: Point) -> Option<HitTest>;
    ReadToggle = "readToggle" =>
        /// `watches` has a box watched until it is sent.
        read_toggle(node: NodeId, toggle: Toggle, watches: bool) -> ToggleState;
    PartToToggle = "partToToggle" =>
        /// The arrow or the box of an item in a tree.
        part_to_toggle(node: NodeId, toggle: Toggle) -> Option<NodeId>;
    GuardPoint = "guardPoint" =>
        /// True if a field that was typed into has changed since.
        guard_point(point: Point) -> bool;
    PressVerdict = "pressVerdict" =>
        /// `None` if the document was not watching for one.
        press_report() -> Option<PressReport>;
    ChangedSinceBlur = "changedSinceBlur" => changed_since_blur() -> bool;
    FindText = "findText" =>
        /// The points to drag between, if the pointer can select it. `None` if the node has no such text.
        find_text(node: NodeId, text: &str) -> Option<Vec<Point>>;
    SelectText = "selectText" =>
        /// `None` for an editor that keeps its selection to itself.
        select_text(node: NodeId, text: &str) -> Option<String>;

    // Recordings of Chrome's DevTools
    OwnAddress = "ownAddress" => own_address() -> String;
    FramesAt = "framesAt" => frames_at(index: usize) -> Vec<NodeId>;
    FindRecorded = "findRecorded" => find_recorded(selectors: &[Vec<String>], most: usize) -> SelectorMatches;
    LabelledControl = "labelledControl" => labelled_control(node: NodeId) -> Option<NodeId>;
    RecordedUse = "recordedUse" =>
        recorded_use(node: NodeId, number: usize, input: RecordedInput, value: &str) -> RecordedUse;
    PointAtOffset = "pointAtOffset" =>
        /// `None` if the node is not under that point.
        point_at_offset(node: NodeId, offset: Point) -> Option<Point>;

    // Dragging
    DropPoint = "dropPoint" => drop_point(node: NodeId) -> Option<Point>;
    FollowOrder = "followOrder" =>
        /// Names the items for the next three.
        follow_order(from: Option<NodeId>, to: NodeId) -> Option<Order>;
    ReadOrder = "readOrder" => read_order() -> Option<Order>;
    IsDraggedNatively = "isDraggedNatively" => is_dragged_natively() -> bool;
    SlotPoint = "slotPoint" => slot_point(after: bool, shift: i32, x: Option<f64>) -> Option<Point>;
    ClearSelection = "clearSelection" => clear_selection() -> ();

    // Fields
    EnterField = "enterField" =>
        /// `first` asks for a probe with that key.
        enter_field(node: NodeId, append: bool, first: Option<char>, watches: bool) -> Option<FieldReading>;
    ReadField = "readField" =>
        /// `done` lifts the guard that keeps keys in the field.
        read_field(done: bool) -> Option<FieldReading>;
    ReadFieldOnceDrawn = "readFieldOnceDrawn" => read_field_once_drawn() -> Option<FieldReading>;
    TakeAlteredValues = "takeAlteredValues" =>
        /// `before_enter` holds back a submission if a field changes on its way.
        take_altered_values(before_enter: bool) -> Vec<AlteredValue>;
    ReleaseHeld = "releaseHeld" => release_held(carry_out: bool) -> ();
    Paste = "paste" =>
        /// False if the page does not handle pasting itself.
        paste(text: &str) -> bool;
    Prefill = "prefill" => prefill(text: &str) -> bool;
    SetValue = "setValue" =>
        /// False, and nothing is changed, if the field does not take that value.
        set_value(node: NodeId, text: &str) -> bool;
    KeepSecret = "keepSecret" => keep_secret(node: NodeId) -> ();
    KeepTypedSecret = "keepTypedSecret" => keep_typed_secret(milliseconds: f64) -> Vec<String>;
    DescribeList = "describeList" => describe_list(node: NodeId) -> Option<NativeList>;
    Choose = "choose" => choose(node: NodeId, indexes: &HashSet<usize>) -> Option<NativeList>;
    FileInput = "fileInput" => file_input(node: NodeId) -> Option<FileInput>;
    WatchFileDrag = "watchFileDrag" => watch_file_drag() -> ();
    AcceptsFileDrag = "acceptsFileDrag" =>
        /// `None` until the drag has arrived.
        accepts_file_drag() -> Option<bool>;
    MakeFileProbe = "makeFileProbe" => make_file_probe() -> NodeId;
    ProbeHolds = "probeHolds" =>
        /// `start` is in Base64, as `bytes` is below.
        probe_holds(size: u64, start: &str) -> bool;
    BeginFile = "beginFile" => begin_file(index: usize, name: &str, kind: &str, modified: u128) -> ();
    ExtendFile = "extendFile" => extend_file(bytes: &str) -> ();

    // Controls that the page draws
    BeginChoosing = "beginChoosing" =>
        /// Names the list for the next three.
        begin_choosing(node: NodeId) -> Option<Choices>;
    NoteClosedPage = "noteClosedPage" => note_closed_page() -> ();
    ReadChoices = "readChoices" => read_choices() -> Option<Choices>;
    ScrollChoices = "scrollChoices" =>
        /// False if the list did not move.
        scroll_choices(to_top: bool) -> bool;
    BeginPicking = "beginPicking" =>
        /// Names the picker for the next three. `None` if the node is nothing that could have one.
        begin_picking(node: NodeId) -> Option<PickerReading>;
    PressBesidePicker = "pressBesidePicker" => press_beside_picker() -> ();
    WatchPicked = "watchPicked" => watch_picked() -> ();
    ReadPicker = "readPicker" => read_picker() -> Option<PickerReading>;
    GridCell = "gridCell" =>
        /// Names the cell for the next one. `None` if the node lies in none, or in one with a control.
        grid_cell(node: NodeId) -> Option<NodeId>;
    CellEditor = "cellEditor" => cell_editor() -> Option<NodeId>;
    CellText = "cellText" =>
        /// `None` while its editor is open, or if it has gone.
        cell_text() -> Option<String>;
    CommitField = "commitField" => commit_field() -> ();
    BlurFocused = "blurFocused" => blur_focused() -> ();
    ReadRange = "readRange" => read_range(node: NodeId, focus: bool) -> Option<RangeReading>;
    MoveRange = "moveRange" =>
        /// `quietly` sends no events.
        move_range(node: NodeId, value: f64, quietly: bool) -> ();
    ReleaseRange = "releaseRange" => release_range(node: NodeId) -> ();
    ReadSegments = "readSegments" => read_segments(node: NodeId) -> Vec<Segment>;
    EnterSegment = "enterSegment" =>
        /// False if the page keeps the focus from it.
        enter_segment(node: NodeId) -> bool;
    ReadStars = "readStars" => read_stars(node: NodeId) -> Vec<Star>;

    // Untrusted input, for what an engine's own cannot reach
    PointByScript = "pointByScript" => point_by_script(node: NodeId, clicks: u32, init: MouseEventInit) -> ();
    DragByScript = "dragByScript" => drag_by_script(from: NodeId, to: NodeId) -> bool;
    TypeByScript = "typeByScript" => type_by_script(text: &str) -> Option<FieldReading>;
    EnterByScript = "enterByScript" => enter_by_script() -> ();
    AddFileCarrier = "addFileCarrier" =>
        /// A file input for the next call to take its files from.
        add_file_carrier() -> NodeId;
    DropByScript = "dropByScript" =>
        /// False if the page does not accept them.
        drop_by_script(node: NodeId) -> bool;
    TakeClickedFileInput = "takeClickedFileInput" => take_clicked_file_input() -> Option<FileInput>;

    // Scrolling
    ScrollAlong = "scrollAlong" =>
        scroll_along(node: Option<NodeId>, sideways: bool, sign: i8, amount: Option<usize>) -> Scrolled;
    FinishScroll = "finishScroll" => finish_scroll(sideways: bool, from: f64, distance: f64) -> ();
    ContentShift = "contentShift" =>
        /// `None` if the content has been replaced.
        content_shift(sideways: bool) -> Option<f64>;
    ScrollToNode = "scrollToNode" =>
        /// False if the node has no box.
        scroll_to_node(node: NodeId, if_needed: bool) -> bool;
    ScrollingPane = "scrollingPane" =>
        /// The pane that the node lies in, holds or is the caption of.
        scrolling_pane(node: NodeId, sideways: bool) -> Option<NodeId>;
    FirstInPane = "firstInPane" => first_in_pane(nodes: &[NodeId], pane: Option<NodeId>) -> Option<NodeId>;
    ScrollPosition = "scrollPosition" => scroll_position(sideways: bool) -> ScrollPosition;
    Viewport = "viewport" => viewport() -> Viewport;

    // Reading
    DescribeDocument = "describeDocument" => describe_document() -> DocumentFacts;
    AwaitTimers = "awaitTimers" =>
        /// False if the page has set none. The limits are in milliseconds, for a page with little text and with much.
        await_timers(sparse: f64, full: f64) -> bool;
    PassOverPage = "passOverPage" =>
        /// Scrolls over the first `most` pixels, and back.
        pass_over_page(most: f64) -> ();
    MissingContent = "missingContent" => missing_content() -> MissingContent;
    Serialize = "serialize" => shown_html(node: Option<NodeId>, shows_unseen: bool) -> Vec<Part<ShownHtml>>;
    Shapes = "shapes" => shapes(within: Option<NodeId>) -> Vec<Shape>;
    CrawlFacts = "crawlFacts" => crawl_facts() -> super::replies::CrawlFacts;
    Links = "links" => links() -> Vec<Part<Link>>;
    ShowsText = "showsText" => shows_text(text: &str) -> bool;
    Source = "source" => source_html() -> String;

    FetchFile = "fetchFile" =>
        /// With the document's cookies. `None` if no answer came.
        fetch_file(url: &str, most: usize) -> Option<Fetched>;
    OpenRows = "openRows" =>
        open_rows(wish: &CollectionWish<'_>, fields: &[FieldWish], parts: &[(String, String)], shows_unseen: bool) -> Opened;
    RankRows = "rankRows" =>
        /// What `open_rows` would open.
        rank_rows(wish: &CollectionWish<'_>, fields: &[FieldWish]) -> Opened;
    NextRows = "nextRows" =>
        /// `None` if the document has no collection open. A batch is given again if its `number` is asked for again.
        next_rows(number: u64, from_top: bool, scrolls: bool, is_quiet: bool, pressed: bool) -> Option<RowBatch>;
    PagerControl = "pagerControl" =>
        /// `place` is among the items of the last surroundings.
        pager_control(place: usize) -> Option<NodeId>;
    PagerListeners = "pagerListeners" => pager_listeners(nodes: &[NodeId]) -> ();
    PagerPlace = "pagerPlace" => pager_place(node: NodeId) -> Option<usize>;

    // Storage
    ReadStorage = "readStorage" =>
        /// `None` if the document is not at `origin`. The databases may take `room` characters.
        read_storage(origin: &str, scope: Scope, room: usize) -> Option<FoundStorage>;
    ChangeStorage = "changeStorage" =>
        /// What it could not do. `None` if the document is not at `origin`.
        change_storage(origin: &str, clear: Scope, is_in_use: bool, add: &Contents) -> Option<Vec<Omission>>;
    OriginAndFrames = "originAndFrames" => origin_and_frames() -> (String, Vec<NodeId>);
    AddFrame = "addFrame" => add_frame(url: &str) -> NodeId;
    ReplacePage = "replacePage" => replace_page(url: &str) -> ();

    // Settings
    AuditLayout = "auditLayout" => audit_layout() -> Vec<PageFault>;
    AuditDocument = "auditDocument" => audit_document() -> Vec<PageFault>;
    Vitals = "vitals" => vitals() -> Vitals;
    WindowSize = "windowSize" => window_size() -> [u32; 2];
    KnowsTimeZone = "knowsTimeZone" => knows_time_zone(time_zone: &str) -> bool;
    OwnOrigin = "ownOrigin" => own_origin() -> String;
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::Method;
    use crate::browser::page::script::part_with;

    #[test]
    fn both_ends_have_the_same_methods() {
        let (_, table) = include_str!("js/invoke.js").split_once("const METHODS = {").unwrap();
        let (table, _) = table.split_once("\n};").unwrap();
        let entry = regex::Regex::new(r"(?m)^  (\w+)[,:]").unwrap();
        let in_page: BTreeSet<_> =
            entry.captures_iter(table).map(|found| found.extract::<1>().1[0]).collect();
        let all = Method::ALL.iter().map(|method| method.name());
        assert_eq!(in_page, all.filter(|name| part_with(name).is_none()).collect());
    }
}
