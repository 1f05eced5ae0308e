//! Clients, their sessions and tabs, and the connection to the browser that they share.

mod browser;
mod client;
mod connection;
mod context;
mod host;
mod options;
mod parts;
pub mod routes;
pub mod settings;
pub mod storage;
mod tab;
mod tabs;

pub use self::browser::Browser;
pub use self::client::Client;
pub use self::options::Options;
pub use self::parts::TabParts;
pub use self::tab::Tab;
pub use self::tabs::{Session, TabEntry};
