//! From what the agent names to one element that can be used.

mod actionability;
mod choice;
mod described;
mod finds;
mod labels;
mod locator;
mod named;
mod refs;
mod target;

pub use self::actionability::Actionable;
pub use self::finds::Finds;
pub use self::locator::{Element, Locator, match_selector};
pub use self::refs::RefTable;
pub use self::target::Target;
pub use crate::content::tree::names::Suits;
