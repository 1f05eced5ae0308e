//! What an action did, apart from its target and from what came of it.

use std::time::Duration;

use crate::browser::page::replies::{DropPosition, ScrollPosition};
use crate::content::tree::Label;
use crate::engine::{Button, Point};

#[derive(Clone, Debug)]
pub enum Deed {
    /// Only an effect is told, as at the end of a batch.
    Nothing,
    Clicked {
        button: Button,
        count: u32,
        at: Option<Point>,
    },
    /// A click was not needed, since the target is checked or unchecked as asked.
    AlreadyChecked(bool),
    Hovered,
    Pressed {
        key: String,
    },
    Typed {
        cleared: bool,
        submitted: bool,
    },
    Selected(Vec<String>),
    Uploaded {
        files: usize,
    },
    Dragged {
        position: DropPosition,
        destination: Label,
    },
    Scrolled {
        moved: ScrollMove,
        sideways: bool,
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ScrollMove {
    ToTarget,
    Pixels(f64),
    AtEnd,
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
