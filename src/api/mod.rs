//! The public library: a third front over the tools, with typed arguments and results.

mod actions;
mod arguments;
mod browser;
mod error;
mod launch;
mod results;
mod tab;

pub use self::actions::Step;
pub use self::arguments::*;
pub use self::browser::Browser;
pub use self::error::Error;
pub use self::launch::{Engine, LaunchOptions};
pub use self::results::*;
pub use self::tab::Tab;
