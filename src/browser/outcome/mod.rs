//! What came of an action: waiting for the page, finding what changed, and the verdict.

mod action;
mod baseline;
mod effect;
mod expectation;
mod notes;
mod notices;
mod observation;
mod operation;
mod page_view;
mod reaction;
mod settle;
mod side_effects;
mod verdict;

pub use self::action::{Action, Expected, Pace, Scope};
pub use self::baseline::Baseline;
pub use self::effect::{Changes, Content, Effect, Narrowing, Report, Reporter, Told};
pub use self::expectation::{Difference, Expectation, Judgement, PlaceInFlow};
pub use self::notes::{FieldContent, Log, Note, Pending, RequestLine};
pub use self::notices::{is_loading_text, missed_notices};
pub use self::observation::{LateOutcome, StepStart, observe, observe_refusal};
pub use self::operation::{Movement, Operation, Place, ScrollMove, Stay};
pub use self::page_view::{Matches, PageView};
pub use self::reaction::{await_reaction, patience};
pub use self::settle::was_at_rest;
pub use self::verdict::{Finding, PickerStop, Shortfall, Verdict, Withheld};
