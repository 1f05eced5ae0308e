//! Raw input and geometry, in CSS pixels of the top viewport.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

impl Point {
    pub fn distance(self, other: Self) -> f64 {
        (self.x - other.x).hypot(self.y - other.y)
    }

    /// The point that lies `share` of the way to `other`.
    pub fn toward(self, other: Self, share: f64) -> Self {
        Self { x: self.x + (other.x - self.x) * share, y: self.y + (other.y - self.y) * share }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Button {
    #[default]
    Left,
    Middle,
    Right,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Modifiers {
    pub alt: bool,
    pub control: bool,
    pub meta: bool,
    pub shift: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    pub key: String,
    pub code: &'static str,
    pub key_code: u32,
    pub location: u8,
    pub text: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct KeyEvent {
    pub down: bool,
    pub key: Key,
    pub modifiers: Modifiers,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Press {
    pub at: Point,
    pub button: Button,
    /// Which click of a double or triple click this is.
    pub count: u32,
    pub modifiers: Modifiers,
}

#[derive(Clone, Debug)]
pub enum Input {
    Move(Point),
    Down(Press),
    Up(Press),
    /// Presses the left button for a drag, which the page may turn into a native one.
    Grab(Point),
    Drag(Point),
    Drop(Point),
    /// Gives up a drag without dropping.
    Abandon(Point),
    Wheel {
        at: Point,
        by: Point,
    },
    Key(KeyEvent),
    /// Text as an input method commits it, with no key events.
    Text(String),
}
