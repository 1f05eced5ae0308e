//! The actions, one to a file. Each sends its input, waits for the page, and reads back its goal.

mod altered;
mod click;
mod context;
mod drag;
pub mod extract;
mod file_transfer;
mod hover;
mod navigate;
mod pointer;
mod pointing;
mod press;
mod recorded;
mod scroll;
mod select;
mod select_text;
mod typing;
mod upload;
mod value;
mod wait;

pub use self::click::{Spot, click};
pub use self::context::Context;
pub use self::drag::{Drag, drag};
pub use self::hover::hover;
pub use self::navigate::{Destination, end_stuck_script, navigate, visit};
pub use self::pointer::Click;
pub use self::press::press;
pub use self::recorded::{RecordedAction, recorded_action};
pub use self::scroll::{Direction, scroll};
pub use self::select::select;
pub use self::select_text::select_text;
pub use self::typing::{Typing, type_text};
pub use self::upload::upload;
pub use self::wait::{Conditions, catch_up, wait};
use crate::engine::keys;
pub use crate::engine::keys::{character, chord_inputs, modifiers};
