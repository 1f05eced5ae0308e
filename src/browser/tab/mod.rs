//! A tab as its events describe it, and the queue in which its calls take turns.

mod approvals;
pub mod console;
mod deadline;
mod dialogs;
mod facts;
mod hold;
mod loading;
mod meter;
mod navigation;
pub mod network;
mod provenance;
mod queue;
mod side_events;
mod state;
mod write_guard;

pub use self::approvals::{Approvals, Channel, Unsent};
pub use self::deadline::Deadline;
pub use self::dialogs::DialogAnswer;
pub use self::facts::{Loss, TabFacts};
pub use self::hold::{HelpRequest, Hold};
pub use self::loading::Loading;
pub use self::meter::{Count, Meter};
pub use self::navigation::PageInfo;
pub use self::provenance::{StepKind, StepUnderWay};
pub use self::queue::{Call, CallControl, Ending, Progress, Queue, Turn, answer_dialog};
pub use self::side_events::{DialogFate, DownloadFate, SideEvent, TabName, Untold};
pub use self::state::{TabHost, TabState};
pub use self::write_guard::WriteGuard;
