//! The helper that runs in each document, and the copy of the tree that is kept with its help.

pub mod audit;
mod calls;
mod caveats;
pub mod controls;
pub mod field;
mod helper;
pub mod pdf;
pub mod replies;
pub mod rows;
pub mod script;
mod tree_cache;

pub use self::calls::FrameHelper;
pub use self::caveats::{caveats, is_challenge};
pub use self::helper::{PageHelper, TreeSource};
pub use self::tree_cache::{Look, NameCoverage, Reach, TreeCache};
