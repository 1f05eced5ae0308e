//! Sessions, tabs and everything that is done to a page, written once for every engine.
//!
//! Each part uses only those after it: `session`, `answer`, `act`, `read`, `outcome`, `locate`, `page`,
//! `failure`, `tab`. Nothing here words an answer.

pub mod act;
pub mod answer;
pub mod failure;
pub mod locate;
pub mod outcome;
pub mod page;
pub mod read;
mod session;
pub mod tab;

pub use self::session::{
    Browser, Client, GuardedTab, GuardedTabs, HIDDEN_TAB, Options, RequestGate, Session, SignIn, Tab,
    TabEntry, TabParts, activity, routes, settings, storage,
};
