//! From what the agent names to one element that can be used.

mod actionability;
mod choice;
mod described;
mod labels;
mod locator;
mod named;
mod recorded;
mod refs;
mod resolved;
mod target;

pub use self::actionability::Actionable;
pub use self::locator::{Element, Locator, match_selector};
pub use self::refs::RefTable;
pub use self::resolved::ResolvedTargets;
pub use self::target::Target;
pub use crate::content::tree::names::Suits;
