//! Flows as data: the journal that they are made from, their file, their rows and results, and what they are exported to.
//!
//! `tools/flow` records and replays them.

mod compose;
mod describe;
mod effects;
pub mod export;
mod file;
mod gaps;
mod identity;
mod journal;
mod outcome;
mod recorder;
pub mod results;
pub mod rows;
pub mod sensitive;
mod template;
mod variables;

pub use self::compose::{Composed, compose};
pub use self::effects::Effect;
pub use self::file::{Dialog, Expect, Flow, Step, commits, for_each_text};
pub use self::identity::{Identity, digest};
pub use self::journal::{Done, Entry, Journal, Observed, Record, Spot, route_of};
pub use self::recorder::{Recorded, RecordedInput};
pub use self::template::Values;
pub use self::variables::parse_assignments;

fn pattern(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("the pattern is fixed")
}
