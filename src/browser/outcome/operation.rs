//! What an action did, apart from its target and from what came of it.

use std::time::Duration;

use crate::browser::page::replies::{DropPosition, ScrollPosition, Toggle, ToggleState};
use crate::content::tree::Label;
use crate::engine::{Button, Point};

#[derive(Clone, Debug)]
pub enum Operation {
    /// Only an effect is told, as at the end of a batch.
    Nothing,
    Clicked {
        button: Button,
        count: u32,
        at: Option<Point>,
    },
    /// A click was not needed, since the target is in the state that was asked for.
    AlreadyInState(Toggle, ToggleState),
    Hovered {
        at: Option<Point>,
    },
    Pressed {
        key: String,
        count: usize,
    },
    Typed {
        cleared: bool,
        submitted: bool,
    },
    /// A slider, rating or segmented field was given its value.
    ValueSet,
    Selected(Vec<String>),
    SelectedText(String),
    Uploaded {
        files: usize,
    },
    Dragged {
        from: Option<Point>,
        position: DropPosition,
        to: Place,
    },
    Scrolled {
        moved: ScrollMove,
        position: Option<ScrollPosition>,
    },
    Navigated(Movement),
    /// A navigation brought no new page.
    Stayed(Stay),
    Paused(Duration),
    ConditionsHeld {
        after: Duration,
    },
}

#[derive(Clone, Debug)]
pub enum Place {
    Element(Label),
    Point(Point),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ScrollMove {
    ToTarget,
    Pixels(f64),
    AtEnd,
    /// The page kept its position, and replaced its content.
    Unmeasured,
    /// Nothing has a scroll bar, so the wheel was turned.
    Wheel,
    /// The engine has no layout, so the page was only told.
    Simulated,
}

#[derive(Clone, Debug)]
pub enum Movement {
    Opened { url: String },
    Back,
    Forward,
    Reloaded,
}

#[derive(Clone, Copy, Debug)]
pub enum Stay {
    /// A leave guard was dismissed.
    Declined,
    Download,
    SameAddress,
}
