//! Clients, their sessions and tabs, and the connection to the browser that they share.

pub mod activity;
mod browser;
mod client;
mod connection;
mod context;
mod flows;
mod gate;
mod guarded;
mod host;
mod options;
mod parts;
mod person;
pub mod routes;
pub mod settings;
pub mod storage;
mod tab;
mod tabs;

pub use self::browser::Browser;
pub use self::client::Client;
pub use self::flows::SignIn;
pub use self::guarded::{GuardedTab, GuardedTabs, RequestGate};
pub use self::options::Options;
pub use self::parts::TabParts;
pub use self::tab::Tab;
pub use self::tabs::{HIDDEN_TAB, Session};
pub use super::answer::TabEntry;
