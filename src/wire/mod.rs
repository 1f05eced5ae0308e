//! Messages to and from a browser: framing, ids and replies. Knows no protocol's methods.

pub mod cleanup;
mod connection;
pub mod http_server;
pub mod surrogates;
pub mod transport;

pub use self::connection::{Connection, Listener, Pending};
