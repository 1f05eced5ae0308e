//! Flows as data: the journal that they are made from, their file, and what they are exported to.
//!
//! `tools/flow` records and replays them.

mod compose;
mod describe;
pub mod export;
mod file;
mod journal;
mod recorder;
pub mod rows;
mod template;
mod variables;

pub use self::compose::{Composed, compose};
pub use self::file::{Dialog, Expect, Flow, Step, for_each_text};
pub use self::journal::{Done, Entry, Journal, Observed, Record, Spot, route_of};
pub use self::template::Values;
pub use self::variables::parse_assignments;
