//! Messages to and from a browser: framing, ids and replies. Knows no protocol's methods.

mod connection;
pub mod parting;
pub mod surrogates;
pub mod transport;

pub use self::connection::{Connection, Listener, Pending};
